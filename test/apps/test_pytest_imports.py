"""kind = "pytest": each side runs its own code, however pip has installed the project."""

import shutil
import subprocess

from python_project import PYTEST, install, measure_alone, old_python, write

# Base's "area" is quick only if both packages are base's own. With a set-up, a round is one short
# call, which keeps the test quick.
BENCHMARKS = """
    import pytest, shapes, solids
    @pytest.mark.parametrize("name", ["area", "edge", "mass"])
    def test_shape(benchmark, name):
        steps = max(package.STEPS.get(name, 5000) for package in (shapes, solids))
        benchmark.pedantic(sum, (range(steps),), setup=lambda: None, rounds=2)
    """

# The listed name says what was imported.
TELLTALE = """
    import pytest, shapes
    @pytest.mark.parametrize("seen", [shapes.REVISION])
    def test_it(benchmark, seen): pass
    """


def listed(repo, revision):
    return repo.rlbench("list", revision).stdout.partition("[")[2].partition("]")[0]


def test_an_editable_project_has_its_planted_slowdown_found_and_the_rest_passed(repo):
    """setuptools gives the flat package an import hook, and the one under src/ a path."""
    modules = ("shapes/__init__.py", "tools/src/solids/__init__.py")
    write(repo, dict.fromkeys(modules, "STEPS = {}"))
    write(repo, {"tools/pyproject.toml": "[project]\nname = 'more'\nversion = '1'"})
    write(repo, {"benchmarks/test_shapes.py": BENCHMARKS})
    site = install(repo, "--editable", ".", "--editable", "tools")
    assert str(repo.path / "shapes") in next(site.glob("*all_shapes*_finder.py")).read_text()
    assert next(site.glob("*more*.pth")).read_text().strip() == str(repo.path / "tools/src")
    # Loading no other plugin shortens each start.
    lean = "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 ../.venv/bin/python -m pytest -p benchmark"
    repo.suite("pytest", f"cd benchmarks && {lean}")
    repo.commit()
    write(repo, dict.fromkeys(modules, "STEPS = {'area': 25000}"))
    repo.commit()
    repo.env.pop("PYTHONDONTWRITEBYTECODE", None)
    rows = repo.compare("--measure", "all", "--threshold", "40", status=1)
    assert {row["name"]: row["verdict"] for row in rows.values()} == {
        "test_shape[area]": "regression",
        "test_shape[edge]": "ok",
        "test_shape[mass]": "ok",
    }
    assert repo.read("comparison.json")["warnings"] == []


def test_an_import_that_keeps_failing_is_searched_for_twice_only_once(repo):
    source = """
        import contextlib, sys, types, pytest
        asked = []
        sys.meta_path.append(types.SimpleNamespace(find_spec=lambda name, *_: asked.append(name)))
        for _ in range(50):
            with contextlib.suppress(ImportError):
                import absent
        @pytest.mark.parametrize("seen", [asked.count("absent")])
        def test_it(benchmark, seen): pass
        """
    write(repo, {"test_a.py": source})
    repo.suite("pytest", PYTEST)
    assert listed(repo, repo.commit()) == "51"


def test_a_copy_that_pip_installed_gives_way_to_the_checkout_in_child_processes_too(repo):
    source = """
        import subprocess, sys, pytest, shapes
        ask = (sys.executable, "-c", "import shapes; print(shapes.REVISION, end='')")
        child = subprocess.check_output(ask, text=True)
        @pytest.mark.parametrize("seen", [f"{shapes.REVISION},{child}"])
        def test_it(benchmark, seen): pass
        """
    write(repo, {"src/shapes/__init__.py": "REVISION = 'installed'", "test_a.py": source})
    install(repo, ".")
    write(repo, {"src/shapes/__init__.py": "REVISION = 'own'"})
    repo.suite("pytest", ". .venv/bin/activate && PYTHONPATH=elsewhere python -m pytest")
    assert listed(repo, repo.commit()) == "own,own"


def test_the_work_tree_lends_what_was_built_there_with_a_warning_but_never_its_sources(repo):
    source = """
        import subprocess, sys, pytest
        def test_it(benchmark):
            from shapes import _generated
            with pytest.raises(ImportError):
                from shapes import later
            subprocess.run((sys.executable, "-c", "import shapes.xxlimited"), check=True)
            benchmark.pedantic(int, setup=lambda: None)
        """
    write(repo, {"shapes/__init__.py": "", "benchmarks/test_a.py": source})
    install(repo, "--editable", ".")
    repo.suite("pytest", ".venv/bin/python -m pytest")
    repo.commit()
    write(repo, {"shapes/later.py": "", "shapes/_generated.py": ""})
    ask = (old_python(), "-c", "import xxlimited; print(xxlimited.__file__, end='')")
    shutil.copy(subprocess.check_output(ask, text=True), repo.path / "shapes")
    warnings = repo.rlbench("run", "HEAD", "--budget", "0.01").stderr
    assert f"{repo.path}/shapes/_generated.py (and 1 more) is not the revision's own" in warnings


def test_an_installed_copy_that_cannot_be_replaced_is_reported(repo):
    source = """
        import shapes
        def test_it(benchmark):
            benchmark.pedantic(int, setup=lambda: None)
        """
    setup = "import setuptools\nsetuptools.setup(packages=['shapes'], package_dir={'shapes': 'x'})"
    write(repo, {"x/__init__.py": "", "setup.py": setup, "test_a.py": source})
    site = install(repo, ".")
    measure_alone(repo, ".venv/bin/python -m pytest")
    [warning] = repo.read("comparison.json")["warnings"]
    assert f"{site}/shapes/__init__.py is not the revision's own" in warning


def test_what_the_build_installed_is_kept_and_so_is_a_namesake_from_another_project(repo):
    source = TELLTALE + "import iniconfig; iniconfig.IniConfig\n"
    files = {"iniconfig/__init__.py": "", "iniconfig/ours.py": "", "benchmarks/test_a.py": source}
    write(repo, {"src/shapes/__init__.py": "REVISION = 'source'", **files})
    build = 'echo "REVISION = \'built\'" > "$RLBENCH_BUILD_DIR/shapes.py"'
    repo.suite("pytest", f'cd benchmarks; PYTHONPATH="$RLBENCH_BUILD_DIR" {PYTEST}', build)
    assert listed(repo, repo.commit()) == "built"

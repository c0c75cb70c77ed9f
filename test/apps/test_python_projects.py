"""Python projects as they are, from `rlbench init` on: asv, CodSpeed, tox and packages."""

import json
import os
import subprocess
import sys

import pytest
from python_project import PYTEST, write

# Counted in CPU time, so that the cost is the same on any machine, however busy.
CALC = """
    import time
    def work(times=1):
        end = time.thread_time() + times * %s / 3000
        while time.thread_time() < end: pass
    """
PROJECT = """
    [build-system]
    requires = ["setuptools", "setuptools-scm"]
    build-backend = "setuptools.build_meta"
    [project]
    name = "calc"
    dynamic = ["version"]
    requires-python = ">=3.9"
    dependencies = [%s]
    [tool.setuptools]
    py-modules = ["calc"]
    [tool.setuptools_scm]
    """
ONE_TEST = "import calc\ndef test_work(benchmark): benchmark(calc.work)\n"


@pytest.fixture(autouse=True)
def shared_downloads(repo, tmp_path_factory):
    repo.env["RLBENCH_CACHE_DIR"] = str(tmp_path_factory.getbasetemp() / "cache")


def use_python_with(repo, *packages):
    """Puts a Python first on PATH that has these packages and no others."""
    venv = repo.path.parent / "venv"
    subprocess.run((sys.executable, "-m", "venv", "--without-pip", venv), check=True)
    pip = (sys.executable, "-m", "pip", "--python", venv / "bin/python", "install", "--quiet")
    subprocess.run((*pip, "--no-compile", *packages), check=True)
    repo.env["PATH"] = f"{venv}/bin{os.pathsep}{repo.env['PATH']}"


def slow_down(repo, files):
    for cost in (0.3, 0.9):
        write(repo, {"calc.py": CALC % cost, **files})
        repo.commit()


def by_name(repo, status=1):
    repo.compare("--threshold=30", status=status)
    return {name.rpartition("::")[2]: verdict for name, verdict in repo.verdicts().items()}


def test_an_asv_suite_in_a_folder_of_its_own(repo):
    benchmarks = """
        import calc
        class Work:
            params, param_names = [1, 2, 0], ["times"]
            def setup_cache(self): return "cached"
            def setup(self, cache, times):
                assert cache == "cached"
                if not times: raise NotImplementedError
                self.times = times
            def teardown(self, cache, times): del self.times
            def time_work(self, cache, times): calc.work(self.times)
        def time_other(): calc.work(1 / calc.COST)
        def peakmem_list(): return b"x" * int(calc.COST * 20e6)
        def track_answer(): return 42
        """
    conf = '{\n// With a comment\n"version": 1, "benchmark_dir": "cases",}'
    for cost in (0.3, 0.9):
        write(repo, {"calc.py": f"{CALC % cost}COST = {cost}\n", "pyproject.toml": PROJECT % ""})
        write(repo, {"asv/asv.conf.json": conf, "asv/cases/__init__.py": ""})
        write(repo, {"asv/cases/sums.py": benchmarks})
        repo.commit()
    repo.rlbench("init")
    rows = repo.compare("--threshold=30", status=1)
    assert [rows[f"sums.Work.time_work({n})"]["verdict"] for n in (1, 2)] == ["regression"] * 2
    assert rows["sums.time_other"]["verdict"] == "ok"
    assert rows["sums.peakmem_list"]["memory"]["verdict"] == "regression"
    assert "skipped" in repo.printed.stdout


def test_asv_benchmarks_run_as_asv_runs_them(repo):
    benchmarks = """
        import functools, os, time
        class Counted:
            params = [functools.partial(lambda n: n, n) for n in (1, 2)]
            now = 0.0
            def setup(self, cost):
                assert os.listdir() in ([], [f"input{cost()}"])
                open(f"input{cost()}", "w").close()
                assert os.path.exists(os.environ["ASV_CONF_DIR"] + "/asv.conf.json")
                assert os.environ["SIZE"] == "3"
            def timer(self): return self.now
            def time_it(self, cost): self.now += cost()
        nap = functools.lru_cache(lambda: time.sleep(0.02))
        def time_cold(): nap()
        time_cold.number, time_cold.repeat, time_cold.warmup_time = 1, 1, 0
        def timeraw_import(): return "time.sleep(0.06)", "import time; time.sleep(0.01)"
        """
    conf = """{"benchmark_dir": "cases", /* "benchmark_dir": "old", */
        "matrix": {"env_nobuild": {"SIZE": ["3"]}}}"""
    write(repo, {"asv.conf.json": conf, "cases/__init__.py": "", "cases/a.py": benchmarks})
    write(repo, {"rlbench.toml": '[[suite]]\nname = "asv"\nkind = "asv"\n'})
    repo.rlbench("run", "--json", repo.path / "../out.json")
    results = json.loads((repo.path / "../out.json").read_text())["benchmarks"]
    means = {each["fullname"]: each["stats"]["mean"] for each in results}
    assert means.pop("a.time_cold") > 0.01
    assert means.pop("a.timeraw_import") >= 0.06
    assert sorted(means.values()) == pytest.approx([1, 2])


def test_a_codspeed_suite_without_pytest_benchmark(repo):
    use_python_with(repo, "pytest", "pytest-codspeed")
    tests = """
        import pytest, calc
        @pytest.mark.benchmark
        def test_marked(): calc.work()
        def test_fixture(benchmark): benchmark(calc.work)
        def test_plain(): assert False
        """
    slow_down(repo, {"bench/test_a.py": tests, "conftest.py": ""})
    repo.rlbench("init")
    assert by_name(repo) == {"test_marked": "regression", "test_fixture": "regression"}


def test_each_revision_gets_the_dependencies_that_it_declares(repo):
    calc = f"{CALC % '(0.3 if six.__version__ == OLD else 0.9)'}import six\n    OLD = '1.15.0'\n"
    for version in ("1.15.0", "1.16.0"):
        write(repo, {"pyproject.toml": PROJECT % f"'six=={version}'", "calc.py": calc})
        write(repo, {"bench/test_a.py": ONE_TEST})
        repo.commit()
    repo.rlbench("init")
    assert by_name(repo) == {"test_work": "regression"}
    assert "python-version" in (repo.path / ".github/workflows/rlbench.yml").read_text()


def test_each_revision_gets_its_own_extension_and_its_version_from_git(repo):
    setup = "from setuptools import *\nsetup(ext_modules=[Extension('fast', ['fast.c'])])\n"
    extension = """
        #include <Python.h>
        static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "fast"};
        PyMODINIT_FUNC PyInit_fast(void) {
          PyObject* module = PyModule_Create(&definition);
          PyModule_AddIntConstant(module, "cost", %d);
          return module;
        }
        """
    check = (
        "import fast, importlib.metadata as m\n    assert m.version('calc') == f'{fast.cost}.0'\n"
    )
    for cost in (1, 3):
        write(repo, {"pyproject.toml": PROJECT % "", "setup.py": setup, "fast.c": extension % cost})
        write(repo, {"calc.py": CALC % "0.3 * fast.cost" + check, "bench/test_a.py": ONE_TEST})
        repo.commit()
        repo.git("tag", f"v{cost}.0")
    repo.rlbench("init")
    assert by_name(repo) == {"test_work": "regression"}


def test_a_suite_that_tox_starts(repo):
    use_python_with(repo, "tox")
    settings = (
        f"[testenv:bench]\nskip_install = true\nallowlist_externals = *\ncommands = {PYTEST}\n"
    )
    repo.suite("pytest", "tox -e bench")
    slow_down(repo, {"test_a.py": ONE_TEST, "tox.ini": settings})
    assert by_name(repo) == {"test_work": "regression"}


def test_a_file_that_lacks_a_dependency_on_both_sides_is_skipped(repo):
    repo.suite("pytest", PYTEST)
    slow_down(repo, {"test_a.py": ONE_TEST, "test_b.py": f"import absent_package\n{ONE_TEST}"})
    assert by_name(repo)["test_work"] == "regression"
    assert "failed" not in repo.verdicts().values()
    assert "absent_package" in repo.printed.stdout


def test_renamed_benchmarks_get_a_hint_whose_alias_joins_them(repo):
    tests = """
        import pytest, calc
        @pytest.mark.parametrize("n", "abc")
        def test_%s(benchmark, n): benchmark(calc.work)
        """
    repo.suite("pytest", PYTEST)
    for name, cost in (("before", 0.3), ("afterwards", 0.9)):
        write(repo, {"calc.py": CALC % cost, "test_a.py": tests % name})
        repo.commit()
    repo.compare("--fail-on=removed", status=1)
    alias = repo.printed.stdout.partition("as with ")[2].splitlines()[0].removesuffix(".")
    with (repo.path / "rlbench.toml").open("a") as file:
        file.write(f"[aliases]\n{alias}\n")
    assert by_name(repo) == {f"test_afterwards[{n}]": "regression" for n in "abc"}

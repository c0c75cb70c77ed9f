"""Each revision gets the packages that it declares, from an index of the test's own."""

import json
import subprocess
import zipfile

import pytest
from python_project import write

# Version 1 of `engine` is three times as fast as version 2.
WORK = {"w.py": "import engine\nprint('rate', engine.RATE)\n"}
BUILT = '[build-system]\nrequires = ["setuptools"]\nbuild-backend = "setuptools.build_meta"\n'


@pytest.fixture(autouse=True)
def index(repo, tmp_path_factory):
    repo.cache = tmp_path_factory.getbasetemp() / "cache"
    repo.env["RLBENCH_CACHE_DIR"] = str(repo.cache)
    folder = repo.path.parent / "index"
    publish(folder, 1, 300)
    publish(folder, 2, 100)
    return folder


def publish(index, version, rate):
    page = index / "engine"
    page.mkdir(parents=True, exist_ok=True)
    info = f"engine-{version}.dist-info"
    with zipfile.ZipFile(page / f"engine-{version}-py3-none-any.whl", "w") as wheel:
        wheel.writestr("engine.py", f"RATE = {rate}\ndef main(): print('rate', RATE)\n")
        wheel.writestr(
            f"{info}/METADATA", f"Metadata-Version: 2.1\nName: engine\nVersion: {version}"
        )
        wheel.writestr(
            f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any"
        )
        wheel.writestr(f"{info}/entry_points.txt", "[console_scripts]\nengine = engine:main\n")
        wheel.writestr(f"{info}/RECORD", "")
    links = (f'<a href="{file.name}">{file.name}</a>' for file in page.glob("*.whl"))
    (page / "index.html").write_text("\n".join(links))


def commit(repo, install, files, run="python3 w.py"):
    keys = {"name": "work", "kind": "command", "install": install, "run": run, "rate": r"e (\S+)"}
    lines = "".join(f"{key} = {json.dumps(value)}\n" for key, value in keys.items())
    write(repo, {"rlbench.toml": f"[[suite]]\n{lines}", **WORK, **files})
    repo.commit()


def pin(repo, index, requirement, **options):
    files = {"a.txt": f"-i {index.as_uri()}\n-r more/b.txt\n", "more/b.txt": requirement}
    commit(repo, "-r a.txt", files, **options)


@pytest.mark.parametrize("run", ["PYTHONPATH=src python3 w.py", "env -i $(command -v engine)"])
def test_a_bump_in_an_included_file_is_measured_and_named(repo, index, run):
    pin(repo, index, "engine==1", run=run)
    pin(repo, index, "engine==2", run=run)
    repo.compare(status=1)
    (package,) = repo.read("comparison.json")["packages"]
    assert (package["base_version"], package["head_version"]) == ("1", "2")
    assert "engine 1 → 2" in repo.rlbench("report", repo.output).stdout


def test_a_cached_side_gets_a_new_release_as_the_other_does(repo, index):
    pin(repo, index, "engine")
    repo.rlbench("list", "HEAD")
    publish(index, 3, 10)
    pin(repo, index, "engine>=1")
    repo.compare(all_reached=False)
    assert "engine 3 (declared any → >=1)" in repo.printed.stdout


def test_what_an_interrupted_uv_left_behind_is_removed(repo, index):
    pin(repo, index, "engine==1")
    left = repo.cache / "packages/uv/cache/.tmpLeft"
    left.mkdir(parents=True)
    repo.rlbench("list")
    assert not left.exists()


def test_dependencies_that_lost_a_file_are_installed_again(repo, index):
    pin(repo, index, "engine==1")
    repo.rlbench("list", "HEAD")
    for file in repo.cache.glob("envs/*/site-packages/engine.py"):
        file.unlink()
    pin(repo, index, "engine==2")
    assert repo.compare(status=1)["work"]["verdict"] == "regression"


@pytest.mark.parametrize("setting", ["index-url = %s", "no-index = yes\nfind-links = %s/engine"])
def test_pips_index_is_used_and_home_is_not_written(repo, index, setting):
    pin(repo, index, "engine")
    repo.rlbench("list")  # Fetches uv, which the index below lacks.
    settings = repo.path.parent / "pip.conf"
    settings.write_text(f"[global]\n{setting % index.as_uri()}\n")
    repo.env = {k: v for k, v in repo.env.items() if not k.startswith(("PIP_", "UV_", "XDG_"))}
    repo.env |= {"PIP_CONFIG_FILE": str(settings), "HOME": "/dev/null"}
    commit(repo, "termcolor==1.1.0", {})
    assert "termcolor" in repo.rlbench("list", status=2).stderr
    for version in (1, 2):
        commit(repo, f"engine=={version}", {})
    assert repo.compare(status=1)["work"]["verdict"] == "regression"


def test_a_workspaces_lock_holds_a_package_from_an_explicit_index(repo, index):
    pin(repo, index, "engine")
    repo.rlbench("list")
    uv = next(repo.cache.glob("packages/uv-*/bin/uv"), "uv")
    files = {
        "pyproject.toml": f"""
            [tool.uv]
            workspace.members = ["core"]
            sources.engine = {{ index = "own" }}
            index = [{{ name = "own", url = "{index.as_uri()}", explicit = true }}]
            """,
        "core/pyproject.toml": BUILT
        + '[project]\nname = "core"\nversion = "1"\ndependencies = ["engine"]\n',
        "core/core.py": "",
    }
    write(repo, files)
    for version in (1, 2):
        lock = (uv, "lock", "--no-cache", "--quiet", f"--upgrade-package=engine=={version}")
        subprocess.run(lock, cwd=repo.path, env=repo.env, check=True)
        commit(repo, "./core", {})
    assert repo.compare(status=1)["work"]["verdict"] == "regression"


def test_pip_installs_a_project_that_uv_refuses(repo, index):
    project = f'{BUILT}[project]\nname = "w"\nversion = "1"\ndependencies = ["engine==%d"]\n'
    extras = "optional-dependencies = { old-name = [], old_name = [] }\n"
    for version in (1, 2):
        files = {"pyproject.toml": project % version + extras, "a.txt": f"-f {index}/engine\n"}
        commit(repo, ". -r a.txt", files)
    assert repo.compare(status=1)["work"]["verdict"] == "regression"
    assert "engine 1 → 2" in repo.printed.stdout

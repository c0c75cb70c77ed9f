"""cmake/Models.cmake, with pip held to wheels that the test makes from the build's models."""

import os
import subprocess
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

MODULE = Path(__file__).resolve().parents[2] / "cmake" / "Models.cmake"
MODELS = Path(os.environ["RLBENCH_BIN_DIR"]).parent / "workloads" / "physics" / "models"
VERSION = "1.0.54"
GYMNASIUM_VERSION = "1.4.0"

pytestmark = pytest.mark.skipif(not MODELS.exists(), reason="built without the workloads")


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def dm_control_models():
    return {name: data for name, data in contents(MODELS).items() if "gymnasium" not in name}


def write_wheel(index, package, version, folder, files):
    info = f"{package}-{version}.dist-info"
    with zipfile.ZipFile(index / f"{package}-{version}-py3-none-any.whl", "w") as wheel:
        wheel.writestr(
            f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {package}\nVersion: {version}\n"
        )
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nTag: py3-none-any\n")
        for name, data in files.items():
            wheel.writestr(f"{f'{info}/licenses' if name == 'LICENSE' else folder}/{name}", data)


class Site:
    def __init__(self, root):
        self.root = root
        self.wheel = root / "index" / f"dm_control-{VERSION}-py3-none-any.whl"
        self.cached = root / "the cache" / "downloads" / f"dm-control-{VERSION}"
        self.wheel.parent.mkdir()
        (root / "fetch.cmake").write_text(
            'cmake_minimum_required(VERSION 3.28)\ninclude("${MODULE}")\n'
            'rlbench_fetch_models("${DESTINATION}")\n'
        )
        self.publish(dm_control_models())
        write_wheel(
            self.wheel.parent,
            "gymnasium",
            GYMNASIUM_VERSION,
            "gymnasium/envs/mujoco/assets",
            contents(MODELS / "gymnasium"),
        )

    def publish(self, files):
        write_wheel(self.wheel.parent, "dm_control", VERSION, "dm_control/suite", files)

    def fetch(self, build):
        definitions = [f"-DMODULE={MODULE}", f"-DDESTINATION={self.root / build}"]
        return subprocess.run(
            ["cmake", *definitions, "-P", self.root / "fetch.cmake"],
            env={
                **os.environ,
                "RLBENCH_CACHE_DIR": str(self.cached.parents[1]),
                "PIP_NO_INDEX": "1",
                "PIP_FIND_LINKS": str(self.wheel.parent),
            },
            capture_output=True,
            text=True,
            check=False,
        )


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path)


def test_builds_at_once_share_one_download(site):
    with ThreadPoolExecutor() as pool:
        results = list(pool.map(site.fetch, "abc"))
    assert [result.returncode for result in results] == [0, 0, 0]
    assert sum(result.stdout.count("Fetching") for result in results) == 2
    for build in "abc":
        assert contents(site.root / build) == contents(MODELS)


def test_a_damaged_copy_is_fetched_again(site):
    site.fetch("a")
    (site.cached / "cheetah.xml").write_text("<mujoco")
    assert site.fetch("b").returncode == 0
    assert contents(site.cached) == dm_control_models()
    assert contents(site.root / "b") == contents(MODELS)


def test_a_wheel_with_other_models_is_refused(site):
    site.publish({**dm_control_models(), "walker.xml": b"<mujoco/>"})
    result = site.fetch("a")
    assert result.returncode != 0
    assert "walker.xml" in result.stderr
    assert [path.suffix for path in site.cached.parent.iterdir()] == [".lock"]


def test_a_failed_download_says_so_and_leaves_nothing(site):
    site.wheel.unlink()
    result = site.fetch("a")
    assert result.returncode != 0
    assert "pip cannot download" in result.stderr
    assert [path.suffix for path in site.cached.parent.iterdir()] == [".lock"]

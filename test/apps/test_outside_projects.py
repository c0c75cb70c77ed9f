"""The projects in examples/, which use rlbench through find_package and through FetchContent."""

import json
import os
import re
import shlex
import shutil
from pathlib import Path

import pytest
from readers import ROOT
from sources import commit_sources, run, shared_cache

BUILD = Path(os.environ["RLBENCH_BIN_DIR"]).parent


def cache_of(build):
    return dict(re.findall(r"(?m)^([\w-]+):\w+=(.*)$", (build / "CMakeCache.txt").read_text()))


OURS = cache_of(BUILD)
needs_workloads = pytest.mark.skipif(
    OURS["RLBENCH_WORKLOADS"] == "OFF", reason="built without the workloads"
)
# What a machine that has only a compiler would find.
BARE = [f"-DCMAKE_FIND_ROOT_PATH_MODE_{kind}=ONLY" for kind in ("INCLUDE", "LIBRARY", "PACKAGE")]


class Project:
    """A copy of an example. Its paths are relative to `top`, so that ccache knows them again."""

    def __init__(self, top, example, before="", after=""):
        self.source = shutil.copytree(ROOT / "examples" / example, top / "example")
        self.build = top / "build"
        self.variables = os.environ | {"CCACHE_BASEDIR": str(top)}
        file = self.source / "CMakeLists.txt"
        file.write_text(file.read_text().replace("CXX)\n", f"CXX)\n{before}\n", 1) + after)

    def configure(self, *options, status=0):
        """Returns what CMake said, on one line."""
        command = ("cmake", "-S", self.source, "-B", self.build, "-G", "Ninja")
        options = ("-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", *options)
        return " ".join(run(*command, *options, status=status, env=self.variables).split())

    def make(self):
        run("cmake", "--build", self.build, "-j", str(os.process_cpu_count()), env=self.variables)

    def commands(self):
        units = json.loads((self.build / "compile_commands.json").read_text())
        return {Path(unit["file"]): shlex.split(unit["command"]) for unit in units}


def measured(repo):
    """The items in a round of each benchmark of the work tree."""
    repo.rlbench("run", "--json", repo.output / "results.json")
    rows = repo.read("results.json")["benchmarks"]
    assert all(row["stats"]["ops"] > 0 for row in rows)
    return {row["fullname"]: row["extra_info"]["items"] for row in rows}


def measured_in(project, repo):
    project.make()
    repo.suite("native", shlex.quote(str(project.build / "worker")))
    return measured(repo)


def install(prefix, *components):
    """Moves it afterwards, since nothing may hold on to where it was put."""
    for options in [("--component", name) for name in components] or [()]:
        run("cmake", "--install", BUILD, "--prefix", f"{prefix}-before", *options)
    return Path(f"{prefix}-before").rename(prefix)


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    return commit_sources(tmp_path_factory.mktemp("origin"))


def test_the_example_finds_the_harness_beside_the_tool_on_the_path(repo, tmp_path):
    prefix = install(tmp_path / "my prefix", "cli", "harness")
    shutil.copytree(ROOT / "examples/harness", repo.path, dirs_exist_ok=True)
    # In place of the empty ccache that the tool would give this build.
    cached = f"CCACHE_DIR='{shared_cache()}/ccache/shared' CCACHE_BASEDIR='{tmp_path}' ccache"
    compiler = tmp_path / "compiler"
    compiler.write_text(f'#!/bin/sh\nunset CCACHE_DISABLE\n{cached} c++ "$@"\n')
    compiler.chmod(0o755)
    repo.env |= {"CXX": str(compiler), "CCACHE_DISABLE": "1"}
    repo.env["PATH"] = f"{prefix}/bin:{repo.env['PATH']}"
    assert list(measured(repo)) == ["arrays::test_sort"]


def test_the_installed_harness_needs_no_other_package_and_no_new_compiler(repo, tmp_path):
    compiler = shutil.which("g++", path="/usr/bin") or pytest.skip("the system has no g++")
    prefix = install(tmp_path / "prefix", "harness")
    twice = "find_package(rlbench REQUIRED COMPONENTS harness)\n"
    project = Project(tmp_path, "harness", after=twice)
    project.configure(f"-DCMAKE_CXX_COMPILER={compiler}", f"-DCMAKE_FIND_ROOT_PATH={prefix}", *BARE)
    assert list(measured_in(project, repo)) == ["arrays::test_sort"]


def test_the_fetched_harness_leaves_the_parent_as_it_was(repo, url, tmp_path):
    checks = """
foreach(name rlbench rlbench::workloads fmt::fmt nlohmann_json::nlohmann_json)
  if(TARGET ${name})
    message(FATAL_ERROR "The parent has ${name}")
  endif()
endforeach()
"""
    project = Project(tmp_path, "harness", after=checks)
    only_json = f"-Dnlohmann_json_DIR={OURS['nlohmann_json_DIR']}"
    project.configure(f"-DFETCH_FROM={url}", f"-DCMAKE_FIND_ROOT_PATH={tmp_path}", *BARE, only_json)
    assert list(measured_in(project, repo)) == ["arrays::test_sort"]

    commands = project.commands()
    harness = project.build / "_deps/rlbench-src/lib/harness"
    own = commands.pop(project.source / "sort.cpp")
    assert ["rlbench_harness.dir" in file.parts for file in commands] == [True]
    flags = {word for word in own if word.startswith("-")} - {"-o", "-c"}
    assert flags == {f"-I{harness}/include", "-std=gnu++20"}
    cache = cache_of(project.build)
    assert cache["CMAKE_BUILD_TYPE"] == cache["CMAKE_CXX_FLAGS"] == ""
    assert cache.get("CMAKE_PROJECT_VERSION", "") == ""
    assert [
        name for name in cache if re.match("CPACK|BUILD_|CMAKE_(CUDA|INSTALL_.*DIR)", name)
    ] == []
    run("cmake", "--install", project.build, "--prefix", tmp_path / "parents")
    assert not (tmp_path / "parents").exists()


def test_fetching_without_nlohmann_json_says_so_and_the_parents_own_will_do(url, tmp_path):
    options = (f"-DFETCH_FROM={url}", f"-DCMAKE_FIND_ROOT_PATH={tmp_path}/nothing", *BARE)
    own = "if(OWN)\nadd_library(nlohmann_json::nlohmann_json INTERFACE IMPORTED)\nendif()"
    project = Project(tmp_path, "harness", before=own)
    assert "needs the headers of nlohmann_json" in project.configure(*options, status=1)
    project.configure("-DOWN=ON")


def test_asking_for_workloads_that_are_not_installed_says_so(tmp_path):
    prefix = install(tmp_path / "prefix", "harness")
    said = Project(tmp_path, "workloads").configure(f"-DCMAKE_PREFIX_PATH={prefix}", status=1)
    assert "installed without its workloads" in said


def check_workloads(project, repo):
    assert measured_in(project, repo) == {"walker::test_walk": 20}
    assert "Apache License" in (project.build / "LICENSE.models").read_text()


@needs_workloads
def test_the_installed_workloads_link_and_have_all_their_headers_and_models(repo, tmp_path):
    prefix = install(tmp_path / "my prefix")
    # Every object is linked, and not only those that the example happens to call.
    libraries = sorted(prefix.glob("lib*/rlbench/*.a"))
    whole = " ".join(f'"{library}"' for library in libraries)
    more = f"""find_package(rlbench REQUIRED)
target_link_options(worker PRIVATE -Wl,--whole-archive {whole} -Wl,--no-whole-archive)
target_link_libraries(worker PRIVATE rlbench::policies)
"""
    project = Project(tmp_path, "workloads", after=more)
    sanitizers = OURS["RLBENCH_SANITIZERS"]
    linking = f"-DCMAKE_EXE_LINKER_FLAGS={sanitizers and '-fsanitize=' + sanitizers}"
    project.configure(f"-DCMAKE_PREFIX_PATH={prefix}", linking)
    check_workloads(project, repo)
    headers = prefix / "include/rlbench"
    text = "".join(file.read_text() for file in headers.rglob("*.hpp"))
    included = set(re.findall(r'#include "(.*)"', text))
    assert "lib/files/descriptor.hpp" in included
    assert [name for name in included if not (headers / name).exists()] == []
    models = {path.name for path in (prefix / "share/rlbench/models").rglob("*")}
    assert {"LICENSE", "cheetah.xml", "materials.xml"} < models


@needs_workloads
def test_away_from_their_libraries_the_workloads_say_so_and_the_harness_is_found(tmp_path):
    options = (f"-DCMAKE_FIND_ROOT_PATH={install(tmp_path / 'prefix')}", *BARE)
    said = Project(tmp_path / "a", "workloads").configure(*options, status=1)
    assert re.search("need these libraries and their headers: libmujoco, .*libtorch_cpu", said)
    Project(tmp_path / "b", "harness").configure(*options)


@needs_workloads
def test_a_processor_that_cannot_run_the_wheels_mujoco_is_told_of_another(tmp_path):
    (tmp_path / "cpuinfo").write_text("processor\t: 0\nflags\t\t: fpu sse2 avx_vnni\n")
    prefix = f"-DCMAKE_PREFIX_PATH={install(tmp_path / 'prefix')}"
    project = Project(tmp_path, "workloads")
    said = project.configure(prefix, f"-DRLBENCH_CPUINFO={tmp_path}/cpuinfo", status=1)
    assert re.search(r"headers: libmujoco\. .* lacks AVX.* conda-forge's libmujoco", said)


@needs_workloads
def test_the_fetched_workloads_link_without_the_tool(repo, url, tmp_path):
    # The folders and the flags are those of the tests' own build, which has filled ccache.
    project = Project(tmp_path, "workloads")
    fetch = f'GIT_TAG main SOURCE_DIR "{tmp_path}/src"'
    file = project.source / "CMakeLists.txt"
    file.write_text(file.read_text().replace("GIT_TAG main", fetch))
    same = (f"-D{name}={OURS[name]}" for name in ("CMAKE_BUILD_TYPE", "RLBENCH_WERROR"))
    unwanted = (f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("CLI11", "CURL"))
    project.configure(f"-DFETCH_FROM={url}", *same, *unwanted)
    check_workloads(project, repo)
    assert not re.search("-W|-falign", " ".join(project.commands()[project.source / "rollout.cpp"]))
    assert "CMAKE_CUDA_COMPILER" not in cache_of(project.build)
    assert not list(project.build.rglob("librlbench_policies.a"))

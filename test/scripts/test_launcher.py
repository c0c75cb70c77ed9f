"""scripts/rlbench and scripts/test, with real CMake, ninja and ccache on a ten-line project."""

import os
import pty
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]

PROJECT = """cmake_minimum_required(VERSION 3.28)
project(small CXX)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(rlbench ${sources})
enable_testing()
add_test(NAME good COMMAND rlbench true)
add_test(NAME bad COMMAND rlbench false)
"""

# It runs its arguments, which lets a test see what the CLI would.
MAIN = "#include <unistd.h>\nint main(int, char** words) { return execvp(words[1], words + 1); }\n"


def make_checkout(folder):
    shutil.copytree(ROOT / "scripts", folder / "scripts")
    shutil.copy(ROOT / "CMakePresets.json", folder)
    (folder / "environment.yml").write_text("everything\n")
    (folder / "environment-cli.yml").write_text("the tool\n")
    (folder / "CMakeLists.txt").write_text(PROJECT)
    (folder / "main.cpp").write_text(MAIN)
    return folder


@pytest.fixture
def checkout(tmp_path):
    return make_checkout(tmp_path / "my checkout")


@pytest.fixture
def variables(tmp_path):
    return {
        "PATH": f"{ROOT}/test/scripts/installer:{os.environ['PATH']}",
        "HOME": str(tmp_path / "home"),
        "RLBENCH_CACHE_DIR": "the cache",
        "TERM": "xterm",
    }


@pytest.fixture
def run(tmp_path, variables):
    def run(*command, stderr=subprocess.PIPE):
        return subprocess.run(
            command, cwd=tmp_path, env=variables, stdout=subprocess.PIPE, stderr=stderr, text=True
        )

    return run


def test_the_cli_gets_the_callers_directory_variables_and_stdout(
    checkout, run, variables, tmp_path
):
    link = tmp_path / "link"
    link.symlink_to(checkout / "scripts/rlbench")
    variables |= {"CXX": "/absent", "log": "mine"}
    first = run(link, "env")
    seen = dict(line.split("=", 1) for line in first.stdout.splitlines())
    assert {name: seen[name] for name in seen.keys() - {"SHLVL", "_", "OLDPWD"}} == variables | {
        "PWD": str(tmp_path)
    }
    assert "Building rlbench: done" in first.stderr
    assert "\x1b" not in first.stderr

    again = run(link, "sh", "-c", 'echo "$1"; exit 7', "sh", "two words")
    assert (again.returncode, again.stdout, again.stderr) == (7, "two words\n", "")


def test_the_cli_installs_only_its_own_environment(checkout, run, tmp_path):
    assert run(checkout / "scripts/rlbench", "true").returncode == 0
    assert [run(each).stdout for each in tmp_path.glob("the cache/envs/*/bin/greet")] == [
        "the tool\n"
    ]


def test_progress_is_drawn_in_place_on_a_terminal(checkout, run):
    screen, terminal = pty.openpty()
    run(checkout / "scripts/rlbench", "true", stderr=terminal)
    os.close(terminal)
    assert b"\r\x1b[KBuilding rlbench" in os.read(screen, 65536)
    os.close(screen)


def test_a_failed_build_shows_its_log_and_never_runs_the_old_program(checkout, run):
    assert run(checkout / "scripts/rlbench", "true").returncode == 0
    (checkout / "added.cpp").write_text("#error on purpose\n")
    result = run(checkout / "scripts/rlbench", "echo", "ran")
    assert (result.returncode, result.stdout) == (2, "")
    assert "on purpose" in result.stderr
    assert "hint: the whole log is in" in result.stderr


def test_a_damaged_program_is_linked_again(checkout, run, tmp_path):
    run(checkout / "scripts/rlbench", "true")
    (program,) = tmp_path.glob("the cache/launcher/*/build/bin/rlbench")
    while program.stat().st_mtime_ns <= (program.parents[2] / "built").stat().st_mtime_ns:
        program.write_text("")
    assert run(checkout / "scripts/rlbench", "echo", "ran").stdout == "ran\n"


def test_two_launches_at_once_both_run(checkout, variables, tmp_path):
    command = [checkout / "scripts/rlbench", "true"]
    launches = [subprocess.Popen(command, cwd=tmp_path, env=variables) for _ in range(2)]
    assert [launch.wait() for launch in launches] == [0, 0]


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_build_ends_its_commands(checkout, variables, tmp_path, ending):
    noted = tmp_path / "pid"
    (checkout / "slow.sh").write_text(
        f"echo $$ > '{noted}.new'; mv '{noted}.new' '{noted}'; exec sleep 99"
    )
    with (checkout / "CMakeLists.txt").open("a") as project:
        project.write('add_custom_target(slow sh "${PROJECT_SOURCE_DIR}/slow.sh" VERBATIM)\n')
        project.write("add_dependencies(rlbench slow)\n")
    launch = subprocess.Popen(
        [checkout / "scripts/rlbench", "true"],
        cwd=tmp_path,
        env=variables,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while not noted.exists():
        assert launch.poll() is None
        time.sleep(0.02)
    # A terminal signals the whole group; a supervisor, the one process that it started.
    (os.killpg if ending == signal.SIGINT else os.kill)(launch.pid, ending)
    assert launch.wait(60) == 130
    status = Path("/proc", noted.read_text().strip(), "stat")
    for _ in range(1000):
        try:
            if ") Z " in status.read_text():
                return
        except OSError:
            return
        time.sleep(0.02)
    pytest.fail("the build's command is still running")


def test_a_new_clone_compiles_nothing_and_replaces_a_deleted_one(checkout, run, tmp_path):
    def compiled_after_launching(folder):
        stats = ["ccache", "--dir", "the cache/ccache/shared", "--print-stats"]
        lines = run(folder / "scripts/rlbench", *stats).stdout.splitlines()
        return int(dict(line.split() for line in lines)["cache_miss"])

    compiled = compiled_after_launching(checkout)
    assert compiled > 0
    shutil.rmtree(checkout)
    assert compiled_after_launching(make_checkout(tmp_path / "some/where/else")) == compiled
    assert len(list(tmp_path.glob("the cache/launcher/*/build"))) == 1


def test_the_test_script_passes_on_its_arguments_and_ctests_verdict(checkout, run):
    assert run(checkout / "scripts/test", "-R", "good").returncode == 0
    assert run(checkout / "scripts/test", "-R", "bad").returncode == 8
    assert run(checkout / "scripts/test", "-R", "matches nothing").returncode != 0

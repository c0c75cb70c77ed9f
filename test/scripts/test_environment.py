"""scripts/environment, with a stand-in installer and a loopback server for micromamba's release."""

import functools
import hashlib
import http.server
import os
import platform
import shutil
import signal
import subprocess
import threading
import time
from pathlib import Path

import pytest

SCRIPT = Path(__file__).resolve().parents[2] / "scripts/environment"
INSTALLER = Path(__file__).resolve().parent / "installer/micromamba"
ASSET = "micromamba-linux-" + platform.machine().replace("x86_64", "64")
TOOLS = """bash sh cat chmod curl cut env find flock grep head ln mkdir mv realpath rm sed sha256sum
sleep tail tr uname wc wget"""


class Machine:
    """A home, a cache, a PATH with no installer on it, and a release server with no files."""

    def __init__(self, top, url):
        self.top = top
        self.bin = top / "bin"
        self.bin.mkdir()
        for tool in TOOLS.split():
            if found := shutil.which(tool):
                (self.bin / tool).symlink_to(found)
        self.file = top / "my environment.yml"
        self.file.write_text("hello\n")
        self.variables = {
            "PATH": str(self.bin),
            "HOME": str(top / "home"),
            "RLBENCH_CACHE_DIR": "the cache",
            "RLBENCH_MICROMAMBA_URL": url,
            "INSTALLS": str(top / "installs"),
            "HOLD": str(top / "hold"),
        }

    def provide(self, name="micromamba"):
        shutil.copy(INSTALLER, self.bin / name)

    def publish(self, checksum=None):
        shutil.copy(INSTALLER, self.top / ASSET)
        checksum = checksum or hashlib.sha256(INSTALLER.read_bytes()).hexdigest()
        (self.top / f"{ASSET}.sha256").write_text(checksum)

    def start(self, *command):
        return subprocess.Popen(
            [SCRIPT, self.file, *command],
            cwd=self.top,
            env=self.variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )

    def run(self, *command):
        process = self.start(*command)
        output, errors = process.communicate()
        return subprocess.CompletedProcess(command, process.returncode, output, errors)

    def start_held(self):
        """Starts a run, and returns once it is stuck in the installer."""
        (self.top / "hold").touch()
        process = self.start("greet")
        while not self.installs():
            assert process.poll() is None
            time.sleep(0.02)
        return process

    def installs(self):
        log = self.top / "installs"
        return log.read_text().split() if log.exists() else []


@pytest.fixture
def machine(tmp_path):
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        yield Machine(tmp_path, f"http://127.0.0.1:{server.server_port}")
        server.shutdown()


@pytest.mark.parametrize("installer", ["micromamba", "mamba", "conda"])
def test_an_environment_is_made_once_for_each_content(machine, installer):
    machine.provide(installer)
    first = machine.run().stdout
    assert Path(first.strip()).parent == machine.top / "the cache/envs"
    assert machine.run().stdout == first
    assert machine.installs() == [installer]
    machine.file.write_text("goodbye\n")
    assert machine.run("greet").stdout == "goodbye\n"


def test_a_command_runs_activated_and_owns_stdout_and_the_status(machine):
    machine.provide()
    result = machine.run("sh", "-c", 'echo "$HOOKED $DECLARED"; exit 7')
    assert (result.returncode, result.stdout) == (7, 'yes a "b"\n')


def test_a_failed_install_shows_its_log_and_leaves_no_environment(machine):
    machine.provide()
    machine.file.write_text("unsolvable\n")
    result = machine.run()
    assert (result.returncode, result.stdout) == (2, "")
    assert "  | nothing provides it" in result.stderr
    assert not [path for path in (machine.top / "the cache/envs").iterdir() if path.is_dir()]


def test_an_environment_that_lost_a_program_is_made_again(machine):
    machine.provide()
    (Path(machine.run().stdout.strip()) / "bin/greet").write_text("")
    assert machine.run("greet").stdout == "hello\n"


def test_a_second_run_waits_for_the_first_and_says_so(machine):
    machine.provide()
    first = machine.start_held()
    second = machine.start("greet")
    said = second.stderr.readline()
    (machine.top / "hold").unlink()
    assert [run.communicate()[0] for run in (first, second)] == ["hello\n", "hello\n"]
    assert "Waiting for another run" in said
    assert len(machine.installs()) == 1


def test_a_killed_install_does_not_count(machine):
    machine.provide()
    killed = machine.start_held()
    os.killpg(killed.pid, signal.SIGKILL)
    killed.communicate()
    (machine.top / "hold").unlink()
    assert machine.run("greet").stdout == "hello\n"


@pytest.mark.parametrize(("client", "other"), [("curl", "wget"), ("wget", "curl")])
def test_micromamba_is_downloaded_once_when_there_is_no_installer(machine, client, other):
    if not (machine.bin / client).exists():
        pytest.skip(f"{client} is not installed")
    (machine.bin / other).unlink(missing_ok=True)
    machine.publish()
    assert machine.run("greet").stdout == "hello\n"
    (machine.top / ASSET).unlink()
    machine.file.write_text("goodbye\n")
    assert machine.run("greet").stdout == "goodbye\n"
    assert not (machine.top / "home").exists()


def test_a_download_with_the_wrong_checksum_is_never_run(machine):
    machine.publish(checksum="0" * 64)
    for _ in range(2):
        result = machine.run()
        assert result.returncode == 2
        assert "does not match its published checksum" in result.stderr
    assert machine.installs() == []


def test_a_missing_release_names_the_address_and_the_way_out(machine):
    result = machine.run()
    assert result.returncode == 2
    for part in (ASSET, "404", "hint: install micromamba, mamba or conda"):
        assert part in result.stderr


def test_a_missing_file_is_named(machine):
    machine.file.unlink()
    result = machine.run()
    assert result.returncode == 2
    assert "my environment.yml" in result.stderr


@pytest.mark.parametrize("script", ["environment", "rlbench", "test"])
def test_other_systems_are_told_that_it_is_for_linux(machine, script):
    uname = machine.bin / "uname"
    uname.unlink()
    uname.write_text("#!/bin/sh\necho Darwin\n")
    uname.chmod(0o755)
    result = subprocess.run(
        [SCRIPT.with_name(script)], env=machine.variables, capture_output=True, text=True
    )
    assert result.returncode == 2
    assert "Linux only" in result.stderr

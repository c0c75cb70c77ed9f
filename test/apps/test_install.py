"""scripts/install and scripts/package, from a clone that is deleted before the tool is used."""

import os
import re
import shutil
import ssl
import sys
import zipfile
from pathlib import Path
from types import SimpleNamespace

import pytest
from github_mock import GitHub
from readers import ROOT
from sources import cli_environment, commit_sources, git, installed, run, shared_cache

SYSTEM_PATH = "/usr/bin:/bin"
GLIBC = r"lib(c|m|dl|pthread|rt)\.so\.\d|ld-linux.*"


def pins(name):
    return dict(re.findall(r"- (\S+?)=(\S+)", (ROOT / name).read_text()))


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    top = tmp_path_factory.mktemp("made")
    git(top, "clone", commit_sources(top / "origin"), "my clone")
    said = run("my clone/scripts/install", "my prefix", cwd=top)
    run("my clone/scripts/package", "my archives", cwd=top)
    run("my clone/scripts/install", "/usr", cwd=top, env=os.environ | {"DESTDIR": f"{top}/stage"})
    assert git(top / "my clone", "status", "--porcelain", "--ignored") == ""
    for folder in ("origin", "my clone"):
        shutil.rmtree(top / folder)
    (archive,) = (top / "my archives").glob("*.tar.gz")
    run("tar", "-xf", archive, cwd=top)
    unpacked = top / archive.name.removesuffix(".tar.gz")
    prefixes = {"git URL": top / "my prefix", "archive": unpacked, "DESTDIR": top / "stage/usr"}
    (wheel,) = archive.parent.glob("*.whl")
    prefixes["wheel"] = top / "venv"
    run(sys.executable, "-m", "venv", prefixes["wheel"])
    run(prefixes["wheel"] / "bin/pip", "install", "--no-index", wheel)
    return SimpleNamespace(said=said, archive=archive, wheel=wheel, prefixes=prefixes)


@pytest.fixture
def shell(made, repo, tmp_path):
    """Runs a line in the unrelated repository, with nothing of this test's environment."""

    def shell(line, origin="archive", status=0, **variables):
        path = f"{made.prefixes[origin]}/bin:{tmp_path}/tools:{SYSTEM_PATH}"
        variables = {"PATH": path, "HOME": tmp_path / "home", **variables}
        settings = (f"{name}={value}" for name, value in variables.items())
        return run("env", "-i", *settings, "sh", "-c", line, cwd=repo.path, status=status)

    return shell


@pytest.mark.parametrize("origin", ["git URL", "archive", "wheel"])
def test_the_installed_tool_finds_a_slowdown_in_an_unrelated_repository(repo, shell, origin):
    for seconds in (0.001, 0.015):
        repo.suite("command", f"sleep {seconds}", settings="memory_threshold = 100")
        repo.commit()
    said = shell(f"rlbench compare HEAD~1 HEAD --output '{repo.output}'", origin, status=1)
    assert "Failed: 1 regression" in said
    assert repo.verdicts() == {"work": "regression"}


def run_page(page, made, repo, origin, count=None):
    """Runs a page's shell blocks. Returns what they print, and the commands that fail."""
    blocks = re.findall(r"(?s)```sh\n(.*?)```", (ROOT / page).read_text())[:count]
    # The wheel's environment has a Python and pip, and nothing else.
    path = f"{made.prefixes[origin]}/bin:{made.prefixes['wheel']}/bin:{SYSTEM_PATH}"
    identity = {
        f"GIT_{who}_{what}": "test" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")
    }
    script = f"trap 'echo \"status $? from $BASH_COMMAND\"' ERR\n{''.join(blocks)}true"
    said = run("bash", "-c", script, cwd=repo.path.parent, env=repo.env | identity | {"PATH": path})
    return said, re.findall(r"(?m)^status (\d+) from (\S+ \S+)", said)


def test_the_guide_to_environments_runs_as_it_is_written(made, repo):
    page = "docs/environments.md"
    said, failures = run_page(page, made, repo, "wheel")
    assert failures == [("1", "rlbench compare")] * 2, said
    assert re.search(
        r"(?s)Puck-v0::step [^\n]* regression.*Puck-v0::step [^\n]*results changed", said
    )
    assert (
        re.search(r"(?s)```text\n(.*?)```", (ROOT / page).read_text())[1]
        in said.split("base: ")[-1]
    )


@pytest.mark.parametrize("origin", ["wheel", "git URL"])
def test_the_tutorial_runs_as_it_is_written(made, repo, origin):
    whole = origin == "wheel"
    said, failures = run_page("docs/tutorial.md", made, repo, origin, None if whole else 2)
    assert failures == [("1", "rlbench compare")] * (1 + whole), said
    assert re.search(r"test_discounted_returns .* regression", said)
    assert not re.search(r"test_centred .* regression", said)
    if whole:
        assert re.search(r"The first slow commit is \w+ Clip the rewards", said)
        assert "### Failed: 1 regression" in said


@pytest.mark.parametrize("origin", ["git URL", "archive", "DESTDIR"])
def test_nothing_installed_leads_into_the_cache_or_needs_more_than_glibc(made, origin):
    prefix = made.prefixes[origin]
    for file in filter(Path.is_file, prefix.rglob("*")):
        assert bytes(shared_cache() / "envs") not in file.read_bytes(), file
        assert bytes(shared_cache() / "launcher") not in file.read_bytes(), file
    readelf = cli_environment() / "bin/readelf"
    said = run(readelf, "--dynamic", "--version-info", prefix / "bin/rlbench")
    assert not re.search("RPATH|RUNPATH", said)
    needed = re.findall(r"\(NEEDED\).*\[(.*)\]", said)
    assert "libc.so.6" in needed
    assert [name for name in needed if not re.fullmatch(GLIBC, name)] == []
    newest = max(map(int, re.findall(r"GLIBC_2\.(\d+)", said)))
    assert newest <= 28
    assert "manylinux_2_28" in made.wheel.name


def test_the_archive_holds_what_is_installed_and_has_a_checksum(made):
    by_script, by_archive = (
        sorted(str(path.relative_to(prefix)) for path in prefix.rglob("*"))
        for prefix in (made.prefixes["git URL"], made.prefixes["archive"])
    )
    assert by_script == by_archive
    assert {"share/doc/rlbench/LICENSE", "share/cmake/rlbench/rlbench-config.cmake"} < {*by_script}
    names = [made.archive.name, f"{made.archive.name}.sha256"]
    assert {path.name for path in made.archive.parent.iterdir()} == {*names, made.wheel.name}
    run("sha256sum", "--check", names[1], cwd=made.archive.parent)


def test_the_wheel_is_fit_for_pypi_and_installs_the_harness(made):
    assert made.wheel.name.startswith("rlbench_cli-")
    run(installed(".ci/environment.yml") / "bin/twine", "check", "--strict", made.wheel)
    has_data_descriptor = 0x08
    with zipfile.ZipFile(made.wheel) as wheel:
        assert [each for each in wheel.infolist() if each.flag_bits & has_data_descriptor] == []
    for file in ("share/cmake/rlbench/rlbench-config.cmake", "include/rlbench/harness.hpp"):
        assert (made.prefixes["wheel"] / file).exists()


@pytest.mark.parametrize(
    ("name", "file"),
    [("bash", "bash-completion/completions/rlbench"), ("zsh", "zsh/site-functions/_rlbench")],
)
def test_the_completion_scripts_are_where_the_shells_look(made, shell, name, file):
    script = made.prefixes["archive"] / "share" / file
    assert script.read_text() == shell(f"rlbench completion {name}")


def test_the_install_says_where_the_tool_is(made):
    folder = made.prefixes["git URL"] / "bin"
    assert f"Installed {folder}/rlbench\n" in made.said
    assert f"put {folder} first on PATH" in made.said


def test_the_installed_tool_makes_a_suites_environment(repo, shell, tmp_path):
    shutil.copytree(ROOT / "test/scripts/installer", tmp_path / "tools")
    repo.write("env.yml", "hello\n")
    repo.suite("command", "true", build='[ "$(greet)$HOOKED" = helloyes ]')
    with (repo.path / "rlbench.toml").open("a") as file:
        file.write('environment = "env.yml"\n')
    assert shell("rlbench list").endswith("\nwork\n")
    assert list(tmp_path.glob("home/.cache/rlbench/envs/*/bin/greet"))


def system_has(library):
    return f"\t{library} " in run("/sbin/ldconfig", "-p")


@pytest.fixture
def comment(shell, repo, tmp_path):
    """Posts to a mock that speaks TLS, with the libraries in `broken` out of order."""
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "req -x509 -noenc -newkey ed25519 -subj /CN=mock -addext subjectAltName=IP:127.0.0.1"
    run("openssl", *request.split(), "-keyout", key, "-out", certificate)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    row = '{"fullname": "a", "verdict": "ok"}'
    repo.write("out/comparison.json", f'{{"schema": 1, "threshold_pct": 5, "benchmarks": [{row}]}}')

    def comment(broken, status=0):
        for name in broken:
            repo.write(f"broken/{name}", "")
        variables = {"SSL_CERT_FILE": certificate, "LD_LIBRARY_PATH": repo.path / "broken"}
        said = shell("rlbench comment out --pr 7", status=status, **variables, **mock.variables())
        return said, mock.bodies()

    with GitHub(tmp_path / "server", tls) as mock:
        mock.open_pull(7, "a" * 40)
        yield comment


@pytest.mark.parametrize(
    ("library", "broken"),
    [("libcurl.so.4", "libcurl-gnutls.so.4"), ("libcurl-gnutls.so.4", "libcurl.so.4")],
)
def test_the_archive_comments_with_either_libcurl_of_the_system(comment, library, broken):
    if not system_has(library):
        pytest.skip(f"this system has no {library}")
    _, (body,) = comment([broken])
    assert body.startswith("### Passed: 1 ok\n")


def test_without_libcurl_a_comment_says_what_to_install(comment):
    said, bodies = comment(["libcurl.so.4", "libcurl-gnutls.so.4"], status=2)
    assert re.search(r"cannot load libcurl.*libcurl\.so\.4.*\n  hint: install .*curl", said)
    assert bodies == []


def test_the_tools_environment_has_the_same_pins_and_nothing_for_the_workloads():
    small, full = pins("environment-cli.yml"), pins("environment.yml")
    assert small.items() < full.items()
    packages = " ".join(path.name for path in cli_environment().glob("conda-meta/*.json"))
    assert "gxx" in packages
    assert not re.search("torch|mujoco|mesa|python", packages)


@pytest.mark.parametrize("script", ["install", "package"])
@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["--help"], 0, "usage: scripts/"),
        ([], 2, "error: usage: scripts/"),
        ([""], 2, "error: usage: scripts/"),
        (["a", "b"], 2, "error: usage: scripts/"),
        (["--prefix=a"], 2, "error: usage: scripts/"),
        (["file/below"], 2, "file' is not a folder"),
    ],
)
def test_a_bad_destination_is_refused_before_any_work(tmp_path, script, arguments, status, words):
    (tmp_path / "file").touch()
    variables = {"PATH": f"{ROOT}/test/scripts/installer:{SYSTEM_PATH}", "HOME": str(tmp_path)}
    said = run(ROOT / "scripts" / script, *arguments, status=status, cwd=tmp_path, env=variables)
    assert words in said
    assert [path.name for path in tmp_path.iterdir()] == ["file"]

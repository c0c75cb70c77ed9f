"""rlbench's own sources as a user gets them, for the tests that build from them."""

import os
import shutil
import subprocess
from functools import cache
from pathlib import Path

from readers import ROOT


def run(*command, status=0, **options):
    """Returns all that it printed."""
    result = subprocess.run(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options
    )
    assert result.returncode == status, result.stdout
    return result.stdout


def git(folder, *arguments):
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.invalid")
    variables = {k: v for k, v in os.environ.items() if not k.startswith("GIT_")}
    variables["GIT_CONFIG_GLOBAL"] = os.devnull
    return run("git", *identity, *arguments, cwd=folder, env=variables).strip()


def commit_sources(folder):
    """Makes `folder` a repository of the work tree, uncommitted edits included. Returns its URL."""
    listed = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in listed.split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    git(folder, "init", "--initial-branch=main")
    git(folder, "add", "--all")
    git(folder, "commit", "--message", "The sources")
    return f"file://{folder}"


@cache
def installed(environment):
    """The prefix of one of the repository's conda environments."""
    command = (ROOT / "scripts/environment", ROOT / environment)
    return Path(subprocess.check_output(command, text=True).strip())


def cli_environment():
    return installed("environment-cli.yml")


def shared_cache():
    """The user's own, whose compiled objects keep these tests quick."""
    return cli_environment().parents[1]

"""`rlbench completion`, by pressing Tab in real shells."""

import re
import shlex

import pytest
from conftest import Repo
from terminal import Terminal

# Each has a start of its own. If a shell ran one, a file called "ran" would appear.
BRANCHES = ["h1$(>ran)", "h2`>ran`", "h3';>ran;'x", 'h4";>ran;"x', "h5!!&|#{a,b}", "h6é=@日本"]
BRANCHES += ["$(>ran)"]
FILES = ["f1 $(>ran) *.json", "f2`>ran`\\[a]:~?.json", "f3'\"!$HOME.json"]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    repo = Repo(tmp_path_factory.mktemp("home"))
    for name in ("before.json", "notes.txt", "results/cpu.json", "d $(>ran)/in.json", *FILES):
        repo.write(name, "")
    repo.commit()
    for name in ("feature/fast", "feature/slow", *BRANCHES):
        repo.git("branch", name)
    repo.git("tag", "v1.0")
    repo.git("update-ref", "refs/remotes/origin/main", "HEAD")
    return repo


@pytest.fixture(scope="module", params=["bash", "zsh"])
def shell(request, project):
    script = project.path.parent / request.param
    script.write_text(project.rlbench("completion", request.param).stdout)
    setup = f"source {shlex.quote(str(script))}"
    with Terminal(request.param, setup, project.path, project.path.parent) as terminal:
        yield terminal


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ("compa\t", "compare"),
        ("history \t--max\t", "history add --max-count"),
        ("cache cl\t--r\t", "cache clear --results"),
        ("completion z\t", "completion zsh"),
        ("report --format m\t", "report --format markdown"),
        ("report --format=m\t", "report --format=markdown"),
        ("compare --fail-on removed,incon\t", "compare --fail-on removed,inconclusive"),
        ("compare ma\tv\t", "compare main v1.0"),
        ("compare or\t", "compare origin/main"),
        ("compare main...feature/s\t", "compare main...feature/slow"),
        ("compare main..H\t", "compare main..HEAD"),
        ("compare -k 'a b' --all --threshold 3 ma\t", "compare -k 'a b' --all --threshold 3 main"),
        ("compare be\tres\t\t", "compare before.json results/cpu.json"),
        ("compare ../a\tbe\t", "compare '../a repo/before.json'"),
        ("run --json no\t", "run --json notes.txt"),
        ("history add no\t--commit v\t", "history add notes.txt --commit v1.0"),
        # Nothing fits these.
        ("compare no\t", "compare no"),
        ("compare main main ma\t", "compare main main ma"),
        ("compare --threshold ma\t", "compare --threshold ma"),
        ("compare --output be\t", "compare --output be"),
        ("list be\t", "list be"),
        ("doctor --serv\t", "doctor --serv"),
    ],
)
def test_tab_completes_what_fits_there(shell, keys, expected):
    # After a flag that takes a value, zsh adds "=".
    words = [word.removesuffix("=") for word in shell.enter(f"rlbench {keys}")]
    assert words == shlex.split(expected)


def test_every_folder_of_a_report_completes_and_so_does_a_redirection(shell, project):
    home = project.path.parent
    assert shell.enter("rlbench report results ~/a\tres\tx <no\t") == [
        *("report", "results", f"{home}/a repo/results/x")
    ]


def test_the_offers_are_the_commands_and_flags_of_the_help(shell, project):
    pending = [()]
    for path in pending:
        options, _, rest = project.rlbench(*path, "--help").stdout.partition("SUBCOMMANDS:")
        subcommands = set(re.findall(r"(?m)^  (\S+)", rest.partition("Examples:")[0]))
        flags = set(re.findall(r"(?m)^ +(?:-\w, +)?(--[\w-]+)", options.partition("Examples:")[0]))
        offered = shell.offers(" ".join((*path, "--")))
        assert {flag.removesuffix("=") for flag in offered} == flags, path
        if subcommands:
            assert shell.offers(" ".join((*path, ""))) == subcommands
        pending += [(*path, name) for name in subcommands]
    assert ("history", "add") in pending


@pytest.mark.parametrize(
    "line",
    ["compare HEAD --fail-on", "compare HEAD --columns", "list --device", "report . --format"],
)
def test_the_choices_are_those_that_the_flag_takes(shell, project, line):
    hint = project.rlbench(*line.split(), "?" * 30, status=2).stderr
    assert shell.offers(f"{line} ") == set(hint.partition("choose from ")[2].strip().split(", "))


@pytest.mark.parametrize("quote", ["", "'", '"'])
def test_hostile_names_of_branches_and_files_stay_text(shell, project, quote):
    # For any command, zsh leaves a single quote open after a file's name that holds one.
    for name in (*BRANCHES[:-1], *(FILES[:-1] if quote == "'" else FILES)):
        assert shell.enter(f"rlbench compare {quote}{name[:2]}\t") == ["compare", name]
    assert not (project.path / "ran").exists()


def test_hostile_names_stay_text_when_all_are_offered_or_already_typed(shell, project):
    assert shell.offers("list ") >= set(BRANCHES)
    assert shell.enter("rlbench compare d\t\t") == ["compare", "d $(>ran)/in.json"]
    assert shell.enter("rlbench compare '--a[$(>ran)]' ma\t")[1] == "--a[$(>ran)]"
    assert not (project.path / "ran").exists()


def test_zsh_also_loads_it_from_fpath_and_is_quiet_outside_a_repository(project, tmp_path):
    (tmp_path / "_rlbench").write_text(project.rlbench("completion", "zsh").stdout)
    setup = "fpath=(~ $fpath); autoload -Uz compinit; compinit -u"
    with Terminal("zsh", setup, tmp_path, tmp_path) as shell:
        assert shell.enter("rlbench lis\tH\t") == ["list", "H"]
        assert b"fatal" not in shell.shown


def test_another_shell_is_told_the_choices(project):
    assert "choose from bash, zsh" in project.rlbench("completion", "powershell", status=2).stderr

"""Help, mistakes, `list`, `run`, `doctor` and what a terminal shows."""

import json
import os
import pty
import re
from contextlib import suppress

import pytest


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (("compar",), "did you mean 'compare'?"),
        (("compare", "HEAD", "--treshold", "3"), "did you mean '--threshold'?"),
        (("compare", "--treshold=3", "HEAD"), "has no flag '--treshold'"),
        (("compare", "mian"), "did you mean 'main'?"),
        (("compare", "HEAD", "-k", "test_smiple"), "did you mean 'test_simple'?"),
        (("compare", "HEAD", "-k", "("), "not a regular expression"),
        (("compare", "HEAD", "--fail-on", "regresion"), "did you mean 'regression'?"),
        (("compare", "HEAD", "--fail-on", "never,removed"), "contradicts"),
        (("compare", "HEAD", "--threshold", "five"), "'five' is not a percentage"),
        (("compare", "HEAD", "--budget", "nan"), "'nan' is not a number of seconds"),
        (("compare", "HEAD", "--num-gpus", "1000"), "--fake-gpus"),
        (("compare", "HEAD", "--output", "rlbench.toml"), "rlbench.toml"),
        (("compare", "HEAD", "script.json"), "is a file"),
        (("compare", "HEAD...main", "main"), "already names both sides"),
        (("compare", "HEAD", ""), "empty"),
        (("compare", "a", "b", "c"), "did not expect the argument 'c'"),
        (("compare",), "BASE is required"),
        (("compare", "HEAD", "--shard", "0/2"), "I from 1 to N"),
        (("report", ".", "--format", "markdwon"), "did you mean 'markdown'?"),
        (("cache", "claer"), "did you mean 'clear'?"),
        (("run", "--json", "."), "Is a directory"),
    ],
)
def test_a_mistake_names_itself_and_the_next_step(repo, arguments, expected):
    repo.scripted({"test_simple": 0.01})
    result = repo.rlbench(*arguments, status=2)
    assert expected in result.stderr
    assert "hint: " in result.stderr
    assert result.stdout == ""


def test_a_repository_without_a_configuration_is_told_what_to_write(repo):
    repo.commit()
    assert "[[suite]]" in repo.rlbench("list", status=2).stderr


def test_a_program_that_is_no_worker_is_reported_with_its_output(repo):
    repo.suite("native", "echo I am no worker")
    errors = repo.rlbench("list", status=2).stderr
    assert "I am no worker" in errors
    assert "rlbench::serve()" in errors


@pytest.mark.parametrize(
    "command", ["", "compare", "run", "list", "report", "comment", "history", "doctor", "cache"]
)
def test_help_has_examples(repo, command):
    assert f"Examples:\n  rlbench {command}" in repo.rlbench(*command.split(), "--help").stdout


def test_version_is_one_line(repo):
    assert re.fullmatch(r"rlbench \d+\.\d+\.\d+\n", repo.rlbench("--version").stdout)


def test_list_prints_only_fullnames_and_leaves_out_slow_ones_unless_asked(repo):
    repo.native()
    assert repo.rlbench("list", "-k", "tiny").stdout == "api::tiny[1]\napi::tiny[a|b]\n"
    usual = set(repo.rlbench("list", "HEAD").stdout.splitlines())
    everything = set(repo.rlbench("list", "--all").stdout.splitlines())
    assert everything - usual == {"api::prepared", "time::child"}


def test_run_repeats_tiny_calls_and_keeps_set_up_out_of_the_time(repo, tmp_path):
    repo.native()
    saved = tmp_path / "new" / "run.json"
    repo.rlbench("run", "-k", r"tiny\[a|prepared", "--json", saved)
    tiny, prepared = json.loads(saved.read_text())["benchmarks"]
    assert (tiny["group"], tiny["name"], tiny["param"]) == ("api", "tiny[a|b]", "a|b")
    assert tiny["stats"]["iterations"] > 1000
    assert prepared["stats"]["iterations"] == 1
    assert prepared["stats"]["median"] < 0.003


def test_run_fails_with_a_failing_benchmark_and_saves_the_others(repo, tmp_path):
    repo.scripted({"good": 0.01, "bad": 0})
    result = repo.rlbench("run", "HEAD", "--json", tmp_path / "run.json", status=1)
    assert "bad failed" in result.stderr
    saved = json.loads((tmp_path / "run.json").read_text())
    assert [each["fullname"] for each in saved["benchmarks"]] == ["good"]


def test_reports_go_to_a_printed_folder_by_default_and_logs_are_plain(repo):
    repo.scripted({"a": 0.01})
    result = repo.rlbench("compare", "HEAD")
    (folder,) = [path.parent for path in repo.cache.rglob("comparison.json")]
    assert str(folder) in result.stderr
    assert not {"\x1b", "\r"} & set(result.stdout + result.stderr)


@pytest.mark.parametrize(("env", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_a_terminal_gets_colour_unless_no_color(repo, env, coloured):
    repo.scripted({"a": 0.01})
    ours, theirs = pty.openpty()
    process = repo.start(
        "compare", "HEAD", env={"TERM": "xterm", **env}, stdout=theirs, stderr=theirs
    )
    os.close(theirs)
    shown = b""
    with suppress(OSError):
        while chunk := os.read(ours, 4096):
            shown += chunk
    assert process.wait() == 0
    assert b"Measuring" in shown
    assert bool(re.search(rb"\x1b\[[0-9;]+m", shown)) == coloured


def test_doctor_reports_noise_and_fails_on_what_is_broken(repo):
    repo.write("rlbench.toml", "treshold = 5")
    report = repo.rlbench("doctor", "--budget", "0.1", status=1).stdout
    assert re.search(r"git +ok +git version", report)
    assert re.search(r"config +BROKEN .*did you mean 'threshold'", report)
    assert re.search(r"gpu .*\n +renderer", report)
    assert len(re.findall(r"Noise with .*: [\d.]+% per pair", report)) == 2
    assert re.search(r"10% +in \d+ s +[\d.]+% in \d+ s", report)

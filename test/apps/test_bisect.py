"""`rlbench bisect`, on histories whose benchmarks report the times that they are told to."""

import shlex
import signal
import time

import pytest
from conftest import HERE
from test_revisions import PROGRAM, WORK, fingerprint

FAST, SLOW = 0.01, 0.0125
WORKER = shlex.join(("sh", str(HERE / "worker" / "timetable.sh")))


def commit(repo, script, build=""):
    """A time alone is that of the benchmark `a`."""
    script = script if isinstance(script, dict) else {"a": script}
    repo.write("times", "".join(f"{name} {seconds}\n" for name, seconds in script.items()))
    repo.suite("native", WORKER, build)
    return repo.commit()


def history(repo, *scripts):
    """None stands for a commit that does not build."""
    return [commit(repo, each) if each else commit(repo, FAST, "false") for each in scripts]


def bisect(repo, good, bad, *flags, **options):
    return repo.rlbench("bisect", good, bad, *flags, **options).stdout


def last_line(text):
    return text.splitlines()[-1]


def suggested(text):
    (line,) = (line for line in text.splitlines() if line.startswith("  rlbench bisect"))
    return shlex.split(line)[1:]


def test_a_real_loss_is_found_and_the_repository_and_its_own_bisection_stay_as_they_are(repo):
    repo.suite("command", PROGRAM, f"cc work.c -o {PROGRAM}")
    commits = []
    for microseconds in (2000, 8000, 8001):
        repo.write("work.c", WORK.format(microseconds=microseconds))
        commits.append(repo.commit())
    repo.git("bisect", "start", commits[-1], commits[0])
    repo.write("work.c", "An edit")
    before = fingerprint(repo.path)
    printed = bisect(repo, commits[0], commits[-1], "-k", "work", "--threshold=25")
    assert last_line(printed) == commits[1]
    assert fingerprint(repo.path) == before


def test_a_loss_among_commits_that_do_not_build_is_narrowed_down_to_them(repo):
    commits = history(repo, FAST, FAST, None, None, SLOW, SLOW)
    suspects = bisect(repo, commits[0], "main", status=2).split("one of these 3 commits")[1]
    assert [line.split()[0] for line in suspects.splitlines()[1:]] == [c[:7] for c in commits[2:5]]


def test_commits_that_do_not_build_fail_or_lack_the_benchmark_are_stepped_over(repo):
    failing, lacking = {"a": ""}, {"b": FAST}
    commits = history(repo, FAST, FAST, failing, FAST, None, FAST, lacking, FAST, SLOW)
    printed = bisect(repo, commits[0], "main", "-k", "a")
    assert last_line(printed) == commits[8]
    assert f"-20.0% [-20.0, -20.0] against {commits[7][:7]}, in 5 pairs" in printed
    assert "spread" not in printed
    for reason in ("the build of", "the benchmark failed", "it lacks the benchmark"):
        assert f"skipped: {reason}" in printed


def test_a_loss_that_is_not_there_names_no_commit_until_the_threshold_is_lowered(repo):
    commits = history(repo, FAST, FAST * 1.03, FAST * 1.03)
    assert "not there" in last_line(bisect(repo, commits[0], "main", status=1))
    assert last_line(bisect(repo, commits[0], "main", "--threshold", "2")) == commits[1]


def test_a_loss_that_comes_a_little_at_a_time_names_no_commit(repo):
    commits = history(repo, *(FAST * 1.02**step for step in range(5)))
    printed = bisect(repo, commits[0], "main", status=1)
    assert "The loss of 7.6% is spread over several commits" in printed
    assert last_line(printed) == "No commit that was tried is slow by itself."


def test_of_two_losses_the_first_is_named_with_the_command_for_the_second(repo):
    commits = history(repo, FAST, FAST * 1.1, FAST * 1.1, FAST * 2)
    printed = bisect(repo, commits[0], "main")
    assert last_line(printed) == commits[1]
    assert "spread over several commits" in printed
    assert last_line(repo.rlbench(*suggested(printed)).stdout) == commits[3]


def test_the_largest_regression_is_followed_and_the_others_are_checked_at_its_commit(repo):
    def times(worst, along, apart):
        return {"x": worst, "along": along, "x[1]": apart, "same": FAST}

    scripts = (times(FAST, FAST, FAST), times(FAST, FAST, SLOW), times(2 * FAST, SLOW, SLOW))
    commits = history(repo, *scripts)
    printed = bisect(repo, commits[0], "main", "--timeout", "99")
    assert last_line(printed) == commits[2]
    assert suggested(printed)[3:] == ["-k", r"^x\[1\]$", "--timeout", "99"]


def merged_branch(repo, *scripts):
    """Returns a commit of main that the branch lacks, the branch's commits, and their merge."""
    commit(repo, FAST)
    repo.git("checkout", "-b", "topic")
    branch = history(repo, *scripts)
    repo.git("checkout", "main")
    faster = commit(repo, FAST / 2)
    repo.git("merge", "--no-commit", "--strategy=ours", "topic")
    return faster, branch, commit(repo, SLOW / 2)


def test_a_merge_is_the_answer_unless_all_parents_are_asked_for(repo):
    good, branch, merge = merged_branch(repo, FAST, SLOW, SLOW)
    printed = bisect(repo, good, "main")
    assert last_line(printed) == merge
    assert "--all-parents" in printed
    assert last_line(bisect(repo, good, "main", "--all-parents")) == branch[1]


def test_a_merge_of_a_branch_that_is_not_slow_stays_the_answer(repo):
    good, _, merge = merged_branch(repo, FAST)
    printed = bisect(repo, good, "main", "--all-parents")
    assert last_line(printed) == merge
    assert "does not have the loss by itself" in printed


def test_a_good_commit_on_another_branch_gives_way_to_the_merge_base(repo):
    good, branch, _ = merged_branch(repo, FAST, SLOW)
    printed = bisect(repo, good, "topic")
    assert last_line(printed) == branch[1]
    assert "is not an ancestor" in printed


def test_a_good_commit_on_a_merged_branch_is_followed_through_the_merge(repo):
    _, branch, _ = merged_branch(repo, FAST * 0.51, FAST * 0.51)
    printed = bisect(repo, branch[0], commit(repo, SLOW / 2))
    assert last_line(printed) == repo.git("rev-parse", "main~1")
    assert f"against {branch[1][:7]}" in printed


def test_a_new_benchmark_is_bisected_with_the_bad_commits_definitions(repo):
    commits = []
    for name, seconds in (("old", FAST), ("old", SLOW), ("new", SLOW)):
        repo.write("code", str(seconds))
        repo.write("bench/template", f"{name} CODE\n")
        repo.suite("native", WORKER, 'sed "s/CODE/$(cat code)/" bench/template > times')
        commits.append(repo.commit())
    arguments = ("bisect", commits[0], "main", "-k", "new")
    assert "--benchmarks-from bad" in repo.rlbench(*arguments, status=2).stderr
    with (repo.path / "rlbench.toml").open("a") as config:
        config.write('benchmarks = ["bench"]\n')
    printed = repo.rlbench(*arguments, "--benchmarks-from", "bad").stdout
    assert last_line(printed) == commits[1]
    assert "bad's benchmarks (bench)" in printed


def test_an_interrupt_says_how_far_it_came(repo, tmp_path):
    commits = history(repo, FAST, FAST, FAST)
    commits.append(commit(repo, FAST, f"touch {tmp_path}/building; sleep 100"))
    commits.append(commit(repo, SLOW))
    with repo.start("bisect", commits[0], "main") as process:
        while not (tmp_path / "building").exists() and process.poll() is None:
            time.sleep(0.02)
        process.send_signal(signal.SIGINT)
        printed, _ = process.communicate()
    assert process.returncode == 130
    assert suggested(printed)[1:3] == [commits[2][:12], commits[4][:12]]
    assert last_line(printed) == "Interrupted."


def test_a_budget_that_runs_out_names_no_commit(repo):
    commits = history(repo, FAST, SLOW)
    assert "--budget" in last_line(bisect(repo, commits[0], "main", "--budget=0.001", status=2))


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (("main",), "BAD is required"),
        (("main", "HEAD"), "the same commit"),
        (("main", "main~1"), "is older than the good one"),
        (("alone", "main"), "no common ancestor"),
        (("main~1", "main", "-k", "none"), "no benchmark matches"),
        (("main~1", "main", "--benchmarks-from", "god"), "revision 'god' is not"),
        (("main~2", "main"), "the build of good"),
    ],
)
def test_what_cannot_be_bisected_is_an_error(repo, arguments, complaint):
    history(repo, None, FAST, SLOW)
    repo.git("branch", "alone", repo.git("commit-tree", "-m", "Alone", "main^{tree}"))
    result = repo.rlbench("bisect", *arguments, status=2)
    assert complaint in result.stderr
    assert result.stdout == ""


def test_a_gap_in_a_shallow_clone_gets_the_fetch_command(repo, tmp_path):
    good, *_ = history(repo, FAST, FAST, SLOW)
    clone = tmp_path / "shallow"
    repo.git("clone", "--depth=1", repo.path.as_uri(), clone)
    repo.git("-C", clone, "fetch", "--depth=1", "origin", good)
    errors = repo.rlbench("bisect", good, "main", cwd=clone, status=2).stderr
    assert "git fetch --unshallow origin" in errors

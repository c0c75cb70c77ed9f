"""Verdicts, thresholds and exit codes, on benchmarks that report exactly the times we choose."""

import pytest

NOISY = {"seconds": 0.01, "bias": 1.5}


def test_each_kind_of_change_gets_its_verdict(repo):
    repo.scripted({"slower": 0.01, "faster": 0.01, "same": 0.01, "gone": 0.01})
    repo.scripted({"slower": 0.0125, "faster": 0.008, "same": 0.0102, "new": 0.01})
    rows = repo.compare(status=1)
    assert repo.verdicts() == {
        "slower": "regression",
        "faster": "improvement",
        "same": "ok",
        "new": "added",
        "gone": "removed",
    }
    slower = rows["slower"]
    assert (slower["base_ops"], slower["head_ops"]) == pytest.approx((100, 80))
    assert slower["change_pct"] == pytest.approx(-20)
    assert slower["pairs"] == 5
    assert rows["new"]["head_ops"] == pytest.approx(100)
    assert rows["new"]["base_ops"] is rows["new"]["change_pct"] is None


@pytest.mark.parametrize(
    ("flags", "status"),
    [
        ((), 0),
        (("--threshold", "2.5"), 1),
        (("--threshold", "2.5%"), 1),
        (("--threshold", "2.5", "--accept", "^a$"), 0),
        (("--threshold", "2.5", "--accept", ""), 1),
        (("--threshold", "2.5", "--fail-on", "never"), 0),
        (("--threshold", "2.5", "--fail-on", "inconclusive"), 0),
        (("--fail-on", "regression,removed"), 1),
    ],
)
def test_flags_decide_what_fails(repo, flags, status):
    repo.scripted({"a": 0.0097, "gone": 0.01})
    repo.scripted({"a": 0.01})
    rows = repo.compare(*flags, status=status)
    assert rows["a"]["verdict"] == ("regression" if "--threshold" in flags else "ok")


def test_thresholds_go_by_pattern_and_a_pattern_that_matches_nothing_is_reported(repo):
    repo.scripted({"loose::a": 0.01, "tight::a": 0.01})
    settings = 'threshold = 3\n[thresholds]\n"^loose" = 30\n"typo" = 1'
    repo.scripted({"loose::a": 0.012, "tight::a": 0.0104}, settings)
    rows = repo.compare("--accept", "absent", status=1)
    assert repo.verdicts() == {"loose::a": "ok", "tight::a": "regression"}
    assert rows["loose::a"]["threshold_pct"] == 30
    assert "'typo' matches no benchmark" in repo.printed.stdout
    assert "'absent' matches no benchmark" in repo.printed.stdout
    repo.compare("--threshold", "10", status=1)
    assert repo.verdicts() == {"loose::a": "regression", "tight::a": "ok"}


def test_inside_actions_a_change_cannot_loosen_its_own_gate(repo):
    repo.scripted({"a": 0.01})
    repo.scripted({"a": 0.012}, "threshold = 50")
    assert repo.compare()["a"]["verdict"] == "ok"
    assert repo.compare(env={"GITHUB_ACTIONS": "true"}, status=1)["a"]["threshold_pct"] == 5


def test_a_renamed_benchmark_keeps_its_past_through_an_alias(repo):
    repo.scripted({"old": 0.01})
    repo.scripted({"new": 0.02}, '[aliases]\n"old" = "new"')
    rows = repo.compare(env={"GITHUB_ACTIONS": "true"}, status=1)
    assert repo.verdicts() == {"new": "regression"}
    assert rows["new"]["renamed_from"] == "old"


def test_inside_actions_a_rename_does_not_shed_a_threshold(repo):
    repo.scripted({"old": 0.01}, 'threshold = 50\n[thresholds]\n"old" = 2')
    repo.scripted({"new": 0.011}, '[aliases]\n"old" = "new"')
    assert repo.compare(env={"GITHUB_ACTIONS": "true"}, status=1)["new"]["threshold_pct"] == 2


def test_removing_every_benchmark_does_not_pass(repo):
    repo.scripted({"a": 0.01})
    repo.scripted({})
    assert repo.compare(status=2)["a"]["verdict"] == "removed"
    assert repo.read("comparison.json")["passed"] is False


def test_changed_work_is_compared_per_item_or_not_at_all(repo):
    before = {"seconds": 0.01, "items": 100, "unit": "frames"}
    repo.scripted({"twice": before, "hidden": before, "other": before})
    repo.scripted(
        {
            "twice": {"seconds": 0.02, "items": 200, "unit": "frames"},
            "hidden": {"seconds": 0.01, "items": 50, "unit": "frames"},
            "other": {"seconds": 0.02, "items": 3, "unit": "episodes"},
        }
    )
    rows = repo.compare(status=1)
    assert repo.verdicts() == {"twice": "ok", "hidden": "regression", "other": "incomparable"}
    assert rows["twice"]["change_pct"] == pytest.approx(0, abs=1e-9)
    assert "100 frames to 3 episodes" in rows["other"]["reason"]


def test_noise_is_inconclusive_and_says_what_it_would_take(repo):
    repo.scripted({"a": 0.01})
    repo.scripted({"a": NOISY})
    row = repo.compare("--fail-on", "inconclusive", status=1)["a"]
    # It is so noisy that 40 pairs could not decide it.
    assert (row["verdict"], row["pairs"]) == ("inconclusive", 10)
    assert row["pairs_needed"] > 40
    assert f"about {row['pairs_needed']} pairs" in repo.printed.stdout


def test_a_spent_budget_is_inconclusive_not_ok(repo):
    repo.scripted({"a": 0.01, "b": 0.01})
    repo.commit()
    rows = repo.compare("--budget", "0.02", status=2)
    assert set(repo.verdicts().values()) == {"inconclusive"}
    assert "--budget" in rows["a"]["reason"]


@pytest.mark.parametrize("seconds", [0, float("nan"), float("inf"), -1])
def test_a_time_that_is_no_time_never_passes_and_reaches_no_file(repo, seconds):
    repo.scripted({"a": 0.01, "b": 0.01})
    repo.scripted({"a": seconds, "b": 0.01})
    repo.compare(status=1)
    assert repo.verdicts() == {"a": "failed", "b": "ok"}
    assert [each["fullname"] for each in repo.read("contender.json")["benchmarks"]] == ["b"]


def test_a_workflow_heeds_the_exclusions_of_base_and_passes_the_change_that_adds_one(repo):
    in_actions = {"GITHUB_ACTIONS": "true"}
    repo.scripted({"a": 0.01, "b": 0.01, "broken": 0})
    repo.scripted({"a": 0.01, "b": 0.01, "broken": 0}, settings='exclude = ["broken"]')
    assert repo.compare("--measure=all", env=in_actions)["broken"]["verdict"] == "incomparable"
    repo.scripted({"a": 0.01, "b": 0.02, "broken": 0}, settings='exclude = ["broken", "^b$"]')
    assert list(repo.compare("--measure=all")) == ["a"]
    assert repo.compare(env=in_actions, status=1)["b"]["verdict"] == "regression"
    first_line = (repo.output / "report.md").read_text().splitlines()[0]
    assert "1 excluded" in first_line
    assert "loosens exclude by adding" in first_line


def test_a_filter_spares_the_build_of_a_suite_with_another_prefix(repo):
    repo.scripted({"a": 0.01}, settings='[thresholds]\n"^big::" = 9')
    with (repo.path / "rlbench.toml").open("a") as file:
        file.write('[[suite]]\nname = "big"\nkind = "command"\nprefix = "big::"\n')
        file.write('build = "false"\nrun = "true"\n')
    repo.commit()
    assert list(repo.compare("-k", "^a$", revisions=("HEAD", "HEAD"))) == ["a"]
    assert repo.read("comparison.json")["warnings"] == []
    assert repo.rlbench("list", "-k", "^a$").stdout == "a\n"
    repo.rlbench("list", "-k", "a", status=2)

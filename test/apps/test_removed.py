"""Benchmarks that head no longer has."""


def test_one_that_fails_on_base_is_still_removed(repo):
    repo.scripted({"kept": 0.01, "gone": 0})
    repo.scripted({"kept": 0.01})
    repo.compare("--fail-on", "removed", status=1)
    assert repo.verdicts() == {"kept": "ok", "gone": "removed"}

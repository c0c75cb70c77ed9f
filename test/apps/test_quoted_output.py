"""Another program's output, as an error quotes it."""

import pytest

NOISY = r"printf 'half\rwhole\nhttps://me:hunter2@host.invalid/a\n%01000d\n' 0; false"


@pytest.mark.parametrize(
    ("suite", "status"),
    [(("command", "true", NOISY), 2), (("native", NOISY), 2), (("command", NOISY), 1)],
    ids=["build", "listing", "round"],
)
def test_it_has_no_credentials_no_redrawn_text_and_no_endless_line(repo, suite, status):
    repo.suite(*suite)
    errors = repo.rlbench("run", status=status).stderr
    assert f"  | whole\n  | https://host.invalid/a\n  | {'0' * 400}...\n" in errors
    assert "hunter2" not in errors

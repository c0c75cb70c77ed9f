"""Processes that were rlbench's children before it started are not its own to end."""

import subprocess


def test_a_process_substitution_outlives_the_commands_that_rlbench_runs(repo):
    repo.scripted({"work": 0.01})
    command = ("bash", "-c", 'exec "$RLBENCH" list > >(cat)')
    assert subprocess.check_output(command, cwd=repo.path, env=repo.env, text=True) == "work\n"

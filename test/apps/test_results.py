"""Digests from pytest, and work that JAX has only queued."""

from python_project import PYTEST, rl_python, two_commits


def test_a_tests_digest_changes_only_if_each_side_repeats_its_own(repo):
    test = """
        import os
        def test_other(benchmark): benchmark.extra_info["digest"] = benchmark(int, <<1|2>>)
        def test_same(benchmark): benchmark.extra_info["digest"] = benchmark(int, <<1|1.0>>)
        def test_chance(benchmark):
            benchmark.extra_info["digest"] = benchmark(<<bytes|os.urandom>>, 8).hex()
        """
    repo.suite("pytest", PYTEST)
    two_commits(repo, {"test_a.py": test})
    rows = repo.compare("--fail-on=changed", "--accept=test_other", "--threshold=90").values()
    assert [(row["results_changed"], row["head_unrepeatable"]) for row in rows] == [
        (True, False),
        (False, False),
        (None, True),
    ]
    assert "results changed (accepted)" in repo.printed.stdout


def test_jax_is_waited_for_and_its_compiling_stays_out_of_the_rounds(repo):
    test = """
        import jax, jax.numpy as jnp, time
        def repeat(count):
            return jax.jit(lambda x: jax.lax.fori_loop(0, count, lambda i, y: jnp.tanh(y @ x), x))
        def test_dropped(benchmark):
            step, x = repeat(<<4|40>>), jnp.ones((100, 100))
            benchmark(lambda: step(x) is None)
        def test_second_call_compiles(benchmark):
            @jax.jit
            def step(x):
                time.sleep(0.2)  # Only while it is compiled.
                return jnp.ones(3) + x
            states = [0]
            benchmark(lambda: states.append(step(states.pop())))
        def test_compiles_again(benchmark):
            kept = jax.jit(lambda x: x + 1)
            benchmark(lambda: <<kept|jax.jit(lambda x: x + 1)>>(1))
        """
    repo.suite("pytest", f"{rl_python()} -m pytest")
    two_commits(repo, {"test_a.py": test})
    dropped, second, again = repo.compare("--threshold=50", "--measure=all", status=1).values()
    assert dropped["verdict"] == again["verdict"] == "regression"
    assert second["head_stats"]["max"] * second["head_stats"]["iterations"] < 0.2

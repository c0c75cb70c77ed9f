"""kind = "gymnasium", against the real Gymnasium."""

import json

from python_project import rl_python, two_commits, write

WALKS = """
    import gymnasium, numpy
    class Walk(gymnasium.Env):
        metadata = {"render_modes": ["rgb_array"], "render_fps": 1}
        action_space = gymnasium.spaces.Discrete(2)
        observation_space = gymnasium.spaces.Dict(x=gymnasium.spaces.Box(-99, 99, (1,)))
        def __init__(self, render_mode=None): self.render_mode = render_mode
        def reset(self, *, seed=None, options=None):
            super().reset(seed=seed)
            self.x, self.steps = self.np_random.uniform(-1, 1), 0
            return self.observe(), {}
        def step(self, action):
            self.x, self.steps = self.x + action - 0.5, self.steps + 1
            return self.observe(), self.reward(), False, False, {}
        def observe(self): return {"x": numpy.float32([self.x])}
        def reward(self): return 1.0
        def render(self): return numpy.zeros((4, 4, 3), "uint8")
    def register(kind): gymnasium.register(f"{kind.__name__}-v0", kind, max_episode_steps=10)
    """


def suite(repo, *envs):
    repo.suite("gymnasium", rl_python())
    with (repo.path / "rlbench.toml").open("a") as file:
        print("envs =", json.dumps(envs), file=file)


def walks(repo, more, *envs):
    suite(repo, *(envs or ["walks:*"]))
    two_commits(repo, {"walks.py": WALKS + more})


def test_a_slower_reset_is_flagged_as_that_and_not_as_slower_steps(repo):
    walks(
        repo,
        """
    class Slow(Walk):
        def reset(self, **options):
            sum(range(<<100|5000>>))
            return super().reset(**options)
    register(Slow)
    register(Walk)
    """,
    )
    rows = repo.compare("--threshold=50", "-k", "step|reset", status=1, all_reached=False)
    assert {name: (row["verdict"], row["reached"]) for name, row in rows.items()} == {
        "Slow-v0::step": ("ok", True),
        "Slow-v0::reset": ("regression", True),
        "Walk-v0::step": ("ok", False),
        "Walk-v0::reset": ("ok", False),
    }
    step = rows["Slow-v0::step"]
    assert (step["head_items"], step["item_unit"], step["results_changed"]) == (200, "steps", False)


def test_a_change_of_behaviour_is_placed_and_told_from_chance_and_from_other_types(repo):
    walks(
        repo,
        """
    class Late(Walk):
        def reward(self): return <<1.0|1.0 + (self.steps == 7)>>
    class Typed(Walk):
        def reward(self): return <<1.0|numpy.int64(1)>>
    class Unseeded(Walk):
        def reward(self): return numpy.random.rand()
    for kind in (Late, Typed, Unseeded): register(kind)
    """,
    )
    flags = ("--threshold=60", "-k", "step", "--fail-on=changed")
    late, typed, unseeded = repo.compare(*flags, status=1).values()
    assert (late["fails_gate"], late["first_difference"]) == (True, {"step": 7, "field": "reward"})
    assert (typed["fails_gate"], typed["results_changed"]) == (False, False)
    assert (unseeded["fails_gate"], unseeded["results_changed"]) == (False, None)
    assert "does not repeat itself under one seed on either side" in repo.printed.stdout
    first_line = (repo.output / "report.md").read_text().splitlines()[0]
    assert first_line.endswith("changes the results of `Late-v0::step`")


def test_every_benchmark_of_an_id_runs_and_the_slow_ones_only_on_request(repo):
    own_space = """
    class Anything(gymnasium.Space):
        def contains(self, x): return True
        def __eq__(self, other): return True
    Walk.observation_space = Anything()
    register(Walk)
    """
    walks(repo, own_space, "walks:*", "gymnasium:CartPole-v1")
    parts = ["step", "reset", "make", "vector[sync]", "vector[async]", "render"]
    assert repo.rlbench("list").stdout.split() == [
        f"{name}::{part}" for name in ("Walk-v0", "CartPole-v1") for part in parts[:3]
    ]
    repo.output.mkdir()
    repo.rlbench("run", "-k", "Walk", "--json", repo.output / "run.json")
    assert [each["name"] for each in repo.read("run.json")["benchmarks"]] == [
        f"Walk-v0::{part}" for part in parts
    ]


def test_a_missing_package_is_a_skip_but_a_broken_import_or_pattern_fails(repo):
    write(repo, {"optional.py": "import no_such_simulator", "broken.py": "from walks import gone"})
    walks(
        repo,
        """
    class Sized(Walk):
        def __init__(self, size): pass
    register(Sized)
    gymnasium.register("Optional-v0", "optional:Env")
    gymnasium.register("Broken-v0", "broken:Env")
    <<|# A comment.>>
    """,
        "walks:*",
        "walks:Typo*",
    )
    rows = repo.compare(status=1)
    assert rows["Optional-v0"]["reason"].startswith("skipped on both sides")
    assert "no_such_simulator" in rows["Optional-v0"]["reason"]
    assert "without arguments" in rows["Sized-v0::step"]["reason"]
    assert [name for name, row in rows.items() if row["fails_gate"]] == ["Broken-v0", "walks:Typo*"]

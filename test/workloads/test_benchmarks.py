"""The worker programs, driven through their protocol."""

import json
import os
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

BIN = Path(os.environ["RLBENCH_BIN_DIR"])
FRAMES = {
    "envs::test_simple": 1000,
    "envs::test_transformed": 1000,
    "envs::test_serial": 3000,
    "envs::test_parallel": 3000,
    "envs::test_task[walker-walk]": 100,
    "envs::test_task[humanoid-walk]": 100,
    "envs::test_task[cartpole-swingup]": 100,
    **{
        f"envs::test_gym[{task}]": 100
        for task in ("HalfCheetah", "Hopper", "Walker2d", "Ant", "Humanoid")
    },
    **{
        f"objectives::test_{loss}_speed[{part}]": frames
        for loss, frames in (("ppo", 1280), ("sac", 128), ("dqn", 128))
        for part in ("forward", "backward")
    },
    "objectives::test_ppo_iteration": 512,
    "envs::test_parallel_policy_requires_grad": 300,
    "collectors::test_single": 100,
    "collectors::test_sync": 100,
    "collectors::test_async": 1000,
    "collectors::test_policy[mlp]": 800,
    "collectors::test_sync_preempt": 100,
    "collectors::test_single_with_rb": 100,
    "collectors::test_sync_with_rb": 100,
    "replay::test_rb_populate": 400,
    "value::test_values[gae]": 150_000,
    "value::test_values[td0]": 150_000,
    "value::test_values[td_lambda]": 150_000,
    "value::test_gae_unpadded": 517_120,
}
ITEMS = {
    **{fullname: (frames, "frames") for fullname, frames in FRAMES.items()},
    "collectors::test_trajectories[cat]": (16, "episodes"),
    "collectors::test_trajectories[padded]": (16, "episodes"),
    "collectors::test_hopper_trajectories[cat]": (16, "episodes"),
    "collectors::test_hopper_trajectories[padded]": (16, "episodes"),
    "replay::test_rb_sample[uniform]": (256, "samples"),
    "replay::test_rb_sample[without_replacement]": (256, "samples"),
    "replay::test_rb_sample[prioritized]": (256, "samples"),
    "replay::test_rb_sample[slice]": (256, "samples"),
    "replay::test_sampler_sample_scale[1000000]": (65_536, "samples"),
    "replay::test_update_priority[256]": (256, "updates"),
    "replay::test_update_priority[65536]": (65_536, "updates"),
    "value::test_pad_trajectories": (1024, "episodes"),
    "rlhf::test_tokenize_cache": (2000, "rows"),
    "rlhf::test_dataloader[prompt]": (2000, "rows"),
    "rlhf::test_dataloader[pairwise]": (2000, "rows"),
}
SLOW = {
    "collectors::test_single_pixels",
    "collectors::test_sync_pixels",
    "collectors::test_async_pixels",
    "objectives::test_ppo_two_threads[forward]",
    "objectives::test_ppo_two_threads[backward]",
    "replay::test_sampler_sample_scale[10000000]",
}
WITHOUT_DIGEST = {
    "collectors::test_async",
    "collectors::test_sync_preempt",
    "collectors::test_single_with_rb",
    "collectors::test_sync_with_rb",
}

pytestmark = pytest.mark.skipif(
    not (BIN / "rlbench-workloads").exists(), reason="built without the workloads"
)


@contextmanager
def worker(program):
    ours, theirs = socket.socketpair()
    ours.settimeout(120)
    with theirs:
        process = subprocess.Popen(
            [BIN / program],
            env={**os.environ, "RLBENCH_PROTOCOL_FD": str(theirs.fileno())},
            pass_fds=[theirs.fileno()],
        )
    try:
        with ours, ours.makefile() as lines:

            def ask(**request):
                ours.sendall(json.dumps(request).encode() + b"\n")
                return json.loads(lines.readline())

            assert json.loads(lines.readline())["type"] == "hello"
            yield ask
        assert process.wait(120) == 0
    finally:
        process.kill()
        process.wait()


def serving(fullname):
    on_libtorch = "policy" in fullname or fullname.startswith("objectives::")
    return worker("rlbench-policies" if on_libtorch else "rlbench-workloads")


def digests(fullname, seed, rounds=1):
    with serving(fullname) as ask:
        ready = ask(type="setup", fullname=fullname, seed=seed)
        results = []
        for _ in range(rounds):
            if ready.get("prepare"):
                ask(type="prepare")
            results.append(ask(type="round", digest=True)["digest"])
        return results


def test_the_workers_list_every_benchmark_once_and_tag_the_slow_ones():
    listed = []
    for program in ("rlbench-workloads", "rlbench-policies"):
        with worker(program) as ask:
            listed += ask(type="list")["benchmarks"]
    assert sorted(entry["fullname"] for entry in listed) == sorted([*ITEMS, *SLOW])
    assert {entry["fullname"] for entry in listed if "slow" in entry["tags"]} == SLOW


@pytest.mark.parametrize("fullname", ITEMS)
def test_a_benchmark_reports_its_items_runs_and_shuts_down(fullname):
    with serving(fullname) as ask:
        ready = ask(type="setup", fullname=fullname, seed=1)
        assert (ready["items"], ready["item_unit"]) == ITEMS[fullname]
        assert ask(type="round", iterations=2)["type"] == "result"


@pytest.mark.parametrize("fullname", ITEMS)
def test_a_benchmark_can_be_set_up_under_many_seeds(fullname):
    # A comparison uses up to 40. The RLHF benchmarks' files change in size with the seed.
    seeds = range(1, 45) if fullname.startswith("rlhf::") else range(4, 45, 5)
    with serving(fullname) as ask:
        for seed in seeds:
            answer = ask(type="setup", fullname=fullname, seed=seed, fork=True)
            assert answer["type"] == "ready", (seed, answer)
            assert ask(type="finish")["type"] == "finished"


@pytest.mark.parametrize("fullname", sorted(ITEMS.keys() - WITHOUT_DIGEST))
def test_the_seed_alone_decides_what_each_round_computes(fullname):
    first, second = digests(fullname, seed=1, rounds=2)
    assert first == second
    assert digests(fullname, seed=1) == [first]
    assert digests(fullname, seed=2) != [first]


def test_the_serial_and_parallel_benchmarks_compute_the_same():
    assert digests("envs::test_serial", seed=3) == digests("envs::test_parallel", seed=3)

"""The benchmarks on other devices: a GPU that is emulated, fake GPUs, and one thread."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from test_benchmarks import BIN, ITEMS, WITHOUT_DIGEST, digests, serving, worker

ON_GPU = {"seed": 1, "devices": ["cuda:0"], "worker_devices": ["cuda:0"]}
POLICIES = {name for name in ITEMS if "policy" in name}
NETWORKS = POLICIES | {name for name in ITEMS if name.startswith("objectives::")}
HOST_ONLY = {name for name in ITEMS if name.endswith(("_with_rb", "tokenize_cache"))}
# The others round differently on a GPU, or draw from another generator.
COPIED = {name for name in ITEMS if not re.match("replay|value::test_(values|gae)", name)}


@pytest.fixture(autouse=True)
def stand_in_driver(monkeypatch):
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setenv("LD_LIBRARY_PATH", str(BIN / "stand-in"))
    monkeypatch.setenv("STAND_IN_GPUS", "Card")


def emulated_digest(fullname, seed):
    with worker("emulated-workloads") as ask:
        ready = ask(type="setup", fullname=fullname, **ON_GPU | {"seed": seed})
        assert (ready["items"], ready["item_unit"]) == ITEMS[fullname]
        return ask(type="round", digest=True).get("digest")


@pytest.mark.parametrize("fullname", sorted(ITEMS.keys() - NETWORKS - HOST_ONLY))
def test_a_benchmark_does_its_work_on_the_gpu(fullname):
    digest = emulated_digest(fullname, seed=1)
    if fullname in WITHOUT_DIGEST:
        assert digest is None
    elif fullname in COPIED:
        assert [digest] == digests(fullname, seed=1)
    else:
        assert digest != emulated_digest(fullname, seed=2)


@pytest.mark.parametrize("fullname", sorted(NETWORKS | HOST_ONLY))
def test_a_benchmark_that_cannot_use_the_gpu_says_so(fullname):
    with serving(fullname) as ask:
        reason = ask(type="setup", fullname=fullname, **ON_GPU)["reason"]
    assert ("LibTorch has no CUDA" if fullname in NETWORKS else "does not use the GPU") in reason


@pytest.mark.parametrize("fullname", sorted(POLICIES))
def test_a_policy_runs_on_fake_gpus(fullname):
    with serving(fullname) as ask:
        ask(type="setup", fullname=fullname, devices=["cpu"] * 2, worker_devices=["cpu"] * 3)
        first, second = (ask(type="round", digest=True)["type"] for _ in range(2))
    assert first == second == "result"


def threads_of_the_worker():
    (child,) = Path(f"/proc/self/task/{os.getpid()}/children").read_text().split()
    return len(list(Path(f"/proc/{child}/task").iterdir()))


@pytest.mark.parametrize(
    "fullname", [name for name in ITEMS if re.search("parallel|_sync$|loader.prompt", name)]
)
def test_a_local_benchmark_computes_the_same_on_one_thread(fullname):
    with serving(fullname) as ask:
        ask(type="setup", fullname=fullname, seed=1, local=True)
        digest = ask(type="round", digest=True)["digest"]
        assert threads_of_the_worker() == 1
    assert [digest] == digests(fullname, seed=1)


def test_a_local_run_skips_the_async_collector():
    with worker("rlbench-workloads") as ask:
        reply = ask(type="setup", fullname="collectors::test_async", local=True)
    assert "--local" in reply["reason"]


def test_the_check_program_stands_alone_and_has_code_for_both_architectures():
    program = BIN / "rlbench-gpu-check"
    if not program.exists() or "CUDAARCHS" in os.environ:
        pytest.skip("built without kernels, or for other architectures")
    headers = subprocess.check_output(["readelf", "-d", program], text=True)
    needed = re.findall(r"NEEDED.*\[(lib\w+)", headers)
    if "libasan" in needed:
        pytest.skip("built with sanitizers")
    assert "libc" in needed
    assert set(needed) <= {"libc", "libm", "libdl", "libpthread", "librt"}
    assert program.stat().st_size < 30e6
    assert {b"sm_80", b"sm_90"} <= set(re.findall(rb"-arch (sm_\d+)", program.read_bytes()))


def test_the_script_runs_the_check_program_or_says_where_it_lies():
    if os.environ.get("RLBENCH_KERNELS") != "ON":
        pytest.skip("it would need a build of its own; set RLBENCH_KERNELS=ON")
    script = Path(__file__).parents[2] / "scripts/gpu-check"
    hidden = os.environ | {"CUDA_VISIBLE_DEVICES": ""}
    done = subprocess.run(
        [script, "--quick"], env=hidden, capture_output=True, text=True, check=False
    )
    assert done.returncode == 77, done.stderr
    assert done.stdout.startswith("skipped: ")
    assert os.access(done.stdout.splitlines()[-1], os.X_OK)


def test_the_two_environments_differ_only_in_libtorch_and_nvcc():
    def pins(name):
        text = (Path(__file__).parents[2] / name).read_text()
        return set(re.findall(r"- (\S+=\S+)", text))

    extra = pins("environment-cuda.yml") - pins("environment.yml")
    assert {pin.split("=")[0] for pin in extra} == {"libtorch", "cuda-nvcc-impl"}

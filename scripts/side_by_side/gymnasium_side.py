"""Gymnasium's side: 8 HalfCheetahs in its vector environments. It runs in the peers' Python."""

# mypy: disable-error-code="import-not-found"

from importlib.metadata import version

import gymnasium
import mujoco
import numpy as np

from .peer import Benchmark, Variant, serve

_ENVS = 8
_STEPS = 1000


def _episodes(mode: str, seed: int) -> Variant:
    envs = gymnasium.make_vec("HalfCheetah-v5", _ENVS, vectorization_mode=mode)
    actions = list(np.random.default_rng(seed).uniform(-1, 1, (_STEPS, _ENVS, 6)))

    def call() -> None:
        envs.reset(seed=seed)
        for action in actions:
            envs.step(action)

    return Variant(call)


def _half_cheetahs(seed: int) -> Benchmark:
    return Benchmark(_ENVS * _STEPS, {mode: _episodes(mode, seed) for mode in ("sync", "async")})


if __name__ == "__main__":
    mujoco.set_mju_user_warning(lambda _: None)  # It would write a log file.
    serve(
        {"envs::test_eight_half_cheetahs": _half_cheetahs},
        lambda: {"gymnasium": version("gymnasium"), "MuJoCo": version("mujoco")},
    )

"""The worker for Gymnasium's environments. Its arguments are the entries of `envs`."""

from __future__ import annotations

import copy
import importlib
import sys
import traceback
from collections.abc import Iterator
from contextlib import closing, contextmanager
from fnmatch import fnmatchcase
from functools import partial
from typing import Any, Callable

import gymnasium
from gymnasium.envs.registration import load_env_creator

from rlbench_python.channel import Message
from rlbench_python.paths import Paths
from rlbench_python.rounds import Call, Settings
from rlbench_python.serving import Measure, Skip, describe, serve
from rlbench_python.trajectory import Trajectory

_STEPS = 200
_VECTOR_STEPS = 50
_VECTOR_SIZE = 4
_BUILT_IN = dict(gymnasium.registry)


def _import_modules(entries: list[str]) -> dict[str, list[str]]:
    """Returns the ids that each entry selects."""
    registered: dict[str, list[str]] = {}
    selected = {}
    for entry in entries:
        module, _, pattern = entry.partition(":")
        if module.partition(".")[0] == "gymnasium":
            registered[module] = list(_BUILT_IN)
        elif module not in registered:
            # Of a module that another has imported, nothing tells which ids are its own.
            before = _BUILT_IN if module in sys.modules else dict(gymnasium.registry)
            importlib.import_module(module)
            registered[module] = [
                name for name, spec in gymnasium.registry.items() if spec is not before.get(name)
            ]
        selected[entry] = [name for name in registered[module] if fnmatchcase(name, pattern)]
    return selected


@contextmanager
def _skipping_without_packages() -> Iterator[None]:
    try:
        yield
    except (gymnasium.error.DependencyNotInstalled, ImportError) as error:
        # The project's own import is broken, even if it blames a package for that.
        cause: BaseException | None = error
        while cause:
            module = getattr(cause, "name", None) if isinstance(cause, ImportError) else None
            if module and not (
                isinstance(cause, ModuleNotFoundError) and Paths().is_dependency(module)
            ):
                raise
            cause = cause.__cause__
        raise Skip(describe(error)) from error


def _make(name: str, **options: object) -> Any:
    try:
        with _skipping_without_packages():
            return gymnasium.make(name, **options)
    except TypeError as error:
        if "__init__() missing" not in str(error):
            raise
        raise Skip(f"it cannot be made without arguments: {describe(error)}") from error


class _Rollout:
    """The same random actions from the same seed in each call, with a reset after each episode."""

    def __init__(self, env: Any, seed: int) -> None:
        self._env, self._seed = env, seed
        env.action_space.seed(seed)
        self._actions = [env.action_space.sample() for _ in range(_STEPS)]
        self._left: Iterator[object] = iter(())
        self._episode_ended = False

    def resets(self) -> Iterator[None]:
        """Yields whenever an episode is ready to be run."""
        self._left = iter(self._actions)
        self._env.reset(seed=self._seed)
        yield
        while self._episode_ended:
            self._env.reset()
            yield

    def run_episode(self) -> None:
        step = self._env.step
        self._episode_ended = False
        for action in self._left:
            _, _, terminated, truncated, _ = step(action)
            if terminated or truncated:
                self._episode_ended = True
                return

    def trajectory(self) -> Trajectory:
        steps = Trajectory("action", "observation", "reward", "termination", "truncation", "reset")
        steps.add_step(None, self._env.reset(seed=self._seed)[0], None, None, None, None)
        for action in self._actions:
            observation, reward, terminated, truncated, _ = self._env.step(action)
            # The reset may write to the same array.
            observation = copy.deepcopy(observation)
            first = self._env.reset()[0] if terminated or truncated else None
            steps.add_step(action, observation, reward, terminated, truncated, first)
        return steps


def _step(name: str, seed: int, measure: Measure) -> Message:
    with closing(_make(name)) as env:
        rollout = _Rollout(env, seed)
        work = {"items": _STEPS, "item_unit": "steps"}
        measure(Call(rollout.run_episode), Settings(turns=rollout.resets, extra_info=work))
    # A new one, since the rounds may have left something in the first.
    with closing(_make(name)) as env:
        return _Rollout(env, seed).trajectory().remarks()


def _reset(name: str, seed: int, measure: Measure) -> None:
    with closing(_make(name)) as env:
        env.reset(seed=seed)
        measure(Call(env.reset), Settings())


def _make_and_close(name: str, _seed: int, measure: Measure) -> None:
    _make(name).close()
    measure(Call(lambda: gymnasium.make(name).close()), Settings())


def _make_vector(name: str, mode: str) -> Any:
    try:
        return gymnasium.make_vec(name, _VECTOR_SIZE, mode)
    except ValueError as error:
        if not isinstance(error.__cause__, gymnasium.error.CustomSpaceError):
            raise
    # Observations in a space of the project's own cannot go through shared memory.
    return gymnasium.make_vec(name, _VECTOR_SIZE, mode, {"shared_memory": False})


def _vector(mode: str, name: str, seed: int, measure: Measure) -> None:
    _make(name).close()
    with closing(_make_vector(name, mode)) as envs:
        envs.action_space.seed(seed)
        actions = [envs.action_space.sample() for _ in range(_VECTOR_STEPS)]

        def reset() -> Iterator[None]:
            envs.reset(seed=seed)
            yield

        def run() -> None:
            for action in actions:
                envs.step(action)

        work = {"items": _VECTOR_SIZE * _VECTOR_STEPS, "item_unit": "steps"}
        measure(Call(run), Settings(turns=reset, extra_info=work))


def _render(name: str, seed: int, measure: Measure) -> None:
    with closing(_make(name)) as env:
        if "rgb_array" not in env.metadata.get("render_modes", ()):
            raise Skip("it has no render mode 'rgb_array'")
    with closing(_make(name, render_mode="rgb_array")) as env:
        with _skipping_without_packages():
            env.reset(seed=seed)
            env.render()
        measure(Call(env.render), Settings(extra_info={"items": 1, "item_unit": "frames"}))


_Benchmark = Callable[[str, int, Measure], "Message | None"]
_DEFAULT: dict[str, _Benchmark] = {"step": _step, "reset": _reset, "make": _make_and_close}
_SLOW: dict[str, _Benchmark] = {
    "vector[sync]": partial(_vector, "sync"),
    "vector[async]": partial(_vector, "async"),
    "render": _render,
}


def _benchmarks_of(name: str) -> list[Message]:
    """An environment whose code cannot be loaded has one entry, under its id."""
    try:
        creator = gymnasium.registry[name].entry_point
        with _skipping_without_packages():
            creator = load_env_creator(creator) if isinstance(creator, str) else creator
        # A function often stands in for an environment that needs another package.
        if not isinstance(creator, type):
            _make(name).close()
    except Skip as skip:
        return [{"fullname": name, "skipped": str(skip), "lacks_dependency": True}]
    except Exception as error:
        traceback.print_exc()
        return [{"fullname": name, "failed": describe(error)}]
    return [
        {"fullname": f"{name}::{part}", "group": name, "tags": ["slow"] if part in _SLOW else []}
        for part in (*_DEFAULT, *_SLOW)
    ]


def _list(selected: dict[str, list[str]]) -> list[Message]:
    names = dict.fromkeys(name for each in selected.values() for name in each)
    return [each for name in names for each in _benchmarks_of(name)] + [
        {"fullname": entry, "failed": "importing the module registers no id that matches"}
        for entry, matches in selected.items()
        if not matches
    ]


def _run(fullname: str, seed: int, measure: Measure) -> Message | None:
    name, _, part = fullname.rpartition("::")
    return {**_DEFAULT, **_SLOW}[part](name, seed, measure)


if __name__ == "__main__":
    serve(partial(_list, _import_modules(sys.argv[1:])), _run)

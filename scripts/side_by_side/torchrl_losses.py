"""TorchRL's losses, uncompiled, with the networks and batches of its own benchmarks."""

# mypy: disable-error-code="import-not-found"

from collections.abc import Callable
from typing import Any

import torch
from tensordict import TensorDict, nn
from torchrl import modules, objectives
from torchrl.data import Unbounded

_OBSERVATIONS, _ACTIONS, _CELLS, _HIDDEN, _BATCH = 8, 4, 128, 64, 128


def _mlp(inputs: int, depth: int, outputs: int) -> Any:
    return modules.MLP(in_features=inputs, out_features=outputs, depth=depth, num_cells=_CELLS)


def _trunk() -> Any:
    return nn.TensorDictModule(_mlp(_OBSERVATIONS, 3, _HIDDEN), ["obs"], ["hidden"])


def _actor(trunk: Any) -> Any:
    return nn.ProbabilisticTensorDictSequential(
        trunk,
        nn.TensorDictModule(_mlp(_HIDDEN, 2, 2 * _ACTIONS), ["hidden"], ["parameters"]),
        nn.TensorDictModule(nn.NormalParamExtractor(), ["parameters"], ["loc", "scale"]),
        nn.ProbabilisticTensorDictModule(
            in_keys=["loc", "scale"],
            out_keys=["action"],
            distribution_class=modules.TanhNormal,
            distribution_kwargs={"safe_tanh": False},
        ),
    )


def _transitions(action: Any) -> Any:
    following = {
        "obs": torch.randn(_BATCH, _OBSERVATIONS),
        "reward": torch.randn(_BATCH, 1),
        "done": torch.zeros(_BATCH, 1, dtype=torch.bool),
    }
    return TensorDict(
        obs=torch.randn(_BATCH, _OBSERVATIONS), action=action, next=following, batch_size=[_BATCH]
    )


def _ppo() -> tuple[Any, Any]:
    trunk = _trunk()
    head = nn.TensorDictModule(_mlp(_HIDDEN, 2, 1), ["hidden"], ["state_value"])
    shape = [_BATCH, 10]
    batch = TensorDict(
        obs=torch.randn(*shape, _OBSERVATIONS),
        action=torch.randn(*shape, _ACTIONS).tanh(),
        action_log_prob=torch.randn(shape),
        advantage=torch.randn(*shape, 1),
        value_target=torch.randn(*shape, 1),
        batch_size=shape,
    )
    return objectives.ClipPPOLoss(_actor(trunk), nn.TensorDictSequential(trunk, head)), batch


def _sac() -> tuple[Any, Any]:
    head = nn.TensorDictModule(
        _mlp(_HIDDEN + _ACTIONS, 2, 1), ["hidden", "action"], ["state_action_value"]
    )
    loss = objectives.SACLoss(
        _actor(_trunk()),
        nn.TensorDictSequential(_trunk(), head),
        action_spec=Unbounded((_ACTIONS,)),
    )
    return loss, _transitions(torch.randn(_BATCH, _ACTIONS).tanh())


def _dqn() -> tuple[Any, Any]:
    q = modules.QValueActor(
        _mlp(_OBSERVATIONS, 3, _ACTIONS), in_keys=["obs"], action_space="one-hot"
    )
    actions = torch.nn.functional.one_hot(torch.randint(_ACTIONS, (_BATCH,)), _ACTIONS)
    return objectives.DQNLoss(q, action_space="one-hot"), _transitions(actions)


LOSSES = {"ppo": _ppo, "sac": _sac, "dqn": _dqn}


def loss_call(name: str, *, backward: bool) -> tuple[int, Callable[[], None]]:
    """Returns the frames of a call, and the call."""
    loss, batch = LOSSES[name]()
    weights = list(loss.parameters())

    def call() -> None:
        losses = loss(batch)
        if backward:
            for weight in weights:
                weight.grad = None
            sum(value for key, value in losses.items() if key.startswith("loss")).backward()

    return batch.numel(), call

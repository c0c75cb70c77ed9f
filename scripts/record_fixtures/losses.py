"""Records TorchRL's PPO, SAC and DQN losses with their gradients, and steps of PyTorch's Adam.

Run it with a Python that has torchrl. It rewrites test/workloads/objectives/torchrl.json.
"""

import importlib
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest import mock

# Imported by name, since the linters' environment has none of them.
torch = importlib.import_module("torch")
tensordict = importlib.import_module("tensordict")
nn = importlib.import_module("tensordict.nn")
torchrl = importlib.import_module("torchrl")
modules = importlib.import_module("torchrl.modules")
objectives = importlib.import_module("torchrl.objectives")
specs = importlib.import_module("torchrl.data")

FILE = Path(__file__).resolve().parents[2] / "test" / "workloads" / "objectives" / "torchrl.json"
OBSERVATIONS, ACTIONS, CELLS, HIDDEN, BATCH = 3, 2, 5, 4, 12

Case = dict[str, Any]


def stored(tensor: Any) -> Case:
    values = tensor.detach().float().flatten().numpy()
    return {"shape": list(tensor.shape), "values": [float(str(value)) for value in values]}


def layers(weights: list[Any]) -> Case:
    """A network's matrices as [inputs, outputs] and its biases, with any gradients."""
    pairs = [(weight, getattr(weight, "grad", None)) for weight in weights]
    return {
        "weights": [stored(weight.t()) for weight, _ in pairs],
        "gradients": [stored(grad.t()) for _, grad in pairs if grad is not None],
    }


def weights_in(parameters: Any, *path: str, copy: int | None = None) -> list[Any]:
    """The weights of one MLP among a loss's parameters; of several stacked ones, that `copy`."""
    found = []
    for _, layer in sorted(parameters[path].items()):
        for whole in (layer[name] for name in ("weight", "bias") if not layer.is_empty()):
            part = whole.detach() if copy is None else whole.detach()[copy]
            if whole.grad is not None:
                part.grad = whole.grad if copy is None else whole.grad[copy]
            found.append(part)
    return found


def mlp(inputs: int, outputs: int, reads: list[str], writes: str) -> Any:
    network = modules.MLP(in_features=inputs, out_features=outputs, depth=2, num_cells=CELLS)
    return nn.TensorDictModule(network, in_keys=reads, out_keys=[writes])


def actor_on(trunk: Any) -> Any:
    return nn.ProbabilisticTensorDictSequential(
        trunk,
        mlp(HIDDEN, 2 * ACTIONS, ["hidden"], "parameters"),
        nn.TensorDictModule(nn.NormalParamExtractor(), ["parameters"], ["loc", "scale"]),
        nn.ProbabilisticTensorDictModule(
            in_keys=["loc", "scale"],
            out_keys=["action"],
            distribution_class=modules.TanhNormal,
            distribution_kwargs={"safe_tanh": False},
        ),
    )


def run(loss: Callable[[Any], Any], batch: Any) -> Case:
    """Returns the losses and the noise that they drew, and leaves the gradients in the weights."""
    draws = []

    def draw(shape: Any, **_options: Any) -> Any:
        draws.append(torch.randn(shape))
        return draws[-1]

    with mock.patch("torch.distributions.normal._standard_normal", draw):
        losses = {key: value for key, value in loss(batch).items() if key.startswith("loss")}
    sum(losses.values()).backward()
    return {
        "noise": list(map(stored, draws)),
        **{key: stored(value) for key, value in losses.items()},
    }


def transitions(action: Any) -> Any:
    terminated = torch.rand(BATCH, 1) < 0.3
    following = {
        "obs": torch.randn(BATCH, OBSERVATIONS),
        "reward": 2 * torch.randn(BATCH, 1),
        "terminated": terminated,
        "done": terminated | (torch.rand(BATCH, 1) < 0.3),
    }
    return tensordict.TensorDict(
        obs=torch.randn(BATCH, OBSERVATIONS), action=action, next=following, batch_size=[BATCH]
    )


def stored_transitions(batch: Any) -> Case:
    return {
        "observation": stored(batch["obs"]),
        "action": stored(batch["action"]),
        "reward": stored(batch["next", "reward"].squeeze(1)),
        "terminated": stored(batch["next", "terminated"].squeeze(1)),
        "next_observation": stored(batch["next", "obs"]),
        "td_error": stored(batch["td_error"].flatten()),
    }


def disturb(parameters: Any) -> None:
    """Makes a target network differ from the one that is trained."""
    for weight in parameters.values(True, True):
        weight.data.add_(0.2 * torch.randn(weight.shape))


def ppo() -> Case:
    trunk = mlp(OBSERVATIONS, HIDDEN, ["obs"], "hidden")
    actor = actor_on(trunk)
    critic = nn.TensorDictSequential(trunk, mlp(HIDDEN, 1, ["hidden"], "state_value"))
    shape = [BATCH // 3, 3]
    batch = tensordict.TensorDict(
        obs=torch.randn(*shape, OBSERVATIONS),
        action=torch.randn(*shape, ACTIONS).tanh(),
        advantage=torch.randn(*shape, 1),
        value_target=2 * torch.randn(*shape, 1),
        batch_size=shape,
    )
    # Near the present policy's, so that some ratios are clipped and some are not.
    present = actor.get_dist(batch.clone()).log_prob(batch["action"]).detach()
    batch["action_log_prob"] = present + 0.3 * torch.randn(shape)
    results = run(objectives.ClipPPOLoss(actor, critic), batch)
    networks = {"trunk": trunk, "actor": actor[1], "critic": critic[1]}
    return {
        **results,
        **{key: stored(value) for key, value in batch.items()},
        **{name: layers(list(each.parameters())) for name, each in networks.items()},
    }


def sac() -> Case:
    actor = actor_on(mlp(OBSERVATIONS, HIDDEN, ["obs"], "hidden"))
    q = nn.TensorDictSequential(
        mlp(OBSERVATIONS, HIDDEN, ["obs"], "hidden"),
        mlp(HIDDEN + ACTIONS, 1, ["hidden", "action"], "state_action_value"),
    )
    loss = objectives.SACLoss(actor, q, action_spec=specs.Unbounded((ACTIONS,)), alpha_init=0.5)
    disturb(loss.target_qvalue_network_params)
    batch = transitions(torch.randn(BATCH, ACTIONS).tanh())
    results = run(loss, batch)

    def network(parameters: Any, copy: int | None = None) -> Case:
        return {
            part: layers(weights_in(parameters, "module", index, "module", copy=copy))
            for part, index in (("trunk", "0"), ("head", "1"))
        }

    return {
        **results,
        **stored_transitions(batch),
        "actor": network(loss.actor_network_params),
        "q": [network(loss.qvalue_network_params, copy) for copy in (0, 1)],
        "target_q": [network(loss.target_qvalue_network_params, copy) for copy in (0, 1)],
        "log_alpha": layers([loss.log_alpha]),
    }


def dqn() -> Case:
    network = modules.MLP(in_features=OBSERVATIONS, out_features=4, depth=2, num_cells=CELLS)
    actor = modules.QValueActor(network, in_keys=["obs"], action_space="categorical")
    loss = objectives.DQNLoss(actor, action_space="categorical")
    disturb(loss.target_value_network_params)
    batch = transitions(torch.randint(4, (BATCH,)))
    results = run(loss, batch)
    return {
        **results,
        **stored_transitions(batch),
        "q": layers(weights_in(loss.value_network_params, "module", "0", "module")),
        "target_q": layers(weights_in(loss.target_value_network_params, "module", "0", "module")),
    }


def adam() -> Case:
    """Twenty steps down the sum of the fourth powers."""
    weight = torch.randn(6, requires_grad=True)
    start = stored(weight)
    optimizer = torch.optim.Adam([weight], lr=0.05)
    for _ in range(20):
        optimizer.zero_grad()
        weight.pow(4).sum().backward()
        optimizer.step()
    return {"start": start, "end": stored(weight)}


if __name__ == "__main__":
    torch.manual_seed(1)
    cases = {make.__name__: make() for make in (ppo, sac, dqn, adam)}
    FILE.write_text(
        json.dumps({"torchrl": torchrl.__version__, **cases}, separators=(",", ":")) + "\n"
    )

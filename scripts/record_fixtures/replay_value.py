"""Records what TorchRL's value estimators and prioritized sampler compute, for the tests.

Run it with a Python that has torchrl. It rewrites test/workloads/{value,replay}/torchrl.json.
"""

import importlib
import json
from pathlib import Path
from typing import Any

# Imported by name, since the linters' environment has none of them.
numpy = importlib.import_module("numpy")
torch = importlib.import_module("torch")
tensordict = importlib.import_module("tensordict")
torchrl = importlib.import_module("torchrl")
buffers = importlib.import_module("torchrl.data")
estimators = importlib.import_module("torchrl.objectives.value.functional")

TESTS = Path(__file__).resolve().parents[2] / "test" / "workloads"

Case = dict[str, Any]


def flat(tensor: Any) -> list[float]:
    """With no more digits than it takes to tell the values of the tensor's type apart."""
    return [float(str(value)) for value in tensor.flatten().numpy()]


def flags(tensor: Any) -> str:
    return "".join(str(int(flag)) for flag in tensor.flatten())


def estimates(dtype: str, shape: list[int], gamma: float, lmbda: float, truncates: bool) -> Case:
    rewards, values, next_values = (
        (torch.randn(shape, dtype=getattr(torch, dtype)) * 100).round() / 100 for _ in range(3)
    )
    done = torch.rand(shape) < 0.2
    terminated = done & (torch.rand(shape) < 0.5) if truncates else None
    # TorchRL multiplies gamma by integer flags, which would round a plain number to float32.
    factors = [torch.tensor(factor, dtype=rewards.dtype) for factor in (gamma, lmbda)]
    advantages, targets = estimators.generalized_advantage_estimate(
        *factors, values, next_values, rewards, done, terminated
    )
    td0 = estimators.td0_return_estimate(
        factors[0], next_values, rewards, done if terminated is None else terminated
    )
    td_lambda = estimators.td_lambda_return_estimate(
        *factors, next_values, rewards, done, terminated
    )
    return {
        "dtype": dtype,
        "shape": shape,
        "gamma": gamma,
        "lambda": lmbda,
        "rewards": flat(rewards),
        "values": flat(values),
        "next_values": flat(next_values),
        "done": flags(done),
        "terminated": "" if terminated is None else flags(terminated),
        "td0": flat(td0),
        "td_lambda": flat(td_lambda),
        "advantages": flat(advantages),
        "targets": flat(targets),
    }


def draw(buffer: Any, seed: int) -> Case:
    """A sample, with the masses behind it: the sampler takes them from NumPy's global generator."""
    count = 16
    numpy.random.seed(seed)
    masses = numpy.random.uniform(0, buffer.sampler._sum_tree.query(0, len(buffer)), size=count)
    numpy.random.seed(seed)
    sample = buffer.sample(count)
    return {
        "masses": masses.tolist(),
        "drawn": sample["index"].flatten().tolist(),
        "weights": flat(sample["priority_weight"]),
    }


def prioritized(dtype: str, alpha: float, beta: float, with_errors: bool) -> Case:
    """Fills part of a buffer, updates it, overflows it and updates it again."""
    capacity = 20
    kind = getattr(torch, dtype)
    torch.set_default_dtype(kind)  # Of the priority that new items get.
    buffer = buffers.TensorDictReplayBuffer(
        storage=buffers.LazyTensorStorage(capacity),
        sampler=buffers.PrioritizedSampler(capacity, alpha, beta, dtype=kind),
        priority_key="td_error",
    )

    def priorities(count: int) -> Any:
        return (torch.rand(count, dtype=kind) * 400 + 1).round() / 100

    def extend(count: int) -> Case:
        errors = {"td_error": priorities(count)} if with_errors else {}
        buffer.extend(tensordict.TensorDict({"x": torch.zeros(count), **errors}, [count]))
        return {"extend": count} | {key: flat(value) for key, value in errors.items()}

    def update(indices: list[int]) -> Case:
        values = priorities(len(indices))
        buffer.update_priority(torch.tensor(indices), values)
        return {"update": indices, "priorities": flat(values)}

    steps = [
        extend(12) | draw(buffer, 1),
        update([3, 7, -1, 3, 0, 11, 7, 5]) | draw(buffer, 2),
        extend(13) | draw(buffer, 3),
        update([19, 2, 2, 14, 9, -1]) | draw(buffer, 4),
    ]
    return {"dtype": dtype, "capacity": capacity, "alpha": alpha, "beta": beta, "steps": steps}


def write(folder: str, cases: list[Case]) -> None:
    lines = ",\n".join(json.dumps(case, separators=(",", ":")) for case in cases)
    text = f'{{"torchrl": {json.dumps(torchrl.__version__)}, "cases": [\n{lines}\n]}}\n'
    (TESTS / folder / "torchrl.json").write_text(text)


def main() -> None:
    torch.manual_seed(0)
    write(
        "value",
        [
            estimates("float32", [4, 30, 1], 0.95, 0.95, truncates=True),
            estimates("float32", [2, 2, 6, 2], 0.99, 0.8, truncates=False),
            estimates("float64", [70, 1], 0.99, 1.0, truncates=True),
            estimates("float64", [2, 6, 3], 0.9, 0.5, truncates=True),
        ],
    )
    write(
        "replay",
        [
            prioritized("float32", 0.7, 0.5, with_errors=False),
            prioritized("float32", 1.0, 0.9, with_errors=True),
            prioritized("float64", 0.6, 0.4, with_errors=True),
        ],
    )


if __name__ == "__main__":
    main()

from collections.abc import Callable

from returns import centred, discounted_returns

REWARDS = [step % 7 / 7 for step in range(5000)]


def test_discounted_returns(benchmark: Callable[..., object]) -> None:
    benchmark(discounted_returns, REWARDS)


def test_centred(benchmark: Callable[..., object]) -> None:
    benchmark(centred, REWARDS)

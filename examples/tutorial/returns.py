"""What a policy gradient needs of an episode's rewards."""


def discounted_returns(rewards: list[float], gamma: float = 0.99) -> list[float]:
    returns = []
    total = 0.0
    for reward in reversed(rewards):
        total = reward + gamma * total
        returns.append(total)
    return returns[::-1]


def centred(values: list[float]) -> list[float]:
    mean = sum(values) / len(values)
    return [value - mean for value in values]

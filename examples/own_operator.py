"""A controller that fells the nearest tree and cuts two logs from it, by the observations in docs/learning.md.

worksite harvest --operator examples/own_operator.py:Feller --view
"""

from collections.abc import Generator

import numpy as np

Seen = dict[str, np.ndarray]
Levers = dict[str, float]
Work = Generator[Levers, Seen, Seen]

RATE = 20  # actions a second
WITHIN_REACH = 6.5  # m


def nearest_tree(seen: Seen) -> complex:
    return complex(*seen["trees"][0, :2])


def towards_tree(seen: Seen, gap: float, pace: float) -> Levers:
    """Bring the head to `gap` metres before the tree, facing it."""
    tree, head, facing = nearest_tree(seen), complex(*seen["head"][:2]), complex(*seen["head"][6:])
    way = (tree - gap * tree / abs(tree) - head) * abs(head) / head
    errors = {"slew": way.imag, "reach": way.real, "lift": seen["trees"][0, 2] + 1.0 - seen["head"][2]}
    levers = {name: max(-pace, min(0.5 * error, pace)) for name, error in errors.items()}
    return levers | {"rotator": 2 * (tree / abs(tree) / facing).imag}


def hold(seen: Seen, seconds: float, **levers: float) -> Work:
    for _ in range(round(seconds * RATE)):
        seen = yield levers
    return seen


class Feller:
    def __init__(self) -> None:
        self.done, self._work = False, self._fell_one()
        next(self._work)

    def act(self, observation: Seen) -> Levers:
        return self._work.send(observation)

    def _fell_one(self) -> Generator[Levers, Seen, None]:
        seen = yield {}
        while abs(tree := nearest_tree(seen)) > WITHIN_REACH:
            seen = yield {"drive": 0.5, "steer": tree.imag / abs(tree) - 2 * seen["machine"][3]}
        for gap, pace in ((1.5, 0.4), (0.35 + seen["trees"][0, 3] / 2, 0.12)):
            for _ in range(9 * RATE):
                seen = yield towards_tree(seen, gap, pace)
        seen = yield from hold(seen, 2, grip=1)
        while seen["stem"][2] and not seen["stem"][3]:  # It is gripped, and not yet off its stump.
            seen = yield {"grip": 1, "saw": 1}
        seen = yield from hold(seen, 6, grip=1, tilt_down=1, lift=0.1)
        for _ in range(2):
            for _ in range(8 * RATE):
                fed, proposed = seen["stem"][6:]
                seen = yield {"grip": 1, "tilt_down": 1, "feed": min(proposed - fed, 0.6)}
            seen = yield from hold(seen, 4, grip=1, tilt_down=1, saw=1)
        self.done = True
        while True:
            yield {}

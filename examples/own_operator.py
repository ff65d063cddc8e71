"""A controller that fells the nearest tree and cuts two logs from it, by the observations in docs/learning.md.

worksite harvest --operator examples/own_operator.py:Feller --view
"""

from collections.abc import Generator

import numpy as np

Seen = dict[str, np.ndarray]
Levers = dict[str, float]
Work = Generator[Levers, Seen, Seen]

RATE = 20  # actions a second
WITHIN_REACH, GRIP_HEIGHT, BEFORE_TREE, FACE = 6.5, 1.0, 1.5, 0.35  # m; the last is from the head's pivot to the stem
DRIVE, BRISK, CREEP, EASE_UP, FEED = 0.5, 0.4, 0.12, 0.1, 0.6  # of full lever
CRANE_GAIN, TURNING_GAIN = 0.5, 2  # lever for each metre, and for each radian
REACHING, GRIPPING, FALLING, FEEDING, SAWING = 9, 2, 6, 8, 4  # s
DBH, STEERING, FACING = 3, 3, 6  # places in `trees`, `machine` and `head`
GRIPPED, CARRIED, FED = 2, 3, 6  # places in `stem`


def nearest_tree(seen: Seen) -> complex:
    return complex(*seen["trees"][0, :2])


def towards_tree(seen: Seen, gap: float, pace: float) -> Levers:
    """Bring the head to `gap` metres before the tree, facing it."""
    tree, head, facing = nearest_tree(seen), complex(*seen["head"][:2]), complex(*seen["head"][FACING:])
    way = (tree - gap * tree / abs(tree) - head) * abs(head) / head
    errors = {"slew": way.imag, "reach": way.real, "lift": seen["trees"][0, 2] + GRIP_HEIGHT - seen["head"][2]}
    levers = {name: max(-pace, min(CRANE_GAIN * error, pace)) for name, error in errors.items()}
    return levers | {"rotator": TURNING_GAIN * (tree / abs(tree) / facing).imag}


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
            seen = yield {"drive": DRIVE, "steer": tree.imag / abs(tree) - TURNING_GAIN * seen["machine"][STEERING]}
        for gap, pace in ((BEFORE_TREE, BRISK), (FACE + seen["trees"][0, DBH] / 2, CREEP)):
            for _ in range(REACHING * RATE):
                seen = yield towards_tree(seen, gap, pace)
        seen = yield from hold(seen, GRIPPING, grip=1)
        while seen["stem"][GRIPPED] and not seen["stem"][CARRIED]:
            seen = yield {"grip": 1, "saw": 1}
        seen = yield from hold(seen, FALLING, grip=1, tilt_down=1, lift=EASE_UP)
        for _ in range(2):
            for _ in range(FEEDING * RATE):
                fed, proposed = seen["stem"][FED:]
                seen = yield {"grip": 1, "tilt_down": 1, "feed": min(proposed - fed, FEED)}
            seen = yield from hold(seen, SAWING, grip=1, tilt_down=1, saw=1)
        self.done = True
        while True:
            yield {}

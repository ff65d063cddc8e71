"""How a person brings the head to a place.

They look, set the levers, and hold them for a reaction time before they look again. They work only the few levers that
matter most. A movement ends short of its goal and beside it, by a share of its length, and a smaller one corrects that.
"""

import math
from typing import NamedTuple

from worksite.operators.hands import Hands

_MACHINE_LAG = 0.3  # s from a lever to the tip
_BOLDNESS = 0.9  # of what is left, that is covered in the time that a correction takes to show
_NOTICED = 0.6  # of a miss: the head is this near to where it was sent when the miss is seen
_UNSEEN = 0.04  # m, below which a miss makes no difference
_NEW_GOAL = 1.0  # m by which a goal moves before it is judged afresh
_LONGEST_MOVEMENT = 3.0  # s
_ASIDE = 0.5  # of the error in depth
_URGENCY = {"rotator": 0.5}  # of a lever's share, against the others'
_RISING = 3.0  # times as urgent, since it keeps the head off the ground


class Movement(NamedTuple):
    goal: complex
    miss: complex  # m
    too_high: float  # m
    began: float  # s


class Aiming:
    def __init__(self, hands: Hands) -> None:
        self._hands = hands
        self.urgency, self.boldness = _URGENCY, _BOLDNESS
        self.spare = 0.0  # levers that it works at once, beyond those of its skill
        self._movement: Movement | None = None

    @property
    def gain(self) -> float:
        """1/s. Someone who is slow to react must close in slowly, or overshoot."""
        return self.boldness / (self._hands.skill.reaction_time + _MACHINE_LAG)

    def judged(self, goal: complex, height: float, head: complex, head_height: float, now: float) -> Movement:
        """The movement that is under way, or the next if that one is seen to have missed."""
        if (last := self._movement) and abs(goal - last.goal) < _NEW_GOAL and now < last.began + _LONGEST_MOVEMENT:
            left = math.hypot(abs(goal + last.miss - head), height + last.too_high - head_height)
            if left > _NOTICED * math.hypot(abs(last.miss), last.too_high):
                return last
        short, aside, high = (self._hands.skill.aim_error * self._hands.chance().standard_normal(3)).tolist()
        miss, too_high = (goal - head) * complex(-abs(short), _ASIDE * aside), abs(high * (height - head_height))
        is_seen = math.hypot(abs(miss), too_high) > _UNSEEN
        self._movement = Movement(goal, miss * is_seen, too_high * is_seen, now)
        return self._movement

    def within_attention(self, shares: dict[str, float]) -> dict[str, float]:
        """The most urgent levers as they are, and the rest at 0."""
        most = self._hands.skill.functions_at_once + self.spare
        count = int(most + self._hands.chance().random()) if most % 1 else int(most)
        weights = self.urgency | {"lift": _RISING if shares["lift"] > 0 else 1.0}
        worked = sorted(shares, key=lambda name: -abs(shares[name]) * weights.get(name, 1.0))[:count]
        return {name: share * (name in worked) for name, share in shares.items()}

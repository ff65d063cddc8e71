"""Felling small trees one after another into the head's arms, so that they are tilted and processed together."""

from collections.abc import Callable, Sequence

import numpy as np

from worksite.forest.forest import Forest
from worksite.forest.lengths import LEAST_DBH
from worksite.forest.plane import direction_of, distance_to_segment, flat
from worksite.forest.stem import Stem
from worksite.machines.vehicle import Vehicle
from worksite.operators.boom import Boom
from worksite.operators.felling import Felling, open_jaws, saw
from worksite.operators.felling_plan import RUN_UP
from worksite.operators.hands import Hands, Task, wait

_SMALL = 0.12  # m of dbh. A thicker tree may hold a sawlog, which must be measured by itself.
_NEAR = 1.6  # m from the last. Drivers then gather in about a third of their cycles, as Gingras (2004) found.
_REACH = (3.8, 0.9)  # m at least, and the most as a share of the crane's
_CLEARANCE = 0.7  # m from the head's way to another tree
_JAW_TIME = 2.0  # s


class Gathering:
    def __init__(self, harvester: Vehicle, forest: Forest, hands: Hands, boom: Boom, felling: Felling) -> None:
        self._machine, self._forest, self._hands, self._boom, self._felling = harvester, forest, hands, boom, felling

    def fell(self, first: Stem, others: Callable[[], Sequence[int]]) -> Task[Stem | None]:
        """From a gripped tree, and then any of the `others` that suit. Returns the one that leads."""
        head, hands, last = self._machine.head, self._hands, first
        hands.activity = "felling"
        if not (yield from saw(self._machine, hands)):
            return None
        while head.carrying and (tree := self._next(last, others())):
            yield from wait(hands.skill.sizing_up)
            hands.set(gather=True)
            yield from open_jaws(self._machine, hands)
            gripped = yield from self._felling.grip(tree, direction_of(flat(tree.base) - self._boom.base))
            hands.activity, last = "felling", tree
            if gripped is not tree or not (yield from saw(self._machine, hands)):
                yield from self._felling.back_off(direction_of(flat(tree.base) - self._boom.base))
                yield from self.take_back()
                break
        hands.set(gather=False)
        if leader := head.stem if head.carrying else None:
            yield from self._felling.bring_down(leader)
        return leader or first

    def take_back(self) -> Task[None]:
        """Shut the empty jaws on what the arms hold."""
        head = self._machine.head
        self._hands.set(grip=True)
        yield
        self._hands.set(gather=False)
        yield from wait(_JAW_TIME, lambda: head.carrying or not head.carried)

    def _next(self, last: Stem, others: Sequence[int]) -> Stem | None:
        """The nearest small one of the same species that the head can go straight to."""
        forest, base, head = self._forest, self._boom.base, self._machine.head
        if not LEAST_DBH <= last.form.dbh <= _SMALL:
            return None
        near = forest.standing_near(last.base.x, last.base.y, _NEAR + _CLEARANCE)
        near = near[np.argsort(np.abs(forest.places[near] - flat(last.base)))]
        for tree in (forest.stem(index) for index in near.tolist() if index in others):
            place = flat(tree.base)
            suits = tree.form.species is last.form.species and LEAST_DBH <= tree.form.dbh <= _SMALL
            is_in_reach = _REACH[0] < abs(place - base) < _REACH[1] * self._machine.dimensions.full_reach
            start = place - direction_of(place - base) * (RUN_UP + head.figures.face)
            rest = forest.places[near[near != tree.tree]]
            ways = ((self._boom.head, start), (start, place), (base, start))
            is_clear = all((distance_to_segment(rest, *way) > _CLEARANCE).all() for way in ways)
            if suits and is_in_reach and is_clear and abs(place - flat(last.base)) < _NEAR and head.can_gather(tree):
                return tree
        return None

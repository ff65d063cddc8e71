"""The work on one tree: gripping, felling, bringing it down and in, and cutting it up."""

import math

from worksite.forestry.forest import Forest
from worksite.forestry.harvester.harvester import Harvester
from worksite.forestry.lengths import possible_lengths
from worksite.forestry.operator.boom import TRAVEL_HEIGHT, Boom
from worksite.forestry.operator.felling_plan import RUN_UP, FellingPlan
from worksite.forestry.operator.hands import TICK, Hands, Task, ticks, wait
from worksite.forestry.operator.plane import flat
from worksite.forestry.trees.tree import Tree
from worksite.geometry.vectors import Z_AXIS, Vec3, across, clamp, norm

_STUMP = 0.12  # m from the highest ground under the head to the saw
_FOOTPRINT = (0.3 + 0.3j, 0.3 - 0.3j, -0.25 + 0.3j, -0.25 - 0.3j, 0.55)  # m, ahead and left of the head's pivot
_CREEP = 0.25  # of full lever, over the last stretch to the stem
_SEATED = 0.12  # m
_DOWN = 0.45  # sine of the stem's rise, below which a tree counts as fallen
_STILL = 0.06  # rad/s
_WORK_HEIGHT = 1.6  # m from the ground to the head's pivot
_HIGHEST_WORK = 4.5  # m
_BUTT_CLEARANCE = 0.7  # m
_LENGTH_TOLERANCE = 0.004  # m
_FEED_PACE = 0.65  # of full speed
_SIDESTEP = 0.7  # m more for each try
_FEED_TRIES = 5
_REACTION = 0.4  # s to check the head before each cut, as a driver does
_EASY_LOAD = 700.0  # kg, above which the crane is worked more gently


class TreeWork:
    def __init__(self, harvester: Harvester, forest: Forest, hands: Hands, boom: Boom) -> None:
        self._machine, self._head, self._forest = harvester, harvester.head, forest
        self._hands, self._boom = hands, boom

    def grip(self, tree: Tree, plan: FellingPlan) -> Task[Tree | None]:
        """Returns the tree that the jaws have shut on, which in a clump may be another."""
        hands, boom, head = self._hands, self._boom, self._head
        hands.activity = "reaching"
        hands.set(grip=False, tilt_down=False, saw=False, feed=0.0)
        seat = flat(tree.base) - plan.direction * (head.figures.face + tree.form.dbh / 2)
        start = seat - plan.direction * RUN_UP
        low, lead_in = (self._grip_height(place, plan.direction) for place in (seat, start))
        yield from boom.go_to(start, max(low, lead_in) + 0.1, plan.direction, within=0.3)
        stalled = 0.0
        for _ in ticks(6.0):
            left = abs(boom.head - seat)
            boom.aim(
                seat + plan.direction * 0.05,
                low + max(lead_in - low, 0.0) * min(left / RUN_UP, 1.0),
                _CREEP,
                plan.direction,
            )
            misfit = head.jaws.misfit(tree)
            stalled = stalled + TICK if boom.is_stalled() else 0.0
            if stalled > 0.6 or (
                misfit is not None and misfit < _SEATED and self._machine.head_body.position.z < low + 0.06
            ):
                break
            yield
        hands.rest_crane()
        hands.set(grip=True)
        yield
        yield from wait(2.0, lambda: head.jaws.has_arrived)
        return head.tree if head.gripped else None

    def back_off(self, plan: FellingPlan) -> Task[None]:
        """Open the jaws, and take the head up and away from the stem."""
        boom = self._boom
        self._hands.set(grip=False, saw=False, tilt_down=False)
        yield from wait(0.6)
        place = boom.head - plan.direction * (RUN_UP + 0.3)
        for _ in ticks(4.0):
            if boom.aim(place, boom.ground(place, boom.head) + TRAVEL_HEIGHT, 0.6) < 0.3:
                break
            yield
        self._hands.rest_crane()

    def fell(self, tree: Tree) -> Task[bool]:
        """Saw it off and let it fall. Returns False if the saw did not get through."""
        hands, head = self._hands, self._head
        hands.activity = "felling"
        if not (yield from self._saw(head.figures.felling_rate)):
            return False
        hands.set(tilt_down=True)
        resting = 0.0
        for tick in ticks(15.0):
            body = self._forest.engine.bodies[tree.body]
            slow = norm(across(body.spin, self._axis(tree))) < (3 * _STILL if self._axis(tree).z < _DOWN else _STILL)
            resting = resting + TICK if slow and tick * TICK > 1.5 else 0.0
            if resting > (0.3 if self._axis(tree).z < _DOWN else 1.5) or not head.carrying:
                break
            yield
        return True

    def work_up(self, tree: Tree, plan: FellingPlan) -> Task[bool]:
        """Bring it to its place, cut it into logs and drop the top. Returns False if a log was left in it."""
        self._hands.activity = "processing"
        place = plan.workplace
        if self._axis(tree).z > _DOWN:
            yield from self._pull_down(tree)
        yield from self._carry_to(tree, place, 0.0)
        tries = 0
        while self._head.carrying and tries < _FEED_TRIES and (lengths := possible_lengths(tree.form.taper, tree.butt)):
            if (yield from self._feed_to(tree, lengths[0 if tries < 2 else -1], place, 0.4 * tries)):
                tries = 0 if (yield from self._saw(self._head.figures.cross_cut_rate)) else tries + 1
            else:
                tries += 1
                place = yield from self._free_butt(tree, place, tries)
        self._hands.rest_crane()
        self._hands.set(grip=False)
        yield from wait(0.7)
        self._hands.set(tilt_down=False)
        return not possible_lengths(tree.form.taper, tree.butt)

    def _grip_height(self, place: complex, direction: complex) -> float:
        ground = self._boom.ground(*(place + direction * corner for corner in _FOOTPRINT))
        return ground + _STUMP - self._head.figures.saw_height

    def _axis(self, tree: Tree) -> Vec3:
        return self._forest.engine.bodies[tree.body].rotation @ Z_AXIS

    def _saw(self, rate: float) -> Task[bool]:
        head, cuts = self._head, self._head.cuts
        self._hands.set(feed=0.0)
        yield from wait(_REACTION)
        self._hands.set(saw=True)
        cut = yield from wait(
            2.0 + math.pi / 4 * head.figures.max_diameter**2 / rate, lambda: head.cuts > cuts or not head.gripped
        )
        self._hands.set(saw=False)
        yield
        return cut and head.cuts > cuts

    def _pace(self, tree: Tree) -> float:
        return clamp(0.7 * math.sqrt(_EASY_LOAD / tree.mass), 0.25, 0.7)

    def _pull_down(self, tree: Tree) -> Task[None]:
        """A hung-up tree comes down when its butt is lifted and drawn away from the trees that hold it."""
        self._hands.activity = "freeing a hung-up tree"
        boom, axis = self._boom, self._axis(tree)
        lean = complex(axis.x, axis.y)
        away = boom.head - 3.0 * lean / max(abs(lean), 1e-6) - boom.base
        place = boom.base + away / abs(away) * clamp(abs(away), 3.2, abs(boom.head - boom.base) + 0.5)
        for _ in ticks(8.0):
            left = boom.aim(place, boom.ground(boom.head) + _WORK_HEIGHT, self._pace(tree))
            if self._axis(tree).z < _DOWN or left < 0.3 or not self._head.carrying:
                break
            yield
        self._hands.activity = "processing"

    def _work_height(self, tree: Tree, length: float) -> float:
        """High enough for the butt to clear the ground when `length` has been fed."""
        boom, axis = self._boom, self._axis(tree)
        head, behind = boom.head, length + 0.7
        under_head = boom.ground(head)
        for_butt = (
            boom.ground(head - complex(axis.x, axis.y) * behind) + _BUTT_CLEARANCE + axis.z * behind + tree.form.dbh
        )
        return clamp(for_butt, under_head + _WORK_HEIGHT + tree.form.dbh / 2, under_head + _HIGHEST_WORK)

    def _carry_to(self, tree: Tree, place: complex, extra_height: float) -> Task[None]:
        machine, boom = self._machine, self._boom
        nearest, waited = math.inf, 0.0
        while waited < 1.5 and self._head.carrying:
            height = self._work_height(tree, 0.0) + extra_height
            lifted = machine.head_body.position.z > height - 0.5 or waited > 0.7
            left = boom.aim(place, height, self._pace(tree)) if lifted else math.inf
            if not lifted:
                boom.aim(flat(machine.tip.position), height, self._pace(tree))
            if left < 0.6:
                break
            nearest, waited = (left, 0.0) if left < nearest - 0.1 else (nearest, waited + TICK)
            yield

    def _feed_to(self, tree: Tree, length: float, place: complex, extra_height: float) -> Task[bool]:
        """Returns False if the stem jams."""
        head, hands = self._head, self._hands
        hands.set(feed=_FEED_PACE, length=length)
        nearest, waited = math.inf, 0.0
        while head.carrying and waited < 1.5:
            left = abs(length - head.fed_length)
            if left < _LENGTH_TOLERANCE and abs(head.feed_speed) < 0.05:
                hands.rest_crane()
                return True
            self._boom.aim(place, self._work_height(tree, head.fed_length + 1.0) + extra_height, 0.3)
            nearest, waited = (left, 0.0) if left < 0.98 * nearest else (nearest, waited + TICK)
            yield
        hands.set(feed=0.0)
        return False

    def _free_butt(self, tree: Tree, place: complex, tries: int) -> Task[complex]:
        """Feed back, and take the head a little higher and to one side. Returns the new place."""
        boom, axis = self._boom, self._axis(tree)
        self._hands.set(feed=-0.3)
        yield from wait(1.2, lambda: self._head.fed_length < 0.2)
        self._hands.set(feed=0.0)
        aside = place + 1j * complex(axis.x, axis.y) * _SIDESTEP * (-tries if tries % 2 else tries) - boom.base
        place = boom.base + aside / abs(aside) * clamp(abs(aside), 3.5, abs(place - boom.base))
        yield from self._carry_to(tree, place, 0.4 * tries)
        return place

"""Setting the head on a standing tree, and felling it."""

import math

from worksite.forest.plane import flat
from worksite.forest.stem import Stem
from worksite.geometry.vectors import across, norm
from worksite.machines.vehicle import Vehicle
from worksite.operators.boom import TRAVEL_HEIGHT, Boom
from worksite.operators.felling_plan import RUN_UP
from worksite.operators.hands import TICK, Hands, Patience, Task, ticks, wait

_MOST_GLANCES = 5
_STUMP = 0.12  # m from the highest ground under the head to the saw
_FOOTPRINT = (0.3 + 0.3j, 0.3 - 0.3j, -0.25 + 0.3j, -0.25 - 0.3j, 0.55)  # m, ahead and left of the head's pivot
_BAR_END, _BAR_CLEARANCE = 0.15 + 0.2j, 0.09  # m past the stem and to each side; and m over the ground there
_THICK_BUTT = 0.06  # m above where the stem first fits the head
_HOVER = 0.1  # m above the grip's height, at the start of the run-up
_NEAR = 0.3  # m
_CREEP = 0.25  # of full lever, over the last stretch to the stem
_PRESS = 0.05  # m past the seat, at which to aim
_ASTRAY = 0.5  # m from its seat
_SEATED, _LOW_ENOUGH = 0.12, 0.06  # m
_SEATING_TIME, _STALL_TIME, _JAW_TIME, _BACKING_TIME = 5.0, 0.6, 2.0, 4.0  # s, the first at the crane's full pace
_SAW_SLACK = 2.0  # s beyond what the thickest stem takes
_SLOW_START, _LONGEST_FALL = 1.5, 15.0  # s
_LYING_SPIN, _LYING_TIME = 0.18, 0.3  # rad/s and s, below and after which a fallen tree has stopped
_HUNG_SPIN, _HUNG_TIME = 0.06, 1.5  # the same for one that is not down


class Felling:
    def __init__(self, harvester: Vehicle, hands: Hands, boom: Boom) -> None:
        self._machine, self._head, self._hands, self._boom = harvester, harvester.head, hands, boom

    def look_along(self, tree: Stem, direction: complex) -> Task[None]:
        """Before the cut, a glance at each standing tree that its crown would brush as it falls."""
        forest = self._machine.forest
        seen = (forest.places[forest.timber_near(flat(tree.base), tree.form.height)] - flat(tree.base)) / direction
        for _ in range(min(int(((seen.real > 0) & (abs(seen.imag) < tree.form.crown_radius)).sum()), _MOST_GLANCES)):
            yield from self._hands.react()

    def grip(self, tree: Stem, direction: complex, higher: float = 0.0) -> Task[Stem | None]:
        """Returns the tree that the jaws have shut on, which in a clump may be another. `higher` is in m."""
        hands, head = self._hands, self._head
        hands.activity = "reaching"
        hands.set(grip=False, tilt_down=False, saw=False, feed=0.0)
        yield from self._seat_head(tree, direction, higher)
        hands.rest_crane()
        yield from hands.react()
        if self._boom.is_among_trees and head.misfit(tree) > _ASTRAY:
            return None  # The jaws might shut on a tree that stays.
        hands.set(grip=True)
        yield
        yield from wait(_JAW_TIME, lambda: head.row.has_arrived)
        return head.stem if head.row.is_gripped else None

    def back_off(self, direction: complex) -> Task[None]:
        """Open the jaws, and take the head up and away from the stem."""
        boom = self._boom
        yield from open_jaws(self._machine, self._hands)
        place = boom.head - direction * (RUN_UP + _NEAR)
        yield from wait(_BACKING_TIME, lambda: boom.aim(place, boom.ground(place, boom.head) + TRAVEL_HEIGHT) < _NEAR)
        self._hands.rest_crane()

    def fell(self, tree: Stem) -> Task[bool]:
        """Saw it off and let it fall. Returns False if the saw did not get through."""
        self._hands.activity = "felling"
        if not (yield from saw(self._machine, self._hands)):
            return False
        yield from self.bring_down(tree)
        return True

    def bring_down(self, tree: Stem) -> Task[None]:
        """Tilt a tree that is off its stump, and wait until it lies or hangs still."""
        self._hands.set(tilt_down=True)
        yield from wait(_SLOW_START)
        resting = 0.0
        for _ in ticks(_LONGEST_FALL):
            spin, time = (_LYING_SPIN, _LYING_TIME) if tree.is_down else (_HUNG_SPIN, _HUNG_TIME)
            resting = resting + TICK if self._head.carrying and norm(across(tree.body.spin, tree.axis)) < spin else 0.0
            if resting > time or not self._head.carrying:
                break
            yield

    def _seat_head(self, tree: Stem, direction: complex, higher: float) -> Task[None]:
        boom, patience = self._boom, Patience(_STALL_TIME + self._hands.skill.reaction_time)
        seat = flat(tree.base) - direction * (self._head.figures.face + self._head.row.packed + tree.form.dbh / 2)
        start = seat - direction * RUN_UP
        low = self._grip_height(tree, seat, direction) + higher
        drop = max(self._grip_height(tree, start, direction) - low, 0.0)
        yield from boom.go_to(start, low + drop + _HOVER, direction, within=_NEAR)
        for _ in ticks(_SEATING_TIME / self._hands.skill.crane_pace):
            height = low + drop * min(abs(boom.head - seat) / RUN_UP, 1.0)
            boom.aim(seat + direction * _PRESS, height, _CREEP, direction)
            seated = self._head.misfit(tree) < _SEATED and self._machine.tool_body.position.z < low + _LOW_ENOUGH
            if seated or not patience.tick(not boom.is_stalled()):
                return
            yield

    def _grip_height(self, tree: Stem, place: complex, direction: complex) -> float:
        """Of the head's pivot: as low as the ground and the thickness of the butt allow."""
        figures = self._head.figures
        ground = self._boom.ground(*(place + direction * corner for corner in _FOOTPRINT))
        bar_end = flat(tree.base) + direction * (tree.form.taper.diameter(_STUMP) / 2 + _BAR_END.real)
        under_bar = self._boom.ground(*(bar_end + 1j * direction * side * _BAR_END.imag for side in (-1, 1)))
        thin_enough = tree.base.z + tree.form.taper.height_at(figures.max_diameter) + _THICK_BUTT
        return max(ground + _STUMP, under_bar + _BAR_CLEARANCE, thin_enough) - figures.saw_height


def saw(harvester: Vehicle, hands: Hands, by_rote: bool = False) -> Task[bool]:
    """Make one cut, and return whether it went through. One made `by_rote` is foreseen, and needs no reaction."""
    head, cuts = harvester.head, harvester.head.row.cuts
    longest = math.pi / 4 * head.figures.max_diameter**2 / min(head.figures.felling_rate, head.figures.cross_cut_rate)
    longest /= 1 - head.row.bluntness
    hands.set(feed=0.0)
    yield from () if by_rote else hands.react()
    hands.set(saw=True)
    yield from wait(longest + _SAW_SLACK, lambda: head.row.cuts > cuts or not head.row.is_gripped)
    hands.set(saw=False)
    yield from wait(TICK) if by_rote else hands.react()
    return head.row.cuts > cuts


def open_jaws(harvester: Vehicle, hands: Hands) -> Task[None]:
    hands.set(grip=False)
    yield from hands.react()
    yield from wait(_JAW_TIME, lambda: harvester.head.row.has_arrived)

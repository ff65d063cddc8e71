"""Bringing a felled tree down and in, and cutting it into logs."""

import math

import numpy as np

from worksite.forest.lengths import OVERRUN
from worksite.forest.plane import Points, direction_of, flat
from worksite.forest.stem import Stem
from worksite.geometry.vectors import clamp
from worksite.machines.vehicle import Vehicle
from worksite.operators.boom import Boom
from worksite.operators.felling import open_jaws, saw
from worksite.operators.hands import Hands, Patience, Task, ticks, wait
from worksite.operators.piles import Piles
from worksite.operators.sparing import staying_near, with_room_to_feed

_NO_LANE = np.empty(0, complex)
_EASY_LOAD = 200.0  # kg. A heavier stem is swung and fed with no more kinetic energy than this one,
_GENTLEST = 0.4  # down to this share of the operator's pace.
_SLOWEST = 0.35  # of the crane's speed, while feeding
_NEAREST = 3.3  # m of reach
_PATIENCE = 1.5  # s

_PULL, _PULLING_TIME = 3.0, 8.0  # m and s, for the butt of a hung-up tree
_NEAR, _FEEDING_FROM = 0.5, 1.1  # m; the rest of the way from the second is gone while the first log is fed
_HEADWAY = 0.1  # m
_LIFTING_TIME = 0.7  # s to get the butt off its stump before moving it

_WORK_HEIGHT, _HIGHEST_WORK = 1.6, 4.5  # m from the ground to the head's pivot
_BUTT_CLEARANCE = 0.7  # m
_LOOK_AHEAD = 1.0  # m of feeding
_SAWLOG, _GLANCE = 0.15, 2.5  # m of top diameter, and of length that one glance takes in
_OVER_PILE = 0.2  # of the distance between piles

_LINE_UPS, _LINED_UP, _BUTT_STOPS = 2, 0.25, 1.3  # tries; m from the place; m short of a tree that feeding is stopped
_NUDGE = 0.06  # of full feed, at which a butt that cannot be got clear of a tree is eased past it
_TILTING_ROOM, _CLEARING_TIME = 1.7, 8.0  # m and s
_FEED_HEADWAY = 0.02  # of what is left to feed
_AT_LENGTH = OVERRUN / 4  # m from the middle of the cutting window
_STOPPED = 0.05  # m/s
_FEED_TRIES, _TRIES_AT_FULL_LENGTH, _CAREFUL_TRIES = 5, 2, 4
_BACK_FEED, _BACK_FEED_TIME, _BACKED = -0.3, 1.2, 0.2  # lever, s, and m still past the saw
_STALLED, _STALL_TIME = 0.3, 0.3  # of the rollers' speed, and s
_RUNS, _RUN_UP, _RUN_TIME = 6, 0.8, 1.0  # at one whorl, m, and s
_SIDESTEP, _RAISE = 0.7, 0.4  # m more for each try


def _care_for(tree: Stem) -> float:
    return clamp(math.sqrt(_EASY_LOAD / tree.mass), _GENTLEST, 1.0)


def _first(lengths: list[float]) -> float:
    return lengths[0]


class Processing:
    def __init__(self, harvester: Vehicle, hands: Hands, boom: Boom) -> None:
        self._machine, self._head, self._hands, self._boom = harvester, harvester.head, hands, boom

    def work_up(self, tree: Stem, place: complex, lane: Points = _NO_LANE) -> Task[bool | None]:
        """Bring it to a place, cut it into logs and drop the top. False if it jammed, and None if it fell out."""
        if not tree.is_down:
            self._hands.activity = "freeing a hung-up tree"
            yield from self._pull_down(tree)
        self._hands.activity = "processing"
        yield from self._carry_to(tree, place, 0.0)
        tries, piles = 0, Piles(self._machine, tree, place, lane)
        while self._head.carrying and tries < _FEED_TRIES and (lengths := self._head.lengths()):
            choose = _first if tries < _TRIES_AT_FULL_LENGTH else min
            pile = place + piles.next_place()
            is_careful = self._boom.is_among_trees or self._boom.fending.room_for_butt() < choose(lengths)
            if is_careful := is_careful and tries < _CAREFUL_TRIES:
                pile = yield from self._line_up(tree, pile, choose(lengths))
            if (yield from self._feed_to(tree, choose(lengths), pile, _RAISE * tries, is_careful)):
                if (better := self._head.lengths()) and choose(better) == choose(lengths):  # now that it is measured
                    yield from self._bring_over(tree, pile, _OVER_PILE * piles.width)
                    tries = 0 if (yield from self._cross_cut()) else tries + 1
            else:
                tries += 1
                place = yield from self._free_butt(tree, place, tries)
        finished = not self._head.lengths() if self._head.carrying else None
        self._hands.rest_crane()
        yield from open_jaws(self._machine, self._hands)
        yield from self._draw_clear()
        self._hands.set(tilt_down=False)
        return finished

    def _draw_clear(self) -> Task[None]:
        """The head swings as it tilts up, so it is first brought out from between the trees that stay."""
        boom = self._boom
        for _ in ticks(_CLEARING_TIME):
            if not len(staying_near(self._machine.forest, boom.head, _TILTING_ROOM)[0]):
                break
            boom.fold()
            yield
        self._hands.rest_crane()

    def _pace(self, tree: Stem) -> float:
        return self._hands.skill.crane_pace * _care_for(tree)

    def _no_further_out(self, place: complex, than: complex) -> complex:
        base = self._boom.base
        return base + direction_of(place - base) * clamp(abs(place - base), _NEAREST, max(abs(than - base), _NEAREST))

    def _pull_down(self, tree: Stem) -> Task[None]:
        """A hung-up tree comes down when its butt is lifted and drawn away from the trees that hold it."""
        boom = self._boom
        place = self._no_further_out(boom.head - _PULL * direction_of(flat(tree.axis)), boom.head)
        for _ in ticks(_PULLING_TIME):
            left = boom.aim(place, boom.ground(boom.head) + _WORK_HEIGHT, self._pace(tree))
            if tree.is_down or left < _NEAR or not self._head.carrying:
                return
            yield

    def _work_height(self, tree: Stem, length: float) -> float:
        """High enough for the butt to clear the ground when `length` has been fed."""
        boom, axis, behind = self._boom, tree.axis, length - self._head.figures.saw_height
        under_head, under_butt = boom.ground(head := boom.head), boom.ground(head - flat(axis) * behind)
        for_butt = under_butt + _BUTT_CLEARANCE + axis.z * behind + tree.form.dbh
        return clamp(for_butt, under_head + _WORK_HEIGHT + tree.form.dbh / 2, under_head + _HIGHEST_WORK)

    def _carry_to(self, tree: Stem, place: complex, extra_height: float) -> Task[None]:
        boom, pace, patience = self._boom, self._pace(tree), Patience(_PATIENCE)
        over_stump, height = flat(self._machine.tip.position), self._work_height(tree, 0.0) + extra_height
        yield from wait(_LIFTING_TIME, lambda: boom.aim(over_stump, height, pace) < _NEAR)
        while self._head.carrying:
            left = boom.aim(place, self._work_height(tree, 0.0) + extra_height, pace)
            if left < _FEEDING_FROM or not patience.closing(left, _HEADWAY):
                return
            yield

    def _line_up(self, tree: Stem, pile: complex, length: float) -> Task[complex]:
        """Among trees, the butt is pointed at a gap before it is fed. Returns where to keep the head."""
        for _ in range(_LINE_UPS):
            pile = with_room_to_feed(self._machine, tree, pile, length)
            yield from self._bring_over(tree, pile, _LINED_UP, 2 * _PATIENCE)
            if self._boom.fending.room_for_butt() > length - self._head.row.fed_length:
                break
        return pile if abs(pile - self._boom.head) < _NEAR else flat(self._machine.tip.position)

    def _feed_to(self, tree: Stem, length: float, place: complex, extra_height: float, is_careful: bool) -> Task[bool]:
        """Returns False if the stem jams or, if the operator is careful, would be fed into a tree."""
        head, hands, aim, patience = self._head, self._hands, length + OVERRUN / 2, Patience(_PATIENCE)
        hands.set(feed=hands.skill.feed_pace * _care_for(tree), length=aim)
        stall, runs, furthest = Patience(_STALL_TIME), 0, 0.0
        while head.carrying and patience.closing(left := abs(aim - head.row.fed_length), _FEED_HEADWAY * left):
            if left < _AT_LENGTH and abs(head.row.feed_speed) < _STOPPED:
                hands.rest_crane()
                return True
            is_barred = aim > head.row.fed_length
            if is_barred := is_barred and self._boom.fending.room_for_butt() < min(_BUTT_STOPS, left):
                if is_careful:
                    break
                hands.set(feed=_NUDGE)
            is_stalled = head.row.feed_speed < _STALLED * head.row.rolling and head.row.rolling > _STOPPED
            if head.row.fed_length > furthest + _HEADWAY:
                runs, furthest = 0, head.row.fed_length
            if not stall.tick(is_barred or not is_stalled) and runs < _RUNS:
                yield from self._back_for_a_run()
                hands.set(feed=1.0, length=aim + _RUN_UP * (left < _RUN_UP))
                yield from wait(_RUN_TIME, lambda: head.row.fed_length > aim - _RUN_UP / 2 and head.row.feed_speed > 0)
                hands.set(length=aim)
                stall, patience, runs = Patience(_STALL_TIME), Patience(_PATIENCE), runs + 1
            if hands.controls["feed"] == _NUDGE and not is_barred:
                hands.set(feed=hands.skill.feed_pace * _care_for(tree))
            self._boom.aim(place, self._work_height(tree, head.row.fed_length + _LOOK_AHEAD) + extra_height, _SLOWEST)
            yield
        hands.set(feed=0.0)
        return False

    def _bring_over(self, tree: Stem, pile: complex, within: float, waiting: float = _PATIENCE) -> Task[None]:
        """A log is not sawn until it is over its own pile."""
        boom, patience, height = self._boom, Patience(waiting), self._machine.tool_body.position.z
        while (left := abs(flat(self._machine.tip.position) - pile)) > within:
            if not patience.closing(left, _HEADWAY):
                break
            boom.aim(pile, height, self._pace(tree))
            yield
        self._hands.rest_crane()

    def _cross_cut(self) -> Task[bool]:
        """Pulpwood is cut by rote. A sawlog is first looked over for rot and crook, which the head cannot measure."""
        is_sawlog = self._head.row.diameter >= _SAWLOG
        for _ in range(math.ceil(self._head.row.fed_length / _GLANCE) if is_sawlog else 0):
            yield from self._hands.react()
        return (yield from saw(self._machine, self._hands, by_rote=not is_sawlog))

    def _back_for_a_run(self) -> Task[None]:
        """At a whorl that has stopped the feed."""
        back = self._head.row.fed_length - _RUN_UP
        self._hands.rest_crane()
        self._hands.set(feed=-self._hands.skill.feed_pace)
        yield from wait(_BACK_FEED_TIME, lambda: self._head.row.fed_length < back + _BACKED)

    def _free_butt(self, tree: Stem, place: complex, tries: int) -> Task[complex]:
        """Feed back, and take the head a little higher and to one side. Returns the new place."""
        self._hands.set(feed=_BACK_FEED)
        yield from wait(_BACK_FEED_TIME, lambda: self._head.row.fed_length < _BACKED)
        self._hands.set(feed=0.0)
        place = self._no_further_out(place + 1j * flat(tree.axis) * _SIDESTEP * (-tries if tries % 2 else tries), place)
        yield from self._carry_to(tree, place, _RAISE * tries)
        return place

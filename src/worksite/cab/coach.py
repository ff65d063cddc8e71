"""The next thing for a newcomer to do. It names the step, and the page words it with the driver's own keys."""

import cmath
import math
from typing import NamedTuple

import numpy as np

from worksite.cab.crane_moves import next_move
from worksite.cab.feed_stalls import FeedStalls
from worksite.cab.reaction import Reaction
from worksite.forest.forest import Forest
from worksite.forest.plane import direction_of, facing, flat
from worksite.forest.stem import Stem
from worksite.geometry.vectors import Vec3
from worksite.machines.part import Controls
from worksite.machines.vehicle import Vehicle
from worksite.operators.limits import beyond_limits
from worksite.scoring.scorer import Scorer

_NEAREST, _FURTHEST = 3.4, 7.5  # m from the pillar, for a tree to be taken
_FOLDED, _DRAWN_IN = 4.0, 5.5  # m of reach, within which the head is safe as the machine backs, and drives on
_AHEAD = 0.45  # rad, within which a tree is driven straight at
_ABEAM = 1.7  # rad, beyond which it is behind
_TURNING_COST = 5.0  # m for each radian that a tree lies to the side
_LOYALTY = 1.5  # m by which another tree must be handier than the one in mind
_POINTS = 8  # along a log
_STEPS_PER_CHOICE = 50
_ASIDE = 0.17  # m that the head may be off the line to the stem
_TWIST, _AIMED = 0.3, 0.13  # rad that the head may be turned from the crane's line, and from a felling direction
_ROUGHLY = 0.22  # rad, the latter once it is at the stem
_CLEAR = 0.5  # m short of the stem, from where the head can swing freely
_CLOSE, _PAST = 1.0, 0.25  # m: from the stem, for the head to be aimed and lowered; and beyond it, to be pulled in
_WELL_ASIDE = 2 * _ASIDE  # m off the line, from where it must pull in before it swings
_LOWEST_SAW, _HIGHEST_SAW = 0.15, 0.3  # m over the ground
_DELICATE, _NEARLY_DOWN, _NEARLY_AIMED = 1.6, 1.4, 0.6  # m, m of the saw's height and rad, from where moves are gentle
_SINKING = 1.2  # m/s, of a head that is lowered at a key's full pace
_PRESSING = 0.12  # the crane's load, below which the head rests on something and gets no lower
_UPRIGHT = 0.15  # rad
_WORK_HEIGHT = 1.2  # m, of the head over the ground
_HALF_MACHINE = 2.0  # m round its frames' middles, into which no log should be fed
_MAKING_ROOM = 10.0  # s
_STEADY = 0.5  # the tipping margin, below which a stem is not taken further out
_WINDOW = 0.03  # m over the length


class Advice(NamedTuple):
    step: str
    tree: Stem | None = None  # the standing one that it is about
    gently: bool = False


class Coach:
    def __init__(self, harvester: Vehicle, forest: Forest, scorer: Scorer, reaction: Reaction) -> None:
        self._machine, self._head, self._forest, self._scorer = harvester, harvester.head, forest, scorer
        self._reaction, self._gently = reaction, False
        self._tree: Stem | None = None
        self._chosen_at, self._last = -1, ""
        self._stalls, self._cramped = FeedStalls(harvester.head), (-1, 0.0)  # a stem that lacks room, and since when
        self._is_in_line = False  # with a tree, along the felling direction
        self._direction = scorer.site.tract.layout.felling_direction

    def advise(self, controls: Controls, length: float) -> Advice:
        """`length` is that of the next log, or 0."""
        head = self._head
        if head.stem is not None:
            return Advice("fell" if head.stem.is_standing else self._with_stem(head.stem, controls, length))
        if controls["grip"]:
            return Advice("open" if head.row.has_arrived else "wait")
        tree = self._choose()
        if tree is None and self._scorer.stems_left:
            return Advice("pick_up")
        if controls["tilt_down"]:
            return Advice("tilt_up")
        if tree is None:
            return Advice("done")
        step = self._towards(tree)
        self._last, self._gently = step, self._is_delicate(step, tree) or (self._gently and step == self._last)
        return Advice(step, tree, self._gently)

    @property
    def _lead(self) -> Vec3:
        """m that the head moves before the driver follows a new hint."""
        return self._machine.tip.velocity * self._reaction.time

    def _askew(self) -> float:
        """rad that the head will then have to turn left, to face along the felling direction."""
        hanger = self._machine.hanger
        if not self._direction:
            return 0.0
        return cmath.phase(self._direction / facing(hanger)) - hanger.spin.z * self._reaction.time

    def _is_delicate(self, step: str, tree: Stem) -> bool:
        """Whether so little is left of a move that someone at full speed would overshoot."""
        base, head = flat(self._machine.pillar.position), flat(self._machine.tool_body.position + self._lead)
        offset, arm = flat(tree.base) - base, head - base
        is_near = abs(offset - arm) < _DELICATE + _CLOSE
        if step.startswith("slew"):
            return is_near or abs(cmath.phase(offset / arm) * abs(arm)) < _DELICATE
        if step.startswith("aim") and self._direction:
            return abs(self._askew()) < _NEARLY_AIMED
        if step in ("lower", "raise"):
            return self._saw_over(tree) < _NEARLY_DOWN + _SINKING * self._reaction.time
        is_near |= bool(self._direction) and abs(abs(offset) - abs(arm)) < _DELICATE + _CLOSE
        return is_near and step in ("reach", "pull_in", "turn_left", "turn_right")

    def _saw_over(self, tree: Stem) -> float:
        """m over the ground. Close to the tree, that is the height of the stump."""
        head = self._machine.tool_body.position
        ground = float(self._forest.terrain.height_at(head.x, head.y))
        is_close = abs(flat(tree.base) - flat(head)) < _CLOSE + _CLEAR
        return head.z + self._head.figures.saw_height - (max(ground, tree.base.z) if is_close else ground)

    def _with_stem(self, tree: Stem, controls: Controls, length: float) -> str:
        head, position = self._head, self._machine.tool_body.position
        if not length:
            return "drop" if head.carrying else "wait"
        if not tree.is_down:
            return "falling" if controls["tilt_down"] else "tilt_down"
        if remedy := self._stalls.advise(bool(controls["length"]), self._forest.engine.steps * self._forest.engine.dt):
            return remedy
        if controls["length"]:
            return "feeding"
        if 0 <= head.row.fed_length - length <= _WINDOW:
            return "cut"
        low = position.z - float(self._forest.terrain.height_at(position.x, position.y)) < _WORK_HEIGHT
        return "lift_stem" if low else "make_room" if self._lacks_room(tree, length) else "feed"

    def _lacks_room(self, tree: Stem, length: float) -> bool:
        """Whether the log would be fed into the machine, until reaching out has been tried for long enough."""
        machine, now = self._machine, self._forest.engine.steps * self._forest.engine.dt
        head, base = flat(machine.tool_body.position), flat(machine.pillar.position)
        way = head - direction_of(flat(tree.axis)) * np.linspace(0.0, length, _POINTS)
        frames = np.array([base, flat(machine.front.centre), flat(machine.rear.centre)])
        if np.abs(way[:, None] - frames).min() > _HALF_MACHINE or abs(head - base) > _FURTHEST:
            return False
        if machine.tipping_margin < _STEADY:
            return False
        if self._cramped[0] != tree.number:
            self._cramped = tree.number, now
        return now < self._cramped[1] + _MAKING_ROOM

    def _towards(self, tree: Stem) -> str:
        machine, figures = self._machine, self._head.figures
        base, head = flat(machine.pillar.position), machine.tool_body.position + self._lead
        offset = flat(tree.base) - base
        bearing, arm = cmath.phase(offset / facing(machine.front)), flat(head) - base
        inside = max(abs(offset) - _CLOSE - _CLEAR, _NEAREST)
        saw, is_close = self._saw_over(tree), abs(offset - arm) < _CLOSE
        askew = self._askew()
        is_high = saw + min(self._lead.z, 0.0) > _HIGHEST_SAW and machine.crane_load > _PRESSING
        if self._head.misfit(tree) < math.inf and self._head.tilt < _UPRIGHT and abs(askew) <= _ROUGHLY:
            return "lower" if is_high else "raise" if saw < _LOWEST_SAW else "grip"
        if abs(bearing) > _ABEAM or abs(offset) < _NEAREST:
            return "pull_in" if abs(arm) > _FOLDED else "reverse"
        if abs(offset) > _FURTHEST:
            if abs(arm) > _DRAWN_IN:
                return "pull_in"
            return "drive" if abs(bearing) < _AHEAD else "steer_left" if bearing > 0 else "steer_right"
        ahead = (offset - arm) / direction_of(self._direction or 1)
        if self._direction and ahead.real < figures.face + min(abs(ahead.imag), _PAST) and abs(arm) > inside:
            return "pull_in"  # It has to pass the stem.
        if is_close and abs(askew) > _ROUGHLY and abs(arm) > _NEAREST:
            return "pull_in"  # The stem keeps it from turning.
        slack = _ROUGHLY if is_close else _AIMED
        if abs(askew) > (slack / 2 if self._last.startswith("aim") else slack):
            return "aim_left" if askew > 0 else "aim_right"
        if self._direction:
            return "raise" if saw < _LOWEST_SAW else self._from_behind(tree, direction_of(self._direction), is_high)
        if abs(twist := cmath.phase(arm / facing(machine.hanger))) > _TWIST:
            return "pull_in" if is_close and abs(arm) > _NEAREST else "turn_left" if twist > 0 else "turn_right"
        stem = (flat(tree.base) - flat(head)) / facing(machine.hanger)  # ahead of the head, and to its left
        aside, short = cmath.phase(offset / arm) * abs(arm), abs(offset) - abs(arm) - figures.face - tree.form.dbh / 2
        if abs(short) < _CLOSE and stem.real > 0:
            aside = stem.imag
        if short < -_PAST or (abs(aside) > _WELL_ASIDE and short < _CLEAR):
            return "pull_in"
        if saw < _LOWEST_SAW:
            return "raise"
        if abs(aside) > _ASIDE * max(short, 1.0):
            return "slew_left" if aside > 0 else "slew_right"
        return "lower" if is_high and short < _CLOSE else "reach"

    def _from_behind(self, tree: Stem, direction: complex, is_high: bool) -> str:
        """The head comes at the stem along the felling direction, whichever way the crane lies."""
        lead = flat(self._lead)
        stem = (flat(tree.base) - flat(self._machine.tool_body.position) - lead) / direction
        seated = self._head.figures.face + tree.form.dbh / 2
        slack = _ASIDE + _TWIST * max(stem.real - seated - _CLEAR, 0.0) + _ASIDE * self._is_in_line
        is_in_line = self._is_in_line = abs(stem.imag) < slack and stem.real > 0
        if is_in_line and is_high and stem.real < seated + _CLOSE:
            return "lower"
        place = flat(tree.base) - direction * (max(stem.real - _CLEAR, seated) if is_in_line else seated + _CLOSE)
        step, base = next_move(self._machine, place - lead, 0.0, self._last)[0], flat(self._machine.pillar.position)
        arm = flat(self._machine.tool_body.position) + lead - base
        reached = base + direction_of(arm) * abs(place - base)
        if step == "reach" and not is_in_line and ((flat(tree.base) - reached) / direction).real < seated + _CLEAR:
            return "slew_left" if cmath.phase((place - base) / arm) > 0 else "slew_right"  # It has to pass the stem.
        return step

    def _choose(self) -> Stem | None:
        """The handiest tree that the machine can take. It thinks again about twice a second."""
        forest, machine, tree = self._forest, self._machine, self._tree
        moment = forest.engine.steps // _STEPS_PER_CHOICE
        if moment == self._chosen_at and (tree is None or forest.standing[tree.tree]):
            return tree
        self._chosen_at, self._tree = moment, None
        ahead = (forest.places - flat(machine.pillar.position)) / direction_of(facing(machine.front))
        costs = np.abs(forest.places - flat(machine.tool_body.position)) + _TURNING_COST * np.abs(np.angle(ahead)) ** 2
        costs[~(forest.standing & forest.wanted)] = np.inf
        if tree is not None:
            costs[tree.tree] -= _LOYALTY
        waiting = np.flatnonzero(costs < np.inf)
        for index in waiting[np.argsort(costs[waiting])]:
            if not beyond_limits(forest.trees[index], machine):
                self._tree = forest.trees[index]
                break
        return self._tree

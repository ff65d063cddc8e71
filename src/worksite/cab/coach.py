"""The next thing for a newcomer to do. It names the step, and the page words it with the driver's own keys."""

import cmath
import math
from typing import NamedTuple

import numpy as np

from worksite.forest.forest import Forest
from worksite.forest.plane import direction_of, facing, flat
from worksite.forest.stem import Stem
from worksite.machines.part import Controls
from worksite.machines.vehicle import Vehicle
from worksite.operators.limits import beyond_limits
from worksite.scoring.scorer import Scorer

_NEAREST, _FURTHEST = 3.4, 7.5  # m from the pillar, for a tree to be taken
_AHEAD = 0.45  # rad, within which a tree is driven straight at
_ABEAM = 1.7  # rad, beyond which it is behind
_TURNING_COST = 5.0  # m for each radian that a tree lies to the side
_LOYALTY = 1.5  # m by which another tree must be handier than the one in mind
_CANDIDATES = 8
_STEPS_PER_CHOICE = 50
_ASIDE = 0.17  # m that the head may be off the line to the stem
_TWIST = 0.3  # rad
_CLEAR = 0.5  # m short of the stem, from where the head can swing freely
_CLOSE, _PAST = 1.0, 0.25  # m: from the stem, for the head to be aimed and lowered; and beyond it, to be pulled in
_WELL_ASIDE = 2 * _ASIDE  # m off the line, from where it must pull in before it swings
_LOWEST_SAW, _HIGHEST_SAW = 0.1, 0.5  # m over the ground
_UPRIGHT = 0.15  # rad
_WORK_HEIGHT = 1.2  # m, of the head over the ground
_WINDOW = 0.03  # m over the length


class Advice(NamedTuple):
    step: str
    tree: Stem | None = None  # the standing one that it is about


class Coach:
    def __init__(self, harvester: Vehicle, forest: Forest, scorer: Scorer) -> None:
        self._machine, self._head, self._forest, self._scorer = harvester, harvester.head, forest, scorer
        self._tree: Stem | None = None
        self._chosen_at = -1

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
        return Advice("done") if tree is None else Advice(self._towards(tree), tree)

    def _with_stem(self, tree: Stem, controls: Controls, length: float) -> str:
        head, position = self._head, self._machine.tool_body.position
        if not length:
            return "drop" if head.carrying else "wait"
        if not tree.is_down:
            return "falling" if controls["tilt_down"] else "tilt_down"
        if controls["length"]:
            return "feeding"
        if 0 <= head.row.fed_length - length <= _WINDOW:
            return "cut"
        low = position.z - float(self._forest.terrain.height_at(position.x, position.y)) < _WORK_HEIGHT
        return "lift_stem" if low else "feed"

    def _towards(self, tree: Stem) -> str:
        machine, figures = self._machine, self._head.figures
        base, head = flat(machine.pillar.position), machine.tool_body.position
        offset = flat(tree.base) - base
        bearing, arm = cmath.phase(offset / facing(machine.front)), flat(head) - base
        saw = head.z + figures.saw_height - float(self._forest.terrain.height_at(head.x, head.y))
        if self._head.misfit(tree) < math.inf and self._head.tilt < _UPRIGHT:
            return "lower" if saw > _HIGHEST_SAW else "grip"
        if abs(bearing) > _ABEAM or abs(offset) < _NEAREST:
            return "reverse"
        if abs(offset) > _FURTHEST:
            return "drive" if abs(bearing) < _AHEAD else "steer_left" if bearing > 0 else "steer_right"
        if abs(twist := cmath.phase(arm / facing(machine.hanger))) > _TWIST:
            return "turn_left" if twist > 0 else "turn_right"
        stem = (flat(tree.base) - flat(head)) / facing(machine.hanger)  # ahead of the head, and to its left
        aside, short = cmath.phase(offset / arm) * abs(arm), abs(offset) - abs(arm) - figures.face - tree.form.dbh / 2
        if abs(short) < _CLOSE and stem.real > 0:
            aside = stem.imag
        if short < -_PAST or (abs(aside) > _WELL_ASIDE and short < _CLEAR):
            return "pull_in"
        if saw < _LOWEST_SAW:
            return "raise"
        if abs(aside) > _ASIDE:
            return "slew_left" if aside > 0 else "slew_right"
        return "lower" if saw > _HIGHEST_SAW and short < _CLOSE else "reach"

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
        best = np.argpartition(costs, min(_CANDIDATES, len(costs) - 1))[:_CANDIDATES]
        for index in best[np.argsort(costs[best])].tolist():
            if costs[index] < np.inf and not beyond_limits(forest.trees[index], machine):
                self._tree = forest.trees[index]
                break
        return self._tree

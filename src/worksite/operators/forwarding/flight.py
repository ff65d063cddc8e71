"""The way of one move of the grapple: up before across, round the trees, over the stakes, and across before down."""

import cmath
import math
from typing import NamedTuple

import numpy as np

from worksite.forest.plane import Points, direction_of, facing, flat
from worksite.machines.vehicle import Vehicle
from worksite.operators.forwarding.bundle import TONG_ROOM, Bundle, outline_of
from worksite.operators.forwarding.bunk_view import BunkView
from worksite.operators.forwarding.swings import Swing, trees_near

CLEARANCE = 0.45  # m over the stakes, that it makes for
GAP_LEEWAY = 0.12  # m

_LEAST_CLEARANCE = 0.05  # m, at which it dares to cross them
_HOVER, _GLIDE = 0.35, 0.9  # m over the piles; and m of height for each metre that is still to go
_FOLDED = 1.2  # m over the stakes, at which the main boom stands steeply
_EAGER = 0.1  # m below its height at which it aims
_CLOSE = 1.0  # m from its end, within which a move needs no more height
_SINKING, _SUNK, _APPROACHING = 1.3, 2.0, 3.0  # leeways within which it goes on down, stays down, and has left the bunk
_PATH = np.linspace(0.0, 1.0, 7)

Aim = tuple[complex, float, complex]
"""A place, a height and a heading."""


class Leeway(NamedTuple):
    """How near is near enough."""

    aside: float  # m across the logs
    along: float
    above: float
    askew: float  # rad


ON_PILE = Leeway(0.1, 0.25, 0.15, 0.14)
ONTO_PILE = Leeway(0.13, 0.3, 0.2, 0.14)  # with logs already in the grapple
INTO_BUNK = Leeway(0.25, 0.22, 0.2, 0.06)
OUT_OF_BUNK = Leeway(0.13, 0.14, 0.15, 0.14)
ON_STACK = Leeway(0.4, 0.12, 0.12, 0.08)
ASIDE = Leeway(0.3, 0.5, 0.2, 0.2)
ROUGHLY = Leeway(0.5, 0.6, 0.4, 0.3)


class Target(NamedTuple):
    place: complex
    height: float  # m: z of the grapple's frame
    heading: complex  # either way
    over: float  # m: z of what lies on the way there
    leeway: Leeway
    gap: float | None = None  # m between the points, or None to keep hold


def slew_zero(machine: Vehicle) -> complex:
    """Where the crane points with its slew at 0."""
    return facing(machine.pillar) / cmath.rect(1.0, machine.joint(machine.spec.crane.slew).q)


def way_round(machine: Vehicle, place: complex, heading: complex) -> complex:
    """The heading or its opposite: whichever needs less of the rotator, once the crane has slewed to a place."""
    base = flat(machine.pillar.position)
    slewed = facing(machine.hanger) * direction_of((place - base) / (flat(machine.tool_body.position) - base))
    return heading if (heading / slewed).real >= 0 else -heading


class Flight:
    def __init__(self, machine: Vehicle, target: Target, bundle: Bundle) -> None:
        self._machine, self._target, half_length = machine, target, max(bundle.front, -bundle.back)
        self._heading, self._base = way_round(machine, target.place, target.heading), flat(machine.pillar.position)
        has_trees = len(trees_near(machine, half_length)) > 0
        self._swing = (
            Swing(machine, slew_zero(machine), half_length, target.place, target.heading) if has_trees else None
        )
        self.is_tight = self._is_folding = False  # among trees; and to pass inside of one, with the elbow drawn up
        self._may_turn, self._is_on_headboard, self._sinking_from = True, False, -math.inf

    @property
    def miss(self) -> float:
        """Seen from above, in leeways. A bundle is judged by the tip that it swings under."""
        machine, target, leeway = self._machine, self._target, self._target.leeway
        off = (
            flat((machine.tip if target.gap is None else machine.tool_body).position) - target.place
        ) / target.heading
        twist = abs(cmath.phase((target.heading / facing(machine.hanger)) ** 2)) / 2
        is_unready = target.gap is not None and abs(machine.grapple.row.gap - target.gap) > GAP_LEEWAY
        return max(abs(off.imag) / leeway.aside, abs(off.real) / leeway.along, twist / leeway.askew, 1.5 * is_unready)

    @property
    def may_end(self) -> bool:
        return not self._is_on_headboard

    def aim(self) -> Aim:
        """For now."""
        machine, target, view, miss = self._machine, self._target, BunkView(self._machine), self.miss
        here, outline, zero = flat(machine.tip.position), outline_of(machine), slew_zero(machine)
        turn = cmath.phase((target.place - self._base) / zero) - cmath.phase((here - self._base) / zero)
        local, (place, heading) = view.local_points(outline), self._among_trees(turn)
        spots, lack = local[:, 0] + 1j * local[:, 1], view.top - local[:, 2].min()
        room, height = view.room(spots).min(), machine.tool_body.position.z
        if self._is_folding:
            high = max(float(view.world_point(view.pillar, 0.0, view.top)[2]) + _FOLDED, height + lack + CLEARANCE)
            return self._over_stakes(view, (place, high, heading), lack, room)
        if view.room(view.local(target.place)) < 0:
            self._is_on_headboard = (
                spots.real.max() > view.figures.headboard and lack < CLEARANCE and miss < _APPROACHING
            )
            if self._is_on_headboard and miss < _SINKING:  # The bundle has slid forward since the move was planned.
                self._target = target._replace(place=target.place - view.heading * _EAGER)
            if self._is_on_headboard and lack > -_LEAST_CLEARANCE and room < 0:
                return place - view.heading * TONG_ROOM, height + lack + CLEARANCE, heading
            is_within = (
                np.abs(spots.imag) < view.figures.width / 2
            ).all() and spots.real.max() < view.figures.headboard
            is_between = miss < _SINKING or (lack > 0 and view.room(view.local(here)) < -2 * TONG_ROOM)
            must_cross = self._is_on_headboard or not (is_within or is_between)
        else:
            must_cross = (room < 0 and miss > _APPROACHING) or self._passes_machine(view, here, turn)
        if must_cross:
            return self._over_stakes(view, (place, height + lack + CLEARANCE, heading), lack, room)
        return self._down(place, heading, target.over + _HOVER - outline[:, 2].min(), miss)

    def _among_trees(self, turn: float) -> tuple[complex, complex]:
        """A place and a heading. Where nothing is in the way, the slew does its share of the turning."""
        machine, target, self._is_folding = self._machine, self._target, False
        if self._swing:
            course = self._swing.course(here := flat(machine.tip.position), facing(machine.hanger))
            self.is_tight, self._may_turn = course.is_tight, course.may_turn and not course.is_tight
            if not course.is_end and abs(here - target.place) + abs(turn) > _CLOSE / 2:
                self._is_folding = course.is_inside
                return course.place, course.heading
            self._swing, self._heading = None, way_round(machine, target.place, target.heading)
            if not self._may_turn and (self._heading / course.heading).real < 0:
                self._heading *= -1
        return target.place, self._heading * (cmath.rect(1.0, -turn) if self._may_turn else 1)

    def _passes_machine(self, view: BunkView, here: complex, turn: float) -> bool:
        arm = here - self._base
        radii = abs(arm) + _PATH * (abs(self._target.place - self._base) - abs(arm))
        path: Points = self._base + direction_of(arm) * radii * np.exp(1j * turn * _PATH)
        return bool(view.room(view.local(path)).min() < TONG_ROOM)

    def _over_stakes(self, view: BunkView, aim: Aim, lack: float, room: float) -> Aim:
        """It is `lack` m too low to cross them, and `room` m from them."""
        here, as_it_is = flat(self._machine.tip.position), facing(self._machine.hanger)
        if lack < -_LEAST_CLEARANCE or room > _CLOSE + lack / 2:
            return aim
        if room < 0 < view.room(view.local(here)) and lack > view.figures.height:  # An end lies under the machine.
            away = view.heading * 1j * math.copysign(1.0, float(view.local(here).imag))
            return here + away * (2 * TONG_ROOM - room), self._machine.tool_body.position.z + _HOVER, as_it_is
        return here, aim[1] + CLEARANCE, as_it_is if room < _CLOSE else aim[2]

    def _down(self, place: complex, heading: complex, rise: float, miss: float) -> Aim:
        """It is `rise` m below the height from which it can move over the piles."""
        machine, target = self._machine, self._target
        here, height = flat(machine.tip.position), machine.tool_body.position.z
        if rise > _HOVER and abs(here - target.place) > _CLOSE:
            return here, height + rise + _HOVER, facing(machine.hanger)
        if miss <= (_SINKING if height < self._sinking_from else 1.0) or (miss < _SUNK and rise > _HOVER):
            self._sinking_from = height
            return place, target.height - _EAGER, heading
        self._sinking_from, glide = -math.inf, target.height + _GLIDE * abs(here - target.place)
        return place, max(height + rise, min(glide, height)), heading

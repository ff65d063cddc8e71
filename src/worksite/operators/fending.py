"""Easing the crane off the trees that are to be spared, at every tick. All is seen from above, with z = 0."""

import math

from worksite.forest.plane import flat
from worksite.geometry.closest import nearest_on_segment
from worksite.geometry.vectors import X_AXIS, Z_AXIS, Vec3, cross, dot, norm, unit
from worksite.kernel import NONE, Row, Table, entry, inner
from worksite.machines.crane import CraneRow
from worksite.machines.harvester_head.tables import HeadRow
from worksite.machines.vehicle import Vehicle
from worksite.operators.sparing import BUTT_ROOM, FRAME, IN_SIGHT, STEM_IN_MIND, staying_near

_BOOM, _JAW_TIPS = 0.25, 0.25  # m round each
_MOUTH_AHEAD, _MOUTH_ASIDE = 0.55, 0.42  # m from an upright head's pivot to the tips of its open jaws
_OPENING = 0.25  # m more beside a level head, whose jaws open sideways
_HALF_HEAD = 0.7  # m along its stem
_CLOSING, _TOUCHING = 0.8, 0.1  # m/s towards a tree for each metre of room; m of the room that may be used up
_LAG = 0.6  # s in which the crane answers
_RETREAT = -0.3  # m/s
_SLIDING = 0.5  # of the speed that is taken away, which goes round the tree instead
_BESIDE = 0.1  # cosine with the boom, below which a tree is beside it and not past its ends
_ROUNDS = 2
_SURVEYED, _MOVED = 20.0, 1.0  # m beyond the crane's reach that trees are listed, and m that the machine may then move


class Trunk(Row):
    place: Vec3
    radius: float  # m


class SpeedLimit(Row):
    towards: Vec3
    most: float  # m/s


class View(Row):
    crane: CraneRow
    head: HeadRow
    trunks: Table[Trunk]
    dbh: float  # m, of the stem that is carried
    limits: Table[SpeedLimit]  # the tightest last


@inner
def _level(v: Vec3) -> Vec3:
    return Vec3(v.x, v.y, 0.0)


@inner
def _place_of(view: View, link: int) -> Vec3:
    skeleton = view.crane.state.skeleton
    return _level(skeleton.bodies[skeleton.links[link].body].position)


@inner
def _butt(view: View) -> tuple[Vec3, Vec3]:
    """Of the stem in the head: its place, and the direction in which it is fed."""
    stem = view.head.woods.stems[view.head.stem]
    body = view.crane.state.skeleton.bodies[stem.body]
    axis = _level(body.rotation @ Z_AXIS)
    return _level(body.position) + axis * stem.butt, -unit(axis, X_AXIS)


@inner
def _limit(view: View, trunk: Trunk, start: Vec3, end: Vec3, room: float, is_boom: bool) -> None:
    """For a part that runs from one place to another."""
    offset = trunk.place - start - (end - start) * nearest_on_segment(start, end - start, trunk.place)
    towards, moving = unit(offset, X_AXIS), view.crane.state.skeleton.bodies[view.head.body].velocity
    if is_boom and abs(dot(towards, unit(end - start, X_AXIS))) >= _BESIDE:
        return
    gap = norm(offset) - trunk.radius - room + _TOUCHING
    most, place = max(_CLOSING * (gap - _LAG * max(dot(moving, towards), 0.0)), _RETREAT), len(view.limits)
    view.limits.resize(place + 1)
    while place > 0 and view.limits[place - 1].most < most:
        view.limits[place] = view.limits[place - 1]
        place -= 1
    view.limits[place].towards, view.limits[place].most = towards, most


@inner
def _list_limits(view: View) -> None:
    """For the head, for its stem or its open jaws, and for the boom."""
    skeleton, own = view.crane.state.skeleton, view.crane.links
    tool, base, tip = skeleton.bodies[view.head.body], _place_of(view, own.slew), _place_of(view, own.tip)
    head, along = _level(tool.position), _level(tool.rotation @ Z_AXIS)
    ahead = unit(_level(skeleton.bodies[skeleton.links[own.rotator].body].rotation @ X_AXIS), X_AXIS)
    mouth, aside = head + ahead * _MOUTH_AHEAD, cross(Z_AXIS, ahead) * _MOUTH_ASIDE
    start, end, room = mouth + aside, mouth - aside, _JAW_TIPS
    if view.head.feed_link != NONE and view.head.stem != NONE:
        start, end, room = _butt(view)[0], head + along * STEM_IN_MIND, view.dbh / 2 + BUTT_ROOM
    view.limits.resize(0)
    for index in range(len(view.trunks)):
        trunk, half = view.trunks[index], along * _HALF_HEAD
        if norm(trunk.place - (head + base) * 0.5) < 0.5 * norm(head - base) + IN_SIGHT:
            _limit(view, trunk, head - half, head + half, FRAME + _OPENING * norm(along), False)
            _limit(view, trunk, start, end, room, False)
            _limit(view, trunk, base, tip, _BOOM, True)


@entry
def fend_off(view: View, east: float, north: float) -> tuple[float, float]:
    _list_limits(view)
    velocity = Vec3(east, north, 0.0)
    if len(view.limits) > 0 and view.head.feed_link == NONE:
        tightest = view.limits[len(view.limits) - 1]
        excess, left = dot(velocity, tightest.towards) - max(tightest.most, 0.0), cross(Z_AXIS, tightest.towards)
        velocity += left * (_SLIDING * max(excess, 0.0) * (1.0 if dot(velocity, left) > 0.0 else -1.0))
    for turn in range(_ROUNDS * len(view.limits)):
        limit = view.limits[turn % len(view.limits)]
        velocity -= limit.towards * max(dot(velocity, limit.towards) - limit.most, 0.0)
    return velocity.x, velocity.y


@entry
def room_behind(view: View, butt_radius: float) -> float:
    (butt, back), room = _butt(view), math.inf
    for index in range(len(view.trunks)):
        offset, radius = view.trunks[index].place - butt, view.trunks[index].radius
        is_in_line = dot(offset, back) > 0.0 and abs(cross(back, offset).z) < radius + butt_radius + BUTT_ROOM
        if is_in_line and norm(offset) < IN_SIGHT:
            room = min(room, dot(offset, back) - radius)
    return room


class Fending:
    def __init__(self, machine: Vehicle) -> None:
        self._machine, self._head, self._woods = machine, machine.head, machine.forest.woods
        self._view = View(crane=machine.crane.row, head=machine.head.row)
        self._fend_off, self._room_behind = fend_off.bound_to(self._view), room_behind.bound_to(self._view)
        self._listed_at, self._listed_for = complex(math.inf), (NONE, 0, 0)

    def spared(self, velocity: complex) -> complex:
        """A velocity of the tip, with less of whatever would close on a tree too fast. It slides past instead."""
        return complex(*self._fend_off(velocity.real, velocity.imag)) if self._sees_trees() else velocity

    def room_for_butt(self) -> float:
        """m that the stem in the head can be fed before its butt meets a tree."""
        if not (self._sees_trees() and (stem := self._head.stem)):
            return math.inf
        return float(self._room_behind(stem.form.taper.diameter(stem.butt) / 2))

    def _sees_trees(self) -> bool:
        """They are listed again when the machine has moved or has another stem, or a tree falls or is marked."""
        base, held = flat(self._machine.pillar.position), self._head.stem if self._head.carrying else None
        now = held.number if held else NONE, len(self._woods.felled), self._woods.trees_left
        if now != self._listed_for or abs(base - self._listed_at) > _MOVED:
            self._listed_at, self._listed_for, self._view.dbh = base, now, held.form.dbh if held else 0.0
            sight = self._machine.dimensions.full_reach + _SURVEYED
            places, radii = staying_near(self._machine.forest, base, sight, held)
            self._view.trunks.resize(len(places))
            rows = self._view.trunks.array
            rows["place"][:, 0], rows["place"][:, 1], rows["radius"] = places.real, places.imag, radii
        return len(self._view.trunks) > 0

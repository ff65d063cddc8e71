"""Keeping the head, the boom and the stem in the head off the trees that stay, and off frail ones."""

import numpy as np

from worksite.forest.forest import Forest
from worksite.forest.plane import (
    Points,
    Values,
    direction_of,
    distance_to_segment,
    facing,
    flat,
    inside_triangle,
    shortfall,
)
from worksite.forest.stem import Stem
from worksite.geometry.vectors import TINY
from worksite.machines.vehicle import Vehicle
from worksite.operators.statics import SAFE_MARGIN, margin_at

HEAD_ROOM = 1.1  # m from the head to a tree, that it needs to tilt and to open its jaws
_FRAME, _BOOM, _JAW_TIPS = 0.55, 0.25, 0.25  # m round each
_MOUTH = 0.55 + 0.42j  # m ahead of an upright head's pivot and to each side, to the tips of its open jaws
_OPENING = 0.25  # m more beside a level head, whose jaws open sideways
_HALF_HEAD = 0.7  # m along its stem
_STEM_IN_MIND = 4.0  # m of a felled stem ahead of the head. Further up it gives way.
_BUTT_ROOM = 0.2  # m
_IN_SIGHT = 7.0  # m round the head
_CLOSING, _TOUCHING = 0.8, 0.1  # m/s towards a tree for each metre of room; m of the room that may be used up
_LAG = 0.6  # s in which the crane answers
_RETREAT = -0.3  # m/s
_SLIDING = 0.5  # of the speed that is taken away, which goes round the tree instead
_THINNER, _STURDY = 0.8, 0.18  # of the stem in the head, and m: a tree under both may be knocked over
_ROUNDS = 2
CROWN_PIVOT = 0.65  # of its length, where a felled stem's crown drags
_SHIFTS = 0.4 * (np.arange(-6, 7)[:, None] + 1j * np.arange(-6, 7)).ravel()  # m, by which the head may be moved to feed
_BESIDE_WHEELS, _NEAREST, _EASY_REACH = 0.7, 3.3, 0.65  # m from a log, m from the pillar, and a share of the reach
_SHIFTING, _TIPPING, _BARRED = (
    0.08,
    10.0,
    4.0,
)  # the cost of a metre, the margin and the butt's room, against other room


def staying_near(forest: Forest, place: complex, distance: float, held: Stem | None = None) -> tuple[Points, Values]:
    """Their places and radii. With them are the trees still to be felled that a stem in the head could knock over."""
    near = forest.timber_near(place, distance)
    dbh, frail = forest.stand.dbh[near], min(_THINNER * held.form.dbh, _STURDY) if held else 0.0
    near = near[~forest.wanted[near] | (dbh < frail)]
    return forest.places[near], forest.stand.dbh[near] / 2


def room_on_the_way(forest: Forest, pillars: Points, tree: complex, too_big: list[int]) -> Values:
    """m between the trees that will stay and the straight way to a tree from each of some places."""
    trees, radii = staying_near(forest, tree, float(np.abs(pillars - tree).max()))
    trees, radii = np.append(trees, forest.places[too_big]), np.append(radii, forest.stand.dbh[too_big] / 2)
    short_of_it = tree + (pillars - tree) / np.abs(pillars - tree) * HEAD_ROOM
    apart = distance_to_segment(trees, pillars[:, None], short_of_it[:, None]) - radii
    return np.asarray(apart.min(axis=1, initial=np.inf))


def room_for_butt(machine: Vehicle, stem: Stem) -> float:
    """m that a stem can be fed before its butt meets a tree."""
    butt, back = flat(stem.point_at(stem.butt)), -direction_of(flat(stem.axis))
    trees, radii = staying_near(machine.forest, butt, _IN_SIGHT, stem)
    seen = (trees - butt) / back
    is_in_line = (seen.real > 0) & (np.abs(seen.imag) < radii + stem.form.taper.diameter(stem.butt) / 2 + _BUTT_ROOM)
    return float((seen.real - radii)[is_in_line].min(initial=np.inf))


def with_room_to_feed(machine: Vehicle, stem: Stem, wanted: complex, length: float) -> complex:
    """The place for the head that is nearest to the wanted one, and has room for it and for a log behind it."""
    head, base, sizes = flat(machine.tool_body.position), flat(machine.pillar.position), machine.dimensions
    trees, radii = staying_near(machine.forest, wanted, 2 * _IN_SIGHT, stem)
    crown, places = (
        flat(stem.point_at(stem.butt + CROWN_PIVOT * stem.length)),
        np.append(wanted + _SHIFTS, head)[:, None],
    )
    along = np.exp(1j * np.angle(crown - places))
    butts = places - along * (length - machine.head.figures.saw_height)
    room = radii + stem.form.dbh / 2 + 2 * _BUTT_ROOM
    costs = _BARRED * shortfall(distance_to_segment(trees, butts, places), room).sum(axis=1)
    costs += shortfall(distance_to_segment(trees, places, places + along * _STEM_IN_MIND), room).sum(axis=1)
    costs += shortfall(np.abs(trees - places), radii + HEAD_ROOM).sum(axis=1)
    costs += shortfall(distance_to_segment(trees, head, places), radii + _FRAME).sum(axis=1)
    is_swept = inside_triangle(trees, head, places, crown) | inside_triangle(trees, head, places, base)
    costs += _BARRED * is_swept.sum(axis=1)
    body = distance_to_segment(np.array([base, flat(machine.front.position)]), butts, places)
    costs += shortfall(body, sizes.half_track + _BESIDE_WHEELS).sum(axis=1)
    apart = np.abs(places[:, 0] - base)
    costs += shortfall(apart, _NEAREST) + shortfall(max(abs(wanted - base), _EASY_REACH * sizes.full_reach), apart)
    costs += _TIPPING * shortfall(margin_at(machine, places[:, 0], stem.mass), SAFE_MARGIN)
    return complex(places[(costs + _SHIFTING * np.abs(places[:, 0] - wanted)).argmin(), 0])


def spared(machine: Vehicle, velocity: complex) -> complex:
    """A velocity of the tip, with less of whatever would close on a tree too fast. It slides past instead."""
    head, base, tip = (flat(body.position) for body in (machine.tool_body, machine.pillar, machine.tip))
    held = machine.head.stem if machine.head.carrying else None
    trees, radii = staying_near(machine.forest, (head + base) / 2, abs(head - base) / 2 + _IN_SIGHT, held)
    if not len(trees):
        return velocity
    moving, outward = flat(machine.tool_body.velocity), direction_of(tip - base)
    limits = [k for start, end, room in _outline(machine) for k in _limits(trees, radii + room, start, end, moving)]
    limits += [
        (towards, most)
        for towards, most in _limits(trees, radii + _BOOM, base, tip, moving)
        if abs((towards / outward).real) < 0.1  # beside the boom, and not past its ends
    ]
    limits.sort(key=lambda limit: -limit[1])
    towards, most = limits[-1]
    if (excess := (seen := velocity / towards).real - max(most, 0.0)) > 0 and not machine.head.carrying:
        velocity += _SLIDING * excess * towards * (1j if seen.imag > 0 else -1j)
    for towards, most in limits * _ROUNDS:
        velocity -= towards * max((velocity / towards).real - most, 0.0)
    return velocity


def _outline(machine: Vehicle) -> list[tuple[complex, complex, float]]:
    """Of the head and its stem from above, as lines with a radius."""
    head, ahead = flat(machine.tool_body.position), facing(machine.hanger)
    rotation = machine.tool_body.rotation
    along = complex(rotation.x.z, rotation.y.z)
    parts = [(head - along * _HALF_HEAD, head + along * _HALF_HEAD, _FRAME + _OPENING * abs(along))]
    if machine.head.carrying and (stem := machine.head.stem):
        return [*parts, (flat(stem.point_at(stem.butt)), head + along * _STEM_IN_MIND, stem.form.dbh / 2 + _BUTT_ROOM)]
    return [*parts, (head + ahead * _MOUTH, head + ahead * _MOUTH.conjugate(), _JAW_TIPS)]


def _limits(trees: Points, rooms: Values, start: complex, end: complex, moving: complex) -> list[tuple[complex, float]]:
    """For a part from one place to another: the direction to each tree, and the most speed that way."""
    span = end - start
    offsets = trees - start - span * np.clip(((trees - start) * span.conjugate()).real / (abs(span) ** 2 + TINY), 0, 1)
    towards, gaps = np.exp(1j * np.angle(offsets)), np.abs(offsets) - rooms + _TOUCHING
    most = np.maximum(_CLOSING * (gaps - _LAG * np.maximum((moving / towards).real, 0.0)), _RETREAT)
    return list(zip(towards.tolist(), most.tolist(), strict=True))

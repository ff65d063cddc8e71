"""Choosing places that keep the head, the boom and the stem off the trees that stay, and off frail ones."""

import numpy as np

from worksite.forest.forest import Forest
from worksite.forest.plane import (
    Points,
    Values,
    distance_to_segment,
    flat,
    inside_triangle,
    shortfall,
)
from worksite.forest.stem import Stem
from worksite.machines.vehicle import Vehicle
from worksite.operators.statics import SAFE_MARGIN, margin_at

HEAD_ROOM = 1.1  # m from the head to a tree, that it needs to tilt and to open its jaws
FRAME = 0.55  # m round the head
STEM_IN_MIND = 4.0  # m of a felled stem ahead of the head. Further up it gives way.
BUTT_ROOM = 0.2  # m
IN_SIGHT = 7.0  # m round the head
_THINNER, _STURDY = 0.8, 0.18  # of the stem in the head, and m: a tree under both may be knocked over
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


def with_room_to_feed(machine: Vehicle, stem: Stem, wanted: complex, length: float) -> complex:
    """The place for the head that is nearest to the wanted one, and has room for it and for a log behind it."""
    head, base, sizes = flat(machine.tool_body.position), flat(machine.pillar.position), machine.dimensions
    trees, radii = staying_near(machine.forest, wanted, 2 * IN_SIGHT, stem)
    crown, places = (
        flat(stem.point_at(stem.butt + CROWN_PIVOT * stem.length)),
        np.append(wanted + _SHIFTS, head)[:, None],
    )
    along = np.exp(1j * np.angle(crown - places))
    butts = places - along * (length - machine.head.figures.saw_height)
    room = radii + stem.form.dbh / 2 + 2 * BUTT_ROOM
    costs = _BARRED * shortfall(distance_to_segment(trees, butts, places), room).sum(axis=1)
    costs += shortfall(distance_to_segment(trees, places, places + along * STEM_IN_MIND), room).sum(axis=1)
    costs += shortfall(np.abs(trees - places), radii + HEAD_ROOM).sum(axis=1)
    costs += shortfall(distance_to_segment(trees, head, places), radii + FRAME).sum(axis=1)
    is_swept = inside_triangle(trees, head, places, crown) | inside_triangle(trees, head, places, base)
    costs += _BARRED * is_swept.sum(axis=1)
    body = distance_to_segment(np.array([base, flat(machine.front.position)]), butts, places)
    costs += shortfall(body, sizes.half_track + _BESIDE_WHEELS).sum(axis=1)
    apart = np.abs(places[:, 0] - base)
    costs += shortfall(apart, _NEAREST) + shortfall(max(abs(wanted - base), _EASY_REACH * sizes.full_reach), apart)
    costs += _TIPPING * shortfall(margin_at(machine, places[:, 0], stem.mass), SAFE_MARGIN)
    return complex(places[(costs + _SHIFTING * np.abs(places[:, 0] - wanted)).argmin(), 0])

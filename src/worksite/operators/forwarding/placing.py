"""Where a bundle is put down: in the bunk, on its stack, or on the ground out of the way."""

import math

import numpy as np
from numpy.typing import NDArray

from worksite.forest.plane import Points, Values, distance_to_segment, facing, flat, ground_at, shortfall
from worksite.forest.tally import Logs
from worksite.ground.terrain import Terrain
from worksite.machines.vehicle import Vehicle
from worksite.operators.forwarding.bundle import bundle_of
from worksite.operators.forwarding.bunk_view import BunkView
from worksite.operators.forwarding.flight import ASIDE, INTO_BUNK, ON_STACK, Target, way_round
from worksite.operators.forwarding.reach import is_within_reach
from worksite.operators.forwarding.swings import trees_near
from worksite.site.landing import FACE, Landing, Lot

_STRIPS, _STRIP = 7, 0.25  # across the bunk, and m to each side of one's middle
_SIDE_ROOM, _END_ROOM = 0.3, 0.35  # m from a bundle to the stakes, and to the headboard
_FORWARD = 0.05  # m before the gap's middle, at most
_FREEBOARD, _HEAP = 0.1, 0.1  # m below the stakes' tops, at which the lowest strip is full; and above
_BUNDLE = 2500.0  # kg in a full grapple, for each m² of it
_LET_FALL = 0.05  # m
_STACK_STEP, _STACK_SLOPE, _FOOT = 0.4, 0.2, 1.2  # m; the rise of a stack's sides; and m from its lot's ends
_STACK_DEPTH = 5.5  # m
_SPREAD = 3.5  # m along the lane to each side, within which it stacks from one place
_NEARNESS = 0.08  # m of height that a metre further along the lane is as bad as
_AROUND = np.outer(np.arange(0.0, 5.1, 0.5), np.exp(2j * np.pi * np.arange(16) / 16)).ravel()  # m
_APART, _OPEN = 0.9, 1.4  # m from a log of another product; and from a tree, for the tongs to open


def is_full(machine: Vehicle, load: Logs, heaped: bool = False, most: float = math.inf) -> bool:
    """A `heaped` load is level with the stakes' tops at its sides, and higher between. `most` is in kg."""
    view, payload = BunkView(machine), min(machine.bunk.figures.payload, most)
    across = np.linspace(-1.0, 1.0, _STRIPS) * (view.figures.width / 2 - _SIDE_ROOM)
    is_high = np.sort(view.surface(load, across, _STRIP))[1] > view.top + (_HEAP if heaped else -_FREEBOARD)
    return bool(is_high or load.masses.sum() > max(payload - machine.grapple.figures.area * _BUNDLE, payload / 2))


def in_bunk(machine: Vehicle, load: Logs) -> Target:
    """Where the load is lowest, with the bundle's middle in the gap between the stakes."""
    view, bundle = BunkView(machine), bundle_of(machine)
    figures = view.figures
    across = np.linspace(-1.0, 1.0, _STRIPS) * max(figures.width / 2 - max(bundle.half_width, _STRIP) - _SIDE_ROOM, 0.0)
    heights = view.surface(load, across, _STRIP)
    strip = int((heights - np.abs(across) / 10).argmin())
    heading = view.heading / bundle.skew
    is_forward = (way_round(machine, complex(*view.world_point(figures.middle, 0, 0)[:2]), heading) / heading).real > 0
    nose = bundle.front - bundle.middle if is_forward else bundle.middle - bundle.back
    middle = min(figures.middle + _FORWARD, figures.headboard - _END_ROOM - nose)
    x, y, z = view.world_point(middle, float(across[strip]), float(heights[strip])).tolist()
    droop = abs(machine.rear.rotation.z.x) * (bundle.front - bundle.back) / 2
    over = float(view.world_point(middle, 0.0, float(heights.max()))[2])
    return Target(complex(x, y), z + bundle.depth + _LET_FALL + droop / 2, heading, over, INTO_BUNK)


def stack_heights(landing: Landing, lot: Lot, logs: Logs, terrain: Terrain) -> tuple[Values, Values, Values]:
    """At places along a lot: m along the lane, z of what lies there, and how far that is above its due."""
    along = np.arange(lot.start + _FOOT, max(lot.end - _FOOT, lot.start + _FOOT) + _STACK_STEP / 2, _STACK_STEP)
    ground = ground_at(terrain, landing.in_lot(lot, along, _STACK_DEPTH / 2))
    at = landing.local(logs.places)
    is_under = (np.abs(at.real - along[:, None]) < _STACK_STEP) & (
        np.abs(at.imag * lot.side - FACE - 2) < _STACK_DEPTH / 2
    )
    tops = np.maximum(np.where(is_under, logs.middles[:, 2] + logs.radii, -np.inf).max(axis=1, initial=-np.inf), ground)
    return along, tops, tops - ground + _STACK_SLOPE * np.abs(along - along.mean())


def place_to_stack(landing: Landing, lot: Lot, logs: Logs, terrain: Terrain) -> complex:
    """On the lane, beside the part of a stack that wants logs most."""
    along, _, excess = stack_heights(landing, lot, logs, terrain)
    weights = np.abs(along - along[:, None]) < _SPREAD / 2
    return complex(landing.world(complex(along[(weights @ excess / weights.sum(axis=1)).argmin()])))


def on_stack(machine: Vehicle, landing: Landing, lot: Lot, logs: Logs) -> Target | None:
    """Square to the lane, with its ends at the stack's face. None if the stack is too far off."""
    along, tops, excess = stack_heights(landing, lot, logs, machine.forest.terrain)
    bundle, outward = bundle_of(machine), landing.direction * 1j * lot.side
    spots = landing.in_lot(lot, along, (bundle.front - bundle.back) / 2)
    if not (is_near := is_near_enough(machine, spots)).any():
        return None
    best = int(
        np.where(is_near, excess + _NEARNESS * np.abs(spots - flat(machine.tool_body.position)), np.inf).argmin()
    )
    heading = outward / bundle.skew
    is_outward = (way_round(machine, spots[best], heading) / heading).real > 0
    tail = bundle.middle - bundle.ends[1] if is_outward else bundle.ends[0] - bundle.middle
    place = complex(landing.in_lot(lot, along[best], tail))
    over = float(tops[np.abs(along - along[best]) < _SPREAD].max())
    return Target(place, float(tops[best]) + bundle.depth + _LET_FALL, heading, over, ON_STACK)


def is_near_enough(machine: Vehicle, spots: Points) -> NDArray[np.bool_]:
    """To stack there without driving."""
    view = BunkView(machine)
    return np.asarray(is_within_reach(machine, spots) & (np.abs(view.local(spots).real - view.pillar + 1) < _SPREAD))


def aside(machine: Vehicle, logs: Logs, kind: int | None) -> Target:
    """Near by: clear of other products, of stumps and of the road, and if it can beside logs of the same."""
    forest, bundle, view, here = machine.forest, bundle_of(machine), BunkView(machine), flat(machine.tool_body.position)
    spots, headings = here + _AROUND, np.array([facing(machine.hanger), view.heading])
    logs = logs.only(np.abs(logs.places - here) < 10)
    trees = forest.places[(np.abs(forest.places - here) < 10) & forest.is_timber]
    trees = np.r_[trees, (stones := forest.obstacles.all.places)[np.abs(stones - here) < 10]]
    halves = logs.headings * logs.lengths / 2
    points = spots[:, None, None] + headings[:, None] * np.array([-0.3, 0.0, 0.3]) * (bundle.front - bundle.back)
    apart = distance_to_segment(points[..., None], logs.places - halves, logs.places + halves)
    is_along = np.abs((logs.headings / headings[:, None]).imag) < 0.3
    is_company = (logs.kinds == kind) & is_along & (np.abs(logs.places - spots[:, None, None]) < 1.0)
    crowding = shortfall(apart, _APART) * np.array([0.3, 1.0, 0.3])[:, None] * ~is_company[:, :, None]
    costs = 3 * crowding.sum(axis=(2, 3)) - is_company.any(axis=2) + 0.15 * np.abs(spots - here)[:, None]
    costs += 3 * shortfall(np.abs(points[..., None] - trees), _APART).sum(axis=(2, 3))
    spans = headings[:, None] * (bundle.front - bundle.back) / 2
    standing = distance_to_segment(
        trees_near(machine, _OPEN), spots[:, None, None] - spans, spots[:, None, None] + spans
    )
    costs += 10 * shortfall(standing, _OPEN).sum(axis=2)
    costs += 5 * shortfall(np.abs(view.local(points).imag), view.figures.width / 2 + 1.2).sum(axis=2)
    costs += 3 * shortfall(np.abs(((spots - here)[:, None] / headings).imag), _APART) * (kind is not None)
    costs += 100 * ~is_within_reach(machine, spots)[:, None]
    spot, way = np.unravel_index(costs.argmin(), costs.shape)
    top = top_near(logs, forest.terrain, complex(spots[spot]), 0.6)
    over = max(top, top_near(logs, forest.terrain, here, 2.0))
    return Target(complex(spots[spot]), top + bundle.depth, complex(headings[way]), over, ASIDE)


def roomier_side(machine: Vehicle, target: Target, logs: Logs) -> complex:
    """The way across some logs in which the ground is freer."""
    ways, halves = target.heading * np.array([1j, -1j]), logs.headings * logs.lengths / 2
    spots, view = target.place + ways * _APART, BunkView(machine)
    apart = distance_to_segment(spots[:, None], logs.places - halves, logs.places + halves).min(axis=1, initial=9.0)
    trees = np.abs(spots[:, None] - trees_near(machine, _OPEN)).min(axis=1, initial=9.0) - _OPEN
    return complex(ways[np.minimum(np.minimum(apart, trees), view.room(view.local(spots)) - _APART).argmax()])


def top_near(logs: Logs, terrain: Terrain, place: complex, radius: float) -> float:
    """m: z of the highest that lies within a radius of a place."""
    level = np.maximum(np.abs(logs.headings) ** 2, 1e-9)
    along = np.clip(((place - logs.places) * logs.headings.conj()).real / level, -logs.lengths / 2, logs.lengths / 2)
    is_near = np.abs(logs.places + logs.headings * along - place) < radius
    tops = logs.middles[:, 2] + logs.axes[:, 2] * along + logs.radii
    return float(tops[is_near].max(initial=ground_at(terrain, place)))

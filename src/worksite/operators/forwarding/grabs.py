"""What the operator means to take next: the best of the logs that the crane can get at from here."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from worksite.collision.tables import CAPSULE, CYLINDER
from worksite.forest.forest import Forest
from worksite.forest.plane import Points, Values, flat, ground_at, plain
from worksite.forest.tally import Logs
from worksite.machines.vehicle import Vehicle
from worksite.model.machine import STANDARD_GRAVITY
from worksite.operators.forwarding.bunk_view import BunkView
from worksite.operators.forwarding.grab_search import GrabSearch, Piece, Post, find_grab
from worksite.operators.forwarding.reach import FURTHEST, NEAREST, is_within_reach

LEAST_GAP = 0.7  # m between the points, to take a pile along with logs that are in the grapple

_STRETCH = 0.2  # m by which a grab may lie beyond reach
_LEEWAY, _BUNK_LEEWAY, _FURTHER = 0.7, 0.75, 0.2  # m along a log; and more for each try
_HOLDS, _FEW = 3, 25  # places on either side of a log's middle; twice as many among so few logs, or after a failure
_IN_SIGHT = 4.0  # m beyond the crane's reach
_TOP_LAYER = 0.75  # m of a load, from which it is taken
_STEEPEST = 0.7  # sine of the rise of a log that the tongs can take
_LIFT_RESERVE, _LEAST_MARGIN = 0.85, 0.3
_BOOM_CENTRE, _CENTRE_HEIGHT = 0.45, 1.8  # of the reach; and m, of the machine's mass with its crane up
_FRAME = 0.13  # m from the tongs' joints down to the logs that they press on the frame
_WIDEST = 0.9  # of a tong's length, to each side
_NEARNESS, _DEPTH = -0.02, -0.5  # m³ of a grab's worth: for each metre from the grapple, and down in the load
_OUTSIDE = 0.4  # m³, likewise: for each miss, and each m² from the bunk's middle
_THIN, _OVER_BAR, _BAR_POINTS = 0.15, 0.1, 5  # m of radius; m over one that the points keep; and points along it
_STUMP_RADIUS = 0.65  # of the diameter at breast height


class Plan(NamedTuple):
    place: complex
    level: float  # m: z of the tongs' points
    heading: complex
    rise: float  # of the logs, for each metre along that
    gap: float  # m between the points
    seed: int  # the stem that it lines up with,
    kind: int  # and that one's assortment
    worth: float  # m³
    is_clean: bool  # It should take no other product.


def liftable(machine: Vehicle, places: Points, load: float) -> Values:
    """kg that the crane can lift at some places, with so many in the bunk, and leave the machine a margin."""
    sizes, view = machine.dimensions, BunkView(machine)
    arms = view.local(places) - view.pillar
    reach, own = np.maximum(np.abs(arms), NEAREST), sizes.tool_mass + _BOOM_CENTRE * sizes.boom_mass
    by_crane = _LIFT_RESERVE * sizes.lift_moment / -STANDARD_GRAVITY.z / reach
    lean = -machine.rear.rotation.z.y * np.sign(arms.imag)
    holding = (sizes.mass + load) * (sizes.half_track * (1 - _LEAST_MARGIN) - _CENTRE_HEIGHT * lean)
    return np.asarray(np.minimum(by_crane, holding / np.maximum(np.abs(arms.imag), NEAREST)) - own)


def lifting_reach(machine: Vehicle, mass: float) -> float:
    """m at which the crane can lift so many kg."""
    sizes = machine.dimensions
    own = sizes.tool_mass + _BOOM_CENTRE * sizes.boom_mass
    return _LIFT_RESERVE * sizes.lift_moment / -STANDARD_GRAVITY.z / (own + mass)


def grab_from_ground(
    machine: Vehicle, logs: Logs, seeds: NDArray[np.bool_], tries: Values, load: float, held: Logs | None = None
) -> Plan | None:
    """Of the `logs` that lie about, it may line up with `seeds`. Each has had some `tries`."""
    base = flat(machine.pillar.position)
    sight = machine.dimensions.full_reach + _IN_SIGHT
    near = np.abs(logs.places - base) < sight
    logs, seeds, tries = logs.only(near), seeds[near], tries[near]
    biases = _NEARNESS * np.abs(logs.places - flat(machine.tool_body.position))
    most = liftable(machine, logs.places, load) - (held.masses.sum() if held else 0.0)
    leeways = _leeways(_LEEWAY, tries)
    seeds = seeds & (logs.masses < most)
    holds = logs.places[seeds] + (logs.headings * leeways * (tries > 0))[seeds] * np.array([[-1], [0], [1]])
    seeds[seeds] = is_within_reach(machine, holds.ravel()).reshape(holds.shape).any(axis=0)
    posts = _posts(machine.forest, base, sight)
    return _best(machine, logs, np.where(seeds, leeways, -1.0), most, tries, biases, posts, held)


def _posts(forest: Forest, middle: complex, sight: float) -> NDArray[np.void]:
    """The trees, stumps and stones round a place."""
    trees = np.flatnonzero((np.abs(forest.places - middle) < sight) & forest.is_timber)
    stones = forest.obstacles.all.only(np.abs(forest.obstacles.all.places - middle) < sight)
    stands, places = forest.standing[trees], np.r_[forest.places[trees], stones.places]
    heights = np.where(stands, forest.stand.height[trees], forest.woods.stems.array["stump_left"][trees])
    posts = np.zeros(len(places), Post.DTYPE)
    posts["top"] = np.c_[plain(places), ground_at(forest.terrain, places) + np.r_[heights, stones.heights]]
    posts["radius"] = np.r_[_STUMP_RADIUS * forest.stand.dbh[trees], stones.radii]
    posts["is_tree"][: len(trees)] = stands
    return posts


def grab_from_bunk(
    machine: Vehicle, logs: Logs, seeds: NDArray[np.bool_], tries: Values, most: float, misses: int = 0
) -> Plan | None:
    """From the top of the load, clear of the stakes and the bolsters. If it must, it slides down a leaning stake.

    After `misses` the row may be wedged from side to side. Then a point can only get under it from outside.
    """
    view, bars = BunkView(machine), _bars(machine)
    _, asides, heights = view.local_points(logs.middles).T
    top = heights.max(initial=0.0)
    depths = top - heights
    leeways = np.where(seeds & (depths < _TOP_LAYER), _leeways(_BUNK_LEEWAY, tries), -1.0)
    near, low = depths < 2 * _TOP_LAYER, view.local_points(bars["top"])[:, 2] < top + _TOP_LAYER
    biases = _DEPTH * depths + _OUTSIDE * min(misses, 2) * asides**2
    best = partial(_best, machine, logs.only(near), leeways[near], most, tries[near], biases[near])
    return (None if misses > 1 else best(bars)) or best(bars[low])


def _leeways(usual: float, tries: Values) -> Values:
    return np.minimum(usual + _FURTHER * tries, 2 * _LEEWAY)


def _bars(machine: Vehicle) -> NDArray[np.void]:
    """The bunk's thin parts, as posts: a row of them for one that lies across."""
    body, rods = (
        machine.bunk.body,
        machine.forest.engine.store.volumes(machine.assembly.link(machine.bunk.figures.link).body),
    )
    rods = rods[np.isin(rods["kind"], (CAPSULE, CYLINDER)) & (rods["radius"] < _THIN)]
    points = rods["own_start"][:, None] + rods["own_span"][:, None] * np.linspace(0.0, 1.0, _BAR_POINTS)[:, None]
    posts = np.zeros(len(rods) * _BAR_POINTS, Post.DTYPE)
    posts["radius"] = np.repeat(rods["radius"], _BAR_POINTS)
    posts["top"] = np.array(body.position) + points.reshape(-1, 3) @ np.array(body.rotation).T
    posts["top"][:, 2] += posts["radius"] + _OVER_BAR
    return posts


def _best(
    machine: Vehicle,
    logs: Logs,
    leeways: Values,
    most: "Values | float",
    tries: Values,
    biases: Values,
    posts: NDArray[np.void],
    held: Logs | None = None,
) -> Plan | None:
    pieces, tong = np.zeros(len(logs.numbers), Piece.DTYPE), math.hypot(*machine.grapple.figures.point)
    pieces["middle"], pieces["axis"], pieces["length"], pieces["radius"] = (
        logs.middles,
        logs.axes,
        logs.lengths,
        logs.radii,
    )
    pieces["mass"], pieces["kind"], pieces["balance"] = logs.masses, logs.kinds, logs.balances
    pieces["leeway"] = np.where(np.abs(logs.axes[:, 2]) < _STEEPEST, leeways, -1.0)
    pieces["most_mass"], pieces["tries"], pieces["bias"] = most, tries, biases
    search = GrabSearch(throat=tong - _FRAME, area=machine.grapple.figures.area, widest=_WIDEST * tong)
    search.set(base=machine.pillar.position, reach=FURTHEST * machine.dimensions.full_reach + _STRETCH)
    search.holds = _HOLDS if (pieces["tries"][pieces["leeway"] >= 0] == 0).all() and len(pieces) > _FEW else 2 * _HOLDS
    if held:
        search.set(narrowest=LEAST_GAP / 2, in_hand=float(np.pi * (held.radii**2).sum()))
    search.pieces.set_bytes(pieces.tobytes())
    search.posts.set_bytes(posts.tobytes())
    find_grab(search)
    if (best := search.best).worth == -math.inf:
        return None
    seed, kind = int(logs.numbers[best.seed]), int(logs.kinds[best.seed])
    heading, worth = flat(best.axis), best.worth - biases[best.seed]
    rise = float(logs.axes[best.seed, 2] / (logs.headings[best.seed] / heading).real)
    return Plan(flat(best.point), best.point.z, heading, rise, 2 * best.half_gap, seed, kind, worth, not best.wrong)

"""From the trees to be reached and the going to a network of roads: its direction, its lattice and its landing."""

import cmath
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from worksite.forest.centre_line import Branch, branches_of
from worksite.forest.plane import Points, Values, distance_to
from worksite.site.planning.covering import Covering
from worksite.site.planning.going import Going, slope_cost
from worksite.site.planning.joining import join
from worksite.site.planning.lattice import CELLS_IN_RADIUS, STEPS, Lattice
from worksite.site.planning.network import Network
from worksite.site.roads import HALF_WIDTH, long_side

_HEADLAND = 45.0  # m round the trees and the landing, in which roads may run
_MOST_CELLS = 250_000
_BEARINGS, _SAMPLES = 18, 1500  # directions of the strips that are compared, and trees at which they are
_JOINING = 25.0  # m of road that each strip needs to join the others
_IMPASSABLE = 4.0  # what a metre of strip costs where the slope rules it out
_SHIFTS = np.array([0.0, -0.3, 0.3, -0.6, 0.6, -0.85, 0.85])  # of the room that the strips have to spare
_REACHING = 0.1  # what each metre from a strip to its trees adds
_SET_BACK, _CANDIDATES, _TRIED = (
    30.0,
    48,
    8,
)  # m from the trees to a landing; places that are weighed, and searched from
_LANDING = np.outer(
    (6.0, 13.0, 20.0), np.exp(2j * np.pi * np.arange(12) / 12)
).ravel()  # m: its ground, from its middle
_NEARLY_ALL = 0.97
# What each costs a landing, in m of haul: a slope of 1, soft ground, a metre uphill of the stand, and blocked ground
_SLOPING, _SOFT, _CLIMB, _CROWDED = 1000.0, 20.0, 3.0, 2000.0


class Brief(NamedTuple):
    """What the roads are to do."""

    trees: Points  # to be reached
    spacing: float  # m between strips
    easy_reach: float  # m from a road, within which a tree should stand,
    reach: float  # and within which it must
    radius: float  # m, of the tightest turn
    drawn: Sequence[Points] = ()  # If there are any, they are joined up, and no others are laid.
    root: complex | None = None  # the landing, if it is not to be chosen
    heading: complex | None = None  # in which the first road must leave it


class Planned(NamedTuple):
    branches: tuple[Branch, ...]
    root: complex
    cut_off: Sequence[Points]  # the drawn roads that cannot be reached


def plan_network(going: Going, brief: Brief, stand: Points) -> Planned:
    """`stand` is every tree, for a landing to keep clear of."""
    lattice, rows = _lattice_for(going, brief, stand)
    root = _choose_landing(going, brief, lattice, stand) if brief.root is None else brief.root
    network = Network(lattice, brief.radius, root, brief.heading)
    if brief.drawn:
        cut_off = join(network, brief.drawn)
        return Planned(branches_of(network.routes), root, cut_off)
    between_strips = brief.spacing / 2 + lattice.cell / 20
    covering = Covering(network, brief.trees, max(brief.easy_reach, between_strips))
    covering.lay_strips(rows)
    covering.lay_spurs(max(brief.easy_reach, between_strips))
    covering.lay_spurs(max(brief.reach, between_strips))
    return Planned(branches_of(network.routes), root, ())


def _strip_direction(going: Going, brief: Brief) -> complex:
    """That with the fewest strips and the least slope across them."""
    gradients = going.gradient(brief.trees[:: math.ceil(len(brief.trees) / _SAMPLES)])
    fall = cmath.rect(1.0, cmath.phase(complex((gradients**2).sum())) / 2)
    ways = [long_side(brief.trees), fall, *np.exp(1j * np.pi * np.arange(_BEARINGS) / _BEARINGS).tolist()]
    ways.insert(1, 1j * ways[0])
    area = math.prod(float(np.ptp(side(brief.trees / ways[0]))) + brief.spacing for side in (np.real, np.imag))

    def cost(way: complex) -> float:
        strips = max(math.ceil(float(np.ptp((brief.trees / way).imag)) / brief.spacing), 1)
        return _JOINING * strips + area / brief.spacing * float(slope_cost(gradients, way).clip(0, _IMPASSABLE).mean())

    return min(ways, key=cost)


def _first_strip(going: Going, brief: Brief, direction: complex) -> tuple[float, int]:
    """How far to the left it lies, and the number of strips. They shift together to where the going is best."""
    seen = brief.trees / direction
    strips = max(math.ceil(float(np.ptp(seen.imag)) / brief.spacing), 1)
    centred = float(seen.imag.min() + seen.imag.max() - (strips - 1) * brief.spacing) / 2
    firsts = centred + _SHIFTS * (strips * brief.spacing - float(np.ptp(seen.imag))) / 2
    seen = seen[:: math.ceil(len(seen) / _SAMPLES)]
    rows = firsts[:, None] + brief.spacing * np.rint((seen.imag - firsts[:, None]) / brief.spacing).clip(0, strips - 1)
    places = (seen.real + 1j * rows) * direction
    costs = (going.ground_cost(places, HALF_WIDTH) + slope_cost(going.gradient(places), direction)).clip(0, _IMPASSABLE)
    return float(firsts[(costs + _REACHING * np.abs(rows - seen.imag)).mean(axis=1).argmin()]), strips


def _lattice_for(going: Going, brief: Brief, stand: Points) -> tuple[Lattice, range]:
    """And those of its rows that strips may follow."""
    direction = _strip_direction(going, brief)
    outline = _round(stand) if brief.root is None else np.array([brief.root])
    seen = np.concatenate([brief.trees, outline, *brief.drawn]) / direction
    low = complex(seen.real.min(), seen.imag.min()) - _HEADLAND * (1 + 1j)
    size = complex(seen.real.max(), seen.imag.max()) + _HEADLAND * (1 + 1j) - low
    cell = max(brief.radius / CELLS_IN_RADIUS, math.sqrt(size.real * size.imag / _MOST_CELLS))
    between = max(math.floor(brief.spacing / cell), 1)
    cell = max(brief.spacing / between, cell)
    first, strips = _first_strip(going, brief, direction)
    below = math.ceil((first - low.imag) / cell)
    corner, shape = (
        complex(low.real, first - below * cell),
        (math.ceil(size.imag / cell) + 2, math.ceil(size.real / cell)),
    )
    rows = range(below, min(below + strips * between, shape[0]), between)
    return Lattice(going, corner * direction, direction, cell, shape), rows


def _round(stand: Points) -> Points:
    """Places on all sides of it, as far from its trees as a landing is."""
    middle, ways = complex(stand.mean()), np.exp(2j * np.pi * np.arange(_CANDIDATES) / _CANDIDATES)
    places = []
    for way in ways.tolist():
        seen = (stand - middle) / way
        clear = seen.real + np.sqrt(np.maximum(_SET_BACK**2 - seen.imag**2, 0.0))
        places.append(middle + way * clear[np.abs(seen.imag) < _SET_BACK].max(initial=0.0))
    return np.round(places)


def _choose_landing(going: Going, brief: Brief, lattice: Lattice, stand: Points) -> complex:
    """Level, firm and clear ground near the work, from which as many trees can be reached as from anywhere."""
    places, aim = _round(stand), complex(brief.drawn[0][0] if brief.drawn else brief.trees.mean())
    ground = places[:, None] + _LANDING
    heights = going.terrain.height_at(places.real, places.imag) - going.terrain.height_at(aim.real, aim.imag)
    costs: Values = np.abs(places - aim) + _CLIMB * heights.clip(0) + _SOFT * going.softness(ground).mean(axis=1)
    costs += (_SLOPING * np.abs(going.gradient(ground)) + _CROWDED * going.is_blocked(ground, 3.0)).mean(axis=1)
    passable = lattice.places[np.isfinite(lattice.rates).any(axis=-1)]
    most, served = np.count_nonzero(distance_to(passable, brief.trees) < brief.reach), dict[complex, int]()
    while len(served) < _TRIED and max(served.values(), default=-1) < _NEARLY_ALL * most:
        place = complex(places[costs.argmin()])
        reached = lattice.places_reached(lattice.states_at(place, lattice.direction * STEPS))
        served[place] = int(np.count_nonzero(distance_to(reached, brief.trees) < brief.reach))
        costs[np.abs(places - place) < _SET_BACK / 2] = np.inf
        if not np.isfinite(costs).any():
            break
    return next(place for place, count in served.items() if count >= _NEARLY_ALL * max(served.values()))

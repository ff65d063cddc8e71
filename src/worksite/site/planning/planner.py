"""From the trees to be reached and a mobility map to a network of roads: its direction, its lattice and its landing."""

import cmath
import math
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from worksite.forest.centre_line import STEP, Branch, branches_of
from worksite.forest.plane import Points
from worksite.site.planning import roadside
from worksite.site.planning.covering import Covering
from worksite.site.planning.joining import join
from worksite.site.planning.lattice import CELLS_IN_RADIUS, STEPS, Lattice
from worksite.site.planning.mobility import MobilityMap, slope_cost
from worksite.site.planning.network import Network
from worksite.site.planning.winding import Winding
from worksite.site.road_network import distance_from
from worksite.site.roads import HALF_WIDTH, long_side

HEADLAND = 45.0  # m round the trees and the landing, in which roads may run,
DETOUR = 150.0  # or else, to get round what is avoided or too soft
_HEMMED_IN = 20.0  # m, likewise, where the landing is among trees
_FIRST_FORK = 22.0  # m along its lane, so that a harvester can reverse past it with a forwarder at the landing
_MOST_CELLS = 250_000
_BEARINGS, _SAMPLES = 18, 1500  # directions of the strips that are compared, and trees at which they are
_PROBES = 100  # along each
_JOINING = 25.0  # m of road that each strip needs to join the others
_IMPASSABLE = 4.0  # what a metre of strip costs where the slope rules it out
_SHIFTS = np.array([0.0, -0.3, 0.3, -0.6, 0.6, -0.85, 0.85])  # of the room that the strips have to spare
_REACHING = 0.1  # what each metre from a strip to its trees adds
_FEW = 0.5  # of the trees: if no landing on open ground serves so many, it goes among them
_LANES_TRIED = 2, 16  # there, at most: for the largest jobs and for the smallest
_TREES_TRIED = 2000, 12_000  # lanes times trees: at the least, and for as long as
_HARDLY_ANY = 0.005  # over this share of the trees is out of reach
_MISSED, _CLEARED = 40.0, 10.0  # m of road that a tree out of reach is as bad as, and one where machines are set down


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
    lane: float = 0.0  # m that the landing's stacks need
    winding: Winding | None = None  # of the strips, in a thinning
    may_detour: bool = False


class Planned(NamedTuple):
    branches: tuple[Branch, ...]
    root: complex
    cut_off: Sequence[Points]  # the drawn roads that cannot be reached


def plan_network(mobility: MobilityMap, brief: Brief, stand: Points) -> Planned:
    """`stand` is every tree, for a landing to keep clear of."""
    places = roadside.open_places(stand, brief.trees) if brief.root is None else np.array([brief.root])
    lattice, rows = _lattice_for(mobility, brief, places, HEADLAND)
    root, lanes = _start(mobility, brief, lattice, rows, places, stand)
    if lanes:
        lattice, rows = _lattice_for(mobility, brief, np.array([lane.root for lane in lanes]), _HEMMED_IN)
    if brief.may_detour and not brief.drawn:
        lattice, rows = _with_detours(mobility, brief, lattice, rows, root)
    plans: dict[float, Planned] = {}
    fewest_missed = len(brief.trees)
    for tried, lane in enumerate(lanes, 1):
        planned = _laid(mobility, brief, lattice, rows, lane.root, lane, stand)
        missed = int(np.count_nonzero(distance_from(planned.branches, brief.trees) > brief.reach))
        cleared = int(np.count_nonzero(roadside.where_set_down(stand, lane.root, lane.heading)))
        plans.setdefault(length_of(planned.branches) + _MISSED * missed + _CLEARED * cleared, planned)
        fewest_missed = min(fewest_missed, missed)
        if fewest_missed <= _HARDLY_ANY * len(brief.trees) and tried * len(brief.trees) >= _TREES_TRIED[0]:
            break
    return plans[min(plans)] if plans else _laid(mobility, brief, lattice, rows, root, None, stand)


def length_of(branches: tuple[Branch, ...]) -> float:
    return sum(branch.route.length - branch.begins for branch in branches)


def _laid(
    mobility: MobilityMap,
    brief: Brief,
    lattice: Lattice,
    rows: range,
    root: complex,
    lane: roadside.Lane | None,
    stand: Points,
) -> Planned:
    if lane:
        lattice = lattice.dearer(lane.in_the_way(lattice.places))
        network = Network(lattice, brief.radius, root, lane.heading, forks_from=max(lane.forks_from, _FIRST_FORK))
        network.branch(None, 0.0, root + lane.heading * np.arange(STEP, lane.length + STEP, STEP), brief.radius)
    elif brief.heading is None:
        costs = roadside.leaving_costs(mobility, stand, root, lattice.direction * STEPS / np.abs(STEPS), brief.lane)
        network = Network(lattice, brief.radius, root, lattice.direction * STEPS, costs - costs.min())
    else:
        network = Network(lattice, brief.radius, root, brief.heading)
    if brief.drawn:
        cut_off = join(network, brief.drawn)
        return Planned(branches_of(network.routes), root, cut_off)
    between_strips = brief.spacing / 2 + lattice.cell / 20
    covering = Covering(network, brief.trees, max(brief.easy_reach, between_strips))
    covering.lay_strips(rows, mobility.is_the_jobs(lattice.places), brief.winding)
    covering.lay_spurs(max(brief.easy_reach, between_strips))
    covering.lay_spurs(max(brief.reach, between_strips))
    return Planned(branches_of(network.routes), root, ())


def _start(
    mobility: MobilityMap, brief: Brief, lattice: Lattice, rows: range, places: Points, stand: Points
) -> tuple[complex, list[roadside.Lane]]:
    """The landing and, if it has to be among trees, the lanes to try."""
    tries = int(np.clip(_TREES_TRIED[1] // len(brief.trees), *_LANES_TRIED))
    if brief.root is not None:
        ways = lattice.direction * STEPS / np.abs(STEPS)
        is_settled = brief.heading is not None or any(abs(line[0] - brief.root) < 2 * STEP for line in brief.drawn)
        if is_settled or not roadside.is_among_trees(stand, brief.root, ways, brief.lane).all():
            return brief.root, []
        return brief.root, list(islice(roadside.lanes_at(mobility, lattice, brief.root, stand, brief.lane), tries))
    root, work = complex(brief.trees.mean()), (brief.trees, brief.reach)
    if len(places):
        root = roadside.choose_open_place(
            mobility, lattice, places, complex(brief.drawn[0][0]) if brief.drawn else root, *work
        )
    served = roadside.served_from(lattice, root, *work) if len(places) else 0
    if mobility.boundary and served < _FEW * roadside.most_served(lattice, *work):
        lanes = list(islice(roadside.lanes_at_edge(mobility, lattice, rows, brief.trees, stand, brief.lane), tries))
        if any(_FEW * roadside.served_from(lattice, lane.root, *work) > served for lane in lanes):
            return lanes[0].root, lanes
    return root, []


def _with_detours(
    mobility: MobilityMap, brief: Brief, lattice: Lattice, rows: range, root: complex
) -> tuple[Lattice, range]:
    """A wider lattice, if that brings many more trees within reach."""
    work = brief.trees, brief.reach
    if (served := roadside.served_from(lattice, root, *work)) < roadside.NEARLY_ALL * roadside.most_served(
        lattice, *work
    ):
        wide = _lattice_for(mobility, brief, np.array([root]), DETOUR)
        if served < roadside.NEARLY_ALL * roadside.served_from(wide[0], root, *work):
            return wide
    return lattice, rows


def _strip_direction(mobility: MobilityMap, brief: Brief) -> complex:
    """That with the fewest strips and the least slope across them."""
    gradients = mobility.gradient(brief.trees[:: math.ceil(len(brief.trees) / _SAMPLES)])
    fall = cmath.rect(1.0, cmath.phase(complex((gradients**2).sum())) / 2)
    ways = [long_side(brief.trees), fall, *np.exp(1j * np.pi * np.arange(_BEARINGS) / _BEARINGS).tolist()]
    ways.insert(1, 1j * ways[0])
    area = math.prod(float(np.ptp(side(brief.trees / ways[0]))) + brief.spacing for side in (np.real, np.imag))

    def cost(way: complex) -> float:
        strips = _strips(mobility, brief.trees / way, way, brief.spacing)
        return _JOINING * strips + area / brief.spacing * float(slope_cost(gradients, way).clip(0, _IMPASSABLE).mean())

    return min(ways, key=cost)


def _strips(mobility: MobilityMap, seen: Points, way: complex, spacing: float) -> int:
    """`seen` are the trees, along and across them. One that leaves the job and comes back to it counts twice."""
    count = max(math.ceil(float(np.ptp(seen.imag)) / spacing), 1)
    across = (seen.imag.min() + seen.imag.max()) / 2 + spacing * (np.arange(count) - (count - 1) / 2)
    is_in = mobility.is_the_jobs(way * (np.linspace(seen.real.min(), seen.real.max(), _PROBES) + 1j * across[:, None]))
    return int((np.diff(is_in, prepend=False) & is_in).sum(axis=1).clip(1).sum())


def _first_strip(mobility: MobilityMap, brief: Brief, direction: complex) -> tuple[float, int]:
    """How far to the left it lies, and the number of strips. They shift together to where driving costs least."""
    seen = brief.trees / direction
    strips = max(math.ceil(float(np.ptp(seen.imag)) / brief.spacing), 1)
    centred = float(seen.imag.min() + seen.imag.max() - (strips - 1) * brief.spacing) / 2
    firsts = centred + _SHIFTS * (strips * brief.spacing - float(np.ptp(seen.imag))) / 2
    seen = seen[:: math.ceil(len(seen) / _SAMPLES)]
    rows = firsts[:, None] + brief.spacing * np.rint((seen.imag - firsts[:, None]) / brief.spacing).clip(0, strips - 1)
    places = (seen.real + 1j * rows) * direction
    costs = (mobility.ground_cost(places, HALF_WIDTH) + slope_cost(mobility.gradient(places), direction)).clip(
        0, _IMPASSABLE
    )
    return float(firsts[(costs + _REACHING * np.abs(rows - seen.imag)).mean(axis=1).argmin()]), strips


def _lattice_for(mobility: MobilityMap, brief: Brief, landings: Points, headland: float) -> tuple[Lattice, range]:
    """And those of its rows that strips may follow."""
    direction = _strip_direction(mobility, brief)
    seen = np.concatenate([brief.trees, landings, *brief.drawn]) / direction
    low = complex(seen.real.min(), seen.imag.min()) - headland * (1 + 1j)
    size = complex(seen.real.max(), seen.imag.max()) + headland * (1 + 1j) - low
    cell = max(brief.radius / CELLS_IN_RADIUS, math.sqrt(size.real * size.imag / _MOST_CELLS))
    between = max(math.floor(brief.spacing / cell), 1)
    cell = max(brief.spacing / between, cell)
    first, strips = _first_strip(mobility, brief, direction)
    below = math.ceil((first - low.imag) / cell)
    corner, shape = (
        complex(low.real, first - below * cell),
        (math.ceil(size.imag / cell) + 2, math.ceil(size.real / cell)),
    )
    rows = range(below, min(below + strips * between, shape[0]), between)
    return Lattice(mobility, corner * direction, direction, cell, shape), rows

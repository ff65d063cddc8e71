"""Where each log is dropped: on a pile of its own product, clear of the others, so that a forwarder can load it."""

import numpy as np
from numpy.typing import NDArray

from worksite.forest.plane import Points, Values, direction_of, distance_to_segment, flat, inside_triangle, shortfall
from worksite.forest.stem import Stem
from worksite.forest.tally import Logs
from worksite.machines.vehicle import Vehicle
from worksite.operators.brash_mat import off_the_road, to_cover
from worksite.operators.statics import SAFE_MARGIN, margin_at

USUAL_LOG = 4.4  # m

_ROW = (0.0, 0.6, -0.6, 0.3, -0.3)  # log widths to the side, for each log in turn: a row, and then its hollows
_WIDEST_STEP = 0.35  # m, so that the pile keeps to the room that was planned for it
_GAP = 0.8  # m between two piles
_SHIFTS = np.linspace(-2.4, 2.4, 17)  # m across the stem, at which a pile may be begun
_BUTT_SWING = 5.0  # m
_ROOM, _LANE_ROOM = 0.6, 0.8  # m from a log to a stem, and to the wheels' track
_IN_SIGHT = 9.0  # m
_GRAPPLE_ROOM, _ALONGSIDE, _IN_LINE, _LEVEL = 1.2, 0.5, 0.25, 0.9  # m, m, a sine, and m along
_FULL_PILE = 6  # logs
_REACH = (3.3, 0.7)  # m from the pillar, and the share of the crane's reach
# What each costs, against a metre of a grapple's room that one log takes from another
_OWN_KIND, _JOINING, _SHIFTING, _CRAMPED, _TIPPING = 0.5, -2.0, 0.25, 4.0, 10.0


def logs_near(machine: Vehicle, place: complex) -> Logs:
    logs = machine.forest.tally.logs()
    return logs.only(np.abs(logs.places - place) < _IN_SIGHT)


def clutter(logs: Logs, is_alike: NDArray[np.bool_], middles: Points, headings: "Points | complex") -> Values:
    """What it costs a forwarder if a log is laid at each of some places. It is below 0 on a pile of its like."""
    middle, heading = middles[..., None], np.asarray(headings)[..., None]
    halves, own = logs.headings * logs.lengths / 2, heading * USUAL_LOG / 2
    to_them = distance_to_segment(middle, logs.places - halves, logs.places + halves)
    from_them = distance_to_segment(logs.places, middle - own, middle + own)
    is_level = np.abs(((logs.places - middle) / heading).real) < _LEVEL
    is_mate = is_alike & is_level & (np.abs((logs.headings / heading).imag) < _IN_LINE)
    crowding = (shortfall(to_them, _GRAPPLE_ROOM) + shortfall(from_them, _GRAPPLE_ROOM)) * ~is_mate
    mates = (is_mate & (to_them < _ALONGSIDE)).sum(axis=-1)
    joining = np.where(mates > _FULL_PILE, -_JOINING, _JOINING * (mates > 0))
    return np.asarray((crowding * np.where(is_alike, _OWN_KIND, 1.0)).sum(axis=-1) + joining)


class Piles:
    """Of one stem, side by side across it."""

    def __init__(self, machine: Vehicle, tree: Stem, middle: complex, lane: Points) -> None:
        self._machine, self._tree, self._middle, self._lane = machine, tree, middle, lane
        self._step = min(tree.form.dbh, _WIDEST_STEP)
        self.width = 2 * self._step + _GAP  # m that a pile takes
        self._shifts: dict[str, complex] = {}  # by product
        self._last = 0j

    def next_place(self) -> complex:
        """Of the next log, from where the stem was first brought. Logs dropped on one line would balance."""
        pricing, along = self._machine.forest.pricing, direction_of(flat(self._tree.axis))
        pieces = [*pricing.priced(self._tree), *pricing.plan(self._tree)[:1]]
        products = [piece.product.key for piece in pieces if piece.product] or [""]
        if products[-1] not in self._shifts:
            self._shifts[products[-1]] = self._best_shift(products[-1])
        self._last = self._shifts[products[-1]]
        return self._last + 1j * along * self._step * _ROW[products[:-1].count(products[-1]) % len(_ROW)]

    def _best_shift(self, product: str) -> complex:
        machine, tree, forest = self._machine, self._tree, self._machine.forest
        along, base = direction_of(flat(tree.axis)), flat(machine.pillar.position)
        heads = self._middle + 1j * along * _SHIFTS
        saws, logs = heads + along * machine.head.figures.saw_height, logs_near(machine, self._middle)
        kinds = [each.product.key if each.product else "" for each in forest.tally.assortments]
        costs = clutter(logs, np.array(kinds)[logs.kinds] == product, saws - along * USUAL_LOG / 2, along)
        near = forest.timber_near(self._middle, _IN_SIGHT)
        ends = (heads + along)[:, None], (heads - along * _BUTT_SWING)[:, None]
        trees, top = forest.places[near], flat(tree.point_at(tree.row.top))
        stems = np.minimum(distance_to_segment(trees, *ends), distance_to_segment(trees, ends[0], top))
        is_on_mat = off_the_road(np.array([self._middle]), mat := to_cover(forest, self._lane))[0] < _ROOM
        ways = np.array([base, flat(machine.front.position), *self._lane])
        ways = distance_to_segment(ways, (heads - along * _LANE_ROOM)[:, None] if is_on_mat else ends[0], ends[1])
        cramped = shortfall(stems, _ROOM).sum(axis=1)
        cramped += shortfall(ways.min(axis=1), machine.dimensions.half_track + _LANE_ROOM)
        furthest = max(min(abs(self._middle - base) + 1.5, _REACH[1] * machine.dimensions.full_reach), _REACH[0])
        cramped += shortfall(np.abs(heads - base), _REACH[0]) + shortfall(furthest, np.abs(heads - base))
        cramped += inside_triangle(trees, self._middle, ends[0], top).sum(axis=1)
        cramped += _TIPPING * shortfall(margin_at(machine, heads, tree.mass), SAFE_MARGIN)
        cramped += is_on_mat * off_the_road(heads, mat) / 2
        costs += _CRAMPED * cramped + _SHIFTING * np.abs(heads - self._middle - self._last)
        return complex(heads[costs.argmin()] - self._middle)

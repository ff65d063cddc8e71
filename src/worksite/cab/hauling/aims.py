"""Where a newcomer should take the grapple next: to a pile, to the bunk or to a lot."""

import cmath
import math
from typing import Any, NamedTuple

import numpy as np

from worksite.forest.plane import direction_of, distance_to_segment, facing, flat, ground_at
from worksite.forest.tally import Logs
from worksite.geometry.vectors import Array, Vec3
from worksite.machines.vehicle import Vehicle
from worksite.site.landing import FACE
from worksite.site.site import BareSite

_BESIDE, _ENDWAYS, _PARALLEL = 0.45, 1.0, 0.93  # m, m and a cosine, within which logs are taken with the first
_ROOM, _NARROWEST, _WIDEST = 0.75, 0.9, 1.6  # m of gap: more than a bundle's width, at least and at most
_COVERING = 0.35  # m from a log's axis, within which a higher one is taken first
_TURNING_COST = 4.0  # m for each radian that a pile lies off the way ahead
_LANES = (-0.25, 0.0, 0.25)  # of the bunk's width
_SLOT, _LOT_EDGE = 0.7, 1.5  # m between the places on a lot, and from its ends
_SPREADING = 0.4  # m of a stack's height that a metre from its middle is worth
_HEAP = 0.4  # m round a place, within which logs make its height
_FROM_HEADBOARD, _LEEWAY = 0.3, 0.3  # m: to the logs' ends, and that the grapple may be off the stakes' middle
_FULL_MASS, _FULL_HEIGHT = 0.95, 0.85  # of the payload, and of the stakes


class Aim(NamedTuple):
    what: str  # "pile", "bunk" or "lot"
    place: complex
    top: float  # m: the height of what lies there
    direction: complex  # of the logs
    product: int | None = None
    bottom: float = 0.0  # m: the height of the underside of what is to be taken
    gap: float = _NARROWEST  # m that the grapple should be open


def top_at(logs: Logs, place: complex, floor: float) -> float:
    halves = logs.headings * logs.lengths / 2
    near = distance_to_segment(place, logs.places - halves, logs.places + halves) < _HEAP
    return float((logs.middles[near, 2] + logs.radii[near]).max(initial=floor))


def main_product(logs: Logs) -> int:
    return int(np.bincount(logs.kinds, logs.volumes).argmax())


class Aims:
    def __init__(self, site: BareSite[Any], machine: Vehicle) -> None:
        self._site, self._machine, self._bunk = site, machine, machine.bunk.figures

    def in_bunk(self, points: Array) -> Array:
        frame = self._machine.bunk.body
        return np.asarray((points - np.array(frame.position)) @ np.array(frame.rotation))

    def is_full(self, load: Logs) -> bool:
        bunk = self._bunk
        if load.masses.sum() > _FULL_MASS * bunk.payload:
            return True
        _, y, z = self.in_bunk(load.middles).T
        lowest = min(z[np.abs(y - lane * bunk.width) < _HEAP].max(initial=bunk.floor) for lane in _LANES)
        return bool(lowest > bunk.floor + _FULL_HEIGHT * bunk.height)

    def handiest(self, logs: Logs, is_in_reach: Array) -> int:
        """The number of a log in the forest, with none on top of it."""
        machine = self._machine
        offsets = (logs.places - flat(machine.pillar.position)) / facing(machine.front)
        costs = np.abs(offsets) + _TURNING_COST * np.abs(np.angle(offsets)) * ~is_in_reach
        k = int(np.argmin(np.where(is_in_reach, costs, costs + machine.dimensions.full_reach)))
        half = logs.headings[k] * logs.lengths[k] / 2
        over = distance_to_segment(logs.places, logs.places[k] - half, logs.places[k] + half) < _COVERING
        return int(logs.numbers[over][logs.middles[over, 2].argmax()])

    def uppermost(self, load: Logs) -> int:
        return int(load.numbers[self.in_bunk(load.middles)[:, 2].argmax()])

    def bundle(self, what: str, logs: Logs, first: int) -> Aim:
        """Over the centre of mass of a log and of those of its product that lie along it."""
        own = logs.only(logs.numbers == first)
        direction, kind = direction_of(complex(own.headings[0])), int(own.kinds[0])
        offsets = (logs.places - own.places[0]) / direction
        is_along = (np.abs(offsets.imag) < _BESIDE) & (np.abs(offsets.real) < _ENDWAYS) & (logs.kinds == kind)
        is_along &= np.abs((logs.headings / direction).real) > _PARALLEL
        is_along &= logs.middles[:, 2] > own.middles[0, 2] - _COVERING
        taken = logs.only(is_along | (logs.numbers == first))
        centres = np.array([flat(self._site.forest.stem(number).body.centre) for number in taken.numbers.tolist()])
        centres = centres / direction
        middle = complex(np.average(centres.real, weights=taken.masses), (centres.imag.min() + centres.imag.max()) / 2)
        place, heights = middle * direction, taken.middles[:, 2]
        top, bottom = float((heights + taken.radii).max()), float((heights - taken.radii).min())
        if what == "bunk":
            x, y, z = self.in_bunk(np.array([place.real, place.imag, top]))
            place = flat(self._on_bunk(min(max(x, self._bunk.middle - _LEEWAY), self._bunk.middle + _LEEWAY), y, z))
        gap = min(max(float(np.ptp(centres.imag)) + _ROOM, _NARROWEST), _WIDEST)
        return Aim(what, place, top, direction, kind, bottom, gap)

    def lowest_lane(self, load: Logs) -> float:
        """m to the left of the bunk's middle."""
        lanes, (_, y, z) = np.array(_LANES) * self._bunk.width, self.in_bunk(load.middles).T
        heights = [z[np.abs(y - lane) < _HEAP].max(initial=self._bunk.floor) for lane in lanes]
        return float(lanes[np.argmin(heights)])

    def bunk(self, load: Logs, lane: float = 0.0, overhang: float = 0.0) -> Aim:
        """`overhang` is how far logs stand out of the grapple."""
        bunk = self._bunk
        x = max(min(bunk.middle, bunk.headboard - _FROM_HEADBOARD - overhang), bunk.middle - _LEEWAY)
        floor = self._on_bunk(x, lane, bunk.floor)
        top = top_at(load, flat(floor), floor.z)
        place = flat(self._on_bunk(x, lane, bunk.floor + top - floor.z))
        return Aim("bunk", place, top, facing(self._machine.bunk.body))

    def stakes_top(self) -> float:
        bunk = self._bunk
        corners = [(bunk.headboard - x, side * bunk.width / 2) for x in (0.0, bunk.length) for side in (1, -1)]
        return max(self._on_bunk(x, y, bunk.floor + bunk.height).z for x, y in corners)

    def lot(self, logs: Logs, stacked: Logs) -> Aim:
        """The place on their lot that builds a heap from its middle, with their near ends at its face."""
        landing, kind = self._site.landing, main_product(logs)
        lot = landing.lot_of(self._site.forest.tally.assortments[kind].label)
        start, end, side = (lot.start, lot.end, lot.side) if lot else (landing.ends[1] - _LOT_EDGE,) * 2 + (1,)
        count = max(math.floor(((end - start) / 2 - _LOT_EDGE) / _SLOT), 0)
        shifts = _SLOT * np.arange(-count, count + 1)
        places = landing.world((start + end) / 2 + shifts + 1j * side * (FACE + logs.lengths.max() / 2))
        floors = ground_at(self._site.forest.terrain, places)
        tops = np.array([top_at(stacked, place, floor) for place, floor in zip(places, floors, strict=True)])
        k = np.argmin(tops - floors + _SPREADING * np.abs(shifts))
        return Aim("lot", complex(places[k]), float(tops[k]), landing.direction * cmath.rect(1.0, math.pi / 2), kind)

    def _on_bunk(self, x: float, y: float, z: float) -> Vec3:
        frame = self._machine.bunk.body
        return frame.position + frame.rotation @ Vec3(float(x), float(y), float(z))

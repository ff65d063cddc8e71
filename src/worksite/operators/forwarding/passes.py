"""Along which strip road to load next, which way, and where to stop."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from worksite.forest.forest import Forest
from worksite.forest.plane import Points, Values, flat
from worksite.forest.tally import Logs
from worksite.machines.vehicle import Vehicle
from worksite.operators.forwarding.reach import Stances, in_reach_from, is_on_cut_road
from worksite.operators.forwarding.routes import Destination, midpoint
from worksite.operators.hands import Task
from worksite.site.roads import Road

_BEHIND, _JUST_AHEAD = 5.8, 1.5  # m from the pillar along a road, between which it likes to load from one stop
_STOPS = np.arange(-1.0, 9.1, 0.5)  # m past a log
_SPARE, _BUNK = 0.2, 4.0  # m that a stop may be out by; and from the pillar to the rear axle, roughly
_ASIDE = 0.78  # of the crane's reach: the furthest that a road's logs lie from it
_LANE = 3.0  # m by which the way may leave the road's line
_LOOK_AHEAD = 7.5  # m past a stop, to which the way is planned so that it does not end facing a pile
_DEAD_END = 2.5  # m short of a road's end that the pillar stays
_NOSE, _BRUSHING = 4.0, 1.0  # m that it keeps free ahead of the front axle, and beside the wheels
_ASKEW = 0.45  # rad
_TURNING = 30.0  # m of driving that turning round is as bad as
_ON_ROAD = 0.75  # cosine
_QUERIES_A_TICK = 6  # of all the logs against a road


class Pass(NamedTuple):
    road: Road  # in the direction of driving

    def ahead(self, logs: Logs, nearest: Values, machine: Vehicle) -> Logs:
        """Those that are its own, in their order. Each is `nearest` m from any road."""
        at = self.road.local(logs.places)
        is_own = self.road.distance(logs.places) < np.minimum(nearest + 0.01, _ASIDE * machine.dimensions.full_reach)
        order = np.argsort(at.real, kind="stable")
        return logs.only(order[is_own[order]])

    def is_cut_at(self, place: complex, machine: Vehicle) -> bool:
        along = self.road.local(np.array([place])).real.astype(complex)
        return bool(is_on_cut_road(machine, Stances(self.road.world(along), self.road.heading(along.real)))[0])

    def chances(self, logs: Logs, machine: Vehicle, stops: Values, asides: "Values | float") -> NDArray[np.bool_]:
        """(stops, logs): whether each could be taken with the pillar so many metres along the road, and to its left."""
        pillars = self.road.world(np.asarray(stops + 1j * asides, complex))
        stances = Stances(pillars, self.road.heading(stops - _BUNK / 2))
        is_due = self.road.local(logs.places).real < stops[:, None] + _JUST_AHEAD - _SPARE
        surely, barely = (in_reach_from(machine, stances, logs.places, spare) & is_due for spare in (_SPARE, 0.0))
        return np.where(surely.any(axis=0), surely, barely)

    def way_back(self, logs: Logs, machine: Vehicle) -> Destination | None:
        """To the nearest stop for the first log, if it is on the road and has passed the last."""
        here, first = complex(self.road.local(flat(machine.pillar.position))), self.road.local(logs.places[0]).real
        is_along = (midpoint(machine)[1] / self.road.heading(here.real)).real > _ON_ROAD
        if not (is_along and abs(here.imag) < _LANE and first < here.real < first + _BEHIND + 2 * _LOOK_AHEAD):
            return None
        stops = (first + _STOPS)[self.chances(logs, machine, first + _STOPS, here.imag)[:, 0]]
        if not len(stops) or stops[-1] > here.real:
            return None
        stop = stops[np.abs(stops - stops[-1] + 1.0).argmin()]
        place, heading = complex(self.road.world(complex(stop, here.imag))), complex(self.road.heading(stop))
        return Destination(place, 0.0, 0.8, (0.0, 1.0), heading, _ASKEW)

    def destination(self, first: complex, machine: Vehicle, forest: Forest) -> Destination:
        """Past a log, as far as the road has been cut."""
        log, sizes = float(self.road.local(first).real), machine.dimensions
        near = forest.standing_near(first.real, first.imag, 2 * (_BEHIND + _LOOK_AHEAD))
        trees = self.road.local(forest.places[near[forest.wanted[near]]])
        uncut = trees.real[(trees.real > log) & (np.abs(trees.imag) < sizes.half_track + _BRUSHING)]
        cut_to = max(uncut.min(initial=np.inf) - (sizes.front_axle - sizes.pillar.x) - _NOSE, log)
        along = min(log + _BEHIND + _LOOK_AHEAD, cut_to, self.road.end - _DEAD_END)
        place, heading = complex(self.road.world(along)), complex(self.road.heading(along))
        return Destination(place, 0.0, 1.0, (0.0, _LANE), heading, _ASKEW)

    def stop(self, logs: Logs, machine: Vehicle, points: Points) -> int:
        """The last of the points of a way at which no log has yet passed out of reach for good."""
        sizes, at = machine.dimensions, self.road.local(logs.places).real
        way = self.road.local(points) + sizes.pillar.x - (sizes.front_axle + sizes.rear_axle) / 2
        first = int(np.flatnonzero((way.real < at[0] + _STOPS[0]) | (np.abs(way.imag) > _LANE + 1)).max(initial=0))
        stops, is_near = way[first:], at < at[0] + _STOPS[-1]
        chances = self.chances(logs.only(is_near), machine, stops.real, stops.imag)
        # One that lies close to the wheels cannot be taken until the bunk has passed it.
        is_handy = stops.real[:, None] < at[is_near] + _BEHIND + 0.7
        is_stop = np.where(chances.any(axis=0), chances & (is_handy | (chances.cumsum(axis=0) <= 2)), is_handy)
        return first + int(np.where(is_stop, np.arange(len(stops))[:, None], 0).max(axis=0).min())

    def limit(self, machine: Vehicle) -> float:
        """m along the road, up to which it loads from where it stands."""
        return float(self.road.local(flat(machine.pillar.position)).real) + _JUST_AHEAD


def distances_to_roads(roads: tuple[Road, ...], logs: Logs) -> Task[Values]:
    nearest = np.full(len(logs.numbers), np.inf)
    for count, road in enumerate(roads, 1):
        nearest = np.minimum(nearest, road.distance(logs.places))
        if count % _QUERIES_A_TICK == 0:
            yield
    return nearest


def passes_by_promise(
    roads: tuple[Road, ...], logs: Logs, nearest: Values, machine: Vehicle, landing: complex, room: float
) -> Task[list[tuple[Pass, complex, float]]]:
    """Each with its first log, and the metres that loading `room` m³ and leaving will add. The likeliest first."""
    here, heading = midpoint(machine)
    options: list[tuple[float, int, tuple[Pass, complex, float]]] = []
    for tried, each in enumerate((Pass(way) for road in roads for way in (road, road.turned_round())), 1):
        if 2 * tried % _QUERIES_A_TICK == 0:
            yield
        if len((own := each.ahead(logs, nearest, machine)).numbers) and each.is_cut_at(own.places[0], machine):
            first, count = own.places[0], int(np.searchsorted(np.cumsum(own.volumes), room))
            last = own.places[min(count, len(own.numbers) - 1)]
            is_away = ((landing - last) / each.road.heading_at(last)).real < 0
            rest = float(each.road.local(last).real - each.road.local(first).real)
            rest = 0.0 if count == len(own.numbers) else rest / 2 + abs(landing - last) / 2 + _TURNING * is_away / 2
            turning = _TURNING * ((heading / each.road.heading_at(first)).real < _ON_ROAD)
            options.append((abs(first - here) + turning + rest, len(options), (each, complex(first), rest)))
    return [option for *_, option in sorted(options)]

"""A forest in a world, with any number of machines. It knows nothing of who drives them, or of how well."""

import cmath
import copy
import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Generic, NamedTuple, Self, TypeVar

import numpy as np

from worksite.collision.tables import ASLEEP, AWAKE
from worksite.dynamics.snapshot import WorldState
from worksite.dynamics.world import World
from worksite.errors import InputError
from worksite.forest.forest import Forest
from worksite.forest.plane import flat
from worksite.forest.tract import Tract
from worksite.geometry.vectors import Vec3
from worksite.machines.source import VehicleSource
from worksite.machines.vehicle import Vehicle
from worksite.site.costs import Effort, Kind, usual_rates
from worksite.site.landing import Landing, lay_landing
from worksite.site.limits import MAX_MACHINES
from worksite.site.roads import RoadPlan
from worksite.site.seat import BareSeat
from worksite.site.starts import lay_out, next_start, start_at
from worksite.site.timber_places import Whereabouts, whereabouts
from worksite.site.waypoints import Waypoints
from worksite.timber.prices import PriceList

if TYPE_CHECKING:
    from worksite.site.workers import Workers

DT = 0.01  # s
_BURIED = 0.5  # m under the ground
_ASTRAY = 200.0  # m off the ground's grid

S = TypeVar("S", bound=BareSeat)


class SiteState(NamedTuple):
    """From `Site.save_state`. It can be pickled, for another process of the same installation."""

    time: float  # s
    earlier: float
    world: WorldState
    inputs: str  # a digest of what the site was made from
    machines: tuple[tuple[VehicleSource, RoadPlan], ...]
    landing: Landing | None

    def __repr__(self) -> str:
        return f"<SiteState at {self.time:g} s>"


class BareSite(Generic[S]):
    """Places are local: the tract's `offset` leads to the coordinates of its files."""

    def __init__(self, tract: Tract, seed: int, prices: PriceList) -> None:
        self.tract, self.seed = tract, seed
        self.world = World(DT)
        self.engine = self.world.engine
        self.engine.origin = Vec3(*tract.offset)
        self.forest = Forest(self.world, tract, seed, prices)
        self.workers = self.bring_workers() if tract.layout.walks else None
        self.earlier = 0.0  # s that it had been worked before it was stored
        self.earlier_efforts: dict[Kind, Effort] = {}
        self.rates = usual_rates()
        self.stored_roads: RoadPlan | None = None  # and the roads that it had then
        self.laid_landing: Landing | None = None  # from when a forwarder first came

    def __copy__(self) -> Self:
        """No part of a site that changes can be shared with another."""
        return copy.deepcopy(self)

    def bring_workers(self) -> "Workers":
        from worksite.site.workers import Workers  # Most sites have none, and their code is slow to import.

        self.engine.plug_in(workers := Workers(self.tract.layout, self.forest))
        return workers

    @property
    def time(self) -> float:
        return self.earlier + self.world.time

    @property
    def state_hash(self) -> str:
        return self.engine.state_hash()

    @property
    def seats(self) -> list[S]:
        """In the order in which they were added."""
        return [plugin for plugin in self.engine.plugins if isinstance(plugin, BareSeat)]  # type: ignore[misc]

    @property
    def landing(self) -> Landing:
        if self.laid_landing is None:
            raise InputError("The site has no landing until it has a forwarder")
        return self.laid_landing

    @property
    def has_felling_left(self) -> bool:
        """Whether marked trees stand, and there is a machine that could fell them."""
        return self.forest.woods.trees_left > 0 and not all(seat.machine.spec.is_forwarder for seat in self.seats)

    def efforts(self) -> dict[Kind, Effort]:
        """Over all its runs, as far as it knows."""
        return self.earlier_efforts

    def whereabouts(self) -> Whereabouts:
        return whereabouts(self.forest, (seat.machine for seat in self.seats), self.laid_landing)

    def step(self, count: int = 1) -> None:
        """Steps of 10 ms. Many in one call cost less than many calls."""
        self.world.step(count)

    def add_vehicle(self, source: VehicleSource, place: complex | None = None, heading: float | None = None) -> S:
        """Without a place, at the start of a road, or a forwarder at the landing. Without a heading, along those."""
        others, dimensions = [seat.machine for seat in self.seats], source.spec.dimensions
        if len(others) >= MAX_MACHINES:
            raise InputError(f"A site takes {MAX_MACHINES} machines at most")
        for other in others:
            if place is not None and (apart := abs(flat(other.rear.position) - place)) < (room := _room(other, source)):
                raise InputError(f"That is {apart:.1f} m from {other.robot.name}, and a machine needs {room:.1f} m")
        roads = self.seats[0].roads if others else self.stored_roads
        roads = roads or lay_out(self.tract, self.forest, dimensions, self.seed)
        places = [flat(other.rear.position) for other in others]
        harvesters = [at for at, other in zip(places, others, strict=True) if not other.spec.is_forwarder]
        start, direction = next_start(roads, self.forest, harvesters, dimensions.full_reach)
        if source.spec.is_forwarder:
            self.laid_landing = lay_landing(self.forest, self.tract.layout, roads, self.laid_landing)
            if others or not self.tract.layout.start:
                start, direction = start_at(
                    self.laid_landing, self.forest, self.tract.layout, places, dimensions.full_reach
                )
        if place is not None:
            start, direction = place, roads.heading
        seat = self.set_down(source, roads, start, cmath.phase(direction) if heading is None else heading)
        self.let_emerge(seat.machine)
        return seat

    def set_down(self, source: VehicleSource, roads: RoadPlan, place: complex, heading: float) -> S:
        number, name = len(self.seats), source.spec.machine.name
        name = f"{name} {number + 1}" if any(robot.name == name for robot in self.world.robots) else name
        machine = Vehicle(source.spec, self.world, self.forest, number, name, place, heading)
        self.engine.plug_in(waypoints := Waypoints(self.tract.layout, self.tract.terrain, machine))
        return self.seat_for(machine, source, roads, waypoints)

    def seat_for(self, machine: Vehicle, source: VehicleSource, roads: RoadPlan, waypoints: Waypoints) -> S:
        """Make one, and plug it in."""
        self.engine.plug_in(seat := BareSeat(machine, source, roads, waypoints))
        return seat  # type: ignore[return-value]

    def let_emerge(self, machine: Vehicle, depth: float = 0.0) -> None:
        """A machine that was set down so deep in wood or stones passes through those until it is clear."""
        at, store = machine.rear.position, self.engine.store
        for index in self.forest.standing_near(at.x, at.y, machine.dimensions.full_reach):
            self.forest.build(self.forest.trees[index])
        store.search()
        space, own = self.engine.space, set(machine.assembly.bodies())
        wood = {*self.forest.bodies(), *self.forest.obstacles.bodies()} - own  # but for what it holds
        for pair in space.pairs:
            bodies, depths = (
                {pair.body_a, pair.body_b},
                space.points.array["depth"][pair.first : pair.first + pair.count],
            )
            if bodies & own and bodies & wood and depths.max() > depth:
                store.let_emerge((bodies & wood).pop(), machine.assembly.chain)

    def is_anyone_in_danger(self, machine: Vehicle) -> bool:
        return self.workers is not None and self.workers.distance_to(machine) < self.workers.zone_of(machine)

    def bodies_lost(self) -> int:
        """Bodies and slash that are under the ground or far off the site."""
        moving, terrain = np.isin(self.engine.space.colliders.array["state"], (AWAKE, ASLEEP)), self.tract.terrain
        x, y, z = np.concatenate([self.engine.bodies.array["centre"][moving], self.forest.slash.table()[:, :3]]).T
        west, south, east, north = terrain.bounds
        outside = np.max([west - x, x - east, south - y, y - north], axis=0)
        return int(np.count_nonzero((z < terrain.height_at(x, y) - _BURIED) | (outside > _ASTRAY)))

    def save_state(self) -> SiteState:
        """All that steps and controls change, at any moment. It changes nothing in the run."""
        machines = tuple((seat.source, seat.roads) for seat in self.seats)
        return SiteState(self.time, self.earlier, self.world.save_state(), self._inputs, machines, self.laid_landing)

    def restore_state(self, state: SiteState) -> None:
        """Go back to a saved state, after which the same controls give the same bits.

        It may come from another site that was made from the same inputs. Machines are added or taken away to suit.
        """
        if not isinstance(state, SiteState):
            raise InputError(f"restore_state takes what a site's save_state gave, not {state!r}")
        if state.world.is_from(self.engine):
            self.world.restore_state(state.world)
        else:
            self._adopt(state)
        self.earlier, self.laid_landing = state.earlier, state.landing
        for seat, (_, roads) in zip(self.seats, state.machines, strict=True):
            seat.roads = roads

    def _adopt(self, state: SiteState) -> None:
        seats = self.seats
        is_alike = all(seat.source.files == each[0].files for seat, each in zip(seats, state.machines, strict=False))
        if state.inputs != self._inputs or not is_alike:
            raise InputError(
                "This state was saved from a site with another stand, terrain, soil, seed or machine. "
                "Make the site again from the same inputs before restoring it"
            )
        with self._undone_if_refused():
            for seat in reversed(seats[len(state.machines) :]):
                self.engine.set_plugins(self.engine.plugins[: seat.machine.parts[0].number])
                self.world.handles.drop(seat.machine.robot)
            for source, roads in state.machines[len(seats) :]:
                self.set_down(source, roads, roads.start, 0.0)
            self.world.restore_state(state.world)

    @contextmanager
    def _undone_if_refused(self) -> Iterator[None]:
        before = self.world.save_state()
        try:
            yield
        except InputError:
            self.world.restore_state(before)
            raise

    @cached_property
    def _inputs(self) -> str:
        stand, terrain = self.tract.stand, self.tract.terrain
        digest = hashlib.sha256(repr((self.seed, stand.species, terrain.origin, self.tract.layout.walks)).encode())
        for values in (
            stand.x,
            stand.y,
            stand.dbh,
            stand.height,
            stand.row,
            terrain.heights,
            self.tract.soil.cone_indices,
        ):
            digest.update(values.tobytes())
        return digest.hexdigest()


def _room(other: Vehicle, source: VehicleSource) -> float:
    """m between two machines' first links, at which their carriers cannot overlap."""
    return 2 * (other.dimensions.half_wheelbase + source.spec.dimensions.half_wheelbase)

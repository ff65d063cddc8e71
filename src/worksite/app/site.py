"""`Site`: a stand on its ground, with machines, their operators and their scores."""

import math
import os
from collections.abc import Callable, Mapping
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from worksite.app.harvest_inputs import FORWARDER, HARVESTER, HarvestInputs, Work
from worksite.app.journal import Journal
from worksite.app.kernels import FORWARDING, KERNELS
from worksite.app.seat import Placement, Seat
from worksite.app.setting_out import set_out
from worksite.dynamics.compiling import compile_engine
from worksite.errors import InputError, within
from worksite.files.text import is_file
from worksite.forest.stands.filling import FiguresSource
from worksite.forest.stands.generator import USUAL_TREES
from worksite.geometry import checks
from worksite.geometry.vectors import Array
from worksite.ground.soil_map import SoilSource
from worksite.kernel import announce
from worksite.machines.source import VehicleSource
from worksite.machines.vehicle import Vehicle
from worksite.operators.skill import Skill, SkillSource
from worksite.outputs.results import Log, logs_of
from worksite.recording.frames import Json
from worksite.scoring.common import effort_in
from worksite.site.costs import KINDS, Effort, Kind
from worksite.site.roads import RoadPlan
from worksite.site.site import BareSite
from worksite.site.stored.document import reading, restore_work, work_of
from worksite.site.waypoints import Waypoints

File = str | os.PathLike[str]


class Site(BareSite[Seat]):
    """A logging site in a `World`. Its arguments are the inputs of `worksite harvest`.

    Units are SI, angles are radians, z is up, and positions are in the coordinates of its files.
    """

    def __init__(
        self,
        stand: File | None = None,
        terrain: File | None = None,
        seed: int | None = None,
        *,
        machine: File | None = None,
        prices: File | None = None,
        roads: File | None = None,
        exercise: File | None = None,
        trees: int | None = None,
        worker: bool = False,
        plot: str | None = None,
        columns: Mapping[str, str] | None = None,
        dbh_unit: str | None = None,
        layer: str | None = None,
        crs: str | None = None,
        species: Mapping[str, str] | None = None,
        generated_trees: int = USUAL_TREES,
        skill: SkillSource | None = None,
        landing: ArrayLike | None = None,
        boundary: File | None = None,
        avoid: File | list[File] | None = None,
        generate: FiguresSource | None = None,
        road_spacing: float | None = None,
        thin: str | float | None = None,
        soil: SoilSource | None = None,
        costs: File | None = None,
    ) -> None:
        files = {"stand": stand, "terrain": terrain, "machine": machine, "prices": prices, "roads": roads}
        files |= {"boundary": boundary, "costs": costs}
        words = {"plot": plot, "dbh_unit": dbh_unit, "layer": layer, "crs": crs, "exercise": exercise}
        counts = {"seed": (seed, 0), "trees": (trees, 1), "generated_trees": (generated_trees, 1)}
        inputs: dict[str, Any] = {name: _path(name, given) for name, given in files.items() if given is not None}
        avoided = avoid if isinstance(avoid, list | tuple) else [] if avoid is None else [avoid]
        inputs |= {"avoid": [_path("avoid", each) for each in avoided] or None}
        inputs |= {name: None if given is None else str(given) for name, given in words.items()}
        inputs |= {name: _count(name, given, least) for name, (given, least) in counts.items()}
        inputs |= {"columns": _words("columns", columns), "species": _words("species", species), "worker": bool(worker)}
        inputs |= {"generate": generate if generate is None or isinstance(generate, Mapping) else str(generate)}
        spacing = None if road_spacing is None else checks.number("road_spacing", road_spacing)
        inputs |= {"road_spacing": spacing, "thin": thin}
        self._open(
            HarvestInputs(**inputs, skill=skill, landing=_place("landing", landing), soil=soil).load(),
            announce,
            keeps_journal=True,
        )

    @classmethod
    def load(
        cls,
        run: File,
        *,
        prices: File | None = None,
        trees: int | None = None,
        worker: bool = False,
        skill: SkillSource | None = None,
        landing: ArrayLike | None = None,
        soil: SoilSource | None = None,
        costs: File | None = None,
    ) -> Self:
        """As a run left it: from its folder, or its `site.wss`. Its machines are in `seats`, with new scores."""
        price_list = None if prices is None else _path("prices", prices)
        inputs = HarvestInputs(resume=_path("run", run), prices=price_list, worker=bool(worker), skill=skill)
        inputs = inputs._replace(trees=_count("trees", trees, 1), landing=_place("landing", landing), soil=soil)
        inputs = inputs._replace(costs=None if costs is None else _path("costs", costs))
        return cls.of(inputs.load(), keeps_journal=True)

    @classmethod
    def of(cls, work: Work, say: Callable[[str], None] = announce, keeps_journal: bool = False) -> Self:
        (site := cls.__new__(cls))._open(work, say, keeps_journal)
        return site

    def _open(self, work: Work, say: Callable[[str], None], keeps_journal: bool) -> None:
        compile_engine(say, *KERNELS, *(() if work.task == HARVESTER else FORWARDING))
        if (task := work.exercise) and task.is_forwarding and work.origin.work is None:
            work.check_machine()
            with within(task.name):
                origin = set_out(work.origin, _source(work.machine or Path(FORWARDER)), task.piles, task.load)
            work = work._replace(origin=origin)
        origin, self.work, self.started = work.origin, work, datetime.now().astimezone()
        super().__init__(origin.tract, origin.seed, origin.prices)
        self.seed = origin.seed if work.seed is None else work.seed
        self.rates = origin.rates or self.rates
        self.journal = Journal(self) if keeps_journal else None
        if self.journal:
            self.engine.plug_in(self.journal)
        with reading(work.stored_name):
            self.skill = Skill().changed(origin.skill)
            if origin.work is not None:
                restore_work(self, origin.work)
        self._marked = int(self.forest.wanted.sum())
        for seat in self.seats:
            seat.start()
        self.bodies_start = self.engine.body_count

    def __repr__(self) -> str:
        return f"<Site at {self.time:g} s: {len(self.forest.trees):,} trees, {len(self.seats)} machines>"

    def add(self, machine: File | None = None, position: ArrayLike | None = None, heading: float | None = None) -> Seat:
        """ "harvester", "forwarder" or a machine file. The site's own `machine` stands for the name of its kind.

        Without a position a harvester starts on a road, far from the others, and a forwarder at the landing.
        """
        own = self.work.machine and machine in (None, HARVESTER, FORWARDER) and _source(self.work.machine)
        if own and (machine is None or own.spec.is_forwarder == (machine == FORWARDER)):
            source = own
        else:
            usual = FORWARDER if self.work.is_forwarding else HARVESTER
            source = _source(_path("machine", usual if machine is None else machine))
        heading = None if heading is None else math.remainder(checks.number("heading", heading), math.tau)
        return self.add_vehicle(source, None if position is None else self._local(position), heading)

    def add_vehicle(self, source: VehicleSource, place: complex | None = None, heading: float | None = None) -> Seat:
        seat = super().add_vehicle(source, place, heading)
        seat.placement = Placement(self.engine.steps, place, heading)
        seat.start()
        self.bodies_start = self.bodies_start if self.engine.steps else self.engine.body_count
        return seat

    def seat_for(self, machine: Vehicle, source: VehicleSource, roads: RoadPlan, waypoints: Waypoints) -> Seat:
        work, is_forwarder = self.work, source.spec.is_forwarder
        if is_forwarder:
            compile_engine(announce, *FORWARDING)
        exercise = work.exercise if is_forwarder == work.is_forwarding else None
        seat = Seat(self, machine, source, roads, waypoints, exercise, work.trees, self.skill)
        seat.most_loads = work.loads
        return seat

    @property
    def logs(self) -> list[Log]:
        """All that have been cut on the site, in that order."""
        return logs_of(self.forest, self.tract.offset, self.whereabouts().places)

    def efforts(self) -> dict[Kind, Effort]:
        totals = dict(self.earlier_efforts)
        for seat in (seat for seat in self.seats if seat.is_scored):
            kind = KINDS[seat.is_forwarder]
            totals[kind] = totals.get(kind, Effort()).plus(effort_in([seat.scores]))
        return totals

    def cone_index(self, x: ArrayLike, y: ArrayLike) -> Array:
        """kPa, of the bare soil at a place, or at each of many."""
        return self.tract.soil.cone_index_at(*self._local_places(x, y))

    def rut_depth(self, x: ArrayLike, y: ArrayLike) -> Array:
        """m below the ground as it was, likewise."""
        return self.forest.soil.rut_depth_at(*self._local_places(x, y))

    @property
    def notes(self) -> tuple[str, ...]:
        """On the prices, the roads and the logs."""
        added = int(self.forest.wanted.sum()) - self._marked
        roads = [f"Unmarked trees that stand on the strip roads are to be cut too: {added:,}."] if added else []
        is_bare = self.work.is_forwarding and not self.forest.logs
        return (*self.work.notes, *roads, *["The site has no logs to forward."] * is_bare)

    @property
    def is_as_it_began(self) -> bool:
        """Whether it had all its machines from the start, and its world holds nothing of the user's own."""
        seats, world = self.seats, self.world
        has_only_its_own = len(world.bodies) == 1 and len(world.robots) == len(seats)
        return has_only_its_own and not any(seat.placement and seat.placement.step for seat in seats)

    def write(self, folder: File, overwrite: bool = False) -> Path:
        """A run's files, of the work so far. Returns their folder."""
        from worksite.app.site_writing import write_site

        return write_site(self, _path("folder", folder), bool(overwrite))

    def document(self) -> Json:
        """As `site.wss` holds it."""
        return self.origin_document | {"work": work_of(self)}

    @cached_property
    def origin_document(self) -> Json:
        return self.work.origin._replace(title=self.work.title).to_json()

    def _local_places(self, x: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
        try:
            east, north = np.broadcast_arrays(np.asarray(x, np.float64), np.asarray(y, np.float64))
        except (TypeError, ValueError):
            raise InputError("x and y must be numbers, or arrays of them that have one shape") from None
        if not (np.maximum(abs(east), abs(north)) <= checks.FURTHEST).all():
            raise InputError(f"x and y must be finite, and within {checks.FURTHEST:g} m of 0")
        return np.asarray(east - self.tract.offset[0]), np.asarray(north - self.tract.offset[1])

    def _local(self, position: ArrayLike) -> complex:
        x, y = _place("position", position) or (0.0, 0.0)
        (dx, dy, _), (west, south, east, north) = self.tract.offset, self.tract.terrain.bounds
        if not (west <= x - dx <= east and south <= y - dy <= north):
            raise InputError(
                f"position ({x:g}, {y:g}) is off the site, which covers x {west + dx:.0f} to {east + dx:.0f} "
                f"and y {south + dy:.0f} to {north + dy:.0f}"
            )
        return complex(x - dx, y - dy)


_sources: dict[Path, VehicleSource] = {}


def _source(name: Path) -> VehicleSource:
    """A built-in one is read once, since environments add one at every reset."""
    if name.suffix or is_file(name):
        return VehicleSource.load(name)
    if name not in _sources:
        _sources[name] = VehicleSource.load(str(name))
    return _sources[name]


def _place(name: str, given: ArrayLike | None) -> tuple[float, float] | None:
    """Any height is ignored."""
    if given is None:
        return None
    x, y = checks.numbers(name, given, 3 if len(_sequence(given)) == 3 else 2)[:2].tolist()
    return x, y


def _sequence(given: Any) -> Any:
    return given if hasattr(given, "__len__") and getattr(given, "ndim", 1) != 0 else ()


def _path(name: str, given: object) -> Path:
    if not isinstance(given, str | os.PathLike) or given == "":
        raise InputError(f"{name} must be a path, not {given!r}")
    return Path(given)


def _count(name: str, given: Any, least: int) -> int | None:
    return None if given is None else checks.whole(name, given, least)


def _words(name: str, given: object) -> dict[str, str] | None:
    if not isinstance(given, Mapping | None):
        raise InputError(f"{name} must be a dictionary, not {given!r}")
    return None if given is None else {str(key): str(value) for key, value in given.items()}

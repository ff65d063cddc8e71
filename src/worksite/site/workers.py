"""People on foot in a stand, and the danger zone round each machine."""

import io
import math
import pickle
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import shapely

from worksite.dynamics.plugin import Plugin
from worksite.forest.forest import Forest
from worksite.forest.layout import Layout, Walk
from worksite.forest.stem import Stem
from worksite.geometry.shapes import Cylinder
from worksite.geometry.vectors import Z_AXIS, Vec3
from worksite.machines.vehicle import Vehicle
from worksite.model.figures import Figure
from worksite.model.material import Material
from worksite.model.parts import Part
from worksite.navigation.areas import Area, polygons_of
from worksite.navigation.plane import span
from worksite.people.casting import add_phantom, embody, walkers_for
from worksite.people.floor import floor_of, too_steep
from worksite.people.people import People
from worksite.people.person import Person
from worksite.people.schema import PersonTable, WalkingTable
from worksite.people.section import Lump, lumps_of
from worksite.people.surroundings import Surroundings
from worksite.people.tables import ABSENT
from worksite.rays.looks import Label, LookSource, PartLooks
from worksite.site.seat import BareSeat
from worksite.site.strikes import link_strikes, mover_of, stem_strikes

_STEPS_EACH = 2
_STEPS_PER_WATCH = 4  # for anything that strikes them
_CORRIDOR = 12.0  # m each side of a route, to which a worker keeps
_NOTICED = 10.0  # m within which a worker heeds machines and timber
_NEAR_ENOUGH = 1.0  # m from a point of the route
_PATIENCE = 3.0  # times as long as the straight line would take,
_GRACE = 10.0  # and this many seconds, after which a point is given up
_SMALLEST = 0.01  # m, of a piece of wood


class Workers(Plugin):
    """Each walks a route once, from when the work begins, and then leaves. So none can hold up the work for ever."""

    period = 1

    def __init__(self, layout: Layout, forest: Forest) -> None:
        self._forest, self._engine, self._zone = forest, forest.engine, layout.danger_zone
        self._tallest, self._floor = float(forest.stand.height.max()), floor_of(forest.terrain)
        self._figures: dict[int, Figure] = {}
        self._lumps: dict[tuple[float, ...], list[Lump]] = {}
        self._parties: list[People] = []
        self._persons: list[Person] = []
        if layout.walks:
            self.send(*layout.walks)

    @property
    def count(self) -> int:
        """Of all who have come."""
        return len(self._persons)

    def send(self, *walks: Walk) -> None:
        """At any time. Those who are sent together make way for each other."""
        tables = {f"worker{number}": _table(walk) for number, walk in enumerate(walks, self.count + 1)}
        walkers = walkers_for(list(tables.values()), self._area(walks), {}, _STEPS_EACH * self._engine.dt)
        persons, characters = embody(tables, walkers, self._engine, self._floor, self._add_link)
        for person, walk in zip(persons, walks, strict=True):
            person.task = _Walking(person, walk, self)
        self._persons, self.period = [*self._persons, *persons], 1
        surroundings = Surroundings(self._engine.bodies, self.census, self._forest.terrain, self._floor)
        self._parties.append(People(persons, (), walkers, characters, surroundings, _STEPS_EACH, spreads_surveys=False))

    @property
    def places(self) -> list[Vec3]:
        return [person.agent.position for person in self._persons if person.agent.mode != ABSENT]

    @property
    def may_start(self) -> bool:
        return any(seat.row.has_begun for seat in self._seats())

    def zone_of(self, machine: Vehicle) -> float:
        """m round the crane. Unless it is given, it is as far as a felled tree could reach."""
        return self._zone or machine.dimensions.full_reach + self._tallest

    def distance_to(self, machine: Vehicle) -> float:
        """m from its crane to the nearest of them."""
        crane = machine.pillar.position
        return min((span(place - crane) for place in self.places), default=math.inf)

    def update(self) -> None:
        for party in (party for party in self._parties if not party.is_done):
            party.step()
        if self._engine.steps % _STEPS_PER_WATCH == 0:
            for person in (person for person in self._persons if person.task and person.agent.mode != ABSENT):
                if seat := self._striker_of(person.agent.position):
                    seat.has_struck, person.task = True, None
                    person.stand()
        self.period = 0 if all(party.is_done for party in self._parties) else 1

    def bodies(self) -> Iterable[int]:
        """The links of those who are present."""
        return [body for party in self._parties for body in party.links()]

    def name_of(self, body: int) -> str | None:
        return self._figures[body].name if body in self._figures else None

    def label_of(self, body: int) -> Label | None:
        return Label.PERSON if body in self._figures else None

    def look_source(self) -> LookSource:
        return PartLooks(self.bodies, lambda body: self._figures[body].parts)

    def figure(self, body: int) -> Figure:
        return self._figures[body]

    def save(self) -> Any:
        pickler, shared = pickle.Pickler(saved := io.BytesIO()), {id(each): k for k, each in enumerate(self._shared())}
        pickler.persistent_id = lambda thing: shared.get(id(thing))  # type: ignore[method-assign]
        pickler.dump((self._parties, self._lumps, self.period))
        return saved.getvalue()

    def restore(self, saved: Any) -> None:
        unpickler = pickle.Unpickler(io.BytesIO(saved))
        unpickler.persistent_load = self._shared().__getitem__  # type: ignore[method-assign]
        self._parties, self._lumps, self.period = unpickler.load()
        self._persons = [person for party in self._parties for person in party.persons]

    def _shared(self) -> list[object]:
        """What the people refer to, and do not own."""
        return [self, self._engine.bodies, self._forest.terrain, self._floor]

    def _seats(self) -> list[BareSeat]:
        return [plugin for plugin in self._engine.plugins if isinstance(plugin, BareSeat)]

    def _striker_of(self, place: Vec3) -> BareSeat | None:
        """Only within a machine's own reach, or a felled tree's, is anything looked at."""
        seats, bodies = self._seats(), self._engine.bodies
        feet = Vec3(place.x, place.y, float(self._forest.terrain.height_at(place.x, place.y)))
        near = [s for s in seats if span(s.machine.pillar.position - feet) < s.machine.dimensions.full_reach + _NOTICED]
        for seat in near:
            if any(link_strikes(bodies[body], lumps, feet) for body, lumps in self._links_of(seat.machine, {})):
                return seat
        for stem in self._forest.loose_stems() if seats else ():
            if span(stem.body.centre - feet) < stem.length + _NOTICED and stem_strikes(stem, bodies, feet):
                number = mover_of(stem, [seat.machine for seat in seats])
                return next(seat for seat in seats if seat.machine.number == number)
        return None

    def _links_of(self, machine: Vehicle, known: dict[tuple[float, ...], list[Lump]]) -> list[tuple[int, list[Lump]]]:
        found = []
        for link in (link for link in machine.spec.machine.links if link.parts):
            key = (body := machine.assembly.link(link.name).body,)
            self._lumps[key] = self._lumps.get(key) or known.get(key) or lumps_of(link.parts, True)
            found.append((body, self._lumps[key]))
        return found

    def _add_link(self, name: str, parts: tuple[Part, ...]) -> int:
        body = add_phantom(self._engine)
        self._figures[body] = Figure(name, body, parts)
        return body

    def _area(self, walks: Sequence[Walk]) -> Area:
        """A stump is as much in the way as its tree was, so felling changes nothing here."""
        stand, lines = self._forest.stand, [[(point.real, point.imag) for point in walk.route] for walk in walks]
        area = shapely.MultiLineString(lines).buffer(_CORRIDOR, quad_segs=2)
        near = np.flatnonzero(shapely.contains_xy(area, stand.x, stand.y))
        x, y = stand.x[near], stand.y[near]
        half = np.array([self._forest.trees[index].form.taper.diameter(0.0) / 2 for index in near])
        steep = too_steep(self._forest.terrain, area.bounds, WalkingTable().max_slope)
        blocked = shapely.union_all([steep, *shapely.box(x - half, y - half, x + half, y + half)])
        return shapely.multipolygons(polygons_of(area - blocked if blocked.area else area))

    def census(self) -> dict[int, list[Lump]]:
        """The machines, logs and felled stems, as far as they are near someone."""
        places, found, known = self.places, dict[int, list[Lump]](), self._lumps
        self._lumps = {}

        def is_near(centre: Vec3, size: float) -> bool:
            return any(span(centre - place) < _NOTICED + size for place in places)

        for machine in (seat.machine for seat in self._seats()):
            if is_near(machine.pillar.position, machine.dimensions.full_reach):
                found.update(self._links_of(machine, known))
        for stem in self._forest.loose_stems():
            if is_near(stem.body.centre, stem.length):
                span_of_wood = stem.tree, stem.butt, stem.length
                found[stem.row.body] = self._lumps[span_of_wood] = known.get(span_of_wood) or _lumps_of_stem(stem)
        return found


def _lumps_of_stem(stem: Stem) -> list[Lump]:
    rod = Cylinder(max(stem.form.taper.diameter(stem.butt) / 2, _SMALLEST), max(stem.length, _SMALLEST))
    return lumps_of([Part(rod, Material(), Z_AXIS * (stem.butt + stem.length / 2))])


def _table(walk: Walk) -> PersonTable:
    first, second = walk.route[:2]
    heading = math.atan2((second - first).imag, (second - first).real)
    return PersonTable(position=(first.real, first.imag), heading=heading, speed=walk.speed)


class _Walking:
    """A person's task, with its state in plain fields so that it can be saved. Each point is a walk and a pause."""

    def __init__(self, person: Person, walk: Walk, workers: Workers) -> None:
        self._person, self._walk, self._workers = person, walk, workers
        self._point, self._is_walking, self._until = 0, False, math.nan  # s

    def __iter__(self) -> "_Walking":
        return self

    def __next__(self) -> None:
        person, walk, now = self._person, self._walk, self._person.walkers.time
        if math.isnan(self._until):
            self._until = now + walk.after if self._workers.may_start else math.nan
        if self._is_walking and (person.agent.arrived or now >= self._until):
            self._is_walking, self._until = False, now + walk.pause
            if walk.pause:
                person.stand()
        if not self._is_walking and now >= self._until:
            self._point += 1
            if self._point == len(walk.route):
                person.agent.mode = ABSENT
                raise StopIteration
            goal = Vec3(walk.route[self._point].real, walk.route[self._point].imag, 0.0)
            person.send(goal, _NEAR_ENOUGH, passes_through=not walk.pause)
            self._is_walking = True
            self._until = now + _GRACE + _PATIENCE * span(goal - person.agent.position) / walk.speed

"""People on foot in a stand, and the danger zone round the machine."""

import math
from collections.abc import Callable, Sequence

import numpy as np
import shapely

from worksite.forestry.forest import Forest
from worksite.forestry.harvester.controls import Controls
from worksite.forestry.harvester.harvester import Harvester
from worksite.forestry.layout import Walk
from worksite.forestry.operator.automatic import levelling
from worksite.forestry.scoring.catalogue import Scores
from worksite.forestry.trees.tree import Tree
from worksite.geometry.shapes import Cylinder
from worksite.geometry.vectors import Z_AXIS, Vec3
from worksite.model.material import Material
from worksite.model.parts import Part
from worksite.navigation.areas import Area, polygons_of
from worksite.navigation.plane import span
from worksite.people.casting import add_phantom, embody, walkers_for
from worksite.people.floor import floor_of, too_steep
from worksite.people.people import People
from worksite.people.person import Person, Task
from worksite.people.schema import PersonTable, WalkingTable
from worksite.people.section import Lump, lumps_of
from worksite.people.surroundings import Surroundings
from worksite.people.tables import ABSENT
from worksite.recording.shapes import describe_parts
from worksite.recording.stage import Stage

REACTION_TIME = 2.0  # s that a driver has to stop
_STEPS_EACH = 2
_CORRIDOR = 12.0  # m each side of a route, to which a worker keeps
_NOTICED = 10.0  # m within which a worker heeds the machine and timber
_NEAR_ENOUGH = 1.0  # m from a point of the route
_PATIENCE = 3.0  # times as long as the straight line would take,
_GRACE = 10.0  # and this many seconds, after which a point is given up
_SMALLEST = 0.01  # m, of a piece of wood
_STROKE = 1.0  # s of work that a press of the jaws' or the tilt's switch counts as
_LEVELLING = 0.05  # of its lever, by which the crane's base may be moved other than by its own levelling


class Workers:
    """Each walks a route once, and then leaves the site. So none can hold up the work for ever."""

    def __init__(self, walks: Sequence[Walk], zone: float | None, forest: Forest, machine: Harvester) -> None:
        """The zone is a circle round the crane. Unless it is given, it is as far as a felled tree could reach."""
        self._forest, self._machine, engine = forest, machine, forest.engine
        self.zone = zone or machine.build.full_reach + float(forest.stand.height.max())
        self._has_begun = False
        self._links: dict[int, tuple[str, tuple[Part, ...]]] = {}
        self._shown: tuple[Stage, list[int]] | None = None
        self._machine_lumps = {
            machine.assembly.link(link.name).body: lumps_of(link.parts, True)
            for link in machine.spec.links
            if link.parts
        }
        self._wood: dict[tuple[int, float, float], list[Lump]] = {}
        tables = {f"worker{number}": _table(walk) for number, walk in enumerate(walks, 1)}
        walkers = walkers_for(list(tables.values()), self._area(walks), {}, _STEPS_EACH * engine.dt)
        self._persons, troupe = embody(tables, walkers, engine, floor := floor_of(forest.terrain), self._add_link)
        for person, walk in zip(self._persons, walks, strict=True):
            person.task = _walking(person, walk, lambda: self._has_begun)
        surroundings = Surroundings(engine.bodies, self._census, forest.terrain, floor)
        self._people = People(self._persons, (), walkers, troupe, surroundings, _STEPS_EACH, self._hide)
        self.nearest = self._nearest()  # m from the crane
        forest.has_person_in_danger = self.in_danger
        self.nearest_at_work = math.inf  # m
        self.worked_in_danger = 0.0  # s
        self._danger_for = 0.0  # s
        self._switches, self._stroke_left = (False, False), 0.0  # the jaws' and the tilt's; and s

    @property
    def in_danger(self) -> bool:
        return self.nearest < self.zone

    @property
    def places(self) -> list[Vec3]:
        return [person.agent.position for person in self._persons if person.agent.mode != ABSENT]

    def step(self, controls: Controls, has_begun: bool) -> None:
        """Before each step of the engine, with the controls for it. Nobody sets out until the work has begun."""
        self._has_begun = has_begun
        if self._people.is_done:
            return
        self._people.step()
        self.nearest, dt = self._nearest(), self._forest.engine.dt
        self._forest.has_person_in_danger = self.in_danger
        self._danger_for = self._danger_for + dt if self.in_danger else 0.0
        is_late, switches = self._danger_for > REACTION_TIME, (controls.grip, controls.tilt_down)
        is_pressed, self._switches = switches != self._switches, switches
        self._stroke_left = _STROKE if is_pressed and is_late else self._stroke_left - dt
        if is_pressed or self._stroke_left > dt / 2 or controls.is_working or self._tilts_crane(controls.level):
            self.nearest_at_work = min(self.nearest_at_work, self.nearest)
            self.worked_in_danger += dt * is_late

    def _tilts_crane(self, lever: float) -> bool:
        """Otherwise than towards upright, which the machine does by itself."""
        own = levelling(self._machine) if lever else 0.0
        return not min(own, 0.0) - _LEVELLING <= lever <= max(own, 0.0) + _LEVELLING

    def scores(self) -> Scores:
        nearest = self.nearest_at_work if self.nearest_at_work < math.inf else None
        return {"work_near_people_s": self.worked_in_danger, "nearest_person_m": nearest}

    def show_on(self, stage: Stage) -> None:
        things = [
            {"name": name, "person": True, "parts": describe_parts(parts)} for name, parts in self._links.values()
        ]
        self._shown = stage, list(map(stage.add, things, self._links))

    def _add_link(self, name: str, parts: tuple[Part, ...]) -> int:
        self._links[body := add_phantom(self._forest.engine)] = name, parts
        return body

    def _hide(self, person: Person) -> None:
        if self._shown:
            stage, things = self._shown
            each = len(things) // len(self._persons)
            for thing in things[each * person.index : each * (person.index + 1)]:
                stage.remove(thing)

    def _nearest(self) -> float:
        crane = self._machine.pillar.position
        return min((span(place - crane) for place in self.places), default=math.inf)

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

    def _census(self) -> dict[int, list[Lump]]:
        """The machine, logs and felled stems, as far as they are near someone."""
        forest, machine, places = self._forest, self._machine, self.places

        def is_near(centre: Vec3, size: float) -> bool:
            return any(span(centre - place) < _NOTICED + size for place in places)

        found = dict(self._machine_lumps) if is_near(machine.pillar.position, machine.build.full_reach) else {}
        pieces = [(log.body, log.tree, log.start, log.length) for log in forest.logs]
        held = [tree] if (tree := machine.head.tree) and machine.head.carrying else []
        pieces += [
            (each.body, each, each.butt, each.form.height - each.butt) for each in (*forest.lying.values(), *held)
        ]
        for body, tree, start, length in pieces:
            if is_near(forest.engine.bodies[body].centre, length):
                found[body] = self._stem(tree, start, length)
        return found

    def _stem(self, tree: Tree, start: float, length: float) -> list[Lump]:
        if (key := (tree.index, start, length)) not in self._wood:
            rod = Cylinder(max(tree.form.taper.diameter(start) / 2, _SMALLEST), max(length, _SMALLEST))
            self._wood[key] = lumps_of([Part(rod, Material(), Z_AXIS * (start + length / 2))])
        return self._wood[key]


def _table(walk: Walk) -> PersonTable:
    first, second = walk.route[:2]
    heading = math.atan2((second - first).imag, (second - first).real)
    return PersonTable(position=(first.real, first.imag), heading=heading, speed=walk.speed)


def _walking(person: Person, walk: Walk, may_start: Callable[[], bool]) -> Task:
    agent, walkers = person.agent, person.walkers
    while not may_start():
        yield
    yield from person.pause(walk.after)
    for point in walk.route[1:]:
        person.send(goal := Vec3(point.real, point.imag, 0.0), _NEAR_ENOUGH, hurries=not walk.pause)
        end = walkers.time + _GRACE + _PATIENCE * span(goal - agent.position) / walk.speed
        while not agent.arrived and walkers.time < end:
            yield
        if walk.pause:
            person.stand()
            yield from person.pause(walk.pause)
    agent.mode = ABSENT

"""Adds a scene's doors and people to its world."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import TypeVar

import numpy as np
import shapely

from worksite.dynamics.body import Body
from worksite.dynamics.world import World
from worksite.errors import InputError, within
from worksite.geometry.checks import FURTHEST
from worksite.geometry.vectors import Array, Vec3
from worksite.model.parts import Part
from worksite.model.toml_tables import choices, read_section
from worksite.navigation.areas import Area
from worksite.people.casting import add_phantom, embody, radius_of, walkers_for
from worksite.people.doors import Door, barrier
from worksite.people.goals import Target, pursue
from worksite.people.layout import FloorPlan
from worksite.people.markings import wall_parts, zone_of, zone_parts
from worksite.people.people import TICK, People
from worksite.people.people_file import check_places
from worksite.people.person import Person, finish
from worksite.people.posing import LINKS
from worksite.people.schema import DoorTable, PeopleSections, PersonTable, ZoneTable
from worksite.people.tables import ABSENT
from worksite.scene.scene import Scene

T = TypeVar("T", DoorTable, PersonTable, ZoneTable)

_FRAME = 0.15  # m round a doorway within which the leaf passes through what is fixed


def populate(scene: Scene, world: World) -> People | None:
    """None if the scene has neither people nor doors. Doors become robots of the world, after its own."""
    sections = _sections(scene)
    if not (sections.people or sections.doors):
        return None
    with within(scene.source):
        tables, zones = _named("people", "person", sections.people), _zones(sections)
        layout, outline = FloorPlan(world, _places(sections, np.zeros((0, 2)))), _map(scene)
        area = layout.area(sections.walking.max_slope, outline)
        doors = [_add_door(world, layout, *each) for each in _named("doors", "door", sections.doors).items()]
        _check(tables, area, zones)
        steps_each = max(round(TICK / world.dt), 1)
        walkers = walkers_for(sections.people, area, zones, steps_each * world.dt)
        if outline is not None:
            _show(world, "the map's walls", wall_parts(outline, layout.terrain))
        for name, zone in zones.items():
            _show(world, f"zone {name}", zone_parts(zone, layout.terrain))
        persons, characters = embody(tables, walkers, world.engine, layout.floor, partial(_show, world))
        _give_goals(persons, world, doors)

    def remove_body(person: Person) -> None:
        for place in range(len(LINKS) * person.index, len(LINKS) * (person.index + 1)):
            world.remove(world.handles.bodies[characters.links[place]])

    return People(persons, doors, walkers, characters, layout.surroundings(), steps_each, remove_body)


def walkable_area(scene: Scene, world: World, places: Array) -> Area:
    """With machines and loose bodies where they start, and doors open unless they are locked."""
    sections = _sections(scene)
    with within(scene.source):
        layout = FloorPlan(world, _places(sections, places))
        area = layout.area(sections.walking.max_slope, _map(scene))
    surroundings = layout.surroundings()
    finish(surroundings.park((), at_once=True))
    obstacles = [*surroundings.obstacles(), *(barrier(door) for door in sections.doors if door.locked)]
    return area - shapely.union_all(obstacles) if obstacles else area


def _sections(scene: Scene) -> PeopleSections:
    given = scene.sections
    return read_section(PeopleSections, {k: given[k] for k in PeopleSections.model_fields if k in given}, scene.source)


def _map(scene: Scene) -> Area | None:
    return scene.origin.walking_map if scene.origin else None


def _named(key: str, noun: str, tables: Sequence[T]) -> dict[str, T]:
    names = [table.name or f"{noun}{number}" for number, table in enumerate(tables, 1)]
    for name, count in Counter(names).most_common(1):
        if count > 1:
            raise InputError(f"{key}: {count} are named {name!r}")
    return dict(zip(names, tables, strict=True))


def _zones(sections: PeopleSections) -> dict[str, Area]:
    return {name: zone_of(table) for name, table in _named("zones", "zone", sections.zones).items()}


def _places(sections: PeopleSections, others: Array) -> Array:
    places = [person.position for person in sections.people] + [door.hinge for door in sections.doors]
    places += [place for person in sections.people for goal in person.goals for place in goal.places]
    if any(abs(value) > FURTHEST for place in places for value in place):
        raise InputError(f"people, their goals and doors must be within {FURTHEST:g} m of the origin")
    return np.vstack([np.reshape(places, (-1, 2)), others])


def _add_door(world: World, layout: FloorPlan, name: str, table: DoorTable) -> Door:
    with within(f"doors[{name!r}]"):
        door = Door(table, name, world, float(layout.terrain.height_at(table.hinge[0], table.hinge[1])))
    world.engine.store.exclude((door.leaf, body.index) for body in layout.fixed_near(door.threshold, _FRAME))
    return door


def _check(tables: Mapping[str, PersonTable], area: Area, zones: Mapping[str, Area]) -> None:
    places = [f"people[{name!r}]" for name in tables]
    for place, table in zip(places, tables.values(), strict=True):
        for zone in table.keep_out:
            if zone not in zones:
                raise InputError(f"{place}.keep_out: there is no zone {zone!r}. {choices(zone, zones)}")
            if zones[zone].contains(shapely.Point(table.position)):
                raise InputError(f"{place} starts in the zone {zone!r}, which they are to keep out of")
    starts = np.reshape([table.position for table in tables.values()], (-1, 2))
    check_places(area, starts, np.array([radius_of(table) for table in tables.values()]), places)


def _show(world: World, name: str, parts: tuple[Part, ...]) -> int:
    index = add_phantom(world.engine)
    world.handles.bodies[index] = Body(world.engine, index, name, "body", parts)
    return index


def _give_goals(persons: list[Person], world: World, doors: list[Door]) -> None:
    targets: dict[str, Target] = {}
    if any(goal.follow or goal.chase for person in persons for goal in person.table.goals):
        solid = (body for body in world.bodies if body.name and not body.is_static)
        links = {f"{robot.name}/{name}": link for robot in world.robots for name, link in robot.links.items()}
        targets = {name: partial(_place_of, body) for name, body in ({b.name: b for b in solid} | links).items()}
        targets |= {person.name: partial(_whereabouts, person) for person in persons}
    for person in persons:
        _require_known(person, targets)
        if person.table.goals:
            person.task = pursue(person, targets.__getitem__, doors)


def _require_known(person: Person, targets: Iterable[str]) -> None:
    others = [name for name in targets if name != person.name]
    for number, goal in enumerate(person.table.goals, 1):
        if (name := goal.follow or goal.chase) and name not in others:
            place = f"people[{person.name!r}].goals[{number}]"
            raise InputError(f"{place}: there is no other person, loose body or link {name!r}. {choices(name, others)}")


def _place_of(body: Body) -> Vec3 | None:
    return None if body.ended else Vec3(*body.row.centre[:2], 0.0)


def _whereabouts(person: Person) -> Vec3 | None:
    return None if person.agent.mode == ABSENT else person.agent.position

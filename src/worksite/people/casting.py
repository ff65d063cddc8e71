"""Turns people's tables into agents with bodies, wherever they are to walk."""

import math
from collections.abc import Callable, Mapping, Sequence

import numpy as np
import shapely

from worksite.collision.volumes import volumes_of
from worksite.dynamics.engine import Engine
from worksite.geometry.mass import MassProperties
from worksite.geometry.vectors import IDENTITY, ZERO
from worksite.kernel import announce, compile_ahead
from worksite.model.parts import Part
from worksite.navigation.areas import Area
from worksite.people import human
from worksite.people.floor import Floor, height_at
from worksite.people.person import Person, size_of, speed_of
from worksite.people.posing import Characters, pose_people
from worksite.people.schema import PersonTable
from worksite.people.steering import choose_velocities
from worksite.people.walkers import Ground, Walkers, planning_radii
from worksite.people.watching import watch_bodies

AddLink = Callable[[str, tuple[Part, ...]], int]  # from a name and parts to a body's index
PEOPLE_KERNELS = choose_velocities, height_at, pose_people, watch_bodies


def add_phantom(engine: Engine) -> int:
    """A body that is only seen: it touches nothing, and stays where it is put."""
    return engine.add_body(volumes_of(()), MassProperties(), ZERO, IDENTITY, static=True)


def radius_of(table: PersonTable) -> float:
    return min(table.radius, min(size_of(table) or (math.inf,)) / 2)


def walkers_for(tables: Sequence[PersonTable], area: Area, zones: Mapping[str, Area], dt: float) -> Walkers:
    """An agent for each person. Those of one radius who keep out of the same zones share a map."""
    compile_ahead([choose_velocities, height_at], [pose_people, watch_bodies], announce)
    radii = np.array([radius_of(table) for table in tables])
    kinds = list(zip(planning_radii(radii).tolist(), (frozenset(table.keep_out) for table in tables), strict=True))
    groups = {kind: number for number, kind in enumerate(dict.fromkeys(kinds))}
    grounds = [
        Ground(area - shapely.union_all([zones[name] for name in sorted(banned)]) if banned else area, radius)
        for radius, banned in groups
    ]
    starts, speeds = np.reshape([table.position for table in tables], (-1, 2)), list(map(speed_of, tables))
    walkers = Walkers(grounds, [groups[kind] for kind in kinds], starts, speeds, radii, dt)
    walkers.agents["heading"] = list(map(_first_heading, tables))
    return walkers


def embody(
    tables: Mapping[str, PersonTable], walkers: Walkers, engine: Engine, floor: Floor, add_link: AddLink
) -> tuple[list[Person], Characters]:
    """Give each agent a body of its own size, whose links are added to the world by `add_link`."""
    characters, persons = Characters(proportions=human.proportions(), floor=floor, bodies=engine.bodies), list[Person]()
    characters.feet.resize(2 * len(tables))
    for name, table in tables.items():
        persons.append(Person(table, name, len(persons), walkers, characters.gaits.add()))
        for link, parts in human.looks(table.height / human.HEIGHT, table.colour, table.carries).items():
            characters.links.append(add_link(f"{name}/{link}", parts))
    return persons, characters


def _first_heading(table: PersonTable) -> float:
    """Towards its first place, unless it is given."""
    if table.heading is not None:
        return table.heading
    places = [place for goal in table.goals for place in goal.places]
    x, y = next((place for place in places if place != table.position), table.position)
    return math.atan2(y - table.position[1], x - table.position[0])

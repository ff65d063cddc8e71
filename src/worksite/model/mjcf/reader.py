"""Turns an MJCF file into a `Machine`, and what stands round it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from worksite.errors import InputError
from worksite.geometry.vectors import ZERO, Vec3
from worksite.model.links import Link, Loop
from worksite.model.machine import Machine
from worksite.model.mechanism import Mechanism
from worksite.model.mjcf.actuators import actuators_of
from worksite.model.mjcf.bodies import links_of
from worksite.model.mjcf.compiler import compiled
from worksite.model.mjcf.contact_filter import ContactFilter
from worksite.model.mjcf.couplings import loops_of, tendons_of
from worksite.model.mjcf.geoms import Geoms
from worksite.model.mjcf.keyframes import keyframe_of
from worksite.model.mjcf.scenery import in_scenery, scenery_of
from worksite.model.mjcf.source import WORLD, Source, vector
from worksite.model.mjcf.unsupported import warn_of_the_rest
from worksite.model.parts import Part

_NO_NAME = ("", "MuJoCo Model")


@dataclass(frozen=True)
class Model:
    machine: Machine
    scenery: tuple[Part, ...]  # in the world's frame, each a static body of its name
    dt: float
    gravity: Vec3


def read_mjcf(path: Path) -> Model:
    source = Source(compiled(path))
    try:
        return _converted(source, path)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _converted(source: Source, path: Path) -> Model:
    model, contacts = source.model, ContactFilter(source, in_scenery(source))
    warn_of_the_rest(source, contacts)
    geoms, loops = Geoms(source, contacts), list(loops_of(source))
    links = _links(source, geoms, first := _first_body(source, loops))
    keyframes = tuple(keyframe_of(source, key) for key in range(model.nkey))
    mechanism = Mechanism(tuple(tendons_of(source)), tuple(actuators_of(source)), keyframes, contacts.exclusions(first))
    name = path.name.partition(".")[0] if source.name in _NO_NAME else source.name
    warnings = [f"{path.name}: {warning}" for warning in source.warnings()]
    return Model(
        Machine(name, links, {}, str(path), loops, warnings, mechanism),
        tuple(scenery_of(source, geoms, contacts)),
        float(model.opt.timestep),
        vector(model.opt.gravity) if source.has("gravity") else ZERO,
    )


def _first_body(source: Source, loops: Sequence[Loop]) -> int:
    """The world is a link only where it is needed to hold the machine together."""
    is_tied = any(source.bodies[WORLD] in (loop.link_a, loop.link_b) for loop in loops)
    return WORLD if is_tied or np.count_nonzero(source.model.body_parentid[1:] == WORLD) != 1 else WORLD + 1


def _links(source: Source, geoms: Geoms, first: int) -> list[Link]:
    model, links, is_own = source.model, list[Link](), ~in_scenery(source)
    for body in range(first, model.nbody):
        *hidden, link = links_of(source, body, None if body == first else source.bodies[model.body_parentid[body]])
        own = np.flatnonzero(is_own & (model.geom_bodyid == body)).tolist()
        solids, looks = (tuple(filter(None, map(part_of, own))) for part_of in (geoms.solid, geoms.look))
        is_alike = [(part.name, part.shape) for part in solids] == [(part.name, part.shape) for part in looks]
        links += [*hidden, replace(link, parts=solids, visuals=None if is_alike else looks)]
    for names in ([link.name for link in links], [link.joint.name for link in links if link.joint.has_coordinate]):
        if repeated := [name for name, count in Counter(names).items() if count > 1]:
            raise InputError(f"a ball joint needs the name {repeated[0]!r} for one of its axes. Rename the other")
    return links

"""A machine's links as they are to enter a world: floating or not, in their starting pose, and with mass to move."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from worksite.dynamics.commands import PerJoint, joint_amounts
from worksite.errors import InputError
from worksite.geometry.mass import MassProperties
from worksite.geometry.vectors import IDENTITY, ZERO
from worksite.model.chains import composite_masses
from worksite.model.links import Link
from worksite.model.machine import Machine
from worksite.model.material import Material
from worksite.model.parts import Part
from worksite.model.tables import BALL, FIXED
from worksite.model.toml_tables import choices

_TOKEN_SHARE = 1e-3  # of the machine's mass, for a link that has none
_LEAST_TOKEN = 1e-3  # kg
_TOKEN_RADIUS = 0.03  # m, of gyration
_NO_INERTIA = 1e-14  # m²: a squared radius of gyration that counts as none
_GIVE = 1e-4  # rad or m by which a load may have pushed a joint past its limit
_USERS_FRAME = 4  # calls up the stack, to which a warning points


def starting_links(
    machine: Machine, floating: bool | None, q: ArrayLike | None, armature: PerJoint | None, sprung: bool
) -> list[Link]:
    links = list(machine.links) if floating is None else machine.floated(floating)
    if sprung and any(link.joint.kind == BALL or link.is_virtual for link in links):
        raise InputError(f'joints="springs" does not apply to {machine.name}, which has bodies with several joints')
    dynamic = [link.joint.name for link in machine.independent_links if not link.joint.kinematic]
    armatures = {} if armature is None else joint_amounts(machine, "armature", armature, dynamic)
    starts = {link.joint.name: link.joint.start for link in links if link.joint.has_coordinate}
    if q is not None:
        starts |= checked_positions(machine, q)
    for place, link in enumerate(links):
        if link.joint.has_coordinate:
            mimic = link.joint.mimic
            start = starts[mimic.joint] * mimic.multiplier + mimic.offset if mimic else starts[link.joint.name]
            inertia = armatures.get(link.joint.name, link.joint.armature)
            links[place] = replace(link, joint=replace(link.joint, start=start, armature=inertia))
    return links if not sprung and _is_movable(machine, links) else _weighted(machine, links)


def checked_positions(machine: Machine, q: ArrayLike) -> dict[str, float]:
    positions = dict(zip(machine.joint_names, machine.per_joint("q", q).tolist(), strict=True))
    for joint in (link.joint for link in machine.links if link.joint.has_coordinate and not link.joint.mimic):
        if not machine.mechanism.is_mjcf and not joint.lower - _GIVE <= positions[joint.name] <= joint.upper + _GIVE:
            raise InputError(
                f"q of {joint.name} is {positions[joint.name]:g}, outside {joint.lower:g} to {joint.upper:g}"
            )
    return positions


def with_materials(
    machine: Machine, links: list[Link], material: Material | None, materials: Mapping[str, Material] | None
) -> list[Link]:
    """They keep their masses."""
    if not isinstance(materials, Mapping | None):
        raise InputError(f"materials must be a dictionary of Materials by link, not {materials!r}")
    solid, materials = [link.name for link in links if link.parts], materials or {}
    for name in materials:
        if name not in solid:
            fault = "link that collides named" if name in machine.link_names else "link"
            raise InputError(f"materials: {machine.name} has no {fault} {name!r}. {choices(str(name), solid)}")
    if material is not None and not solid:
        raise InputError(f"material does not apply, since nothing of {machine.name} collides")
    for each in (*materials.values(), *([] if material is None else [material])):
        if not isinstance(each, Material):
            raise InputError(f"A material must be a Material, not {each!r}")
    given = {link.name: materials.get(link.name, material) for link in links}
    return [replace(k, parts=_made_of(k.parts, made)) if (made := given[k.name]) else k for k in links]


def _made_of(parts: tuple[Part, ...], material: Material) -> tuple[Part, ...]:
    return tuple(
        replace(k, material=material, priority=0, is_slick=False, children=_made_of(k.children, material))
        for k in parts
    )


def _is_movable(machine: Machine, links: Sequence[Link]) -> bool:
    try:
        machine.check_movable(links)
    except InputError:
        return False
    return True


def _weighted(machine: Machine, links: list[Link]) -> list[Link]:
    """Give a token mass to each moving link that has no inertia, even with the links that are fixed to it."""
    rigid = composite_masses(links, lambda joint: joint.kind == FIXED or joint.kinematic)
    moving = [link.name for link in links if link.joint.kind != FIXED and not (link.joint.kinematic or link.is_virtual)]
    if not (light := [name for name in moving if _lacks_inertia(rigid[name])]):
        machine.check_movable(links)
        return links
    token = max(_TOKEN_SHARE * machine.mass / len(light), _LEAST_TOKEN)
    warnings.warn(
        f"{machine.source}: these moving links have no mass or no inertia, so each was given {token:.2g} kg more: "
        + ", ".join(light),
        stacklevel=_USERS_FRAME,
    )
    extra = MassProperties(token, ZERO, IDENTITY * (token * _TOKEN_RADIUS**2))
    links = [replace(k, mass=k.mass + replace(extra, centre=k.mass.centre)) if k.name in light else k for k in links]
    machine.check_movable(links)
    return links


def _lacks_inertia(mass: MassProperties) -> bool:
    return not np.linalg.eigvalsh(np.array(mass.inertia))[0] > _NO_INERTIA * mass.mass

"""Turns the tables of a machine file into a `Machine`."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from worksite.errors import InputError
from worksite.files.toml import check_version
from worksite.geometry import checks
from worksite.geometry.mass import MassProperties, is_possible_inertia
from worksite.geometry.rotations import from_rpy
from worksite.geometry.vectors import ZERO, Mat3, Vec3, clamp
from worksite.model.links import Joint, Link, Loop, Mimic, ball_links
from worksite.model.machine import Machine
from worksite.model.machine_schema import VERSION, JointTable, LinkTable, LoopTable, MachineFile
from worksite.model.mimics import with_mimics_resolved
from worksite.model.packages import Finder
from worksite.model.part_file import PartReader
from worksite.model.parts import Part, mass_of
from worksite.model.poses import Kinematics
from worksite.model.tables import BALL, FIXED, FREE, PRISMATIC, REVOLUTE
from worksite.model.toml_tables import choices, read_section

_JOINTS = {"fixed": FIXED, "revolute": REVOLUTE, "prismatic": PRISMATIC, "ball": BALL, "free": FREE}
_PARTS_OF_VERSION_1 = {"carrier": "carrier", "crane": "crane", "head": "harvester_head"}
_KEYS_OF_ANY_JOINT = {"type", "name", "position", "rpy"}
_KEYS_OF_A_BALL = _KEYS_OF_ANY_JOINT | {
    "swing",
    "effort",
    "speed",
    "stiffness",
    "damping",
    "friction",
    "armature",
    "spring",
}
_KEYS_WITH_DYNAMICS = {"armature", "spring", "rest"}
_KEYS_OF_A_LEADER = {"limits", "start", "effort", "speed", "kinematic"}


def read_machine(table: dict[str, Any], source: str, finder: Finder) -> Machine:
    is_first = table.get("version") == 1 and not isinstance(table["version"], bool)
    table = _from_version_1(table) if is_first else table
    check_version(table, source, "machine files", VERSION)
    file = read_section(MachineFile, table, source)
    try:
        reader = PartReader(file.materials, finder)
        links = [_link(link, reader) for link in _parents_first(file.links)]
        _require_unique("joint", (link.joint.name for link in links))
        _check_leaders(links)
        links = [each for link in links for each in (ball_links(link) if link.joint.kind == BALL else [link])]
        _require_unique("joint", (link.joint.name for link in links))
        _require_unique("link", (link.name for link in links))
        links = with_mimics_resolved(links, lambda _, cause: InputError(cause))
        loops = [_loop(loop, number, links) for number, loop in enumerate(file.loops, 1)]
        _require_unique("loop", (loop.name for loop in loops))
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
    places = {new: f"harvester.{old}" for old, new in _PARTS_OF_VERSION_1.items()} if is_first else {}
    parts = {name: (places.get(name, f"vehicle.{name}"), part) for name, part in (file.vehicle or {}).items()}
    return Machine(file.name, links, {"vehicle": parts}, source, loops)


def _from_version_1(table: dict[str, Any]) -> dict[str, Any]:
    """Its only kind of vehicle was the harvester, with three tables under that name."""
    table = table | {"version": VERSION}
    if isinstance(table.get("harvester"), dict):
        parts = table.pop("harvester").items()
        table["vehicle"] = {_PARTS_OF_VERSION_1.get(name, name): part for name, part in parts}
    return table


def _require_unique(what: str, names: Iterable[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"{count} {what}s are named {name!r}; each needs a name of its own")


def _parents_first(links: tuple[LinkTable, ...]) -> list[LinkTable]:
    """In the file's order, as far as that allows."""
    names = [link.name for link in links]
    _require_unique("link", names)
    for link in links:
        if link.parent is not None and link.parent not in names:
            raise InputError(
                f"links[{link.name!r}].parent: no link is named {link.parent!r}. {choices(link.parent, names)}"
            )
    if len(roots := [link.name for link in links if link.parent is None]) != 1:
        raise InputError(f"exactly one link must have no parent; found {', '.join(roots) or 'none'}")
    ordered: dict[str, LinkTable] = {}
    while len(ordered) < len(links):
        waiting = [link for link in links if link.name not in ordered]
        ready = next((link for link in waiting if link.parent is None or link.parent in ordered), None)
        if ready is None:
            raise InputError(f"the parents of these links run in a circle: {', '.join(link.name for link in waiting)}")
        ordered[ready.name] = ready
    return list(ordered.values())


def _link(table: LinkTable, reader: PartReader) -> Link:
    try:
        if table.parent is None and table.joint.kinematic:
            raise InputError("joint.kinematic: the first link has no parent to carry it")
        parts = reader.tree(table.parts, table.colour)
        visuals = None if table.visuals is None else reader.tree(table.visuals, table.colour, "visuals")
        return Link(table.name, table.parent, _joint(table.joint, table.name), parts, _mass(table, parts), visuals)
    except InputError as error:
        raise InputError(f"links[{table.name!r}].{error}") from None


def _joint(table: JointTable, link: str) -> Joint:
    kind = _JOINTS[table.type]
    _check_keys(table, kind)
    lower, upper = table.limits or (-math.inf, math.inf)
    start = clamp(0.0, lower, upper) if table.start is None else table.start
    if lower > upper:
        raise InputError(f"joint.limits: the lower limit, {lower}, must come first")
    if not lower <= start <= upper:
        raise InputError(f"joint.start: {start} is outside the limits {lower} to {upper}")
    return Joint(
        name=table.name or link,
        kind=kind,
        position=Vec3(*table.position),
        rotation=from_rpy(*table.rpy),
        axis=checks.direction("joint.axis", table.axis),
        lower=lower,
        upper=upper,
        start=start,
        effort=math.inf if table.effort is None else table.effort,
        speed=table.speed or math.inf,
        stiffness=table.stiffness,
        damping=table.damping,
        friction=table.friction,
        kinematic=table.kinematic,
        mimic=Mimic(**table.mimic.model_dump()) if table.mimic else None,
        armature=table.armature,
        spring=table.spring,
        rest=table.rest,
        swing=table.swing or math.inf,
    )


def _check_keys(table: JointTable, kind: int) -> None:
    given = table.model_fields_set
    if "swing" in given and kind != BALL:
        raise InputError("joint.swing: only a ball joint has one")
    if kind in (FIXED, FREE) and (spare := sorted(given - _KEYS_OF_ANY_JOINT)):
        raise InputError(f"joint.{spare[0]}: a {table.type} joint has none. Set type to revolute or prismatic")
    if kind == BALL and (spare := sorted(given - _KEYS_OF_A_BALL)):
        raise InputError(f"joint.{spare[0]}: a ball joint has none. It takes {', '.join(sorted(_KEYS_OF_A_BALL))}")
    if table.swing and table.swing >= math.pi:
        raise InputError(f"joint.swing: {table.swing:g} is half a turn or more, so it limits nothing. Give radians")
    if table.mimic and (spare := sorted(given & _KEYS_OF_A_LEADER)):
        raise InputError(f"joint.{spare[0]}: a joint that mimics another has none. Set it on {table.mimic.joint!r}")
    if table.kinematic and (spare := sorted(given & _KEYS_WITH_DYNAMICS)):
        raise InputError(f"joint.{spare[0]}: a kinematic joint has none, since it goes where it is told")
    if "rest" in given and "spring" not in given:
        raise InputError("joint.rest: it needs a spring")


def _check_leaders(links: Sequence[Link]) -> None:
    joints = (link.joint for link in links)
    leaders = [joint.name for joint in joints if joint.kind in (REVOLUTE, PRISMATIC) and not joint.kinematic]
    for link in links:
        if (mimic := link.joint.mimic) is not None and mimic.joint not in leaders:
            raise InputError(
                f"links[{link.name!r}].joint.mimic: {mimic.joint!r} is no revolute or prismatic joint with dynamics. "
                + choices(mimic.joint, leaders)
            )


def _loop(table: LoopTable, number: int, links: Sequence[Link]) -> Loop:
    """What the table leaves out is taken from the starting pose."""
    place, names = f"loops[{table.name or number!r}]", [link.name for link in links]
    for key, name in (("link", table.link), ("to", table.to)):
        if name not in (real := [link.name for link in links if not link.is_virtual]):
            raise InputError(f"{place}.{key}: no link is named {name!r}. {choices(name, real)}")
    if table.link == table.to:
        raise InputError(f"{place}: link and to must be different links")
    kinematics = Kinematics(links)
    poses = kinematics.poses(kinematics.start)
    across = np.linalg.solve(poses[names.index(table.to)], poses[names.index(table.link)])
    anchor = table.to_position or (across @ (*table.position, 1.0))[:3].tolist()
    axis = ZERO if table.axis is None else checks.direction(f"{place}.axis", table.axis)
    return Loop(
        name=table.name or f"loop_{number}",
        link_a=table.link,
        link_b=table.to,
        anchor_a=Vec3(*table.position),
        anchor_b=Vec3(*anchor),
        axis_a=axis,
        axis_b=Vec3(*(across[:3, :3] @ axis).tolist()),
        stiffness=table.stiffness,
    )


def _mass(table: LinkTable, parts: tuple[Part, ...]) -> MassProperties:
    """From the parts, except for what the table states."""
    solid = mass_of(parts)
    if table.mass is None and not parts and (table.centre or table.inertia):
        raise InputError("mass: this key is required for a link that has no parts")
    if table.mass is not None:
        solid = solid * (table.mass / solid.mass) if solid.mass else MassProperties(table.mass)
    centre = solid.centre if table.centre is None else Vec3(*table.centre)
    return MassProperties(solid.mass, centre, solid.inertia if table.inertia is None else _inertia(table.inertia))


def _inertia(values: tuple[float, ...]) -> Mat3:
    if len(values) not in (3, 6):
        raise InputError("inertia: give [xx, yy, zz] or [xx, yy, zz, xy, xz, yz]")
    xx, yy, zz, xy, xz, yz = (*values, 0.0, 0.0, 0.0)[:6]
    tensor = Mat3(Vec3(xx, xy, xz), Vec3(xy, yy, yz), Vec3(xz, yz, zz))
    if not is_possible_inertia(tensor):
        raise InputError("inertia: no body has it, because no principal moment can exceed the sum of the other two")
    return tensor

"""Turns a machine file into a `Machine`."""

import math
import os
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import fields
from pathlib import Path

import numpy as np

from worksite.errors import InputError
from worksite.files.text import read_text
from worksite.geometry import checks
from worksite.geometry.mass import MassProperties
from worksite.geometry.rotations import from_rpy
from worksite.geometry.shapes import Box, Capsule, Cylinder, Sphere
from worksite.geometry.vectors import Mat3, Vec3, clamp
from worksite.model.links import Joint, Link
from worksite.model.machine import Machine
from worksite.model.machine_schema import MAX_PART_DEPTH, VERSION, JointTable, LinkTable, MachineFile, PartTable
from worksite.model.material import Material
from worksite.model.parts import Part, mass_of
from worksite.model.tables import FIXED, FREE, PRISMATIC, REVOLUTE
from worksite.model.toml_tables import choices, parse_toml, read_section

MAX_BYTES = 2_000_000
BUILT_IN = Path(__file__).parent / "machines"

_SHAPES: dict[str, type[Box | Capsule | Cylinder | Sphere]] = {
    "box": Box,
    "capsule": Capsule,
    "cylinder": Cylinder,
    "sphere": Sphere,
}
_JOINTS = {"fixed": FIXED, "revolute": REVOLUTE, "prismatic": PRISMATIC, "free": FREE}
_KEYS_OF_ANY_JOINT = {"type", "name", "position", "rpy"}
_INERTIA_ROUNDING = 1e-6  # relative


def load_machine(source: str | os.PathLike[str]) -> Machine:
    """Read a machine file, or the built-in machine of that name (`"harvester"`)."""
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"load_machine takes a path or a name, not {source!r}")
    path, built_in = Path(source), sorted(file.stem for file in BUILT_IN.glob("*.toml"))
    if str(source) in built_in and not path.is_file():
        path = BUILT_IN / f"{source}.toml"
    elif not path.suffix and not path.exists():
        raise InputError(f"{source} is neither a file nor a built-in machine. {choices(str(source), built_in)}")
    elif path.suffix.lower() in (".urdf", ".xacro"):
        raise InputError(f"{source}: this release reads machines from TOML files only")
    table = parse_toml(read_text(path, MAX_BYTES), str(source))
    if (version := table.get("version")) != VERSION or isinstance(version, bool):
        found = "it has no version" if version is None else f"it is of version {version!r:.20}"
        raise InputError(f"{source}: {found}, and this release reads machine files that start with version = {VERSION}")
    file = read_section(MachineFile, table, str(source))
    try:
        materials = {name: Material(**material.model_dump()) for name, material in file.materials.items()}
        links = [_link(link, materials) for link in _parents_first(file.links)]
        _require_unique("joint", (link.joint.name for link in links))
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
    return Machine(file.name, links, {"harvester": file.harvester}, str(source))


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


def _link(table: LinkTable, materials: Mapping[str, Material]) -> Link:
    try:
        if table.parent is None and table.joint.kinematic:
            raise InputError("joint.kinematic: the first link has no parent to carry it")
        parts = _part_tree(table.parts, materials)
        return Link(table.name, table.parent, _joint(table.joint, table.name), parts, _mass(table, parts))
    except InputError as error:
        raise InputError(f"links[{table.name!r}].{error}") from None


def _joint(table: JointTable, link: str) -> Joint:
    kind = _JOINTS[table.type]
    if kind in (FIXED, FREE) and (spare := sorted(table.model_fields_set - _KEYS_OF_ANY_JOINT)):
        raise InputError(f"joint.{spare[0]}: a {table.type} joint has none. Set type to revolute or prismatic")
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
    )


def _part_tree(tables: tuple[PartTable, ...], materials: Mapping[str, Material]) -> tuple[Part, ...]:
    depths: dict[str | None, int] = {None: 0}
    for number, table in enumerate(tables, 1):
        if table.parent not in depths:
            earlier = filter(None, depths)
            raise InputError(
                f"parts[{number}].parent: no earlier part is named so. {choices(str(table.parent), earlier)}"
            )
        if depths[table.parent] >= MAX_PART_DEPTH:
            raise InputError(f"parts[{number}]: parts may be nested {MAX_PART_DEPTH} deep at most")
        if table.name is not None:
            if table.name in depths:
                raise InputError(f"parts[{number}].name: an earlier part is named {table.name!r} too")
            depths[table.name] = depths[table.parent] + 1

    def children(parent: str | None) -> tuple[Part, ...]:
        return tuple(
            _part(table, number, materials, children(table.name) if table.name else ())
            for number, table in enumerate(tables, 1)
            if table.parent == parent
        )

    return children(None)


def _part(table: PartTable, number: int, materials: Mapping[str, Material], children: tuple[Part, ...]) -> Part:
    needed = [field.name for field in fields(_SHAPES[table.shape])]
    given = table.model_dump(include={"size", "radius", "length"}, exclude_none=True)
    if set(given) != set(needed):
        raise InputError(
            f"parts[{number}]: a {table.shape} takes {' and '.join(needed)}; found {', '.join(given) or 'none'}"
        )
    if table.material is not None and table.material not in materials:
        raise InputError(
            f"parts[{number}].material: {table.material!r} is not defined. {choices(table.material, materials)}"
        )
    material = Material() if table.material is None else materials[table.material]
    shape = _SHAPES[table.shape](**given)
    return Part(shape, material, Vec3(*table.position), from_rpy(*table.rpy), children, table.name or "")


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
    least, middle, most = np.linalg.eigvalsh(np.array(tensor))
    if least + middle < most * (1 - _INERTIA_ROUNDING) or least < -abs(most) * _INERTIA_ROUNDING:
        raise InputError("inertia: no body has it, because no principal moment can exceed the sum of the other two")
    return tensor

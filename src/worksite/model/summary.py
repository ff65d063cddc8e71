"""A machine's description as plain data, and as text."""

import math
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from worksite.geometry.mesh_file import MeshFile
from worksite.geometry.rotations import to_rpy
from worksite.geometry.shapes import HeightField, Mesh, Shape
from worksite.model.links import Joint, Link
from worksite.model.machine import Machine
from worksite.model.parts import Part
from worksite.model.tables import FIXED, FREE, PRISMATIC, REVOLUTE

Data = dict[str, Any]

_TYPES = {FIXED: "fixed", REVOLUTE: "revolute", PRISMATIC: "prismatic", FREE: "free"}
_UNITS = {"revolute": ("rad", "N·m"), "prismatic": ("m", "N")}
_DEEPEST_INDENT = 24  # levels


def summary(machine: Machine) -> Data:
    """No limit is given as None."""
    return {
        "name": machine.name,
        "mass": machine.mass,
        "joint_names": list(machine.joint_names),
        "links": [_link(link) for link in machine.links],
        "joints": [_joint(link.joint, link) for link in machine.links if link.parent or link.joint.kind != FIXED],
        "loops": [asdict(loop) for loop in machine.loops],
        "warnings": list(machine.warnings),
    }


def _link(link: Link) -> Data:
    return {
        "name": link.name,
        "parent": link.parent,
        "mass": link.mass.mass,
        "centre": link.mass.centre,
        "inertia": link.mass.inertia,
        "parts": [_part(part) for part in link.parts],
        "visuals": None if link.visuals is None else [_part(part) for part in link.visuals],
    }


def _joint(joint: Joint, link: Link) -> Data:
    data: Data = {"name": joint.name, "type": _TYPES[joint.kind], "parent": link.parent, "child": link.name}
    data |= {"position": joint.position, "rpy": to_rpy(joint.rotation)}
    if not joint.has_coordinate:
        return data
    values = {key: getattr(joint, key) for key in ("lower", "upper", "start", "effort", "speed", "damping", "friction")}
    finite = {key: value if math.isfinite(value) else None for key, value in values.items()}
    mimic = joint.mimic and asdict(joint.mimic)
    return {**data, "axis": joint.axis, **finite, "kinematic": joint.kinematic, "mimic": mimic}


def _part(part: Part) -> Data:
    place = {"position": part.position, "rpy": to_rpy(part.rotation)}
    children = [_part(child) for child in part.children]
    return {"name": part.name, **_shape(part.shape), **place, "colour": part.colour, "children": children}


def _shape(shape: Shape) -> Data:
    if isinstance(shape, MeshFile):
        return {"shape": "mesh", "file": str(shape.path), "scale": shape.scale}
    if isinstance(shape, Mesh):
        return {"shape": "mesh", "triangles": len(shape.triangles)}
    assert not isinstance(shape, HeightField)
    return {"shape": type(shape).__name__.lower(), **asdict(shape)}


def as_text(data: Data) -> str:
    counts = f"{len(data['links'])} links, {len(data['joint_names'])} coordinates, {data['mass']:.6g} kg"
    lines = [f"{data['name']}: {counts}", "", *_tree_lines(data)]
    if rows := [_joint_row(joint) for joint in data["joints"] if joint["type"] in _UNITS]:
        rows.insert(0, ["Joint", "Type", "Limits", "Effort", "Speed", "Damping", "Friction", ""])
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines += ["", *("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)]
    if loops := [f"  {loop['name']}: joins {loop['link_a']} to {loop['link_b']}" for loop in data["loops"]]:
        lines += ["", "Loops", *loops]
    if data["warnings"]:
        lines += ["", "Warnings", *(f"  {warning}" for warning in data["warnings"])]
    return "".join("".join(letter if letter.isprintable() else "?" for letter in line) + "\n" for line in lines)


def _tree_lines(data: Data) -> Iterator[str]:
    joints = {joint["child"]: joint for joint in data["joints"]}
    below: dict[str | None, list[Data]] = {}
    for link in data["links"]:
        below.setdefault(link["parent"], []).append(link)
    waiting = [(below[None][0], "", "")]
    while waiting:
        link, branch, indent = waiting.pop()
        joint, children = joints.get(link["name"]), below.get(link["name"], [])
        joined = f", {joint['type']} joint {joint['name']}" if joint else ""
        yield f"{branch}{link['name']} ({link['mass']:.6g} kg{joined})"
        margin = indent + ("│ " if children else "  ")
        yield from _part_lines(link["parts"], margin, "")
        yield from _part_lines(link["visuals"] or [], margin, "visual ")
        indent = indent[-2 * _DEEPEST_INDENT :]
        for child in reversed(children):
            last = child is children[-1]
            waiting.append((child, indent + ("└ " if last else "├ "), indent + ("  " if last else "│ ")))


def _part_lines(parts: list[Data], margin: str, role: str) -> Iterator[str]:
    for part in parts:
        sizes = [f"{key} {part[key]:.6g}" for key in ("radius", "top_radius", "length") if key in part]
        sizes += [" × ".join(f"{side:.6g}" for side in part["size"])] if "size" in part else []
        sizes += [f"{len(part['profile'])} points"] if "profile" in part else []
        sizes += [f"{part['triangles']} triangles"] if "triangles" in part else []
        sizes += [part["file"].replace("\\", "/").rpartition("/")[2]] if "file" in part else []
        yield f"{margin}· {part['name'] + ': ' if part['name'] else ''}{role}{part['shape']}, {', '.join(sizes)}"
        yield from _part_lines(part["children"], margin + "  ", role)


def _joint_row(joint: Data) -> list[str]:
    unit, force = _UNITS[joint["type"]]

    def shown(key: str, suffix: str = "") -> str:
        return "none" if joint[key] is None else f"{joint[key]:.6g}{suffix}"

    limits = f"{shown('lower')} to {shown('upper', ' ' + unit)}".replace("none to none", "none")
    note = "kinematic" if joint["kinematic"] else ""
    if mimic := joint["mimic"]:
        note = f"= {mimic['multiplier']:g} × {mimic['joint']}" + (f" {mimic['offset']:+g}" if mimic["offset"] else "")
    drive = ["", ""] if mimic else [shown("effort", f" {force}"), shown("speed", f" {unit}/s")]
    return [joint["name"], joint["type"], limits, *drive, shown("damping"), shown("friction"), note]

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
from worksite.model.tables import BALL, BALL_AXIS, FIXED, FREE, PRISMATIC, REVOLUTE

Data = dict[str, Any]

_TYPES = {FIXED: "fixed", REVOLUTE: "revolute", PRISMATIC: "prismatic", FREE: "free", BALL: "ball", BALL_AXIS: "ball"}
_UNITS = {"revolute": ("rad", "N·m"), "prismatic": ("m", "N"), "ball": ("rad", "N·m")}
_OF_A_JOINT = (
    "lower",
    "upper",
    "start",
    "effort",
    "speed",
    "damping",
    "friction",
    "armature",
    "spring",
    "rest",
    "swing",
)
_DEEPEST_INDENT = 24  # levels


def summary(machine: Machine) -> Data:
    """No limit is given as None. Where a link has several joints, each is placed in the frame of the one before."""
    above: dict[str | None, str | None] = {None: None}  # the nearest link that is not virtual
    below: dict[str | None, str] = {}
    for link in machine.links:
        above[link.name] = above[link.parent] if link.is_virtual else link.name
    for link in reversed(machine.links):
        below[link.name] = below[link.name] if link.is_virtual else link.name
        below.setdefault(link.parent, below[link.name])
    jointed, mechanism = [link for link in machine.links if link.parent or link.joint.kind != FIXED], machine.mechanism
    return {
        "name": machine.name,
        "mass": machine.mass,
        "joint_names": list(machine.joint_names),
        "links": [_link(link, above[link.parent]) for link in machine.links if not link.is_virtual],
        "joints": [_joint(link.joint, above[link.parent], below[link.name]) for link in jointed],
        "loops": [asdict(loop) for loop in machine.loops],
        "tendons": [_finite(asdict(tendon)) for tendon in mechanism.tendons],
        "actuators": [_finite(asdict(actuator)) for actuator in mechanism.actuators],
        "keyframes": list(machine.keyframe_names),
        "warnings": list(machine.warnings),
    }


def _finite(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _finite(each) for key, each in value.items()}
    if isinstance(value, tuple):
        return [_finite(each) for each in value]
    return None if isinstance(value, float) and math.isinf(value) else value


def _link(link: Link, parent: str | None) -> Data:
    return {
        "name": link.name,
        "parent": parent,
        "mass": link.mass.mass,
        "centre": link.mass.centre,
        "inertia": link.mass.inertia,
        "parts": [_part(part) for part in link.parts],
        "visuals": None if link.visuals is None else [_part(part) for part in link.visuals],
    }


def _joint(joint: Joint, parent: str | None, child: str) -> Data:
    data: Data = {"name": joint.name, "type": _TYPES[joint.kind], "parent": parent, "child": child}
    data |= {"position": joint.position, "rpy": to_rpy(joint.rotation)}
    if not joint.has_coordinate:
        return data
    finite = {key: _finite(getattr(joint, key)) for key in _OF_A_JOINT}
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
    for title, line in (("Tendons", _tendon_line), ("Actuators", _actuator_line), ("Keyframes", str)):
        if listed := data[title.lower()]:
            lines += ["", title, *(f"  {line(each)}" for each in listed)]
    if data["warnings"]:
        lines += ["", "Warnings", *(f"  {warning}" for warning in data["warnings"])]
    return "".join("".join(letter if letter.isprintable() else "?" for letter in line) + "\n" for line in lines)


def _tree_lines(data: Data) -> Iterator[str]:
    joints: dict[str, list[Data]] = {}
    for joint in data["joints"]:
        joints.setdefault(joint["child"], []).append(joint)
    below: dict[str | None, list[Data]] = {}
    for link in data["links"]:
        below.setdefault(link["parent"], []).append(link)
    waiting = [(below[None][0], "", "")]
    while waiting:
        link, branch, indent = waiting.pop()
        own, children = joints.get(link["name"], []), below.get(link["name"], [])
        own = [joint for joint in own if joint["type"] != "fixed"] or own
        joined = "".join(f", {joint['type']} joint {joint['name']}".rstrip() for joint in own)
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
    limits = limits if joint["swing"] is None else f"swing {shown('swing', ' rad')}"
    notes = ["kinematic"] * joint["kinematic"]
    if mimic := joint["mimic"]:
        offset = f" {mimic['offset']:+g}" if mimic["offset"] else ""
        notes = [f"= {mimic['multiplier']:g} × {mimic['joint']}{offset}"]
    notes += [f"{key} {shown(key)}" for key in ("armature", "spring") if joint[key]]
    notes += [f"rest {shown('rest')}"] * bool(joint["spring"] and joint["rest"])
    drive = ["", ""] if mimic else [shown("effort", f" {force}"), shown("speed", f" {unit}/s")]
    return [joint["name"], joint["type"], limits, *drive, shown("damping"), shown("friction"), ", ".join(notes)]


def _length(strands: list[Data]) -> str:
    terms = []
    for strand in strands:
        place = f"({strand['joint']} {-strand['origin']:+g})" if strand["origin"] else strand["joint"]
        powers = zip(strand["coefficients"], ("", "²", "³", "⁴"), strict=True)
        terms += [f"{share:+g} × {place}{power}" for share, power in powers if share]
    return " ".join(terms).removeprefix("+")


def _range(title: str, ends: list[float | None]) -> str:
    return "" if None in ends else f", {title} {ends[0]:g} to {ends[1]:g}"


def _tendon_line(tendon: Data) -> str:
    held = "" if tendon["held"] is None else f" = {tendon['held']:g}"
    forces = "".join(f", {key} {tendon[key]:g}" for key in ("stiffness", "damping", "friction") if tendon[key])
    return f"{tendon['name']}: {_length(tendon['strands'])}{held}{forces}{_range('limits', tendon['limits'])}"


def _actuator_line(actuator: Data) -> str:
    limits = _range("control", actuator["control_limits"]) + _range("force", actuator["force_limits"])
    return f"{actuator['name']}: {_length(actuator['strands']) or 'does nothing'}{limits}"

"""Turns a URDF or xacro file into a `Machine`."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from worksite.files.xml import Element, read_xml
from worksite.model.links import Joint, Link
from worksite.model.machine import Machine
from worksite.model.mimics import with_mimics_resolved
from worksite.model.packages import Finder
from worksite.model.toml_tables import choices
from worksite.model.urdf.expansion import MAX_BYTES, expanded
from worksite.model.urdf.geometry import PartReader
from worksite.model.urdf.inertia import read_mass
from worksite.model.urdf.joints import read_joint
from worksite.model.urdf.up_axis import stood_upright
from worksite.model.urdf.values import Warnings, child, text

MAX_LINKS = 1000


def read_urdf(path: Path, finder: Finder, arguments: Mapping[str, str]) -> Machine:
    robot, warnings = read_xml(path, MAX_BYTES), Warnings()
    if path.suffix.lower() == ".xacro" or any(element.tag.startswith("xacro:") for element in robot.walk()):
        robot = expanded(path, finder, arguments, warnings)
    elif arguments:
        raise robot.error(f"only xacro files take arguments, such as {next(iter(arguments))}")
    for element in robot.walk():
        element.tag = element.tag.lower()
        element.attributes = {name.lower(): value for name, value in element.attributes.items()}
    if robot.tag != "robot":
        raise robot.error(f"URDF starts with <robot> and MJCF with <mujoco>, not <{robot.tag}>. SDF is not read")
    warnings.check_spelling(robot, ("link", "joint", "material"))
    links, joints = _by_name(robot, "link"), _by_name(robot, "joint")
    if not links:
        raise robot.error("this <robot> has no <link>. If it only defines macros, load the file that uses them")
    parts, built = PartReader(robot, finder, warnings), []
    for name, joint in _parents_first(links, joints):
        parent = None if joint is None else _end(joint, "parent", links)
        *leading, last = [Joint()] if joint is None else read_joint(joint, warnings)
        for each in leading:  # The slides of a planar joint carry massless links of their own.
            if each.name in links or each.name in joints or last.name in joints:
                raise (joint or robot).error(
                    f"this planar joint needs the names {each.name} and {last.name} for itself"
                )
            built.append(Link(each.name, parent, each))
            parent = each.name
        warnings.check_spelling(links[name], ("inertial", "visual", "collision"))
        solid, seen = parts.read(links[name], name)
        built.append(Link(name, parent, last, solid, read_mass(links[name], name, warnings), seen))
    built = with_mimics_resolved(
        _without_dangling_mimics(built, joints, warnings), lambda name, cause: child(joints[name], "mimic").error(cause)
    )
    if upright := stood_upright(built):
        built = upright
        warnings.add(
            robot, "its meshes fit their links only with the up_axis of their files, which ROS ignores. It was heeded"
        )
    name = robot.attributes.get("name", "").strip() or path.name.partition(".")[0]
    return Machine(name, built, {}, str(path), warnings=list(dict.fromkeys(warnings)))


def _by_name(robot: Element, tag: str) -> dict[str, Element]:
    found: dict[str, Element] = {}
    for element in robot.all(tag):
        if (name := text(element, "name")) in found:
            raise element.error(f"another {tag} is named {name!r} too, at {found[name].place}")
        if len(found) == MAX_LINKS:
            raise element.error(f"the limit is {MAX_LINKS:,} {tag}s")
        found[name] = element
    return found


def _end(joint: Element, which: str, links: Mapping[str, Element]) -> str:
    if (name := text(end := child(joint, which), "link")) not in links:
        raise end.error(f"joint {text(joint, 'name')!r} has the unknown {which} link {name!r}. {choices(name, links)}")
    return name


def _parents_first(links: Mapping[str, Element], joints: Mapping[str, Element]) -> list[tuple[str, Element | None]]:
    """Each link with the joint above it, depth first, with branches in the order of their joints."""
    above: dict[str, Element] = {}
    below: dict[str, list[str]] = {name: [] for name in links}
    for name, joint in joints.items():
        parent, link = _end(joint, "parent", links), _end(joint, "child", links)
        if link in above:
            raise joint.error(
                f"link {link!r} is the child of both {text(above[link], 'name')!r} and {name!r}, which makes a cycle. "
                "URDF describes trees; a machine file can close loops"
            )
        above[link] = joint
        below[parent].append(link)
    roots = [name for name in links if name not in above]
    ordered, waiting = {}, roots[::-1]
    while waiting:
        name = waiting.pop()
        ordered[name] = above.get(name)
        waiting += reversed(below[name])
    if len(ordered) < len(links):
        trail = [next(name for name in links if name not in ordered)]
        while (name := _end(above[trail[-1]], "parent", links)) not in trail:
            trail.append(name)
        raise above[name].error(f"the joints of these links run in a cycle: {', '.join(trail[trail.index(name) :])}")
    if len(roots) > 1:
        raise links[roots[1]].error(f"only one link may be the child of no joint, but these are: {', '.join(roots)}")
    return list(ordered.items())


def _without_dangling_mimics(links: list[Link], joints: Mapping[str, Element], warnings: Warnings) -> list[Link]:
    moving, result = {link.joint.name for link in links if link.joint.has_coordinate}, []
    for link in links:
        if (mimic := link.joint.mimic) is not None and mimic.joint not in moving:
            fault = "has no single coordinate" if mimic.joint in joints else "does not exist"
            warnings.add(
                child(joints[link.joint.name], "mimic"),
                f"joint {link.joint.name!r} mimics {mimic.joint!r}, which {fault}, so it was made independent",
            )
            link = replace(link, joint=replace(link.joint, mimic=None))
        result.append(link)
    return result

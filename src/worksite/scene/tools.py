"""A tool on a machine: one more link for what it is made of, and one for its working point."""

from dataclasses import replace

from worksite.errors import InputError
from worksite.geometry.rotations import from_rpy
from worksite.geometry.vectors import Vec3
from worksite.model.links import Joint, Link
from worksite.model.machine import Machine
from worksite.model.part_file import PartReader
from worksite.model.parts import mass_of
from worksite.model.toml_tables import choices
from worksite.scene.scene_schema import ToolTable

TOOL, TCP = "tool", "tcp"


def with_tool(machine: Machine, table: ToolTable, reader: PartReader) -> Machine:
    names = machine.link_names
    if table.link not in names:
        raise InputError(f"link: {machine.name} has no link {table.link!r}. {choices(table.link, names)}")
    if taken := [name for name in (TOOL, TCP) if name in names]:
        raise InputError(f"{machine.name} has a link named {taken[0]!r} already, so it cannot be given a tool")
    parts = reader.tree(table.parts)
    mass = mass_of(parts)
    if table.mass is not None:
        if not parts:
            raise InputError("mass: a tool needs parts to have a mass")
        mass *= table.mass / mass.mass
    point = Joint(TCP, position=Vec3(*table.position), rotation=from_rpy(*table.rpy))
    links = (*machine.links, Link(TOOL, table.link, Joint(TOOL), parts, mass), Link(TCP, TOOL, point))
    if (apart := machine.mechanism.exclusions) is None:
        return machine.with_links(links)
    others = {name for pair in apart if table.link in pair for name in pair} | {table.link}
    mechanism = replace(machine.mechanism, exclusions=(*apart, *((name, TOOL) for name in sorted(others))))
    return Machine(machine.name, links, machine.sections, machine.source, machine.loops, machine.warnings, mechanism)

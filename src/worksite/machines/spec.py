"""The [vehicle] tables of a machine file, which name its parts and say what each joint is for."""

from dataclasses import replace
from functools import cached_property
from typing import Any

from worksite.errors import InputError
from worksite.forest import layers
from worksite.machines.bunk import Bunk, BunkTable
from worksite.machines.carrier import Carrier, CarrierTable
from worksite.machines.crane import Crane, CraneTable
from worksite.machines.dimensions import Dimensions
from worksite.machines.grapple import Grapple
from worksite.machines.harvester_head.head import HarvesterHead
from worksite.machines.hydraulics.part import Hydraulics, rated_effort
from worksite.machines.hydraulics.schema import HydraulicsTable
from worksite.machines.part import Tool
from worksite.machines.roles import Roles
from worksite.model.links import Link
from worksite.model.machine import Machine
from worksite.model.machine_file import BUILT_IN, load_machine
from worksite.model.parts import Part
from worksite.model.tables import BALL, FREE
from worksite.model.toml_tables import choices, read_section

TOOLS: dict[str, type[Tool]] = {"harvester_head": HarvesterHead, "grapple": Grapple}  # by the name of its table


class VehicleSpec:
    """A machine that has been checked to be a carrier, a crane and one tool, with or without hydraulics and a bunk."""

    def __init__(self, machine: Machine) -> None:
        source, tables, places = machine.source, *_tables_of(machine)
        _check_joints(machine)
        self.tool_name = next(name for name in tables if name in TOOLS)
        self.tool_kind, self.roles = TOOLS[self.tool_name], Roles(machine, places)
        self.carrier = read_section(CarrierTable, tables["carrier"], source, places["carrier"])
        self.crane = read_section(CraneTable, tables["crane"], source, places["crane"])
        self.tool: Any = read_section(self.tool_kind.TABLE, tables[self.tool_name], source, places[self.tool_name])
        Carrier.check(self.carrier, self.roles)
        Crane.check(self.crane, self.roles)
        self.tool_kind.check(self.tool, self.roles, self.crane.rotator)
        self.bunk: BunkTable | None = None
        if "bunk" in tables:
            self.bunk = read_section(BunkTable, tables["bunk"], source, places["bunk"])
            Bunk.check(self.bunk, self.roles, self.crane.slew)
        self.hydraulics: HydraulicsTable | None = None
        if "hydraulics" in tables:
            self.hydraulics = read_section(HydraulicsTable, tables["hydraulics"], source, places["hydraulics"])
            Hydraulics.check(self.hydraulics, self.roles, self.carrier.wheels)
        links = [self._with_layers(link) for link in machine.links]
        machine.check_movable(links)
        self.machine = machine.with_links(links)
        lift_moment = rated_effort(self.hydraulics, self.roles.link_of(self.crane.boom).joint)
        self.dimensions = Dimensions(machine, self.roles, self.carrier, self.crane, lift_moment)

    @property
    def is_forwarder(self) -> bool:
        return self.tool_kind is Grapple and self.bunk is not None

    @cached_property
    def is_built_in(self) -> bool:
        """Whether it has the shape of the built-in machine of its kind, whatever its strength and speed."""

        def shape(machine: Machine) -> list[object]:
            return [(link.name, link.joint.position, [part.shape for part in link.looks]) for link in machine.links]

        return shape(self.machine) == shape(
            load_machine(BUILT_IN / ("forwarder.toml" if self.is_forwarder else "harvester.toml"))
        )

    def layer_of(self, link: Link) -> int:
        if self.roles.is_below(link, self.crane.rotator):
            return layers.TOOL
        return layers.CRANE if self.roles.is_below(link, self.crane.boom) else layers.CARRIER

    def _with_layers(self, link: Link) -> Link:
        def painted(part: Part) -> Part:
            return replace(part, layer=layer, mask=mask, children=tuple(map(painted, part.children)))

        layer = layers.TONG if link.joint.name in self.tool_kind.diggers(self.tool) else self.layer_of(link)
        mask = 0 if link.joint.name in self.tool_kind.ghosts(self.tool) else layers.MASKS[layer]
        return replace(link, parts=tuple(map(painted, link.parts)))


def _tables_of(machine: Machine) -> tuple[dict[str, Any], dict[str, str]]:
    """Each part's table, and what the file calls that."""
    source, given = machine.source, machine.sections.get("vehicle")
    known = ("carrier", "crane", "hydraulics", "bunk", *TOOLS)
    if not given:
        raise InputError(
            f"{source} has no [vehicle] tables, which name its parts and say what its joints are for. "
            f"Start from a copy of {BUILT_IN / 'harvester.toml'}"
        )
    places = {name: place for name, (place, _) in given.items()}
    for name in given.keys() - set(known):
        raise InputError(f"{source}: {places[name]}: there is no such part. {choices(name, known)}")
    if not given.keys() >= {"carrier", "crane"} or len(given.keys() & TOOLS.keys()) != 1:
        raise InputError(
            f"{source}: a vehicle needs the tables of a carrier, a crane and one tool ({' or '.join(TOOLS)}), "
            f"and it has {', '.join(places.values())}"
        )
    return {name: table for name, (_, table) in given.items()}, places


def _check_joints(machine: Machine) -> None:
    if machine.links[0].joint.kind != FREE:
        raise InputError(f'{machine.source}: a vehicle\'s first link needs joint = {{ type = "free" }}')
    if loose := [link.name for link in machine.links[1:] if link.joint.kind == FREE]:
        raise InputError(f"{machine.source}: links[{loose[0]!r}]: only a vehicle's first link may have a free joint")
    if balls := [link.name for link in machine.links if link.joint.kind == BALL]:
        raise InputError(f"{machine.source}: links[{balls[0]!r}]: a vehicle cannot have a ball joint")

"""The [harvester] tables of a machine file, which say what each joint is for."""

from dataclasses import replace
from itertools import pairwise
from typing import Annotated

from pydantic import Field

from worksite.errors import InputError
from worksite.forestry import layers
from worksite.geometry.shapes import Cylinder, Sphere
from worksite.geometry.vectors import Y_AXIS, Z_AXIS, Vec3, dot
from worksite.model.links import Link
from worksite.model.machine import Machine
from worksite.model.machine_file import BUILT_IN, load_machine
from worksite.model.parts import Part, flattened
from worksite.model.tables import FREE, PRISMATIC, REVOLUTE
from worksite.model.toml_tables import Name, Number, Positive, Section, choices, read_section

_ALIGNED = 0.95  # cosine
_LARGEST_HEAD = 3.0  # m from its pivot
_HeadLength = Annotated[Positive, Field(le=_LARGEST_HEAD)]


class CarrierTable(Section):
    steering: Name
    oscillation: Name | None = None
    wheels: Annotated[tuple[Name, ...], Field(min_length=4)]
    speed: Positive  # m/s
    power: Positive  # W
    brake_torque: Positive  # N·m at each wheel


class CraneTable(Section):
    level: Name | None = None
    slew: Name
    boom: Name
    outer_boom: Name
    telescope: Name | None = None
    tip: Name  # a link
    rotator: Name
    tip_speed: Positive  # m/s


class HeadTable(Section):
    """Lengths are in the frame of the link that `tilt` turns."""

    tilt: Name
    jaws: Annotated[tuple[Name, ...], Field(min_length=1)]
    rollers: tuple[Name, ...] = ()
    saw: Name | None = None
    face: _HeadLength  # m: x of the face that a stem is pressed to
    jaw_depth: _HeadLength  # m: the widest gap between face and stem that the jaws draw shut
    saw_height: Annotated[Number, Field(ge=-_LARGEST_HEAD, lt=0)]  # m
    knife_height: _HeadLength  # m
    max_diameter: _HeadLength  # m
    grip_force: Positive  # N
    feed_speed: Positive  # m/s
    feed_force: Positive  # N
    felling_rate: Positive  # m²/s
    cross_cut_rate: Positive  # m²/s


class _HarvesterTable(Section):
    carrier: CarrierTable
    crane: CraneTable
    head: HeadTable


class HarvesterSpec:
    """A machine that has been checked to be a harvester."""

    def __init__(self, machine: Machine) -> None:
        self.machine, self._source = machine, machine._source
        if machine._sections.get("harvester") is None:
            raise InputError(
                f"{self._source} has no [harvester] tables, which say what its joints are for. "
                f"Start from a copy of {BUILT_IN / 'harvester.toml'}"
            )
        table = read_section(_HarvesterTable, machine._sections["harvester"], self._source, "harvester")
        self.carrier, self.crane, self.head = table.carrier, table.crane, table.head
        self._by_name = {link.name: link for link in machine._links}
        self._by_joint = {link.joint.name: link for link in machine._moving}
        self._check_roles()
        self._check_order()
        self.links = [self._with_layers(link) for link in machine._links]
        machine._check_movable(self.links)

    @property
    def is_built_in(self) -> bool:
        """Whether it has the built-in harvester's shape, whatever its strength and speed."""

        def shape(machine: Machine) -> list[object]:
            return [(link.name, link.joint.position, [part.shape for part in link.looks]) for link in machine._links]

        return shape(self.machine) == shape(load_machine(BUILT_IN / "harvester.toml"))

    def link_of(self, joint: str) -> Link:
        return self._by_joint[joint]

    def is_below(self, link: Link, joint: str) -> bool:
        """Whether a joint moves a link."""
        while link.joint.name != joint and link.parent is not None:
            link = self._by_name[link.parent]
        return link.joint.name == joint

    def radius_of(self, joint: str) -> float:
        """Of a wheel or a roller."""
        shapes = [part.shape for part in flattened(self.link_of(joint).parts)]
        return max((shape.radius for shape in shapes if isinstance(shape, Cylinder | Sphere)), default=0.0)

    def _with_layers(self, link: Link) -> Link:
        def painted(part: Part) -> Part:
            return replace(part, layer=layer, mask=mask, children=tuple(map(painted, part.children)))

        layer = layers.CRANE if self.is_below(link, self.crane.boom) else layers.CARRIER
        layer = layers.HEAD if self.is_below(link, self.crane.rotator) else layer
        mask = 0 if link.joint.name == self.head.saw else layers.MASKS[layer]
        return replace(link, parts=tuple(map(painted, link.parts)))

    def _fail(self, key: str, cause: str) -> InputError:
        return InputError(f"{self._source}: harvester.{key}: {cause}")

    def _check_roles(self) -> None:
        carrier, crane, head = self.carrier, self.crane, self.head
        if self.machine._links[0].joint.kind != FREE:
            raise InputError(f'{self._source}: a harvester\'s first link needs joint = {{ type = "free" }}')
        if loose := [link.name for link in self.machine._links[1:] if link.joint.kind == FREE]:
            raise InputError(
                f"{self._source}: links[{loose[0]!r}]: only a harvester's first link may have a free joint"
            )
        roles = [*carrier.wheels, *head.jaws, *head.rollers, carrier.steering, carrier.oscillation, head.tilt, head.saw]
        roles += [crane.level, crane.slew, crane.boom, crane.outer_boom, crane.telescope, crane.rotator]
        if twice := [name for name in roles if name is not None and roles.count(name) > 1]:
            raise InputError(f"{self._source}: the [harvester] tables name joint {twice[0]!r} more than once")
        if crane.tip not in self._by_name:
            raise self._fail("crane.tip", f"no link is named {crane.tip!r}. {choices(crane.tip, self._by_name)}")
        self._check("carrier.steering", carrier.steering, "limits", "speed", axis=Z_AXIS)
        self._check("carrier.oscillation", carrier.oscillation)
        self._check("crane.level", crane.level, "limits", "speed", axis=Y_AXIS)
        self._check("crane.slew", crane.slew, "speed", axis=Z_AXIS)
        self._check("crane.boom", crane.boom, "limits", "speed", axis=-Y_AXIS)
        self._check("crane.outer_boom", crane.outer_boom, "limits", "speed", axis=-Y_AXIS)
        self._check("crane.telescope", crane.telescope, "limits", "speed", "prismatic")
        self._check("crane.rotator", crane.rotator, "speed", axis=Z_AXIS)
        self._check("head.tilt", head.tilt, "limits", "speed", axis=Y_AXIS)
        self._check("head.saw", head.saw, "limits", "kinematic")
        for name in carrier.wheels:
            self._check("carrier.wheels", name, "round", axis=Y_AXIS)
        for name in head.jaws:
            self._check("head.jaws", name, "limits", "speed", "kinematic")
        for name in head.rollers:
            self._check("head.rollers", name, "round", "kinematic")

    def _check(self, key: str, name: str | None, *needs: str, axis: Vec3 | None = None) -> None:
        if name is None:
            return
        if name not in self._by_joint:
            raise self._fail(key, f"no moving joint is named {name!r}. {choices(name, self._by_joint)}")
        joint, endless = self._by_joint[name].joint, float("inf")
        kind = PRISMATIC if "prismatic" in needs else REVOLUTE
        faults = {
            f"be {'prismatic' if kind == PRISMATIC else 'revolute'}": joint.kind != kind,
            "be kinematic" if "kinematic" in needs else "not be kinematic": joint.kinematic != ("kinematic" in needs),
            "have an effort above 0": not joint.kinematic and not 0 < joint.effort < endless,
            "have limits that differ": "limits" in needs and not 0 < joint.upper - joint.lower < endless,
            "have a speed": "speed" in needs and joint.speed == endless,
            "turn a cylinder or a sphere": "round" in needs and self.radius_of(name) == 0,
            f"turn about {[round(k) for k in axis or ()]} of its parent": axis is not None
            and dot(joint.rotation @ joint.axis, axis) < _ALIGNED,
        }
        for rule, broken in faults.items():
            if broken:
                raise self._fail(key, f"joint {name!r} must {rule}")

    def _check_order(self) -> None:
        crane, head = self.crane, self.head
        order = [name for name in (crane.level, crane.slew, crane.boom, crane.outer_boom, crane.telescope) if name]
        order += [crane.rotator, head.tilt]
        pairs = [*pairwise(order), *((head.tilt, name) for name in (*head.jaws, *head.rollers))]
        for above, below in pairs:
            if above == below or not self.is_below(self.link_of(below), above):
                raise self._fail("crane", f"joint {below!r} must be carried by joint {above!r}")
        if not self.is_below(self._by_name[crane.tip], order[-3]) or self.is_below(self._by_name[crane.tip], head.tilt):
            raise self._fail("crane.tip", f"link {crane.tip!r} must lie between {order[-3]!r} and {head.tilt!r}")
        if len({self.is_below(self.link_of(name), self.carrier.steering) for name in self.carrier.wheels}) < 2:
            raise self._fail("carrier.wheels", "there must be wheels both ahead of the steering joint and behind it")

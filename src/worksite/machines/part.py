"""What every part of a vehicle is: a table of the machine file, a row, and kernels for each step."""

from collections.abc import Iterable, Mapping
from typing import Any, ClassVar, NamedTuple

from worksite.collision.loads import normal_load
from worksite.collision.tables import Space
from worksite.dynamics.assembly import Assembly
from worksite.dynamics.contacts import force_of
from worksite.dynamics.plugin import Plugin
from worksite.dynamics.tables import State
from worksite.forest.forest import Forest
from worksite.geometry.vectors import ZERO, Vec3, clamp
from worksite.kernel import NONE, Row, Table, copy_of, inner, put_back
from worksite.machines.hydraulics.tables import HydraulicsRow
from worksite.machines.roles import Roles
from worksite.model.tables import BodyRow, Skeleton
from worksite.model.toml_tables import Section

Controls = Mapping[str, float]
"""By name. A lever runs from −1 to 1, and positive is forward, left, up and out. A switch is a bool."""

_VALVE_TIME = 0.3  # s from shut to fully open
_SHARED = {
    "state",
    "woods",
    "carrier",
    "oil",
    "tyres.state",
    "tyres.soil",
}  # which others save


class Mount(NamedTuple):
    """Where a part finds itself."""

    roles: Roles
    assembly: Assembly
    forest: Forest
    number: int  # of the machine on its site
    oil: HydraulicsRow  # for the calls of `hydraulics/supply.py`

    def link(self, joint: str | None) -> int:
        """The index of the link that a joint moves."""
        return NONE if joint is None else self.assembly.indices[self.roles.link_of(joint).name]

    def body(self, joint: str) -> int:
        return self.assembly.engine.skeleton.links[self.link(joint)].body


class VehiclePart(Plugin):
    """Its `row` holds all that changes, and has a field for each of its controls."""

    LEVERS: ClassVar[tuple[str, ...]] = ()
    SWITCHES: ClassVar[Mapping[str, bool]] = {}  # and how each starts
    SETTINGS: ClassVar[tuple[str, ...]] = ()  # numbers from 0 up

    row: Row

    def save(self) -> Any:
        return copy_of(self.row, _SHARED)

    def restore(self, saved: Any) -> None:
        put_back(self.row, saved)

    def stored(self) -> dict[str, Any]:
        """As JSON for a site's file: what its controls and the machine's joints do not tell."""
        return {}

    def resume(self, stored: Mapping[str, Any]) -> None:
        """Raises ValueError or LookupError, since it comes from a file."""


class Tool(VehiclePart):
    """What hangs at a crane's tip: the links that its rotator turns."""

    TABLE: ClassVar[type[Section]]  # its table of the machine file

    def __init__(self, table: Any, mount: Mount) -> None:
        raise NotImplementedError

    @classmethod
    def check(cls, table: Any, roles: Roles, rotator: str) -> None:
        """Claim its joints, or raise InputError."""

    @classmethod
    def ghosts(cls, table: Any) -> list[str]:
        """Joints whose links only show the work, and collide with nothing."""
        return []

    @classmethod
    def diggers(cls, table: Any) -> Iterable[str]:
        """Joints whose links are so thin that they cut into the ground."""
        return ()

    @property
    def body(self) -> BodyRow:
        """The link that does the work."""
        raise NotImplementedError

    @property
    def held_mass(self) -> float:
        """kg."""
        return 0.0


@inner
def towards(value: float, target: float, most: float) -> float:
    return value + clamp(target - value, -most, most)


@inner
def valve_after(opened: float, lever: float, dt: float) -> float:
    return towards(opened, lever, dt / _VALVE_TIME)


@inner
def run_joint(skeleton: Skeleton, index: int, opened: float) -> None:
    """At a share of its top speed."""
    if index != NONE:
        link = skeleton.links[index]
        link.seeks_target, link.speed = False, opened * link.top_speed


@inner
def normal_force_on(space: Space, body: int) -> Vec3:
    """The sum of the normal forces on a body in the last step, N."""
    return normal_load(space, body, ZERO)[0]


@inner
def force_on(state: State, bodies: Table[int]) -> Vec3:
    """The same on several bodies, with friction. Only a sensor may ask."""
    pairs, total = state.space.pairs, ZERO
    for index in range(len(pairs)):
        for place in range(len(bodies)):
            if pairs[index].body_a == bodies[place]:
                total += force_of(state, index)
            elif pairs[index].body_b == bodies[place]:
                total -= force_of(state, index)
    return total

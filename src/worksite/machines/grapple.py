"""The grapple: two tongs on one cylinder. It holds logs by contact and friction alone, and its sensors only watch."""

import math
from collections.abc import Iterable
from typing import Annotated

from pydantic import Field

from worksite.collision.bounds import find_bodies_near
from worksite.dynamics.tables import State
from worksite.forest.tables import Woods, stem_in
from worksite.geometry.vectors import X_AXIS, Z_AXIS, Vec3, norm, unrotate
from worksite.kernel import NONE, Hook, Row, Table, entry, inner
from worksite.machines.hydraulics.supply import metered
from worksite.machines.hydraulics.tables import HydraulicsRow
from worksite.machines.part import Mount, Tool, force_on, run_joint, valve_after
from worksite.machines.roles import Roles
from worksite.model.tables import BodyRow
from worksite.model.toml_tables import Name, Positive, Section, Triple

_TOUCH_SMOOTHING, _SCALE_SMOOTHING = 0.06, 0.5  # s
_SHORTEST = 0.2  # m of a tong
_STEPS_PER_LOOK = 5
_SHUT = 0.6  # of a tong's length: a gap between the points, below which what is between the tongs is in the grapple
_SQUEEZING = 0.3  # of their force, above which that is so at any gap
_BULGE = 0.35  # of that length, by which a tong curves out beyond its pivot
_ACROSS = 0.3  # cosine between a log and the grapple's axis, below which it does not lie through the tongs


class GrappleTable(Section):
    """Logs lie along x of the link that carries the tongs, and those hang towards its −z."""

    tongs: Annotated[tuple[Name, ...], Field(min_length=2, max_length=2)]  # the driven one, and one that mimics it
    point: Triple  # m, of the first tong, in its frame
    area: Annotated[Positive, Field(le=5)]  # m² between the tongs, point to point


class GrappleRow(Row):
    state: State
    woods: Woods
    oil: HydraulicsRow
    machine: int
    body: int  # that carries the tongs
    tong: int  # link
    point: Vec3
    bodies: Table[int]  # all that the rotator turns
    grapple: float  # its lever: positive opens it
    valve: float

    # What its sensors read
    gap: float  # m between the points; negative once they have passed each other
    depth: float  # m from its frame down to them
    force: Vec3  # N, smoothed: what logs, the ground and all else do to it
    weight: float  # kg on the crane's scale; negative while it presses down
    held: Table[int]  # the stems that lie through the shut tongs


@entry
def actuate_grapple(grapple: GrappleRow) -> None:
    grapple.valve = valve_after(grapple.valve, metered(grapple.oil.spools, grapple.grapple), grapple.state.dt)
    run_joint(grapple.state.skeleton, grapple.tong, grapple.valve)


@inner
def _lies_through(grapple: GrappleRow, number: int) -> bool:
    skeleton, stem = grapple.state.skeleton, grapple.woods.stems[number]
    own, log, pivot = skeleton.bodies[grapple.body], skeleton.bodies[stem.body], skeleton.links[grapple.tong].origin
    origin, axis = unrotate(own.rotation, log.position - own.position), unrotate(own.rotation, log.rotation @ Z_AXIS)
    if abs(axis.x) < _ACROSS or not stem.butt < -origin.x / axis.x < stem.top:
        return False
    at, length = origin - axis * (origin.x / axis.x), norm(grapple.point)
    return abs(at.y) < abs(pivot.y) + _BULGE * length and 0.0 < pivot.z - at.z < length


@inner
def _list_held(grapple: GrappleRow) -> None:
    space, length, tong = grapple.state.space, norm(grapple.point), grapple.state.skeleton.links[grapple.tong]
    grapple.held.resize(0)
    if grapple.gap < _SHUT * length or tong.effort < -_SQUEEZING * tong.pull:
        middle, around = space.bodies[grapple.body].position, Vec3(length, length, length)
        find_bodies_near(space, middle - around, middle + around)
        for place in range(len(space.neighbours)):
            number = stem_in(grapple.woods, space.neighbours[place])
            if number != NONE and not grapple.woods.stems[number].is_rooted and _lies_through(grapple, number):
                grapple.held.append(number)
                grapple.woods.stems[number].was_lifted, grapple.woods.stems[number].lifted_by = True, grapple.machine


@inner
def _read_tongs(grapple: GrappleRow) -> None:
    skeleton = grapple.state.skeleton
    own, tong = skeleton.bodies[grapple.body], skeleton.bodies[skeleton.links[grapple.tong].body]
    point = unrotate(own.rotation, tong.position + tong.rotation @ grapple.point - own.position)
    grapple.gap, grapple.depth = 2.0 * point.y * math.copysign(1.0, skeleton.links[grapple.tong].origin.y), -point.z


@entry
def sense_grapple(grapple: GrappleRow) -> None:
    state, force = grapple.state, force_on(grapple.state, grapple.bodies)
    _read_tongs(grapple)
    grapple.force += (force - grapple.force) * min(1.0, state.dt / _TOUCH_SMOOTHING)
    grapple.weight += (force.z / state.skeleton.gravity.z - grapple.weight) * min(1.0, state.dt / _SCALE_SMOOTHING)
    if state.steps % _STEPS_PER_LOOK == 0:
        _list_held(grapple)


class Grapple(Tool):
    TABLE, LEVERS = GrappleTable, ("grapple",)
    row: GrappleRow

    def __init__(self, table: GrappleTable, mount: Mount) -> None:
        self.figures, self._engine, roles = table, mount.assembly.engine, mount.roles
        tong = roles.link_of(table.tongs[0])
        frame = roles.links[str(tong.parent)]
        self.row = row = GrappleRow(state=self._engine.state, woods=mount.forest.woods, oil=mount.oil)
        row.set(machine=mount.number, body=mount.assembly.link(frame.name).body, tong=mount.link(table.tongs[0]))
        row.point = Vec3(*table.point)
        hanging = [name for name, link in roles.links.items() if roles.is_below(link, frame.joint.name)]
        row.bodies.fill([mount.assembly.link(name).body for name in hanging])
        _read_tongs(row)

    @classmethod
    def check(cls, table: GrappleTable, roles: Roles, rotator: str) -> None:
        first, second = table.tongs
        roles.claim("grapple.tongs", first, "limits", "speed")
        roles.claim("grapple.tongs", second, "mimic")
        roles.require_carried("grapple", [(rotator, first), (rotator, second)])
        tong, other = roles.link_of(first), roles.link_of(second)
        if not other.joint.mimic or other.joint.mimic.joint != first or other.parent != tong.parent:
            raise roles.fault("grapple.tongs", f"joint {second!r} must mimic {first!r}, and hang on the same link")
        outwards = X_AXIS * math.copysign(1.0, tong.joint.position.y)
        if norm(tong.joint.rotation @ tong.joint.axis - outwards) > _ACROSS or tong.joint.position.y == 0:
            raise roles.fault(
                "grapple.tongs", f"joint {first!r} must lie to one side in y, and open outwards about x as it turns"
            )
        if table.point[2] > -_SHORTEST:
            raise roles.fault("grapple.point", f"a tong's point must hang {_SHORTEST} m or more below its joint, in -z")

    @classmethod
    def diggers(cls, table: GrappleTable) -> Iterable[str]:
        return table.tongs

    @property
    def body(self) -> BodyRow:
        return self._engine.bodies[self.row.body]

    @property
    def held(self) -> list[int]:
        """The numbers of the stems that lie through its shut tongs."""
        numbers: list[int] = self.row.held.array.tolist()
        return numbers

    @property
    def held_mass(self) -> float:
        """By the crane's scale."""
        return max(self.row.weight, 0.0)

    @property
    def opening(self) -> float:
        """From 0, with the tongs as far past each other as they go, to 1."""
        tong = self._engine.skeleton.links[self.row.tong]
        return (tong.q - tong.lower) / (tong.upper - tong.lower)

    def actuators(self) -> Iterable[Hook]:
        return [actuate_grapple.hook(self.row)]

    def sensors(self) -> Iterable[Hook]:
        return [sense_grapple.hook(self.row)]

"""The crane: a base that levels itself, booms that move singly or by their tip, and a rotator for any tool."""

from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import ClassVar

from worksite.dynamics.cargo import is_in_bay
from worksite.dynamics.tables import State
from worksite.geometry.vectors import X_AXIS, Y_AXIS, Z_AXIS, ZERO, Vec3, across, clamp, cross, dot, norm, unit
from worksite.kernel import NONE, Hook, Row, Table, entry, inner
from worksite.machines.carrier import CarrierRow
from worksite.machines.dimensions import Dimensions
from worksite.machines.hydraulics.supply import metered
from worksite.machines.levelling import CabBox, find_cab, levelling
from worksite.machines.part import Mount, VehiclePart, force_on, normal_force_on, run_joint, valve_after
from worksite.machines.roles import Roles
from worksite.model.tables import REVOLUTE, Skeleton
from worksite.model.toml_tables import Name, Positive, Section, choices

_TOUCH_SMOOTHING, _PROP_SMOOTHING = 0.06, 0.25  # s
_SINGULAR = 0.02  # m²: damps boom-tip control near a straight arm
_TELESCOPE_WEIGHT = 2.0  # m²: how readily it moves, against a boom of this squared length
_TELESCOPE_OUT = (0.45, 0.95)  # shares of the full reach, between which it prefers to extend
_TELESCOPE_DRIFT = 0.5  # of its top speed, for getting there
_TELESCOPE_RETURN = 1.5  # 1/s towards its preferred extension, with the levers at full
_LIMIT_TIME = 0.25  # s in which a joint may cover what is left to its limit


class CraneTable(Section):
    level: Name | None = None
    slew: Name
    boom: Name
    outer_boom: Name
    telescope: Name | None = None
    tip: Name  # a link
    rotator: Name
    tip_speed: Positive  # m/s


class CraneLinks(Row):
    """NONE where it has no such joint."""

    level: int
    slew: int
    boom: int
    outer_boom: int
    telescope: int
    tip: int
    rotator: int


class Valves(Row):
    """How far each has followed its lever."""

    level: float
    slew: float
    lift: float
    reach: float
    telescope: float
    rotator: float


class CraneRow(Row):
    state: State
    carrier: CarrierRow
    links: CraneLinks
    cab: CabBox
    bodies: Table[int]  # the booms, and all that hangs from them
    tip_speed: float  # m/s
    full_reach: float  # m from the boom's pivot

    tip_mode: bool  # `lift` and `reach` move the boom tip in straight lines, rather than one boom each.
    slew: float
    lift: float  # in joint mode, the main boom
    reach: float  # in joint mode, the outer boom
    telescope: float  # in joint mode only
    rotator: float

    valves: Valves
    pressure: Vec3  # N, smoothed: how hard things press on `bodies`


@inner
def _asked(crane: CraneRow, lever: float) -> float:
    """Boom-tip control makes up for the valves' dead band and curve, or the tip could not keep to a line."""
    return lever if crane.tip_mode else metered(crane.carrier.oil.spools, lever)


@inner
def _open_valves(crane: CraneRow) -> None:
    valves, own, dt = crane.valves, crane.links, crane.state.dt
    if own.level != NONE:
        wanted = levelling(crane.cab, crane.state.skeleton, crane.carrier.front, own.level, own.boom, own.outer_boom)
        valves.level = valve_after(valves.level, wanted, dt)
    valves.slew = valve_after(valves.slew, _asked(crane, crane.slew), dt)
    valves.lift = valve_after(valves.lift, _asked(crane, crane.lift), dt)
    valves.reach = valve_after(valves.reach, _asked(crane, crane.reach), dt)
    valves.telescope = valve_after(valves.telescope, _asked(crane, crane.telescope), dt)
    valves.rotator = valve_after(valves.rotator, _asked(crane, crane.rotator), dt)


@inner
def _tip_motion(skeleton: Skeleton, index: int, tip: Vec3, outward: Vec3) -> Vec3:
    """How the tip moves outward (x) and up (z) for unit speed of a joint."""
    if index == NONE:
        return ZERO
    link = skeleton.links[index]
    body = skeleton.bodies[link.body]
    axis = body.rotation @ link.axis
    motion = cross(axis, tip - body.position) if link.joint == REVOLUTE else axis
    return Vec3(dot(motion, outward), 0.0, motion.z)


@inner
def _allowed(skeleton: Skeleton, index: int, speed: float) -> float:
    """The share of a speed that a joint's limits allow it."""
    if index == NONE or speed == 0.0:
        return 1.0
    link = skeleton.links[index]
    room = (link.upper - link.q if speed > 0.0 else link.q - link.lower) / _LIMIT_TIME
    return clamp(min(room, link.top_speed) / abs(speed), 0.0, 1.0)


@inner
def _least_motion(boom: Vec3, outer: Vec3, slide: Vec3, weight: float, wanted: Vec3) -> Vec3:
    """The smallest joint speeds that give a tip velocity, by damped least squares."""
    xx = boom.x * boom.x + outer.x * outer.x + weight * slide.x * slide.x + _SINGULAR
    xz = boom.x * boom.z + outer.x * outer.z + weight * slide.x * slide.z
    zz = boom.z * boom.z + outer.z * outer.z + weight * slide.z * slide.z + _SINGULAR
    pull = Vec3(zz * wanted.x - xz * wanted.z, 0.0, xx * wanted.z - xz * wanted.x) * (1.0 / (xx * zz - xz * xz))
    return Vec3(dot(boom, pull), dot(outer, pull), weight * dot(slide, pull))


@inner
def _telescope_drift(crane: CraneRow, distance: float, effort: float) -> float:
    """While the tip moves, the telescope makes for an extension that suits the reach."""
    if crane.links.telescope == NONE:
        return 0.0
    link = crane.state.skeleton.links[crane.links.telescope]
    share = (distance / crane.full_reach - _TELESCOPE_OUT[0]) / (_TELESCOPE_OUT[1] - _TELESCOPE_OUT[0])
    preferred, most = link.lower + (link.upper - link.lower) * clamp(share, 0.0, 1.0), _TELESCOPE_DRIFT * link.top_speed
    return clamp(_TELESCOPE_RETURN * effort * (preferred - link.q), -most, most)


@inner
def _steer_tip(crane: CraneRow) -> None:
    """Move the tip level and plumb, in a straight line. At a joint's limit it slows rather than strays."""
    skeleton, own, valves = crane.state.skeleton, crane.links, crane.valves
    links, tip = skeleton.links, skeleton.bodies[skeleton.links[own.tip].body].position
    arm = tip - skeleton.bodies[links[own.boom].body].position
    outward = unit(across(arm, Z_AXIS), X_AXIS)
    boom, outer = _tip_motion(skeleton, own.boom, tip, outward), _tip_motion(skeleton, own.outer_boom, tip, outward)
    slide = _tip_motion(skeleton, own.telescope, tip, outward)
    wanted = Vec3(valves.reach, 0.0, valves.lift) * crane.tip_speed
    drift = _telescope_drift(crane, norm(arm), min(1.0, norm(wanted) / crane.tip_speed))
    speeds = _least_motion(boom, outer, slide, _TELESCOPE_WEIGHT, wanted - slide * drift) + Z_AXIS * drift
    sliding = speeds.z * _allowed(skeleton, own.telescope, speeds.z)
    speeds = _least_motion(boom, outer, slide, 0.0, wanted - slide * sliding) + Z_AXIS * sliding
    speeds *= min(_allowed(skeleton, own.boom, speeds.x), _allowed(skeleton, own.outer_boom, speeds.y))
    links[own.boom].speed, links[own.outer_boom].speed = speeds.x, speeds.y
    if own.telescope != NONE:
        links[own.telescope].speed = speeds.z
    links[own.slew].speed = valves.slew * min(links[own.slew].top_speed, crane.tip_speed / abs(dot(arm, outward)))


@entry
def actuate_crane(crane: CraneRow) -> None:
    skeleton, own, valves = crane.state.skeleton, crane.links, crane.valves
    _open_valves(crane)
    run_joint(skeleton, own.level, valves.level)
    run_joint(skeleton, own.slew, valves.slew)
    run_joint(skeleton, own.boom, valves.lift)
    run_joint(skeleton, own.outer_boom, valves.reach)
    run_joint(skeleton, own.telescope, valves.telescope)
    run_joint(skeleton, own.rotator, valves.rotator)
    if crane.tip_mode:
        _steer_tip(crane)


@inner
def _is_in_own_bunk(crane: CraneRow) -> bool:
    """What it presses on there is the machine itself, which it cannot jack up."""
    space, skeleton = crane.state.space, crane.state.skeleton
    tool = skeleton.bodies[skeleton.links[crane.links.rotator].body].position
    for index in range(len(space.bays)):
        if space.bays[index].body == crane.carrier.rear and is_in_bay(space, space.bays[index], tool):
            return True
    return False


@entry
def sense_crane(crane: CraneRow) -> None:
    pressure = ZERO
    for index in range(len(crane.bodies)):
        pressure += normal_force_on(crane.state.space, crane.bodies[index])
    crane.pressure += (pressure - crane.pressure) * min(1.0, crane.state.dt / _TOUCH_SMOOTHING)
    support = 0.0 if _is_in_own_bunk(crane) else force_on(crane.state, crane.bodies).z
    crane.carrier.prop += (support - crane.carrier.prop) * min(1.0, crane.state.dt / _PROP_SMOOTHING)


class Crane(VehiclePart):
    LEVERS = ("slew", "lift", "reach", "telescope", "rotator")
    SWITCHES: ClassVar[Mapping[str, bool]] = {"tip_mode": True}

    row: CraneRow

    def __init__(self, table: CraneTable, mount: Mount, dimensions: Dimensions, carrier: CarrierRow) -> None:
        assembly, roles = mount.assembly, mount.roles
        self.row = CraneRow(state=assembly.engine.state, carrier=carrier, tip_speed=table.tip_speed, tip_mode=True)
        self.row.full_reach, self.row.links.tip = dimensions.full_reach, assembly.indices[table.tip]
        self.row.links.set(**{role: mount.link(getattr(table, role)) for role in CraneLinks.FIELDS if role != "tip"})
        find_cab(self.row.cab, mount, table.level, table.boom)
        moved = [name for name, link in roles.links.items() if roles.is_below(link, table.boom)]
        self.row.bodies.fill([assembly.link(name).body for name in moved])

    @classmethod
    def check(cls, table: CraneTable, roles: Roles) -> None:
        if table.tip not in roles.links:
            raise roles.fault("crane.tip", f"no link is named {table.tip!r}. {choices(table.tip, roles.links)}")
        roles.claim("crane.level", table.level, "limits", "speed", axis=Y_AXIS)
        roles.claim("crane.slew", table.slew, "speed", axis=Z_AXIS)
        roles.claim("crane.outer_boom", table.outer_boom, "limits", "speed", axis=-Y_AXIS)
        roles.claim("crane.telescope", table.telescope, "limits", "speed", "prismatic")
        roles.claim("crane.boom", table.boom, "limits", "speed", axis=-Y_AXIS)
        roles.claim("crane.rotator", table.rotator, "speed", axis=Z_AXIS)
        order = [name for name in (table.level, table.slew, table.boom, table.outer_boom, table.telescope) if name]
        roles.require_carried("crane", pairwise([*order, table.rotator]))
        tip, hanger = roles.links[table.tip], roles.link_of(table.rotator)
        if not roles.is_below(tip, order[-1]) or (tip is not hanger and roles.is_below(tip, table.rotator)):
            raise roles.fault("crane.tip", f"link {table.tip!r} must lie between {order[-1]!r} and {table.rotator!r}")

    def actuators(self) -> Iterable[Hook]:
        return [actuate_crane.hook(self.row)]

    def sensors(self) -> Iterable[Hook]:
        return [sense_crane.hook(self.row)]

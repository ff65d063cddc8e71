"""The carrier: two frames that steer and roll against each other, on driven wheels."""

import math
from collections.abc import Iterable, Mapping
from typing import Annotated, ClassVar

from pydantic import Field

from worksite.dynamics.tables import State
from worksite.geometry.vectors import Y_AXIS, Z_AXIS, clamp
from worksite.kernel import NONE, Hook, Row, Table, entry, inner
from worksite.machines.dimensions import Dimensions
from worksite.machines.hydraulics.supply import metered
from worksite.machines.hydraulics.tables import HydraulicsRow
from worksite.machines.part import Mount, VehiclePart, normal_force_on, run_joint, towards, valve_after
from worksite.machines.roles import Roles
from worksite.machines.tyre_fitting import bogie_mate, fit_tyres
from worksite.machines.tyres import TyresRow, actuate_tyres, sense_tyres
from worksite.model.toml_tables import Name, NotNegative, Positive, Section

_ACCELERATION = 0.9  # m/s²
_OSCILLATION_DRAG = 0.04  # of its locking torque, while the machine rolls
_LOAD_SMOOTHING, _STRAIN_SMOOTHING = 0.25, 0.5  # s
_LIGHT_CORNER = 0.125  # of the load on all wheels: half a corner's even share, below which it lowers the margin
_GROUNDED = 0.5  # of the machine's weight. With less on its wheels it is falling, or propped on something else.
_PROPPED = 0.08  # of its weight, on the crane
_SLIPPING = 0.9  # of the torque at which the oscillation joint gives
_AT_STOP = 0.03  # rad from its limit, where the frames hold each other up
_TIPPED = math.cos(math.radians(55))


class CarrierTable(Section):
    steering: Name
    oscillation: Name | None = None
    wheels: Annotated[tuple[Name, ...], Field(min_length=4)]
    speed: Positive  # m/s
    power: Positive  # W
    brake_torque: Positive  # N·m at each wheel
    leakage: Annotated[NotNegative, Field(le=0.9)] = 0.0  # of its speed, that the transmission loses at full torque
    tyre_pressure: Annotated[Positive, Field(ge=5e4, le=1e6)] = 4e5  # Pa
    track_width: Annotated[Positive, Field(le=2.0)] | None = None  # m, of the tracks round its bogies


class Wheel(Row):
    link: int
    radius: float  # m
    left: float  # m from the centre line
    ahead: bool  # of the steering joint
    torque: float  # N·m, the most that its motor gives
    load: float  # N, smoothed


class CarrierRow(Row):
    state: State
    oil: HydraulicsRow
    wheels: Table[Wheel]
    tyres: TyresRow
    steering: int  # links
    oscillation: int  # or NONE
    rear: int  # bodies
    front: int
    half_wheelbase: float  # m
    axle_asymmetry: float  # the share of that by which the rear axle is further from the steering joint
    leakage: float
    top_speed: float  # m/s
    power: float  # W
    brake_torque: float  # N·m
    locking_torque: float  # N·m, of the oscillation joint
    weight: float  # N, of the whole machine

    drive: float  # At 0 the brakes go on once the machine has stopped.
    steer: float
    brake: bool

    driving: float  # how far the transmission
    steering_valve: float  # and this have followed their levers
    straining: float  # smoothed: the share of their motors' torque that the wheels are using
    prop: float  # N with which the ground holds up whatever is mounted on it
    tipping_margin: float  # 1 with the load centred, 0 when one side of either frame carries nothing
    has_tipped: bool  # at any time


@inner
def _turn_wheels(carrier: CarrierRow) -> None:
    """Each wheel runs at the speed of its place in the turn, and all share the engine's power."""
    links, speed = carrier.state.skeleton.links, carrier.driving * carrier.top_speed
    steering, speed = links[carrier.steering], speed * (1.0 - carrier.leakage * carrier.straining)
    widening, strain = carrier.axle_asymmetry * math.tan(0.5 * steering.q) ** 2, 0.0
    turning = speed * math.tan(0.5 * steering.q) / carrier.half_wheelbase
    stopped = speed == 0.0 and (carrier.brake or carrier.steering_valve == 0.0)
    oil, power = carrier.oil, min(carrier.power, carrier.oil.travel_allowance)
    oil.is_travelling, oil.travel = speed != 0.0, 0.0
    for index in range(len(carrier.wheels)):
        wheel = carrier.wheels[index]
        link, end = links[wheel.link], 1.0 if wheel.ahead else -1.0
        own, yaw_rate = speed * (1.0 + end * widening), turning + 0.5 * (end + carrier.axle_asymmetry) * steering.qd
        strain += link.effort * math.copysign(1.0, speed) / wheel.torque / len(carrier.wheels)
        oil.travel += max(link.effort * link.qd, 0.0) if link.effort * link.speed > 0.0 else 0.0
        link.seeks_target, link.speed = False, 0.0 if stopped else (own - yaw_rate * wheel.left) / wheel.radius
        driving = min(wheel.torque, power / len(carrier.wheels) / abs(link.qd))
        link.push = driving if link.speed > 0.0 else carrier.brake_torque
        link.pull = driving if link.speed < 0.0 else carrier.brake_torque
    carrier.straining += (clamp(strain, 0.0, 1.0) - carrier.straining) * min(1.0, carrier.state.dt / _STRAIN_SMOOTHING)


@entry
def actuate_carrier(carrier: CarrierRow) -> None:
    skeleton, dt = carrier.state.skeleton, carrier.state.dt
    gaining = towards(carrier.driving, carrier.drive, dt * _ACCELERATION / carrier.top_speed)
    carrier.driving = 0.0 if carrier.brake else gaining
    carrier.steering_valve = valve_after(carrier.steering_valve, metered(carrier.oil.spools, carrier.steer), dt)
    _turn_wheels(carrier)
    run_joint(skeleton, carrier.steering, carrier.steering_valve)
    if carrier.oscillation != NONE:
        lock = skeleton.links[carrier.oscillation]
        lock.seeks_target, lock.speed = False, 0.0
        lock.push = lock.pull = carrier.locking_torque * (1.0 if carrier.driving == 0.0 else _OSCILLATION_DRAG)


@inner
def _corner_load(carrier: CarrierRow, ahead: bool, left: bool) -> float:
    """N on one side of one frame. Infinite if it has no wheels there."""
    load, count = 0.0, 0
    for index in range(len(carrier.wheels)):
        wheel = carrier.wheels[index]
        if wheel.ahead == ahead and (wheel.left > 0.0) == left:
            load, count = load + wheel.load, count + 1
    return load if count > 0 else math.inf


@inner
def _frames_may_part(carrier: CarrierRow) -> bool:
    """Whether the crane is jacking a frame up, or the joint between the frames is giving way, short of its stops."""
    if carrier.prop > _PROPPED * carrier.weight:
        return True
    if carrier.oscillation == NONE:
        return False
    lock = carrier.state.skeleton.links[carrier.oscillation]
    return abs(lock.effort) > _SLIPPING * lock.push and lock.lower + _AT_STOP < lock.q < lock.upper - _AT_STOP


@inner
def _weigh_wheels(carrier: CarrierRow) -> None:
    """The frames can roll apart, so one may be going over while the other keeps the whole in balance."""
    state, total, left, ahead = carrier.state, 0.0, 0.0, 0.0
    for index in range(len(carrier.wheels)):
        wheel = carrier.wheels[index]
        load = max(normal_force_on(state.space, state.skeleton.links[wheel.link].body).z, 0.0)
        wheel.load += (load - wheel.load) * min(1.0, state.dt / _LOAD_SMOOTHING)
        total += wheel.load
        left += wheel.load if wheel.left > 0.0 else 0.0
        ahead += wheel.load if wheel.ahead else 0.0
    least = 2.0 * min(left, total - left, ahead, total - ahead)
    if _frames_may_part(carrier):
        front = min(_corner_load(carrier, True, True), _corner_load(carrier, True, False))
        rear = min(_corner_load(carrier, False, True), _corner_load(carrier, False, False))
        least = min(least, min(front, rear) / _LIGHT_CORNER)
    carrier.tipping_margin = least / max(total, _GROUNDED * carrier.weight)


@entry
def sense_carrier(carrier: CarrierRow) -> None:
    bodies = carrier.state.skeleton.bodies
    _weigh_wheels(carrier)
    carrier.has_tipped |= min(bodies[carrier.rear].rotation.z.z, bodies[carrier.front].rotation.z.z) < _TIPPED


class Carrier(VehiclePart):
    LEVERS = ("drive", "steer")
    SWITCHES: ClassVar[Mapping[str, bool]] = {"brake": False}

    row: CarrierRow

    def __init__(self, table: CarrierTable, mount: Mount, dimensions: Dimensions) -> None:
        engine, roles = mount.assembly.engine, mount.roles
        self.row = row = CarrierRow(
            state=engine.state, oil=mount.oil, rear=mount.assembly.bodies()[0], tipping_margin=1.0
        )
        row.set(steering=mount.link(table.steering), front=mount.body(table.steering))
        row.set(top_speed=table.speed, power=table.power, brake_torque=table.brake_torque)
        row.set(half_wheelbase=dimensions.half_wheelbase, weight=dimensions.mass * -engine.skeleton.gravity.z)
        row.axle_asymmetry = (dimensions.rear_arm - dimensions.front_arm) / (2 * dimensions.half_wheelbase)
        row.tyres = fit_tyres(mount, dimensions, table.tyre_pressure, table.track_width)
        row.leakage = table.leakage
        row.oscillation = mount.link(table.oscillation)
        if table.oscillation is not None:
            row.locking_torque = roles.link_of(table.oscillation).joint.effort
        for name, place in dimensions.wheels.items():
            wheel = row.wheels.add().set(link=mount.link(name), left=place.y, ahead=dimensions.ahead[name])
            wheel.set(radius=roles.radius_of(name), torque=roles.link_of(name).joint.effort)
            wheel.load = row.weight / len(dimensions.wheels)

    @classmethod
    def check(cls, table: CarrierTable, roles: Roles) -> None:
        roles.claim("carrier.steering", table.steering, "limits", "speed", axis=Z_AXIS)
        roles.claim("carrier.oscillation", table.oscillation)
        for name in table.wheels:
            roles.claim("carrier.wheels", name, "round", axis=Y_AXIS)
        if len({roles.is_below(roles.link_of(name), table.steering) for name in table.wheels}) < 2:
            raise roles.fault("carrier.wheels", "there must be wheels both ahead of the steering joint and behind it")
        if table.track_width and not any(bogie_mate(roles, name, table.wheels) for name in table.wheels):
            raise roles.fault("carrier.track_width", "tracks need a bogie: two wheels, one behind the other, on a link")

    def actuators(self) -> Iterable[Hook]:
        return [actuate_carrier.hook(self.row), actuate_tyres.hook(self.row.tyres)]

    def sensors(self) -> Iterable[Hook]:
        return [sense_carrier.hook(self.row), sense_tyres.hook(self.row.tyres)]

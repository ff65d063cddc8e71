"""From levers to drive speeds, at every step: the transmission, the crane's valves and boom-tip control."""

import math

from worksite.collision.tables import Space
from worksite.geometry.vectors import X_AXIS, Z_AXIS, ZERO, Vec3, clamp, cross, dot, norm, unit
from worksite.kernel import Row, Table, entry, inner
from worksite.model.tables import NONE, REVOLUTE, Skeleton

_ACCELERATION = 0.9  # m/s², of the carrier
_VALVE_TIME = 0.3  # s from shut to fully open
_OSCILLATION_DRAG = 0.04  # of its locking torque, while the machine rolls
_LOAD_SMOOTHING = 0.25  # s
_LIGHT_CORNER = 0.125  # of the load on all wheels: half a corner's even share, below which it lowers the margin
_GROUNDED = 0.5  # of the machine's weight. With less on its wheels it is falling, or propped on something else.
_PROPPED = 0.05  # of its weight, on the crane
_SLIPPING = 0.9  # of the torque at which the oscillation joint gives
_TOUCH_SMOOTHING = 0.06  # s
_SINGULAR = 0.02  # m²: damps boom-tip control near a straight arm
_TELESCOPE_WEIGHT = 2.0  # m²: how readily it moves, against a boom of this squared length
_TELESCOPE_OUT = (0.45, 0.95)  # shares of the full reach, between which it prefers to extend
_TELESCOPE_DRIFT = 0.5  # of its top speed, for getting there
_TELESCOPE_RETURN = 1.5  # 1/s towards its preferred extension, with the levers at full
_JAW_RELIEF = 1.5  # times the force that stalls a jaw, above which it gives way
_LIMIT_TIME = 0.25  # s in which a joint may cover what is left to its limit


class Wheel(Row):
    link: int
    radius: float  # m
    left: float  # m from the centre line
    ahead: bool  # of the steering joint
    torque: float  # N·m, the most that its motor gives
    load: float  # N, smoothed


class Levers(Row):
    drive: float
    steer: float
    slew: float
    lift: float
    reach: float
    telescope: float
    level: float
    rotator: float


class Drives(Row):
    skeleton: Skeleton
    space: Space
    wheels: Table[Wheel]
    crane_bodies: Table[int]  # the booms and the head
    jaws: Table[int]  # links
    steering: int  # links; NONE where the machine has none
    oscillation: int
    level: int
    slew: int
    boom: int
    outer_boom: int
    telescope: int
    tip: int
    rotator: int
    half_wheelbase: float  # m
    top_speed: float  # m/s
    power: float  # W
    brake_torque: float  # N·m
    locking_torque: float  # N·m, of the oscillation joint
    weight: float  # N
    jaw_force: float  # N, at which a jaw stalls
    tip_speed: float  # m/s
    full_reach: float  # m from the boom's pivot

    asked: Levers
    opened: Levers  # how far the valves have got
    brake: bool
    tip_mode: bool
    tipping_margin: float  # 1 with the load centred, 0 when one side of either frame carries nothing
    crane_pressure: Vec3  # N, smoothed: how hard things press on the booms and the head


@inner
def _towards(value: float, target: float, most: float) -> float:
    return value + clamp(target - value, -most, most)


@inner
def _open_valves(drives: Drives, dt: float) -> None:
    asked, opened, most = drives.asked, drives.opened, dt / _VALVE_TIME
    opened.drive = 0.0 if drives.brake else _towards(opened.drive, asked.drive, dt * _ACCELERATION / drives.top_speed)
    opened.steer = _towards(opened.steer, asked.steer, most)
    opened.slew = _towards(opened.slew, asked.slew, most)
    opened.lift = _towards(opened.lift, asked.lift, most)
    opened.reach = _towards(opened.reach, asked.reach, most)
    opened.telescope = _towards(opened.telescope, asked.telescope, most)
    opened.level = _towards(opened.level, asked.level, most)
    opened.rotator = _towards(opened.rotator, asked.rotator, most)


@inner
def _run(drives: Drives, index: int, lever: float) -> None:
    if index != NONE:
        link = drives.skeleton.links[index]
        link.seeks_target, link.speed = False, lever * link.top_speed


@inner
def _turn_wheels(drives: Drives) -> None:
    """Each wheel runs at the speed of its place in the turn, and all share the engine's power."""
    links, speed = drives.skeleton.links, drives.opened.drive * drives.top_speed
    steering = links[drives.steering]
    turning = speed * math.tan(0.5 * steering.q) / drives.half_wheelbase
    stopped = speed == 0.0 and (drives.brake or drives.opened.steer == 0.0)
    for index in range(len(drives.wheels)):
        wheel = drives.wheels[index]
        link, yaw_rate = links[wheel.link], turning + (0.5 if wheel.ahead else -0.5) * steering.qd
        link.seeks_target, link.speed = False, 0.0 if stopped else (speed - yaw_rate * wheel.left) / wheel.radius
        driving = min(wheel.torque, drives.power / len(drives.wheels) / abs(link.qd))
        link.push = driving if link.speed > 0.0 else drives.brake_torque
        link.pull = driving if link.speed < 0.0 else drives.brake_torque
    if drives.oscillation != NONE:
        lock = links[drives.oscillation]
        lock.seeks_target, lock.speed = False, 0.0
        lock.push = lock.pull = drives.locking_torque * (1.0 if speed == 0.0 else _OSCILLATION_DRAG)


@inner
def _tip_motion(drives: Drives, index: int, tip: Vec3, outward: Vec3) -> Vec3:
    """How the tip moves outward (x) and up (z) for unit speed of a joint."""
    if index == NONE:
        return ZERO
    link = drives.skeleton.links[index]
    body = drives.skeleton.bodies[link.body]
    axis = body.rotation @ link.axis
    motion = cross(axis, tip - body.position) if link.joint == REVOLUTE else axis
    return Vec3(dot(motion, outward), 0.0, motion.z)


@inner
def _allowed(drives: Drives, index: int, speed: float) -> float:
    """The share of a speed that a joint's limits allow it."""
    if index == NONE or speed == 0.0:
        return 1.0
    link = drives.skeleton.links[index]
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
def _telescope_drift(drives: Drives, distance: float, effort: float) -> float:
    """While the tip moves, the telescope makes for an extension that suits the reach."""
    if drives.telescope == NONE:
        return 0.0
    link = drives.skeleton.links[drives.telescope]
    share = (distance / drives.full_reach - _TELESCOPE_OUT[0]) / (_TELESCOPE_OUT[1] - _TELESCOPE_OUT[0])
    preferred, most = link.lower + (link.upper - link.lower) * clamp(share, 0.0, 1.0), _TELESCOPE_DRIFT * link.top_speed
    return clamp(_TELESCOPE_RETURN * effort * (preferred - link.q), -most, most)


@inner
def _steer_tip(drives: Drives) -> None:
    """Move the tip level and plumb, in a straight line. At a joint's limit it slows rather than strays."""
    links, bodies, opened = drives.skeleton.links, drives.skeleton.bodies, drives.opened
    tip = bodies[links[drives.tip].body].position
    arm = tip - bodies[links[drives.boom].body].position
    outward = unit(arm - Z_AXIS * arm.z, X_AXIS)
    boom, outer = _tip_motion(drives, drives.boom, tip, outward), _tip_motion(drives, drives.outer_boom, tip, outward)
    slide = _tip_motion(drives, drives.telescope, tip, outward)
    wanted = Vec3(opened.reach, 0.0, opened.lift) * drives.tip_speed
    drift = _telescope_drift(drives, norm(arm), min(1.0, norm(wanted) / drives.tip_speed))
    speeds = _least_motion(boom, outer, slide, _TELESCOPE_WEIGHT, wanted - slide * drift) + Z_AXIS * drift
    sliding = speeds.z * _allowed(drives, drives.telescope, speeds.z)
    speeds = _least_motion(boom, outer, slide, 0.0, wanted - slide * sliding) + Z_AXIS * sliding
    speeds *= min(_allowed(drives, drives.boom, speeds.x), _allowed(drives, drives.outer_boom, speeds.y))
    links[drives.boom].speed, links[drives.outer_boom].speed = speeds.x, speeds.y
    if drives.telescope != NONE:
        links[drives.telescope].speed = speeds.z
    slew = links[drives.slew]
    slew.speed = opened.slew * min(slew.top_speed, drives.tip_speed / abs(dot(arm, outward)))


@inner
def _pressure_on(space: Space, body: int) -> Vec3:
    """The sum of the normal forces on a body in the last step, N."""
    impulse = ZERO
    for index in range(len(space.pairs)):
        pair = space.pairs[index]
        if pair.body_a == body or pair.body_b == body:
            for place in range(pair.first, pair.first + pair.count):
                point = space.points[place]
                impulse += point.normal * (point.impulse if pair.body_a == body else -point.impulse)
    return impulse * (1.0 / space.dt)


@inner
def _feel_crane(drives: Drives, dt: float) -> None:
    pressure = ZERO
    for index in range(len(drives.crane_bodies)):
        pressure += _pressure_on(drives.space, drives.crane_bodies[index])
    drives.crane_pressure += (pressure - drives.crane_pressure) * min(1.0, dt / _TOUCH_SMOOTHING)


@inner
def _corner_load(drives: Drives, ahead: bool, left: bool) -> float:
    """N on one side of one frame. Infinite if it has no wheels there."""
    load, count = 0.0, 0
    for index in range(len(drives.wheels)):
        wheel = drives.wheels[index]
        if wheel.ahead == ahead and (wheel.left > 0.0) == left:
            load, count = load + wheel.load, count + 1
    return load if count > 0 else math.inf


@inner
def _frames_may_part(drives: Drives) -> bool:
    """Whether the crane is jacking a frame up, or the joint between the frames is giving way."""
    if drives.crane_pressure.z > _PROPPED * drives.weight:
        return True
    if drives.oscillation == NONE:
        return False
    lock = drives.skeleton.links[drives.oscillation]
    return abs(lock.effort) > _SLIPPING * lock.push


@inner
def _weigh_wheels(drives: Drives, dt: float) -> None:
    """The frames can roll apart, so one may be going over while the other keeps the whole in balance."""
    total = left = ahead = 0.0
    for index in range(len(drives.wheels)):
        wheel = drives.wheels[index]
        load = max(_pressure_on(drives.space, drives.skeleton.links[wheel.link].body).z, 0.0)
        wheel.load += (load - wheel.load) * min(1.0, dt / _LOAD_SMOOTHING)
        total += wheel.load
        left += wheel.load if wheel.left > 0.0 else 0.0
        ahead += wheel.load if wheel.ahead else 0.0
    least = 2.0 * min(left, total - left, ahead, total - ahead)
    if _frames_may_part(drives):
        front = min(_corner_load(drives, True, True), _corner_load(drives, True, False))
        rear = min(_corner_load(drives, False, True), _corner_load(drives, False, False))
        least = min(least, min(front, rear) / _LIGHT_CORNER)
    drives.tipping_margin = least / max(total, _GROUNDED * drives.weight)


@inner
def _torque_on(space: Space, body: int, axis: Vec3) -> float:
    """Of the normal forces in the last step, about an axis through the body's origin, N·m."""
    impulse = 0.0
    for index in range(len(space.pairs)):
        pair = space.pairs[index]
        if pair.body_a == body or pair.body_b == body:
            for place in range(pair.first, pair.first + pair.count):
                point = space.points[place]
                lever = dot(cross(point.position - space.bodies[body].position, point.normal), axis)
                impulse += lever * (point.impulse if pair.body_a == body else -point.impulse)
    return impulse / space.dt


@inner
def _relieve_jaw(drives: Drives, index: int) -> None:
    """A jaw is kinematic, and would crush whatever it meets. So it stalls against a great load, and then gives way."""
    link = drives.skeleton.links[index]
    load, link.seeks_target = norm(_pressure_on(drives.space, link.body)) / drives.jaw_force, True
    if load > 1.0:
        torque = _torque_on(drives.space, link.body, drives.skeleton.bodies[link.body].rotation @ link.axis)
        link.seeks_target = torque * (link.target - link.q) > 0.0
        link.speed = math.copysign(link.top_speed * clamp(load / _JAW_RELIEF - 1.0, 0.0, 1.0), torque)


@entry
def work_drives(drives: Drives) -> None:
    opened, dt = drives.opened, drives.space.dt
    _weigh_wheels(drives, dt)
    _feel_crane(drives, dt)
    for index in range(len(drives.jaws)):
        _relieve_jaw(drives, drives.jaws[index])
    _open_valves(drives, dt)
    _turn_wheels(drives)
    _run(drives, drives.steering, opened.steer)
    _run(drives, drives.level, opened.level)
    _run(drives, drives.slew, opened.slew)
    _run(drives, drives.boom, opened.lift)
    _run(drives, drives.outer_boom, opened.reach)
    _run(drives, drives.telescope, opened.telescope)
    _run(drives, drives.rotator, opened.rotator)
    if drives.tip_mode:
        _steer_tip(drives)

"""Footsteps. A planted foot stays where it is, and a swinging one heads for where the body is about to be.

Sizes are those of a person 1.75 m tall, and are multiplied by `scale`.
"""

import math

from worksite.geometry.rotations import rotation_about
from worksite.geometry.vectors import X_AXIS, Y_AXIS, Z_AXIS, Mat3, Vec3, clamp, compose
from worksite.kernel import Row, Table, inner
from worksite.navigation.plane import along, facing, left_of, span, swing
from worksite.people.floor import Floor, height_at
from worksite.people.tables import TINY, Agent
from worksite.units import SECONDS_PER_MINUTE

TOE = Vec3(0.18, 0.0, -0.08)  # m: the tip of the sole, from the ankle
WALK_RATIO = 0.66 / 119  # m of step for each step a minute
ONE_STRIDE = 120.0  # steps a minute, for each stride a second
RUNNING = 2.0  # m/s
_INTO_RUNNING = 1 / 3  # m/s round that, over which a walk becomes a run
_SLOWEST = 85.0  # steps a minute
_LEAST_CADENCE = 0.5 * _SLOWEST  # whatever a person's own tempo
_RUNNING_RISE = 24.4  # steps a minute for each m/s: a stride is then 2.1 m at 3 m/s
_FASTEST = 230.0  # steps a minute
_WALKING_DUTY, _RUNNING_DUTY = 0.6, 0.35  # of a stride, on the ground
_LONGEST_STANCE = 0.9  # m that the body passes over a planted foot
_AHEAD = 0.36  # of that, at which it lands
_TRACK = 0.085  # m each side
_SOLE = 0.25  # m
_STEEPEST_SOLE = 0.65  # rad
_HEEL_FROM, _HEEL_RISE, _HIGHEST_HEEL = 0.15, 2.4, 0.95  # m behind the body, rad/m and rad
_WALKING_LIFT, _RUNNING_LIFT = 0.05, 0.24  # m
_MISPLACED, _TWISTED = 0.06, 0.35  # m and rad at which a standing person moves a foot
_LEFT_BEHIND, _OVERTWISTED = 0.64, 0.9  # m and rad at which the next step comes sooner
_STILL = 0.05  # m/s
_HURRIED = 0.3  # of the usual time
_EARLY_LIFT = 0.75  # a power of the swing, by which the foot is highest before half way


class Foot(Row):
    toe: Vec3  # m
    yaw: float  # rad
    pitch: float  # rad, of the ground under it, as is
    roll: float
    heel: float  # rad by which it is raised about the toe
    swing_phase: float  # of its swing; 1 when it is planted
    base: float  # m: the toe's height without its lift


class Gait(Row):
    """One person's walk cycle, and what the arms are doing."""

    scale: float
    tempo: float  # its cadence, over that which is natural
    phase: float  # of the step; at 1 the next foot may lift
    next: int  # 0 for the left
    running: float  # from 0 to 1
    hips: float  # m, their height
    grasp: Vec3  # m: where the right hand reaches,
    reaching: float  # and how far it has got, from 0 to 1
    has_load: bool


@inner
def natural_cadence(speed: float, scale: float) -> float:
    """Steps a minute."""
    walking = math.sqrt(SECONDS_PER_MINUTE * min(speed, RUNNING) / (WALK_RATIO * scale))
    return clamp(walking + _RUNNING_RISE * max(speed - RUNNING, 0.0), _SLOWEST, _FASTEST)


@inner
def foot_rotation(foot: Foot) -> Mat3:
    tilt = compose(rotation_about(Y_AXIS, foot.pitch + foot.heel), rotation_about(X_AXIS, foot.roll))
    return compose(rotation_about(Z_AXIS, foot.yaw), tilt)


@inner
def toe_place(agent: Agent, gait: Gait, side: int) -> Vec3:
    """Where a foot's toe belongs when the person stands."""
    ahead = facing(agent.heading)
    return agent.position + (ahead * TOE.x + left_of(ahead) * (_TRACK * (1 - 2 * side))) * gait.scale


@inner
def _lie_on_ground(foot: Foot, floor: Floor, toe: Vec3, share: float) -> None:
    """Move a foot this share of the way to the height and tilt of the ground at `toe`."""
    ahead, height = facing(foot.yaw), height_at(floor, toe)
    fall = height_at(floor, toe - ahead * _SOLE) - height
    middle, aside = toe - ahead * (0.5 * _SOLE), left_of(ahead) * _TRACK
    bank = height_at(floor, middle + aside) - height_at(floor, middle - aside)
    foot.base += (height - foot.base) * share
    foot.pitch += (clamp(math.atan(fall / _SOLE), -_STEEPEST_SOLE, _STEEPEST_SOLE) - foot.pitch) * share
    foot.roll += (clamp(math.atan(0.5 * bank / _TRACK), -_STEEPEST_SOLE, _STEEPEST_SOLE) - foot.roll) * share


@inner
def _eased(share: float) -> float:
    return share * share * (3.0 - 2.0 * share)


@inner
def _swing_foot(foot: Foot, agent: Agent, gait: Gait, floor: Floor, target: Vec3, swing_phase: float) -> None:
    share = (
        (_eased(swing_phase) - _eased(foot.swing_phase)) / max(1.0 - _eased(foot.swing_phase), TINY)
        if swing_phase < 1.0
        else 1.0
    )
    toe = foot.toe + (target - foot.toe) * share
    foot.yaw += swing(foot.yaw, agent.heading) * share
    foot.heel *= 1.0 - share
    _lie_on_ground(foot, floor, target, share)
    lift = (_WALKING_LIFT + (_RUNNING_LIFT - _WALKING_LIFT) * gait.running) * math.sin(
        math.pi * swing_phase**_EARLY_LIFT
    )
    foot.toe = Vec3(toe.x, toe.y, max(foot.base + lift * gait.scale, height_at(floor, toe)))
    foot.swing_phase = swing_phase


@inner
def _wants_to_step(agent: Agent, gait: Gait, foot: Foot, side: int, distance: float, twist: float) -> bool:
    is_twisted = abs(swing(foot.yaw, agent.heading)) > twist
    return is_twisted or span(foot.toe - toe_place(agent, gait, side)) > distance * gait.scale


@inner
def _advance_phase(agent: Agent, gait: Gait, feet: Table[Foot], first: int, steps: float) -> None:
    """Lift the next foot when its time has come."""
    gait.phase += steps
    foot, other = feet[first + gait.next], feet[first + 1 - gait.next]
    if gait.phase >= 1.0 and foot.swing_phase >= 1.0:
        if span(agent.velocity) > _STILL or _wants_to_step(agent, gait, foot, gait.next, _MISPLACED, _TWISTED):
            foot.swing_phase, gait.phase = 0.0, min(gait.phase - 1.0, steps)
        else:
            gait.phase = 1.0
        gait.next = 1 - gait.next if foot.swing_phase == 0.0 or other.swing_phase >= 1.0 else gait.next


@inner
def step_feet(agent: Agent, gait: Gait, feet: Table[Foot], first: int, floor: Floor, dt: float) -> None:
    speed = span(agent.velocity)
    gait.running = clamp((speed - RUNNING) / _INTO_RUNNING + 0.5, 0.0, 1.0)
    period = ONE_STRIDE / max(natural_cadence(speed, gait.scale) * gait.tempo, _LEAST_CADENCE)
    duty = _WALKING_DUTY + (_RUNNING_DUTY - _WALKING_DUTY) * gait.running
    duty = min(duty, _LONGEST_STANCE * gait.scale / max(speed * period, TINY))
    waiting = feet[first + gait.next]
    if waiting.swing_phase >= 1.0 and _wants_to_step(agent, gait, waiting, gait.next, _LEFT_BEHIND, _OVERTWISTED):
        period *= _HURRIED
    _advance_phase(agent, gait, feet, first, 2.0 * dt / period)
    for side in range(2):
        foot, home = feet[first + side], toe_place(agent, gait, side)
        if foot.swing_phase < 1.0:
            swing_phase = min(foot.swing_phase + dt / (period * (1.0 - duty)), 1.0)
            lead = period * ((1.0 - swing_phase) * (1.0 - duty) + _AHEAD * duty)
            _swing_foot(foot, agent, gait, floor, home + agent.velocity * lead, swing_phase)
        else:
            behind = along(home - foot.toe, facing(foot.yaw)) / gait.scale
            foot.heel = clamp((behind - _HEEL_FROM) * _HEEL_RISE, 0.0, _HIGHEST_HEEL)


@inner
def plant_feet(agent: Agent, gait: Gait, feet: Table[Foot], first: int, floor: Floor) -> None:
    gait.phase, gait.hips = 1.0, math.inf
    for side in range(2):
        _swing_foot(feet[first + side], agent, gait, floor, toe_place(agent, gait, side), 1.0)

"""One step of a crowd: everyone chooses a velocity from the same picture, and then everyone moves."""

import math

from worksite.geometry.vectors import ZERO, Vec3, clamp
from worksite.kernel import entry, inner
from worksite.navigation.plane import at_most, facing, span, swing
from worksite.navigation.tables import Graph, Walls
from worksite.people.avoidance import Steering, avoid_movers, avoid_people, best_opening
from worksite.people.limits import TOP_SPEED_RATIO, avoid_walls, is_touching, within_limits
from worksite.people.tables import ABSENT, AT_REST, SEEKING, TINY, TRACKING, Agent, Crowd
from worksite.people.wayfinding import way_ahead
from worksite.people.wedging import PRECEDENCE, note_wedging

ACCELERATION = 3.0  # m/s², at most, except in stopping short of a contact
TURN_RATE = 4.0  # rad/s
_BRAKING = 1.2  # m/s², for its goal
_SETTLING_TIME = 0.25  # s
_WIDEST_SIDESTEP = 0.8  # of its speed
_RETREAT = 0.6  # m/s
_RETREAT_BOLDNESS = 2.0  # times the speed that the gaps would otherwise allow
_TIE_BREAK = 1e-7  # m
_NEARLY_THERE = 1.5  # m
_SHUFFLE = 0.25  # m/s below which it hardly turns to face where it goes
_RETREAT_PUSH = 0.5  # of its neighbours' push, that it heeds while giving way
_OBEYING = -1.0  # m: the priority of one who is commanded, which is stronger than any
_WELL_WITHIN = 0.5  # of the distance that counts as near its goal, where it means to stop


@inner
def _preferred_speed(agent: Agent, left: float) -> float:
    if agent.lost or agent.crowded_out or (agent.arrived and left <= agent.near):
        return 0.0
    if agent.passes_through:
        return agent.speed
    left = max(left - max(agent.standoff, _WELL_WITHIN * agent.near), 0.0)
    return min(agent.speed, math.sqrt(2.0 * _BRAKING * left), left / _SETTLING_TIME)


@inner
def _among_people(crowd: Crowd, agent: Agent, preferred: Vec3, steering: Steering, from_walls: Vec3) -> Vec3:
    gives_way, pace = span(steering.retreat) > 0.0, span(preferred)
    if gives_way:
        wanted, pace = (
            steering.retreat * _RETREAT + steering.push * _RETREAT_PUSH + from_walls,
            min(_RETREAT, agent.speed),
        )
    elif agent.wedged < 0.0:
        wanted, gives_way, pace = facing(agent.way_out), True, min(_RETREAT, agent.speed)
    elif pace > 0.0:
        calm = min(pace / agent.speed, 1.0)
        wanted = preferred + at_most(steering.sidestep, _WIDEST_SIDESTEP * pace) + (steering.push + from_walls) * calm
    else:
        return ZERO
    direction = wanted * (1.0 / max(span(wanted), TINY))
    if gives_way:
        agent.desired_direction = direction
        return best_opening(crowd, direction, pace / _RETREAT_BOLDNESS) * _RETREAT_BOLDNESS
    if not agent.arrived:
        agent.desired_direction = preferred * (1.0 / pace)
    return best_opening(crowd, direction, pace)


@inner
def _seek(crowd: Crowd, index: int, graph: Graph, walls: Walls) -> Vec3:
    agent = crowd.agents[index]
    direction, left = way_ahead(crowd, index, graph, walls)
    agent.arrived = agent.arrived or left <= agent.near
    agent.priority, agent.desired_direction = (
        AT_REST if agent.arrived or agent.lost else left + _TIE_BREAK * index,
        ZERO,
    )
    if agent.precedence > 0.0 and agent.priority < AT_REST:
        agent.priority *= PRECEDENCE
    preferred = direction * _preferred_speed(agent, left)
    steering = avoid_people(crowd, index, preferred)
    velocity = _among_people(crowd, agent, preferred, steering, avoid_walls(crowd, agent, walls))
    agent.is_yielding = span(steering.retreat) > 0.0
    agent.is_pressed = span(agent.desired_direction) > 0.0 and is_touching(crowd)
    dodge = avoid_movers(crowd, agent, velocity, left)
    if span(dodge) > 0.0 and (agent.arrived or left < _NEARLY_THERE):
        return avoid_movers(crowd, agent, ZERO, 0.0)  # It cannot get past, so it stands clear until the mover has.
    return velocity + dodge


@inner
def _obey(crowd: Crowd, index: int, walls: Walls) -> Vec3:
    agent = crowd.agents[index]
    agent.priority, agent.desired_direction = _OBEYING, agent.command * (1.0 / max(span(agent.command), TINY))
    avoid_people(crowd, index, agent.command)
    avoid_movers(crowd, agent, ZERO, 0.0)
    if agent.mode != TRACKING:
        avoid_walls(crowd, agent, walls)
    return agent.command


@entry
def choose_velocities(crowd: Crowd, group: int, graph: Graph, walls: Walls) -> None:
    """`graph` is grown by the group's radius, and `walls` are not."""
    for index in range(len(crowd.agents)):
        agent = crowd.agents[index]
        if agent.group == group and agent.mode != ABSENT:
            crowd.neighbours.resize(0)
            crowd.limits.resize(0)
            wanted = _seek(crowd, index, graph, walls) if agent.mode == SEEKING else _obey(crowd, index, walls)
            if agent.mode != TRACKING:
                change = at_most(wanted, TOP_SPEED_RATIO * agent.speed) - agent.velocity
                wanted = agent.velocity + at_most(change, ACCELERATION * crowd.dt)
            agent.planned = within_limits(crowd, wanted)


@inner
def _turn(agent: Agent, dt: float) -> None:
    speed, most = span(agent.velocity), TURN_RATE * dt
    if agent.faces:
        agent.heading += clamp(swing(agent.heading, agent.bearing), -most, most)
    elif speed > 0.0:
        most *= min(speed / _SHUFFLE, 1.0) ** 2
        agent.heading += clamp(swing(agent.heading, math.atan2(agent.velocity.y, agent.velocity.x)), -most, most)


@entry
def move_agents(crowd: Crowd) -> None:
    for index in range(len(crowd.agents)):
        agent = crowd.agents[index]
        if agent.arrived and agent.leaves:
            agent.mode = ABSENT
        if agent.mode != ABSENT:
            agent.velocity = agent.planned
            agent.position += agent.velocity * crowd.dt
            agent.review -= crowd.dt
            _turn(agent, crowd.dt)
            note_wedging(agent, index, crowd.dt)

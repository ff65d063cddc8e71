"""One step of a crowd: everyone chooses a velocity from the same picture, and then everyone moves."""

import math

from worksite.geometry.vectors import ZERO, Vec3, clamp
from worksite.kernel import entry, inner
from worksite.navigation.plane import at_most, facing, span, swing
from worksite.navigation.tables import Graph, Walls
from worksite.people.avoidance import Urges, best_opening, heed_movers, heed_people
from worksite.people.limits import HASTE, heed_walls, is_touching, within_limits
from worksite.people.tables import ABSENT, AT_REST, CARRIED, SEEKING, TINY, Agent, Crowd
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
_OBEYING = -1.0  # m: the claim of one who is commanded, which is stronger than any
_WELL_WITHIN = 0.5  # of the distance that counts as near its goal, where it means to stop


@inner
def _liked_speed(agent: Agent, left: float) -> float:
    if agent.lost or agent.crowded_out or (agent.arrived and left <= agent.near):
        return 0.0
    if agent.hurries:
        return agent.speed
    left = max(left - max(agent.short, _WELL_WITHIN * agent.near), 0.0)
    return min(agent.speed, math.sqrt(2.0 * _BRAKING * left), left / _SETTLING_TIME)


@inner
def _among_people(crowd: Crowd, agent: Agent, liked: Vec3, urges: Urges, from_walls: Vec3) -> Vec3:
    gives_way, pace = span(urges.retreat) > 0.0, span(liked)
    if gives_way:
        wanted, pace = urges.retreat * _RETREAT + urges.push * _RETREAT_PUSH + from_walls, min(_RETREAT, agent.speed)
    elif agent.wedged < 0.0:
        wanted, gives_way, pace = facing(agent.way_out), True, min(_RETREAT, agent.speed)
    elif pace > 0.0:
        calm = min(pace / agent.speed, 1.0)
        wanted = liked + at_most(urges.sidestep, _WIDEST_SIDESTEP * pace) + (urges.push + from_walls) * calm
    else:
        return ZERO
    direction = wanted * (1.0 / max(span(wanted), TINY))
    if gives_way:
        agent.wish = direction
        return best_opening(crowd, direction, pace / _RETREAT_BOLDNESS) * _RETREAT_BOLDNESS
    if not agent.arrived:
        agent.wish = liked * (1.0 / pace)
    return best_opening(crowd, direction, pace)


@inner
def _seek(crowd: Crowd, index: int, graph: Graph, walls: Walls) -> Vec3:
    agent = crowd.agents[index]
    direction, left = way_ahead(crowd, index, graph, walls)
    agent.arrived = agent.arrived or left <= agent.near
    agent.claim, agent.wish = AT_REST if agent.arrived or agent.lost else left + _TIE_BREAK * index, ZERO
    if agent.precedence > 0.0 and agent.claim < AT_REST:
        agent.claim *= PRECEDENCE
    liked = direction * _liked_speed(agent, left)
    urges = heed_people(crowd, index, liked)
    velocity = _among_people(crowd, agent, liked, urges, heed_walls(crowd, agent, walls))
    agent.is_yielding = span(urges.retreat) > 0.0
    agent.is_pressed = span(agent.wish) > 0.0 and is_touching(crowd)
    dodge = heed_movers(crowd, agent, velocity, left)
    if span(dodge) > 0.0 and (agent.arrived or left < _NEARLY_THERE):
        return heed_movers(crowd, agent, ZERO, 0.0)  # It cannot get past, so it stands clear until the mover has.
    return velocity + dodge


@inner
def _obey(crowd: Crowd, index: int, walls: Walls) -> Vec3:
    agent = crowd.agents[index]
    agent.claim, agent.wish = _OBEYING, agent.command * (1.0 / max(span(agent.command), TINY))
    heed_people(crowd, index, agent.command)
    heed_movers(crowd, agent, ZERO, 0.0)
    if agent.mode != CARRIED:
        heed_walls(crowd, agent, walls)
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
            if agent.mode != CARRIED:
                change = at_most(wanted, HASTE * agent.speed) - agent.velocity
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

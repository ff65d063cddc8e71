"""The rollers, which pull carried stems by friction, and the knives, which hold them back at each whorl."""

import math

from worksite.forest.tables import mass_of
from worksite.geometry.vectors import clamp
from worksite.kernel import NONE, inner
from worksite.machines.harvester_head.tables import HeadRow, Hold, height_at_saw, knives_above_saw
from worksite.machines.hydraulics.supply import ask_motor, ask_oil
from worksite.machines.part import towards

_RAMP_FORCE = 2500.0  # N: the rollers speed a stem up no harder than this, so as not to swing the head
_RAMP = (0.8, 7.0)  # m/s², least and most
_BRAKING = 0.8  # of the ramp, counted on for stopping
_LENGTH_GAIN = 12.0  # 1/s, over the last centimetres
_CREEP = (0.05, 0.15)  # the rollers' slip with no load, and at their whole pull
_CREEP_TIME = 0.05  # s
_SPINNING = 0.5  # of the rollers' speed: under a slower stem they spin
_JAW_FLOW = 5e-5  # m³ for each metre fed, as the jaws follow the stem
_WHORL = 0.1  # m of stem along which a whorl's branches meet the knives
_RECOIL = 0.3  # of a stem's momentum: the most that a whorl takes in a step, since the head gives too


@inner
def room_to_feed(head: HeadRow, hold: Hold) -> tuple[float, float]:
    """m, backwards and forwards, until an end of it comes to the rollers."""
    stem, at_rollers = head.woods.stems[hold.stem], height_at_saw(head, hold) - hold.way * head.figures.saw_height
    below, above = at_rollers - stem.butt, min(stem.top, hold.last_fed) - at_rollers
    return (below, above) if hold.way > 0.0 else (above, below)


@inner
def _speed_to_stop(distance: float, ramp: float) -> float:
    return min(math.sqrt(2.0 * _BRAKING * ramp * max(distance, 0.0)), _LENGTH_GAIN * max(distance, 0.0))


@inner
def _whorl_force(head: HeadRow, hold: Hold, pull: float) -> float:
    """N. It stops a stem that it can, and never pushes one back. What the knives have cut stays cut."""
    stem, link = head.woods.stems[hold.stem], head.state.skeleton.links[hold.link]
    reached = height_at_saw(head, hold) + knives_above_saw(head) + head.state.dt * max(link.qd, link.speed)
    if stem.tree != hold.stem or reached < max(stem.next_branch - _WHORL, stem.knifed_to) or link.speed <= 0.0:
        return 0.0
    return clamp(pull + _RECOIL * mass_of(head.woods, stem) * link.qd / head.state.dt, 0.0, stem.whorl_work / _WHORL)


@inner
def _pull(head: HeadRow, hold: Hold, speed: float, ramp: float) -> None:
    """Rollers creep the more the harder they pull, and spin on the bark beyond it. They stop at the stem's ends."""
    link, figures, dt = head.state.skeleton.links[hold.link], head.figures, head.state.dt
    traction = 2.0 * figures.roller_friction * figures.grip_force / len(head.holds)
    creep = _CREEP[0] + (_CREEP[1] - _CREEP[0]) * abs(link.effort) / traction
    hold.slip += (creep - hold.slip) * min(dt / _CREEP_TIME, 1.0)
    back, ahead = room_to_feed(head, hold)
    if ahead > figures.knife_height:  # It has measured what is behind, and feels the end ahead only at the knives.
        ahead = math.inf
    link.speed = clamp(speed * (1.0 - hold.slip), -_speed_to_stop(back, ramp), _speed_to_stop(ahead, ramp))
    link.push = link.pull = min(traction, figures.feed_force / len(head.holds))
    link.torque = -_whorl_force(head, hold, link.push)


@inner
def _ramp_for(mass: float) -> float:
    return clamp(_RAMP_FORCE / mass, _RAMP[0], _RAMP[1])


@inner
def speed_to_length(wanted: float, length: float, fed: float, mass: float) -> float:
    """m/s: that which is wanted, slowed so that the stem stops at a length, if one is set."""
    if wanted > 0.0 and length > 0.0:
        return math.copysign(min(wanted, _speed_to_stop(abs(length - fed), _ramp_for(mass))), length - fed)
    return wanted


@inner
def work_feed(head: HeadRow) -> None:
    """Stems that are only in the gathering arms stay where they are."""
    mass = force = 0.0
    for index in range(len(head.holds)):
        mass += mass_of(head.woods, head.woods.stems[head.holds[index].stem])
        force += head.state.skeleton.links[head.holds[index].link].effort
    ramp, asked = _ramp_for(mass), 0.0 if head.saw else head.feed * head.figures.feed_speed
    wanted = speed_to_length(asked, head.length, head.fed_length, mass)
    if abs(head.feed_speed) < _SPINNING * abs(head.rolling):  # No stem has to be slowed, so they can turn back at once.
        head.rolling = clamp(head.rolling, min(wanted, head.feed_speed), max(wanted, head.feed_speed))
    head.rolling = 0.0 if head.feed_link == NONE else towards(head.rolling, wanted, ramp * head.state.dt)
    ask_oil(head.oil, _JAW_FLOW * abs(head.rolling), head.figures.grip_pressure)
    speed = head.rolling * ask_motor(head.oil, head.rolling, force, head.figures.feed_force)
    for index in range(len(head.holds)):
        _pull(head, head.holds[index], speed, ramp)

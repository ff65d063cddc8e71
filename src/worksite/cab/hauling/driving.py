"""The next move of the carrier, until the crane can work at a place."""

import cmath
import math

import numpy as np

from worksite.forest.plane import Points, direction_of, facing, flat
from worksite.machines.vehicle import Vehicle
from worksite.site.landing import HALF_WIDTH, Landing

_NEAREST, _FURTHEST = 0.3, 0.82  # of the crane's reach
_BESIDE_CAB = 2.0  # rad from straight back, up to which the crane works
_CLEAR = 0.7  # m from the stakes
_WELL_INSIDE = 0.9  # The limits shrink to this share while it drives, so that it does not stop on their edge.
_PASSING = 4.5  # m from a pile
_AHEAD, _RUN_IN = 7.0, 8.0  # m: along the lane to the point that is steered for, and before its end
_ON_LANE = 2.0  # m from its middle
_BACKING = 14.0  # m, up to which it backs rather than turns round
_GAIN = 1.3  # rad of steering for each of bearing
_SLACK, _STEERED = 0.25, 0.12  # rad that the steering may be off, and to which it is then brought


def is_in_reach(machine: Vehicle, places: Points | complex, is_driving: bool = False) -> np.ndarray:
    share, reach, bunk = _WELL_INSIDE if is_driving else 1.0, machine.dimensions.full_reach, machine.bunk.figures
    arms = np.asarray((places - flat(machine.pillar.position)) / -facing(machine.rear))
    is_beside = (np.abs(arms.imag) > (bunk.width / 2 + _CLEAR) / share) | (
        arms.real > bunk.length + _NEAREST * reach / 2
    )
    is_between = (np.abs(arms) > _NEAREST * reach / share) & (np.abs(arms) < _FURTHEST * reach * share)
    return np.asarray(is_beside & is_between & (np.abs(np.angle(arms)) < _BESIDE_CAB * share))


def past(machine: Vehicle, pile: complex) -> complex:
    """The point to make for, so as to pass beside a pile. From one that is too near, it draws ahead."""
    here, way = flat(machine.pillar.position), facing(machine.front)
    offset = pile - here
    if abs(offset) < _AHEAD:
        is_in_the_way = (offset / way).real > 0 and abs((offset / way).imag) < machine.bunk.figures.width
        return here - facing(machine.rear) * _AHEAD if is_in_the_way else here + way * _BACKING
    side = -math.copysign(1.0, (offset / way).imag)
    return here + offset * cmath.rect(1.0, side * math.asin(_PASSING / abs(offset)))


def along_lane(machine: Vehicle, landing: Landing, stack: complex) -> complex:
    """The point to make for: on the lane towards a stack, or the lane's nearer end."""
    here, goal = complex(landing.local(flat(machine.pillar.position))), complex(landing.local(stack)).real
    first, last = landing.ends
    end = first - _RUN_IN if here.real < (first + last) / 2 else last + _RUN_IN
    is_outside = abs(here.imag) > (HALF_WIDTH if first < here.real < last else _AHEAD)
    if is_outside and abs(here - end) > _AHEAD:
        return complex(landing.world(complex(end)))
    way = (facing(machine.rear) / landing.direction).real
    if abs(goal - here.real) > _ON_LANE or abs(here.imag) < _ON_LANE:
        way = goal - here.real
    return complex(landing.world(complex(here.real + math.copysign(_AHEAD, way))))


def steer(machine: Vehicle, point: complex, distance: float, is_steering: bool) -> tuple[int, int]:
    """The ways to push `drive` and `steer`, with a `distance` still to go."""
    way = direction_of(point - flat(machine.rear.position))
    backs = (way / facing(machine.rear)).real < 0 and distance < _BACKING
    wanted = -cmath.phase(way / -facing(machine.rear)) if backs else cmath.phase(way / facing(machine.front))
    joint = machine.steering
    error = min(max(_GAIN * wanted, joint.lower), joint.upper) - joint.q
    is_off = abs(error) > (_STEERED if is_steering else _SLACK)
    return -1 if backs else 1, int(math.copysign(is_off, error))

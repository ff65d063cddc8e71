"""Driving one leg of a route."""

import math
from collections.abc import Callable

import numpy as np

from worksite.machines.vehicle import Vehicle
from worksite.operators.crew import Crew
from worksite.operators.forwarding.routes import Route
from worksite.operators.hands import Hands, Task
from worksite.operators.path_follower import SPACING, PathFollower

_RUN_OUT = 8.0  # m of straight line after a route, for the steering to look along
_NEAR = 1.0  # m along a route, which is not worth driving


def follow(
    route: Route, machine: Vehicle, hands: Hands, crew: Crew, meanwhile: Callable[[], bool], balks: Callable[[], bool]
) -> Task[bool]:
    """Both axles keep to the route's line, so the leading one goes half a wheelbase past its end."""
    follower, half = PathFollower(machine, hands, crew), machine.dimensions.half_wheelbase
    length = float(np.abs(np.diff(route.points)).sum())
    if length < _NEAR:
        return True
    line = np.append(route.points, route.points[-1] + route.onward * (half + _RUN_OUT))
    distances = np.append(0.0, np.cumsum(np.abs(np.diff(line))))
    ahead = np.asarray(np.interp(np.arange(half + _NEAR, distances[-1], _NEAR), distances, line))
    if route.way > 0:
        follower.set_course(np.append(follower.front_axle, ahead))
    else:
        follower.set_way_back(np.append(follower.rear_axle, ahead))
    goal = follower.place + route.way * math.ceil(length / SPACING)
    return (yield from follower.drive_to(goal, meanwhile, balks=balks))

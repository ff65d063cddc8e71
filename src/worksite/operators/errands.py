"""Driving through gates, and taking the head to targets."""

from collections.abc import Callable

import numpy as np

from worksite.forest.plane import direction_of, facing
from worksite.machines.vehicle import Vehicle
from worksite.operators.boom import Boom
from worksite.operators.hands import Hands, Task, ticks, wait
from worksite.operators.path_follower import PathFollower
from worksite.site.waypoints import Waypoints

_RUN_OUT = 3.0  # m past the last gate, for the front axle
_FOLDING_TIME, _HOLDING_TIME = 8.0, 10.0  # s
_STRIDE = 0.5  # m between the points of the course
_APART = 1e-6  # m, for gates in one place
_NEAR = 0.6  # m
_STEADY = 0.3  # of full lever


def run_errands(waypoints: Waypoints, harvester: Vehicle, hands: Hands, boom: Boom) -> Task[None]:
    if waypoints.row.gates_left:
        yield from drive_through(waypoints, harvester, hands, boom.fold)
    hands.activity = "reaching"
    for number in range(waypoints.targets_hit, len(waypoints.targets)):
        x, y, z = waypoints.targets[number]
        yield from boom.go_to(complex(x, y), z, direction_of(complex(x, y) - boom.base), _NEAR)
        for _ in ticks(_HOLDING_TIME):
            if waypoints.targets_hit > number:
                break
            boom.aim(complex(x, y), z, _STEADY)
            yield
    hands.rest_crane()


def drive_through(waypoints: Waypoints, machine: Vehicle, hands: Hands, fold: Callable[[], bool]) -> Task[None]:
    from scipy.interpolate import CubicSpline  # Slow to import.

    hands.activity = "driving"
    follower = PathFollower(machine, hands)
    points = np.array([follower.front_axle, *waypoints.layout.gates[waypoints.gates_passed :]])
    along = np.concatenate([[0.0], np.cumsum(np.abs(np.diff(points)) + _APART)])
    curve = CubicSpline(along, points, bc_type=((1, facing(machine.front)), "natural"))
    follower.set_course(curve(np.arange(0.0, along[-1] + _RUN_OUT, _STRIDE)))
    yield from wait(_FOLDING_TIME, fold)
    yield from follower.drive_to(len(follower.track) - 1, fold)

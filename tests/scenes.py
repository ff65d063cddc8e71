"""Scenes with known answers, shared by the tests and the benchmarks."""

import math

import numpy as np

import worksite as ws

WOOD = ws.Material(density=800, friction=0.6, stiffness=2e7)
ALONG_X = (0, math.pi / 2, 0)
G = 9.81


def floor(material=WOOD, **settings):
    world = ws.World(**{"sleep": False, **settings})
    world.add_body(ws.Plane(), material=material, static=True)
    return world


def pile_layout(count):
    """The logs as (radius, position, yaw), and the stakes as (x, y)."""
    columns, u = count // 10, np.random.default_rng(0).random((count, 4))
    logs = []
    for i in range(count):
        row, column = divmod(i, columns)
        y = 0.45 * (column - (columns - 1) / 2) + 0.02 * (u[i, 2] - 0.5)
        logs.append((0.1 + 0.1 * u[i, 0], (0.4 * (u[i, 1] - 0.5), y, 0.5 + 0.45 * row), 0.01 * (u[i, 3] - 0.5)))
    return logs, [(x, side * (0.225 * columns + 0.15)) for x in (-1.2, 1.2) for side in (-1, 1)]


def pile(count, **settings):
    world = floor(**settings)
    logs, stakes = pile_layout(count)
    for x, y in stakes:
        world.add_body(ws.Cylinder(0.1, 6), material=WOOD, position=(x, y, 3), static=True)
    return world, [
        world.add_body(ws.Cylinder(radius, 4), material=WOOD, position=position, rpy=(0, math.pi / 2, yaw))
        for radius, position, yaw in logs
    ]


def deepest_overlap(world):
    world.engine.store.search()
    return world.engine.space.points.array["depth"].max()


def momentum(bodies):
    """Linear, and angular about the origin."""
    linear = sum(body.mass * body.velocity for body in bodies)
    angular = sum(
        body.inertia @ body.angular_velocity + np.cross(body.centre_of_mass, body.mass * body.velocity)
        for body in bodies
    )
    return np.concatenate([linear, angular])


def kinetic_energy(body):
    spin = body.angular_velocity
    return (body.mass * body.velocity @ body.velocity + spin @ body.inertia @ spin) / 2


def falling_height():
    world = floor()
    log = world.add_body(ws.Cylinder(0.15, 4), WOOD, position=(0, 0, 1), rpy=(0, 1.2, 0))
    world.step(300)
    return log.position[2]

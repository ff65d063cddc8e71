"""What users of other engines report, and must not happen here."""

import math

import numpy as np
import pytest

import worksite as ws
from scenes import G, floor

WHEEL = {"shape": ws.Cylinder(0.5, 0.3), "rpy": (math.pi / 2, 0, 0), "mass": 50}


@pytest.mark.parametrize("ground", ["box", "field"])
def test_a_wheel_does_not_bounce_near_an_edge_or_on_seams(ground):
    world = ws.World(sleep=False)
    if ground == "box":
        world.add_body(ws.Box((40, 2, 1)), position=(0, -0.84, -0.5), static=True)
    else:
        world.add_body(ws.HeightField(np.zeros((9, 90)), 0.37), position=(-10, -1.5, 0), static=True)
    wheel = world.add_body(**WHEEL, position=(0, 0, 0.5), velocity=(3, 0, 0), angular_velocity=(0, 6, 0))
    world.step(30)
    for _ in range(500):
        world.step()
        assert abs(wheel.velocity[2]) < 2e-3
    assert wheel.velocity[0] == pytest.approx(3, rel=0.01)


@pytest.mark.parametrize("seed", range(3))
def test_a_heavy_wheel_on_the_rims_of_two_stumps_does_not_shake_itself(seed):
    """Each contact flickers between one point and three, of which one is very weak."""
    random, world = np.random.default_rng(seed), ws.World(sleep=False)
    for side in (-1, 1):
        world.add_body(ws.Cylinder(0.087, 0.68), position=(0, 0.52 * side, -0.17), static=True)
        guide = {"position": (0.432 * side, 0, 1), "material": ws.Material(friction=0)}
        world.add_body(ws.Box((0.1, 0.2, 0.2)), **guide, static=True)
    tyre = ws.Material(friction=0.7, stiffness=1.6e6, damping=4e3)
    pose = {"position": (0, 0, 0.63), "rpy": (0, math.pi / 2, random.uniform(-0.02, 0.02))}
    wheel, heights = world.add_body(ws.Cylinder(0.67, 0.7), **pose, mass=9000, material=tyre), []
    world.step(500)
    for _ in range(1000):
        world.step()
        heights.append(wheel.position[2])
    assert np.ptp(heights) < 1e-3


def test_a_ball_rolling_over_hills_gains_no_energy():
    x = np.arange(60) * 0.5
    world = ws.World(sleep=False)
    world.add_body(
        ws.HeightField(0.02 * (x[:, None] - 15) ** 2 + 0.03 * (x - 15) ** 2 + 0.05 * np.sin(x), 0.5), static=True
    )
    ball = world.add_body(ws.Sphere(0.3), position=(8, 10, 2.6), mass=1)
    energies = []
    for _ in range(200):
        world.step(10)
        energies.append(
            G * ball.position[2] + (ball.velocity @ ball.velocity + 0.036 * (ball.angular_velocity**2).sum()) / 2
        )
    assert (energies - np.minimum.accumulate(energies)).max() < G * 0.002  # It may meet a new patch a step late.
    assert energies[-1] < energies[0]
    assert np.linalg.norm(ball.position[:2] - (8, 10)) > 1


@pytest.mark.parametrize("spot", [(2.0, 2.0), (2.5, 2.5), (2.5, 2.0), (2.3, 2.6)])
def test_a_small_sphere_does_not_sink_into_a_height_field(spot):
    world = ws.World()
    world.add_body(ws.HeightField(np.zeros((5, 5)), 1.0), static=True)
    ball = world.add_body(ws.Sphere(0.002), position=(*spot, 5))
    world.step(300)
    assert ball.position == pytest.approx([*spot, 0.002], abs=1e-6)


def test_no_contact_is_dropped_however_many_there_are():
    world = floor()
    slab = world.add_body(ws.Box((60, 60, 0.2)), position=(0, 0, 0.3), mass=1e5)
    for x, y in np.ndindex(30, 30):
        world.add_body(ws.Sphere(0.1), position=(2 * x - 29, 2 * y - 29, 0.1), static=True)
    world.step(100)
    assert 0.3 - slab.position[2] == pytest.approx(1e5 * G / (900 * 1e7), rel=1e-3)


def test_a_heavy_cube_stays_on_a_light_one():
    world = floor()
    world.add_body(ws.Box((0.2, 0.2, 0.2)), position=(0, 0, 0.1), mass=1)
    heavy = world.add_body(ws.Box((0.2, 0.2, 0.2)), position=(0.02, 0, 0.8), mass=100)
    world.step(500)
    assert heavy.position == pytest.approx([0.02, 0, 0.3], abs=1e-3)


def test_a_deep_overlap_does_not_launch_a_body():
    world = floor()
    box = world.add_body(ws.Box((1, 1, 1)), position=(0, 0, -0.3))
    for _ in range(200):
        world.step()
        assert box.velocity[2] <= 1.0
    assert box.position[2] == pytest.approx(0.5, abs=1e-3)


@pytest.mark.parametrize("shape", [ws.Sphere(0.1), ws.Box((0.2, 0.2, 0.2)), ws.Cylinder(0.1, 0.2)])
@pytest.mark.parametrize("obstacle", [ws.Box((1, 1, 1)), ws.Sphere(0.5), ws.Cylinder(0.5, 1)])
def test_a_near_miss_is_a_miss(shape, obstacle):
    for start in np.linspace(-3.1, -3, 7):
        world = ws.World(gravity=(0, 0, 0))
        world.add_body(obstacle, static=True)
        body = world.add_body(shape, position=(start, 0, 0.605), velocity=(10, 0, 0))
        world.step(60)
        assert body.velocity.tolist() == pytest.approx([10, 0, 0])


@pytest.mark.parametrize("wheel", [False, True])
def test_nothing_trips_on_the_joints_of_a_tiled_floor(wheel):
    world, ice = ws.World(), ws.Material(friction=0)
    for tile in range(-1, 14):
        world.add_body(ws.Box((2, 2, 1)), ice, position=(2 * tile, 0, -0.5), static=True)
    body = world.add_body(**WHEEL if wheel else {"shape": ws.Box((1, 1, 1)), "mass": 50}, position=(0, 0, 0.5))
    world.step(20)
    body.velocity = (4.9, 0, 0)
    for _ in range(500):
        world.step()
        assert abs(body.position[2] - 0.5) < 1e-3
    assert body.velocity[0] == pytest.approx(4.9, rel=0.005)


@pytest.mark.parametrize("yaw", [0, 0.4, 0.78])
@pytest.mark.parametrize(("degrees", "stands"), [(21.2, True), (22.2, False)])
def test_a_cylinder_on_end_tips_at_the_angle_that_statics_gives(yaw, degrees, stands):
    slope = math.radians(degrees)
    world = floor(gravity=(G * math.sin(slope), 0, -G * math.cos(slope)))
    post = world.add_body(ws.Cylinder(0.2, 1), position=(0, 0, 0.5), rpy=(0, 0, yaw))
    world.step(400)
    assert (post.rotation[2, 2] > 0.99) == stands

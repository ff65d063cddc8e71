"""Bouncing, and blows that would drive a body through a wall."""

import math

import numpy as np
import pytest

import worksite as ws
from mechanisms import G, machine_of

SPACE = {"gravity": (0, 0, 0)}
PADDLE = """
[[links]]
name = "paddle"
joint = { type = "prismatic", axis = [1, 0, 0] }
mass = 0.5
parts = [{ shape = "box", size = [0.02, 1, 1] }]
"""


def bouncy(restitution, friction=0.6):
    return ws.Material(restitution=restitution, friction=friction)


@pytest.mark.parametrize("speed", [1, 3, 10, 30])
@pytest.mark.parametrize(("small", "large"), [(0.01, 0.1), (0.02, 0.2)])
def test_a_struck_ball_never_goes_through_a_thin_wall(small, large, speed):
    for phase in np.linspace(0, 1, 10, endpoint=False):
        world = ws.World(**SPACE)
        world.add_body(ws.Box((0.005, 40, 40)), static=True)
        ball = world.add_body(ws.Sphere(small), position=(-0.0225 - small, 0, 0))
        start = -0.0725 - 2 * small - large - phase * speed * world.dt
        world.add_body(ws.Sphere(large), position=(start, 0.01 * (phase > 0.5), 0), velocity=(speed, 0, 0))
        for _ in range(20):
            world.step()
            assert ball.position[0] < 0


def test_a_ball_does_not_go_through_a_plate_that_stops_in_front_of_it():
    world = ws.World(**SPACE)
    world.add_body(ws.Plane(), static=True)
    plate = world.add_body(ws.Box((1, 1, 0.005)), position=(0, 0, 1), velocity=(0, 0, -30))
    ball = world.add_body(ws.Sphere(0.01), position=(0, 0, 1.03), velocity=(0, 0, -30))
    world.step(10)
    assert ball.position[2] - plate.position[2] > 0.012


def test_a_struck_ball_passes_close_by_another_without_touching_it():
    world = ws.World(**SPACE)
    ball = world.add_body(ws.Sphere(0.02))
    bystander = world.add_body(ws.Sphere(0.02), position=(0.15, 0.045, 0))
    world.add_body(ws.Sphere(0.02), position=(-0.041, 0, 0), velocity=(20, 0, 0), mass=100)
    world.step(5)
    assert ball.position[0] > 0.5 and not bystander.velocity.any()


@pytest.mark.parametrize("integrator", ["implicit", "explicit"])
@pytest.mark.parametrize("speed", [0.05, 1, 25])
@pytest.mark.parametrize("restitution", [0.1, 0.5, 1])
def test_the_rebound_is_the_larger_restitution_times_the_approach(restitution, speed, integrator):
    world = ws.World(dt=0.01 if integrator == "implicit" else 2e-4, integrator=integrator, **SPACE)
    world.add_body(ws.Plane(), bouncy(restitution), static=True)
    ball = world.add_body(ws.Sphere(0.1), bouncy(0.05), position=(0, 0, 0.1 + speed * 0.0437), velocity=(0, 0, -speed))
    world.step(round(0.1 / world.dt))
    assert ball.velocity[2] == pytest.approx(restitution * speed, rel=1e-3)
    assert ball.position[2] - 0.1 == pytest.approx(restitution * speed * 0.0563, abs=speed * 0.0015)


@pytest.mark.parametrize("shape", [ws.Sphere(0.1), ws.Box((0.3, 0.5, 0.2)), ws.Cylinder(0.2, 0.2)])
@pytest.mark.parametrize("restitution", [0.3, 0.8, 1])
def test_a_dropped_body_comes_back_to_the_square_of_its_restitution(shape, restitution):
    world = ws.World()
    world.add_body(ws.Plane(), static=True)
    body, heights = world.add_body(shape, bouncy(restitution), position=(0, 0, 1.1)), []
    for _ in range(100):
        world.step()
        heights.append(body.position[2] - 0.1)
    assert math.sqrt(max(heights[47:])) == pytest.approx(restitution, rel=0.01)
    assert np.abs(body.angular_velocity).max() < 0.01


def test_a_blow_passes_along_a_row_of_balls_even_when_they_sleep():
    world = ws.World()
    world.add_body(ws.Plane(), bouncy(0, friction=0), static=True)
    balls = [world.add_body(ws.Sphere(0.1), bouncy(1), position=(0.2 * k - 0.33 * (k == 0), 0, 0.1)) for k in range(6)]
    world.step(100)
    assert all(ball.sleeping for ball in balls)
    balls[0].velocity = (2, 0, 0)
    world.step(50)
    assert [ball.velocity[0] for ball in balls] == pytest.approx([0, 0, 0, 0, 0, 2], abs=1e-3)


def test_a_glancing_blow_sends_equal_balls_off_at_the_closed_form_angles():
    world = ws.World(**SPACE)
    cue = world.add_body(ws.Sphere(0.03), bouncy(1, 0), position=(-0.5, 0.03, 0), velocity=(2, 0, 0))
    struck = world.add_body(ws.Sphere(0.03), bouncy(1, 0))
    world.step(50)
    assert struck.velocity == pytest.approx([1.5, -math.sqrt(3) / 2, 0], abs=0.04)
    assert cue.velocity @ struck.velocity == pytest.approx(0, abs=1e-3)


def test_a_driven_paddle_throws_a_ball_back_with_twice_its_own_speed_added(tmp_path):
    world = ws.World(**SPACE)
    robot = world.add_machine(machine_of(tmp_path, PADDLE), material=bouncy(1))
    robot.set_speed([1])
    ball = world.add_body(ws.Sphere(0.05), position=(1, 0, 0), velocity=(-3, 0, 0))
    world.step(40)
    assert ball.velocity[0] == pytest.approx(5, rel=1e-3)


def test_a_bounce_is_among_the_steps_contacts_with_its_impulse():
    world = ws.World(**SPACE)
    world.add_body(ws.Plane(), static=True)
    world.add_body(ws.Sphere(0.1), bouncy(0.5), position=(0, 0, 0.11), velocity=(0, 0, -2), mass=3)
    world.step()
    assert sum(abs(contact.force[2]) for contact in world.contacts()) * world.dt == pytest.approx(9, rel=1e-3)
    world.step()
    assert not world.contacts()


def test_a_pile_of_bouncy_boxes_comes_to_rest_and_sleeps():
    world, random = ws.World(), np.random.default_rng(0)
    world.add_body(ws.Plane(), static=True)
    for k in range(12):
        place = (*random.uniform(-0.2, 0.2, 2), 0.3 + 0.4 * k)
        world.add_body(ws.Box((0.3, 0.2, 0.15)), bouncy(0.8), position=place, rpy=random.uniform(-1, 1, 3))
    world.step(1500)
    assert all(body.sleeping for body in world.bodies[1:])
    assert world.energy().total < sum(body.mass for body in world.bodies[1:]) * G * 0.3


@pytest.mark.parametrize("restitution", [-0.1, 1.01, math.nan, "1"])
def test_a_restitution_out_of_range_is_refused(restitution):
    with pytest.raises(ws.InputError, match="restitution"):
        ws.Material(restitution=restitution)

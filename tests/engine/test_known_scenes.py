"""Scenes whose results follow from closed forms."""

import math

import numpy as np
import pytest

import worksite as ws
from scenes import ALONG_X, WOOD, G, deepest_overlap, floor, kinetic_energy, pile


def travel_from_1_to_11_s(world, body):
    world.step(100)
    start = body.position
    world.step(1000)
    return np.linalg.norm(body.position - start)


@pytest.mark.parametrize("count", [30, 200])
def test_pile_comes_to_rest(count):
    world, logs = pile(count)
    world.step(1000)
    assert np.median([np.linalg.norm(log.velocity) for log in logs]) < 1e-3
    assert deepest_overlap(world) <= 0.003
    assert min(log.position[2] for log in logs) > 0.095
    assert max(log.position[2] for log in logs) > 1.0


def on_slope(degrees, shape, height, material=WOOD, ground="plane", **placing):
    world, angle = ws.World(sleep=False), math.radians(degrees)
    if ground == "plane":
        world.add_body(ws.Plane(), material=WOOD, rpy=(0, angle, 0), static=True)
    else:
        heights = np.tile(-math.tan(angle) * (np.arange(80) * 0.7 - 10), (20, 1))
        world.add_body(ws.HeightField(heights, 0.7), material=WOOD, position=(-10, -7, 0), static=True)
    position = (height * math.sin(angle), 0, height * math.cos(angle))
    return world, world.add_body(shape, material=material, position=position, **{"rpy": (0, angle, 0), **placing})


@pytest.mark.parametrize("ground", ["plane", "field"])
def test_cube_does_not_creep_on_20_degrees(ground):
    world, cube = on_slope(20, ws.Box((0.5, 0.5, 0.5)), 0.25, ground=ground, mass=100)
    assert travel_from_1_to_11_s(world, cube) <= 1e-4


@pytest.mark.parametrize("ground", ["plane", "field"])
def test_cube_slides_on_35_degrees_as_coulomb_says(ground):
    world, cube = on_slope(35, ws.Box((0.5, 0.5, 0.5)), 0.25, ground=ground, mass=100)
    world.step(100)
    before = np.linalg.norm(cube.velocity)
    world.step(300)
    angle = math.radians(35)
    expected = G * (math.sin(angle) - 0.6 * math.cos(angle))
    assert (np.linalg.norm(cube.velocity) - before) / 3 == pytest.approx(expected, rel=0.005)


@pytest.mark.parametrize("ground", ["plane", "field"])
@pytest.mark.parametrize("resistance", [0.0, 0.2, 0.55])
def test_log_rolls_or_rests_by_its_rolling_resistance(ground, resistance):
    bark = ws.Material(density=800, rolling_resistance=resistance)
    world, log = on_slope(25, ws.Cylinder(0.15, 4), 0.15, bark, ground, rpy=(math.pi / 2, 0, 0))
    world.step(100)
    before = np.linalg.norm(log.velocity)
    world.step(200)
    angle = math.radians(25)
    expected = max(0.0, G * (math.sin(angle) - resistance * math.cos(angle)) / 1.5)
    assert (np.linalg.norm(log.velocity) - before) / 2 == pytest.approx(expected, rel=0.01, abs=1e-5)


@pytest.mark.parametrize("stiffness", [2e7, 2e8])
def test_twenty_tonnes_rest_on_two_light_rods(stiffness):
    material = ws.Material(stiffness=stiffness)
    world = floor(material)
    for y in (-0.6, 0.6):
        world.add_body(ws.Cylinder(0.04, 1.8), material=material, position=(0, y, 0.04), rpy=ALONG_X, mass=5)
    box = world.add_body(ws.Box((2, 2, 1)), material=material, position=(0, 0, 0.58), mass=20_000)
    world.step(1000)
    under_the_rods, on_top = 6 * stiffness / 2, 4 * stiffness / 2
    sink = 0.58 - box.position[2]
    assert sink == pytest.approx(20_000 * G * (1 / under_the_rods + 1 / on_top), rel=0.01)
    assert 0.006 <= sink * stiffness / 2e7 <= 0.010
    assert np.linalg.norm(box.velocity) < 1e-6


def test_pads_hold_a_tonne_without_slipping():
    world = ws.World(sleep=False)
    log = world.add_body(ws.Cylinder(0.3, 4), material=WOOD, mass=1000)
    for side in (-1, 1):  # Each fixed pad overlaps by 1 mm at two points of 1e7 N/m.
        world.add_body(ws.Box((0.1, 0.4, 0.4)), material=WOOD, position=(side * 0.349, 0, 0), static=True)
    assert travel_from_1_to_11_s(world, log) <= 1e-4
    assert abs(log.position[2]) < 0.002
    assert world.engine.space.points.array["impulse"].sum() / world.dt == pytest.approx(40_000, rel=0.01)


def test_balls_roll_on_a_pushed_slab():
    below, above = ws.Material(friction=0.4), ws.Material(friction=0.8)
    world = floor(below, dt=0.005)
    slab = world.add_body(ws.Box((20, 20, 1)), material=above, position=(0, 0, 0.5), mass=10)
    spots = [(x, y, 1.5) for x in range(-4, 5, 2) for y in range(-4, 5, 2)]
    balls = [world.add_body(ws.Sphere(0.5), material=above, position=spot, mass=1) for spot in spots]
    world.step(40)
    slab.set_force((0, 150, 0))
    world.step(400)
    assert slab.velocity[1] / 2 == pytest.approx(0.7385, rel=0.01)
    assert balls[7].velocity[1] / 2 == pytest.approx(0.2110, rel=0.01)


@pytest.mark.parametrize("seed", range(6))
def test_tumbling_branch_never_gains_energy(seed):
    random = np.random.default_rng(seed)
    world, spin = ws.World(gravity=(0, 0, 0)), random.normal(size=3)
    shape = ws.Capsule(0.01, 2) if seed % 2 else ws.Box((0.01, 0.05, 2))
    branch = world.add_body(shape, rpy=random.normal(size=3), angular_velocity=30 * spin / np.linalg.norm(spin))
    energies = [kinetic_energy(branch)]
    for _ in range(500):
        world.step()
        energies.append(kinetic_energy(branch))
    assert np.diff(energies).max() <= 1e-10 * energies[0]
    assert energies[-1] > 0.99 * energies[0]


def test_free_fall_is_backward_euler():
    world = ws.World()
    ball = world.add_body(ws.Sphere(0.1))
    world.step(100)
    assert ball.velocity[2] == pytest.approx(-G)
    assert ball.position[2] == pytest.approx(-G * 0.01**2 * 100 * 101 / 2)


def test_materials_act_as_springs_in_series():
    world = floor(ws.Material(stiffness=1e5))
    ball = world.add_body(ws.Sphere(0.5), material=ws.Material(stiffness=3e5), position=(0, 0, 0.5), mass=100)
    world.step(500)
    assert 0.5 - ball.position[2] == pytest.approx(100 * G * (1 / 1e5 + 1 / 3e5), rel=1e-4)


def test_damping_sets_the_bounce():
    material = ws.Material(stiffness=2e4, damping=80)
    world = floor(material, dt=1e-4, gravity=(0, 0, 0))
    ball = world.add_body(ws.Sphere(0.5), material=material, position=(0, 0, 0.5), velocity=(0, 0, -0.1), mass=4)
    world.step(1500)
    ratio = 40 / (2 * math.sqrt(1e4 * 4))
    turn = math.pi - math.atan2(2 * ratio * math.sqrt(1 - ratio**2), 1 - 2 * ratio**2)  # until the force ends
    assert ball.velocity[2] / 0.1 == pytest.approx(math.exp(-ratio * turn / math.sqrt(1 - ratio**2)), rel=0.02)

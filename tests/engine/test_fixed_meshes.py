"""A fixed mesh acts as the surface that it describes, however it is cut into triangles."""

import math

import numpy as np
import pytest

import worksite as ws
from scenes import ALONG_X, G, floor
from worksite.geometry.tessellation import triangles_of

ICE = ws.Material(friction=0)
BODIES = {  # shape, height of its centre, rpy
    "box": (ws.Box((0.4, 0.3, 0.2)), 0.1, (0, 0, 0.3)),
    "sphere": (ws.Sphere(0.1), 0.1, (0, 0, 0)),
    "capsule": (ws.Capsule(0.1, 0.5), 0.1, ALONG_X),
    "wheel": (ws.Cylinder(0.2, 0.1), 0.2, (math.pi / 2, 0, 0)),
    "can": (ws.Cylinder(0.2, 0.2), 0.1, (0, 0, 0)),
    "cone": (ws.Cone(0.2, 0.2), 0.1, (0, 0, 0)),
    "hull": (ws.chamfer(ws.Box((0.4, 0.3, 0.2)), 0.02), 0.1, (0, 0, 0)),
}


def sheet(height, size=8.0, cells=40, dirty=False):
    """z = height(x, y). A dirty one is unwelded and wound at random."""
    random, steps = np.random.default_rng(0), np.linspace(-size / 2, size / 2, cells + 1)
    x, y = (grid + random.uniform(-0.3, 0.3, grid.shape) * size / cells for grid in np.meshgrid(steps, steps))
    vertices = np.column_stack([x.ravel(), y.ravel(), height(x, y).ravel()])
    a = np.arange(x.size).reshape(x.shape)[:-1, :-1].ravel()
    triangles = np.concatenate([np.c_[a, a + 1, a + cells + 2], np.c_[a, a + cells + 2, a + cells + 1]])
    if dirty:
        triangles = np.where(random.random((len(triangles), 1)) < 0.5, triangles, triangles[:, ::-1])
        return ws.Mesh(vertices[triangles.ravel()], np.arange(triangles.size).reshape(-1, 3))
    return ws.Mesh(vertices, triangles)


def blocks(*centres_and_sizes):
    """Whole boxes in one mesh, with their hidden faces."""
    boxes = [(triangles_of(ws.Box(size)), centre) for centre, size in centres_and_sizes]
    vertices = np.concatenate([box.vertices + centre for box, centre in boxes])
    return ws.Mesh(vertices, np.concatenate([box.triangles + 8 * k for k, (box, _) in enumerate(boxes)]))


FLOORS = {
    "sheet": lambda: sheet(lambda x, y: 0 * x),
    "dirty": lambda: sheet(lambda x, y: 0 * x, dirty=True),
    "blocks": lambda: blocks(*(((x, 0, -0.5), (1, 4, 1)) for x in range(-4, 5))),
    "unequal blocks": lambda: blocks(*(((x, 0, -0.5), (1, 4 + x % 2, 1)) for x in range(-4, 5))),
}


@pytest.mark.parametrize("ground", list(FLOORS))
@pytest.mark.parametrize("name", list(BODIES))
def test_nothing_catches_on_an_inner_edge(name, ground):
    world, (shape, height, rpy) = ws.World(sleep=False), BODIES[name]
    world.add_body(FLOORS[ground](), ICE, static=True)
    body = world.add_body(shape, position=(-3.2, -0.3, height), rpy=rpy)
    world.step(30)
    body.velocity = (2, 0.2, 0)
    for _ in range(300):
        world.step()
        assert body.velocity == pytest.approx((2, 0.2, 0), abs=0.004)
        assert body.position[2] == pytest.approx(height, abs=1e-4)


def test_friction_on_a_sloping_mesh_is_coulombs():
    slope, world = math.radians(35), ws.World()
    world.add_body(sheet(lambda x, y: -math.tan(slope) * x, dirty=True), static=True)
    lift = 0.1 * np.array([math.sin(slope), 0, math.cos(slope)])
    box = world.add_body(ws.Box((0.4, 0.4, 0.2)), position=lift, rpy=(0, slope, 0))
    world.step(200)
    assert np.linalg.norm(box.velocity) == pytest.approx(2 * G * (math.sin(slope) - 0.6 * math.cos(slope)), rel=0.01)


@pytest.mark.parametrize("name", list(BODIES))
def test_a_body_slides_off_a_table_as_it_does_off_a_box(name):
    paths = []
    for table in (ws.Box((2, 2, 1)), triangles_of(ws.Box((2, 2, 1)))):
        world, (shape, height, rpy) = ws.World(dt=0.002), BODIES[name]
        world.add_body(table, ICE, position=(0, 0, -0.5), static=True)
        body = world.add_body(shape, position=(0.3, 0.1, height), rpy=rpy, velocity=(0.8, 0, 0))
        world.step(700)
        paths.append([*body.position, *body.velocity])
    assert paths[0][2] < -0.5
    assert paths[1] == pytest.approx(paths[0], abs=0.03)


@pytest.mark.parametrize(("overhang", "stays"), [(0.48, True), (0.52, False)])
@pytest.mark.parametrize("shape", [ws.Box((0.05, 0.2, 1)), ws.Cylinder(0.025, 1)], ids=["plank", "rod"])
def test_a_plank_tips_when_its_middle_is_past_the_edge(shape, overhang, stays):
    world = ws.World(sleep=False)
    world.add_body(triangles_of(ws.Box((2, 2, 1))), position=(-1, 0, -0.5), static=True)
    plank = world.add_body(shape, position=(overhang - 0.5, 0, 0.025), rpy=ALONG_X)
    world.step(300)
    assert (abs(plank.position[2] - 0.025) < 1e-4) == stays


@pytest.mark.parametrize("name", list(BODIES))
def test_a_thin_room_holds_what_is_thrown_about_in_it(name):
    random, world = np.random.default_rng(1), ws.World()
    world.add_body(triangles_of(ws.Box((2, 2, 2))), static=True)
    body = world.add_body(BODIES[name][0])
    for _ in range(40):
        body.velocity, body.angular_velocity = random.normal(0, 8, 3), random.normal(0, 4, 3)
        for _ in range(12):
            world.step()
            assert np.abs(body.position).max() < 0.955


def test_a_box_pushed_into_a_corner_stays_square_in_it():
    world = ws.World(sleep=False)
    world.add_body(triangles_of(ws.Box((2, 2, 2))), ICE, static=True)
    box = world.add_body(ws.Box((0.4, 0.4, 0.4)), position=(0.7, 0.7, -0.8))
    box.set_force((2000, 1000, 0))
    world.step(300)
    assert box.position == pytest.approx((0.8, 0.8, -0.8), abs=2e-4)
    assert box.rotation == pytest.approx(np.eye(3), abs=1e-3)


def test_a_plate_rests_on_three_spikes():
    world, spike = ws.World(sleep=False), triangles_of(ws.taper(ws.Box((0.1, 0.1, 1)), (0, 0)))
    for x, y in ((0.3, 0), (-0.2, 0.3), (-0.2, -0.3)):
        world.add_body(spike, position=(x, y, -0.5), static=True)
    plate = world.add_body(ws.Box((1, 1, 0.1)), position=(0, 0, 0.2))
    world.step(200)
    assert plate.position == pytest.approx((0, 0, 0.05), abs=1e-4)
    assert sorted(abs(c.force[2]) for c in world.contacts())[-1] == pytest.approx(0.4 * plate.mass * G, rel=0.01)


def test_a_ball_in_a_bowl_swings_with_the_right_period_and_gains_no_energy():
    world = ws.World(dt=0.002, sleep=False)
    world.add_body(sheet(lambda x, y: 5 - np.sqrt(25 - x * x - y * y), size=2, cells=100), static=True)
    ball = world.add_body(ws.Sphere(0.1), position=(4.9 * math.sin(0.1), 0, 5.0001 - 4.9 * math.cos(0.1)))
    start = world.energy().total
    world.step(round(math.pi * math.sqrt(1.4 * 4.9 / G) / world.dt))
    assert ball.position[0] == pytest.approx(-4.9 * math.sin(0.1), rel=0.03)
    assert world.energy().total <= start


@pytest.mark.parametrize("name", list(BODIES))
def test_bodies_come_to_rest_on_a_rough_mesh_without_sinking(name):
    random, world = np.random.default_rng(2), floor(sleep=True)
    ground = sheet(lambda x, y: 1 + 0.04 * np.sin(9 * x) * np.cos(7 * y) + random.uniform(0, 0.03, x.shape), cells=60)
    world.add_body(ground, static=True)
    material = ws.Material(rolling_resistance=0.5, friction=0.9)
    bodies = [
        world.add_body(BODIES[name][0], material, position=(x, y, 1.6), rpy=random.uniform(-3, 3, 3))
        for x in (-2, 0, 2)
        for y in (-2, 0, 2)
    ]
    world.step(600)
    assert all(body.sleeping and body.position[2] > 1 for body in bodies)
    assert max(contact.depth for contact in world.contacts()) < 5e-4

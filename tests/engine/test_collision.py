"""Contact depths and rays against MuJoCo and brute force, and the work that the search does."""

import itertools
import math

import mujoco
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import worksite as ws
from scenes import ALONG_X, floor
from worksite.ground.terrain import Terrain

KINDS = ("sphere", "capsule", "cylinder", "box")


def random_shape(kind, random):
    """Ours, and MuJoCo's size attribute."""
    a, b, c = random.uniform(0.1, 0.6, 3)
    return {
        "sphere": (ws.Sphere(a), f"{a}"),
        "capsule": (ws.Capsule(a / 2, 2 * b), f"{a / 2} {b}"),
        "cylinder": (ws.Cylinder(a, 2 * b), f"{a} {b}"),
        "box": (ws.Box((2 * a, 2 * b, 2 * c)), f"{a} {b} {c}"),
    }[kind]


def peer(kinds, sizes, rotations):
    bodies = "".join(
        f'<body mocap="true" quat="{" ".join(map(str, rotation.as_quat(scalar_first=True)))}">'
        f'<geom type="{kind}" size="{size}"/></body>'
        for kind, size, rotation in zip(kinds, sizes, rotations, strict=True)
    )
    options = '<option ccd_tolerance="1e-9" ccd_iterations="300"/>'
    model = mujoco.MjModel.from_xml_string(f"<mujoco>{options}<worldbody>{bodies}</worldbody></mujoco>")
    return model, mujoco.MjData(model)


def contact_points(world):
    world.engine.store.search()
    return world.engine.space.points.array


def reach(shape, directions):
    """The support function, in the shape's own axes."""
    if isinstance(shape, ws.Box):
        return np.abs(directions) @ shape.size / 2
    along = np.abs(directions[:, 2]) * getattr(shape, "length", 0) / 2
    return along + shape.radius * (np.hypot(*directions[:, :2].T) if isinstance(shape, ws.Cylinder) else 1)


def least_overlap(shapes, rotations, apart, random):
    """By trying directions, in ever narrower clouds round the best so far."""
    best, least = apart / np.linalg.norm(apart), np.inf
    for spread in np.repeat(2.0 ** -np.arange(17), 3):
        directions = best + spread * random.normal(size=(600, 3))
        directions /= np.linalg.norm(directions, axis=1)[:, None]
        overlaps = sum(
            reach(shape, directions @ turn.as_matrix()) for shape, turn in zip(shapes, rotations, strict=True)
        )
        overlaps -= directions @ apart
        if overlaps.min() < least:
            best, least = directions[overlaps.argmin()], overlaps.min()
    return least, best


@pytest.mark.parametrize("kinds", list(itertools.combinations_with_replacement(KINDS, 2)))
def test_depth_is_the_least_overlap_in_any_direction(kinds):
    random = np.random.default_rng(len("".join(kinds)))
    for _ in range(30):
        shapes = [random_shape(kind, random)[0] for kind in kinds]
        rotations = [Rotation.random(random_state=random) for _ in kinds]
        position = Rotation.random(random_state=random).apply([3, 0, 0])
        overlap, normal = least_overlap(shapes, rotations, position, random)
        position += normal * (overlap - random.uniform(0.001, 0.02))
        expected, _ = least_overlap(shapes, rotations, position, random)
        world = ws.World()
        world.add_body(shapes[0], rpy=rotations[0].as_euler("xyz"), static=True)
        world.add_body(shapes[1], rpy=rotations[1].as_euler("xyz"), position=position)
        assert expected - 5e-4 < contact_points(world)["depth"].max() < expected + 1e-4  # The search is the looser.


@pytest.mark.parametrize("kind", KINDS)
def test_rays_agree_with_mujoco(kind):
    random, hits = np.random.default_rng(1), 0
    (shape, size), rotation = random_shape(kind, random), Rotation.random(random_state=random)
    model, data = peer([kind], [size], [rotation])
    mujoco.mj_kinematics(model, data)
    world = ws.World()
    body = world.add_body(shape, rpy=rotation.as_euler("xyz"))
    for _ in range(200):
        origin = Rotation.random(random_state=random).apply([2, 0, 0])
        direction = random.normal(0, 0.3, 3) - origin
        direction /= np.linalg.norm(direction)
        expected = mujoco.mj_ray(model, data, origin, direction, None, 1, -1, np.zeros(1, np.int32))
        hit = world.raycast(origin, direction)
        assert (hit.distance if hit else -1) == pytest.approx(expected, abs=1e-9)
        assert hit is None or (hit.body is body and hit.normal @ direction < 0)
        hits += hit is not None
    assert hits > 20


def surface(heights, x, y):
    i, j = np.floor(x).astype(int), np.floor(y).astype(int)
    u, v = x - i, y - j
    corner = np.where(u > v, heights[j, i + 1], heights[j + 1, i])
    return (
        heights[j, i]
        + np.maximum(u, v) * (corner - heights[j, i])
        + np.minimum(u, v) * (heights[j + 1, i + 1] - corner)
    )


def test_rays_meet_a_height_field_on_its_surface():
    random, world = np.random.default_rng(2), ws.World()
    heights = random.uniform(0, 0.8, (30, 30))
    world.add_body(ws.HeightField(heights, 1.0), static=True)
    for direction in [(0, 0, -1), (1, 0, -1), (1, 1, -1), *np.c_[random.normal(size=(50, 2)), -np.ones(50)]]:
        hit = world.raycast((15, 15, 3), direction)
        path = np.linspace((15, 15, 3), hit.position, 200)
        clearance = path[:, 2] - surface(heights, path[:, 0], path[:, 1])
        assert clearance[-1] == pytest.approx(0, abs=1e-9)
        assert clearance.min() > -1e-9
    assert world.raycast((-50, 0, 5), (0, 0, -1)).position[2] == pytest.approx(heights[0, 0])


@pytest.mark.parametrize("kind", KINDS)
def test_bodies_come_to_rest_on_rough_ground_without_sinking(kind):
    random, world = np.random.default_rng(3), ws.World()
    heights = random.uniform(0, 0.5, (40, 12))
    world.add_body(ws.HeightField(heights, 1.0), static=True)
    material = ws.Material(rolling_resistance=0.8, friction=0.9)
    bodies = [
        world.add_body(random_shape(kind, random)[0], material, position=(6, y, 1.6), rpy=random.uniform(-3, 3, 3))
        for y in range(4, 37, 4)
    ]
    world.step(800)
    assert all(body.sleeping for body in bodies)
    for body in bodies:
        alone = ws.World()
        alone.add_body(
            body.parts[0].shape, position=body.position, rpy=Rotation.from_matrix(body.rotation).as_euler("xyz")
        )
        spots = body.position[:2] + random.uniform(-0.7, 0.7, (1500, 2))
        gaps = [
            hit.position[2] - surface(heights, x, y) for x, y in spots if (hit := alone.raycast((x, y, -5), (0, 0, 1)))
        ]
        assert -0.003 < min(gaps) < 0.04


def test_parallel_logs_touch_at_three_points_and_crossed_ones_at_one():
    for yaw, count in ((0, 3), (1, 1)):
        world = ws.World()
        world.add_body(ws.Cylinder(0.1, 4), rpy=ALONG_X, static=True)
        world.add_body(ws.Cylinder(0.1, 4), rpy=(0, math.pi / 2, yaw), position=(0.5 * (1 - yaw), 0, 0.199))
        points = contact_points(world)
        assert points["depth"] == pytest.approx(0.001)
        assert points["share"].sum() == count
        assert np.ptp(points["position"][:, 0]) == pytest.approx(3.5 if count > 1 else 0)


def test_a_cylinder_has_flat_ends():
    world = floor()
    lower = world.add_body(ws.Cylinder(0.3, 1), position=(0, 0, 0.5))
    upper = world.add_body(ws.Cylinder(0.2, 1), position=(0.05, 0, 1.5))
    world.step(500)
    assert lower.position == pytest.approx([0, 0, 0.5], abs=5e-4)
    assert upper.position == pytest.approx([0.05, 0, 1.5], abs=5e-4)


@pytest.mark.parametrize("past_the_axis", [0.0, 0.005])
def test_a_fast_thin_body_that_has_reached_the_other_axis_goes_back_the_way_it_came(past_the_axis):
    world = ws.World(gravity=(0, 0, 0))
    world.add_body(ws.Cylinder(0.02, 2), static=True)
    twig = world.add_body(ws.Capsule(0.01, 1), position=(0, past_the_axis, 0), rpy=ALONG_X, velocity=(0, 10, 0))
    world.step(20)
    assert twig.position[1] < -0.029


@pytest.mark.parametrize("shape", [ws.Sphere(0.01), ws.Capsule(0.005, 1), ws.Box((0.02, 0.02, 0.02))])
def test_a_fast_body_does_not_pass_through_a_thin_plate(shape):
    world = ws.World(gravity=(0, 0, 0))
    world.add_body(ws.Box((0.01, 4, 4)), static=True)
    shot = world.add_body(shape, position=(-3.3, 0, 0), velocity=(80, 0, 0))
    world.step(20)
    assert shot.position[0] < 0


def test_only_moving_bodies_and_their_neighbours_are_tested():
    world = ws.World()
    for x, y in itertools.product(range(40), range(40)):
        world.add_body(ws.Box((1, 1, 1)), position=(x, y, 0), static=True)
    ball = world.add_body(ws.Sphere(0.2), position=(20, 20, 0.7))
    world.step(5)
    space = world.engine.space
    assert (space.rough_tests, space.detailed_tests, len(space.listed)) == (1, 1, 1)
    world.step(100)
    assert ball.sleeping
    assert space.rough_tests == 0


def test_a_contact_is_no_stiffer_for_lying_on_a_sliver():
    """A wheel's rim on a beam's edge. As it shifts, a sliver of its side comes and goes over the beam's face."""
    rotation = Rotation.from_matrix([[0.7166, -0.2952, -0.632], [-0.6693, -0.0358, -0.7422], [0.1964, 0.9548, -0.2232]])
    beam = Rotation.from_matrix([[-0.0034, -0.46, 0.8879], [0.3001, -0.8475, -0.4379], [0.9539, 0.265, 0.1409]])
    counts, springs = set(), []
    for shift in np.linspace(-0.004, 0.004, 41):
        world = ws.World()
        world.add_body(ws.Box((0.2, 0.7, 0.2)), rpy=beam.as_euler("xyz"), static=True)
        place = np.array([0.6254, -0.2694, 0.2409]) + beam.apply([0, 0, shift])
        world.add_body(ws.Cylinder(0.67, 0.08), position=place, rpy=rotation.as_euler("xyz"))
        world.engine.store.search()
        shares = world.engine.space.points.array["share"]
        counts.add(len(shares))
        springs.append(shares.sum())
    assert min(counts) == 1 < max(counts)
    assert np.abs(np.diff(springs)).max() < 0.1


@pytest.mark.parametrize("kind", KINDS[:3])
@pytest.mark.parametrize("roughness", [0.02, 0.3])
def test_no_contact_with_a_height_field_is_passed_over(kind, roughness):
    """Each is lowered until, by brute force, its lowest point is 5 mm under the ground."""
    random = np.random.default_rng(5)
    heights = random.uniform(0, roughness, (9, 9)) + 0.2 * np.arange(9)
    directions = Rotation.random(20_000, random_state=1).apply([0, 0, 1])
    for _ in range(25):
        shape, turn, place = (
            random_shape(kind, random)[0],
            Rotation.random(random_state=random),
            random.uniform(3, 5, 2),
        )
        half, sideways = getattr(shape, "length", 0) / 2, directions * [1, 1, kind != "cylinder"]
        points = sideways / np.linalg.norm(sideways, axis=1)[:, None] * shape.radius
        points[:, 2] += half * np.clip(random.uniform(-2, 2, len(points)), -1, 1)
        x, y, z = (turn.apply(points) + np.append(place, 0)).T
        rise = np.max(Terrain(heights, (0.0, 0.0), 1.0).height_at(x, y) - z)
        world = ws.World()
        world.add_body(ws.HeightField(heights, 1.0), static=True)
        world.add_body(shape, position=(*place, rise - 0.005), rpy=turn.as_euler("xyz"))
        assert contact_points(world)["depth"].max() > 0.003

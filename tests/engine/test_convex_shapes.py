"""Every pair of convex shapes against Coal, and cones and hulls at rest and in rays."""

import itertools
import math

import coal
import numpy as np
import pytest
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

import worksite as ws
from scenes import G, floor
from worksite.geometry.tessellation import triangles_of

KINDS = ("sphere", "capsule", "cylinder", "box", "cone", "hull")
MARGIN = 0.002
L_SHAPE = [(0, 0), (0.6, 0), (0.6, 0.2), (0.2, 0.2), (0.2, 0.6), (0, 0.6)]
CUP = [(0, 0), (0.3, 0), (0.3, 0.3), (0.27, 0.3), (0.27, 0.03), (0, 0.03)]


def hull_mesh(points):
    return ws.Mesh(points, ConvexHull(points).simplices)


def random_shape(kind, random):
    """Ours, and Coal's."""
    a, b, c = random.uniform(0.1, 0.6, 3)
    if kind == "hull":
        points, listed = random.normal(size=(random.choice([6, 30, 300]), 3)), coal.StdVec_Vec3s()
        points *= (a, b, c) / np.linalg.norm(points, axis=1)[:, None]
        listed.extend(points)
        return hull_mesh(points), coal.Convex.convexHull(listed, False, "Qt")
    return {
        "sphere": (ws.Sphere(a), coal.Sphere(a)),
        "capsule": (ws.Capsule(a / 2, 2 * b), coal.Capsule(a / 2, 2 * b)),
        "cylinder": (ws.Cylinder(a, 2 * b), coal.Cylinder(a, 2 * b)),
        "box": (ws.Box((2 * a, 2 * b, 2 * c)), coal.Box(2 * a, 2 * b, 2 * c)),
        "cone": (ws.Cone(a, 2 * b), coal.Cone(a, 2 * b)),
    }[kind]


def coal_distance(peers, rotations, position):
    request, result = coal.DistanceRequest(), coal.DistanceResult()
    request.gjk_tolerance, request.epa_max_iterations = 1e-8, 300
    first = coal.Transform3s(rotations[0].as_matrix(), np.zeros(3))
    second = coal.Transform3s(rotations[1].as_matrix(), position)
    return coal.distance(peers[0], first, peers[1], second, request, result), np.array(result.normal)


@pytest.mark.parametrize("kinds", list(itertools.combinations_with_replacement(KINDS, 2)), ids="-".join)
def test_depths_agree_with_coal(kinds):
    random, world = np.random.default_rng([len(kind) + ord(kind[1]) for kind in kinds]), ws.World()
    for _ in range(40):
        shapes, peers = zip(*(random_shape(kind, random) for kind in kinds), strict=True)
        rotations = [Rotation.random(random_state=random) for _ in kinds]
        position = Rotation.random(random_state=random).apply([3, 0, 0])
        for wanted in (0.05, 0.01, 0.001, random.choice([0.001, -1e-4, -0.002, -0.02, -0.08]) * random.uniform(0.5, 1)):
            gap, normal = coal_distance(peers, rotations, position)
            position -= normal * (gap - wanted)
        bodies = [
            world.add_body(shape, rpy=rotation.as_euler("xyz"), position=place)
            for shape, rotation, place in zip(shapes, rotations, [(0, 0, 0), position], strict=True)
        ]
        world.engine.store.search()
        depth = world.engine.space.points.array["depth"].max(initial=-MARGIN)  # Two tips may pass right through.
        assert depth == pytest.approx(-min(coal_distance(peers, rotations, position)[0], MARGIN), abs=4e-6, rel=2e-3)
        for body in bodies:
            world.remove(body)


def shapes():
    return {
        "cone": ws.Cone(0.2, 0.5),
        "frustum": ws.Cone(0.25, 0.3, top_radius=0.15),
        "pebble": hull_mesh(np.random.default_rng(0).normal(size=(60, 3)) * (0.1, 0.08, 0.05)),
        "bracket": ws.Extrusion(L_SHAPE, 0.2),
        "cup": ws.Revolution(CUP),
        "chamfered": ws.chamfer(ws.Box((0.3, 0.4, 0.2)), 0.03),
        "wedge": ws.taper(ws.Box((0.3, 0.4, 0.2)), (1, 0)),
    }


@pytest.mark.parametrize("ground", ["plane", "box", "field", "mesh", "hull"])
@pytest.mark.parametrize("name", list(shapes()))
def test_it_comes_to_rest_on_every_kind_of_floor_and_the_floor_carries_its_weight(name, ground):
    world, shape, slab = ws.World(sleep=False), shapes()[name], ws.Box((40, 40, 1))
    under, place = {
        "plane": (ws.Plane(), (0, 0, 0)),
        "box": (slab, (0, 0, -0.5)),
        "field": (ws.HeightField(np.zeros((5, 5)), 0.37), (-1, -1, 0)),
        "mesh": (triangles_of(slab), (0, 0, -0.5)),
        "hull": (ws.Extrusion([(-30, -20), (30, -20), (0, 40)], 1), (0, 0, -0.5)),
    }[ground]
    world.add_body(under, position=place, static=True)
    body = world.add_body(shape, ws.Material(rolling_resistance=0.05), position=(0, 0, 1), rpy=(0.4, 1.1, 0.3))
    world.step(700)
    assert max(np.abs(body.velocity).max(), np.abs(body.angular_velocity).max()) < 1e-3
    lowest = (triangles_of(shape, 48 if name == "cup" else 720).vertices @ body.rotation[2]).min() + body.position[2]
    assert -2e-4 < lowest < 1e-5
    carried = sum(c.force * (1 if c.body_a is body else -1) for c in world.contacts())
    assert carried == pytest.approx((0, 0, body.mass * G), abs=0.01 * body.mass * G)


def test_a_cone_rolls_in_a_circle_about_its_tip():
    world, slant = floor(dt=0.002), math.atan2(0.2, 0.6)
    cone = world.add_body(ws.Cone(0.2, 0.6), position=(0, 0, 0.3 * math.sin(slant)), rpy=(0, math.pi / 2 + slant, 0))
    tip = cone.position + cone.rotation[:, 2] * 0.3
    cone.angular_velocity = (3, 0, 0)
    cone.velocity = np.cross((3, 0, 0), cone.centre_of_mass - tip)
    world.step(1000)
    assert cone.position + cone.rotation[:, 2] * 0.3 == pytest.approx(tip, abs=0.01)
    assert cone.rotation[0, 2] < 0  # It has gone a good way round.


@pytest.mark.parametrize("static", [False, True])
def test_a_ball_falls_into_a_cup_and_not_onto_its_hull(static):
    world = floor()
    world.add_body(ws.Revolution(CUP), static=static)
    ball = world.add_body(ws.Sphere(0.05), position=(0.1, 0, 1))
    world.step(200)
    assert ball.position[2] == pytest.approx(0.08, abs=1e-3)


@pytest.mark.parametrize(("decompose", "height"), [(False, 0.4 + 0.1 * math.sqrt(2)), (True, 0.3)])
def test_a_moving_mesh_is_its_hull_unless_decomposed(decompose, height):
    world, bracket = floor(ws.Material(friction=2)), triangles_of(ws.Extrusion(L_SHAPE, 0.4))
    world.add_body(ws.Mesh(bracket.vertices, bracket.triangles, decompose), rpy=(math.pi / 2, 0, 0))
    assert world.raycast((0.4, 0, 2), (0, 0, -1)).position[2] == pytest.approx(0.2 if decompose else 0.4, abs=0.02)
    ball = world.add_body(ws.Sphere(0.1), ws.Material(rolling_resistance=5, friction=5), position=(0.4, 0, 0.56))
    world.step(10 if not decompose else 100)
    assert ball.position[2] == pytest.approx(height, abs=0.02)


@pytest.mark.parametrize("static", [False, True])
@pytest.mark.parametrize("name", list(shapes()))
def test_rays_agree_with_the_shapes_triangles(name, static):
    random, world, shape = np.random.default_rng(1), ws.World(), shapes()[name]
    body = world.add_body(shape, rpy=(0.3, -0.8, 2), position=(1, 2, 3), static=static)
    mesh, hits = triangles_of(shape, 2000 if isinstance(shape, ws.Cone) else 48), 0
    a, b, c = (mesh.vertices @ body.rotation.T + body.position)[mesh.triangles.T]
    for _ in range(60):
        origin = body.centre_of_mass + Rotation.random(random_state=random).apply([2, 0, 0])
        direction = body.centre_of_mass + random.normal(0, 0.12, 3) - origin
        direction /= np.linalg.norm(direction)
        systems = np.stack([b - a, c - a, np.broadcast_to(-direction, a.shape)], axis=2)
        u, v, t = np.linalg.solve(systems, (origin - a)[..., None])[..., 0].T
        expected, hit = t[(u >= 0) & (v >= 0) & (u + v <= 1)].min(initial=99), world.raycast(origin, direction)
        assert (hit.distance if hit else 99) == pytest.approx(expected, abs=1e-4)
        assert hit is None or hit.normal @ direction < 0
        hits += hit is not None
    assert hits > 15

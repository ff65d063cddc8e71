"""The proxy's forces against closed forms, and that it never passes through or catches."""

import math
import runpy
from pathlib import Path

import numpy as np
import pytest
import trimesh
from scipy.spatial.transform import Rotation

import worksite as ws
from robots import URDFS
from worksite.geometry.tessellation import triangles_of
from worksite.model.parts import flattened

DT, K = 0.001, 1000.0


def quads(*faces):
    corners = np.array(faces, float).reshape(-1, 3)
    return ws.Mesh(corners, [(k, k + a, k + a + 1) for k in range(0, len(corners), 4) for a in (1, 2)])


def grid(cells, height=lambda x, y: 0 * x, dirty=None):
    """From −0.1 to 0.1 m. A dirty one is unwelded and miswound, with rounding errors and repeated triangles."""
    x, y = np.meshgrid(*[np.linspace(-0.1, 0.1, cells + 1)] * 2)
    points = np.stack([x, y, height(x, y)], axis=-1)
    mesh = quads(
        *np.stack([points[:-1, :-1], points[:-1, 1:], points[1:, 1:], points[1:, :-1]], axis=2).reshape(-1, 4, 3)
    )
    if dirty is None:
        return mesh
    corners = np.array([dirty.permutation(each) for each in mesh.vertices[mesh.triangles]])
    corners = np.concatenate([corners, corners[::7]]).reshape(-1, 3)
    return ws.Mesh(corners + dirty.uniform(-1e-7, 1e-7, corners.shape), np.arange(len(corners)).reshape(-1, 3))


def moved(proxy, *places):
    return [proxy.update(place, DT) for place in places][-1]


WALLS = {
    "plane": ws.Plane(),
    "mesh": grid(8),
    "field": ws.HeightField(np.zeros((5, 5)), 0.03),
    "box": ws.Box((1, 1, 1e-6)),
    "cylinder": ws.Cylinder(1, 1e-6),
}


@pytest.mark.parametrize("radius", [0, 0.005])
@pytest.mark.parametrize("wall", WALLS)
def test_a_wall_sticks_and_slides_as_the_closed_forms_say(wall, radius):
    proxy = ws.Proxy(WALLS[wall], radius=radius, stiffness=K, friction=(0.5, 0.3))
    top = radius + (5e-7 if wall in ("box", "cylinder") else 0)

    def at(x, depth=0.002):
        return 0.05 + x, 0.04, top - depth

    assert moved(proxy, at(0, -0.01), at(0, -1e-6)) == pytest.approx([0, 0, 0], abs=1e-12)
    assert moved(proxy, at(0)) == pytest.approx([0, 0, 2], abs=1e-9)
    assert moved(proxy, at(0.0005), at(0.00099)) == pytest.approx([-0.99, 0, 2], abs=1e-9)
    assert proxy.position == pytest.approx([0.05, 0.04, top], abs=1e-12)
    for x in np.linspace(0.00101, 0.03, 200):
        assert moved(proxy, at(x)) == pytest.approx([-0.6, 0, 2], abs=1e-9)
    assert moved(proxy, at(0.03), at(0.0303)) == pytest.approx([-0.9, 0, 2], abs=1e-9)  # It has stuck again.
    assert moved(proxy, at(0.0303, -0.001)) == pytest.approx([0, 0, 0], abs=1e-12)


@pytest.mark.parametrize("radius", [0, 0.005])
@pytest.mark.parametrize("seed", range(3))
def test_a_corner_holds_it_by_one_two_or_three_faces(radius, seed):
    turn, random = Rotation.random(random_state=seed), np.random.default_rng(seed)
    square = np.array([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)])
    proxy = ws.Proxy(quads(*(turn.apply(np.roll(square, k, axis=1)) for k in range(3))), radius=radius, stiffness=K)
    proxy.update(turn.apply([0.1, 0.1, 0.1]), DT)
    for place in random.uniform(-0.01, 0.015, (300, 3)):
        wanted = turn.apply(K * np.maximum(radius - place, 0))
        assert proxy.update(turn.apply(place), DT) == pytest.approx(wanted, abs=1e-6)


@pytest.mark.parametrize(
    ("shape", "surface", "normal"),
    [
        (ws.Sphere(0.05), (0.03, 0, 0.04), (0.6, 0, 0.8)),
        (ws.Capsule(0.05, 0.2), (0.03, 0, 0.14), (0.6, 0, 0.8)),
        (ws.Cylinder(0.05, 0.2), (0.03, 0.04, 0.01), (0.6, 0.8, 0)),
        (ws.Cone(0.3, 0.4), (0.15, 0, 0), (0.8, 0, 0.6)),
        (ws.Cone(0.3, 0.4), (0.15, 0, -0.2), (0, 0, -1)),
        (ws.Extrusion([(0, 0), (1, 0), (1, 0.2), (0.2, 0.2), (0.2, 1), (0, 1)], 1), (0.5, 0.2, 0), (0, 1, 0)),
        (ws.Revolution([(0, 0), (0.3, 0), (0.3, 0.3), (0.2, 0.3), (0.2, 0.1), (0, 0.1)]), (0.05, 0, 0.1), (0, 0, 1)),
    ],
)
def test_it_slides_to_the_nearest_point_of_each_primitive(shape, surface, normal):
    proxy, surface, normal = ws.Proxy(shape, radius=0.002), np.array(surface), np.array(normal)
    force = moved(proxy, surface + 0.05 * normal + 0.01, *[surface - 0.001 * normal] * 20)
    assert force == pytest.approx(3 * normal, abs=1e-6)


def test_a_proxy_with_mass_and_damping_is_backward_euler():
    proxy, place, speed = ws.Proxy(ws.Plane(), mass=0.2, damping=3, stiffness=K), 0.0, 0.0
    proxy.update((0, 0, 1), DT)
    for tick in range(300):
        hand = 0.02 * math.sin(tick / 30)
        speed = (0.2 * speed + DT * K * (hand - place)) / (0.2 + 3 * DT + K * DT**2)
        place += DT * speed
        assert proxy.update((hand, 0, 1), DT) == pytest.approx([K * (place - hand), 0, 0], abs=1e-8)


def test_shading_makes_a_coarse_ball_feel_round():
    ball = trimesh.creation.icosphere(2, 0.05)
    directions = Rotation.from_rotvec(np.outer(np.linspace(0, 2, 1000), (0.6, 0.8, 0))).apply((0, 0, 1))
    for shading, (least, most) in ((True, (0, 0.02)), (False, (0.1, 1))):
        proxy = ws.Proxy(ws.Mesh(ball.vertices, ball.faces), shading=shading)
        proxy.update((0, 0, 0.1), DT)
        forces = np.array([proxy.update(0.047 * direction, DT) for direction in directions])[5:]
        lean = np.linalg.norm(np.cross(forces, directions[5:]), axis=1) / np.linalg.norm(forces, axis=1)
        assert least <= lean.max() < most


def wandering(random, count, centre, size):
    """Slides, rests and stabs of up to 1 m/s, with now and then a leap."""
    speeds = random.choice([1e-6, 1e-4, 1e-3, 1e-3, 1e-2], count // 50)[:, None] * Rotation.random(
        count // 50, random_state=random
    ).apply((1, 0, 0))
    way = np.cumsum(np.repeat(speeds, 50, axis=0), axis=0) / size
    return centre + size * (np.abs((way + 1) % 4 - 2) - 1) * -1


def traced(proxy, start, path):
    proxy.update(start, DT)
    rows = np.empty((len(path), 6))
    for row, place in zip(rows, path.tolist(), strict=True):
        row[3:], row[:3] = proxy.update(place, DT), proxy._stylus.place
    return rows[:, :3], rows[:, 3:]


@pytest.mark.parametrize(("radius", "friction"), [(0, 0), (0, 0.4), (0.002, 0.2)])
def test_it_never_passes_through_a_dirty_sheet_nor_catches_on_it(radius, friction):
    random = np.random.default_rng(1)
    path = wandering(random, 100_000, np.zeros(3), np.array([0.08, 0.08, 0.01]))
    proxy = ws.Proxy(grid(23, dirty=random), radius=radius, friction=friction, shading=False)
    places, forces = traced(proxy, (0, 0, 0.02), path)
    assert places[:, 2].min() > radius
    assert forces[:, 2] == pytest.approx(K * np.maximum(radius - path[:, 2], 0), abs=0.01)
    assert (np.hypot(*forces[:, :2].T) <= friction * forces[:, 2] + 0.01).all()


@pytest.mark.parametrize("degrees", [1, 30])
@pytest.mark.parametrize("radius", [0, 0.0002])
def test_it_never_leaves_a_sharp_wedge(degrees, radius):
    slope = math.tan(math.radians(degrees / 2))
    wedge = quads(*([(0, -1, 0), (0, 1, 0), (1, 1, side * slope), (1, -1, side * slope)] for side in (-1, 1)))
    path = wandering(np.random.default_rng(2), 75_000, np.zeros(3), np.array([0.05, 0.05, 0.02]))
    places, forces = traced(ws.Proxy(wedge, radius=radius, shading=False), (0.5, 0, 0), path)
    assert (np.abs(places[:, 2]) < slope * places[:, 0]).all()
    assert np.abs(forces[:, 1]).max() < 1e-6  # Nothing holds it along the edge.


def panda_meshes(which):
    panda, parts = ws.load_machine(URDFS["panda"]), []
    for link in panda.links:
        for part in flattened(getattr(link, which)):
            mesh, pose = triangles_of(part.shape), panda.link_pose(panda.start_q, link.name)
            own = mesh.vertices @ np.array(part.rotation).T + part.position
            parts.append(trimesh.Trimesh(own @ pose[:3, :3].T + pose[:3, 3], mesh.triangles, process=False))
    return trimesh.util.concatenate(parts)


@pytest.mark.parametrize(("which", "radius", "friction"), [("parts", 0, 0), ("looks", 0.003, 0.3)])
def test_it_never_gets_inside_the_panda(which, radius, friction):
    """The meshes that are seen have gaps between the links, which a point may rightly enter."""
    whole = panda_meshes(which)
    proxy = ws.Proxy(ws.Mesh(whole.vertices, whole.faces), radius=radius, friction=friction)
    path = wandering(np.random.default_rng(3), 200_000, np.array([0.02, 0, 0.55]), np.array([0.12, 0.1, 0.5]))
    places, forces = traced(proxy, (0.5, 0, 0.5), path)
    assert (np.abs(forces).max(axis=1) > 0).mean() > 0.2
    directions = Rotation.random(100, random_state=0).apply((1, 0, 0))
    for place in places[::400]:  # From inside a link, most rays would meet the back of a face.
        faces = whole.ray.intersects_first(np.tile(place, (len(directions), 1)), directions)
        assert (np.sum(whole.face_normals[faces] * directions, axis=1) > 0)[faces >= 0].sum() < 0.5 * len(directions)


def test_a_stab_at_the_pandas_visible_meshes_ends_no_further_than_a_ray():
    whole, proxy = panda_meshes("looks"), ws.Proxy(URDFS["panda"], friction=1e6)
    aims = whole.triangles_center[:: len(whole.faces) // 20_000]
    ways = Rotation.random(len(aims), random_state=1).apply((1, 0, 0))
    _, rays, hits = whole.ray.intersects_id(aims - 2 * ways, ways, multiple_hits=False, return_locations=True)
    for way, hit, aim in zip(ways[rays], hits, aims[rays], strict=True):
        proxy.reset()
        moved(proxy, aim - 2 * way, hit - 0.0005 * way, hit + 0.0005 * way)
        assert proxy.touching
        assert (proxy.position - hit) @ way < 1e-5


@pytest.mark.parametrize("shape", [ws.Box((0.1, 0.1, 0.1)), triangles_of(ws.Sphere(0.05)), ws.Plane()])
def test_starting_inside_gives_no_kick_and_it_is_felt_after_leaving(shape):
    proxy = ws.Proxy(shape, radius=0.002)
    for z in np.linspace(-0.02, 0.08, 200):
        assert not proxy.update((0, 0, z), DT).any()
    assert moved(proxy, (0, 0, -0.001))[2] > 2.9


def test_a_fast_moving_sheet_carries_it_and_friction_holds_it_there():
    world = ws.World(gravity=(0, 0, 0))
    sheet = world.add_body(ws.Box((1, 1, 1e-4)), position=(0, 0, -0.005), velocity=(0.1, 0, 1), mass=1e9)
    proxy = ws.Proxy(world, friction=0.5)
    for tick in range(100):
        if tick % 10 == 0:
            world.step()
        force = proxy.update((0, 0, 0), DT)
    assert proxy.position[2] == pytest.approx(sheet.position[2] + 5e-5, abs=1e-9)
    assert force[0] == pytest.approx(0.1 * force[2], rel=0.02)


def test_effects():
    def with_effect(*effect):
        proxy = ws.Proxy(ws.Plane())
        proxy.add_effect(*effect)
        proxy.update((0, 0, 0.1), DT)
        return proxy

    steady = [(0.0001 * tick, 0, 0.1) for tick in range(200)]
    assert moved(with_effect("viscosity", 4), *steady) == pytest.approx([-0.4, 0, 0])
    assert moved(with_effect("magnet", 2, 0.02), (0, 0, 0.005)) == pytest.approx([0, 0, -2])
    assert not moved(with_effect("magnet", 2, 0.02), (0, 0, 0.021)).any()
    proxy = with_effect("stick-slip", 1, 200)
    pulls = np.array([proxy.update(place, DT)[0] for place in steady])
    assert (pulls.min(), (np.diff(pulls) > 0.9).sum()) == (pytest.approx(-1, abs=0.021), 3)
    proxy = with_effect("vibration", 0.5, 50)
    shakes = np.array([proxy.update((0, 0, -0.002), DT)[2] - 2 for _ in range(1000)])
    assert (np.abs(np.fft.rfft(shakes)).argmax(), shakes.max()) == (50, pytest.approx(0.5))
    proxy = with_effect("texture", 0.0002, 0.004)
    bumps = np.array([proxy.update((x, 0.001, -0.002), DT)[0] for x, _, _ in steady])
    assert bumps == pytest.approx(-2 * 0.05 * math.pi * np.cos(np.array(steady)[:, 0] * math.tau / 0.004), abs=1e-9)

    def lift(position, velocity, normal, depth, time):
        return 0.0, 0.0, 10 * position[2] + depth

    assert moved(with_effect(lift), (0, 0, 0.3)) == pytest.approx([0, 0, 3])
    with pytest.raises(ws.InputError, match="cannot be compiled"):
        with_effect(lambda position: open(position))  # noqa: PTH123, SIM115


def test_the_example_shows_the_penalty_method_falling_through_and_chattering(tmp_path):
    example = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "proxy_and_penalty.py"))
    (through, chatter), (held, stuck) = example["runs"].values()
    assert (through[-1, 5], held[-1, 5]) == (0, pytest.approx(0.027 * 300 / 1.3, rel=0.01))
    assert np.ptp(chatter[-300:, 3]) > 3 > 0.01 > np.ptp(stuck[-300:, 3])
    example["plot"](tmp_path / "plot.png")


@pytest.mark.parametrize("call", [((0, 0), DT), ((0, 0, math.nan), DT), ((0, 0, 0), 0), ("abc", DT), (None, DT)])
def test_a_wrong_position_is_refused(call):
    with pytest.raises(ws.InputError, match="three finite numbers"):
        ws.Proxy(ws.Plane()).update(*call)

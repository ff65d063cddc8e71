"""Shapes, their triangles and their convex pieces, against closed forms and trimesh."""

import math

import numpy as np
import pytest
import trimesh
from scipy.spatial import ConvexHull, Delaunay

import worksite as ws
from worksite.geometry.hulls import convex_pieces
from worksite.geometry.shapes import unit_density_mass, width_of
from worksite.geometry.tessellation import triangles_of

ELL = [(0, 0), (2, 0), (2, 1), (1, 1), (1, 3), (0, 3)]
CUP = [(0, 0), (1, 0), (1.2, 2), (1, 2), (0.8, 0.3), (0, 0.3)]
SPOOL = [(0, -1), (1, -1), (0.4, 0), (1, 1), (0, 1)]
SHAPES = [
    ws.Box((1, 2, 3)),
    ws.Sphere(0.5),
    ws.Capsule(0.2, 1),
    ws.Cylinder(0.3, 2),
    ws.Cone(0.5, 2),
    ws.Cone(0.5, 2, 0.8),
    ws.Extrusion(ELL, 0.5),
    ws.Extrusion(ELL[::-1], 0.5),
    ws.Revolution(CUP),
    ws.Revolution(SPOOL),
    ws.Revolution([(1, 0), (2, 0.5), (1.2, 1)]),
    ws.Revolution([(0, 0), (1, 1), (0.5, 1)]),
]


def as_trimesh(shape, **options):
    mesh = triangles_of(shape, **options)
    return trimesh.Trimesh(mesh.vertices, mesh.triangles, process=False)


def star(seed):
    random = np.random.default_rng(seed)
    angles = (np.arange(12) + random.random(12) * 0.9) * math.tau / 12
    return np.column_stack([np.cos(angles), np.sin(angles)]) * random.uniform(0.2, 1, (12, 1))


RANDOM = [shape for k in range(4) for shape in (ws.Extrusion(star(k), 1), ws.Revolution(np.add(star(k), (1, 0))))]


@pytest.mark.parametrize("shape", SHAPES + RANDOM)
def test_triangles_pieces_and_mass_describe_one_solid(shape):
    coarse, fine, mass = as_trimesh(shape), as_trimesh(shape, segments=360), unit_density_mass(shape)
    assert coarse.is_watertight and coarse.is_winding_consistent
    assert sum(ConvexHull(piece).volume for piece in convex_pieces(shape)) == pytest.approx(coarse.volume, rel=1e-9)
    assert mass.mass == pytest.approx(fine.volume, rel=1e-3)
    assert mass.centre == pytest.approx(fine.center_mass, abs=1e-6)
    assert np.array(mass.inertia) == pytest.approx(fine.moment_inertia, rel=1e-3, abs=1e-9)
    assert width_of(shape) >= np.ptp(coarse.vertices, axis=0).max()


def test_a_cone_has_the_textbook_mass():
    mass = unit_density_mass(ws.Cone(2, 3))
    assert (mass.mass, mass.centre.z) == pytest.approx((4 * math.pi, -0.75))
    assert np.diag(mass.inertia) / mass.mass == pytest.approx([3 / 20 * 4 + 3 / 80 * 9] * 2 + [0.3 * 4])


def test_pieces_are_few():
    shapes = ws.Sphere(1), ws.Cone(1, 1), ws.Extrusion(ELL, 1), ws.Revolution(SPOOL)
    assert [len(convex_pieces(shape)) for shape in shapes] == [1, 1, 2, 2]


@pytest.mark.parametrize("share_turned", [0, 0.3, 0.7, 1])
def test_a_miswound_soup_of_triangles_has_the_mass_of_its_solid(share_turned):
    corners = as_trimesh(ws.Extrusion(ELL, 1)).triangles.copy()
    turned = np.random.default_rng(0).random(len(corners)) < share_turned
    corners[turned] = corners[turned, ::-1]
    soup = ws.Mesh(corners.reshape(-1, 3), np.arange(3 * len(corners)).reshape(-1, 3))
    assert unit_density_mass(soup).mass == pytest.approx(4)
    assert as_trimesh(soup).volume == pytest.approx(4)


@pytest.mark.parametrize("way", [1, -1])
def test_a_hollow_stays_hollow(way):
    box = triangles_of(ws.Box((2, 2, 2)))
    triangles = np.concatenate([box.triangles, box.triangles[:, ::-1] + 8])[:, ::way]
    hollow = ws.Mesh(np.concatenate([box.vertices, box.vertices / 2]), triangles)
    assert unit_density_mass(hollow).mass == pytest.approx(7)


def test_open_and_flat_meshes_weigh_as_their_hulls():
    box = triangles_of(ws.Box((1, 2, 3)))
    assert unit_density_mass(ws.Mesh(box.vertices, box.triangles[2:])).mass == pytest.approx(6)
    for corners in ([(0, 0, 5), (1, 0, 5), (0, 1, 5)], [(0, 0, 0), (1, 1, 1), (2, 2, 2)]):
        flat = ws.Mesh(corners, [(0, 1, 2)])
        assert 0 < unit_density_mass(flat).mass == pytest.approx(ConvexHull(convex_pieces(flat)[0]).volume)
        assert unit_density_mass(flat).mass < 1e-3


def test_a_decomposed_cup_is_hollow():
    cup = triangles_of(ws.Revolution(CUP))

    def holds(point, decompose):
        pieces = convex_pieces(ws.Mesh(cup.vertices, cup.triangles, decompose))
        return any(Delaunay(piece).find_simplex(point) >= 0 for piece in pieces)

    assert holds((0, 0, 1), False) and not holds((0, 0, 1), True)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: ws.Cone(1, 1, -1), "top_radius must be 0 or more"),
        (lambda: ws.Extrusion([(0, 0), (1, 1), (1, 0), (0, 1)], 1), r"crosses or touches itself at \(0.5, 0.5\)"),
        (lambda: ws.Extrusion([(0, 0), (1, 1), (2, 2)], 1), "encloses no area"),
        (lambda: ws.Extrusion("square", 1), "list of points"),
        (lambda: ws.Revolution([(-1, 0), (1, 0), (0, 1)]), "no radius below 0"),
        (lambda: ws.Mesh(np.eye(3), [(0, 1, 3)]), "from 0 to 2"),
        (lambda: ws.Mesh(np.eye(3) * math.nan, [(0, 1, 2)]), "finite"),
        (lambda: ws.Mesh(np.zeros((3, 3)), [(0, 1, 2)]), "across"),
    ],
)
def test_wrong_shapes_are_refused(make, message):
    with pytest.raises(ws.InputError, match=message):
        make()

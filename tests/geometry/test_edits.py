import math

import numpy as np
import pytest
from scipy.spatial import ConvexHull

import worksite as ws
from worksite.geometry.hulls import convex_pieces
from worksite.geometry.shapes import unit_density_mass
from worksite.geometry.surfaces import is_closed
from worksite.geometry.tessellation import triangles_of

CUBE = ws.Box((1, 1, 1))
ELL = ws.Extrusion([(0, 0), (2, 0), (2, 1), (1, 1), (1, 3), (0, 3)], 1)


@pytest.mark.parametrize(
    ("shape", "volume"),
    [
        (ws.taper(CUBE, 0), 1 / 3),
        (ws.taper(CUBE, (1, 0)), 1 / 2),
        (ws.taper(ELL, 0.5), 4 * 7 / 12),
        (ws.chamfer(CUBE, 0.1, "sides"), 1 - 2 * 0.1**2),
        (ws.chamfer(CUBE, 0.1, "top"), 0.9 + 0.1 * (1 + 0.8 + 0.64) / 3),
        (ws.chamfer(ELL, 0.1, "ends"), 4 - 2 * (10 * 0.1**2 / 2 - 4 * 0.1**3 / 3)),
    ],
)
def test_an_edited_solid_and_its_pieces_have_the_right_volume(shape, volume):
    assert is_closed(triangles_of(shape).triangles)
    assert unit_density_mass(shape).mass == pytest.approx(volume)
    assert sum(ConvexHull(piece).volume for piece in convex_pieces(shape)) == pytest.approx(volume)


def test_round_shapes_stay_round():
    assert ws.taper(ws.Cylinder(1, 2), 0.5) == ws.Cone(1, 2, 0.5)
    cut = ws.chamfer(ws.Cylinder(1, 2), 0.3, "bottom")
    assert isinstance(cut, ws.Revolution)
    assert unit_density_mass(cut).mass == pytest.approx(2 * math.pi - 0.3**2 / 2 * math.tau * 0.9)  # by Pappus
    assert unit_density_mass(cut).centre.z > 0


def test_edits_combine():
    vertices = triangles_of(ws.taper(ws.chamfer(CUBE, 0.1), 0.5)).vertices
    assert np.abs(vertices[vertices[:, 2] == 0.5, :2]).max() == pytest.approx(0.2)


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (lambda: ws.chamfer(CUBE, 0.6), "too large"),
        (lambda: ws.chamfer(ELL, 0.55, "top"), "too large"),
        (lambda: ws.chamfer(ws.Sphere(1), 0.1), "takes a box"),
        (lambda: ws.chamfer(CUBE, 0.1, "left"), "one of all, top"),
        (lambda: ws.taper(CUBE, -1), "0 or more"),
        (lambda: ws.taper(ws.Plane(), 1), "solid shape"),
    ],
)
def test_wrong_edits_are_refused(edit, words):
    with pytest.raises(ws.InputError, match=words):
        edit()

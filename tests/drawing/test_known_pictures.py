"""Pictures whose lines are known in closed form, among them the faults that other tools' users report."""

import math
from itertools import pairwise

import numpy as np
import pytest
import shapely
import trimesh
from hypothesis import given
from hypothesis import strategies as st

import worksite as ws
from ray_checks import Rays

SEED = st.integers(0, 2**32 - 1)
SLANT = np.array([0.5, -0.7, 0.4]) / math.sqrt(0.9)


def machine_of(folder, *links):
    """Each link is the text of its parts. All are fixed to the first."""
    text = 'version = 1\nname = "m"\n'
    for number, parts in enumerate(links):
        text += f'[[links]]\nname = "l{number}"\nparts = [{parts}]\n' + ('parent = "l0"\n' if number else "")
    (folder / "m.toml").write_text(text, encoding="utf-8")
    return ws.load_machine(folder / "m.toml")


def box(size, position=(0, 0, 0), rpy=(0, 0, 0)):
    numbers = [[float(value) for value in each] for each in (size, position, rpy)]
    return '{{ shape = "box", size = {}, position = {}, rpy = {} }}'.format(*numbers)


def length(lines):
    return sum(np.linalg.norm(np.diff(line, axis=0), axis=1).sum() for line in lines)


def on_page(drawing, lines=None):
    return [drawing.picture.camera.on_page(line) for line in (drawing.visible if lines is None else lines)]


def points_along(lines, count=9):
    return np.concatenate([np.linspace(line[:-1], line[1:], count).reshape(-1, 3) for line in lines])


def cube(position=(0, 0, 0)):
    mesh = trimesh.creation.box()
    return mesh.vertices + position, np.array(mesh.faces)


def test_a_cube_shows_nine_edges_and_hides_three():
    drawing = ws.draw(ws.Box((1, 1, 1)), view=SLANT, hidden=True)
    assert (length(drawing.visible), length(drawing.hidden)) == pytest.approx((9, 3), abs=2e-3)
    heavy = drawing._data()["contour"]
    assert [length([line]) for line, is_heavy in zip(drawing.visible, heavy, strict=True) if is_heavy] == [
        pytest.approx(6, abs=0.02)
    ]


@pytest.mark.parametrize("view", ["front", "back", "left", "right", "top", "bottom"])
def test_coincident_edges_are_drawn_once(view):
    drawing = ws.draw(ws.Box((1, 1, 1)), view=view, hidden=True)
    assert length(on_page(drawing)) == pytest.approx(4, abs=1e-3)
    assert drawing.hidden == []


@pytest.mark.parametrize("one_link", [True, False])
def test_a_bar_is_hidden_inside_the_box_that_it_pierces_and_the_crossing_is_drawn(tmp_path, one_link):
    parts = box((1, 1, 1)), box((3, 0.2, 0.2))
    drawing = ws.draw(machine_of(tmp_path, *([", ".join(parts)] if one_link else parts)), view=SLANT)
    points = points_along(drawing.visible)
    assert np.abs(points).max(axis=1).min() > 0.5 - 1e-4
    crossing = [
        segment
        for line in drawing.visible
        for segment in np.stack([line[:-1], line[1:]], axis=1)
        if np.allclose(segment[:, 0], 0.5, atol=1e-4) and np.abs(segment[:, 1:]).max() < 0.11
    ]
    assert length(crossing) == pytest.approx(0.4, abs=1e-3)


def test_two_spheres_cross_in_a_circle(tmp_path):
    balls = (f'{{ shape = "sphere", radius = 1, position = [0, {y}, 0] }}' for y in (-0.6, 0.6))
    drawing = ws.draw(machine_of(tmp_path, *balls), view="front")
    points = points_along(drawing.visible)
    circle = points[np.abs(points[:, 1]) < 1e-4]
    assert np.hypot(circle[:, 0], circle[:, 2]) == pytest.approx(0.8, abs=3e-3)
    assert length(on_page(drawing)) == pytest.approx(4 * (math.pi - math.acos(0.6)) + 1.6, rel=3e-3)


@pytest.mark.parametrize("shift", [1.0, 0.6], ids=["touching", "overlapping"])
def test_no_line_parts_flush_faces_of_one_mesh(shift):
    (first, triangles), (second, _) = cube(), cube((shift, 0, 0))
    drawing = ws.draw(ws.Mesh(np.vstack([first, second]), np.vstack([triangles, triangles + 8])), view=SLANT)
    assert length(drawing.visible) == pytest.approx(6 + 3 * (1 + shift), abs=5e-3)


def test_no_line_runs_along_a_t_junction():
    points = [(0, 0, 0), (1, 0, 0), (1, 2, 0), (0, 2, 0), (1, 1, 0), (2, 0, 0), (2, 2, 0)]
    sheet = ws.Mesh(points, [(0, 1, 2), (0, 2, 3), (1, 5, 4), (4, 5, 6), (4, 6, 2)])
    assert length(ws.draw(sheet, view=SLANT).visible) == pytest.approx(8, abs=2e-3)


def test_the_edges_of_steps_are_all_seen_from_the_top(tmp_path):
    steps = (box((4 - k, 2, 1), (-k / 2, 0, k)) for k in range(4))
    drawing = ws.draw(machine_of(tmp_path, *steps), view="top", hidden=True)
    assert length(on_page(drawing)) == pytest.approx(12 + 3 * 2, abs=2e-3)
    assert drawing.hidden == []


def test_what_is_behind_the_eye_is_not_drawn(tmp_path):
    machine = machine_of(tmp_path, box((1, 1, 1)), box((1, 1, 1), (10, 0, 0)))
    drawing = ws.draw(machine, eye=(5, 0, 0), target=(0, 0, 0), style="shaded")
    assert set(drawing.links) == {"l0"}
    assert set(drawing.picture.face_links) == {0}
    assert length(on_page(drawing)) == pytest.approx(4 * 5 / 4.5, abs=1e-3)
    assert ws.draw(machine, eye=(20, 0, 0), target=(30, 0, 0)).visible == []


def test_a_rail_that_passes_the_eye_is_cut_at_the_near_plane():
    points = np.concatenate(
        ws.draw(ws.Box((20, 0.1, 0.1)), eye=(0, 0.1, 0.2), target=(-5, 0, 0.2), near=2, fov=1.5).visible
    )
    assert points[:, 0].max() == pytest.approx(-2, abs=0.01)
    assert points[:, 0].min() == pytest.approx(-10, abs=1e-6)


@given(SEED)
def test_a_lathed_solid_keeps_its_silhouette(seed):
    rng = np.random.default_rng(seed)
    vase = ws.Revolution([(0, 0), *zip(rng.uniform(0.3, 0.6, 7), np.linspace(0, 2, 7), strict=True), (0, 2)])
    drawing = ws.draw(vase, view=rng.normal(size=3))
    ring = np.array([(math.cos(a), math.sin(a), 0) for a in np.linspace(0, math.tau, 200)])
    rings = [drawing.picture.camera.on_page(r * ring + (0, 0, z)) for r, z in vase.profile if r > 0]
    shadow = shapely.union_all([shapely.MultiPoint(np.vstack(pair)).convex_hull for pair in pairwise(rings)])
    outline = shadow.exterior.interpolate(np.linspace(0, 1, 300), normalized=True)
    assert shapely.distance(outline, shapely.MultiLineString(on_page(drawing))).max() < 2e-3


@pytest.mark.parametrize("crease", [30, 1])
@pytest.mark.parametrize(
    ("shape", "ink"),
    [
        (ws.Sphere(1), math.tau),
        (ws.Capsule(1, 2), math.tau + 4 * math.sqrt(1 - SLANT[2] ** 2)),
    ],
)
def test_round_shapes_have_one_stroke_and_no_facet_lines(shape, ink, crease):
    drawing = ws.draw(shape, view=SLANT, crease=math.radians(crease))
    assert length(on_page(drawing)) == pytest.approx(ink, rel=3e-3)
    assert len(drawing.picture.on_page.starts) == 1


@given(SEED)
def test_unwelded_and_miswound_triangles_change_nothing(seed):
    rng, mesh = np.random.default_rng(seed), trimesh.creation.annulus(0.5, 1, 0.7, sections=24)
    corners, view = mesh.triangles[rng.permutation(len(mesh.faces))], rng.normal(size=3)
    corners = np.where(rng.random((len(corners), 1, 1)) < 0.5, corners, corners[:, ::-1])
    soup = ws.Mesh(corners.reshape(-1, 3), np.arange(3 * len(corners)).reshape(-1, 3))
    sound, untidy = (ws.draw(each, view=view, clean=False) for each in (ws.Mesh(mesh.vertices, mesh.faces), soup))
    assert length(on_page(untidy)) == pytest.approx(length(on_page(sound)), rel=2e-3)


@pytest.mark.parametrize("turn", [0, 0.03, 0.4])
def test_cylinders_of_one_radius_have_no_facet_lines_where_they_overlap(tmp_path, turn):
    part = '{{ shape = "cylinder", radius = 0.3, length = 1, position = [0, 0, {}], rpy = [0, 0, {}] }}'
    drawing = ws.draw(machine_of(tmp_path, part.format(0, 0), part.format(0.5, turn)), view="front")
    points = points_along(drawing.visible)
    between = points[np.abs(np.abs(points[:, 2] - 0.25) - 0.125) < 0.1]
    assert np.abs(between[:, 1]).min() > 0.299


def test_an_open_box_shows_its_inside():
    vertices, triangles = cube()
    walls = triangles[vertices[triangles][:, :, 2].min(axis=1) < 0]
    drawing = ws.draw(ws.Mesh(vertices, walls), view=(1, 1, 1))
    assert length(drawing.visible) == pytest.approx(10, abs=5e-3)  # and the far corner, right down to the near rim


def test_a_crease_that_hovers_about_the_threshold_is_drawn_whole():
    x = np.linspace(0, 10, 41)
    drop = np.tan(np.radians(15.5 + 2 * np.sin(4 * x)))
    points = np.vstack([np.column_stack([x, 0 * x + y, -abs(y) * drop]) for y in (-1, 0, 1)])
    quads = np.concatenate([np.arange(40), 41 + np.arange(40)])[:, None] + np.array([0, 1, 42, 0, 42, 41])
    roof = ws.Mesh(points, quads.reshape(-1, 3))
    ridges = [points_along(ws.draw(roof, view="top", clean=clean).visible, 200) for clean in (False, True)]
    raw, mended = (np.diff(np.sort(each[np.abs(each[:, 1]) < 1e-4, 0])).max() for each in ridges)
    assert raw > 0.2
    assert mended < 0.06


def three_bars():
    turns = np.arange(3) * math.tau / 3
    return [box((3, 0.3, 0.1), (0.5 * np.sin(a), -0.5 * np.cos(a), 0), (0, 0.2, a)) for a in turns]


@pytest.mark.parametrize("one_link", [True, False])
def test_three_bars_that_overlap_in_a_cycle(tmp_path, one_link):
    machine = machine_of(tmp_path, *([", ".join(three_bars())] if one_link else three_bars()))
    drawing = ws.draw(machine, view="top", style="shaded", clean=False)
    seen = Rays(machine, [], drawing)
    corners = np.array([(np.sin(a), -np.cos(a), 0) for a in (np.arange(3) + 0.5) * math.tau / 3])
    assert sorted(seen.cast(seen.page(seen.seen(corners)))[0]) == [0, 1, 2]  # Each is on top at one corner.
    assert (*seen.ink_errors(), seen.unmarked_borders()) == (0, 0, 0)
    assert seen.wrongly_painted() < 1e-3
    assert drawing.stats["primitives"]["split"] == 1


def test_links_that_hide_each_other_are_taken_apart_and_need_no_clipping(tmp_path):
    fork = f"{box((2, 0.3, 0.1), (0, 0, 1))}, {box((0.3, 2, 0.1), (0, 0, -1))}"
    machine = machine_of(tmp_path, fork, box((1, 1, 0.1)))
    drawing = ws.draw(machine, view="top", style="shaded")
    assert (drawing.stats["links"]["split"], drawing.stats["clipping"]["faces"]) == (2, 0)
    assert Rays(machine, [], drawing).wrongly_painted() < 1e-3


@given(seed=SEED)
def test_heaps_of_crossing_solids_agree_with_rays(tmp_path_factory, seed):
    rng = np.random.default_rng(seed)
    shapes = [
        '"box", size = [1, 0.5, 0.3]',
        '"cylinder", radius = 0.2, length = 2',
        '"cone", radius = 0.4, length = 1',
    ]
    step = rng.choice([1e-6, 0.5])  # On a coarse grid, faces touch and lie flush.

    def part():
        position, turns = (np.round(rng.uniform(-limit, limit, 3) / step) * step for limit in (0.6, 1))
        return f"{{ shape = {rng.choice(shapes)}, position = {position.tolist()}, rpy = {(turns * np.pi).tolist()} }}"

    machine = machine_of(tmp_path_factory.mktemp("heap"), *(f"{part()}, {part()}" for _ in range(3)))
    drawing = ws.draw(machine, view=rng.normal(size=3), perspective=seed % 2, style="shaded", clean=False)
    seen = Rays(machine, [], drawing)
    assert max(seen.ink_errors()) <= 0.001
    assert seen.unmarked_borders(300, jump=1) <= 0.002
    assert seen.wrongly_painted(100) <= 0.005

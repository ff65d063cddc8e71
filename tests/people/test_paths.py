import math
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
import shapely
from scipy.sparse.csgraph import dijkstra
from shapely import LineString, Point, Polygon, box

from worksite.navigation.graph import TangentGraph
from worksite.navigation.map_file import read_map
from worksite.navigation.planner import Planner
from worksite.navigation.turning import outline_at, turning_route

MAPS = Path(__file__).parents[3] / "shared" / "data" / "maps"
ROOM = box(0, 0, 10, 10)
BOXED = ROOM - box(3, 2, 6, 7)


def length(area, start, goal, radius=0.0):
    return Planner(area, radius).route(start, goal).length


def brute_force(area, points):
    """Between the points, over every pair of vertices that Shapely finds a line between."""
    nodes = np.vstack([points, np.unique(shapely.get_coordinates(area), axis=0)])
    pairs = np.array(list(combinations(range(len(nodes)), 2)))
    lines = shapely.linestrings(nodes[pairs])
    shapely.prepare(area)
    weights = np.zeros((len(nodes), len(nodes)))
    weights[*pairs.T] = np.where(shapely.covers(area, lines), shapely.length(lines) + 1e-7, 0)
    return dijkstra(weights, directed=False, indices=range(len(points)))[np.triu_indices(len(points), 1)]


def random_map(rng, count=12):
    shapes = [shapely.MultiPoint(rng.uniform(0, 10, 2) + rng.normal(0, 0.9, (4, 2))).convex_hull for _ in range(count)]
    return ROOM - shapely.union_all(shapes)


def all_pairs(points):
    return [points[ends] for ends in np.triu_indices(len(points), 1)]


def points_in(area, rng, count=8):
    points = rng.uniform(0, 10, (20 * count, 2))
    return points[shapely.contains_xy(area, *points.T)][:count]


@pytest.mark.parametrize("name", ["arena", "buw", "acrossthecape"])
def test_published_lengths(name):
    if not MAPS.is_dir():
        pytest.skip("the benchmark maps are not here")
    queries = np.loadtxt(MAPS / f"{name}.csv", delimiter=",", skiprows=1)
    routes = Planner(read_map(MAPS / f"{name}.wkt")).routes(queries[:, :2], queries[:, 2:4])
    assert [route.length for route in routes] == pytest.approx(queries[:, 4], abs=1e-6)


@pytest.mark.parametrize("seed", range(25))
def test_random_maps_match_a_visibility_graph(seed):
    area = random_map(rng := np.random.default_rng(seed))
    routes = Planner(area).routes(*all_pairs(points := points_in(area, rng)))
    assert [route.length for route in routes] == pytest.approx(brute_force(area, points), abs=2e-6)
    for route in (route for route in routes if route.length < math.inf):
        assert area.buffer(1e-9).covers(line := shapely.from_wkt(route.wkt))
        assert line.length == pytest.approx(route.length)


@pytest.mark.parametrize("seed", range(12))
def test_tiled_maps_whose_tiles_touch(seed):
    """Tiles grown by a hair close the points where they touch, and change lengths by no more than that."""
    rng = np.random.default_rng(seed)
    tiles = [box(x, y, x + 1, y + 1) for x, y in np.argwhere(rng.random((10, 10)) < 0.27)]
    area = ROOM - shapely.union_all(tiles)
    sealed = ROOM - shapely.union_all(shapely.buffer(tiles, 1e-6, join_style="mitre"))
    points = np.unique(np.floor(points_in(area, rng)), axis=0) + 0.5
    expected, turn = brute_force(sealed, points), np.array([(0.8, 0.6), (-0.6, 0.8)])
    for move in (lambda p: p, lambda p: p @ turn + (4e5, 6.7e6)):
        routes = Planner(shapely.transform(area, move)).routes(*all_pairs(move(points)))
        assert [route.length for route in routes] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("seed", range(8))
def test_no_path_comes_nearer_than_its_radius(seed):
    area = random_map(rng := np.random.default_rng(seed), 8)
    planner = Planner(area, radius := rng.uniform(0.05, 0.4))
    routes = planner.routes(*all_pairs(points := points_in(area.buffer(-1.1 * radius), rng)))
    shortest, longest = (brute_force(area.buffer(-radius * k, quad_segs=4), points) for k in (0.98, 1.06))
    lengths = np.array([route.length for route in routes])
    assert (shortest - 1e-5 <= lengths).all() and (lengths <= longest + 1e-5).all()
    for route in planner.routes(*all_pairs(points_in(area, rng, 12))) + routes:
        assert route.length == math.inf or LineString(route.points).distance(area.boundary) >= radius


def test_a_start_on_a_wall():
    assert length(BOXED, (3, 5), (8, 5)) == pytest.approx(7.828427, abs=1e-6)
    assert length(BOXED, (3, 5), (6, 5)) == pytest.approx(7)
    assert length(BOXED, (3, 2), (6, 7)) == pytest.approx(8)
    assert length(ROOM, (3, 3), (3, 3)) == 0


SQUARE = "(0 0,10 0,10 10,0 10,0 0)"
HARD_CASES = {
    "divided": ("(-5 -5,5 -5,5 5,-5 5,-5 -5),(-5 1,5 1,5 2,-5 2,-5 1)", (0, 0), (0, 4), math.inf),
    "repeated": (SQUARE + ",(3 2,4 2,4 2,6 2,6 7,5 7,3 7,3 5,3 2)", (3, 5), (8, 5), 5 + 8**0.5),
    "overlapping": (SQUARE + ",(3 2,5 2,5 7,3 7,3 2),(4 2,6 2,6 7,4 7,4 2)", (3, 5), (8, 5), 5 + 8**0.5),
    "over the edge": (SQUARE + ",(3 2,6 2,6 17,3 17,3 2)", (3, 5), (6, 5), 9),
    "touching": (SQUARE + ",(0 0,5 0,5 5,0 5,0 0),(5 5,10 5,10 10,5 10,5 5)", (4, 6), (6, 4), math.inf),
    "touching in line": (SQUARE + ",(2 2,5 2,5 5,2 5,2 2),(5 5,8 5,8 8,5 8,5 5)", (5, 6), (5, 4), 8 + 10**0.5),
    "tip on a wall": (SQUARE + ",(5 0,6 4,4 4,5 0)", (1, 0), (9, 0), 12),
}


@pytest.mark.parametrize("case", HARD_CASES)
def test_hard_cases(tmp_path, case):
    rings, start, goal, expected = HARD_CASES[case]
    (path := tmp_path / "map.wkt").write_text(f"POLYGON ({rings})")
    assert length(read_map(path), start, goal) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize(("start", "radius"), [((3, 5), 0.0), ((1, 5), 0.3)])
def test_large_coordinates(start, radius):
    far = np.array([512_345.678, 7_012_345.678])
    moved = length(shapely.transform(BOXED, lambda points: points + far), far + start, np.add(far, (8, 5)), radius)
    assert moved == pytest.approx(length(BOXED, start, (8, 5), radius), abs=1e-6)


def test_a_start_in_a_niche():
    area = BOXED | box(3, 4, 5.95, 4.1)
    assert length(area, (5.9, 4.05), (1, 4.05)) == pytest.approx(4.9)
    route = Planner(area, 0.2).route((5.9, 4.05), (8, 4.05))
    assert route.points[0][0] == pytest.approx(2.8, abs=0.01), "It leaves by the mouth, and not through the wall"


def test_a_goal_in_the_margin_is_reached_as_nearly_as_may_be():
    area = ROOM - box(5, 0, 5.01, 8)
    assert Planner(area, 0.3).route((1, 1), (5.02, 1)).points[-1] == pytest.approx((5.31, 1), abs=1e-6)
    assert length(area, (1, 1), (5.005, 1), 0.3) == length(area, (1, 1), (11, 1)) == math.inf
    assert length(ROOM - box(5, 0, 5.01, 10), (1, 1), (5.02, 1), 0.3) == math.inf


def test_growing_keeps_faces_and_concave_shapes_safe():
    wall = box(-20, -20, 20, 20) - box(-5, -0.1, 5, 0.1)
    assert Planner(wall, 0.3).route((0, 3), (0, 0.1)).points[-1] == pytest.approx((0, 0.4))
    cup = ROOM - Polygon([(2, 2), (8, 2), (8, 8), (7, 8), (7, 3), (3, 3), (3, 8), (2, 8)])
    assert LineString(Planner(cup, 0.3).route((5, 4), (5, 1)).points).distance(cup.boundary) == pytest.approx(0.3)
    doorway = ROOM - box(5, 0, 5.2, 4.5) - box(5, 5.5, 5.2, 10)
    assert (length(doorway, (1, 5), (9, 5), 0.4999), length(doorway, (1, 5), (9, 5), 0.5001)) == (8, math.inf)
    assert length(ROOM, (5, 5), (5, 6), 6.0) == math.inf


def test_the_way_round_a_corner_is_its_arc():
    exact = 2 * 4 + 0.5 * math.pi / 2
    assert exact <= length(ROOM - box(0, 0, 5, 5), (1, 5.5), (5.5, 1), 0.5) < exact + 0.003


@pytest.mark.parametrize("seed", range(6))
def test_a_local_update_gives_the_graph_of_a_fresh_build(seed):
    def edges(graph):
        return {frozenset(map(tuple, line)) for line in graph.lines.tolist()}

    graph = TangentGraph(base := random_map(rng := np.random.default_rng(seed)))
    for _ in range(8):
        graph.update(area := base - LineString(rng.uniform(0, 10, 2) + rng.normal(0, 0.7, (2, 2))).buffer(0.2, 2))
        assert edges(graph) == edges(TangentGraph(area))


def assert_fits(area, size, route):
    poses, room = np.column_stack([route.points, route.headings]), area.buffer(1e-6)
    for pose in np.linspace(poses[:-1], poses[1:], 20).reshape(-1, 3):
        assert room.covers(Polygon(outline_at(size, pose[2]) + pose[:2]))


def test_shoulders_turn_to_pass_a_gap():
    area, size = ROOM - box(5, 0, 5.5, 4.82) - box(5, 5.18, 5.5, 10), (0.28, 0.5)
    assert length(area, (1, 5), (9, 5), 0.25) == math.inf
    route = turning_route(area, size, np.array((1.0, 5)), np.array((9.0, 5)), 0.0)
    assert route.length < 8.3 and route.headings[0] == pytest.approx(0, abs=1e-4)
    assert abs(np.sin(route.headings)).max() > 0.95
    assert_fits(area, size, route)


def test_a_plank_rounds_a_corner_only_if_it_is_short_enough():
    """The longest rectangle of width w that rounds a corner between corridors of width c is 2√2·c − 2w."""
    area, ends = box(0, 0, 10, 1.5) | box(8.5, 0, 10, 10), np.array([(2.5, 0.75), (9.25, 7.5)])
    longest = 2 * 2**0.5 * 1.5 - 2 * 0.4
    assert_fits(area, (0.8 * longest, 0.4), route := turning_route(area, (0.8 * longest, 0.4), *ends))
    assert Point(route.points[-1]).distance(Point(ends[1])) < 1e-9
    assert turning_route(area, (1.02 * longest, 0.4), *ends).length == math.inf

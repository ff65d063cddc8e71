"""Shortest paths

Building each map and answering its queries, beside JuPedSim's router. The targets are to be faster in total, and 30 µs
a query on `buw`.
"""

import argparse
import time
from pathlib import Path

import jupedsim
import numpy as np

from common import DATA, judged, table

from worksite.navigation.map_file import read_map
from worksite.navigation.planner import Planner


def timed(work, *arguments):
    start = time.perf_counter()
    result = work(*arguments)
    return time.perf_counter() - start, result


def ours(area, queries):
    build, planner = timed(Planner, area)
    answer, routes = timed(planner.routes, queries[:, :2], queries[:, 2:4])
    return build, answer, np.array([route.length for route in routes])


def theirs(area, queries):
    def route(start, goal):
        try:
            return engine.compute_waypoints(start, goal)
        except RuntimeError:
            return [(np.nan, np.nan)] * 2

    build, engine = timed(jupedsim.RoutingEngine, area)
    ends = [((sx, sy), (gx, gy)) for sx, sy, gx, gy in queries[:, :4].tolist()]
    answer, routes = timed(lambda: [route(*pair) for pair in ends])
    return build, answer, np.array([np.hypot(*np.diff(points, axis=0).T).sum() for points in routes])


def row(path, repeats):
    area, queries = read_map(path), np.loadtxt(path.with_suffix(".csv"), delimiter=",", skiprows=1)
    figures = []
    for planner in (ours, theirs):
        runs = [planner(area, queries) for _ in range(repeats)]
        build, answer = np.median([run[:2] for run in runs], axis=0)
        figures.append((1e3 * build, 1e6 * answer / len(queries), np.mean(abs(runs[0][2] - queries[:, 4]) < 1e-6)))
        figures[-1] += (build + answer,)
    (build, query, right, total), peer = figures
    return [
        f"`{path.stem}`",
        f"{build:,.1f}; {peer[0]:,.1f}",
        f"{judged(f'{query:.1f}', path.stem != 'buw' or query < 30)}; {peer[1]:.1f}",
        f"{judged(f'{right:.0%}', right == 1)}; {peer[2]:.0%}",
        judged(f"{peer[3] / total:.1f}×", total < peer[3]),
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    words = "a folder with NAME.wkt and NAME.csv (sx, sy, gx, gy, length) for each map"
    parser.add_argument("maps", type=Path, nargs="?", default=DATA / "maps", help=words)
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    if not (paths := sorted(arguments.maps.glob("*.wkt"))):
        parser.error(f"{arguments.maps} has no maps")
    header = ["Ours; JuPedSim's", "Build, ms", "Query, µs", "Paths that are shortest", "Faster in total"]
    table(header, [row(path, arguments.repeats) for path in paths])


if __name__ == "__main__":
    main()

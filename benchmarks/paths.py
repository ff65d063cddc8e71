"""Shortest paths: building each map and answering its queries, beside JuPedSim's router.

Give a folder that holds NAME.wkt and NAME.csv (sx, sy, gx, gy, length) for each map.
"""

import argparse
import time
from pathlib import Path

import jupedsim
import numpy as np

from common import verdict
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


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("maps", type=Path)
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    for path in sorted(arguments.maps.glob("*.wkt")):
        area, queries = read_map(path), np.loadtxt(path.with_suffix(".csv"), delimiter=",", skiprows=1)
        print(f"{path.stem}: {len(queries)} queries")
        totals, means = [], []
        for name, planner in (("Worksite", ours), ("JuPedSim", theirs)):
            runs = [planner(area, queries) for _ in range(arguments.repeats)]
            build, answer = np.median([run[:2] for run in runs], axis=0)
            right = (abs(runs[0][2] - queries[:, 4]) < 1e-6).sum()
            totals.append(build + answer)
            means.append(1e6 * answer / len(queries))
            print(f"  {name}: build {1e3 * build:.1f} ms, query {means[-1]:.1f} µs, {right} shortest")
        print(f"  {totals[1] / totals[0]:.1f}× faster in total: {verdict(totals[0] < totals[1])}")
        if path.stem == "buw":
            print(f"  The mean query is under 30 µs: {verdict(means[0] < 30)}")


if __name__ == "__main__":
    main()

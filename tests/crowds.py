"""The standard crowd trials, for the tests and the benchmark."""

from dataclasses import dataclass

import numpy as np
import shapely
from scipy.spatial import KDTree
from shapely import box

from worksite.navigation.areas import level
from worksite.people.walkers import Walkers

RADIUS = 0.2


@dataclass
class Outcome:
    arrivals: np.ndarray  # s; infinite for those who never did
    overlap: float  # m, the worst between two people
    in_wall: float  # m
    tracks: np.ndarray  # (steps, people, 2)
    dt: float

    def crossings(self, x):
        """When each first passed this x."""
        return np.sort((self.tracks[:, :, 0] > x).argmax(axis=0)) * self.dt


def scattered(rng, count, west, south, east, north):
    """On a shaken grid, so that none overlap."""
    x, y = np.meshgrid(np.arange(west + 0.3, east - 0.29, 0.55), np.arange(south + 0.3, north - 0.29, 0.55))
    places = np.column_stack([x.ravel(), y.ravel()])
    return rng.permutation(places)[:count] + rng.uniform(-0.07, 0.07, (count, 2))


def run(area, starts, goals, seconds=120.0, measure=True, **options):
    walkers = Walkers.on_map(area, starts, goals, **options)
    arrivals, overlap, in_wall, tracks = np.full(len(starts), np.inf), 0.0, 0.0, []
    agents, walls = walkers.agents, area.boundary
    while walkers.time < seconds and not walkers.is_done:
        walkers.step()
        arrivals[(agents["arrived"] > 0) & np.isinf(arrivals)] = walkers.time
        if not measure:
            continue
        tracks.append(agents["position"][:, :2].copy())
        points, radii = tracks[-1][walkers.present], agents["radius"][walkers.present]
        a, b = KDTree(points).query_pairs(2 * agents["radius"].max(), output_type="ndarray").T
        overlap = (radii[a] + radii[b] - np.hypot(*(points[a] - points[b]).T)).max(initial=overlap)
    for track, radius in zip(np.swapaxes(tracks, 0, 1), agents["radius"], strict=True) if measure else ():
        in_wall = max(in_wall, radius - walls.distance(shapely.LineString(np.vstack([track[:1], track]))))
    return Outcome(arrivals, overlap, in_wall, np.array(tracks), walkers.crowd.dt)


def circle(seed, count=250, radius=25.0):
    angles = np.arange(count) * 2 * np.pi / count
    ring = radius * np.column_stack([np.cos(angles), np.sin(angles)])
    shaken = ring + np.random.default_rng(seed).uniform(-0.05, 0.05, ring.shape) * (seed > 0)
    return run(box(-40, -40, 40, 40), shaken, -ring)


def two_rooms(width=1.0):
    return box(-8, -4, 8, 4) - box(-0.1, -4, 0.1, -width / 2) - box(-0.1, width / 2, 0.1, 4)


def door(seed, count=100, width=1.0):
    starts = scattered(np.random.default_rng(seed), count, -8, -2.5, -0.1, 2.5)
    return run(two_rooms(width), starts, np.tile((4.0, 0.0), (count, 1)), leave=True)


def flow(outcome):
    """People a second through the door, leaving out the first and last tenth."""
    times = outcome.crossings(0.0)
    skipped = len(times) // 10
    return (len(times) - 2 * skipped - 1) / (times[-skipped - 1] - times[skipped])


def counterflow(seed, each=20, leave=False, width=1.0):
    rng = np.random.default_rng(seed)
    starts = np.vstack([scattered(rng, each, -6, -3, -2, 3), scattered(rng, each, 2, -3, 6, 3)])
    return run(two_rooms(width), starts, starts * (-1, 1), leave=leave)


def rimea_1():
    return run(box(-1, 0, 42, 2), np.array([(0.0, 1.0)]), np.array([(41.0, 1.0)]), speeds=1.33).crossings(40.0)[0]


def rimea_6(seed):
    starts = scattered(np.random.default_rng(seed), 20, 0, 0, 6, 2)
    return run(box(0, 0, 12, 2) | box(10, 0, 12, 12), starts, np.tile((11.0, 11.5), (20, 1)), leave=True)


def rimea_9(seed, exits, measure=True):
    """Each takes the nearest exit."""
    doors = np.array([(7.5, 0.0), (22.5, 0.0), (7.5, 20.0), (22.5, 20.0)])[:exits]
    area = shapely.union_all([box(0, 0, 30, 20), *(box(x - 0.5, y - 1, x + 0.5, y + 1) for x, y in doors)])
    starts = scattered(np.random.default_rng(seed), 1000, 0, 0, 30, 20)
    goals = doors[KDTree(doors).query(starts)[1]]
    goals[:, 1] += np.where(goals[:, 1] > 0, 0.7, -0.7)
    return run(area, starts, goals, seconds=600, measure=measure, leave=True)


def weidmann(density):
    return 1.34 * (1 - np.exp(-1.913 * (1 / density - 1 / 5.4)))


def speed_at(density, seed=0, inner=8.0, width=3.0):
    """The mean speed round a ring corridor, once it has settled."""
    area = shapely.Point(0, 0).buffer(inner + width, quad_segs=24) - shapely.Point(0, 0).buffer(inner, quad_segs=24)
    x, y = np.meshgrid(np.arange(-30, 31.0), np.arange(-34, 35.0))
    places = 0.405 * np.column_stack([(x + y % 2 / 2).ravel(), y.ravel() * np.sqrt(0.75)])
    places = places[abs(np.hypot(*places.T) - inner - width / 2) < width / 2 - RADIUS - 0.01]
    starts = np.random.default_rng(seed).permutation(places)[: round(density * area.area)]
    walkers, speeds = Walkers.on_map(area, starts, starts), []
    agents = walkers.agents
    for step in range(1200):
        (x, y, _), (vx, vy, _) = agents["position"].T, agents["velocity"].T
        radii, angles = np.hypot(x, y), np.arctan2(y, x)
        if step % 4 == 0:
            ahead = angles + 1.5 / radii
            agents["goal"] = level(radii[:, None] * np.column_stack([np.cos(ahead), np.sin(ahead)]))
            agents["passes_through"], agents["arrived"] = True, False
            walkers.plan_again()
        speeds.append(np.mean((x * vy - y * vx) / radii))
        walkers.step()
    return float(np.mean(speeds[600:]))

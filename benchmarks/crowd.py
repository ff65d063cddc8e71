"""Crowds

People all over a square make for the opposite place, beside RVO2 (pyrvo), of which only the step is timed. The targets
are twice its speed, and at most 12 times the cost for ten times the people. The trials take ten seeds, and everyone
must arrive within 120 s without overlapping.
"""

import argparse
import time

import numpy as np
import pyrvo
import shapely
from matplotlib.figure import Figure

from common import IMAGES, judged, paragraph, span, table

import crowds
from worksite.people.walkers import RADIUS, SPEED, Walkers

WARM_UP, STEPS = 100, 100
RVO_SETTINGS = (0.05, 5.0, 10, 2.5, 1.0, RADIUS, SPEED)  # step, sight, neighbours and horizons, as ours where it can be


def square(count, density):
    """People all over a square, each bound for the opposite place."""
    side, rng = int(np.ceil(count**0.5)), np.random.default_rng(0)
    places = (np.argwhere(np.ones((side, side)))[:count] - side / 2) / density**0.5
    return rng.permutation(places + rng.uniform(-0.1, 0.1, places.shape))


def ours(starts):
    reach = abs(starts).max() + 5
    walkers, times = Walkers.on_map(shapely.box(-reach, -reach, reach, reach), starts, -starts), []
    for _ in range(WARM_UP + STEPS):
        start = time.perf_counter()
        walkers.step()
        times.append(time.perf_counter() - start)
    return np.median(times[WARM_UP:])


def theirs(starts):
    """Only its own step is timed, and not the steering that its user must add."""
    simulator, times = pyrvo.RVOSimulator(*RVO_SETTINGS), []
    for x, y in starts.tolist():
        simulator.add_agent((x, y))
    for _ in range(WARM_UP + STEPS):
        for index, (x, y) in enumerate(starts.tolist()):
            here = simulator.get_agent_position(index)
            way = complex(-x - here.x, -y - here.y)
            way *= SPEED / max(abs(way), SPEED)
            simulator.set_agent_pref_velocity(index, (way.real, way.imag))
        start = time.perf_counter()
        simulator.do_step()
        times.append(time.perf_counter() - start)
    return np.median(times[WARM_UP:])


def steps():
    densities, columns = (0.25, 1, 2), []
    for density in densities:
        thousand, many = square(1000, density), square(10_000, density)
        small, peer, large = 1e3 * np.min([(ours(thousand), theirs(thousand), ours(many)) for _ in range(3)], axis=0)
        columns.append(
            [judged(f"{small:.2f}", peer >= 2 * small), f"{peer:.2f}", judged(f"{large:.1f}", large <= 12 * small)]
        )
    names = ("1,000 people, ms a step", "The same in pyrvo", "10,000 people")
    table(["People a m² at the start", *densities], zip(names, *columns, strict=True))


def trials():
    rows, named = [], {"Circle of 250": crowds.circle, "1 m door": crowds.door, "20 against 20": crowds.counterflow}
    for name, trial in named.items():
        outcomes = [trial(seed) for seed in range(10)]
        ends, overlap = [each.arrivals.max() for each in outcomes], max(each.overlap for each in outcomes)
        figures = f"{span(ends)} s, with {1e3 * overlap:.1f} mm of overlap"
        rows.append([name, judged(figures, max(ends) <= 120 and overlap < 0.01), "120 s"])
        if trial is crowds.door:
            flows = list(map(crowds.flow, outcomes))
            rows.append(
                ["… people a second", judged(span(flows, ".1f"), 1 <= min(flows) <= max(flows) <= 1.9), "1–1.9"]
            )
    corridor, corner = crowds.rimea_1(), crowds.rimea_6(0)
    is_clear = corner.arrivals.max() < np.inf and corner.in_wall < 1e-6
    two, four = (crowds.rimea_9(0, exits, measure=False).arrivals.max() for exits in (2, 4))
    rows += [
        ["RiMEA 1, a corridor", judged(f"{corridor:.1f} s", 26 <= corridor <= 34), "26–34 s"],
        ["RiMEA 6, a corner", judged(f"{1e3 * corner.in_wall:.1f} mm into a wall", is_clear), "0"],
        ["RiMEA 9, by two exits; by four", judged(f"{two:.0f}; {four:.0f} s", 0.4 <= four / two <= 0.6), "About half"],
    ]
    table(["Trial", "Measured", "Target"], rows)


def plot():
    densities = np.array([0.25, 0.5, 0.75, 1, 1.25, 1.5, 2, 2.5, 3, 3.5, 4, 4.5, 5])
    speeds, smooth = np.array([crowds.speed_at(density) for density in densities]), np.linspace(0.05, 5.4, 200)
    figure = Figure(figsize=(5.5, 3.4), layout="constrained")
    axes = figure.add_subplot(xlabel="People per m²", ylabel="Speed, m/s", xlim=(0, 5.5), ylim=(0, 1.45))
    axes.plot(smooth, crowds.weidmann(smooth), color="#59626b", label="Weidmann")
    axes.plot(densities, speeds, "o", color="#d6204b", label="Worksite, in a ring corridor 3 m wide")
    axes.legend(frameon=False)
    figure.savefig(IMAGES / "speed-and-density.png", dpi=120)
    error = abs(speeds - crowds.weidmann(densities)).max()
    paragraph(
        f"Speed is within {error:.2f} m/s of [Weidmann's curve](images/speed-and-density.png), to which it is tuned."
    )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (steps, trials, plot)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts)
    only = parser.parse_args().only
    for part in [parts[only]] if only else parts.values():
        part()

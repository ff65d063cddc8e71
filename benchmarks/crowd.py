"""Crowds: the time for a step beside RVO2 (pyrvo), the standard trials, and speed against density."""

import argparse
import sys
import time
from pathlib import Path

import numpy as np
import pyrvo
import shapely
from matplotlib.figure import Figure

from common import verdict
from worksite.people.walkers import RADIUS, SPEED, Walkers

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
import crowds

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
    for density in (0.25, 1.0, 2.0):
        thousand, many = square(1000, density), square(10_000, density)
        small, peer, large = np.min([(ours(thousand), theirs(thousand), ours(many)) for _ in range(3)], axis=0)
        print(f"Starting at {density:g} a m²:")
        print(f"  1,000 take {1e3 * small:.2f} ms, and pyrvo {1e3 * peer:.2f} ms: ", end="")
        print(f"{peer / small:.1f}× faster, {verdict(peer >= 2 * small)}")
        print(f"  10,000 take {1e3 * large:.2f} ms: {large / small:.1f}× that, {verdict(large <= 12 * small)}")


def trials():
    for name, trial in (("circle", crowds.circle), ("door", crowds.door), ("20 against 20", crowds.counterflow)):
        outcomes = [trial(seed) for seed in range(10)]
        ends, overlap = [each.arrivals.max() for each in outcomes], max(each.overlap for each in outcomes)
        met = verdict(max(ends) <= 120 and overlap < 0.01)
        print(f"{name}: all arrive in {min(ends):.0f} to {max(ends):.0f} s, overlap {1e3 * overlap:.3f} mm: {met}")
        if name == "door":
            flows = list(map(crowds.flow, outcomes))
            print(
                f"  flow {min(flows):.2f} to {max(flows):.2f} a second: {verdict(1 <= min(flows) <= max(flows) <= 1.9)}"
            )
    print(f"RiMEA 1: {(corridor := crowds.rimea_1()):.1f} s: {verdict(26 <= corridor <= 34)}")
    corner = crowds.rimea_6(0)
    met = verdict(corner.arrivals.max() < np.inf and corner.in_wall < 1e-6)
    print(f"RiMEA 6: {corner.arrivals.max():.1f} s, {1e3 * corner.in_wall:.3f} mm into a wall: {met}")
    two, four = (crowds.rimea_9(0, exits, measure=False).arrivals.max() for exits in (2, 4))
    print(f"RiMEA 9: {two:.0f} s by two exits and {four:.0f} s by four: {verdict(0.4 <= four / two <= 0.6)}")


def plot(path):
    densities, smooth = (
        np.array([0.25, 0.5, 0.75, 1, 1.25, 1.5, 2, 2.5, 3, 3.5, 4, 4.5, 5]),
        np.linspace(0.05, 5.4, 200),
    )
    speeds = np.array([crowds.speed_at(density) for density in densities])
    print(f"Speed is within {abs(speeds - crowds.weidmann(densities)).max():.2f} m/s of Weidmann's curve")
    figure = Figure(figsize=(5.5, 3.4), layout="constrained")
    axes = figure.add_subplot(xlabel="People per m²", ylabel="Speed, m/s", xlim=(0, 5.5), ylim=(0, 1.45))
    axes.plot(smooth, crowds.weidmann(smooth), color="#59626b", label="Weidmann")
    axes.plot(densities, speeds, "o", color="#d6204b", label="Worksite, in a ring corridor 3 m wide")
    axes.legend(frameon=False)
    figure.savefig(path, dpi=120)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["steps", "trials", "plot"])
    parser.add_argument("--plot", type=Path, default=Path("speed-and-density.png"))
    arguments = parser.parse_args()
    for name, part in (("steps", steps), ("trials", trials), ("plot", lambda: plot(arguments.plot))):
        if arguments.only in (None, name):
            part()

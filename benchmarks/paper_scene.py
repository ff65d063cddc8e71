"""The scene of Hayashi et al. (1997): 24 objects growing past 206, with the time of collision and of dynamics.

The objects are the ground, the harvester (as one) and 22 spruces, and then every stump, log and
branch. As in the paper, fallen branches stay objects here, rather than becoming slash.
"""

from dataclasses import replace

import numpy as np
from matplotlib.figure import Figure

from common import RESULTS
from worksite.app.harvest import AutomaticHarvest
from worksite.forestry.site import make_site
from worksite.forestry.stands.generator import generate_stand
from worksite.timber.species import Species

TREES, LAST_COUNT = 22, 500
PAPER_MS = 18  # a cycle, on a 200 MHz processor


def measure() -> np.ndarray:
    """A row for each step: time, objects, collision ms and dynamics ms."""
    stand = replace(generate_stand(0, TREES), species=(Species.SPRUCE,) * TREES)
    job = AutomaticHarvest(make_site(stand))
    harvest, engine = job.harvest, job.harvest.engine
    harvest.forest.slash.watch = lambda bodies: None
    extra_links, rows = len(harvest.harvester.spec.links) - 1, []
    while (objects := engine.body_count - extra_links) < LAST_COUNT and job.operator.ended is None:
        harvest.step(job.operator.controls())
        rows.append((harvest.time, objects, engine.collision_seconds, engine.dynamics_seconds))
    table = np.array(rows)
    table[:, 2:] = 1000 * np.diff(table[:, 2:], axis=0, prepend=0)
    return table


def plot(table: np.ndarray) -> Figure:
    figure = Figure(figsize=(10, 3.8), layout="constrained")
    by_time, by_count = figure.subplots(1, 2, sharey=True)
    tenths = table[: len(table) // 10 * 10].reshape(-1, 10, 4).mean(axis=1)
    for column, name in ((2, "Collision"), (3, "Dynamics")):
        by_time.plot(tenths[:, 0], tenths[:, column], linewidth=1, label=name)
        by_count.scatter(tenths[:, 1], tenths[:, column], s=7, alpha=0.6, linewidths=0, label=name)
    counts = by_time.twinx()
    counts.plot(table[:, 0], table[:, 1], color="0.35", linewidth=1)
    counts.set(ylabel="Objects (grey)", ylim=(0, None))
    by_time.set(xlabel="Simulated time (s)", ylabel="ms a step, over each 0.1 s", ylim=(0, None))
    by_count.axvline(206, color="0.35", linestyle=":", label="End of the paper's run")
    by_count.set(xlabel="Objects")
    by_count.legend(loc="upper left")
    return figure


if __name__ == "__main__":
    table = measure()
    print(f"{table[0, 1]:.0f} objects grew to {table[-1, 1]:.0f} in {table[-1, 0]:.0f} s")
    for low, high in ((0, 50), (50, 207), (207, LAST_COUNT)):
        collision, dynamics = table[(table[:, 1] >= low) & (table[:, 1] < high), 2:].mean(axis=0)
        print(f"{low:3} to {high - 1:3} objects: collision {collision:.3f} ms, dynamics {dynamics:.3f} ms")
    print(f"The paper took {PAPER_MS} ms a cycle.")
    RESULTS.mkdir(exist_ok=True)
    plot(table).savefig(RESULTS / "paper-scene.png", dpi=110)
    print(f"Wrote {RESULTS / 'paper-scene.png'}")

"""The paper's scene

As in Hayashi et al. (1997), it starts with 24 objects: the ground, the harvester and 22 spruces. Fallen branches stay
objects. Their run took about 9 ms for collision and 8 ms for dynamics on a 200 MHz processor. Here time follows the
number of bodies that are moving, and falls back as they sleep. Collision is timed by a search of its own before each
step, and dynamics is the step less that.
"""

from dataclasses import replace
from itertools import pairwise
from time import perf_counter

import numpy as np
from matplotlib.figure import Figure

from common import IMAGES, paragraph, span, table

from rig import job_on
from worksite.forest.stands.generator import generate_stand
from worksite.forest.tract import make_tract
from worksite.timber.species import Species

TREES, LAST_COUNT = 22, 500


def measure() -> np.ndarray:
    """A row for each step: time, objects, collision ms and dynamics ms."""
    stand = replace(generate_stand(0, TREES), species=(Species.SPRUCE,) * TREES)
    job = job_on(make_tract(stand))
    site, engine, seat = job.site, job.site.engine, job.site.seats[0]
    site.forest.slash.drop = lambda body, tree, branch: None
    extra_links, rows = len(seat.robot.machine.links) - 1, []
    while (objects := engine.body_count - extra_links) < LAST_COUNT and seat.ended is None:
        seat.update()
        began = perf_counter()
        engine.store.search()  # The step then does the same again.
        searched = perf_counter()
        engine.run(1, str)
        collision = searched - began
        rows.append((site.time, objects, 1000 * collision, 1000 * max(perf_counter() - searched - collision, 0)))
    return np.array(rows)


def plot(steps: np.ndarray) -> Figure:
    figure = Figure(figsize=(10, 3.8), layout="constrained")
    by_time, by_count = figure.subplots(1, 2, sharey=True)
    tenths = steps[: len(steps) // 10 * 10].reshape(-1, 10, 4).mean(axis=1)
    for column, name in ((2, "Collision"), (3, "Dynamics")):
        by_time.plot(tenths[:, 0], tenths[:, column], linewidth=1, label=name)
        by_count.scatter(tenths[:, 1], tenths[:, column], s=7, alpha=0.6, linewidths=0, label=name)
    counts = by_time.twinx()
    counts.plot(steps[:, 0], steps[:, 1], color="0.35", linewidth=1)
    counts.set(ylabel="Objects (grey)", ylim=(0, None))
    by_time.set(xlabel="Simulated time (s)", ylabel="ms a step, over each 0.1 s", ylim=(0, None))
    by_count.axvline(206, color="0.35", linestyle=":", label="End of the paper's run")
    by_count.set(xlabel="Objects")
    by_count.legend(loc="upper left")
    return figure


if __name__ == "__main__":
    steps = measure()
    stages = [steps[(steps[:, 1] >= low) & (steps[:, 1] < high)] for low, high in pairwise((0, 50, 207, LAST_COUNT))]
    names = {2: "Collision, ms", 3: "Dynamics, ms"}
    rows = [[name, *(f"{stage[:, column].mean():.3f}" for stage in stages)] for column, name in names.items()]
    table(["Objects", *(span(stage[:, 1]) for stage in stages)], rows)
    plot(steps).savefig(IMAGES / "paper-scene.png", dpi=110)
    paragraph("![Collision and dynamics time against simulated time, and against the objects](images/paper-scene.png)")

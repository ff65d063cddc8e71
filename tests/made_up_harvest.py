"""A plausible HarvestResult without any physics, for testing outputs and the command."""

import dataclasses

import numpy as np

from worksite.operators.limits import Skipped
from worksite.outputs.results import HarvestResult, Log, MachineResult


def made_up_result(site, trees=3, **changes):
    stand, rng = site.stand, np.random.default_rng(0)
    road = stand.x.min() + 8
    order = np.lexsort((stand.y, stand.x > road + 8))
    taken = order[:trees]
    logs, slash = [], []
    for tree in taken:
        x, y = road + rng.choice([-4.5, 4.5]), stand.y[tree]
        for piece in range(3):
            position, heading = (x, y + 0.3 * piece, float(site.terrain.height_at(x, y))), rng.normal(0, 0.1)
            direction = (np.cos(heading), np.sin(heading), 0.0)
            pose = np.add(position, site.offset), np.array(direction)
            logs.append(Log(stand.row[tree], stand.species[tree], 4.0 * piece, 4.0, 0.15, 0.1, "Sawlog", *pose, 1))
        slash += [(*rng.normal((road, y, 0), 0.7), rng.uniform(0, 6), 1.5, 2.0) for _ in range(80)]
    trace = np.zeros((1 + 100 * trees, 11))
    trace[:, 0] = 0.1 * np.arange(len(trace))
    trace[:, 2] = np.linspace(stand.y.min() - 12, stand.y[taken].max(initial=stand.y.min()), len(trace))
    trace[:, 1] = road + np.sin(trace[:, 2] / 5)
    trace[:, 7:10] = trace[:, 1:4] + np.array([0, 5, 2])
    result = HarvestResult(
        ended="finished",
        simulated_s=10.0 * trees,
        wall_s=0.1 * trees,
        felled=tuple(stand.row[taken]),
        seconds_per_tree=(10.0,) * trees,
        logs=tuple(logs),
        skipped=tuple(Skipped(row, "too thick", np.True_) for row in stand.row[order[trees : trees + min(trees, 1)]]),
        slash=np.array(slash).reshape(-1, 6),
        machines=(MachineResult("harvester", "finished", {}, trace, ()),),
        bodies_start=1,
        bodies_peak=np.int64(90),
        bodies_lost=0,
        step_ms={"mean": 0.1, "p99": 0.4, "max": 1.0},
        mass_error=2e-16,
        least_tipping_margin=0.4,
        state_hash="abc123",
    )
    return dataclasses.replace(result, **changes)

"""Many runs

`CraneReach` under random actions, and one sweep of 32 harvests on one worker and on two, from the command's start to
its end. Some 5 s of that, for imports and for starting and ending Dask, take as long with two workers as with one.
"""

import csv
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import gymnasium
import numpy as np

from common import judged, table

EPISODES = 20
PLAN = f"version = 1\nstands = [{{ generated_trees = 30 }}]\nseeds = {[*range(32)]}\ntrees = 8\n"


def crane_reach():
    env, resets, paces = gymnasium.make("worksite.batch:worksite/CraneReach-v0"), [], []
    for seed in range(EPISODES):
        actions, began = np.random.default_rng(seed).uniform(-1, 1, (300, 3)).astype(np.float32), perf_counter()
        env.reset(seed=seed)
        resets.append(perf_counter() - began)
        for action in actions:
            env.step(action)
        paces.append(5 * len(actions) / (perf_counter() - began - resets[-1]))
    pace, reset = np.median(paces), 1000 * np.median(resets)
    return [
        ["`CraneReach`, physics steps a second", judged(f"{pace:,.0f}", pace > 5000), "5,000"],
        ["… a reset, ms", judged(f"{reset:.1f}", reset < 5), 5],
    ]


def sweep(plan, workers):
    out, began = plan.parent / str(workers), perf_counter()
    command = [sys.executable, "-m", "worksite", "sweep", plan, "--out", out, "--workers", str(workers)]
    subprocess.run(command, check=True, capture_output=True)
    seconds = perf_counter() - began
    rows = list(csv.DictReader((out / "results.csv").read_text().splitlines()))
    stepping = sum(float(row["wall_s"]) for row in rows) / workers
    return seconds, stepping, [row["state_hash"] for row in rows]


if __name__ == "__main__":
    rows = crane_reach()
    with TemporaryDirectory() as folder:
        (plan := Path(folder, "plan.toml")).write_text(PLAN)
        (one, alone, hashes), (two, shared, again) = sweep(plan, 1), sweep(plan, 2)
    rows += [
        ["The sweep on one worker; on two, s", f"{one:.0f}; {two:.0f}", ""],
        ["… of which stepping, s", f"{alone:.0f}; {shared:.0f}", ""],
        ["… times as fast on two", judged(f"{one / two:.2f}", one / two >= 1.8), 1.8],
        ["… its hashes", judged("The same" if hashes == again else "Differ", hashes == again), ""],
    ]
    table(["", "Measured", "Target"], rows)

"""CraneReach's pace, and one sweep run on one worker and on two, from the command's start to its end."""

import csv
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import gymnasium
import numpy as np

from common import verdict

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
    print(f"CraneReach: {pace:,.0f} physics steps a second, reset {reset:.1f} ms: {verdict(pace > 5000 and reset < 5)}")


def sweep(plan, workers):
    out, began = plan.parent / str(workers), perf_counter()
    command = [sys.executable, "-m", "worksite", "sweep", plan, "--out", out, "--workers", str(workers)]
    subprocess.run(command, check=True, capture_output=True)
    seconds = perf_counter() - began
    rows = list(csv.DictReader((out / "results.csv").read_text().splitlines()))
    stepping = sum(float(row["wall_s"]) for row in rows) / workers
    print(f"{len(rows)} runs on {workers}: {seconds:.1f} s, of which {stepping:.1f} s stepping")
    return seconds, [row["state_hash"] for row in rows]


if __name__ == "__main__":
    crane_reach()
    with TemporaryDirectory() as folder:
        (plan := Path(folder, "plan.toml")).write_text(PLAN)
        (one, hashes), (two, again) = sweep(plan, 1), sweep(plan, 2)
    print(f"Two workers give {one / two:.2f} times one: {verdict(one / two >= 1.8)}. Same hashes: {hashes == again}")

"""Trains a linear controller on CraneReach by the cross-entropy method, and plots it against random levers.

    python examples/train_crane.py [train_crane.png] [generations]

It needs `pip install "worksite[learn]"`, and takes two or three minutes on two cores.
"""

import os
import sys
from collections.abc import Callable

import numpy as np
from matplotlib.figure import Figure

try:
    import gymnasium
except ImportError:
    sys.exit('This example needs an extra: pip install "worksite[learn]"')

POPULATION, ELITE, TARGETS, TRIALS = 16, 4, 2, 16
SHAPE = (3, 6)  # levers by features
FIRST_SPREAD, LEARNING_RATE, NOISE = 0.5, 0.4, 0.02  # The noise keeps the spread from closing too soon.
UNSEEN = 1000  # the first seed of the trials, beyond those of training
ACTION_TIME = 0.05  # s
PLOTTED_STEPS = 300

Policy = Callable[[np.ndarray], np.ndarray]


def features(seen: np.ndarray) -> np.ndarray:
    """The way to the target and the head's velocity, each across, up and along the boom."""
    target, head, velocity = seen[:, 0:3], seen[:, 3:6], seen[:, 6:9]
    outward = (head[:, 0] + 1j * head[:, 1]) / np.hypot(head[:, 0], head[:, 1])
    columns = []
    for vector in (target - head, velocity):
        level = (vector[:, 0] + 1j * vector[:, 1]) / outward
        columns += [level.imag, vector[:, 2], level.real]
    return np.column_stack(columns)


def linear(weights: np.ndarray) -> Policy:
    """One matrix for each environment, or one for all."""
    return lambda seen: np.tanh((weights @ features(seen)[:, :, None])[:, :, 0])


def episodes(envs: gymnasium.vector.VectorEnv, policy: Policy, seeds: list[int]) -> tuple[np.ndarray, np.ndarray]:
    """Each environment's return, and its distance from the target at each step."""
    seen, _ = envs.reset(seed=seeds)
    returns, distances, over = np.zeros(envs.num_envs), [], np.zeros(envs.num_envs, bool)
    while not over.all():
        seen, rewards, tipped, timed_out, info = envs.step(policy(seen).astype(np.float32))
        returns += rewards * ~over
        distances.append(info["distance"])
        over |= tipped | timed_out
    return returns, np.array(distances)[:PLOTTED_STEPS]


def train(envs: gymnasium.vector.VectorEnv, generations: int) -> tuple[np.ndarray, list[float]]:
    random, mean, spread, history = np.random.default_rng(0), np.zeros(SHAPE), np.full(SHAPE, FIRST_SPREAD), []
    for generation in range(generations):
        tried, count = mean + spread * random.normal(size=(POPULATION, *SHAPE)), envs.num_envs
        scores = np.zeros(POPULATION)
        for seed in range(generation * TARGETS, (generation + 1) * TARGETS):
            for first in range(0, POPULATION, count):
                scores[first : first + count] += episodes(envs, linear(tried[first : first + count]), [seed] * count)[0]
        best = tried[np.argsort(scores)[-ELITE:]]
        mean, spread = best.mean(axis=0), (1 - LEARNING_RATE) * spread + LEARNING_RATE * best.std(axis=0) + NOISE
        history.append(scores.mean() / TARGETS)
        print(f"Generation {generation + 1} of {generations}: mean return {history[-1]:.1f}", flush=True)
    return mean, history


def main(picture: str = "train_crane.png", generations: str = "25") -> None:
    count = 2 ** int(np.log2(min(os.cpu_count() or 1, POPULATION)))
    envs = gymnasium.make_vec("worksite.batch:worksite/CraneReach-v0", count)
    weights, history = train(envs, int(generations))
    figure = Figure(figsize=(10, 3.6), layout="constrained")
    learning, reaching = figure.subplots(1, 2)
    learning.plot(range(1, len(history) + 1), history, "k.-")
    learning.set(xlabel="generation", ylabel="mean return")
    envs.action_space.seed(0)
    for name, policy in {"random": lambda _: envs.action_space.sample(), "trained": linear(weights)}.items():
        runs = [episodes(envs, policy, list(range(k, k + count))) for k in range(UNSEEN, UNSEEN + TRIALS, count)]
        distances = np.hstack([each for _, each in runs])
        time = ACTION_TIME * np.arange(len(distances))
        reaching.plot(time, np.median(distances, axis=1), label=name)
        reaching.fill_between(time, *np.percentile(distances, [10, 90], axis=1), alpha=0.2)
        print(f"On new targets, {name}: return {np.mean([each for each, _ in runs]):.1f}")
    reaching.set(xlabel="time, s", ylabel="distance from new targets, m", ylim=0)
    reaching.legend()
    figure.savefig(picture, dpi=120)
    envs.close()


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Piles

200 or 1,000 logs drop between stakes, with sleeping off, and a 20 t box rests on two 5 kg rods. Worksite's logs are
cylinders. The peers' are two capsules each, which is their best case, and Rapier's deepest overlap comes from a few
that are nearly parallel. The targets are 3 times MuJoCo's speed, faster than Rapier, and at most 6 times the cost for
five times the logs. A pile is solved as one, until its worst contact has converged, so the larger takes more
iterations. Its 10 MB of tables also outgrow the processor's cache.
"""

import statistics
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from time import process_time

from common import judged, table

import rivals

STEPS, FALLING, SETTLED = 1000, 200, 200  # in all, then the first and the last of those
ENGINES: dict[str, Callable[[list[rivals.Solid]], rivals.Rival]] = {
    "Worksite": rivals.Worksite,
    "MuJoCo": rivals.MuJoCo,
    "Rapier, 40 substeps": partial(rivals.Rapier, substeps=40, hertz=500),
    "Rapier, 10 substeps": partial(rivals.Rapier, substeps=10, hertz=120),
}


@dataclass(frozen=True)
class Result:
    mean: float  # ms a step, as are the next two
    falling: float
    settled: float
    overlap: float  # mm at the end
    jitter: float  # mm/s: the median speed then


def run_pile(engine: rivals.Rival) -> Result:
    times = []
    for count in (FALLING, STEPS - FALLING - SETTLED, SETTLED):
        start = process_time()
        engine.step(count)
        times.append(1000 * (process_time() - start))
    jitter = 1000 * statistics.median(engine.speeds())
    return Result(sum(times) / STEPS, times[0] / FALLING, times[2] / SETTLED, 1000 * engine.overlap(), jitter)


def sinking(engine: rivals.Rival) -> float:
    """mm"""
    engine.step(STEPS)
    return 1000 * (0.58 - engine.heights()[-1])


def work_of(count: int) -> list[str]:
    """Means over Worksite's run."""
    world, counts = rivals.Worksite(rivals.pile(count)).world, []
    for _ in range(STEPS):
        world.step()
        state = world.engine.state
        counts.append((len(state.space.pairs) / count, len(state.blocks) / count, state.iterations))
    return [f"{statistics.fmean(each):.1f}" for each in zip(*counts, strict=True)]


if __name__ == "__main__":
    small, large = ([run_pile(make(rivals.pile(count))) for make in ENGINES.values()] for count in (200, 1000))
    gains, growth = [peer.mean / small[0].mean for peer in small[1:]], large[0].mean / small[0].mean
    rows = [
        ["200 logs, ms a step", *(f"{each.mean:.2f}" for each in small)],
        [
            "… times ours",
            "",
            *(judged(f"{gain:.1f}", gain >= goal) for gain, goal in zip(gains, (3, 1, 1), strict=True)),
        ],
        ["… while falling; once settled", *(f"{each.falling:.2f}; {each.settled:.2f}" for each in small)],
        ["… deepest overlap, mm", *(f"{each.overlap:.1f}" for each in small)],
        ["… jitter, mm/s", *(f"{each.jitter:.3f}" for each in small)],
        ["1,000 logs, ms a step", *(f"{each.mean:.2f}" for each in large)],
        ["… times that of 200", judged(f"{growth:.2f}", growth <= 6)],
        ["The box sinks, mm", *(f"{sinking(make(rivals.ratio())):.1f}" for make in ENGINES.values())],
    ]
    rows[-2] += [f"{many.mean / few.mean:.2f}" for few, many in zip(small[1:], large[1:], strict=True)]
    table(["", *ENGINES], rows)
    work = [[f"{count:,}", *work_of(count)] for count in (200, 1000)]
    table(["Logs", "Touching pairs for each", "Blocks of the factorised matrix for each", "Newton iterations"], work)

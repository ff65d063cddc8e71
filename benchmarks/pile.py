"""Piles of logs and a heavy box on light rods, beside MuJoCo and Rapier, with sleeping off."""

import statistics
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from time import process_time

import rivals
from common import verdict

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


def show_piles(count: int) -> dict[str, Result]:
    print(
        f"\n{f'Pile({count})':22}{'ms a step':>10}{'falling':>10}{'settled':>10}{'overlap mm':>12}{'jitter mm/s':>13}"
    )
    results = {}
    for name, make in ENGINES.items():
        r = results[name] = run_pile(make(rivals.pile(count)))
        print(f"{name:22}{r.mean:10.2f}{r.falling:10.2f}{r.settled:10.2f}{r.overlap:12.1f}{r.jitter:13.3f}", flush=True)
    return results


def show_ratio() -> None:
    print(f"{'Ratio':22}{'sink mm':>10}{'speed mm/s':>12}")
    for name, make in ENGINES.items():
        engine = make(rivals.ratio())
        engine.step(STEPS)
        print(f"{name:22}{1000 * (0.58 - engine.heights()[-1]):10.1f}{1000 * engine.speeds()[-1]:12.3f}")


if __name__ == "__main__":
    show_ratio()
    small, large = show_piles(200), show_piles(1000)
    ours = small["Worksite"].mean
    print()
    for name, wanted in (("MuJoCo", 3), ("Rapier, 40 substeps", 1), ("Rapier, 10 substeps", 1)):
        gain = small[name].mean / ours
        print(f"Pile(200) is {gain:.2f}× as fast as {name}; {wanted}× is wanted: {verdict(gain >= wanted)}")
    growth = large["Worksite"].mean / ours
    print(f"Pile(1000) costs {growth:.1f}× Pile(200); at most 6× is wanted: {verdict(growth <= 6)}")

"""Long runs

With every index bounds-checked, the automatic operator works for eight hours among 2,000 trees. Then random controls
run for an hour, a minute at a time. Between the minutes the operator grips or fells a tree, and a machine that has
tipped is replaced. At every step the bodies' energy is set against the work of the drives. Friction only takes energy,
so that balance must never rise by more than the tyres hold at rest, 5 kJ. A step's time includes this audit.
It follows the number of bodies awake, which is least on the first road, where there are no piles beside it yet.
An hour at 1.3 times the first counts as growth.
"""

import argparse
import os
from time import thread_time

os.environ["NUMBA_BOUNDSCHECK"] = "1"

import numpy as np
import psutil

from common import judged, progress, span, table

import worksite as ws
from audit import DEEPEST_STEM, Audit, fetch_a_tree, flail
from worksite.app.harvest_inputs import Work
from worksite.forest.tract import load_tract

HOUR, MINUTE = 3600, 60  # s
MOST_GAINED = 5e3  # J
BURIED = 0.1  # m: less than a log's radius
MOST_GROWTH = 1.3  # of a step's time, which also depends on the trees in hand


def audited(seed: int, trees: int) -> Audit:
    site = ws.Site.of(Work.on(load_tract(seed=seed, generated_trees=trees), seed), progress)
    site.add()
    return Audit(site)


def work(hours: float) -> tuple[Audit, list[list[str]]]:
    """With a column for each eighth of the time."""
    audit, columns = audited(0, 2000), []
    site, seat = audit.site, audit.site.seats[0]
    seat.automatic()
    for _ in range(8):
        began, steps = thread_time(), site.engine.steps
        site.step(round(hours * HOUR / 8 / site.engine.dt))
        step = 1000 * (thread_time() - began) / (site.engine.steps - steps)
        first = float(columns[0][2]) if columns else step
        memory = psutil.Process().memory_info().rss / 1e6
        trees = judged(f"{len(site.forest.felled):,}", seat.ended is None)
        columns.append([f"{site.time / HOUR:g}", trees, judged(f"{step:.3f}", step < MOST_GROWTH * first)])
        columns[-1].append(f"{memory:.0f}")
        progress(" ".join([*columns[-1], str(audit.gained), str(audit.deepest), str(len(seat.skipped))]))
    return audit, columns


def flail_about(hours: float) -> tuple[list[Audit], list[float]]:
    """With the time of a step in each minute, ms."""
    audits, times, random, left = [], [], np.random.default_rng(0), hours * HOUR
    while left > 0:
        if not audits or audits[-1].site.seats[0].machine.has_tipped:
            audits.append(audited(len(audits), 200))
        site = audits[-1].site
        fetch_a_tree(site.seats[0], standing=len(times) % 3 == 2)
        began, time, steps = thread_time(), site.time, site.engine.steps
        flail(site, random, MINUTE)
        if taken := site.engine.steps - steps:  # It may have tipped while it fetched the tree.
            times.append(1000 * (thread_time() - began) / taken)
        left -= site.time - time
    return audits, times


def findings(audits: list[Audit]) -> list[str]:
    gained, deepest = max(each.gained for each in audits), max(each.deepest for each in audits)
    slash, lost = max(each.deepest_slash() for each in audits), sum(each.site.bodies_lost() for each in audits)
    bent = max(each.bent for each in audits)
    error = max(each.site.forest.mass_error() for each in audits)
    return [
        "None" if all(each.is_finite for each in audits) else judged("Found", False),
        judged(f"{gained / 1000:.1f}", gained < MOST_GAINED),
        f"{max(each.fastest for each in audits):.0f}",
        *(judged(f"{depth:.2f}", depth < BURIED) for depth in (deepest, slash)),
        judged(f"{bent:.2f}", bent < DEEPEST_STEM),
        judged(str(lost), lost == 0),
        judged(f"{error:.0e}", error < 1e-9),
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hours", type=float, default=8, help="of work; random controls take an eighth of that")
    hours = parser.parse_args().hours
    rough, times = flail_about(hours / 8)
    steady, columns = work(hours)
    names = ("NaN or infinity", "Greatest rise in energy, kJ", "Fastest body, m/s")
    names += ("Deepest centre under the ground, of a log or a link, m", "… of settled slash")
    names += ("… of a whole stem, whose bending shows as sinking", "Bodies lost", "Error in mass")
    titles = ["", "Work", f"Random controls, in {len(rough)} machines"]
    table(titles, zip(names, findings([steady]), findings(rough), strict=True))
    header, *rows = zip(("Hours of work", "Trees felled", "Mean step, ms", "Memory, MB"), *columns, strict=True)
    table(header, rows)
    early, late = (np.mean(half) for half in np.array_split(times, 2))
    figures = f"{early:.3f} ms in the first half and {judged(f'{late:.3f}', late < MOST_GROWTH * early)} in the second"
    print(f"Under random controls a step took {figures}; a minute's mean was {span(times, '.2f')}.")

"""Random controls

With every index bounds-checked, each machine gets an hour of random controls, a minute at a time. Between the minutes
the harvester's operator grips or fells a tree, and the forwarder's loads logs. A machine that has tipped is replaced.
At every step the bodies' energy is set against the work of the drives. Friction only takes energy, so that balance
must never rise by more than the tyres hold at rest, 5 kJ. A step's time includes this audit, and follows the number
of bodies awake.
"""

import argparse
import os
from time import thread_time

os.environ["NUMBA_BOUNDSCHECK"] = "1"

import numpy as np

from common import judged, progress, span, table

import worksite as ws
from audit import DEEPEST_STEM, Audit, fetch_a_tree, flail

HOUR, MINUTE, LOADING = 3600, 60, 45  # s
MOST_GAINED = 5e3  # J
BURIED = 0.1  # m: less than a log's radius
MOST_GROWTH = 1.3  # of a step's time, which also depends on the trees in hand


def audited(seed: int, machine: str) -> Audit:
    if machine == "forwarder":
        return Audit(ws.Site(seed=seed, exercise="full-load"))
    site = ws.Site(seed=seed, generated_trees=200)
    site.add(machine)
    return Audit(site)


def flail_about(machine: str, hours: float) -> tuple[list[Audit], list[float]]:
    """With the time of a step in each minute, ms."""
    audits, times, random, left = [], [], np.random.default_rng(0), hours * HOUR
    while left > 0:
        if not audits or audits[-1].site.seats[0].machine.has_tipped:
            audits.append(audited(len(audits), machine))
        site = audits[-1].site
        if machine == "harvester":
            fetch_a_tree(site.seats[0], standing=len(times) % 3 == 2)
        else:
            site.seats[0].automatic()
            site.step(round(LOADING / site.world.dt))
        began, time, steps = thread_time(), site.time, site.engine.steps
        flail(site, random, MINUTE)
        if taken := site.engine.steps - steps:  # It may have tipped under its operator.
            times.append(1000 * (thread_time() - began) / taken)
        left -= site.time - time
        progress(f"{machine} {len(audits)}, {left:.0f} s left: {', '.join(findings(audits[-1:]))}")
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


def column(audits: list[Audit], times: list[float]) -> list[str]:
    early, late = (np.mean(half) for half in np.array_split(times, 2))
    halves = f"{early:.2f}; {judged(f'{late:.2f}', late < MOST_GROWTH * early)}"
    return [str(len(audits)), *findings(audits), halves, span(times, ".2f")]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hours", type=float, default=1, help="for each machine")
    hours = parser.parse_args().hours
    names = ("Machines used", "NaN or infinity", "Greatest rise in energy, kJ", "Fastest body, m/s")
    names += ("Deepest centre under the ground, of a log or a link, m", "… of settled slash")
    names += ("… of a whole stem, whose bending shows as sinking", "Bodies lost", "Error in mass")
    names += ("A step, ms: first half; second", "… a minute's mean")
    columns = [column(*flail_about(machine, hours)) for machine in ("harvester", "forwarder")]
    table(["", "Harvester", "Forwarder"], zip(names, *columns, strict=True))

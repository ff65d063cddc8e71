"""Recordings

An hour of work by the automatic operator. The world itself grows, by every log and branch that is cut. So a second hour
follows in which the crane swings but nothing is cut, which shows what the length of a run costs by itself.
The trace is kept in memory, and takes 2.6 MB in that time.
"""

import math
import tempfile
import time
from pathlib import Path

import psutil

from common import judged, progress, table

from rig import job_on
from worksite.app.harvest import HarvestJob
from worksite.forest.tract import load_tract
from worksite.recording.reader import Recording

HOUR = 3600  # s


def spend_an_hour(job: HarvestJob, swinging: bool) -> float:
    """Returns the MB by which memory grew after the first ten minutes."""
    simulation, memory = job.simulation, []
    for second in range(1, HOUR + 1):
        if swinging:
            simulation.take(simulation.check({"levers": {"rotator": 0.3 * math.cos(second)}}))
        for _ in range(round(1 / simulation.dt)):
            job.ticker.tick()
        if second % 600 == 0:
            memory.append(psutil.Process().memory_info().rss / 1e6)
            progress(f"{job.site.time / 60:.0f} min")
    return memory[-1] - memory[0]


def main(path: Path) -> None:
    job = job_on(load_tract(generated_trees=2000), unattended=False)
    job.record(path)
    handing_over = job.simulation.check({"press": "operator"})
    job.simulation.take(handing_over)
    working = spend_an_hour(job, swinging=False)
    size, began = path.stat().st_size / 1e6, time.perf_counter()
    Recording(path).at(HOUR - 1)
    opening, worked = time.perf_counter() - began, job.site.seats[0].driver is not None
    job.simulation.take(handing_over)
    idle = spend_an_hour(job, swinging=True)
    job.ticker.close("finished")
    rows = [
        ["An hour's recording, MB", judged(f"{size:.0f}", size < 100 and worked), 100],
        ["Opening it in Python, at its end, s", f"{opening:.1f}", ""],
        ["Memory's growth in 50 minutes of cutting, MB", f"{working:.1f}", ""],
        ["… and of only swinging", judged(f"{idle:.1f}", idle < 1), 1],
    ]
    table(["", "Measured", "Target"], rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch, "recording.wsr"))

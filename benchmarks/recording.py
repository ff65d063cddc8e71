"""An hour of work by the automatic operator: the recording's size, and the memory that the run holds.

The world itself grows, by every log and branch that is cut. So a second hour follows in which the crane
swings but nothing is cut, which shows what the length of a run costs by itself.
"""

import math
import tempfile
import time
from pathlib import Path

import psutil

from common import verdict
from worksite.app.harvest import HarvestJob
from worksite.forestry.site import load_site
from worksite.recording.reader import Recording

HOUR = 3600  # s


def spend_an_hour(job: HarvestJob, path: Path, swinging: bool) -> float:
    """Returns the MB by which memory grew after the first ten minutes."""
    simulation, memory = job.simulation, []
    for second in range(1, HOUR + 1):
        if swinging:
            simulation.take(simulation.check({"levers": {"rotator": 0.3 * math.cos(second)}}))
        for _ in range(round(1 / simulation.dt)):
            job._run.tick()
        if second % 600 == 0:
            memory.append(psutil.Process().memory_info().rss / 1e6)
            print(
                f"{job.harvest.time / 60:4.0f} min: {len(job.harvest.forest.logs):4} logs, "
                f"recording {path.stat().st_size / 1e6:5.1f} MB, memory {memory[-1]:.1f} MB"
            )
    return memory[-1] - memory[0]


def main(path: Path) -> None:
    job = HarvestJob(load_site(generated_trees=2000))
    job.record(path)
    handing_over = job.simulation.check({"press": "operator"})
    job.simulation.take(handing_over)
    working = spend_an_hour(job, path, swinging=False)
    size, began = path.stat().st_size / 1e6, time.perf_counter()
    Recording(path).at(HOUR - 1)
    print(f"Opening it in Python and going to its end takes {time.perf_counter() - began:.1f} s.")
    print(f"An hour's recording is under 100 MB: {verdict(size < 100 and job.simulation.operator is not None)}")
    job.simulation.take(handing_over)
    idle = spend_an_hour(job, path, swinging=True)
    job._run.close("finished")
    print(f"In 50 minutes memory grew {working:.1f} MB while cutting, and {idle:.1f} MB otherwise: {verdict(idle < 1)}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch, "recording.wsr"))

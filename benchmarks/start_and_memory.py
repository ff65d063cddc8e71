"""The command as a user meets it: the first start, later starts, and its memory over a whole stand."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from common import verdict


def harvest(folder: Path, *flags: str) -> tuple[float, float]:
    """Seconds until the work starts, and the peak memory in MB, helper process included."""
    command = [
        sys.executable,
        "-m",
        "worksite",
        "harvest",
        "--auto",
        "--overwrite",
        "--out",
        str(folder / "run"),
        *flags,
    ]
    environment, log = {**os.environ, "WORKSITE_CACHE": str(folder / "cache")}, folder / "log.txt"
    began, started, peak = time.perf_counter(), None, 0
    with log.open("wb") as output:
        process = psutil.Popen(command, env=environment, stdout=subprocess.DEVNULL, stderr=output)
        while process.poll() is None:
            if started is None and b" simulated, " in log.read_bytes():  # the first line of progress
                started = time.perf_counter() - began
            try:
                peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children())))
            except psutil.Error:
                continue
            time.sleep(0.02)
    if process.returncode != 0 or started is None:
        sys.exit(log.read_text(encoding="utf-8"))
    return started, peak / 1e6


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        first, compiling = harvest(Path(name), "--trees", "1")
        later, working = harvest(Path(name))
    print(f"First start: {first:.1f} s; at most 90 s: {verdict(first <= 90)}")
    print(f"Later start: {later:.1f} s; at most 3 s: {verdict(later <= 3)}")
    print(f"Peak memory clearing 200 trees: {working:.0f} MB; under 600 MB: {verdict(working < 600)}")
    print(f"Peak memory of a first run, in two processes: {compiling:.0f} MB")

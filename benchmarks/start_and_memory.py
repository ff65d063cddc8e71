"""Starting, and memory

The command as a user meets it: with an empty cache, and then with a full one.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from common import judged, table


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


def compile_everything(folder: Path) -> float:
    environment, began = {**os.environ, "WORKSITE_CACHE": str(folder / "whole")}, time.perf_counter()
    subprocess.run([sys.executable, "-m", "worksite", "compile"], env=environment, check=True, capture_output=True)
    return time.perf_counter() - began


def help_time() -> float:
    began = time.perf_counter()
    subprocess.run([sys.executable, "-m", "worksite", "--help"], check=True, capture_output=True)
    return time.perf_counter() - began


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        first, compiling = harvest(Path(name), "--trees", "1")
        later, working = harvest(Path(name))
        everything, helping = compile_everything(Path(name)), min(help_time() for _ in range(3))
    rows = [
        ["A harvest's first start, compiling on two cores, s", judged(f"{first:.0f}", first <= 90), 90],
        ["A later start, s", judged(f"{later:.1f}", later <= 3), 3],
        ["`worksite compile`, for every kernel, s", f"{everything:.0f}", ""],
        ["`worksite --help`, s", judged(f"{helping:.2f}", helping < 0.5), 0.5],
        ["Peak memory, clearing 200 trees, MB", judged(f"{working:.0f}", working < 600), 600],
        ["… while compiling, both processes together", f"{compiling:.0f}", ""],
    ]
    table(["", "Measured", "Target"], rows)

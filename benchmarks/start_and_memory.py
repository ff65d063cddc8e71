"""Starting, and memory

The command as a user meets it: with an empty cache, and then with a full one. The cab is timed beside that of
release 0.1.0, in turns, by a client that speaks as the page does and draws nothing. Those are medians of three. The
kernels for felling are compiled while the driver sets off, in about ten seconds more.
"""

import os
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

import numpy as np
import psutil
from websockets.sync.client import connect

from common import beside_the_release, judged, table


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


def first_minute(source: Path, folder: Path) -> tuple[float, float]:
    """Seconds until the page is served and hears from the simulator, and until the first frame of the cab."""
    own = {"PYTHONPATH": str(source), "WORKSITE_CACHE": tempfile.mkdtemp(dir=folder)}
    command = [sys.executable, "-m", "worksite", "harvest", "--no-browser", "--out", tempfile.mkdtemp(dir=folder)]
    began = time.perf_counter()
    with subprocess.Popen(command, env=os.environ | own, stderr=subprocess.PIPE, text=True) as process:
        try:
            url = next(line.split()[1] for line in process.stderr if line.startswith("Open "))
            urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url).read()
            with connect(url.replace("http", "ws").replace("?", "stream?"), proxy=None, max_size=None) as link:
                message, opened = link.recv(), time.perf_counter() - began
                while isinstance(message, str):
                    message = link.recv()
                return opened, time.perf_counter() - began
        finally:
            for each in (*psutil.Process(process.pid).children(), process):
                each.kill()


def beside_release(folder: Path) -> list[list[object]]:
    sources = beside_the_release(folder)
    for source in sources.values():  # Installing would have done these.
        subprocess.run([sys.executable, "-m", "compileall", "-q", source], check=True)
        bundling = "from worksite.viewer.page import served_page; served_page('live')"
        subprocess.run([sys.executable, "-c", bundling], env=os.environ | {"PYTHONPATH": str(source)}, check=True)
    turns = [[first_minute(source, folder) for source in sources.values()] for _ in range(3)]
    (old_page, old_cab), (page, cab) = np.median(turns, axis=0)
    return [
        ["The page opens, with an empty cache, s", judged(f"{page:.1f}", page <= 3), f"3; the release {old_page:.0f}"],
        ["… and the cab is ready", judged(f"{cab:.1f}", cab <= old_cab), f"The release's {old_cab:.1f}"],
    ]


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
        opening = beside_release(Path(name))
        first, compiling = harvest(Path(name), "--trees", "1")
        later, working = harvest(Path(name))
        everything, helping = compile_everything(Path(name)), min(help_time() for _ in range(3))
    rows = [
        *opening,
        ["A harvest's first start, compiling on two cores, s", judged(f"{first:.0f}", first <= 90), 90],
        ["A later start, s", judged(f"{later:.1f}", later <= 3), 3],
        ["`worksite compile`, for every kernel, s", f"{everything:.0f}", ""],
        ["`worksite --help`, s", judged(f"{helping:.2f}", helping < 0.5), 0.5],
        ["Peak memory, clearing 200 trees, MB", judged(f"{working:.0f}", working < 600), 600],
        ["… while compiling, both processes together", f"{compiling:.0f}", ""],
    ]
    table(["", "Measured", "Target"], rows)

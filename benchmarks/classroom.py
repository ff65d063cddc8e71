"""A class

`worksite class` serves ten trainees for ten minutes, each on a site of their own: six harvesters and four forwarders.
So that real work is simulated, each lets the automatic operator drive for 15 s and then moves a lever some 25 times a
second for 5 s, in turn. One who completes an exercise starts it again, so runs are saved and started meanwhile. The
instructor's list is open. The clients share the computer and speak as the pages do, but draw nothing.
"""

import argparse
import asyncio
import itertools
import json
import random
import re
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import psutil
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed

from common import judged, progress, table

EXERCISES = ("final-felling", "whole-job", "thinning", "full-load", "danger-zone")
OPERATOR_TIME, OWN_TIME, HEARTBEAT = 15.0, 5.0, 0.2  # s
LEAST_PACE, MOST_MEMORY, MOST_DELAY = 0.999, 4.0, 50.0  # of real time, GB, ms


@dataclass
class Trainee:
    host: str
    key: str
    exercise: str
    is_seated: bool = False
    is_measured: bool = False
    runs: int = 0
    real: float = 0.0  # s between frames,
    simulated: float = 0.0  # and what they showed
    delays: list[float] = field(default_factory=list)  # ms
    status: dict[str, Any] = field(default_factory=dict)
    pushed: tuple[float, float] | None = None  # the lever, and when
    shown: asyncio.Event = field(default_factory=asyncio.Event)

    async def attend(self) -> None:
        async with connect(f"ws://{self.host}/board?token={self.key}", proxy=None) as board:
            site, has_asked = None, False
            async for text in board:
                if (message := json.loads(text))["type"] != "board":
                    continue
                if not (place := message["place"]) and not has_asked:
                    await board.send(json.dumps({"type": "start", "exercise": self.exercise}))
                has_asked = not place
                if place and place["phase"] == "running" and place["site"] != site:
                    await self.drive(site := place["site"])

    async def drive(self, site: str) -> None:
        async with connect(f"ws://{self.host}/stream?token={self.key}&site={site}", proxy=None, max_size=None) as cab:
            hands, last = asyncio.create_task(self.work_levers(cab)), None
            self.runs, self.is_seated = self.runs + 1, True
            with suppress(ConnectionClosed):
                async for message in cab:
                    if isinstance(message, bytes):
                        now, head = (
                            time.perf_counter(),
                            json.loads(message[4 : 4 + int.from_bytes(message[:4], "little")]),
                        )
                        self.see(head["status"], now)
                        if last and self.is_measured:
                            self.real, self.simulated = (
                                self.real + now - last[0],
                                self.simulated + head["time"] - last[1],
                            )
                        last = now, head["time"]
                        await cab.send('{"type":"seen"}')
            hands.cancel()
            self.pushed = None

    def see(self, status: dict[str, Any], now: float) -> None:
        self.status = status
        if self.pushed and "operator" not in status and status["levers"].get("slew") == self.pushed[0]:
            self.delays += [1000 * (now - self.pushed[1])] * self.is_measured
            self.pushed = None
            self.shown.set()

    async def work_levers(self, cab: ClientConnection) -> None:
        async def send(**data: Any) -> None:
            await cab.send(json.dumps({"type": "input", "data": data}))

        positions = itertools.cycle((0.03, -0.04, 0.05, -0.03, 0.04, -0.05))
        with suppress(ConnectionClosed):
            for share in itertools.chain([random.uniform(0.1, 1)], itertools.repeat(1.0)):
                await send(press="operator")
                for _ in range(round(share * OPERATOR_TIME / HEARTBEAT)):
                    await asyncio.sleep(HEARTBEAT)
                    await send(levers={})
                if "operator" in self.status:
                    await send(press="operator")
                until = time.perf_counter() + OWN_TIME
                while time.perf_counter() < until:
                    self.shown.clear()
                    self.pushed = (lever := next(positions)), time.perf_counter()
                    await send(levers={"slew": lever})
                    await self.shown.wait()
                    await asyncio.sleep(random.uniform(0.015, 0.045))


async def instruct(host: str, token: str) -> None:
    async with connect(f"ws://{host}/board?token={token}", proxy=None) as board:
        async for _ in board:
            pass


def memory_of(server: psutil.Process) -> float:
    """GB resident, with shared libraries counted once for each process."""
    total = 0
    for process in (server, *server.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += process.memory_info().rss
    return total / 1e9


def busy_time(server: psutil.Process) -> float:
    return sum(sum(process.cpu_times()[:4]) for process in (server, *server.children()))


async def measure(server: psutil.Process, host: str, token: str, trainees: list[Trainee], seconds: float) -> None:
    tasks = [asyncio.create_task(each) for each in (instruct(host, token), *(each.attend() for each in trainees))]
    while not all(each.is_seated for each in trainees) and not any(task.done() for task in tasks):
        await asyncio.sleep(0.2)
    progress("All are seated.")
    for each in trainees:
        each.is_measured = True
    began, busy, own, memory = time.perf_counter(), busy_time(server), time.process_time(), 0.0
    while (spent := time.perf_counter() - began) < seconds:
        memory = max(memory, await asyncio.to_thread(memory_of, server))
        await asyncio.sleep(1)
    for task in tasks:
        if not task.cancel():
            raise RuntimeError("A client has lost its server.") from task.exception()
    pace, delays = min(k.simulated / k.real for k in trainees), np.concatenate([k.delays for k in trainees])
    median, p99 = np.percentile(delays, (50, 99))
    counts = f"{len(trainees)}; {spent:.0f}; {sum(k.runs for k in trainees)}; {len(delays):,}"
    delay = f"{median:.0f}; {judged(f'{p99:.0f}', p99 < MOST_DELAY)}; {delays.max():.0f}"
    cores = f"{(busy_time(server) - busy) / spent:.2f}; {(time.process_time() - own) / spent:.2f}"
    rows = [
        ["Trainees; seconds; runs; lever movements", counts, ""],
        ["The slowest trainee's share of real time", judged(f"{pace:.3f}", pace > LEAST_PACE), 1],
        ["Most memory of all processes, GB", judged(f"{memory:.2f}", memory < MOST_MEMORY), f"{MOST_MEMORY:g}"],
        ["From a lever to its frame: median; p99; longest, ms", delay, f"p99 under {MOST_DELAY:g}"],
        ["Cores kept busy: by the class; by its clients", cores, ""],
    ]
    table(["", "Measured", "Target"], rows)


def main(folder: str, count: int, seconds: float) -> None:
    line = [sys.executable, "-m", "worksite", "class", folder, "--no-browser", "--seats", str(count)]
    with subprocess.Popen(line, stderr=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True) as server:
        try:
            addresses = (
                found for said in server.stderr or () if (found := re.search(r"http://(.+)/\?token=(\S+)", said))
            )
            (host, token), (_, code) = next(addresses).groups(), next(addresses).groups()
            direct, trainees = urllib.request.build_opener(urllib.request.ProxyHandler({})), []
            for number, exercise in zip(range(count), itertools.cycle(EXERCISES)):
                key = json.load(direct.open(f"http://{host}/join?token={code}&name=Trainee+{number + 1}", b""))["key"]
                trainees.append(Trainee(host, key, exercise))
            asyncio.run(measure(psutil.Process(server.pid), host, token, trainees, seconds))
        finally:
            server.terminate()
            server.communicate()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Trainees who draw nothing, on sites of their own.")
    parser.add_argument("--trainees", type=int, default=10)
    parser.add_argument("--seconds", type=float, default=600)
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        main(scratch, asked.trainees, asked.seconds)

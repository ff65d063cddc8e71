"""The cab

`worksite harvest` serves 2,000 trees to a driver and three watchers for 90 s. The clients speak as the page does but
draw nothing, so the figures leave out the browser's own frame.
"""

import json
import random
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from websockets.sync.client import connect

from common import judged, span, table

from worksite.forest.tract import load_tract

TREES, WATCHERS, SECONDS, PUSHES = 2000, 3, 90, 200


class Client(threading.Thread):
    def __init__(self, url: str) -> None:
        super().__init__(daemon=True)
        self.url = url.replace("http://", "ws://").replace("/?", "/stream?")
        self.arrivals: list[tuple[float, float, int]] = []  # real time, simulated time and bytes
        self.status: dict[str, Any] = {}
        self.news = threading.Condition()
        self.start()
        self.wait(lambda status: bool(status))

    def run(self) -> None:
        with connect(self.url, proxy=None, max_size=None) as self.socket:
            for message in self.socket:
                if isinstance(message, bytes):
                    head = json.loads(message[4 : 4 + int.from_bytes(message[:4], "little")])
                    with self.news:
                        self.arrivals.append((time.perf_counter(), head["time"], len(message)))
                        self.status = head["status"]
                        self.news.notify_all()
                    self.socket.send('{"type": "seen"}')

    def send(self, **data: Any) -> None:
        self.socket.send(json.dumps({"type": "input", "data": data}))

    def wait(self, condition: Callable[[dict[str, Any]], bool]) -> None:
        with self.news:
            if not self.news.wait_for(lambda: condition(self.status), 60):
                raise TimeoutError


def write_stand(path: Path) -> None:
    stand = load_tract(generated_trees=TREES).stand
    rows = zip(stand.x, stand.y, 100 * stand.dbh, stand.height, stand.species, strict=True)
    path.write_text("\n".join(["x,y,dbh_cm,height,species", *(",".join(map(str, row)) for row in rows)]), "utf-8")


def measure_pace(driver: Client, watchers: list[Client], server: psutil.Process) -> list[list[object]]:
    driver.send(press="operator")
    first, busy = [len(client.arrivals) for client in watchers], sum(server.cpu_times()[:2])
    time.sleep(SECONDS)
    busy = sum(server.cpu_times()[:2]) - busy
    paces, rates = [], []
    for client, start in zip(watchers, first, strict=True):
        real, simulated, sizes = np.array(client.arrivals[start:]).T
        paces.append((simulated[-1] - simulated[0]) / (real[-1] - real[0]))
        rates.append(sizes.sum() / SECONDS / 1000)
    return [
        ["Times real time", judged(f"{min(paces):.3f}", min(paces) > 0.999), 1],
        ["The server's share of a core", f"{busy / SECONDS:.0%}", ""],
        ["To each watcher, kB a second", span(rates), ""],
    ]


def measure_delay(driver: Client) -> list[object]:
    driver.send(press="operator")
    driver.wait(lambda status: "operator" not in status)
    delays = []
    for push in range(PUSHES):
        time.sleep(random.uniform(0.02, 0.06))
        lever, sent = 0.2 * (-1) ** push, time.perf_counter()
        driver.send(levers={"slew": lever})
        driver.wait(lambda status, lever=lever: status["levers"].get("slew") == lever)
        delays.append(1000 * (time.perf_counter() - sent))
    figures = f"{np.median(delays):.0f}; {judged(f'{max(delays):.0f}', max(delays) <= 50)}"
    return ["From a lever to the frame that shows it: median; longest, ms", figures, 50]


def main(folder: str) -> None:
    write_stand(Path(folder, "stand.csv"))
    line = [sys.executable, "-m", "worksite", "harvest", "--stand", "stand.csv", "--no-browser"]
    with subprocess.Popen(line, cwd=folder, stderr=subprocess.PIPE, text=True) as server:
        try:
            addresses = (found[0] for said in server.stderr or () if (found := re.search(r"http://\S+", said)))
            driver, watch = Client(next(addresses)), next(addresses)
            rows = measure_pace(driver, [Client(watch) for _ in range(WATCHERS)], psutil.Process(server.pid))
            table(["", "Measured", "Target"], [*rows, measure_delay(driver)])
        finally:
            threading.excepthook = lambda failure: None  # The clients are about to lose their server.
            server.kill()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(scratch)

"""Whether `worksite harvest` keeps real time with 2,000 trees and three watchers, and how soon a control shows.

The clients speak as the page does but draw nothing, so the figures leave out the browser's own frame.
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

from common import verdict
from worksite.forestry.site import load_site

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
    stand = load_site(generated_trees=TREES).stand
    rows = zip(stand.x, stand.y, 100 * stand.dbh, stand.height, stand.species, strict=True)
    path.write_text("\n".join(["x,y,dbh_cm,height,species", *(",".join(map(str, row)) for row in rows)]), "utf-8")


def measure_pace(driver: Client, watchers: list[Client], server: psutil.Process) -> None:
    driver.send(press="operator")
    first, busy = [len(client.arrivals) for client in watchers], sum(server.cpu_times()[:2])
    time.sleep(SECONDS)
    busy = sum(server.cpu_times()[:2]) - busy
    print(
        f"{driver.status['production']['logs']} logs in {SECONDS} s, with the server on {busy / SECONDS:.0%} of a core"
    )
    paces = []
    for client, start in zip(watchers, first, strict=True):
        real, simulated, sizes = np.array(client.arrivals[start:]).T
        paces.append((simulated[-1] - simulated[0]) / (real[-1] - real[0]))
        print(
            f"  a watcher: {paces[-1]:.4f} times real time, {len(real) / SECONDS:.0f} frames and "
            f"{sizes.sum() / SECONDS / 1000:.0f} kB a second, at worst {1000 * np.ptp(real - simulated):.0f} ms late"
        )
    print(f"Real time with {TREES:,} trees and {WATCHERS} watchers: {verdict(min(paces) > 0.999)}")


def measure_delay(driver: Client) -> None:
    driver.send(press="operator")
    driver.wait(lambda status: "operator" not in status)
    delays = []
    for push in range(PUSHES):
        time.sleep(random.uniform(0.02, 0.06))
        lever, sent = 0.2 * (-1) ** push, time.perf_counter()
        driver.send(levers={"slew": lever})
        driver.wait(lambda status, lever=lever: status["levers"].get("slew") == lever)
        delays.append(1000 * (time.perf_counter() - sent))
    print(f"From a lever to the frame that shows it: median {np.median(delays):.0f} ms, at most {max(delays):.0f} ms")
    print(f"Within 50 ms: {verdict(max(delays) <= 50)}")


def main(folder: str) -> None:
    write_stand(Path(folder, "stand.csv"))
    line = [sys.executable, "-m", "worksite", "harvest", "--stand", "stand.csv", "--no-browser"]
    with subprocess.Popen(line, cwd=folder, stderr=subprocess.PIPE, text=True) as server:
        try:
            addresses = (found[0] for said in server.stderr or () if (found := re.search(r"http://\S+", said)))
            driver, watch = Client(next(addresses)), next(addresses)
            measure_pace(driver, [Client(watch) for _ in range(WATCHERS)], psutil.Process(server.pid))
            measure_delay(driver)
        finally:
            threading.excepthook = lambda failure: None  # The clients are about to lose their server.
            server.kill()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(scratch)

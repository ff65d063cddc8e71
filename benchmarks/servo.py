"""How late the servo loop's ticks are over 60 s, with a world of 100 Hz and a client of the viewer running."""

import re
import subprocess
import sys
import threading

from common import ROOT, verdict

sys.path.insert(0, str(ROOT / "tests"))
from cab_rig import Client

SECONDS = 60


def watch(url: str) -> None:
    with Client(url) as client:
        try:
            while True:
                client.frame()
        except Exception:  # The server has closed.
            return


if __name__ == "__main__":
    words = ["touch", "palletising", "--device", "simulated", "--friction", "0.3", "--seconds", str(SECONDS)]
    command = [sys.executable, "-m", "worksite", *words, "--view", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        url = next(found[1] for line in process.stderr if (found := re.search(r"Open (\S+)", line)))
        threading.Thread(target=watch, args=(url,), daemon=True).start()
        result = process.stdout.read().strip()
    print(f"{result} 99% within 0.25 ms: {verdict(float(re.search(r'p99 ([0-9.]+)', result)[1]) <= 0.25)}")

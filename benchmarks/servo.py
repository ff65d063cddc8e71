"""The servo loop

How late its 1 kHz ticks are over 60 s, with a simulated handle, beside a 100 Hz world and a client of the viewer. The
aim is 99% within 0.25 ms.
"""

import contextlib
import re
import subprocess
import sys

from websockets.exceptions import ConnectionClosed

from common import judged, paragraph, progress

from cab_rig import Client

SECONDS = float(sys.argv[1]) if sys.argv[1:] else 60


def watch(url: str) -> int:
    """Until the server closes. Returns how many messages came."""
    count = 0
    with contextlib.suppress(ConnectionClosed), Client(url) as client:
        while True:
            client.read()
            count += 1
    return count


if __name__ == "__main__":
    words = ["touch", "palletising", "--device", "simulated", "--friction", "0.3", "--seconds", str(SECONDS)]
    command = [sys.executable, "-m", "worksite", *words, "--view", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        url = next(found[1] for line in process.stderr if (found := re.search(r"Open (\S+)", line)))
        try:
            progress(f"The client got {watch(url):,} messages.")
            result = process.stdout.read().strip()
        finally:
            process.kill()
    paragraph(judged(result, float(re.search(r"p99 ([0-9.]+)", result)[1]) <= 0.25))

"""Timber

Bucking the stems of `komatsu-v3.3.hpr` at 1 cm on its own price list, and `worksite timber` on many copies of them.
"""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter

from common import DATA, judged, table

from worksite.timber.rebucking import Rebucking

SOURCE = DATA / "stanford" / "komatsu-v3.3.hpr"
ROUNDS = 50
BYTES = 150_000_000

# In a process of its own, so that its memory is that of the command. VmHWM is Linux's.
READER = """
import sys
from worksite.cli.main import main
try:
    main(["timber", sys.argv[1], "--json"])
finally:
    print(next(line for line in open("/proc/self/status") if "VmHWM" in line).split()[1], file=sys.stderr)
"""


def bucking() -> list[object]:
    """Each stem is laid out, its real logs are valued, and its best logs are found."""
    work = Rebucking(SOURCE)
    stems = list(work._file.stems())
    work.buck(stems[0])
    began = perf_counter()
    for stem in stems * ROUNDS:
        work.buck(stem)
    rate = len(stems) * ROUNDS / (perf_counter() - began)
    return ["Stems bucked in a second", judged(f"{rate:,.0f}", rate >= 1000), "1,000"]


def write_large(path: Path, size: int = BYTES) -> int:
    """The same stems over and over, with new keys."""
    text = SOURCE.read_text(encoding="utf-8")
    first, last = text.index("<Stem>"), text.rindex("</Stem>") + len("</Stem>")
    copies = size // len(text[first:last].encode()) + 1
    with path.open("w", encoding="utf-8") as file:
        file.write(text[:first])
        for copy in range(copies):
            file.write(re.sub("<StemKey>", f"<StemKey>{copy + 1}", text[first:last]))
        file.write(text[last:])
    return copies


def reading() -> list[list[object]]:
    with tempfile.TemporaryDirectory() as folder:
        copies = write_large(path := Path(folder, "large.hpr"))
        size, began = path.stat().st_size / 1e6, perf_counter()
        done = subprocess.run([sys.executable, "-c", READER, path], capture_output=True, text=True, check=True)
    seconds, megabytes, stems = perf_counter() - began, int(done.stderr) / 1000, json.loads(done.stdout)["stems"]
    assert stems == 59 * copies
    return [
        [f"Reading {size:.0f} MB with {stems:,} stems, s", judged(f"{seconds:.1f}", seconds < 15), 15],
        ["… memory, MB", judged(f"{megabytes:.0f}", megabytes < 400), 400],
    ]


if __name__ == "__main__":
    if not SOURCE.is_file():
        sys.exit(f"{SOURCE} is missing.")
    table(["", "Measured", "Target"], [bucking(), *reading()])

"""Planning

`worksite plan`, from its start to its files, for a boundary of 10 ha that a stream cuts nearly in two, on rolling
ground. The target is 10 s. Shapely measures the roads that it wrote.
"""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
import shapely

from common import judged, table

from jobs import grid, placed, read, save

ALONG = np.linspace(0, 1, 60)
BOUNDARY = shapely.Polygon([(0, 0), (360, -20), (390, 160), (290, 280), (150, 240), (-20, 270)])
STREAM = shapely.LineString(np.c_[160 + 90 * ALONG + 25 * np.sin(9 * ALONG), 400 - 360 * ALONG]).buffer(6)
JOBS = {
    "Final felling": ["--generate", "stems=700,dbh=22"],
    "Thinning by 30%": ["--generate", "stems=1200,dbh=16", "--thin", "30%"],
}


def row(name: str, folder: Path, given: list[str]) -> list[str]:
    began, out = perf_counter(), folder / name
    subprocess.run([sys.executable, "-m", "worksite", "plan", *given, "--out", out], check=True, capture_output=True)
    seconds, roads = perf_counter() - began, read(out / "plan.gpkg", "roads")[0]
    trees = read(out / "plan.gpkg", "trees")[1]
    areas = trees["dbh_cm"] ** 2 * (trees["outcome"] != "protected") * (trees["dbh_cm"] >= 8)
    return [
        name,
        judged(f"{seconds:.1f}", seconds <= 10),
        f"{shapely.length(roads).sum() / BOUNDARY.area * 1e4:,.0f}",
        f"{shapely.distance(roads, placed(STREAM)).min():.1f}",
        f"{np.count_nonzero(trees['outcome'] == 'unreached')} of {len(areas):,}",
        f"{areas[np.isin(trees['outcome'], ('road', 'cut'))].sum() / areas.sum():.1%}",
    ]


if __name__ == "__main__":
    with TemporaryDirectory() as name:
        folder = Path(name)
        ground = grid(folder / "ground.asc", lambda x, y: 6 * np.sin(x / 45) + 5 * np.cos((x + 2 * y) / 80), -100, 480)
        files = [
            "--boundary",
            save(folder / "b.gpkg", [BOUNDARY]),
            "--avoid",
            save(folder / "a.geojson", [STREAM], 4326),
        ]
        rows = [row(job, folder, [*map(str, files), "--terrain", str(ground), *more]) for job, more in JOBS.items()]
    heads = ["Seconds", "Road, m/ha", "Nearest to the stream, m", "Trees out of reach", "Basal area taken"]
    table([f"{BOUNDARY.area / 1e4:.1f} ha", *heads], rows)

"""Ten times the size

Each job runs in a process of its own, at a usual size and at ten times that, and may take 4 GB. Memory is the peak of
the whole process, of which about 300 MB is Python, its libraries and the kernels. The people are discs on a map, as in
`worksite walk MAP`; those with bodies are [limited](limits.md) to fewer. The triangles are a sphere's, which is the
worst case for a hull.
"""

import multiprocessing
import resource
import tempfile
import threading
from collections.abc import Callable
from pathlib import Path
from time import perf_counter

import numpy as np
import openpyxl
import psutil
import shapely

from common import progress, table

import worksite as ws
from crowd import square
from jobs import grid, save
from proxy import sphere
from rig import job_on
from scenes import WOOD, pile
from timber import SOURCE, write_large
from worksite.forest.stands.reader import read_stand
from worksite.forest.tract import load_tract
from worksite.people.walkers import Walkers
from worksite.site.stored.document import packed
from worksite.timber.rebucking import Rebucking

Work = Callable[[], object]
MOST_MEMORY = 4_000_000_000  # bytes


def trees(count: int, folder: Path) -> Work:
    return lambda: job_on(load_tract(generated_trees=count), trees=5).run()


def logs(count: int, folder: Path) -> Work:
    return lambda: pile(count, sleep=True)[0].step(1000)


def ball_of(triangles: int) -> ws.Mesh:
    return sphere(round((triangles / 4) ** 0.5))


def drawn(count: int, folder: Path) -> Work:
    mesh = ball_of(count)
    return lambda: ws.draw(mesh).save(folder / "drawing.svg")


def felt(count: int, folder: Path) -> Work:
    def work() -> None:
        proxy = ws.Proxy(mesh, radius=0.001)
        for x in np.linspace(-0.06, 0.06, 10_000).tolist():
            proxy.update((x, 0.0, 0.045), 0.001)

    mesh = ball_of(count)
    return work


def rolled_on(count: int, folder: Path) -> Work:
    def work() -> None:
        world = ws.World()
        world.add_body(bowl, WOOD, static=True)
        for place in np.random.default_rng(0).uniform(-10, 10, (20, 3)):
            world.add_body(ws.Sphere(0.1), WOOD, position=place - (0, 0, 35))
        world.step(1000)

    mesh = ball_of(count)
    bowl = ws.Mesh(1000 * mesh.vertices, mesh.triangles)
    return work


def people(count: int, folder: Path) -> Work:
    def work() -> None:
        starts = square(count, 1.0)
        walkers = Walkers.on_map(shapely.box(-200, -200, 200, 200), starts, -starts)
        for _ in range(200):
            walkers.step()

    return work


def stems(count: int, folder: Path) -> Work:
    write_large(folder / "large.hpr", count * SOURCE.stat().st_size // 59)
    return lambda: sum(1 for _ in Rebucking(folder / "large.hpr"))


def stored(count: int, folder: Path) -> Work:
    (site := ws.Site(generated_trees=count)).add()

    def work() -> None:
        (folder / "site.wss").write_bytes(packed(site.document()))
        ws.Site.load(folder).step(100)

    return work


def in_workbook(count: int, folder: Path) -> Work:
    sheet = (book := openpyxl.Workbook(write_only=True)).create_sheet()
    for row in [("x", "y", "dbh_cm"), *((k % 400 * 3.0, k // 400 * 3.0, 15.5 + k % 19) for k in range(count))]:
        sheet.append(row)
    book.save(folder / "trees.xlsx")
    return lambda: read_stand(folder / "trees.xlsx")


def bounded(count: int, folder: Path) -> Work:
    turns = np.linspace(0, 2 * np.pi, count, endpoint=False)
    ring = (60 + 2 * np.sin(40 * turns)) * np.exp(1j * turns)
    boundary = save(folder / "job.gpkg", [shapely.Polygon(np.c_[ring.real, ring.imag])])
    return lambda: ws.Site(boundary=boundary, thin="30%")


def on_soil(count: int, folder: Path) -> Work:
    half = max(round(count**0.5 / 2), 80)
    soil = grid(folder / "soil.asc", lambda x, y: 900 + 400 * np.sin(x / 9) * np.cos(y / 7), -half, half)
    boundary = save(folder / "job.gpkg", [shapely.box(0, 0, 50, 50)])
    return lambda: ws.Site(boundary=boundary, soil=soil)


JOBS = {
    "Standing trees: setting up, and taking 5": (trees, 2000),
    "Standing trees: saving and opening `site.wss`": (stored, 2000),
    "Rows: reading a workbook": (in_workbook, 10_000),
    "Corners of a boundary: planning its hectare": (bounded, 5000),
    "Cells of a soil map: opening a site on it": (on_soil, 1_000_000),
    "Logs: 10 s of a falling pile": (logs, 200),
    "Triangles: a drawing, saved as SVG": (drawn, 100_000),
    "Triangles: 10 s of touching them": (felt, 100_000),
    "Triangles: 10 s of 20 balls rolling on them": (rolled_on, 100_000),
    "People: 10 s of a crowd": (people, 1000),
    **({"Stems: reading and bucking a file": (stems, 2000)} if SOURCE.exists() else {}),
}


def measure(job: Callable[[int, Path], Work], count: int) -> tuple[float, float]:
    """Seconds and MB, once a small run has loaded the kernels."""
    resource.setrlimit(resource.RLIMIT_DATA, (MOST_MEMORY, MOST_MEMORY))
    with tempfile.TemporaryDirectory() as folder:
        job(100, Path(folder))()
        work, done, sizes = job(count, Path(folder)), threading.Event(), []

        def watch() -> None:
            while not done.wait(0.01):
                sizes.append(psutil.Process().memory_info().rss)

        threading.Thread(target=watch, daemon=True).start()
        began = perf_counter()
        work()
        done.set()
        return perf_counter() - began, max(psutil.Process().memory_info().rss, *sizes, 0) / 1e6


if __name__ == "__main__":
    rows = []
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        for name, (job, usual) in JOBS.items():
            (short, small), (long, large) = (pool.apply(measure, (job, count)) for count in (usual, 10 * usual))
            rows.append([name, f"{usual:,}", f"{short:.2f}; {long:.2f}", f"{small:,.0f}; {large:,.0f}"])
            progress(" ".join(rows[-1]))
    table(["", "Usual size", "Usual; ten times, s", "Memory, MB"], rows)

"""Slopes and thinnings

Whole jobs by the automatic operators. On rough ground, 30 trees each but for one run of all of `chablais.csv`, nothing
may tip or stick, and at least 95% of the trees that stand on under 15° are to be taken. Every tenth harvest is also
forwarded. A thinning is to remove what was asked, to 3 points, and damage at most 8% of the trees that stay. Output is
to fall with slope, and be lower in a thinning than in a final felling of the same stems.

Only about 40 of the gully's trees stand on under 15°.

Given a number, it makes so many runs on rough ground in place of 100, and fewer of the others.
"""

import json
import math
import multiprocessing
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import shapely

from common import DATA, judged, progress, table

import worksite as ws
from worksite.app.harvest_inputs import Work
from worksite.app.planning import Prescription
from worksite.app.site_result import result_of
from worksite.forest.area import Area
from worksite.forest.lengths import LEAST_DBH
from worksite.forest.plane import slope_along
from worksite.forest.stands.filling import StandFigures, fill
from worksite.forest.stands.generator import generate_stand
from worksite.forest.tract import Tract, load_tract, make_tract, tract_on_grid
from worksite.ground.terrain import Terrain
from worksite.site.stored.document import packed

TREES = 30  # of a generated stand on rough ground
X, Y = np.meshgrid(*[np.arange(-80.0, 130.0)] * 2)
LONGEST = 8 * 3600  # s


class Run(NamedTuple):
    ended: str
    scores: dict
    least_margin: float
    is_wanted: np.ndarray  # by tree
    is_taken: np.ndarray
    is_gentle: np.ndarray
    dbh: np.ndarray
    haul: "Haul | None"


class Haul(NamedTuple):
    ended: str
    share: float  # of the volume, at the landing
    least_margin: float


def work(site: ws.Site, seat: ws.Seat) -> str:
    seat.automatic()
    while not seat.ended and site.time < LONGEST:
        site.step(500)
    return seat.ended or "stuck"


def harvest(make: Callable[[int], Tract], seed: int, thin: float | None = None, forwards: bool = False) -> Run:
    site = ws.Site.of(Work.on(make(seed), seed, asked=Prescription(thin=thin)), progress)
    result, forest = result_of(site, work(site, seat := site.add())), site.forest
    is_taken = np.isin(forest.stand.row, result.felled) & ~np.isin(forest.stand.row, [k.tree for k in result.skipped])
    slopes = np.hypot(*(slope_along(forest.terrain, forest.places, way) for way in (2, 2j)))
    trees = forest.wanted.copy(), is_taken, slopes < math.tan(math.radians(15)), forest.stand.dbh
    run = Run(result.ended, seat.scores, result.least_tipping_margin, *trees, forward(site) if forwards else None)
    progress(f"{make} {seed}: {run.ended}, {is_taken.sum()} of {forest.wanted.sum()} trees, {run.haul}")
    return run


def forward(site: ws.Site) -> Haul:
    """As `worksite forward` does, once the harvester has left."""
    with TemporaryDirectory() as folder:
        (Path(folder) / "site.wss").write_bytes(packed(site.document()))
        command = [sys.executable, "-m", "worksite", "forward", folder, "--auto", "--seconds", str(LONGEST)]
        subprocess.run([*command, "--out", f"{folder}/out"], capture_output=True)
        report = json.loads((Path(folder) / "out" / "report.json").read_text(encoding="utf-8"))
    scores, cut = report["scores"], sum(log.volume for log in site.logs)
    return Haul(report["ended"], scores["volume_m3"] / cut, scores["least_tipping_margin"])


def ridges(seed: int) -> Tract:
    """Waves of 35 to 90 m, scaled so that the steepest ground in and round the stand has 20° to 35°."""
    random = np.random.default_rng(seed)
    waves = 2 * np.pi / random.uniform(35, 90, 3) * np.exp(1j * random.uniform(0, np.pi, 3))
    heights = sum(np.sin(k.real * X + k.imag * Y + random.uniform(0, 7)) / abs(k) for k in waves)
    steepest = np.hypot(*np.gradient(heights))[(abs(X - 10) < 20) & (abs(Y - 10) < 20)].max()
    heights *= math.tan(math.radians(20 + 5 * (seed % 4))) / steepest
    return make_tract(generate_stand(seed, TREES), Terrain(heights, (X[0, 0], Y[0, 0]), 1.0))


def gully(seed: int) -> Tract:
    """In the gully itself. A stand left to itself would be put on the gentlest ground."""
    stand, grid = generate_stand(seed, TREES), DATA / "terrain" / "gully.asc"
    return tract_on_grid(replace(stand, x=1.4 * stand.x + 559_755, y=1.4 * stand.y + 4_380_358), grid, seed)


def chablais(seed: int) -> Tract:
    whole = seed == 0
    stand = DATA / "stands" / "chablais.csv" if whole else None
    return load_tract(stand, DATA / "terrain" / "chablais.asc", seed=seed, generated_trees=TREES)


def rough_row(name: str, runs: list[Run]) -> list[str]:
    taken = np.concatenate([run.is_taken[run.is_wanted] for run in runs]).mean()
    share = np.concatenate([run.is_taken[run.is_wanted & run.is_gentle] for run in runs]).mean()
    failed, margins = sum(run.ended != "finished" for run in runs), [run.least_margin for run in runs]
    return [
        *(name, str(len(runs)), judged(str(failed), not failed), judged(f"{share:.1%}", share >= 0.95), f"{taken:.1%}"),
        f"{np.median(margins):.2f}, {min(margins):.2f}",
        f"{np.mean([run.scores['stump_height_m'] for run in runs if run.is_taken.any()]):.2f}",
    ]


def haul_row(name: str, hauls: list[Haul]) -> list[str]:
    ends, shares, margins = zip(*hauls, strict=True)
    failed = len(hauls) - ends.count("finished")
    figures = f"{min(shares):.1%} to {max(shares):.1%}", f"{np.median(margins):.2f}, {min(margins):.2f}"
    return [name, str(len(hauls)), judged(str(failed), not failed), *figures]


def filled(figures: StandFigures, seed: int) -> Tract:
    return make_tract(fill(Area(shapely.box(0, 0, 40, 39)), figures, seed), seed=seed)


def thinned_and_cleared(figures: StandFigures, seed: int) -> tuple[Run, Run]:
    run = harvest(partial(filled, figures), seed, 0.3)
    return run, harvest(lambda seed: only(filled(figures, seed), run.is_wanted), seed)


def thinning_row(name: str, pairs: list[tuple[Run, Run]]) -> list[str]:
    runs = [run for run, _ in pairs]
    removed = [np.sum(run.dbh[run.is_taken] ** 2) / np.sum(run.dbh[run.dbh >= LEAST_DBH] ** 2) for run in runs]
    damaged = sum(run.scores["damaged_trees"] for run in runs)
    staying = sum(np.count_nonzero(~run.is_wanted & (run.dbh >= LEAST_DBH)) for run in runs)
    thinned, cleared = np.mean([[run.scores["m3_per_hour"] for run in pair] for pair in pairs], axis=0)
    return [
        name,
        judged(", ".join(f"{share:.1%}" for share in removed), max(abs(share - 0.3) for share in removed) <= 0.03),
        judged(f"{damaged} of {staying}, {damaged / staying:.1%}", damaged <= 0.08 * staying),
        *(judged(f"{thinned:.1f}", thinned < cleared), f"{cleared:.1f}"),
    ]


def only(tract: Tract, trees: np.ndarray) -> Tract:
    stand = tract.stand
    columns = {name: getattr(stand, name)[trees] for name in ("x", "y", "dbh", "height", "row")}
    return replace(tract, stand=replace(stand, **columns, species=tuple(np.array(stand.species, object)[trees])))


def bank(degrees: float, seed: int) -> Tract:
    """It is level above and below the stand."""
    ground = Terrain(math.tan(math.radians(degrees)) * np.clip(X, -8, 30), (X[0, 0], Y[0, 0]), 1.0)
    return make_tract(generate_stand(seed, TREES), ground)


def main(count: int, pool: ProcessPoolExecutor) -> None:
    kinds = {"`gully.asc`": (gully, 0.3), "`chablais.asc`": (chablais, 0.2), "Ridges and hollows": (ridges, 0.5)}
    stands = {"1,200 a hectare, 16 cm": StandFigures(1200, 0.16), "800 a hectare, 22 cm": StandFigures(800, 0.22)}
    seeds = range(math.ceil(count / 34))
    rough = {
        name: [pool.submit(harvest, make, seed, None, seed % 10 == 3) for seed in range(math.ceil(share * count))]
        for name, (make, share) in kinds.items()
    }
    thinnings = {name: pool.map(partial(thinned_and_cleared, figures), seeds) for name, figures in stands.items()}
    banks = {degrees: pool.map(partial(harvest, partial(bank, degrees)), seeds) for degrees in (0, 12, 22)}

    runs = {name: [each.result() for each in futures] for name, futures in rough.items()}
    heads = ["Runs", "Tipped or stuck", "Taken under 15°", "Taken in all", "Least margin: median, worst", "Stumps, m"]
    together = {"All": [run for own in runs.values() for run in own]}
    table(["Harvester", *heads], [rough_row(*each) for each in (runs | together).items()])
    hauls = {name: [run.haul for run in own if run.haul] for name, own in runs.items()}
    heads = ["Runs", "Tipped or stuck", "Volume brought", "Least margin: median, worst"]
    table(["Forwarder", *heads], [haul_row(name, own) for name, own in hauls.items() if own])
    heads = ["Basal area removed", "Staying trees damaged", "m³/h", "m³/h with those stems alone"]
    table(["`--thin 30%`", *heads], [thinning_row(name, list(pairs)) for name, pairs in thinnings.items()])

    scores = [[run.scores for run in own] for own in banks.values()]
    output, stumps = ([np.mean([k[name] for k in own]) for own in scores] for name in ("m3_per_hour", "stump_height_m"))
    falling = [judged(f"{now:.1f}", now < before) for before, now in zip([math.inf, *output], output, strict=False)]
    table(["Slope", *(f"{k}°" for k in banks)], [["m³/h", *falling], ["Stumps, m", *(f"{k:.2f}" for k in stumps)]])


if __name__ == "__main__":
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as workers:
        main(int(sys.argv[1]) if sys.argv[1:] else 100, workers)

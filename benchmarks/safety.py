"""The harvester on slopes and in thinnings

Whole harvests by the automatic operator. On rough ground nothing may tip or stick, and at least 95% of the trees that
stand on under 15° are to be taken. A thinning is to remove what was asked, to 3 points, and damage at most 8% of the
trees that stay. Output is to fall with slope, and be lower in a thinning than in a final felling of the same stems.

Given a number, it makes so many runs on rough ground in place of 100, and fewer of the others.
"""

import math
import sys
from dataclasses import replace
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
from worksite.forest.stands.filling import Figures, fill
from worksite.forest.stands.generator import generate_stand
from worksite.forest.tract import Tract, load_tract, make_tract, tract_on_grid
from worksite.ground.terrain import Terrain

TREES = 30  # of a generated stand on rough ground
X, Y = np.meshgrid(*[np.arange(-80.0, 130.0)] * 2)
LONGEST = 4 * 3600  # s


class Run(NamedTuple):
    site: ws.Site
    ended: str
    scores: dict
    least_margin: float
    is_taken: np.ndarray


def harvest(tract: Tract, seed: int, thin: float | None = None) -> Run:
    site = ws.Site.of(Work.on(tract, seed, asked=Prescription(thin=thin)), progress)
    (seat := site.add()).automatic()
    while not seat.ended and site.time < LONGEST:
        site.step(500)
    result = result_of(site, seat.ended or "stuck")
    is_taken = np.isin(tract.stand.row, result.felled) & ~np.isin(tract.stand.row, [k.tree for k in result.skipped])
    progress(f"seed {seed}: {result.ended}, {is_taken.sum()} of {site.forest.wanted.sum()} trees")
    return Run(site, result.ended, seat.scores, result.least_tipping_margin, is_taken)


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
    taken, gentle = [], []
    for run in runs:
        forest = run.site.forest
        slopes = np.hypot(*(slope_along(forest.terrain, forest.places, way) for way in (2, 2j)))
        taken.append(run.is_taken[forest.wanted])
        gentle.append(run.is_taken[forest.wanted & (slopes < math.tan(math.radians(15)))])
    failed, share = sum(run.ended != "finished" for run in runs), np.concatenate(gentle).mean()
    margins = [run.least_margin for run in runs]
    return [
        *(name, str(len(runs)), judged(str(failed), not failed), judged(f"{share:.1%}", share >= 0.95)),
        f"{np.concatenate(taken).mean():.1%}",
        f"{np.median(margins):.2f}, {min(margins):.2f}",
        f"{np.mean([run.scores['stump_height_m'] for run in runs if run.is_taken.any()]):.2f}",
    ]


def thinning_row(name: str, figures: Figures, seeds: range) -> list[str]:
    removed, damaged, staying, outputs = [], 0, 0, []
    for seed in seeds:
        tract = make_tract(fill(Area(shapely.box(0, 0, 40, 39)), figures, seed), seed=seed)
        run, dbh = harvest(tract, seed, 0.3), tract.stand.dbh
        removed.append(np.sum(dbh[run.is_taken] ** 2) / np.sum(dbh[dbh >= LEAST_DBH] ** 2))
        damaged += run.scores["damaged_trees"]
        staying += np.count_nonzero(~run.site.forest.wanted & (dbh >= LEAST_DBH))
        alone = harvest(only(tract, run.site.forest.wanted), seed)
        outputs.append((run.scores["m3_per_hour"], alone.scores["m3_per_hour"]))
    thinned, cleared = np.mean(outputs, axis=0)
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


def on_slope(degrees: float, seeds: range) -> list[Run]:
    """A bank that is level above and below the stand."""
    ground = Terrain(math.tan(math.radians(degrees)) * np.clip(X, -8, 30), (X[0, 0], Y[0, 0]), 1.0)
    return [harvest(make_tract(generate_stand(seed, TREES), ground), seed) for seed in seeds]


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 100
    kinds = {"`gully.asc`": (gully, 0.3), "`chablais.asc`": (chablais, 0.2), "Ridges and hollows": (ridges, 0.5)}
    rows = [
        rough_row(name, [harvest(make(seed), seed) for seed in range(math.ceil(share * count))])
        for name, (make, share) in kinds.items()
    ]
    heads = ["Runs", "Tipped or stuck", "Taken under 15°", "Taken in all", "Least margin: median, worst", "Stumps, m"]
    table(["Ground", *heads], rows)

    seeds = range(math.ceil(count / 34))
    stands = {"1,200 a hectare, 16 cm": Figures(1200, 0.16), "800 a hectare, 22 cm": Figures(800, 0.22)}
    heads = ["Basal area removed", "Staying trees damaged", "m³/h", "m³/h with those stems alone"]
    table(["`--thin 30%`", *heads], [thinning_row(name, figures, seeds) for name, figures in stands.items()])

    slopes = {degrees: on_slope(degrees, seeds) for degrees in (0, 12, 22)}
    output, stumps = (
        [np.mean([k.scores[name] for k in runs]) for runs in slopes.values()]
        for name in ("m3_per_hour", "stump_height_m")
    )
    falling = [judged(f"{now:.1f}", now < before) for before, now in zip([math.inf, *output], output, strict=False)]
    table(["Slope", *(f"{k}°" for k in slopes)], [["m³/h", *falling], ["Stumps, m", *(f"{k:.2f}" for k in stumps)]])

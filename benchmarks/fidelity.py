"""Against real machines

Final felling of even spruce stands of 700 stems a hectare on generated ground, with default settings: five seeds of
twelve trees for each size. Times are means for a tree, against Nurminen, Korpunen and Uusitalo's (2006) study.
The targets are 15% for the whole, 30% for felling and for processing, and 14 to 25 l of fuel an hour.
The study's processing here includes its sorting of two products.
"""

import argparse
import statistics
from dataclasses import replace

import numpy as np
from scipy.optimize import brentq

from common import judged, progress, span, table

from rig import job_on
from worksite.forest.stands.heights import typical_heights
from worksite.forest.tract import Tract, load_tract
from worksite.outputs.results import HarvestResult
from worksite.timber.species import Species
from worksite.timber.taper import Taper

VOLUMES = (0.1, 0.3, 0.5, 0.8)  # m³
STAND, TREES = 60, 12
FIXED = 4.6 + 6.0 + 2.8 + 1.3 + 0.7  # s: moving, positioning, boom in, clearing and tidying
SORTING = 1.5  # s


def study(volume: float) -> tuple[float, float, float]:
    """s: the whole, felling and processing."""
    felling, processing = 60 * (0.068 + 0.142 * volume), 60 * (0.071 + 0.616 * volume - 0.180 * volume**2) + SORTING
    return FIXED + felling + processing, felling, processing


def spruces(volume: float, seed: int) -> Tract:
    def height(dbh: float) -> float:
        return float(typical_heights((Species.SPRUCE,), np.array([dbh]))[0])

    dbh = brentq(lambda dbh: Taper(Species.SPRUCE, dbh, height(dbh)).volume(0.0, height(dbh)) - volume, 0.05, 0.6)
    tract, sizes = load_tract(seed=seed, generated_trees=STAND), np.ones(STAND)
    stand = replace(tract.stand, dbh=dbh * sizes, height=height(dbh) * sizes, species=(Species.SPRUCE,) * STAND)
    return replace(tract, stand=stand)


def beside(results: list[HarvestResult], score: str, real: float, tolerance: float) -> str:
    ours = sum(each.scores[score] for each in results) / sum(each.scores["trees"] for each in results)
    return judged(f"{ours:.1f} / {real:.1f} ({ours / real - 1:+.0%})", abs(ours / real - 1) <= tolerance)


def final_felling(seeds: range, skill: str) -> None:
    rows = []
    for volume in VOLUMES:
        results = [job_on(spruces(volume, seed), seed, trees=TREES, skill=skill).run() for seed in seeds]
        (whole, felling, processing), fuel = study(volume), [each.scores["fuel_l_per_h"] for each in results]
        rows.append(
            [
                volume,
                beside(results, "time_s", whole, 0.15),
                beside(results, "felling_s", felling, 0.3),
                beside(results, "processing_s", processing, 0.3),
                judged(span(fuel, ".1f"), min(fuel) >= 14 and max(fuel) <= 25),
                *(
                    format(statistics.mean(each.scores[score] for each in results), form)
                    for score, form in (
                        ("fuel_l_per_m3", ".2f"),
                        ("tip_path_m_per_tree", ".0f"),
                        ("functions_at_once", ".1f"),
                    )
                ),
            ]
        )
        progress(" ".join(map(str, rows[-1])))
    times = ["A tree, s: ours / the study's", "Felling, s", "Processing, s"]
    table(["Stem, m³", *times, "Fuel, l/h", "l/m³", "Tip path, m", "Joints at once"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--skill", default="experienced")
    options = parser.parse_args()
    final_felling(range(options.first_seed, options.first_seed + options.seeds), options.skill)


if __name__ == "__main__":
    main()

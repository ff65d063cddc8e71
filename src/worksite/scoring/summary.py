"""Sums up the work of one machine, or of several together: as scores, and as a row for each tree."""

import cmath
import math
from collections.abc import Iterable, Sequence

from worksite.forest.plane import flat
from worksite.forest.stem import Stem
from worksite.scoring.catalogue import ELEMENTS, Scores, TreeRow
from worksite.scoring.common import cost_scores, danger_scores, rut_scores
from worksite.scoring.meters import TreeWork
from worksite.scoring.scorer import Scorer
from worksite.units import CM_PER_M, PER_CENT, SECONDS_PER_HOUR

JOULES_PER_KWH = 3.6e6
_DECIMALS = 6  # of a score


def m3_per_hour(scorers: Sequence[Scorer]) -> float | None:
    """For each hour of one machine."""
    volume, time = sum(scorer.volume for scorer in scorers), sum(scorer.time for scorer in scorers)
    return ratio(SECONDS_PER_HOUR * volume, time) if any(len(scorer.meters.works) for scorer in scorers) else None


def scores_of(scorers: Sequence[Scorer]) -> Scores:
    """Times are the sum of the machines' clocks."""
    forest, meters = scorers[0].forest, [scorer.meters for scorer in scorers]
    done = [(work, scorer.yield_of(work.tree), scorer) for scorer in scorers for work in scorer.works]
    felled = [work for work, _, _ in done if work.felled_it]
    finished = [given for work, given, scorer in done if given.is_processed or work.tree != scorer.meters.head.stem]
    rows = [*(work for work, _, _ in done), *(each.pending for each in meters)]
    spent = {
        name: sum(getattr(row, name) for row in rows)
        for name in (*ELEMENTS, "tip_path_m", "energy_j", "fuel_l", "ground_cuts")
    }
    time, volume = sum(each.time for each in meters), sum(given.volume for _, given, _ in done)
    energy, errors = spent["energy_j"] / JOULES_PER_KWH, [e for _, given, _ in done for e in given.length_errors]
    value, optimal = sum(given.value for given in finished), sum(given.optimal for given in finished)
    fuel = spent["fuel_l"] if all(map(_burns_fuel, scorers)) else math.nan
    scores: Scores = {
        "time_s": time,
        "trees": len(felled),
        "logs": len(errors),
        "volume_m3": volume,
        "m3_per_hour": m3_per_hour(scorers),
        "s_per_tree": ratio(time, len(felled)),
        **{element: spent[element] for element in ELEMENTS},
        "tip_path_m": spent["tip_path_m"],
        "tip_path_m_per_tree": ratio(spent["tip_path_m"], len(felled)),
        "functions_at_once": ratio(
            sum(each.effort.function_time for each in meters), sum(each.effort.crane_time for each in meters)
        ),
        "damaged_trees": len({index for scorer in scorers for index in scorer.damaged()}),
        "stump_height_m": _mean(forest.trees[work.tree].stump_height for work in felled),
        "ground_cuts": round(spent["ground_cuts"]),
        "felling_error_deg": _mean(map(_felling_error, felled)),
        "length_error_cm": _mean(errors),
        "value": value,
        "value_optimal": optimal,
        "value_percent": ratio(PER_CENT * value, optimal),
        "least_tipping_margin": min(each.least_margin for each in meters),
        "energy_kwh": energy,
        "energy_kwh_per_m3": ratio(energy, volume),
        "fuel_l": fuel,
        "fuel_l_per_h": ratio(SECONDS_PER_HOUR * fuel, time),
        "fuel_l_per_m3": ratio(fuel, volume),
        "automatic_s": sum(each.automatic_time for each in meters),
        "wrong_trees": sum(not forest.wanted[work.tree] for work in felled),
        "trees_left": forest.woods.trees_left,
        "stems_left": len({work.tree for work, given, _ in done if not given.is_processed}),
        "gates_left": max(each.progress.gates_left for each in meters),
        "targets_left": max(each.progress.targets_left for each in meters),
    }
    scores |= cost_scores("harvester", scores, scorers[0].site.rates) | rut_scores(scorers[0].forest.soil)
    scores |= danger_scores(scorer.danger for scorer in scorers)
    return {name: tidy(amount) for name, amount in scores.items()}


def tree_rows(scorer: Scorer) -> tuple[TreeRow, ...]:
    """The trees that it felled or took up, in their order, and then those that it damaged."""
    trees, machine = scorer.forest.trees, {"machine": scorer.seat.machine.number + 1}
    worked = [
        _about(scorer, trees[work.tree], "felled" if work.felled_it else "taken up") | _work_on(scorer, work)
        for work in scorer.works
    ]
    return tuple(row | machine for row in (*worked, *(_about(scorer, trees[k], "damaged") for k in scorer.damaged())))


def _about(scorer: Scorer, tree: Stem, outcome: str) -> TreeRow:
    stand, form = scorer.forest.stand, tree.form
    marked = int(stand.cut is None or stand.cut[tree.tree])
    sizes = {"dbh_cm": round(CM_PER_M * form.dbh, 1), "height_m": round(form.height, 2)}
    named: TreeRow = {"tree": int(stand.row[tree.tree]), "outcome": outcome, "marked": marked}
    return {**named, "species": form.species.value, **sizes, "x": tree.base.x, "y": tree.base.y}


def _work_on(scorer: Scorer, work: TreeWork) -> TreeRow:
    given, elements = scorer.yield_of(work.tree), {element: getattr(work, element) for element in ELEMENTS}
    figures: Scores = {
        **elements,
        "total_s": sum(elements.values()),
        "tip_path_m": work.tip_path_m,
        "energy_kwh": work.energy_j / JOULES_PER_KWH,
        "fuel_l": work.fuel_l if _burns_fuel(scorer) else None,
        "ground_cuts": round(work.ground_cuts),
        "logs": len(given.length_errors),
        "volume_m3": given.volume,
        "length_error_cm": _mean(given.length_errors),
        "value": given.value,
        "value_optimal": given.optimal,
    }
    if work.felled_it:
        figures |= {
            "felled_at_s": work.felled_at,
            "reach_m": work.reach,
            "stump_height_m": scorer.forest.trees[work.tree].stump_height,
            "felling_direction_deg": math.degrees(cmath.phase(flat(work.fell))) if work.has_fallen else None,
            "felling_error_deg": _felling_error(work),
        }
    return {name: tidy(amount) for name, amount in figures.items()}


def _burns_fuel(scorer: Scorer) -> bool:
    return scorer.seat.machine.spec.hydraulics is not None


def _felling_error(work: TreeWork) -> float | None:
    """Degrees."""
    return abs(math.degrees(cmath.phase(flat(work.fell) * flat(work.aimed).conjugate()))) if work.has_fallen else None


def ratio(amount: float, whole: float) -> float | None:
    return amount / whole if whole > 0 else None


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return ratio(sum(known), len(known))


def tidy(amount: float | None) -> float | None:
    """Fit for JSON, which has no NaN."""
    return round(amount, _DECIMALS) if amount is not None and math.isfinite(amount) else None

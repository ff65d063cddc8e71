"""Sums up the work of one forwarder, or of several together: as scores, and as a row for each load."""

import math
from collections.abc import Sequence

import numpy as np

from worksite.forest.tally import Logs
from worksite.geometry.vectors import Y_AXIS
from worksite.scoring.catalogue import HAULING_ELEMENTS, Scores, TreeRow
from worksite.scoring.common import cost_scores, danger_scores, rut_scores
from worksite.scoring.hauling import HaulScorer, Load
from worksite.scoring.summary import JOULES_PER_KWH, ratio, tidy
from worksite.site.timber_places import BUNK, FOREST, LANDING, missorted, stacks_of, unevenness
from worksite.units import PER_CENT, SECONDS_PER_HOUR

_OVERHANG = 0.5  # m beyond the stakes


def _overhanging(scorer: HaulScorer, load: Logs) -> int:
    bunk = scorer.seat.machine.bunk
    left = np.array(bunk.body.rotation @ Y_AXIS)
    furthest = np.abs((load.middles - bunk.body.position) @ left) + np.abs(load.axes @ left) * load.lengths / 2
    return int((furthest > bunk.figures.width / 2 + _OVERHANG).sum())


def load_row(load: Load, logs: Logs, scorer: HaulScorer) -> TreeRow:
    """As loads.csv has it. `logs` are those of it that lie at the landing. Its largest product is named first."""
    volumes, kinds = np.bincount(logs.kinds, logs.volumes), scorer.forest.tally.assortments
    products = " + ".join(kinds[kind].label for kind in np.argsort(-volumes, kind="stable").tolist() if volumes[kind])
    distances = {"empty_m": load.empty_distance, "loading_m": load.loading_distance, "loaded_m": load.loaded_distance}
    figures: Scores = {
        "logs": len(logs.numbers),
        "volume_m3": float(volumes.sum()),
        "mass_kg": float(logs.masses.sum()),
        "unloaded_at_s": load.unloaded_at,
        "time_s": sum(load.seconds.values()),
        **load.seconds,
        "distance_m": sum(distances.values()),
        **distances,
        "loading_cycles": load.loading_cycles,
        "unloading_cycles": load.unloading_cycles,
        "grapple_m3": ratio(load.loaded, load.loading_cycles),
        "crane_cycle_s": ratio(load.seconds["loading_s"], load.loading_cycles),
        "fuel_l": load.fuel if scorer.seat.machine.spec.hydraulics else None,
    }
    return {"products": products, **{name: tidy(amount) for name, amount in figures.items()}}


def hauling_scores(scorers: Sequence[HaulScorer]) -> Scores:
    """Times are the sum of the machines' clocks. What is left, and how the stacks lie, is the whole site's."""
    found, hauls = scorers[0].site.whereabouts(), [scorer.haul for scorer in scorers]
    logs, stacks, rounds = found.logs, stacks_of(found), [load for haul in hauls for load in haul.loads]
    at_landing, wrong = found.places == LANDING, missorted(found, stacks)
    own = at_landing & np.isin(logs.numbers, [number for load in rounds for number in load.logs])
    aboard = np.isin(found.carriers, [scorer.seat.machine.number for scorer in scorers]) & ~found.held
    time, volume, loads = sum(h.time for h in hauls), float(logs.volumes[own].sum()), sum(len(s.loads) for s in scorers)
    seconds = {name: sum(scorer.seconds()[name] for scorer in scorers) for name in HAULING_ELEMENTS}
    standby = sum(haul.standby for haul in hauls)
    has_engines = all(scorer.seat.machine.spec.hydraulics for scorer in scorers)
    fuel, cycles = sum(k.fuel for k in rounds) if has_engines else math.nan, sum(k.loading_cycles for k in rounds)
    driven = sum(load.distance for load in rounds)
    efforts, stacked = [scorer.effort for scorer in scorers], [stack for stack in stacks if len(stack.members) > 1]
    bunks = [logs.only(aboard & (found.carriers == scorer.seat.machine.number)) for scorer in scorers]
    scores: Scores = {
        "time_s": time,
        "loads": loads,
        "logs": int(own.sum()),
        "volume_m3": volume,
        "m3_per_hour": ratio(SECONDS_PER_HOUR * volume, time - standby),
        "load_m3": ratio(volume, loads),
        "grapple_m3": ratio(sum(load.loaded for load in rounds), cycles),
        "most_logs_in_grapple": max(haul.most_logs for haul in hauls),
        "crane_cycle_s": ratio(seconds["loading_s"], cycles),
        **seconds,
        "standby_s": standby,
        "standby_fuel_l": sum(haul.standby_fuel for haul in hauls) if has_engines else math.nan,
        "distance_m": driven + sum(haul.distance for haul in hauls),
        "tip_path_m": sum(haul.tip_path for haul in hauls),
        "functions_at_once": ratio(sum(k.function_time for k in efforts), sum(k.crane_time for k in efforts)),
        "dropped_logs": len(set().union(*(haul.dropped for haul in hauls))),
        "missorted_logs": int(wrong.sum()),
        "sorted_percent": ratio(PER_CENT * logs.volumes[at_landing & ~wrong].sum(), logs.volumes[at_landing].sum()),
        "stack_unevenness_m": ratio(
            sum(stack.unevenness * len(stack.members) for stack in stacked), sum(len(k.members) for k in stacked)
        ),
        "damaged_trees": len({index for scorer in scorers for index in scorer.damaged()}),
        "least_tipping_margin": min(haul.least_margin for haul in hauls),
        "energy_kwh": sum(haul.work for haul in hauls) / JOULES_PER_KWH,
        "fuel_l": fuel,
        "fuel_l_per_h": ratio(SECONDS_PER_HOUR * fuel, time),
        "fuel_l_per_m3": ratio(fuel, volume),
        "automatic_s": sum(haul.automatic_time for haul in hauls),
        "logs_left": int((~at_landing).sum()),
        "forest_logs": int((found.places == FOREST).sum()),
        "bunk_logs": int((aboard & (found.places == BUNK)).sum()),
        "bunk_m3": float(logs.volumes[aboard].sum()),
        "overhanging_logs": sum(map(_overhanging, scorers, bunks)),
        "load_unevenness_m": max((unevenness(load) for load in bunks if len(load.numbers) > 1), default=None),
        "gates_left": max(scorer.seat.waypoints.row.gates_left for scorer in scorers),
        "targets_left": max(scorer.seat.waypoints.row.targets_left for scorer in scorers),
    }
    scores |= cost_scores("forwarder", scores, scorers[0].site.rates) | rut_scores(scorers[0].forest.soil)
    scores |= danger_scores(scorer.danger for scorer in scorers)
    return {name: tidy(amount) for name, amount in scores.items()}

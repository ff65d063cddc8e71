"""The scores that harvesters and forwarders share: the site's ruts, what their work costs, and danger."""

from collections.abc import Iterable

import numpy as np

from worksite.forest.soil import Soil
from worksite.scoring.catalogue import Scores
from worksite.scoring.danger import DangerWatch
from worksite.site.costs import Cost, Effort, Kind, Rates
from worksite.units import PER_CENT

DEEP_RUT = 0.1  # m


def rut_scores(soil: Soil) -> Scores:
    """Whichever machine or run cut them."""
    road, depths = soil.road_ruts(), soil.row.ruts.depths.values.array
    return {
        "rut_mean_m": float(road.mean()) if len(road) else None,
        "rut_max_m": float(np.max(depths, initial=0.0)),
        "rut_over_10cm_percent": PER_CENT * float(np.mean(road > DEEP_RUT)) if len(road) else None,
    }


def effort_in(runs: Iterable[Scores]) -> Effort:
    """Without a forwarder's standing by, since a contractor would not have sent it yet."""
    total = Effort()
    for scores in runs:
        seconds, fuel = (scores["time_s"] or 0.0) - (scores.get("standby_s") or 0.0), scores["fuel_l"]
        fuel = fuel and max(fuel - (scores.get("standby_fuel_l") or 0.0), 0.0)
        total = total.plus(Effort(max(seconds, 0.0), fuel, scores["volume_m3"] or 0.0))
    return total


def cost_scores(kind: Kind, scores: Scores, rates: Rates) -> Scores:
    return {"cost_per_m3": Cost(kind, effort_in([scores]), rates).per_m3}


def danger_scores(watches: Iterable[DangerWatch | None]) -> Scores:
    """There are none on a site without workers."""
    if not (kept := list(filter(None, watches))):
        return {}
    return {
        "work_near_people_s": sum(watch.worked_in_danger for watch in kept),
        "nearest_person_m": min(watch.nearest_at_work for watch in kept),
    }

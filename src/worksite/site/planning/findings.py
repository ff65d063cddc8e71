"""What a user is told about a plan's roads: what rules them out, and what to beware of."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from worksite.errors import InputError
from worksite.forest.centre_line import STEP, Branch, curvature
from worksite.forest.plane import Points, distance_to
from worksite.forest.tract import Tract
from worksite.ground.soil_map import BOGGY
from worksite.site.planning.mobility import WHEEL_ROOM, MobilityMap, slope_cost
from worksite.site.planning.planner import Brief, Planned, plan_network
from worksite.site.road_network import CLEARED, distance_from

_HAIRPIN = 1.3  # times the tightest turn's curvature
_NOTICED = 3.0  # m of road


def where(tract: Tract, place: complex) -> str:
    return f"{place.real + tract.offset[0]:.0f}, {place.imag + tract.offset[1]:.0f}"


def check_drawn(tract: Tract, mobility: MobilityMap, planned: Planned, radius: float) -> list[str]:
    """Raises for what no machine may or can drive, and returns notes on the rest."""
    points = np.concatenate([branch.points for branch in planned.branches])
    bends = np.concatenate([curvature(branch.points) for branch in planned.branches])
    kept = tract.places[tract.stand.is_timber & ~tract.layout.may_cut(tract.places)]
    is_wet = mobility.avoid.grown(WHEEL_ROOM).holds(points) if mobility.avoid else np.zeros(len(points), bool)
    faults = {
        f"passes within {WHEEL_ROOM:g} m of an avoided area": is_wet,
        "runs into a tree that may not be cut": distance_to(kept, points) < CLEARED,
        f"turns more tightly than the machines' {radius:.1f} m radius": bends * radius > _HAIRPIN,
    }
    for fault, is_there in faults.items():
        if is_there.any():
            raise InputError(f"A road {fault}, at {where(tract, complex(points[is_there.argmax()]))}. Move it.")
    notes = [f"No way leads to the road at {where(tract, complex(k[0]))}, so it is left out." for k in planned.cut_off]
    headings = np.concatenate([np.gradient(branch.points) for branch in planned.branches])
    is_steep = np.isinf(slope_cost(mobility.gradient(points), headings / np.abs(headings)))
    return notes + _stretch(tract, points, is_steep, "are too steep for a loaded forwarder")


def notes_on_ground(tract: Tract, mobility: MobilityMap, branches: Sequence[Branch]) -> list[str]:
    points = np.concatenate([branch.points for branch in branches])
    is_boggy = tract.soil.cone_index_at(points.real, points.imag) < BOGGY
    return [
        *_stretch(
            tract, points, mobility.is_unsurveyed(points), "lie on estimated ground, where the terrain has no data"
        ),
        *_stretch(tract, points, is_boggy, f"lie on soil under {BOGGY:g} kPa, where the machines may bog down"),
    ]


def _stretch(tract: Tract, points: Points, is_there: NDArray[np.bool_], what: str) -> list[str]:
    if (length := STEP * np.count_nonzero(is_there)) <= _NOTICED:
        return []
    return [f"{length:,.0f} m of the roads {what}, first at {where(tract, complex(points[is_there.argmax()]))}."]


def why_nothing_is_reached(tract: Tract, mobility: MobilityMap, brief: Brief, stand: Points) -> tuple[str, bool]:
    """A message, and whether slope is the cause. Each other hindrance is lifted in turn, until a road can be laid."""
    assert brief.root is not None
    start = f"No road from the landing at {where(tract, brief.root)} reaches a tree to fell"
    hindrances: dict[str, dict[str, Any]] = {
        f"soil under {BOGGY:g} kPa, which would bog the machines, is in the way": {"cone_index": None},
        "the avoided areas are in the way": {"avoid": None},
        "trees that may not be cut, or are too thick, are in the way": {"obstacles": mobility.obstacles[:0]},
    }
    is_there = mobility.cone_index is not None, mobility.avoid is not None, len(mobility.obstacles) > 0
    for cause, lifted in (each for each, there in zip(hindrances.items(), is_there, strict=True) if there):
        mobility = replace(mobility, **lifted)
        branches = plan_network(mobility, brief, stand).branches
        if branches and (distance_from(branches, brief.trees) <= brief.reach).any():
            return f"{start}: {cause}. Try another --landing.", False
    if brief.drawn:
        return f"{start}: the given roads pass none, or the ground before them is too steep. Check --roads.", False
    return f"{start}: the ground is too steep. Try another --landing.", True

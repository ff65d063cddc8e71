"""A tract with its roads planned, its landing placed and its thinning marked."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from worksite.errors import InputError
from worksite.forest.centre_line import STEP, Branch, CentreLine, branches_of, curvature, evenly
from worksite.forest.lengths import LEAST_DBH
from worksite.forest.plane import Points, direction_of, distance_to
from worksite.forest.tract import Tract
from worksite.machines.spec import VehicleSpec
from worksite.site.landing import with_landing
from worksite.site.planning.going import WHEEL_ROOM, ConeIndex, Going, slope_cost
from worksite.site.planning.planner import Brief, Planned, plan_network
from worksite.site.planning.thinning import thin_from_below, within_share
from worksite.site.road_network import distance_from, on_roads
from worksite.site.roads import CLOSE_SPACING, HALF_WIDTH

THINNING_SPACING = 20.0  # m
SPACINGS = 6.0, 100.0  # m: the least and the most
_EASY_REACH = 0.75  # of the crane's, for the heavy trees of a final felling
_MARKING_REACH = 0.88  # likewise, within which a thinning's trees are chosen
_BUTT_SWELL = 1.25  # a stem's diameter at the saw, over that at breast height
_LANDING_ROOM = 12.0  # m from trees and avoided ground, for the start of a drawn road to serve as the landing
_HAIRPIN = 1.3  # times the tightest turn's curvature
_NOTICED = 3.0  # m of a drawn road that is too steep


class Machines(NamedTuple):
    """What the roads must suit."""

    reach: float  # m, of the harvester's crane
    thickest: float  # m at breast height, of a tree that it is sure to fell
    radius: float  # m, of the wider of the two machines' tightest turns

    @classmethod
    def of(cls, harvester: VehicleSpec, forwarder: VehicleSpec) -> "Machines":
        radius = max(harvester.dimensions.turning_radius, forwarder.dimensions.turning_radius)
        thickest = getattr(harvester.tool, "max_diameter", np.inf) / _BUTT_SWELL
        return cls(harvester.dimensions.full_reach, thickest, radius)


def plan_job(
    tract: Tract,
    machines: Machines,
    seed: int = 0,
    spacing: float | None = None,
    thin: float | None = None,
    cone_index: ConeIndex | None = None,
) -> Tract:
    """`thin` is the share of the basal area to take. `cone_index` takes the site's own places."""
    stand, layout, places = tract.stand, tract.layout, tract.places
    if thin and stand.cut is not None:
        raise InputError("--thin does not go with a stand whose trees are marked already. Remove its cut column.")
    if spacing is not None and not SPACINGS[0] <= spacing <= SPACINGS[1]:
        raise InputError(f"--road-spacing must be from {SPACINGS[0]:g} to {SPACINGS[1]:g} m, not {spacing:g}.")
    is_timber, is_thinning = stand.dbh >= LEAST_DBH, bool(thin) or stand.cut is not None
    counted = is_timber & layout.may_cut(places)
    wanted = counted if stand.cut is None else counted & stand.cut
    if not wanted.any():
        if thin or layout.boundary or layout.avoid:
            raise InputError("There is no tree to fell inside the boundary and outside the avoided areas.")
        return tract
    obstacles = is_timber & (~counted | (stand.dbh > machines.thickest))
    staying = places[counted if thin else counted & ~wanted]
    going = Going(tract.terrain, places[obstacles], staying, layout.boundary, layout.avoid, cone_index)
    drawn = [np.array(line) for line in (*layout.roads, *layout.drawn)]
    spacing = spacing or (THINNING_SPACING if is_thinning else CLOSE_SPACING * machines.reach)
    easy_reach = machines.reach * (1.0 if is_thinning else _EASY_REACH)
    brief = Brief(places[wanted], spacing, easy_reach, machines.reach, machines.radius, drawn)
    planned = plan_network(going, brief._replace(root=_landing(tract, going, drawn)), places[is_timber])
    notes = []
    if not planned.branches:
        planned, drawn = planned._replace(branches=_standing_room(going, planned.root)), []
        notes.append(
            "No road can be laid from the landing: the ground is too steep, or is avoided. Try another --landing."
        )
    if thin and not drawn:
        planned = planned._replace(branches=within_share(planned.branches, places[counted], stand.dbh[counted], thin))
    notes += _check_drawn(tract, going, planned, machines.radius) if drawn else []
    apart = distance_from(planned.branches, places)
    unreached = int(np.count_nonzero(wanted & (apart > machines.reach)))
    if thin:
        counted &= apart <= max(machines.reach, spacing / 2) + HALF_WIDTH  # The rest is not made up for elsewhere.
        in_reach = (apart <= _MARKING_REACH * machines.reach) & ~obstacles
        wanted, note = thin_from_below(stand.dbh, counted, on_roads(planned.branches, places), in_reach, thin)
        tract, notes = replace(tract, stand=replace(stand, cut=wanted)), [*notes, note]
    notes.insert(0, _summary(tract, planned, unreached))
    landing = planned.root + complex(*tract.offset[:2])
    tract = tract if layout.landing is not None else with_landing(tract, landing.real, landing.imag, seed)
    layout = replace(tract.layout, roads=(), drawn=(), network=planned.branches)
    return replace(tract, layout=layout, notes=(*tract.notes, *notes))


def length_of(branches: tuple[Branch, ...]) -> float:
    return sum(branch.route.length - branch.begins for branch in branches)


def _standing_room(going: Going, landing: complex) -> tuple[Branch, ...]:
    """A stub down the fall line, for the machines to be set down on."""
    downhill = direction_of(-complex(going.gradient(np.array([landing]))[0]))
    return branches_of([CentreLine(evenly([landing, landing + 2 * STEP * downhill]))])


def _where(tract: Tract, place: complex) -> str:
    return f"{place.real + tract.offset[0]:.0f}, {place.imag + tract.offset[1]:.0f}"


def _landing(tract: Tract, going: Going, drawn: list[Points]) -> complex | None:
    """The one that was asked for, or else the start of the first drawn road, if there is room."""
    if (landing := tract.layout.landing) is not None:
        if going.avoid and going.avoid.grown(2 * WHEEL_ROOM).holds(landing):
            raise InputError(f"The landing at {_where(tract, landing)} is in an avoided area, or at its edge.")
        return landing
    if drawn and distance_to(tract.places[tract.stand.dbh >= LEAST_DBH], drawn[0][:1])[0] > _LANDING_ROOM:
        return None if going.is_blocked(drawn[0][:1], 2 * WHEEL_ROOM)[0] else complex(drawn[0][0])
    return None


def _check_drawn(tract: Tract, going: Going, planned: Planned, radius: float) -> list[str]:
    """Raises for what no machine may or can drive, and returns notes on the rest."""
    points = np.concatenate([branch.points for branch in planned.branches])
    bends = np.concatenate([curvature(branch.points) for branch in planned.branches])
    kept = tract.places[(tract.stand.dbh >= LEAST_DBH) & ~tract.layout.may_cut(tract.places)]
    is_wet = going.avoid.grown(WHEEL_ROOM).holds(points) if going.avoid else np.zeros(len(points), bool)
    faults = {
        f"passes within {WHEEL_ROOM:g} m of an avoided area": is_wet,
        "runs into a tree that may not be cut": distance_to(kept, points) < HALF_WIDTH,
        f"turns more tightly than the machines' {radius:.1f} m radius": bends * radius > _HAIRPIN,
    }
    for fault, is_there in faults.items():
        if is_there.any():
            raise InputError(f"A road {fault}, at {_where(tract, complex(points[is_there.argmax()]))}. Move it.")
    notes = [
        f"No way leads to the road at {_where(tract, complex(line[0]))}, so it is left out." for line in planned.cut_off
    ]
    headings = np.concatenate([np.gradient(branch.points) for branch in planned.branches])
    is_steep = np.isinf(slope_cost(going.gradient(points), headings / np.abs(headings)))
    if (steep := STEP * np.count_nonzero(is_steep)) > _NOTICED:
        first = _where(tract, complex(points[is_steep.argmax()]))
        notes.append(f"{steep:.0f} m of the roads are too steep for a loaded forwarder, first at {first}.")
    return notes


def _summary(tract: Tract, planned: Planned, unreached: int) -> str:
    count = len(planned.branches)
    roads = f"{count:,} road{'s' * (count != 1)}, {length_of(planned.branches):,.0f} m in all"
    beyond = f" Trees beyond the crane's reach from them: {unreached:,}." * bool(unreached)
    return f"Laid out {roads}, from the landing at {_where(tract, planned.root)}.{beyond}"

"""A tract with its roads planned, its landing placed and its thinning marked."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from worksite.errors import InputError
from worksite.forest.centre_line import STEP, Branch, CentreLine, branches_of, evenly
from worksite.forest.plane import Points, Values, direction_of, distance_to
from worksite.forest.surroundings import narrowed, widened
from worksite.forest.tract import MARGIN, Tract
from worksite.ground.soil_map import SoilMap
from worksite.machines.spec import VehicleSpec
from worksite.site.landing import check_place
from worksite.site.planning import roadside
from worksite.site.planning.findings import check_drawn, notes_on_ground, where, why_nothing_is_reached
from worksite.site.planning.mobility import WHEEL_ROOM, MobilityMap
from worksite.site.planning.planner import DETOUR, HEADLAND, Brief, Planned, length_of, plan_network
from worksite.site.planning.thinning import Reaches, thin_from_below, within_share
from worksite.site.planning.winding import Winding
from worksite.site.road_network import distance_from, on_roads
from worksite.site.roads import CLOSE_SPACING, HALF_WIDTH

Mask = NDArray[np.bool_]

THINNING_SPACING = 20.0  # m
SPACINGS = 6.0, 100.0  # m: the least and the most
_EASY_REACH = 0.75  # of the crane's, for the heavy trees of a final felling
_MARKING_REACH = 0.88  # likewise, within which a thinning's trees are chosen
_BUTT_SWELL = 1.25  # a stem's diameter at the saw, over that at breast height
_ROADSIDE = 30.0  # m of ground that is kept round the roads
_STEEP = 0.25  # the slope up to which strips may wind


class MachineLimits(NamedTuple):
    """What the roads must suit."""

    reach: float  # m, of the harvester's crane
    thickest: float  # m at breast height, of a tree that it is sure to fell
    radius: float  # m, of the wider of the two machines' tightest turns

    @classmethod
    def of(cls, harvester: VehicleSpec, forwarder: VehicleSpec) -> "MachineLimits":
        radius = max(harvester.dimensions.turning_radius, forwarder.dimensions.turning_radius)
        thickest = getattr(harvester.tool, "max_diameter", np.inf) / _BUTT_SWELL
        return cls(harvester.dimensions.full_reach, thickest, radius)


def plan_job(
    tract: Tract,
    machines: MachineLimits,
    seed: int = 0,
    spacing: float | None = None,
    thin: float | None = None,
    may_stand_idle: bool = False,
) -> Tract:
    """`thin` is the share of the basal area to take.

    A job with no tree in reach is refused, unless it `may_stand_idle` and slope alone is the cause.
    """
    stand, layout, places = tract.stand, tract.layout, tract.places
    if thin and stand.cut is not None:
        raise InputError("--thin does not go with a stand whose trees are marked already. Remove its cut column.")
    if spacing is not None and not SPACINGS[0] <= spacing <= SPACINGS[1]:
        raise InputError(f"--road-spacing must be from {SPACINGS[0]:g} to {SPACINGS[1]:g} m, not {spacing:g}.")
    is_timber = stand.is_timber
    counted = is_timber & layout.may_cut(places)
    wanted = counted & stand.is_marked
    if not wanted.any():
        if thin or layout.boundary or layout.avoid:
            raise InputError("There is no tree to fell inside the boundary and outside the avoided areas.")
        return tract
    obstacles = is_timber & (~counted | (stand.dbh > machines.thickest))
    staying = counted if thin else counted & ~wanted
    brief = _brief(tract, machines, wanted, staying, spacing, thin)
    wide = widened(tract, _marks(tract, brief, places[is_timber]), DETOUR if brief.may_detour else HEADLAND, seed)
    soil = partial(_cone_index, wide.soil.with_bogs_carried_on()) if wide.soil.cone_indices.size > 1 else None
    mobility = MobilityMap(wide.terrain, places[obstacles], places[staying], layout.boundary, layout.avoid, soil)
    brief = brief._replace(root=_landing(tract, mobility, brief))
    if brief.winding and np.quantile(np.abs(mobility.gradient(brief.trees)), 0.9) > _STEEP:
        brief = brief._replace(winding=None)
    planned, notes = plan_network(mobility, brief, places[is_timber]), []
    in_the_way, under_stacks = _on_landing(tract, planned, brief, obstacles)
    on_landing = in_the_way | under_stacks
    if not (planned.branches and (distance_from(planned.branches, brief.trees) <= machines.reach).any()):
        cause, is_slope = why_nothing_is_reached(tract, mobility, brief._replace(root=planned.root), places[is_timber])
        if not (may_stand_idle and is_slope):
            raise InputError(cause)
        planned, notes = planned._replace(branches=_standing_room(mobility, planned.root)), [cause]
    elif brief.drawn:
        notes = check_drawn(tract, mobility, planned, machines.radius)
    elif thin:
        branches = within_share(planned.branches, places[counted], stand.dbh[counted], on_landing[counted], thin)
        if (dropped := length_of(planned.branches) - length_of(branches)) > 0:
            notes = [f"{dropped:,.0f} m of road are left out, since the roads alone would take over {thin:.0%}."]
        planned = planned._replace(branches=branches)
    apart = distance_from(planned.branches, places)
    unreached = int(np.count_nonzero(wanted & ~in_the_way & (apart > machines.reach)))
    if thin:
        in_reach = (apart <= _MARKING_REACH * machines.reach) & ~obstacles
        if on_landing.any():  # The harvester cannot back up to them, with a forwarder behind it.
            in_reach &= np.abs(places - planned.root) > apart + STEP
        is_served = in_the_way | (apart <= max(machines.reach, brief.spacing / 2) + HALF_WIDTH)
        reaches = Reaches(on_landing | on_roads(planned.branches, places), in_reach, apart <= machines.reach, is_served)
        wanted, note = thin_from_below(np.where(counted, stand.dbh, 0.0), reaches, thin)
        notes.append(note)
    if (marked := wanted if thin else stand.cut) is not None:
        stand = replace(stand, cut=marked | under_stacks)
    if on_landing.any():
        notes.append(
            f"The landing is among the job's trees. {under_stacks.sum():,} are felled to make room for its stacks. "
            f"Cleared before the job, to set the machines down: {in_the_way.sum():,}, whose wood is not counted."
        )
    notes = [_summary(tract, planned, unreached), *notes, *notes_on_ground(wide, mobility, planned.branches)]
    layout = replace(layout, roads=(), drawn=(), network=planned.branches, landing=planned.root)
    tract = _fitted(wide, tract, planned, brief.lane, seed)
    cleared = stand.only(in_the_way) if in_the_way.any() else None
    return replace(tract, stand=stand.only(~in_the_way), cleared=cleared, layout=layout, notes=(*tract.notes, *notes))


def _brief(
    tract: Tract, machines: MachineLimits, wanted: Mask, staying: Mask, spacing: float | None, thin: float | None
) -> Brief:
    stand, layout, is_thinning = tract.stand, tract.layout, bool(thin) or tract.stand.cut is not None
    spacing = spacing or (THINNING_SPACING if is_thinning else CLOSE_SPACING * machines.reach)
    easy_reach = machines.reach * (1.0 if is_thinning else _EASY_REACH)
    drawn = [np.array(line) for line in (*layout.roads, *layout.drawn)]
    brief = Brief(tract.places[wanted], spacing, easy_reach, machines.reach, machines.radius, drawn)
    kinds = len(set(np.array(stand.species)[wanted].tolist()))
    lane = roadside.lane_length(stand.dbh[wanted], stand.height[wanted] * (thin or 1.0), kinds)
    if staying.any():
        areas = stand.dbh[staying] ** 2
        brief = brief._replace(winding=Winding(tract.places[staying], areas / areas.mean()))
    return brief._replace(lane=lane, may_detour=bool(layout.avoid) or tract.soil.cone_indices.size > 1)


def _marks(tract: Tract, brief: Brief, stand: Points) -> Points:
    """The places that roads may have to join."""
    landing = tract.layout.landing
    landings = roadside.open_places(stand, brief.trees) if landing is None else np.array([landing])
    return np.concatenate([brief.trees, landings, *brief.drawn])


def _fitted(wide: Tract, given: Tract, planned: Planned, lane: float, seed: int) -> Tract:
    """With the ground that the work needs."""
    route = planned.branches[0].route
    landing = planned.root + (MARGIN - _ROADSIDE) * np.array([1 + 1j, -1 - 1j])
    used = np.concatenate([landing, route.world(np.array([-lane + 0j])), *(k.points for k in planned.branches)])
    return narrowed(widened(wide, used, _ROADSIDE, seed), given.terrain, used, _ROADSIDE)


def _cone_index(soil: SoilMap, places: Points) -> Values:
    return soil.cone_index_at(places.real, places.imag)


def _standing_room(mobility: MobilityMap, landing: complex) -> tuple[Branch, ...]:
    """A stub down the fall line, for the machines to be set down on."""
    downhill = direction_of(-complex(mobility.gradient(np.array([landing]))[0]))
    return branches_of([CentreLine(evenly([landing, landing + 2 * STEP * downhill]))])


def _landing(tract: Tract, mobility: MobilityMap, brief: Brief) -> complex | None:
    """The one that was asked for, or else the start of the first drawn road, if there is room."""
    if (landing := tract.layout.landing) is not None:
        check_place(landing, tract.layout, where(tract, landing))
        return landing
    if brief.drawn:
        start, stand = brief.drawn[0][:1], tract.places[tract.stand.is_timber]
        if distance_to(stand, start)[0] > roadside.OPEN_ROOM and not mobility.is_blocked(start, 2 * WHEEL_ROOM)[0]:
            return complex(start[0])
    return None


def _on_landing(tract: Tract, planned: Planned, brief: Brief, obstacles: Mask) -> tuple[Mask, Mask]:
    """The trees where the machines are set down, and those where the stacks go. Open ground has none."""
    places, is_timber, root = tract.places, tract.stand.is_timber, planned.root
    heading = complex(planned.branches[0].route.heading(0.0)) if planned.branches else 1 + 0j
    if not roadside.is_among_trees(places[is_timber], root, np.array([heading]), brief.lane)[0]:
        return np.zeros(len(places), bool), np.zeros(len(places), bool)
    in_the_way = is_timber & roadside.where_set_down(places, root, heading)
    if (in_the_way & obstacles).any():
        raise InputError(
            f"The landing at {where(tract, root)} has no room for the machines among trees that may not be cut. "
            "Give a --landing on open ground, or well inside the boundary."
        )
    others = is_timber & ~obstacles & ~in_the_way
    if not (planned.branches and others.any()):
        return np.zeros(len(places), bool), np.zeros(len(places), bool)
    return in_the_way, others & roadside.under_stacks(places, planned.branches[0].route, brief.lane)


def _summary(tract: Tract, planned: Planned, unreached: int) -> str:
    count = len(planned.branches)
    roads = f"{count:,} road{'s' * (count != 1)}, {length_of(planned.branches):,.0f} m in all"
    beyond = f" Trees beyond the crane's reach from them: {unreached:,}." * bool(unreached)
    return f"Laid out {roads}, from the landing at {where(tract, planned.root)}.{beyond}"

"""Strip roads for the trees that are left, starting from wherever another driver has put the machine."""

import math
from dataclasses import replace

import numpy as np

from worksite.forest.forest import Forest
from worksite.forest.layout import Layout
from worksite.forest.plane import facing, flat
from worksite.machines.vehicle import Vehicle
from worksite.site.road_network import share_out
from worksite.site.roads import CLOSE_SPACING, Road, RoadPlan, road_spacing

_ALIGNED = math.cos(math.radians(35))
_BEHIND = 1.0  # m behind the pillar that a tree may stand, and still be taken on this pass
_TURNING_ROOM = 5.0  # m to the side, for a machine that still faces away from the stand
_ON_ROAD, _AS_NEAR = 5.0, 0.2  # m from a road's middle, with `_TURNING_ROOM` more for each radian askew
_EASY_REACH, _WIDE_TURN = 0.75, 1.3  # of the crane's reach and of the turning radius, for new roads
_OVERSHOT = 3.0  # m past a road's line


def network_from_here(plan: RoadPlan, harvester: Vehicle, layout: Layout) -> RoadPlan:
    """The first road is the one that the machine is on, and may have no trees.

    A machine that is on none, in a final felling, gets a new network that starts where it stands.
    """
    forest, sizes = harvester.forest, harvester.dimensions
    here, heading = flat(harvester.front.position), facing(harvester.front)
    left = [replace(road, trees=tuple(k for k in road.trees if forest.standing[k])) for road in plan.roads]
    astray = [float(road.distance(here)) + _TURNING_ROOM * abs(heading - road.heading_at(here)) for road in left]
    wanted = np.flatnonzero(forest.standing & forest.wanted)
    if min(astray) > _ON_ROAD and forest.stand.cut is None and len(wanted):
        from worksite.site.planning.mobility import MobilityMap  # SciPy's graphs are slow to import.
        from worksite.site.planning.planner import Brief, plan_network

        kept = forest.places[forest.standing & ~forest.wanted & forest.is_timber]
        mobility = MobilityMap(forest.terrain, kept, kept[:0], layout.boundary, layout.avoid)
        reaches = CLOSE_SPACING * sizes.full_reach, _EASY_REACH * sizes.full_reach, sizes.full_reach
        brief = Brief(forest.places[wanted], *reaches, _WIDE_TURN * sizes.turning_radius, (), here, heading)
        if branches := plan_network(mobility, brief, forest.places).branches:
            return share_out(branches, forest.places, wanted, sizes.full_reach)
    on = next(number for number, gap in enumerate(astray) if gap < min(astray) + _AS_NEAR)
    return replace(plan, roads=(left[on], *(road for road in left[on + 1 :] + left[:on] if road.trees)))


def roads_from_here(plan: RoadPlan, harvester: Vehicle, forest: Forest) -> RoadPlan:
    """The first road runs on ahead, and may have no trees. Those behind the machine wait for a last pass.

    The planned roads are kept if the machine is lined up with them, or turning into one on the headland.
    Otherwise new ones follow its heading.
    """
    here, heading = flat(harvester.pillar.position), facing(harvester.front)
    if plan.fixed and plan.roads:
        on = min(range(len(plan.roads)), key=lambda number: abs(float(plan.roads[number].local(here).imag)))
        left = [replace(each, trees=tuple(k for k in each.trees if forest.standing[k])) for each in plan.roads]
        is_aligned = (heading / plan.roads[on].direction).real > _ALIGNED
        if (first := on if is_aligned else _turning_into(left, here, heading, forest)) is not None:
            later = left[first + 1 :] + left[:first]
            return replace(plan, roads=(left[first], *(each for each in later if each.trees)))
    spacing, origin, direction = road_spacing(harvester.dimensions, plan.steep), here, heading
    if plan.roads and abs((heading / plan.heading).real) > _ALIGNED:
        direction = plan.heading * math.copysign(1.0, (heading / plan.heading).real)
        origin = plan.roads[0].origin
        origin += 1j * direction * spacing * round(((here - origin) / direction).imag / spacing)
    wanted = np.flatnonzero(forest.standing & forest.wanted)
    places = (forest.places[wanted] - origin) / direction
    strips = np.rint(places.imag / spacing).astype(int)
    behind = (strips == 0) & (places.real < ((here - origin) / direction).real - _BEHIND)

    def road(strip: int, way: int, members: "np.typing.NDArray[np.bool_]") -> Road:
        order = wanted[members][np.argsort(way * places.real[members], kind="stable")]
        return Road(origin + 1j * direction * spacing * strip, direction * way, tuple(order.tolist()))

    side = 1 if np.count_nonzero(strips > 0) >= np.count_nonzero(strips < 0) else -1
    others = sorted(set(strips.tolist()) - {0}, key=lambda strip: (strip * side < 0, abs(strip)))
    passes = [(strip, strips == strip) for strip in others] + [(0, behind)] * bool(behind.any())
    downhill = 1 if (direction / plan.heading).real > 0 else -1
    roads = [road(0, 1, (strips == 0) & ~behind)]
    for number, (strip, members) in enumerate(passes):
        # With no other road to turn into, it reverses to the trees behind it.
        roads.append(road(strip, downhill if plan.steep else 1 if number % 2 or not others else -1, members))
    return RoadPlan(tuple(roads), plan.steep, here, direction)


def _turning_into(roads: list[Road], here: complex, heading: complex, forest: Forest) -> int | None:
    """The nearest road with trees left that a machine on the headland is heading for."""
    gaps = {}
    for number, road in enumerate(roads):
        place, facing_it = complex(road.local(here)), heading / road.direction
        trees = road.local(forest.places[forest.standing])
        between = trees[abs(trees.imag - place.imag / 2) < abs(place.imag) / 2 + _TURNING_ROOM]
        is_outside = not np.any(between.real < place.real)
        gap = -place.imag * math.copysign(1.0, facing_it.imag)
        if road.trees and is_outside and gap > (_OVERSHOT if facing_it.real < 0 else -_OVERSHOT):
            gaps[number] = gap
    return min(gaps, key=gaps.__getitem__, default=None)

"""Chooses which way to fell a tree and where to work it up, by trying every pair and weighing the faults."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from worksite.forest.forest import Forest
from worksite.forest.plane import (
    Points,
    Values,
    direction_of,
    distance_to_segment,
    facing,
    flat,
    ground_at,
    inside_triangle,
    shortfall,
    slope_along,
)
from worksite.forest.stem import Stem
from worksite.machines.vehicle import Vehicle
from worksite.operators.brash_mat import off_the_road, over_the_tracks, to_cover
from worksite.operators.piles import USUAL_LOG, clutter, logs_near
from worksite.operators.sparing import CROWN_PIVOT
from worksite.operators.statics import LIFT_RESERVE, liftable_reach, margin_at

RUN_UP = 0.75  # m that the open head travels straight at the stem
_FELLING_ANGLES = np.radians(np.arange(-80, 81, 10))  # from straight away from the pillar
_BEARINGS = np.radians(np.arange(-105, 106, 15))  # of the places to work a stem up, from straight ahead
_REACHES = np.array([0.37, 0.48, 0.6])  # of the crane's reach
_OVER_ROAD = 0.7  # likewise, up to which a stem is worked over the road
_BUTT_SWING = 5.6  # m that the butt needs behind the head
_BESIDE_MACHINE = 1.3  # m from the wheels' track to a log
_BESIDE_STEM = 0.7  # m from the head's middle, or from a log, to a standing stem
_BESIDE_BOOM, _BESIDE_LANE = 0.6, 1.0  # m
_HEAD_LENGTH, _OVERHANG, _NEAREST_HEAD, _SLOPE_SPAN = 1.5, 1.0, 3.0, 3.0  # m
_FALL_WIDTH, _FALL_SPREAD = 0.5, 0.05  # m, and m more for each metre: how near a falling stem passes another
_CLEAR_OF_MACHINE = 10.0  # m from a falling stem to another machine, which may be on the move
_HEAD_BACK, _LOW_RISE = (
    0.25,
    0.1,
)  # m behind the head's pivot, and m that the ground there may lie above the tree's foot
_SAME_DIRECTION = 0.4  # rad
_STURDIEST = 1.2  # times the tree's own diameter, beyond which a neighbour is no worse
_STAYING, _MORE_ROOM = 3.0, 0.15  # how many times more a tree counts if it is to stay, and m more that it is given
_CRUSHING = 0.45  # m thick: such a tree snaps the thin ones that others only brush aside
_EASY_MARGIN = 0.4
_LOG_POINTS = 4  # along where the logs will lie, at which their room is measured
_SAWLOG, _SAW_TREE = 0.17, 0.2  # m thick: a log, and a tree, that are taken for saw timber by the eye
_SHIFTS = np.array([-0.7, 0.0, 0.7])  # m across the stem, by which its first pile may be moved
_DIRECTIONS_KEPT = 8  # for which places are tried

# What each fault costs, for each metre, radian, stem, or unit of slope or margin
_CROWDED_HEAD, _HIT, _ASKEW, _CRAMPED, _ACROSS_SLOPE, _TRIED = 25.0, 4.5, 0.5, 3.0, 3.0, 30.0
_ON_MACHINE, _ON_LANE, _BLOCKED, _SWEPT, _CARRY, _BUTT_DIGS = 20.0, 6.0, 12.0, 2.5, 0.3, 6.0
_CLUTTER, _MOST_CLUTTER, _HIGH_STUMP, _BARE_ROAD = 1.5, 3.0, 15.0, 4.0
_TIPPING, _TOO_HEAVY, _OFF_COURSE, _ONTO_MACHINE = 60.0, 10.0, 40.0, 100.0


@dataclass(frozen=True)
class FellingPlan:
    direction: complex
    workplace: complex  # of the head, while it feeds


class _Surroundings:
    def __init__(self, tree: Stem, harvester: Vehicle, forest: Forest) -> None:
        self.tree, self.machine, self.terrain = tree, harvester, forest.terrain
        self.place, self.base = flat(tree.base), flat(harvester.pillar.position)
        near = forest.timber_near(self.place, max(tree.form.height, 2 * _BUTT_SWING))
        near = near[near != tree.tree]
        self.others: Points = forest.places[near]
        self.radii: Values = forest.stand.dbh[near] / 2
        stays = ~forest.wanted[near]
        self.weights: Values = np.where(stays, _STAYING, 1.0)
        self.radii += _MORE_ROOM * stays
        sturdiness = np.minimum(forest.stand.dbh[near] / tree.form.dbh, _STURDIEST) ** 2
        sturdiness = np.maximum(sturdiness, float(tree.form.dbh > _CRUSHING))
        self.sturdiness: Values = np.where(stays, _STAYING, sturdiness)

    def crowding(self, start: "Points | complex", end: "Points | complex", room: float) -> Values:
        """By how much standing stems intrude on strips, m."""
        apart = distance_to_segment(self.others, np.expand_dims(start, -1), np.expand_dims(end, -1))
        total: Values = (shortfall(apart - self.radii, room) * self.weights).sum(axis=-1)
        return total

    def enclosed(self, a: "Points | complex", b: "Points | complex", c: "Points | complex") -> Values:
        """How many stems, by their sturdiness, stand inside triangles."""
        return inside_triangle(self.others, *(np.expand_dims(corner, -1) for corner in (a, b, c))) @ self.sturdiness


def _felling_costs(around: _Surroundings, directions: Points, failed: Sequence[complex]) -> Values:
    form = around.tree.form
    seat = around.place - directions * (around.machine.head.figures.face + form.dbh / 2)
    start = seat - directions * RUN_UP
    crowding = around.crowding(start, around.place, _BESIDE_STEM) + around.crowding(around.base, start, _BESIDE_BOOM)
    local = (around.others - around.place) / directions[:, None]
    in_the_way = (local.real > 0) * np.exp(-((local.imag / (_FALL_WIDTH + _FALL_SPREAD * local.real.clip(0))) ** 2))
    costs: Values = _CROWDED_HEAD * crowding + _ASKEW * _FELLING_ANGLES**2
    costs += _HIT * (in_the_way * shortfall(local.real / form.height, 1.0)) @ around.sturdiness
    costs += _CRAMPED * shortfall(np.abs(start - around.base), _NEAREST_HEAD)
    costs += _ACROSS_SLOPE * np.abs(slope_along(around.terrain, around.place, 1j * directions * _SLOPE_SPAN))
    behind = ground_at(around.terrain, seat - directions * _HEAD_BACK) - ground_at(around.terrain, around.place)
    costs += _HIGH_STUMP * shortfall(_LOW_RISE, behind)
    for direction in failed:
        costs += _TRIED * shortfall(np.abs(np.angle(directions / direction)), _SAME_DIRECTION)
    return costs


def _log_costs(around: _Surroundings, places: Points, stems: Points, lane: Points) -> Values:
    """Of where the butt goes as it is fed, and the logs then lie."""
    machine, sizes = around.machine, around.machine.dimensions
    logs = places[:, None] - stems[..., None] * np.linspace(0.0, _BUTT_SWING, _LOG_POINTS)
    joint, half = flat(machine.front.position), sizes.half_wheelbase + _OVERHANG
    ends = (joint + facing(machine.front) * half, joint - facing(machine.rear) * half)
    to_machine = np.min([distance_to_segment(logs, joint, end) for end in ends], axis=(0, -1))
    to_lane = np.abs(logs[..., None] - lane).min(axis=-1)
    costs: Values = _ON_MACHINE * shortfall(to_machine, sizes.half_track + _BESIDE_MACHINE)
    costs += _ON_LANE * shortfall(to_lane, sizes.half_track + _BESIDE_LANE).mean(axis=-1)
    costs += _BLOCKED * around.crowding(places + stems * _HEAD_LENGTH, logs[..., -1], _BESIDE_STEM)
    lying, form = logs_near(machine, around.base), around.tree.form
    is_alike = np.array([each.species is form.species for each in machine.forest.tally.assortments])[lying.kinds]
    is_alike &= (lying.radii > _SAWLOG / 2) == (form.dbh > _SAW_TREE)
    middles = places + stems * (machine.head.figures.saw_height - USUAL_LOG / 2 + 1j * _SHIFTS[:, None, None])
    cluttered = (clutter(lying, is_alike, middles, stems) + np.abs(_SHIFTS)[:, None, None] / 2).min(axis=0)
    costs += _CLUTTER * np.minimum(cluttered, _MOST_CLUTTER)
    return costs


def _working_costs(around: _Surroundings, directions: Points, places: Points, lane: Points) -> Values:
    """A row for each felling direction and a column for each place."""
    form, terrain, tree = around.tree.form, around.terrain, around.place
    crowns = tree + directions[:, None] * (CROWN_PIVOT * form.height)
    stems = (crowns - places) / np.abs(crowns - places)
    under_butt = slope_along(terrain, places - stems * _BUTT_SWING / 2, stems * _BUTT_SWING / 2)
    under_stem = slope_along(terrain, (places + crowns) / 2, (crowns - places) / 2)
    costs = _log_costs(around, places, stems, lane) + _BUTT_DIGS * shortfall(under_butt, under_stem)
    costs += _BARE_ROAD * off_the_road(places, to_cover(around.machine.forest, lane))
    costs += _SWEPT * around.enclosed(tree, places, crowns) + _CARRY * np.abs(places - tree)
    costs += _BLOCKED * (around.enclosed(around.base, tree, places) + around.crowding(tree, places, _BESIDE_BOOM))
    costs += _TIPPING * shortfall(margin_at(around.machine, places, form.mass), _EASY_MARGIN)
    liftable = LIFT_RESERVE * liftable_reach(around.machine.dimensions, form.mass)
    return costs + _TOO_HEAVY * shortfall(liftable, np.abs(places - around.base))


def plan_felling(
    tree: Stem,
    harvester: Vehicle,
    forest: Forest,
    lane: Points,
    machines: Points,
    failed: Sequence[complex],
    wanted: complex | None = None,
) -> FellingPlan:
    """`lane` is where the machine will drive next, and `machines` where others are.

    `failed` and `wanted` are directions that were tried and asked for.
    """
    around = _Surroundings(tree, harvester, forest)
    away = around.place - around.base
    directions = away / abs(away) * np.exp(1j * _FELLING_ANGLES)
    offsets = np.outer(_REACHES * harvester.dimensions.full_reach, np.exp(1j * _BEARINGS)).ravel()
    places = around.base + facing(harvester.front) * offsets
    tracks = over_the_tracks(to_cover(forest, lane))
    seen = (tracks - around.base) / facing(harvester.front) / harvester.dimensions.full_reach
    places = np.r_[places, tracks[(seen.real > 0) & (np.abs(seen) > _REACHES[0]) & (np.abs(seen) < _OVER_ROAD)]]
    felling = _felling_costs(around, directions, failed)
    to_machines = distance_to_segment(machines, around.place, (around.place + directions * tree.form.height)[:, None])
    felling += _ONTO_MACHINE * shortfall(to_machines, _CLEAR_OF_MACHINE).sum(axis=1)
    if wanted is not None:
        felling += _OFF_COURSE * np.abs(np.angle(directions / wanted))
    best = np.argsort(felling, kind="stable")[:_DIRECTIONS_KEPT]
    costs = felling[best, None] + _working_costs(around, directions[best], places, lane)
    row, column = np.unravel_index(costs.argmin(), costs.shape)
    return FellingPlan(complex(directions[best[row]]), complex(places[column]))


def plan_workplace(tree: Stem, harvester: Vehicle) -> complex:
    """For a tree whose fall another driver has chosen: where the head is, but no further out than is safe."""
    base = flat(harvester.pillar.position)
    arm = flat(harvester.tool_body.position) - base
    furthest = _REACHES[1] * harvester.dimensions.full_reach
    if margin_at(harvester, base + direction_of(arm) * furthest, tree.mass) < _EASY_MARGIN:
        furthest = _REACHES[0] * harvester.dimensions.full_reach
    return base + direction_of(arm) * min(abs(arm), float(furthest))

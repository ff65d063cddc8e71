"""Chooses which way to fell a tree and where to work it up, by trying every pair and weighing the faults."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from worksite.forestry.forest import Forest
from worksite.forestry.harvester.harvester import Harvester
from worksite.forestry.lengths import LEAST_DBH, LOG_LENGTHS
from worksite.forestry.operator.plane import (
    Points,
    Values,
    distance_to_segment,
    facing,
    flat,
    inside_triangle,
    shortfall,
    slope_along,
)
from worksite.forestry.operator.statics import SAFE_MARGIN, liftable_reach, tipping_margin
from worksite.forestry.trees.tree import Tree

RUN_UP = 0.75  # m that the open head travels straight at the stem
_FELLING_ANGLES = np.radians(np.arange(-80, 81, 10))  # from straight away from the pillar
_BEARINGS = np.radians(np.arange(-105, 106, 15))  # of the places to work a stem up, from straight ahead
_REACHES = np.array([0.37, 0.48, 0.6])  # of the crane's reach
_PIVOT = 0.65  # of its height: where a felled tree's crown drags
_BUTT_SWING = LOG_LENGTHS[0] + 1.0  # m that the butt needs behind the head
_BESIDE_MACHINE = 1.3  # m from the wheels' track to a log
_BESIDE_STEM = 0.7  # m from the head's middle, or from a log, to a standing stem
_SAME_DIRECTION = 0.4  # rad


@dataclass(frozen=True)
class FellingPlan:
    direction: complex
    workplace: complex  # of the head, while it feeds


class _Surroundings:
    def __init__(self, tree: Tree, harvester: Harvester, forest: Forest) -> None:
        self.tree, self.machine, self.terrain = tree, harvester, forest.terrain
        self.place, self.base = flat(tree.base), flat(harvester.pillar.position)
        near = forest.standing_near(tree.base.x, tree.base.y, max(tree.form.height, 2 * _BUTT_SWING))
        near = near[(near != tree.index) & (forest.stand.dbh[near] >= LEAST_DBH)]
        self.others: Points = forest.stand.x[near] + 1j * forest.stand.y[near]
        self.radii: Values = forest.stand.dbh[near] / 2
        self.sturdiness: Values = np.minimum(forest.stand.dbh[near] / tree.form.dbh, 1.2) ** 2

    def crowding(self, start: "Points | complex", end: "Points | complex", room: float) -> Values:
        """By how much standing stems intrude on strips, m."""
        apart = distance_to_segment(self.others, np.expand_dims(start, -1), np.expand_dims(end, -1))
        total: Values = shortfall(apart - self.radii, room).sum(axis=-1)
        return total

    def enclosed(self, a: "Points | complex", b: "Points | complex", c: "Points | complex") -> Values:
        """How many stems, by their sturdiness, stand inside triangles."""
        return inside_triangle(self.others, *(np.expand_dims(corner, -1) for corner in (a, b, c))) @ self.sturdiness


def _felling_costs(around: _Surroundings, directions: Points, failed: Sequence[complex]) -> Values:
    form = around.tree.form
    seat = around.place - directions * (around.machine.head.figures.face + form.dbh / 2)
    start = seat - directions * RUN_UP
    costs = 25 * around.crowding(start, seat + directions * 0.3, _BESIDE_STEM) + 25 * around.crowding(
        around.base, start, 0.6
    )
    local = (around.others - around.place) / directions[:, None]
    in_the_way = (local.real > 0) * np.exp(-((local.imag / (0.5 + 0.05 * local.real.clip(0))) ** 2))
    costs += 5 * (in_the_way * shortfall(local.real / form.height, 0.9)) @ around.sturdiness
    costs += 0.5 * _FELLING_ANGLES**2 + 3 * shortfall(np.abs(start - around.base), 3.0)
    costs += 3 * np.abs(slope_along(around.terrain, around.place, 1j * directions * 3.0))
    for direction in failed:
        costs += 30 * shortfall(np.abs(np.angle(directions / direction)), _SAME_DIRECTION)
    return costs


def _working_costs(around: _Surroundings, directions: Points, places: Points, lane: Points) -> Values:
    """A row for each felling direction and a column for each place."""
    machine, build, form = around.machine, around.machine.build, around.tree.form
    crowns = around.place + directions[:, None] * (_PIVOT * form.height)
    stems = (crowns - places) / np.abs(crowns - places)
    butts = places - stems * _BUTT_SWING
    logs = places[:, None] - stems[..., None] * np.linspace(0.0, _BUTT_SWING, 4)
    joint, half = flat(machine.front.position), build.half_wheelbase + 1.0
    to_machine = np.minimum(
        distance_to_segment(logs, joint, joint + facing(machine.front) * half),
        distance_to_segment(logs, joint, joint - facing(machine.rear) * half),
    )
    costs = 20 * shortfall(to_machine.min(axis=-1), build.half_track + _BESIDE_MACHINE)
    costs += 2.0 * shortfall(np.abs(logs[..., None] - lane).min(axis=-1), build.half_track + 1.0).mean(axis=-1) * 3
    costs += 12 * around.crowding(places + stems * 1.5, butts, _BESIDE_STEM)
    costs += 2.5 * around.enclosed(around.place, places, crowns) + 12 * around.enclosed(
        around.base, around.place, places
    )
    costs += 10 * around.crowding(around.place, places, 0.5) + 0.3 * np.abs(places - around.place)
    costs += 6 * shortfall(
        slope_along(around.terrain, (places + butts) / 2, stems * _BUTT_SWING / 2)
        - slope_along(around.terrain, (places + crowns) / 2, (crowns - places) / 2),
        -0.05,
    )
    costs += 60 * shortfall(margin_at(machine, places, form.mass), SAFE_MARGIN + 0.1)
    return costs + 10 * shortfall(0.85 * liftable_reach(build, form.mass), np.abs(places - around.base))


def margin_at(harvester: Harvester, places: "Points | complex", mass: float) -> Values:
    """The tipping margin with a tree held at some places, from where the machine stands."""
    front, rear = harvester.front.rotation.z, harvester.rear.rotation.z
    heading = facing(harvester.front) + facing(harvester.rear)
    head = (places - flat(harvester.pillar.position)) / (heading / abs(heading))
    rise_ahead, rise_left = (front.x / front.z + rear.x / rear.z) / 2, (front.y / front.z + rear.y / rear.z) / 2
    return tipping_margin(harvester.build, head, mass, rise_ahead, rise_left)


def plan_felling(
    tree: Tree, harvester: Harvester, forest: Forest, lane: Points, failed: Sequence[complex]
) -> FellingPlan:
    """`lane` is where the machine will drive next, and `failed` the directions that have been tried."""
    around = _Surroundings(tree, harvester, forest)
    away = around.place - around.base
    directions = away / abs(away) * np.exp(1j * _FELLING_ANGLES)
    offsets = np.outer(_REACHES * harvester.build.full_reach, np.exp(1j * _BEARINGS)).ravel()
    places = around.base + facing(harvester.front) * offsets
    felling = _felling_costs(around, directions, failed)
    best = np.argsort(felling, kind="stable")[:8]
    costs = felling[best, None] + _working_costs(around, directions[best], places, lane)
    row, column = np.unravel_index(costs.argmin(), costs.shape)
    return FellingPlan(complex(directions[best[row]]), complex(places[column]))

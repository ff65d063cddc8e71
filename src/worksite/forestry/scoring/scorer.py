"""Watches a harvest, and sums it up as scores and as a row for each tree."""

import cmath
import math
from collections.abc import Callable, Iterable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from worksite.forestry.forest import Forest
from worksite.forestry.harvester.harvester import Harvester
from worksite.forestry.layout import Layout
from worksite.forestry.lengths import LEAST_DBH, LEAST_LOG, is_worth_keeping
from worksite.forestry.scoring.catalogue import ELEMENTS, Scores, TreeRow
from worksite.forestry.scoring.meters import Meters
from worksite.forestry.scoring.time_study import TimeStudy, TreeWork
from worksite.forestry.scoring.waypoints import Waypoints
from worksite.forestry.trees.tree import Tree
from worksite.kernel import Table
from worksite.model.tables import NONE
from worksite.units import CM_PER_M, PER_CENT, SECONDS_PER_HOUR

BRUISING = 8000.0  # N at one place on a stem, taken to break its bark
_JOULES_PER_KWH = 3.6e6
_DECIMALS = 6  # of a score


class _Yield(NamedTuple):
    cuts: int  # that the tree had, when this was worked out
    volume: float
    length_errors: list[float]  # cm, one for each log
    value: float
    optimal: float
    is_processed: bool  # No log is left in it.


class Scorer:
    def __init__(self, harvester: Harvester, forest: Forest, layout: Layout) -> None:
        self._machine, self._forest = harvester, forest
        self.meters = _connect(harvester, forest)
        self.waypoints = Waypoints(layout, forest.terrain, harvester)
        self._study = TimeStudy(harvester, forest, self.meters, layout.felling_direction)
        self._yields: dict[int, _Yield] = {}
        self._to_fell = int(np.count_nonzero(forest.wanted))
        self._has_work = bool(self._to_fell or layout.gates or layout.targets)
        self._volume = (0, 0.0)  # the number of logs in the forest, and the timber's m³ then
        self._final: tuple[Scores, tuple[TreeRow, ...]] | None = None
        self.time = 0.0  # s on the clock of the work
        self.least_margin = 1.0
        self.has_begun = True  # Until a person touches a control, the clock stands still.
        self.is_automatic = False  # The automatic operator is driving.
        self._automatic_time = 0.0  # s
        self.more: list[Callable[[], Scores]] = []  # other sources of scores, each of which is in the catalogue

    @property
    def trees_left(self) -> int:
        return int(np.count_nonzero(self._forest.wanted & self._forest.standing))

    @property
    def stems_left(self) -> int:
        """Felled trees, held or lying, from which the head would still cut a log."""
        return sum(not self._yield_of(work.tree).is_processed for work in self._study.trees.values())

    @property
    def is_done(self) -> bool:
        """Nothing is left to do. The clock then stands still."""
        return self.is_cleared and not self.stems_left

    @property
    def is_cleared(self) -> bool:
        """No gate, target or standing tree is left, and the head is empty."""
        if len(self._study.trees) < self._to_fell or self._machine.head.tree is not None or not self._has_work:
            return False
        return not (self.waypoints.gates_left or self.waypoints.targets_left or self.trees_left)

    @property
    def m3_per_hour(self) -> float | None:
        if self._final:
            return self._final[0]["m3_per_hour"]
        if self._volume[0] != len(self._forest.logs):
            volumes = (self._yield_of(work.tree).volume for work in self._study.trees.values())
            self._volume = len(self._forest.logs), sum(volumes)
        return _ratio(SECONDS_PER_HOUR * self._volume[1], self.time) if self._study.trees else None

    def close(self) -> None:
        """Whatever happens from now on changes no score."""
        self._final = self.scores(), self.rows()

    def look(self, dt: float, sawing: bool) -> None:
        self.least_margin = min(self.least_margin, self._machine.tipping_margin)
        if self.has_begun and not self._final and not self.is_done:
            self.time += dt
            self._automatic_time += dt * self.is_automatic
            self._study.look(dt, sawing)
            self.waypoints.look(dt)

    def damaged(self) -> list[int]:
        """Timber trees that are still standing, apart from one that is in the jaws to be felled."""
        forest, held = self._forest, self._machine.head.tree
        hurt = (self.meters.hardest.array > BRUISING) & forest.standing & (forest.stand.dbh >= LEAST_DBH)
        if held is not None and forest.wanted[held.index]:
            hurt[held.index] = False
        return np.flatnonzero(hurt).tolist()

    def scores(self) -> Scores:
        if self._final:
            return dict(self._final[0])
        self._study.note_fellings()
        works, spent, meters = list(self._study.trees.values()), self._study.total(), self.meters
        yields = [self._yield_of(work.tree) for work in works]
        held = self._machine.head.tree
        finished = [
            each for work, each in zip(works, yields, strict=True) if each.is_processed or work.tree is not held
        ]
        time, volume = self.time, sum(each.volume for each in yields)
        energy, errors = spent["energy_j"] / _JOULES_PER_KWH, [e for each in yields for e in each.length_errors]
        value, optimal = sum(each.value for each in finished), sum(each.optimal for each in finished)
        scores: Scores = {
            "time_s": time,
            "trees": len(works),
            "logs": len(errors),
            "volume_m3": volume,
            "m3_per_hour": self.m3_per_hour,
            "s_per_tree": _ratio(time, len(works)),
            **{element: spent[element] for element in ELEMENTS},
            "tip_path_m": spent["tip_path_m"],
            "tip_path_m_per_tree": _ratio(spent["tip_path_m"], len(works)),
            "functions_at_once": _ratio(meters.function_time, meters.crane_time),
            "damaged_trees": len(self.damaged()),
            "stump_height_m": _mean(work.tree.stump_height for work in works),
            "ground_cuts": round(spent["ground_cuts"]),
            "felling_error_deg": _mean(work.felling_error for work in works),
            "length_error_cm": _mean(errors),
            "value": value,
            "value_optimal": optimal,
            "value_percent": _ratio(PER_CENT * value, optimal),
            "least_tipping_margin": self.least_margin,
            "energy_kwh": energy,
            "energy_kwh_per_m3": _ratio(energy, volume),
            "automatic_s": self._automatic_time,
            "wrong_trees": sum(not self._forest.wanted[work.tree.index] for work in works),
            "trees_left": self.trees_left,
            "stems_left": self.stems_left,
            "gates_left": self.waypoints.gates_left,
            "targets_left": self.waypoints.targets_left,
        }
        for source in self.more:
            scores |= source()
        return {name: _tidy(amount) for name, amount in scores.items()}

    def rows(self) -> tuple[TreeRow, ...]:
        """The felled trees in their order, and then the damaged ones."""
        if self._final:
            return self._final[1]
        self._study.note_fellings()
        felled = [self._about(work.tree, "felled") | self._work_on(work) for work in self._study.trees.values()]
        return (*felled, *(self._about(self._forest.trees[index], "damaged") for index in self.damaged()))

    def _about(self, tree: Tree, outcome: str) -> TreeRow:
        stand, form = self._forest.stand, tree.form
        marked = int(stand.cut is None or stand.cut[tree.index])
        sizes = {"dbh_cm": round(CM_PER_M * form.dbh, 1), "height_m": round(form.height, 2)}
        named: TreeRow = {"tree": int(stand.row[tree.index]), "outcome": outcome, "marked": marked}
        return {**named, "species": form.species.value, **sizes, "x": tree.base.x, "y": tree.base.y}

    def _work_on(self, work: TreeWork) -> TreeRow:
        given, spent = self._yield_of(work.tree), work.spent
        figures: Scores = {
            "felled_at_s": work.felled_at,
            **{element: spent[element] for element in ELEMENTS},
            "total_s": sum(spent[element] for element in ELEMENTS),
            "reach_m": work.reach,
            "tip_path_m": spent["tip_path_m"],
            "energy_kwh": spent["energy_j"] / _JOULES_PER_KWH,
            "stump_height_m": work.tree.stump_height,
            "felling_direction_deg": None if work.fell is None else math.degrees(cmath.phase(work.fell)),
            "felling_error_deg": work.felling_error,
            "ground_cuts": round(spent["ground_cuts"]),
            "logs": len(given.length_errors),
            "volume_m3": given.volume,
            "length_error_cm": _mean(given.length_errors),
            "value": given.value,
            "value_optimal": given.optimal,
        }
        return {name: _tidy(amount) for name, amount in figures.items()}

    def _yield_of(self, tree: Tree) -> _Yield:
        if tree.index not in self._yields or self._yields[tree.index].cuts != len(tree.cuts):
            pricing = self._forest.pricing
            pieces, optimal = pricing.values(tree)
            products, volume, errors = pricing.buckers[tree.form.species].products, 0.0, []
            for piece, (lower, upper) in zip(pieces, pairwise(tree.cuts), strict=True):
                if upper - lower >= LEAST_LOG:
                    volume += tree.form.taper.volume(lower, upper)
                    listed = [
                        cm for product in ([piece.product] if piece.product else products) for cm in product.proposals
                    ]
                    errors.append(min((abs(CM_PER_M * (upper - lower) - cm) for cm in listed), default=0.0))
            is_processed = not (is_worth_keeping(tree) and self._machine.head.lengths_in(tree))
            value = sum(piece.value for piece in pieces)
            self._yields[tree.index] = _Yield(len(tree.cuts), volume, errors, value, optimal, is_processed)
        return self._yields[tree.index]


def _connect(harvester: Harvester, forest: Forest) -> Meters:
    engine, assembly, spec, crane = forest.engine, harvester.assembly, harvester.spec, harvester.spec.crane
    meters = Meters(skeleton=engine.skeleton, space=engine.space, chain=assembly.chain)
    meters.set(tip=assembly.link(crane.tip).body, carrier=harvester.steering.body)
    for joint in filter(None, (crane.slew, crane.boom, crane.outer_boom, crane.telescope, crane.rotator)):
        meters.crane_joints.append(assembly.indices[spec.link_of(joint).name])
    bodies = [tree.body for tree in forest.trees]
    tree_of = np.full(max(bodies) + 1, NONE)
    tree_of[bodies] = np.arange(len(bodies))
    return meters.set(tree_of=Table.of(int, tree_of), hardest=Table.of(float, np.zeros(len(bodies))))


def _ratio(amount: float, whole: float) -> float | None:
    return amount / whole if whole > 0 else None


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return _ratio(sum(known), len(known))


def _tidy(amount: float | None) -> float | None:
    """Fit for JSON, which has no NaN."""
    return round(amount, _DECIMALS) if amount is not None and math.isfinite(amount) else None

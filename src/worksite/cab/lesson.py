"""What the cab shows of an exercise, of the marks in the forest, and of the plan for a stem."""

import math
from typing import Any

import numpy as np

from worksite.cab.looks import Looks
from worksite.recording.frames import Json
from worksite.scoring.hauling import HaulScorer
from worksite.scoring.scorer import Scorer
from worksite.site.seat import BareSeat
from worksite.site.site import BareSite
from worksite.timber.bucking import PricedLog
from worksite.training.assessment import Assessment
from worksite.units import CM_PER_M

_STEPS_PER_SCORING = 50
_LONGEST_NAME = 24  # characters


class Lesson:
    def __init__(
        self, site: BareSite[Any], seat: BareSeat, scorer: Scorer | HaulScorer, assessment: Assessment | None
    ) -> None:
        self._site, self._waypoints, self._machine = site, seat.waypoints, seat.machine
        self._scorer, self._assessment = scorer, assessment
        self._scored_at = (-1, -1)  # the period of steps, and the second on the clock
        self._progress: dict[str, Json] = {}
        self._pieces: list[PricedLog] = []  # the last plan,
        self._plan: list[Json] = []  # and as it is shown

    def scene(self, looks: Looks) -> dict[str, Json]:
        forest, layout, exercise = (
            self._site.forest,
            self._site.tract.layout,
            self._assessment and self._assessment.exercise,
        )
        marked = [] if forest.stand.cut is None else np.flatnonzero(forest.wanted & forest.standing).tolist()
        direction = layout.felling_direction
        shown: dict[str, Json] = {
            "marks": {
                "trees": [looks.thing_of(forest.trees[index]) for index in marked],
                "gates": [(gate.real, gate.imag) for gate in layout.gates],
                "gate_radius": layout.gate_radius,
                "targets": self._waypoints.targets,
                "target_radius": layout.target_radius,
                "direction": None if direction is None else math.atan2(direction.imag, direction.real),
            }
        }
        if exercise:
            marks = [mark.words for mark in exercise.marks]
            shown["exercise"] = {"title": exercise.title, "goal": exercise.goal, "marks": marks}
            shown["exercise"]["fells"] = bool(forest.wanted.any())
        return shown

    def progress(self, ended: str | None) -> dict[str, Json] | None:
        if self._assessment is None:
            return None
        now = self._site.engine.steps // _STEPS_PER_SCORING, round(self._scorer.time)
        if now != self._scored_at or ended or self._assessment.final:
            verdict, self._scored_at = self._assessment.verdict(ended), now
            passed = verdict.passed if ended or self._assessment.final else None
            self._progress = {"scores": verdict.rows(), "passed": passed, "aided": verdict.aided}
        return {**self._progress, "gates": self._waypoints.gates_passed, "targets": self._waypoints.targets_hit}

    def plan(self, length: float) -> list[Json] | None:
        """The pieces left in the stem if the next is this long: each with its cm, product, value and mark."""
        head, pricing, first = self._machine.head, self._site.forest.pricing, round(CM_PER_M * length)
        if not (length and head.carrying and (tree := head.stem) and tree.has_crown):
            return None
        pieces = pricing.plan(tree)
        if not pieces or pieces[0].length != first:
            pieces = pricing.plan(tree, first)
        if pieces is not self._pieces:
            self._pieces, kind_of = pieces, self._site.forest.tally.kind_sold_as
            self._plan = [
                (p.length, p.product.name[:_LONGEST_NAME] if p.product else "", round(p.value, 1), kind_of(p.product))
                for p in pieces
            ]
        return self._plan

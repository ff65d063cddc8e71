"""What the cab shows of an exercise, of the marks in the forest, and of the plan for a stem."""

import math

import numpy as np

from worksite.forestry.cab.looks import Looks
from worksite.forestry.harvest import Harvest
from worksite.forestry.scoring.catalogue import SCORES, Scores
from worksite.forestry.training.exercise import Exercise
from worksite.recording.frames import Json
from worksite.units import CM_PER_M

_STEPS_PER_SCORING = 50
_LONGEST_NAME = 24  # characters


class Lesson:
    def __init__(self, harvest: Harvest, exercise: Exercise | None) -> None:
        self._harvest, self._exercise = harvest, exercise
        self._scored_at = -_STEPS_PER_SCORING
        self._progress: dict[str, Json] = {}

    def scene(self, looks: Looks) -> dict[str, Json]:
        forest, layout, exercise = self._harvest.forest, self._harvest.site.layout, self._exercise
        marked = [] if forest.stand.cut is None else np.flatnonzero(forest.wanted).tolist()
        direction = layout.felling_direction
        shown: dict[str, Json] = {
            "marks": {
                "trees": [looks.thing_of(forest.trees[index]) for index in marked],
                "gates": [(gate.real, gate.imag) for gate in layout.gates],
                "gate_radius": layout.gate_radius,
                "targets": self._harvest.scorer.waypoints.targets,
                "target_radius": layout.target_radius,
                "direction": None if direction is None else math.atan2(direction.imag, direction.real),
            }
        }
        if exercise:
            marks = [(SCORES[mark.score].label, mark.describe()) for mark in exercise.marks]
            shown["exercise"] = {"title": exercise.title, "goal": exercise.goal, "marks": marks}
            shown["exercise"]["fells"] = bool(forest.wanted.any())
        return shown

    def progress(self, ended: str | None) -> dict[str, Json] | None:
        if self._exercise is None:
            return None
        scorer, steps = self._harvest.scorer, self._harvest.engine.steps
        if steps - self._scored_at >= _STEPS_PER_SCORING or ended:
            self._scored_at, self._progress = steps, self._judged(self._exercise, scorer.scores(), ended)
        return {**self._progress, "gates": scorer.waypoints.gates_passed, "targets": scorer.waypoints.targets_hit}

    def _judged(self, exercise: Exercise, scores: Scores, ended: str | None) -> dict[str, Json]:
        verdict = exercise.judge(scores, ended)
        rows = [
            (SCORES[mark.score].show(got), None if got is None else mark.is_met(got)) for mark, got in verdict.marks
        ]
        passed = verdict.passed if ended or self._harvest.scorer.is_done else None
        return {"scores": rows, "passed": passed, "aided": verdict.aided}

    def plan(self, length: float) -> list[Json] | None:
        """The pieces left in the stem if the next is this long: each with its cm, product and value."""
        head, pricing = self._harvest.harvester.head, self._harvest.forest.pricing
        if head.tree is None or not head.carrying or not length:
            return None
        pieces = pricing.plan(head.tree)
        if not pieces or pieces[0].length != round(CM_PER_M * length):
            pieces = pricing.plan(head.tree, round(CM_PER_M * length))
        return [(p.length, p.product.name[:_LONGEST_NAME] if p.product else "", round(p.value, 1)) for p in pieces]

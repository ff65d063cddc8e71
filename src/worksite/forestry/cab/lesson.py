"""What the cab shows of an exercise, of the marks in the forest, and of the plan for a stem."""

import math

import numpy as np

from worksite.forestry.cab.looks import Looks
from worksite.forestry.harvest import Harvest
from worksite.forestry.scoring.catalogue import SCORES
from worksite.forestry.training.exercise import Exercise, Verdict
from worksite.recording.frames import Json
from worksite.units import CM_PER_M

_STEPS_PER_SCORING, _STEPS_PER_LOOK = 50, 10
_LONGEST_NAME = 24  # characters


class Lesson:
    def __init__(self, harvest: Harvest, exercise: Exercise | None) -> None:
        self._harvest, self._exercise = harvest, exercise
        self._scored_at = (-1, -1)  # the period of steps, and the second on the clock
        self._final: Verdict | None = None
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

    def watch(self) -> None:
        """After each step. The verdict falls when the work is done, and is final."""
        scorer = self._harvest.scorer
        if self._exercise and not self._final and self._harvest.engine.steps % _STEPS_PER_LOOK == 0 and scorer.is_done:
            scorer.close()
            self._final = self.verdict(None)

    def verdict(self, ended: str | None) -> Verdict | None:
        """If the run were to end like this."""
        if self._final or self._exercise is None:
            return self._final
        return self._exercise.judge(self._harvest.scorer.scores(), ended)

    def progress(self, ended: str | None) -> dict[str, Json] | None:
        if self._exercise is None:
            return None
        scorer, steps = self._harvest.scorer, self._harvest.engine.steps
        now = steps // _STEPS_PER_SCORING, round(scorer.time)
        if now != self._scored_at or ended or self._final:
            self._scored_at, self._progress = now, self._judged(ended)
        return {**self._progress, "gates": scorer.waypoints.gates_passed, "targets": scorer.waypoints.targets_hit}

    def _judged(self, ended: str | None) -> dict[str, Json]:
        verdict = self.verdict(ended)
        assert verdict is not None
        rows = [(mark.show(got), None if got is None else mark.is_met(got)) for mark, got in verdict.marks]
        passed = verdict.passed if ended or self._final else None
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

"""Assesses one machine's work against an exercise. The verdict falls when the work is done, and is final."""

from typing import Any

from worksite.dynamics.plugin import Plugin
from worksite.scoring.catalogue import Scores, TreeRow
from worksite.scoring.effort import STEPS_PER_LOOK
from worksite.scoring.hauling import HaulScorer
from worksite.scoring.hauling_summary import hauling_scores
from worksite.scoring.scorer import Scorer
from worksite.scoring.summary import scores_of, tree_rows
from worksite.training.exercise import Exercise, Verdict


class Assessment(Plugin):
    period = STEPS_PER_LOOK

    def __init__(self, exercise: Exercise, scorer: Scorer | HaulScorer) -> None:
        self.exercise, self._scorer = exercise, scorer
        self.final: tuple[Scores, tuple[TreeRow, ...]] | None = None  # Whatever happens afterwards changes no score.

    def update(self) -> None:
        scorer = self._scorer
        if not self.final and scorer.is_done and not scorer.seat.accident:
            scorer.close()
            self.final = self._scores(), (tree_rows(scorer) if isinstance(scorer, Scorer) else ())

    def _scores(self) -> Scores:
        return scores_of([self._scorer]) if isinstance(self._scorer, Scorer) else hauling_scores([self._scorer])

    def verdict(self, ended: str | None) -> Verdict:
        """If the run were to end like this."""
        self.update()
        if self.final:
            return self.exercise.judge(self.final[0], None)
        return self.exercise.judge(self._scores(), ended)

    def save(self) -> Any:
        return self.final

    def restore(self, saved: Any) -> None:
        self.final = saved

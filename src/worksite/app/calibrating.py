"""Fits the automatic operator to a real driver, on half of the stems, and tries the fit on the other half.

A few dozen stems cannot tell one of a person's limits from another. So the settings move together, along the line from
the novice through the experienced operator to the expert, and somewhat beyond its ends.
"""

import math
import statistics
from collections.abc import Callable, Container, Sequence
from dataclasses import asdict
from typing import NamedTuple

import numpy as np
from scipy.stats import trim_mean

from worksite.app.comparing import Comparison
from worksite.errors import InputError
from worksite.operators.skill import RANGES, SKILLS, Skill
from worksite.timber.pace import Cycle, median_seconds

FEWEST_STEMS = 16
_LEVELS = (-1.5, 1.5)  # The novice is at −1, and the expert at 1.
_USUAL_SLOPE, _SLOPES = -0.35, (-0.8, -0.15)  # of the logarithm of time, for each level
_MOST_TRIALS, _CLOSE = 5, 0.015
_TAIL = 0.25  # of the times, left out at each end
_DECIMALS = 3


class Calibration(NamedTuple):
    skill: Skill
    comparison: Comparison
    fitted_error: float | None  # simulated over real median, less one
    held_out_error: float | None


def skill_at(level: float) -> Skill:
    middle, end = asdict(SKILLS["experienced"]), asdict(SKILLS["expert" if level > 0 else "novice"])
    settings = {name: value * (end[name] / value) ** abs(level) for name, value in middle.items()}
    return Skill(**{name: round(float(np.clip(value, *RANGES[name])), _DECIMALS) for name, value in settings.items()})


def calibrate(real: Sequence[Cycle], compare: Callable[[Skill], Comparison]) -> Calibration:
    """Real times scatter so widely that two halves drawn by chance differ by a third. So they are matched: each is
    every second stem in order of its time. The fit is of the mean of the middle half, steadier than the median.
    """
    if len(real) < FEWEST_STEMS:
        raise InputError(f"--calibrate needs the times of {FEWEST_STEMS} stems or more, and the file has {len(real)}.")
    ordered = [cycle.name for cycle in sorted(real, key=lambda cycle: cycle.seconds)]
    fitted, held_out = set(ordered[::2]), set(ordered[1::2])
    trials: dict[float, tuple[float, Comparison]] = {}
    level = 0.0
    while level not in trials and len(trials) < _MOST_TRIALS:
        comparison = compare(skill_at(level))
        trials[level] = _misfit(comparison, fitted), comparison
        if abs(trials[level][0]) > _CLOSE:
            level = _next_level({tried: misfit for tried, (misfit, _) in trials.items()})
    level = min(trials, key=lambda tried: abs(trials[tried][0]))
    best = trials[level][1]
    return Calibration(skill_at(level), best, _error(best, fitted), _error(best, held_out))


def _next_level(misfits: dict[float, float]) -> float:
    """Runs are noisy, so the slope is of a line through them all."""
    slope = (
        statistics.linear_regression(list(misfits), list(misfits.values())).slope if len(misfits) > 1 else _USUAL_SLOPE
    )
    nearest = min(misfits, key=lambda level: abs(misfits[level]))
    return round(float(np.clip(nearest - misfits[nearest] / np.clip(slope, *_SLOPES), *_LEVELS)), _DECIMALS)


def _misfit(comparison: Comparison, names: Container[object]) -> float:
    real, simulated = ([k.seconds for k in each if k.name in names] for each in (comparison.real, comparison.simulated))
    if len(comparison.real) < FEWEST_STEMS or not (real and simulated):
        raise InputError(f"--calibrate needs {FEWEST_STEMS} timed stems or more to be harvested. Allow more --trees.")
    return math.log(trim_mean(simulated, _TAIL) / trim_mean(real, _TAIL))


def _error(comparison: Comparison, names: Container[object]) -> float | None:
    real, simulated = (
        median_seconds([k for k in each if k.name in names]) for each in (comparison.real, comparison.simulated)
    )
    return simulated / real - 1 if real and simulated else None

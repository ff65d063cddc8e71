"""What a harvest leaves behind, in the site's local coordinates and SI units."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from worksite.forestry.scoring.catalogue import Scores, TreeRow
from worksite.forestry.training.exercise import Verdict
from worksite.timber.prices import Product, SpeciesGroup
from worksite.timber.species import Species
from worksite.timber.stems import CutStem

TRACE_COLUMNS = ("t", "x", "y", "z", "roll", "pitch", "yaw", "head_x", "head_y", "head_z", "held_kg")
SLASH_COLUMNS = ("x", "y", "z", "heading", "length", "mass")


@dataclass(frozen=True)
class LogResult:
    tree: int  # data row of the stand file, from 1
    species: Species
    start: float  # m, height of the butt end on the standing stem
    length: float  # m
    top_diameter: float  # m, over bark
    volume: float  # m³, over bark
    position: tuple[float, float, float]  # m, the middle of the log where it lies
    direction: tuple[float, float, float]  # unit vector from butt to top


@dataclass(frozen=True)
class Skipped:
    tree: int  # data row of the stand file, from 1
    reason: str
    beyond_limits: bool  # the machine's stated limits rule it out, whoever drives


@dataclass(frozen=True)
class HarvestResult:
    ended: str  # "finished", "interrupted", "tipped", "stuck" or "diverged"
    simulated_s: float
    wall_s: float  # the loop alone
    felled: tuple[int, ...]  # data rows, in the order of felling
    seconds_per_tree: tuple[float, ...]  # simulated, from the end of one tree to the end of the next
    logs: tuple[LogResult, ...]
    skipped: tuple[Skipped, ...]
    slash: NDArray[np.float64]  # a row for each branch or top, with SLASH_COLUMNS
    trace: NDArray[np.float64]  # a row every 0.1 s, with TRACE_COLUMNS; angles in radians
    bodies_start: int
    bodies_peak: int
    bodies_lost: int  # found under the ground or far off the site at the end
    step_ms: dict[str, float]  # mean, p99 and max of the whole cycle
    mass_error: float  # relative
    least_tipping_margin: float  # 1 with the load centred, 0 when a side of either frame carries nothing
    state_hash: str
    cleared: tuple[int, ...] = ()  # data rows of the undergrowth that was snapped or sawn out of the way
    scores: Scores = field(default_factory=dict)  # flat, by the keys of scoring.catalogue.SCORES
    trees: tuple[TreeRow, ...] = ()  # as trees.csv, in local coordinates
    stems: tuple[CutStem, ...] = ()  # as the head measured them; their groups are species
    assortment: Mapping[str, tuple[SpeciesGroup, tuple[Product, ...]]] = field(default_factory=dict)  # by species
    verdict: Verdict | None = None  # of an exercise
    notes: tuple[str, ...] = ()  # on the prices and the roads

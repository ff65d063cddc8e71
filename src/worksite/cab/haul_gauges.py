"""A forwarder's own gauges: its grapple, its load by product, and what is at the landing and left."""

import numpy as np

from worksite.cab.rounding import COARSE, rounded
from worksite.forest.tally import Logs
from worksite.machines.part import Controls
from worksite.machines.vehicle import Vehicle
from worksite.recording.frames import Json
from worksite.scoring.hauling import HaulScorer
from worksite.site.timber_places import FOREST, LANDING

_STEPS_PER_COUNT = 200  # of all the logs, which are also counted whenever the grapple takes or leaves one
_SCALE_STEP = 5  # kg
_DECIMALS = 2  # of a m³


class HaulGauges:
    def __init__(self, machine: Vehicle, scorer: HaulScorer) -> None:
        self._machine, self._grapple, self._scorer = machine, machine.grapple.row, scorer
        self._counted = (-1, -1)
        self._counts: dict[str, Json] = {}

    def read(self, controls: Controls) -> dict[str, Json]:
        grapple = self._grapple
        now = self._scorer.site.engine.steps // _STEPS_PER_COUNT, len(grapple.held)
        if now != self._counted:
            self._counted, self._counts = now, self._count()
        weight = round(rounded(grapple.weight / _SCALE_STEP, 1.0)) * _SCALE_STEP
        return {"grapple": {"gap": rounded(grapple.gap, COARSE), "weight": weight}, **self._counts}

    def _count(self) -> dict[str, Json]:
        found, loads = self._scorer.site.whereabouts(), self._scorer.loads
        logs, landed = found.logs, found.places == LANDING
        own = landed & np.isin(logs.numbers, [number for load in loads for number in load.logs])
        return {
            "held": _by_product(logs.only(np.isin(logs.numbers, self._machine.grapple.held))),
            "bunk": _by_product(logs.only((found.carriers == self._machine.number) & ~found.held)),
            "production": {"loads": len(loads), **_total(logs.volumes[own])},
            "landed": _total(logs.volumes[landed]),
            "left": _total(logs.volumes[(found.places == FOREST) & ~found.held]),
        }


def _total(volumes: np.ndarray) -> dict[str, Json]:
    return {"logs": len(volumes), "volume": round(float(volumes.sum()), _DECIMALS)}


def _by_product(logs: Logs) -> list[Json]:
    """For each that there is: its number, its logs, their m³ and their kg."""
    counts, volumes, masses = (np.bincount(logs.kinds, each).tolist() for each in (None, logs.volumes, logs.masses))
    return [(kind, n, round(volumes[kind], _DECIMALS), round(masses[kind])) for kind, n in enumerate(counts) if n]

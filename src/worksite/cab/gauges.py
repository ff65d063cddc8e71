"""A machine's gauges, in SI units."""

import math

from worksite.geometry.rotations import to_rpy
from worksite.machines.part import Controls
from worksite.machines.vehicle import Vehicle
from worksite.recording.frames import Json
from worksite.scoring.scorer import Scorer
from worksite.units import SECONDS_PER_HOUR

_COARSE, _FINE, _VOLUME_DECIMALS = 100, 1000, 6  # The page is sent hundredths and thousandths.


def _rounded(value: float, parts: int = _FINE) -> float:
    return round(value * parts) / parts if math.isfinite(value) else 0.0


class Gauges:
    def __init__(self, machine: Vehicle, scorer: Scorer) -> None:
        self._machine, self._head, self._scorer = machine, machine.head, scorer
        self._stems, self._works = scorer.forest.woods.stems, scorer.meters.works
        self._counted = (-1, -1)
        self._production: dict[str, Json] = {}

    def read(self, controls: Controls) -> dict[str, Json]:
        machine, time, production = self._machine, self._scorer.time, self._produced()
        roll, pitch, _ = to_rpy(machine.front.rotation)
        return {
            "levers": {name: _rounded(value, _COARSE) for name in machine.levers if (value := controls[name])},
            "tip_mode": bool(controls["tip_mode"]),
            "speed": _rounded(machine.speed, _COARSE),
            "roll": _rounded(roll),
            "pitch": _rounded(pitch),
            "margin": _rounded(machine.tipping_margin, _COARSE),
            "load": _rounded(machine.crane_load, _COARSE),
            "reach": _rounded(math.dist(machine.tip.position[:2], machine.pillar.position[:2]), _COARSE),
            "head": self._read_head(controls),
            "production": production,
            "clock": round(time),
            "m3_per_hour": round(SECONDS_PER_HOUR * production["volume"] / time, 1) if time else 0.0,
        }

    def _read_head(self, controls: Controls) -> dict[str, Json]:
        head, row = self._head, self._head.row
        reading: dict[str, Json] = {
            "opening": _rounded(row.opening, _COARSE),
            "tilt": _rounded(head.tilt, _COARSE),
            "sawing": bool(controls["saw"]),
            "through": _rounded(row.through, _COARSE),
            "feed_speed": _rounded(row.feed_speed, _COARSE),
        }
        if (stem := head.stem) is not None:
            reading["stem"] = {
                "species": stem.form.species,
                "diameter": _rounded(row.diameter),
                "fed": _rounded(row.fed_length),
                "butt": _rounded(stem.butt),
                "height": _rounded(stem.row.top),
                "mass": round(head.held_mass),
            }
        return reading

    def _produced(self) -> dict[str, Json]:
        """Until the verdict has fallen."""
        scorer, counts = self._scorer, (len(self._works), len(self._stems))
        if counts != self._counted and not (self._production and scorer.meters.is_closed):
            self._counted, works = counts, scorer.works
            self._production = {
                "trees": sum(work.felled_it for work in works),
                "logs": sum(len(scorer.yield_of(work.tree).length_errors) for work in works),
                "volume": round(scorer.volume, _VOLUME_DECIMALS),
            }
        return self._production

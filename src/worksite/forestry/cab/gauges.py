"""What the cab's display shows, in SI units."""

import math

from worksite.forestry.forest import Forest
from worksite.forestry.harvester.controls import LEVERS, Controls
from worksite.forestry.harvester.harvester import Harvester
from worksite.forestry.lengths import LEAST_DBH
from worksite.forestry.scoring.scorer import Scorer
from worksite.geometry.rotations import to_rpy
from worksite.recording.frames import Json

_COARSE, _FINE, _VOLUME_DECIMALS = 2, 3, 6  # decimals that the page is sent


def _rounded(value: float, decimals: int = _FINE) -> float:
    return round(value, decimals) if math.isfinite(value) else 0.0


class Gauges:
    def __init__(self, harvester: Harvester, forest: Forest, scorer: Scorer) -> None:
        self._machine, self._forest, self._scorer = harvester, forest, scorer
        self._counted = (0, 0)
        self._production = {"trees": 0, "logs": 0, "volume": 0.0}

    def read(self, controls: Controls) -> dict[str, Json]:
        machine, front = self._machine, self._machine.front
        roll, pitch, _ = to_rpy(front.rotation)
        return {
            "levers": {name: _rounded(value, _COARSE) for name in LEVERS if (value := getattr(controls, name))},
            "tip_mode": bool(controls.tip_mode),
            "speed": _rounded(machine.speed, _COARSE),
            "roll": _rounded(roll),
            "pitch": _rounded(pitch),
            "margin": _rounded(machine.tipping_margin, _COARSE),
            "load": _rounded(machine.crane_load, _COARSE),
            "reach": _rounded(math.dist(machine.tip.position[:2], machine.pillar.position[:2]), _COARSE),
            "head": self._head(controls),
            "production": self._produced(),
            "clock": round(self._scorer.time),
            "m3_per_hour": _rounded(self._scorer.m3_per_hour or 0.0, 1),
        }

    def _head(self, controls: Controls) -> dict[str, Json]:
        head = self._machine.head
        reading: dict[str, Json] = {
            "opening": _rounded(head.jaws.opening, _COARSE),
            "tilt": _rounded(head.tilt, _COARSE),
            "sawing": bool(controls.saw),
            "through": _rounded(head.through, _COARSE),
            "feed_speed": _rounded(head.feed_speed, _COARSE),
        }
        if (tree := head.tree) is not None:
            reading["stem"] = {
                "species": tree.form.species,
                "diameter": _rounded(tree.form.taper.diameter(head.height_at_saw(tree))),
                "fed": _rounded(head.fed_length),
                "butt": _rounded(tree.butt),
                "height": _rounded(tree.form.height),
                "mass": round(head.held_mass),
            }
        return reading

    def _produced(self) -> dict[str, Json]:
        forest, (trees, logs) = self._forest, self._counted
        if self._counted != (len(forest.sawn), len(forest.logs)):
            self._counted = len(forest.sawn), len(forest.logs)
            volume = sum(log.tree.form.taper.volume(log.start, log.start + log.length) for log in forest.logs[logs:])
            self._production = {
                "trees": self._production["trees"] + sum(tree.form.dbh >= LEAST_DBH for tree in forest.sawn[trees:]),
                "logs": len(forest.logs),
                "volume": round(self._production["volume"] + volume, _VOLUME_DECIMALS),
            }
        return self._production

"""The forwarders' part of report.json."""

import math
from typing import Any

from worksite.forest.tract import Tract
from worksite.outputs.results import HauledLog, HaulResult, StackResult
from worksite.scoring.summary import tidy


def haul_report(site: Tract, haul: HaulResult) -> dict[str, Any]:
    """Its `logs` and `volume_m3` are all that lies at the landing, whichever run brought it."""
    place = haul.landing.place + site.shift
    return {
        "logs": len(haul.logs) - len(haul.left),
        "volume_m3": tidy(haul.volume),
        "loads": len(haul.loads),
        "logs_left": len(haul.left),
        "volume_left_m3": tidy(math.fsum(each.log.volume for each in haul.left)),
        "landing": {"x": place.real, "y": place.imag},
        "stacks": [_stack(haul, stack) for stack in haul.stacks],
        "left": list(map(_left, haul.left)),
        "forwarding_scores": haul.scores,
    }


def _stack(haul: HaulResult, stack: StackResult) -> dict[str, Any]:
    logs = [haul.logs[index].log for index in stack.logs]
    x, y = (tidy(math.fsum(log.position[axis] for log in logs) / len(logs)) for axis in (0, 1))
    figures = {"logs": len(logs), "volume_m3": tidy(math.fsum(log.volume for log in logs))}
    return {"assortment": stack.assortment, **figures, "unevenness_m": tidy(stack.unevenness), "x": x, "y": y}


def _left(hauled: HauledLog) -> dict[str, Any]:
    log = hauled.log
    named = {"tree": log.tree, "start_m": round(log.start, 3), "assortment": hauled.assortment, "place": log.place}
    x, y = map(tidy, log.position[:2].tolist())
    return {**named, "volume_m3": tidy(log.volume), "x": x, "y": y, "reason": hauled.why_left}

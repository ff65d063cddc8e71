"""When and where each stem was felled, as a production file gives those."""

from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np

from worksite.forest.tract import Tract
from worksite.geometry.vectors import Array
from worksite.ground.coordinates import System
from worksite.outputs.results import MachineResult
from worksite.timber.stems import CutStem

_NOWHERE = "+proj=aeqd +lat_0=0.1 +lon_0=0.1 +datum=WGS84 +units=m"
"""StanForD knows only degrees. A stand in no known system is put here, at sea, where nobody can take it for real."""


def stamped(tract: Tract, machine: MachineResult, began: datetime) -> list[CutStem]:
    stand, trace = tract.stand, np.nan_to_num(machine.trace)
    if not machine.stems:
        return []
    times = np.array([machine.felled_at.get(stem.key, 0.0) for stem in machine.stems])
    rows = dict(zip(map(str, stand.row.tolist()), range(len(stand)), strict=True))
    trees = [rows[stem.key] for stem in machine.stems]
    places = _in_degrees(tract, stand.x[trees], stand.y[trees])
    stops = _in_degrees(tract, *(np.interp(times, trace[:, 0], trace[:, axis]) for axis in (1, 2)))
    heights = (tract.terrain.height_at(stand.x[trees], stand.y[trees]) + tract.offset[2]).tolist()
    return [
        replace(stem, harvested=began + timedelta(seconds=time), position=place, machine_position=stop, altitude=height)
        for stem, time, place, stop, height in zip(machine.stems, times.tolist(), places, stops, heights, strict=True)
    ]


def _in_degrees(tract: Tract, x: Array, y: Array) -> list[tuple[float, float]]:
    if tract.system is None or tract.system.is_local:
        east, north = System.named(_NOWHERE).convert(System.wgs84(), x, y)
    else:
        east, north = tract.system.convert(System.wgs84(), x + tract.offset[0], y + tract.offset[1])
    return list(zip(east.tolist(), north.tolist(), strict=True))

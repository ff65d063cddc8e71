"""What the cab shows of a job's plan."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from worksite.forest.plane import Points, plain
from worksite.recording.frames import Json
from worksite.site.roads import HALF_WIDTH
from worksite.site.site import BareSite
from worksite.site.starts import road_lines

if TYPE_CHECKING:
    from worksite.forest.area import Area

_STRIDE, _DECIMALS = 2, 2  # points of a road from one that is shown to the next, and of a metre


def plan_of(site: BareSite[Any]) -> Json:
    """None where the machine may drive anywhere."""
    layout, terrain = site.tract.layout, site.tract.terrain
    if not (layout.network or layout.roads):
        return None

    def outline(area: "Area | None") -> list[Json]:
        near = area and area.within(terrain.bounds)
        return _listed(near.rings) if near else []

    roads = [
        np.append(line[:-1:_STRIDE], line[-1]) for line in road_lines(layout, site.seats[0].roads, site.forest.places)
    ]
    areas = {"boundary": outline(layout.boundary), "avoid": outline(layout.avoid)}
    return {"roads": _listed(roads), "road_width": 2 * HALF_WIDTH, **areas}


def _listed(lines: Iterable[Points]) -> list[Json]:
    return [plain(line).round(_DECIMALS).tolist() for line in lines]

"""The bodies round a crowd, as movers and as parked obstacles."""

from collections.abc import Callable, Container, Iterator, Mapping

import numpy as np

from worksite.geometry.vectors import Vec3
from worksite.ground.terrain import Terrain
from worksite.kernel import Table
from worksite.model.tables import BodyRow
from worksite.navigation.areas import Area
from worksite.people.floor import Floor
from worksite.people.section import Lump, footprint
from worksite.people.tables import Crowd
from worksite.people.watching import Watched, watch_bodies

_PARKING_TIME = 0.4  # s
_AT_A_TIME = 4  # footprints that are worked out in one tick

Census = Callable[[], Mapping[int, list[Lump]]]
"""The shapes of the bodies that can move, by index. It gives the same list for as long as a body is unchanged."""


class Surroundings:
    """A body on the move is dodged locally. One at rest is parked: its footprint goes on the map, for routes."""

    def __init__(self, bodies: Table[BodyRow], census: Census, terrain: Terrain, floor: Floor) -> None:
        self.bodies, self.terrain, self.floor, self._census = bodies, terrain, floor, census
        self._watched = Table[Watched](Watched)
        self._lumps: Mapping[int, list[Lump]] = {}
        self._parked: dict[int, Area] = {}

    def watch(self, crowd: Crowd) -> None:
        watch_bodies(crowd, self.bodies, self._watched, self.floor)

    def park(self, never: Container[int], at_once: bool) -> Iterator[None]:
        """Park the bodies that are at rest, over a few ticks if they are many, or all of them where they are now."""
        self.count()
        rows, footprints = self._watched.array, dict[int, Area]()
        spots, is_due = rows["resting_corner"].copy(), at_once | (rows["resting"] > _PARKING_TIME)
        for place in np.flatnonzero((rows["parked"] == 0) & is_due).tolist():
            if (index := int(rows["body"][place])) not in never:
                if footprints and len(footprints) % _AT_A_TIME == 0 and not at_once:
                    yield
                body = self.bodies[index]
                placed = [lump.placed(body.position, body.rotation) for lump in self._lumps[index]]
                footprints[place] = footprint(placed, self.terrain)
        for place, each in footprints.items():
            if (rows["resting_corner"][place] == spots[place]).all():  # It has not set off meanwhile.
                rows["parked"][place], self._parked[int(rows["body"][place])] = True, each

    def obstacles(self) -> list[Area]:
        """The footprints of the bodies that are still parked."""
        rows = self._watched.array
        self._parked = {body: self._parked[body] for body in rows["body"][rows["parked"] > 0].tolist()}
        return [each for each in self._parked.values() if not each.is_empty]

    def count(self) -> None:
        """Take in new bodies, and forget those that have gone."""
        lumps, rows = self._census(), self._watched.array
        is_kept = np.array([lumps.get(index) is self._lumps[index] for index in rows["body"].tolist()], bool)
        self._watched.fill(rows[is_kept])
        for index in sorted(lumps.keys() - set(self._watched.array["body"].tolist())):
            points, body = np.concatenate([lump.triangles.reshape(-1, 3) for lump in lumps[index]]), self.bodies[index]
            middle, half = Vec3(*(points.min(axis=0) + points.max(axis=0)) / 2), Vec3(*np.ptp(points, axis=0) / 2)
            centre = body.position + body.rotation @ middle
            watched = self._watched.add().set(body=index, own_centre=middle, half=half, centre=centre)
            watched.set(resting_centre=centre, resting_corner=centre + body.rotation @ half)
            watched.resting = 0.0 if any((*body.velocity, *body.spin)) else np.inf
        self._lumps = lumps

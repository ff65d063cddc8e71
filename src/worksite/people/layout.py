"""What a world offers a walker: its terrain, its fixed obstacles, and the bodies that can move."""

from collections.abc import Iterator

import numpy as np
import shapely

from worksite.dynamics.body import Body
from worksite.dynamics.world import World
from worksite.errors import InputError
from worksite.geometry.shapes import HeightField, Plane
from worksite.geometry.vectors import Array
from worksite.ground.terrain import Bounds, Terrain
from worksite.model.parts import Part
from worksite.navigation.areas import Area, polygons_of
from worksite.people.floor import floor_of, too_steep
from worksite.people.section import Lump, footprint, lumps_of, treads
from worksite.people.surroundings import Surroundings

MAX_TREADS = 20_000
_MARGIN = 20.0  # m of open ground round everything


class FloorPlan:
    def __init__(self, world: World, places: Array) -> None:
        """The area is made to hold `places`."""
        self._world, self._moving = world, dict[Body, list[Lump]]()
        fixed = {body: lumps_of(parts) for body, parts in self._solids() if body.is_static}
        self._fixed = {
            body: [each.placed(body.row.position, body.row.rotation) for each in fixed[body]] for body in fixed
        }
        lumps = [lump for each in self._fixed.values() for lump in each]
        points = [
            places,
            world.engine.bodies.array["position"][:, :2],
            *(x.triangles[..., :2].reshape(-1, 2) for x in lumps),
        ]
        (west, south), (east, north) = np.vstack(points).min(axis=0) - _MARGIN, np.vstack(points).max(axis=0) + _MARGIN
        self._bounds: Bounds = (west, south, east, north)
        self.terrain = self._terrain()
        self._footprints = {body: footprint(each, self.terrain) for body, each in self._fixed.items()}
        if len(low := treads(lumps, self.terrain)) > MAX_TREADS:
            raise InputError(f"{len(low):,} triangles are low enough to be walked on, and the limit is {MAX_TREADS:,}")
        self.floor = floor_of(self.terrain, low)

    def area(self, max_slope: float, within: Area | None) -> Area:
        area = shapely.box(*self._bounds) if within is None else within
        blocked = shapely.union_all([*self._footprints.values(), too_steep(self.terrain, area.bounds, max_slope)])
        parts = polygons_of(area - blocked if blocked.area else area)
        if not len(parts):
            raise InputError("There is nowhere to walk: everything is too steep or in the way")
        return shapely.multipolygons(parts)

    def fixed_near(self, shape: Area, distance: float) -> list[Body]:
        """The fixed bodies within a distance of a shape, and all that have no footprint, such as a floor."""
        return [body for body, each in self._footprints.items() if each.is_empty or each.distance(shape) < distance]

    def surroundings(self) -> Surroundings:
        return Surroundings(self._world.engine.bodies, self._census, self.terrain, self.floor)

    def _census(self) -> dict[int, list[Lump]]:
        """Every solid that was not fixed at the start."""
        known = self._moving
        others = ((body, parts) for body, parts in self._solids() if body not in self._fixed)
        self._moving = {body: known[body] if body in known else lumps_of(parts, True) for body, parts in others}
        return {body.index: lumps for body, lumps in self._moving.items() if lumps}

    def _solids(self) -> Iterator[tuple[Body, tuple[Part, ...]]]:
        world = self._world
        counts = world.engine.space.colliders.array["count"].tolist()
        yield from ((body, body.parts) for index, body in world.handles.bodies.items() if counts[index])
        for robot in world.robots:
            yield from ((robot.links[link.name], link.parts) for link in robot.machine.links if link.parts)

    def _terrain(self) -> Terrain:
        """The first plane or height field. Without one, people walk at z = 0."""
        west, south, east, north = self._bounds
        side, heights = max(east - west, north - south), np.zeros((2, 2))
        for body in self._world.bodies:
            shape, (x, y, z), normal = body.parts[0].shape, body.position.tolist(), body.rotation[:, 2]
            if isinstance(shape, HeightField):
                return Terrain(shape.heights + z, (x, y), shape.cell)
            if isinstance(shape, Plane) and normal[2] > 0:
                xs, ys = np.meshgrid([west, west + side], [south, south + side])
                heights = z - (normal[0] * (xs - x) + normal[1] * (ys - y)) / normal[2]
                break
        return Terrain(heights, (west, south), side)

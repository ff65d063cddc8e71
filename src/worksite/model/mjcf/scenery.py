"""The worldbody's geoms, and planes and height fields that stand still, as the parts of static bodies."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from mujoco import mjtGeom

from worksite.geometry.shapes import MIN_CELL, Box, HeightField, Plane
from worksite.geometry.vectors import IDENTITY, Z_AXIS, Vec3, compose
from worksite.model.mjcf.contact_filter import ContactFilter, Flags
from worksite.model.mjcf.geoms import Geoms
from worksite.model.mjcf.height_fields import heights_of, rim_of
from worksite.model.mjcf.source import WORLD, Source, rotation, unused, vector
from worksite.model.parts import Part

_UNSEEN = (0.0, 0.0, 0.0, 0.0)
_WALL_OPACITY, _WALL_THICKNESS = 0.25, 1e-3  # MuJoCo shows a plane only from its front; m


def in_scenery(source: Source) -> Flags:
    model = source.model
    is_ground = np.isin(model.geom_type, [int(mjtGeom.mjGEOM_PLANE), int(mjtGeom.mjGEOM_HFIELD)])
    found: Flags = (model.geom_bodyid == WORLD) | (is_ground & ~source.moves[model.geom_bodyid])
    return found


def scenery_of(source: Source, geoms: Geoms, contacts: ContactFilter) -> Iterator[Part]:
    """In the world's frame. A geom that does not look as it collides is two parts."""
    model, chosen = source.model, np.flatnonzero(in_scenery(source)).tolist()
    solids = {geom: _in_world(source, geom, part) for geom in chosen if (part := geoms.solid(geom))}
    floor = max((part.position.z for part in solids.values() if _is_floor(part)), default=-math.inf)
    is_alone = np.count_nonzero(contacts.collides & ~source.moves[model.geom_bodyid]) == 1
    for geom in chosen:
        solid, look = solids.get(geom), (seen := geoms.look(geom)) and _in_world(source, geom, seen)
        if look and isinstance(look.shape, Plane):
            look = replace(look, colour=None) if _is_floor(look) else _wall(look, *model.geom_size[geom, :2])
        if solid and model.geom_type[geom] == mjtGeom.mjGEOM_HFIELD:
            solid = _as_field(source, geom, solid, math.inf if is_alone else floor)
        is_hull = model.geom_type[geom] == mjtGeom.mjGEOM_MESH
        if solid and look and not is_hull and isinstance(solid.shape, Plane) == isinstance(look.shape, Plane):
            yield replace(solid, colour=look.colour)
            continue
        if solid:
            yield replace(solid, colour=_UNSEEN)
        if look:
            yield replace(look, name=unused(f"{look.name}/look", set(source.geoms))) if solid else look


def _in_world(source: Source, geom: int, part: Part) -> Part:
    model, body = source.model, source.model.geom_bodyid[geom]
    while body != WORLD:
        turn = rotation(model.body_quat[body])
        position = vector(model.body_pos[body]) + turn @ part.position
        part, body = replace(part, position=position, rotation=compose(turn, part.rotation)), model.body_parentid[body]
    return part


def _is_floor(part: Part) -> bool:
    return isinstance(part.shape, Plane) and np.allclose(part.rotation @ Z_AXIS, Z_AXIS, atol=1e-12)


def _wall(look: Part, half_x: float, half_y: float) -> Part:
    """A plane collides without end, but is drawn at its size if it has one."""
    if min(half_x, half_y) < _WALL_THICKNESS or look.colour is None:
        return look
    return replace(look, shape=Box((2 * half_x, 2 * half_y, _WALL_THICKNESS)), colour=(*look.colour[:3], _WALL_OPACITY))


def _as_field(source: Source, geom: int, block: Part, hidden_below: float) -> Part:
    """Ours is quicker and surer than a mesh. But it is level, has square cells, and its edges carry on."""
    model, field = source.model, source.model.geom_dataid[geom]
    heights, (east, north) = heights_of(model, field), model.hfield_size[field, :2].tolist()
    cell, other = 2 * east / (heights.shape[1] - 1), 2 * north / (len(heights) - 1)
    fits = cell >= MIN_CELL and math.isclose(cell, other) and np.allclose(block.rotation, IDENTITY, atol=1e-12)
    if not fits or block.position.z + rim_of(heights).max() > hidden_below:
        return block
    corner = block.position - Vec3(east, north, 0.0)
    return replace(block, shape=HeightField(heights, cell), position=corner, rotation=IDENTITY)

"""Geoms as parts: one that collides, and one that is seen."""

from dataclasses import replace
from functools import cache

import numpy as np
from mujoco import mjtGeom, mjtTextureRole

from worksite.errors import InputError
from worksite.geometry.shapes import Box, Capsule, Cylinder, Mesh, Plane, Shape, Sphere
from worksite.geometry.surfaces import hull_of
from worksite.geometry.tessellation import triangles_of
from worksite.model.contact_bits import layer_and_mask
from worksite.model.mjcf.contact_filter import ContactFilter
from worksite.model.mjcf.height_fields import block_of
from worksite.model.mjcf.source import Source, rotation, vector
from worksite.model.mjcf.surfaces import Surfaces
from worksite.model.parts import Colour, Part
from worksite.units import FULL_BYTE

_SHOWN_GROUPS = 3  # MuJoCo's viewer hides the others
_GREY = (0.5, 0.5, 0.5, 1.0)  # a geom's own colour, unless the file gives one
_ELLIPSOID_SEGMENTS = 32  # Its hull then lies within 1% of it.
_SAMPLED_PIXELS = 10_007  # of a texture, for its mean colour


class Geoms:
    def __init__(self, source: Source, contacts: ContactFilter) -> None:
        self._source, self._contacts, self._surfaces = source, contacts, Surfaces(source, contacts)
        self._mesh, self._hull, self._ellipsoid = cache(self._new_mesh), cache(self._new_hull), cache(_ellipsoid)

    def solid(self, geom: int) -> Part | None:
        contacts, model = self._contacts, self._source.model
        if not contacts.collides[geom]:
            return None
        part = self._part(geom)
        layer, mask = layer_and_mask(int(contacts.types[geom]), int(contacts.affinities[geom]))
        is_mesh = int(model.geom_type[geom]) in (mjtGeom.mjGEOM_MESH, mjtGeom.mjGEOM_SDF)
        shape = self._hull(int(model.geom_dataid[geom])) if is_mesh else part.shape
        return replace(part, shape=shape, layer=layer, mask=mask, priority=int(self._surfaces.priorities[geom]))

    def look(self, geom: int) -> Part | None:
        """Skins are not drawn, so a model that has one shows what collides in its place."""
        model = self._source.model
        is_shown = model.geom_group[geom] < _SHOWN_GROUPS or (model.nskin and self._contacts.collides[geom])
        return replace(self._part(geom), layer=0, mask=0) if is_shown and self._colour(geom)[3] > 0 else None

    def _part(self, geom: int) -> Part:
        model, name = self._source.model, self._source.geoms[geom]
        try:
            shape, material = self._shape(geom), self._surfaces.material(geom)
        except InputError as error:
            raise InputError(f"geom {name!r}: {error}") from None
        position, turn = vector(model.geom_pos[geom]), rotation(model.geom_quat[geom])
        return Part(shape, material, position, turn, name=name, colour=self._colour(geom))

    def _shape(self, geom: int) -> Shape:
        model = self._source.model
        x, y, z = model.geom_size[geom].tolist()
        match mjtGeom(model.geom_type[geom]):
            case mjtGeom.mjGEOM_PLANE:
                return Plane()
            case mjtGeom.mjGEOM_HFIELD:
                return block_of(model, model.geom_dataid[geom])
            case mjtGeom.mjGEOM_SPHERE:
                return Sphere(x)
            case mjtGeom.mjGEOM_CAPSULE:
                return Capsule(x, 2 * y)
            case mjtGeom.mjGEOM_CYLINDER:
                return Cylinder(x, 2 * y)
            case mjtGeom.mjGEOM_BOX:
                return Box((2 * x, 2 * y, 2 * z))
            case mjtGeom.mjGEOM_ELLIPSOID:
                return Sphere(x) if x == y == z else self._ellipsoid(x, y, z)
        return self._mesh(int(model.geom_dataid[geom]))

    def _new_mesh(self, index: int) -> Mesh:
        model = self._source.model
        vertices = model.mesh_vert[model.mesh_vertadr[index] :][: model.mesh_vertnum[index]]
        return Mesh(vertices, model.mesh_face[model.mesh_faceadr[index] :][: model.mesh_facenum[index]])

    def _new_hull(self, index: int) -> Mesh:
        """Of the corners that MuJoCo kept, which `maxhullvert` may have thinned out."""
        model, corners = self._source.model, self._mesh(index).vertices
        if (start := model.mesh_graphadr[index]) >= 0:
            count = model.mesh_graph[start]
            corners = corners[model.mesh_graph[start + 2 + count :][:count]]
        return Mesh(*hull_of(corners))

    def _colour(self, geom: int) -> Colour:
        """A texture counts as its mean colour."""
        model = self._source.model
        colour, material = model.geom_rgba[geom].astype(float), model.geom_matid[geom]
        if material >= 0:
            colour = model.mat_rgba[material].astype(float) if tuple(colour) == _GREY else colour
            if (texture := model.mat_texid[material, mjtTextureRole.mjTEXROLE_RGB]) >= 0:
                count, channels = int(model.tex_width[texture] * model.tex_height[texture]), model.tex_nchannel[texture]
                pixels = model.tex_data[model.tex_adr[texture] :][: count * channels].reshape(count, channels)
                colour[:3] *= pixels[np.linspace(0, count - 1, _SAMPLED_PIXELS, dtype=int), :3].mean(axis=0) / FULL_BYTE
        red, green, blue, opacity = colour.clip(0, 1).round(4).tolist()
        return red, green, blue, opacity


def _ellipsoid(x: float, y: float, z: float) -> Mesh:
    ball = triangles_of(Sphere(1.0), _ELLIPSOID_SEGMENTS)
    return Mesh(ball.vertices * (x, y, z), ball.triangles)

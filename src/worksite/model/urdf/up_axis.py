"""Whether a robot's COLLADA meshes mean it when they say that y is up.

ROS and Pinocchio ignore `up_axis`, and most robots count on that. Some were made for viewers that heed it.
A link's mass lies in its meshes, so the centres of mass tell the two kinds apart.
"""

import math
from dataclasses import replace
from functools import cache

import numpy as np

from worksite.errors import InputError
from worksite.geometry.collada import claims_y_up
from worksite.geometry.mesh_file import MeshFile
from worksite.geometry.vectors import Vec3
from worksite.model.links import Link
from worksite.model.parts import Part

_FEWEST_LINKS = 3  # that must speak for turning
_CLEARLY = 2.0  # times nearer to its centre of mass, for a link to speak either way
_MAJORITY = 4  # links for turning to each one against


def stood_upright(links: list[Link]) -> list[Link] | None:
    """With those meshes turned from y-up to z-up. None if they are better as they are."""

    @cache
    def upright(mesh: MeshFile) -> MeshFile:
        return MeshFile(mesh.path, mesh.scale, y_up=True) if claims_y_up(mesh.path) else mesh

    def turned(parts: tuple[Part, ...]) -> tuple[Part, ...]:
        return tuple(replace(p, shape=upright(p.shape)) if isinstance(p.shape, MeshFile) else p for p in parts)

    try:
        others = [replace(k, parts=turned(k.parts), visuals=k.visuals and turned(k.visuals)) for k in links]
        changed = [(link, other) for link, other in zip(links, others, strict=True) if link.mass.mass and link != other]
        if len(changed) < _FEWEST_LINKS:
            return None
        offsets = [(_offset(link), _offset(other)) for link, other in changed]
    except InputError:  # A damaged mesh is reported when it is used.
        return None
    ayes, noes = sum(a > _CLEARLY * b for a, b in offsets), sum(b > _CLEARLY * a for a, b in offsets)
    return others if ayes >= max(_FEWEST_LINKS, _MAJORITY * noes) else None


def _offset(link: Link) -> float:
    """m from the middle of its meshes to its centre of mass. Those that collide are the quicker to read."""
    for parts in (link.parts, link.looks):
        if middles := [_middle(part, part.shape) for part in parts if isinstance(part.shape, MeshFile)]:
            return math.dist(np.mean(middles, axis=0), link.mass.centre)
    return 0.0


def _middle(part: Part, mesh: MeshFile) -> Vec3:
    return part.position + part.rotation @ Vec3(*(mesh.vertices.min(axis=0) + mesh.vertices.max(axis=0)) / 2)

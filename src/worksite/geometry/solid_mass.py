"""Mass properties at 1 kg/m³ of shapes that are given by their outline, from integrals over that outline."""

import math

import numpy as np

from worksite.geometry.mass import MassProperties, diagonal
from worksite.geometry.mesh import Indices, Mesh
from worksite.geometry.profiles import triangulated
from worksite.geometry.surfaces import hull_of, is_closed, prism, tidied
from worksite.geometry.vectors import Array, Vec3, matrix_of

_NO_VOLUME = 1e-9  # of the cube of its width


def revolved_mass(profile: Array) -> MassProperties:
    """By Green's theorem, ∬ rᵃ f(z) dr dz = ∮ rᵃ⁺¹ f(z) dz / (a + 1). Three Gauss points on a side are exact."""
    nodes, weights = np.polynomial.legendre.leggauss(3)
    sides = np.roll(profile, -1, axis=0) - profile
    r, z = profile.T[:, :, None] + sides.T[:, :, None] * (nodes + 1) / 2
    discs = math.pi * r**2 * sides[:, 1:] * weights / 2
    volume = float(discs.sum())
    height = float((discs * z).sum()) / volume
    along = float((discs * r**2).sum()) / 2
    across = along / 2 + float((discs * (z - height) ** 2).sum())
    return MassProperties(volume, Vec3(0.0, 0.0, height), diagonal(across, across, along))


def extruded_mass(profile: Array, length: float) -> MassProperties:
    return _enclosed_mass(*prism([profile, profile], [-length / 2, length / 2], triangulated(profile)))


def mesh_mass(mesh: Mesh) -> MassProperties:
    """That of what it encloses or, if it has holes or encloses nothing, of its convex hull."""
    tidy = tidied(mesh)
    if is_closed(tidy.triangles):
        found = _enclosed_mass(tidy.vertices, tidy.triangles)
        if found.mass > _NO_VOLUME * np.ptp(tidy.vertices, axis=0).max() ** 3:
            return found
    return _enclosed_mass(*hull_of(tidy.vertices))


def _enclosed_mass(vertices: Array, triangles: Indices) -> MassProperties:
    """The sum over the tetrahedra between each triangle and one point."""
    middle = vertices.mean(axis=0)
    corners = (vertices - middle)[triangles]
    volumes, sums = np.linalg.det(corners) / 6, corners.sum(axis=1)
    if (volume := float(volumes.sum())) <= 0:
        return MassProperties()
    centre = volumes @ sums / (4 * volume)
    points = np.concatenate([corners, sums[:, None]], axis=1)
    spread = np.einsum("t,tki,tkj->ij", volumes / 20, points, points) - volume * np.outer(centre, centre)
    inertia = np.trace(spread) * np.eye(3) - spread
    return MassProperties(volume, Vec3(*(middle + centre).tolist()), matrix_of(inertia))

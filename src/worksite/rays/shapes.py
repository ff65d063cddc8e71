"""Where a ray enters one of a layer's shapes."""

from worksite.collision.rays import enter_convex
from worksite.collision.tables import MESH, Volume
from worksite.geometry.vectors import Vec3
from worksite.kernel import NONE, inner
from worksite.rays.meshes import enter_mesh
from worksite.rays.rods import enter_rod
from worksite.rays.tables import Beam, Layer, Rays


@inner
def start_beam(beam: Beam, rays: Rays, ray: int) -> None:
    beam.direction, beam.distance, beam.layer, beam.ray = rays.rotation @ rays.directions[ray], rays.limit, NONE, ray


@inner
def enter_volume(volume: Volume, origin: Vec3, direction: Vec3, limit: float) -> tuple[float, Vec3]:
    if volume.kind == MESH:
        return enter_mesh(volume, origin, direction, limit)
    return enter_convex(volume, origin, direction)


@inner
def try_shape(layer: Layer, shape: int, origin: Vec3, beam: Beam) -> None:
    if shape >= 0:
        distance = enter_rod(layer.rods[shape], origin, beam.direction)[0]
    else:
        distance = enter_volume(layer.volumes[~shape], origin, beam.direction, beam.distance)[0]
    if 0.0 <= distance < beam.distance:
        beam.distance, beam.layer, beam.shape = distance, layer.number, shape

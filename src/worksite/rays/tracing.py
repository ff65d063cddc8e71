"""The first thing that each ray meets."""

from worksite.collision.rays import MISS
from worksite.collision.tables import PLANE
from worksite.geometry.vectors import ZERO, Vec3, dot
from worksite.kernel import NONE, entry, inner
from worksite.rays.descent import descend
from worksite.rays.fan import spread, sweep
from worksite.rays.ground import enter_ground
from worksite.rays.rods import rod_normal
from worksite.rays.shapes import enter_volume, start_beam
from worksite.rays.tables import FIXED_BODIES, Beam, Rays, RayScene

_LEAST_FAN = 64  # rays
_BOXES_FOR_A_RAY = 8  # that a fan passes over in the time in which one ray descends


@inner
def _origin_of(rays: Rays, ray: int) -> Vec3:
    return rays.origins[ray if len(rays.origins) > 1 else 0]


@inner
def _find_shapes(scene: RayScene, rays: Rays) -> None:
    beams, is_fan = scene.beams, len(rays.origins) == 1 and len(rays.directions) >= _LEAST_FAN
    if is_fan:
        spread(scene.fan, rays, beams)
    for index in range(0 if is_fan else len(beams)):
        start_beam(beams[index], rays, index)
    for number in range(len(scene.layers) - 1, -1, -1):
        layer = scene.layers[number]
        if is_fan and 0 < len(layer.tree.items) < _BOXES_FOR_A_RAY * len(beams):
            sweep(scene.fan, beams, layer, scene.pending, rays.limit)
        elif len(layer.tree.items) > 0:
            for index in range(len(beams)):
                descend(layer, scene.pending, _origin_of(rays, beams[index].ray), beams[index])


@inner
def _note(rays: Rays, index: int, distance: float, normal: Vec3, body: int, label: int) -> None:
    rays.distances[index], rays.normals[index], rays.bodies[index], rays.labels[index] = distance, normal, body, label


@inner
def _note_shape(scene: RayScene, rays: Rays, origin: Vec3, beam: Beam) -> None:
    if beam.layer == NONE:
        _note(rays, beam.ray, MISS, ZERO, NONE, 0)
    elif beam.shape < 0:
        volume = scene.layers[beam.layer].volumes[~beam.shape]
        normal = enter_volume(volume, origin, beam.direction, rays.limit)[1]
        _note(rays, beam.ray, beam.distance, normal, volume.body, 0)
    else:
        rod = scene.layers[beam.layer].rods[beam.shape]
        _note(rays, beam.ray, beam.distance, rod_normal(rod, origin, beam.direction), rod.body, rod.label)


@inner
def _meet_ground(scene: RayScene, rays: Rays, index: int, origin: Vec3, direction: Vec3) -> None:
    limit, endless, ruts = min(rays.distances[index], rays.limit), scene.layers[FIXED_BODIES].endless, scene.space.ruts
    for number in range(len(endless)):
        plane = endless[number]
        if plane.kind == PLANE and dot(direction, plane.axes.z) < 0.0:
            distance = dot(plane.centre - origin, plane.axes.z) / dot(direction, plane.axes.z)
            if 0.0 <= distance < limit:
                limit = distance
                _note(rays, index, distance, plane.axes.z, plane.body, 0)
    for number in range(len(scene.grounds)):
        ground = scene.grounds[number]
        has_ruts = ground.body == ruts.ground and len(ruts.depths.tiles) > 0
        distance, normal = enter_ground(ground, ruts.depths, has_ruts, origin, direction, limit)
        if distance < limit:
            limit = max(distance, 0.0)
            _note(rays, index, limit, normal, ground.body, 0)


@entry
def trace(scene: RayScene, rays: Rays) -> None:
    """A ray passes out of a shape that it starts inside."""
    count = len(rays.directions)
    scene.beams.resize(count)
    rays.distances.resize(count)
    rays.normals.resize(count)
    rays.bodies.resize(count)
    rays.labels.resize(count)
    _find_shapes(scene, rays)
    for index in range(count):
        beam = scene.beams[index]
        _note_shape(scene, rays, _origin_of(rays, beam.ray), beam)
        _meet_ground(scene, rays, beam.ray, _origin_of(rays, beam.ray), beam.direction)

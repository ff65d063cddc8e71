"""A small picture of a harvest from behind the machine, painted from far to near without a graphics card."""

from collections.abc import Iterator
from functools import cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from worksite.forest.forest import Forest
from worksite.forest.stem import Stem
from worksite.geometry.shapes import Cone, Solid, Sphere
from worksite.geometry.tessellation import triangles_of
from worksite.geometry.vectors import X_AXIS, Array, Vec3
from worksite.ground.terrain import Terrain
from worksite.machines.vehicle import Vehicle
from worksite.model.parts import flattened
from worksite.model.tables import BodyRow
from worksite.units import FULL_BYTE

Picture = NDArray[np.uint8]
Faces = tuple[Array, tuple[float, ...]]  # triangles, and their colour

WIDTH, HEIGHT = 480, 320
_FOCAL, _NEAR = 380.0, 1.0  # pixels; m
_EYE, _FOCUS = np.array([-11.0, -9.0, 7.5]), np.array([2.0, 0.0, 1.0])  # m from the pillar, as the machine faces
_SIGHT, _PATCH = 40.0, 4.0  # m
_GROUND_REACH = 1.5 * _SIGHT  # m each way, so that no tree stands beyond the ground's edge
_SIDES = 8  # of a round shape
_AMBIENT = 0.7  # of a colour, where the sun grazes it
_TARGET_RADIUS = 0.3  # m
_LEAST_STEM, _LEAST_CROWN = 1.0, 0.1  # m long
_STEM_TAPER = 0.8  # of its radius, that is left at the crown
_NO_AREA = 1e-12  # m²
_SUN = np.array([0.4, -0.45, 0.8])
_SKY, _GROUND, _PAINT = (196, 216, 232), (0.5, 0.56, 0.33), (0.25, 0.5, 0.25)
_BARK, _WOOD, _CROWN, _TARGET = (0.42, 0.3, 0.2), (0.75, 0.58, 0.36), (0.16, 0.36, 0.2), (0.9, 0.1, 0.35)
_IN_THE_WAY = 9.0  # m from the eye, within which trees are left out


def picture_of(machine: Vehicle, target: Vec3 | None = None) -> Picture:
    ahead, middle = np.array(machine.front.rotation @ X_AXIS) * (1, 1, 0), np.array(machine.pillar.position)
    frame = np.array([ahead, np.cross((0, 0, 1), ahead), (0, 0, 1)])
    eye = middle + _EYE @ frame
    forward = (_FOCUS - _EYE) @ frame
    right = np.cross(forward, (0, 0, 1))
    axes = np.array([each / np.linalg.norm(each) for each in (right, np.cross(forward, right), forward)])
    things = [*_machine(machine), *_timber(machine.forest, middle, eye)]
    if target is not None:
        things.append((_corners(Sphere(_TARGET_RADIUS)) + np.array(target), _TARGET))
    image = Image.new("RGB", (WIDTH, HEIGHT), _SKY)
    for layer in ([_ground(machine.forest.terrain, middle)], things):
        _paint(ImageDraw.Draw(image), layer, eye, axes)
    return np.array(image)


def _paint(canvas: ImageDraw.ImageDraw, faces: list[Faces], eye: Array, axes: Array) -> None:
    corners = np.concatenate([triangles for triangles, _ in faces])
    colours = np.repeat([colour[:3] for _, colour in faces], [len(triangles) for triangles, _ in faces], axis=0)
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    light = _AMBIENT + (1 - _AMBIENT) * normals @ _SUN / np.maximum(np.linalg.norm(normals, axis=1), _NO_AREA)
    view = (corners - eye) @ axes.T
    seen = np.flatnonzero((view[:, :, 2].min(axis=1) > _NEAR) & (np.sum(normals * (eye - corners[:, 0]), axis=1) > 0))
    seen = seen[np.argsort(-view[seen, :, 2].mean(axis=1), kind="stable")]
    outlines = (view[seen, :, :2] * _FOCAL / view[seen, :, 2:] + (WIDTH / 2, HEIGHT / 2)).reshape(-1, 3 * 2)
    shades = np.clip(FULL_BYTE * colours[seen] * light[seen, None], 0, FULL_BYTE).astype(int)
    for outline, shade in zip(outlines.tolist(), shades.tolist(), strict=True):
        canvas.polygon(outline, tuple(shade))


@cache
def _corners(shape: Solid) -> Array:
    mesh = triangles_of(shape, _SIDES)
    corners: Array = mesh.vertices[mesh.triangles]
    return corners


def _placed(corners: Array, body: BodyRow) -> Array:
    placed: Array = corners @ np.array(body.rotation).T + np.array(body.position)
    return placed


def _machine(machine: Vehicle) -> Iterator[Faces]:
    for link in machine.spec.machine.links:
        for part in flattened(link.looks):
            own = _corners(part.shape) @ np.array(part.rotation).T + np.array(part.position)
            yield _placed(own, machine.assembly.body(link.name)), part.colour or _PAINT


def _rod(lower: float, upper: float, radius: float, top: float = 1.0) -> Array:
    """Along z, narrowing to `top` times its radius."""
    rod: Array = _corners(Cone(1.0, 1.0, top)) * (radius, radius, upper - lower) + (0, 0, (lower + upper) / 2)
    return rod


def _bent(corners: Array, forest: Forest, tree: Stem) -> Array:
    """Each corner goes with the section that it is level with."""
    placed = _placed(corners, tree.body)
    for hinge in tree.upper_hinges:
        placed = np.where(corners[..., 2:] > hinge.height, _placed(corners, forest.engine.bodies[hinge.body]), placed)
    return placed


def _timber(forest: Forest, middle: Array, eye: Array) -> Iterator[Faces]:
    standing = [forest.trees[index] for index in forest.standing_near(middle[0], middle[1], _SIGHT)]
    shown = [tree for tree in standing if np.hypot(*(eye - tree.base)[:2]) > _IN_THE_WAY]
    for tree in shown + [stem for stem in forest.loose_stems() if stem.has_crown]:
        form = tree.form
        crown = min(max(form.crown_base, tree.butt + _LEAST_STEM), tree.row.top - _LEAST_CROWN)
        radius = form.taper.diameter(tree.butt + _LEAST_STEM / 2) / 2
        yield _bent(_rod(tree.butt, crown, radius, _STEM_TAPER), forest, tree), _BARK
        yield _bent(_rod(crown, tree.row.top, form.crown_radius, 0.0), forest, tree), _CROWN
    for log in forest.logs:
        radius = log.form.taper.diameter(log.butt + log.length / 2) / 2
        yield _placed(_rod(log.butt, log.butt + log.length, radius), log.body), _WOOD


def _ground(terrain: Terrain, middle: Array) -> Faces:
    steps = np.arange(-_GROUND_REACH, _GROUND_REACH, _PATCH)
    x, y = np.meshgrid(*(steps + _PATCH * round(along / _PATCH) for along in middle[:2]))
    grid = np.stack([x, y, terrain.height_at(x, y)], axis=-1)
    a, b, c, d = grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]
    return np.stack([a, b, c, a, c, d], axis=2).reshape(-1, 3, 3), _GROUND

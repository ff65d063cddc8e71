"""Whether a moving machine or a piece of wood has reached someone on foot, and whose doing that is."""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy.spatial import ConvexHull

from worksite.forest.stem import Stem
from worksite.forest.tables import EARLIER
from worksite.geometry.vectors import Z_AXIS, Array, Vec3, norm
from worksite.kernel import NONE, Table
from worksite.machines.vehicle import Vehicle
from worksite.model.tables import BodyRow, velocity_at
from worksite.people.section import Lump

_LEVELS = np.linspace(0.45, 1.6, 6)  # m over the feet, of the balls that stand for a person
_RADIUS = 0.18  # m, of each
_MOVING = 0.2  # m/s. Whoever brushes against something slower has not been struck.
_SWEEPING = 1.5  # m/s, the same for branches


def _person_in(body: BodyRow, feet: Vec3) -> Array:
    """The middles of their balls, in a body's frame."""
    return np.asarray((np.array(feet - body.position) + np.outer(_LEVELS, Z_AXIS)) @ np.array(body.rotation))


def _speed_at(body: BodyRow, feet: Vec3) -> float:
    return norm(velocity_at(body, feet + Z_AXIS * float(_LEVELS.mean())))


def link_strikes(body: BodyRow, lumps: Iterable[Lump], feet: Vec3) -> bool:
    if _speed_at(body, feet) < _MOVING:
        return False
    person = _person_in(body, feet)
    for corners in (lump.triangles.reshape(-1, 3) for lump in lumps):
        if (np.abs(person - person.clip(corners.min(axis=0), corners.max(axis=0))).max(axis=1) < _RADIUS).any():
            faces = ConvexHull(corners, qhull_options="QJ").equations
            if (person @ faces[:, :3].T + faces[:, 3]).max(axis=1).min() < _RADIUS:
                return True
    return False


def stem_strikes(stem: Stem, bodies: Table[BodyRow], feet: Vec3) -> bool:
    """With its wood, or with the branches that it still has, taken as a cone."""
    form, cut = stem.form, stem.row.branches_cut
    lowest_branch = form.branches.starts[cut, 2] if stem.has_crown and cut < len(form.branches.starts) else np.inf
    for index, (lower, upper) in stem.spans.items():
        if (speed := _speed_at(body := bodies[index], feet)) < _MOVING:
            continue
        for x, y, z in _person_in(body, feet).tolist():
            height = min(max(z, lower), upper)
            radius = form.taper.diameter(height) / 2
            if speed > _SWEEPING and z == height >= lowest_branch:
                radius += form.crown_radius * (form.height - height) / (form.height - form.crown_base)
            if norm(Vec3(x, y, z - height)) < radius + _RADIUS:
                return True
    return False


def mover_of(stem: Stem, machines: Sequence[Vehicle]) -> int:
    """The number of the machine that holds it, or that last lifted or cut it in this run, or else of the nearest."""
    row = stem.row
    nearest = min(machines, key=lambda machine: norm(machine.tool_body.position - stem.body.centre))
    last = row.lifted_by if row.was_lifted else row.cut_by
    return next(number for number in (row.owner, last, nearest.number) if number not in (NONE, EARLIER))

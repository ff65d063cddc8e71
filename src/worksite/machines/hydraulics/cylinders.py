"""A cylinder's length over its joint's range, from where its ends are pinned."""

from typing import NamedTuple

import numpy as np

from worksite.geometry.vectors import Array
from worksite.machines.hydraulics.schema import CylinderTable, LinkageTable
from worksite.machines.hydraulics.tables import SAMPLES
from worksite.model.links import Joint
from worksite.model.tables import PRISMATIC

_NUDGE = 1e-6  # rad
_LEAST_LEVER = 0.005  # m


class Stroke(NamedTuple):
    """At SAMPLES places from the joint's lower limit to its upper."""

    extensions: Array  # m from its shortest
    levers: Array  # m for each unit of q; negative if it shortens as q grows


def stroke_of(cylinder: CylinderTable, joint: Joint) -> Stroke:
    """Raises ValueError if it cannot work that joint."""
    q = np.linspace(joint.lower, joint.upper, SAMPLES)
    if joint.kind == PRISMATIC:
        if cylinder.base or cylinder.pin or cylinder.linkage:
            raise ValueError("a sliding joint's cylinder lies along it, and takes no base, pin or linkage")
        return Stroke(q - joint.lower, np.ones(SAMPLES))
    if not (cylinder.base and cylinder.pin):
        raise ValueError("a turning joint's cylinder needs a base and a pin")
    lengths = _lengths(cylinder, joint, q)
    levers = (_lengths(cylinder, joint, q + _NUDGE) - _lengths(cylinder, joint, q - _NUDGE)) / (2 * _NUDGE)
    if len(dead := q[~(levers * np.sign(np.median(levers)) >= _LEAST_LEVER)]):
        raise ValueError(f"it has no leverage with the joint at {dead[0]:.2f}, which is within the joint's limits")
    return Stroke(lengths - lengths.min(), levers)


def _lengths(cylinder: CylinderTable, joint: Joint, q: Array) -> Array:
    """Points are complex numbers in the plane in which the joint turns, and heights along its axis."""
    axis, turn = np.array(joint.axis), np.array(joint.rotation)
    first = np.cross(axis, np.eye(3)[np.abs(axis).argmin()])
    plane = (first + 1j * np.cross(axis, first)) / np.linalg.norm(first)

    def on_parent(point: object) -> Array:
        return np.asarray((np.array(point) - joint.position) @ turn)

    base, pin = on_parent(cylinder.base), np.array(cylinder.pin)
    ends, height = pin @ plane * np.exp(1j * q), (pin - base) @ axis
    if cylinder.linkage:
        ends = _knees(cylinder.linkage, complex(on_parent(cylinder.linkage.pivot) @ plane), ends, complex(base @ plane))
    return np.asarray(np.hypot(np.abs(ends - base @ plane), height))


def _knees(linkage: LinkageTable, pivot: complex, pins: Array, base: complex) -> Array:
    """Of the two ways to assemble it, the one with the knee nearer to the cylinder's base in mid-range."""
    rocker, link, span = linkage.rocker, linkage.link, np.abs(pins - pivot)
    if not ((abs(rocker - link) < span) & (span < rocker + link)).all():
        raise ValueError("its linkage cannot close everywhere within the joint's limits")
    corner = np.arccos((rocker**2 + span**2 - link**2) / (2 * rocker * span))
    ways = [pivot + (pins - pivot) / span * rocker * np.exp(side * corner) for side in (1j, -1j)]
    return np.asarray(min(ways, key=lambda knees: abs(knees[SAMPLES // 2] - base)))

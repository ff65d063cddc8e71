"""What is in the grapple, as the operator sees it."""

import cmath
from typing import NamedTuple

import numpy as np

from worksite.forest.plane import direction_of, facing
from worksite.forest.tally import Logs
from worksite.geometry.vectors import Array
from worksite.machines.vehicle import Vehicle

TONG_ROOM = 0.25  # m from a point to the back of its tong


class Bundle(NamedTuple):
    """From the grapple's frame."""

    front: float  # m along it to the furthest end,
    back: float  # and to the other, negative
    ends: tuple[float, float]  # m: the means of its logs' ends, the same two ways
    middle: float  # m to the point that hangs under the boom's tip
    skew: complex  # its mean direction, seen from above
    half_width: float  # m
    depth: float  # m down to its underside, in the middle
    mass: float  # kg


def held_logs(machine: Vehicle) -> Logs:
    return machine.forest.tally.logs(machine.grapple.held)


def bundle_of(machine: Vehicle) -> Bundle:
    logs, body = held_logs(machine), machine.tool_body
    if not len(logs.numbers):
        return Bundle(0.0, 0.0, (0.0, 0.0), 0.0, 1, 0.0, machine.grapple.row.depth, 0.0)
    rotation, halves = np.array(body.rotation), logs.axes * logs.lengths[:, None] / 2
    middles, mass = (logs.middles - body.position) @ rotation, float(logs.masses.sum())
    ends = np.stack([middles - halves @ rotation, middles + halves @ rotation], axis=1)
    centres = middles[:, 0] + logs.balances * (logs.axes @ rotation)[:, 0]
    middle = float(centres @ logs.masses) / (mass + machine.dimensions.tool_mass)
    skew = cmath.sqrt(direction_of(complex(((logs.headings / facing(body)) ** 2) @ logs.masses)))
    half_width, depth = np.abs(ends[..., 1]).max() + logs.radii.max(), (logs.radii - middles[:, 2]).max()
    back, front = np.sort(ends[..., 0]).mean(axis=0).tolist()
    return Bundle(ends[..., 0].max(), ends[..., 0].min(), (front, back), middle, skew, half_width, depth, mass)


def outline_of(machine: Vehicle) -> Array:
    """(n, 3): the backs of the tongs at their points, and the undersides of the ends of any logs."""
    body, row, logs = machine.tool_body, machine.grapple.row, map(machine.forest.stem, machine.grapple.held)
    half = max(row.gap / 2, 0.0) + TONG_ROOM
    tongs = (
        np.array(body.position) + np.array([[0.0, y, -row.depth] for y in (half, -half)]) @ np.array(body.rotation).T
    )
    ends = [log.body.position + log.axis * end for log in logs for end in (log.butt, log.row.top)]
    return np.concatenate([tongs, np.reshape(ends, (-1, 3)) - (0.0, 0.0, TONG_ROOM / 2)])

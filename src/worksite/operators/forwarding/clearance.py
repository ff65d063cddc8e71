"""Keeping the machine off the trees beside its way."""

import numpy as np

from worksite.forest.plane import Points, Values, facing, flat, shortfall
from worksite.machines.vehicle import Vehicle
from worksite.operators.hands import Task

_TYRE, _BOGIE = 0.35, 1.5  # m from the wheels' track to their outside, and from an axle to the end of its wheels
_GLANCING, _BRUSHING = 0.15, 0.03  # m of a tyre's width with which it slides past a tree, and that do no harm
_WAIST = 0.8  # m from the steering joint to the bunk
_STOPPING_TIME, _HAIR = 0.8, 0.35  # s, and m that are to be left
_ROOM = 0.9  # m that it would like between a tyre and a tree
_ROUNDS, _STIFFNESS, _REPULSION, _TETHER = 40, 0.08, 0.25, 0.04  # of the band
_HELD = 2  # points at its start, which keep the machine's heading
_ROUNDS_A_TICK = 14


def tail_of(machine: Vehicle) -> float:
    """m behind the steering joint."""
    bunk = machine.bunk.figures.length - machine.bunk.figures.headboard if machine.spec.is_forwarder else 0.0
    return max(machine.dimensions.rear_arm + _BOGIE, bunk)


def _trees_round(machine: Vehicle, place: complex, distance: float) -> tuple[Points, Values]:
    forest = machine.forest
    near = forest.stems_near(place, distance)
    return forest.places[near], forest.stand.dbh[near] / 2


def would_run_into_tree(machine: Vehicle, way: int, within: float = 0.0) -> bool:
    """Whether it must stop now, or `within` some metres, going forwards (1) or backwards (−1)."""
    sizes, joint = machine.dimensions, flat(machine.front.position)
    length, heading = (
        (sizes.front_arm + _BOGIE, facing(machine.front)) if way > 0 else (tail_of(machine), -facing(machine.rear))
    )
    trees, radii = _trees_round(machine, joint + heading * length, sizes.half_track + _BOGIE + within)
    seen = (trees - joint) / heading - length
    is_near = (seen.real > -_BOGIE / 2) & (seen.real - radii < within + _HAIR + _STOPPING_TIME * abs(machine.speed))
    return bool((is_near & (np.abs(seen.imag) - radii < sizes.half_track + _TYRE - _GLANCING)).any())


def tree_in_swing(machine: Vehicle) -> complex | None:
    """One on which the wheels or the bunk are closing, as on the inside of a bend and at the end that trails."""
    sizes, joint = machine.dimensions, flat(machine.front.position)
    trees, radii = _trees_round(machine, joint, tail_of(machine) + sizes.half_track)
    width, bunk = sizes.half_track + _TYRE, (tail_of(machine) - _WAIST) / 2
    for frame, middle, half in ((machine.front, sizes.front_arm, _BOGIE), (machine.rear, -_WAIST - bunk, bunk)):
        passing = flat(frame.velocity) + 1j * frame.spin.z * (trees - flat(frame.centre))
        now, soon = ((trees - passing * time - joint) / facing(frame) - middle for time in (0.0, _STOPPING_TIME))
        gap_now, gap_soon = (np.maximum(abs(at.real) - half, abs(at.imag) - width) - radii for at in (now, soon))
        if (is_closing := gap_soon < np.minimum(gap_now, 0.0) - _BRUSHING).any():
            return complex(trees[is_closing][0])
    return None


def centred(machine: Vehicle, points: Points) -> Task[Points]:
    """A way as an elastic band (Quinlan and Khatib, 1993): it straightens, and the trees push it to their middle."""
    trees, radii = _trees_round(
        machine, complex(points.mean()), float(np.abs(points - points.mean()).max()) + 2 * _BOGIE
    )
    rooms = radii + machine.dimensions.half_track + _TYRE + _ROOM
    is_near = np.abs(points[:, None] - trees) < rooms + _ROOM
    if len(points) <= 2 * _HELD or not is_near.any():
        return points
    trees, rooms, band = trees[is_near.any(axis=0)], rooms[is_near.any(axis=0)], points.copy()
    aside = 1j * np.exp(1j * np.angle(np.gradient(points)))
    is_free = np.convolve(is_near.any(axis=1), np.ones(2 * _HELD + 1), "same") > 0
    is_free[:_HELD] = False
    for count in range(_ROUNDS):
        if count % _ROUNDS_A_TICK == 0:
            yield
        away = band[:, None] - trees
        force = _REPULSION * (away / np.abs(away) * shortfall(np.abs(away), rooms) ** 2).sum(axis=1)
        force += _TETHER * (points - band) - _STIFFNESS * np.convolve(np.diff(band, 2), (1, -2, 1))
        band += is_free * aside * np.clip((force / aside).real, -_GLANCING, _GLANCING)
    return band

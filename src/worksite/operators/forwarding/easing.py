"""Easing the levers off as the machine grows light on one side, or the boom, the grapple or a log nears a stem.

Each of those may close on a stem only at its gap over a set time: the velocity damper of Faverjon and Tournassoud.
The levers are changed as little as will do that, so a move goes on round the stem.
"""

import numpy as np

from worksite.forest.lengths import LEAST_DBH
from worksite.forest.plane import Points, Values, direction_of, facing, flat
from worksite.geometry.vectors import TINY, clamp
from worksite.machines.part import Controls
from worksite.machines.vehicle import Vehicle
from worksite.operators.forwarding.bundle import TONG_ROOM

_LEVERS = ("reach", "slew", "rotator")
_SIGHT = 6.0  # m from the grapple or the boom, beyond which a stem is not minded
_LAG, _ROOM = 0.4, 0.05  # s from a lever to the logs; and m that it keeps from the bark
_BOOM, _GRAPPLE = 0.15, 0.3  # m, half their widths
_RETREAT = 0.15  # m/s, the most with which it backs away
_SWEEPS = 4
_GRAZING = 0.3  # of full lever, with which it lifts what touches a stem
_UNEASY, _STEADYING = 0.22, 4.0  # the tipping margin that it keeps, and lever for each unit above that
_CREEPING, _SNATCH, _EARLY = 0.4, 0.6, 0.5  # of its levers as they were; of full lever, at most and at that margin


def steadied(machine: Vehicle, controls: Controls) -> Controls:
    """It drives more slowly. At a stop it lifts a crane that is jacking the machine up, and else draws it in."""
    spare = _STEADYING * (machine.tipping_margin - _UNEASY)
    if spare >= 1.0:
        return controls
    if controls["drive"]:
        return {**controls, "drive": controls["drive"] * max(spare, _CREEPING)}
    if machine.carrier.row.prop > 0.0:
        return {**controls, "lift": max(controls["lift"], min(_EARLY - spare, _SNATCH))}
    slowing = max(spare, _CREEPING)
    reach = min(controls["reach"], max(spare, -_SNATCH))
    return {**controls, "reach": reach, "slew": controls["slew"] * slowing, "lift": controls["lift"] * slowing}


def eased(machine: Vehicle, controls: Controls, reaction_time: float) -> Controls:
    """Of a crane in tip mode."""
    if not any(controls[name] for name in (*_LEVERS, "lift")):
        return controls
    levers, forest = np.array([controls[name] for name in _LEVERS], float), machine.forest
    base, head = flat(machine.pillar.position), flat(machine.tool_body.position)
    near = forest.standing_near(head.real, head.imag, max(_SIGHT, abs(head - base)))
    if not len(near := near[forest.stand.dbh[near] >= LEAST_DBH]):
        return controls
    starts, spans, radii = _outline(machine, base, head)
    stems = forest.places[near][:, None]
    points = starts + spans * np.clip(((stems - starts) * spans.conj()).real / (np.abs(spans) ** 2 + TINY), 0, 1)
    apart = np.abs(stems - points) + TINY
    ways, gaps = (stems - points) / apart, apart - radii - forest.stand.dbh[near][:, None] / 2 - _ROOM
    rates = np.stack([(each * ways.conj()).real for each in _speeds(machine, points, base, head)], axis=-1)
    closing = (_velocities(machine, points, base, head) * ways.conj()).real
    limits = np.maximum((gaps - _LAG * np.maximum(closing, 0.0)) / (reaction_time + _LAG), -_RETREAT).ravel()
    levers, most = _within(levers, rates.reshape(-1, 3), limits), _GRAZING + max(float(gaps[:, 1:].min()), 0.0)
    return {
        **controls,
        **dict(zip(_LEVERS, levers.tolist(), strict=True)),
        "lift": clamp(controls["lift"], -most, most),
    }


def _outline(machine: Vehicle, base: complex, head: complex) -> tuple[Points, Points, Values]:
    """Seen from above: the starts, spans and radii of the boom, the grapple and each log."""
    across = 1j * facing(machine.tool_body) * max(machine.grapple.row.gap / 2 + TONG_ROOM - _GRAPPLE, 0.1)
    elbow = flat(machine.assembly.engine.bodies[machine.joint(machine.spec.crane.outer_boom).body].position)
    rods = [(base, max(head - base, elbow - base, key=abs), _BOOM), (head - across, 2 * across, _GRAPPLE)]
    for log in map(machine.forest.stem, machine.grapple.held):
        butt = flat(log.point_at(log.butt))
        rods.append((butt, flat(log.point_at(log.row.top)) - butt, log.form.taper.diameter(log.butt) / 2))
    starts, spans, radii = zip(*rods, strict=True)
    return np.array(starts), np.array(spans), np.array(radii)


def _speeds(machine: Vehicle, points: Points, base: complex, head: complex) -> tuple[Points, Points, Points]:
    """m/s of points on those rods, at the full of each lever."""
    speed, hangs = machine.spec.crane.tip_speed, np.arange(points.shape[1]) > 0
    reach = np.broadcast_to(direction_of(head - base) * speed * hangs, points.shape)
    twist = 1j * (points - head) * machine.joint(machine.spec.crane.rotator).top_speed * hangs
    slewing = min(machine.joint(machine.spec.crane.slew).top_speed, speed / abs(head - base))
    return reach, 1j * (points - base) * slewing, twist


def _velocities(machine: Vehicle, points: Points, base: complex, head: complex) -> Points:
    body = machine.tool_body
    velocities = flat(body.velocity) + 1j * body.spin.z * (points - head)
    velocities[:, 0] = 1j * machine.pillar.spin.z * (points[:, 0] - base)
    return np.asarray(velocities)


def _within(levers: Values, rates: Values, limits: Values) -> Values:
    """Projects them on the most broken of `rates @ levers <= limits`, a few times."""
    for _ in range(_SWEEPS):
        excess = rates @ levers - limits
        if excess[worst := int(excess.argmax())] <= TINY:
            break
        levers = levers - rates[worst] * excess[worst] / (rates[worst] @ rates[worst] + _RETREAT)
    return np.clip(levers, -1.0, 1.0)

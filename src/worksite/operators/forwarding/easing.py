"""Easing the crane's levers off as the boom, the grapple or a log nears a standing stem.

Each may close on a stem only at its gap over a set time: the velocity damper of Faverjon and Tournassoud. The levers
are changed as little as will do that, so a move goes on round the stem. All is seen from above.
"""

import math

import numpy as np

from worksite.forest.tables import diameter_at
from worksite.geometry.closest import nearest_on_segment
from worksite.geometry.vectors import X_AXIS, Y_AXIS, Z_AXIS, ZERO, Vec3, across, clamp, cross, dot, norm, unit
from worksite.kernel import Row, Table, entry, inner
from worksite.machines.crane import CraneRow
from worksite.machines.grapple import GrappleRow
from worksite.machines.part import Controls
from worksite.machines.vehicle import Vehicle
from worksite.model.tables import BodyRow, velocity_at
from worksite.operators.forwarding.bundle import TONG_ROOM

_SIGHT = 6.0  # m from the grapple, beyond which a stem is minded only if the boom reaches further
_LAG, _ROOM = 0.4, 0.05  # s from a lever to the logs; and m that it keeps from the bark
_BOOM, _GRAPPLE = 0.15, 0.3  # m, half their widths
_RETREAT = 0.15  # m/s, the most with which it backs away
_FEEBLE = 0.15  # m²/s²: this keeps it from pulling hard on levers that hardly help
_SWEEPS = 4
_GRAZING = 0.3  # of full lever, with which it lifts what touches a stem. Each metre of room allows 1 more.


class Trunk(Row):
    place: Vec3
    radius: float  # m
    tree: int


class Limit(Row):
    """On the speed at which something closes on a stem."""

    rates: Vec3  # m/s at the full of each lever
    most: float  # m/s


class EasingRow(Row):
    crane: CraneRow
    grapple: GrappleRow
    reaction_time: float  # s
    trunks: Table[Trunk]
    limits: Table[Limit]
    levers: Vec3  # reach, slew and rotator
    room: float  # m from the grapple and its logs to the nearest stem


@inner
def _body_of(easing: EasingRow, link: int) -> BodyRow:
    skeleton = easing.crane.state.skeleton
    return skeleton.bodies[skeleton.links[link].body]


@inner
def _keep_off(easing: EasingRow, trunk: Trunk, start: Vec3, span: Vec3, radius: float, hangs: bool) -> None:
    """Add the limit for one rod: the boom, or one that `hangs` from it."""
    own, links = easing.crane.links, easing.crane.state.skeleton.links
    pillar, tool, start = _body_of(easing, own.slew), _body_of(easing, own.rotator), across(start, Z_AXIS)
    point = start + across(span, Z_AXIS) * nearest_on_segment(start, across(span, Z_AXIS), trunk.place)
    way, arm = unit(trunk.place - point, X_AXIS), across(tool.position - pillar.position, Z_AXIS)
    gap = norm(trunk.place - point) - radius - trunk.radius - _ROOM
    slewing = cross(point - pillar.position, way).z * min(links[own.slew].top_speed, easing.crane.tip_speed / norm(arm))
    limit, moving = easing.limits.add(), tool if hangs else pillar
    limit.rates = Y_AXIS * slewing
    if hangs:
        twisting = cross(point - tool.position, way).z * links[own.rotator].top_speed
        limit.rates = Vec3(dot(unit(arm, X_AXIS), way) * easing.crane.tip_speed, slewing, twisting)
        easing.room = min(easing.room, gap)
    closing = max(dot(velocity_at(moving, point + Z_AXIS * moving.position.z), way), 0.0)
    limit.most = max((gap - _LAG * closing) / (easing.reaction_time + _LAG), -_RETREAT)


@inner
def _mind(easing: EasingRow, trunk: Trunk) -> None:
    own, grapple = easing.crane.links, easing.grapple
    base, tool = _body_of(easing, own.slew).position, _body_of(easing, own.rotator)
    arm, elbow = across(tool.position - base, Z_AXIS), across(_body_of(easing, own.outer_boom).position - base, Z_AXIS)
    _keep_off(easing, trunk, base, arm if norm(arm) > norm(elbow) else elbow, _BOOM, False)
    half = tool.rotation @ Y_AXIS * max(0.5 * grapple.gap + TONG_ROOM - _GRAPPLE, 0.1)
    _keep_off(easing, trunk, tool.position - half, half * 2.0, _GRAPPLE, True)
    for place in range(len(grapple.held)):
        log = grapple.woods.stems[grapple.held[place]]
        body, radius = grapple.state.skeleton.bodies[log.body], 0.5 * diameter_at(grapple.woods, log, log.butt)
        axis = body.rotation @ Z_AXIS
        _keep_off(easing, trunk, body.position + axis * log.butt, axis * (log.top - log.butt), radius, True)


@inner
def _project(easing: EasingRow) -> None:
    """Bring the levers onto the limit that they break most."""
    rates, excess = ZERO, 0.0
    for index in range(len(easing.limits)):
        limit = easing.limits[index]
        if dot(limit.rates, easing.levers) - limit.most > excess:
            rates, excess = limit.rates, dot(limit.rates, easing.levers) - limit.most
    easing.levers -= rates * (excess / (dot(rates, rates) + _FEEBLE))


@entry
def ease_levers(easing: EasingRow) -> None:
    head, base = (
        _body_of(easing, easing.crane.links.rotator).position,
        _body_of(easing, easing.crane.links.slew).position,
    )
    sight, easing.room = max(_SIGHT, norm(across(head - base, Z_AXIS))), math.inf
    easing.limits.resize(0)
    for index in range(len(easing.trunks)):
        trunk = easing.trunks[index]
        if norm(across(head, Z_AXIS) - trunk.place) < sight and easing.grapple.woods.stems[trunk.tree].is_rooted:
            _mind(easing, trunk)
    for _ in range(_SWEEPS):
        _project(easing)


class Easing:
    """Of a crane in tip mode."""

    def __init__(self, machine: Vehicle, reaction_time: float) -> None:
        forest = machine.forest
        trees = np.flatnonzero(forest.standing & forest.is_timber)
        trunks = np.zeros(len(trees), Trunk.DTYPE)
        trunks["place"][:, 0], trunks["place"][:, 1] = forest.stand.x[trees], forest.stand.y[trees]
        trunks["radius"], trunks["tree"] = forest.stand.dbh[trees] / 2, trees
        self._row = EasingRow(crane=machine.crane.row, grapple=machine.grapple.row, reaction_time=reaction_time)
        self._row.trunks.set_bytes(trunks.tobytes())

    def eased(self, controls: Controls) -> Controls:
        row, levers = self._row, Vec3(controls["reach"], controls["slew"], controls["rotator"])
        if not (any(levers) or controls["lift"]):
            return controls
        ease_levers(row.set(levers=levers))
        (reach, slew, rotator), most = (clamp(k, -1.0, 1.0) for k in row.levers), _GRAZING + max(row.room, 0.0)
        lift = clamp(controls["lift"], -most, most)
        return {**controls, "reach": reach, "slew": slew, "rotator": rotator, "lift": lift}

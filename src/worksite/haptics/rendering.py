"""One tick of force feedback: from the device's position to its force (after Kikuuwe, 2011)."""

from worksite.geometry.vectors import ZERO, Vec3, across, norm, unit, unrotate
from worksite.haptics.carrying import carry, move_bodies
from worksite.haptics.effects import effects_force
from worksite.haptics.probing import is_within, nearest_geom
from worksite.haptics.sliding import slide
from worksite.haptics.tables import SKIN, Stylus
from worksite.kernel import NONE, entry, inner

_SMOOTHING = 0.005  # s, for the device's velocity
_PENALTY_DEPTH = 0.1  # m behind a mesh at which the penalty method still finds it
_GRAB_REACH = 0.005  # m


@inner
def _goal(stylus: Stylus, dt: float) -> Vec3:
    """Where the spring would take a proxy of this mass and damping in one backward-Euler step, if it were free."""
    inertia, drag = stylus.mass / (dt * dt), stylus.damping / dt
    lag = (stylus.shown - stylus.hand) * (inertia + drag) + stylus.shown_velocity * (inertia * dt)
    return stylus.hand + lag * (1.0 / (stylus.stiffness + inertia + drag))


@inner
def _review_ignored(stylus: Stylus, afresh: bool) -> None:
    for place in range(len(stylus.near)):
        geom = stylus.geoms[stylus.near[place]]
        if afresh or geom.ignored:
            geom.ignored = is_within(geom, stylus.place, stylus.radius)


@inner
def _add_load(stylus: Stylus, index: int, push: Vec3, force: Vec3) -> None:
    carrier = stylus.carriers[index]
    if carrier.loose:
        load = stylus.loads.add()
        load.carrier, load.push, load.force, load.point = index, push, force, stylus.shown + push * stylus.radius
        load.anchor = unrotate(carrier.rotation, load.point - carrier.position)


@inner
def _share_loads(stylus: Stylus, total: Vec3) -> None:
    """Each plane takes its own load, and a part of the friction in proportion."""
    rest, pressed = total, 0.0
    for index in range(len(stylus.supports)):
        support = stylus.supports[index]
        rest, pressed = rest + support.normal * (support.load * stylus.stiffness), pressed + support.load
    for index in range(len(stylus.supports)):
        support = stylus.supports[index]
        if support.load > 0.0:
            force = rest * (support.load / pressed) - support.normal * (support.load * stylus.stiffness)
            _add_load(stylus, stylus.geoms[support.geom].carrier, -support.normal, force)


@entry
def penalty_force(stylus: Stylus) -> Vec3:
    """By the depth in the nearest surface, with friction against the sign of the velocity. It has no memory."""
    geom, way, gap = nearest_geom(stylus, stylus.hand, stylus.radius + _PENALTY_DEPTH, True)
    stylus.shown, stylus.normal, stylus.depth = stylus.hand, ZERO, 0.0
    if geom == NONE or gap >= stylus.radius:
        return ZERO
    stylus.normal, stylus.depth = way, stylus.radius - gap
    stylus.shown += way * stylus.depth
    force = (way - unit(across(stylus.velocity, way), ZERO) * stylus.dynamic_friction) * (
        stylus.stiffness * stylus.depth
    )
    _add_load(stylus, stylus.geoms[geom].carrier, -way, -force)
    return force


@entry
def try_grab(stylus: Stylus) -> None:
    """Take hold of a loose body that the proxy is on, or very near."""
    geom = nearest_geom(stylus, stylus.shown, stylus.radius + _GRAB_REACH, False)[0]
    for index in range(len(stylus.supports)):
        if stylus.carriers[stylus.geoms[stylus.supports[index].geom].carrier].loose:
            geom = stylus.supports[index].geom
    if geom != NONE and stylus.carriers[stylus.geoms[geom].carrier].loose:
        carrier = stylus.carriers[stylus.geoms[geom].carrier]
        stylus.held, stylus.hold = (
            stylus.geoms[geom].carrier,
            unrotate(carrier.rotation, stylus.hand - carrier.position),
        )


@inner
def _held_force(stylus: Stylus) -> Vec3:
    carrier = stylus.carriers[stylus.held]
    stylus.place = stylus.shown = carrier.position + carrier.rotation @ stylus.hold
    stylus.normal, stylus.depth = ZERO, 0.0
    stylus.supports.resize(0)
    force = (stylus.shown - stylus.hand) * stylus.grab_stiffness
    _add_load(stylus, stylus.held, ZERO, -force)
    return force


@inner
def _proxy_force(stylus: Stylus, stirred: bool, dt: float) -> Vec3:
    before, goal = stylus.shown, _goal(stylus, dt)
    if stirred:
        carry(stylus)
    slide(stylus, goal)
    stylus.shown_velocity = (stylus.shown - before) * (1.0 / dt)
    force = (stylus.shown - stylus.hand) * stylus.stiffness
    _share_loads(stylus, -force)
    return force


@entry
def render(stylus: Stylus, x: float, y: float, z: float, dt: float, grabbing: bool) -> tuple[float, float, float]:
    """The device's force, N."""
    hand, afresh = Vec3(x, y, z), not stylus.started or (stylus.held != NONE and not grabbing)
    if afresh:
        stylus.place = stylus.shown = stylus.hand = stylus.effects.slip_anchor = hand
        stylus.velocity = stylus.shown_velocity = ZERO
        stylus.started, stylus.held = True, NONE
        stylus.supports.resize(0)
    stylus.velocity += ((hand - stylus.hand) * (1.0 / dt) - stylus.velocity) * (dt / (dt + _SMOOTHING))
    stylus.hand, stylus.time = hand, stylus.time + dt
    around = 2.0 * norm(hand - stylus.place) + dt * norm(stylus.shown_velocity) + stylus.radius + _GRAB_REACH + SKIN
    stirred = move_bodies(stylus, dt, around + stylus.effects.magnet_reach)
    stylus.loads.resize(0)
    if stylus.held != NONE:
        force = _held_force(stylus)
        return force.x, force.y, force.z
    _review_ignored(stylus, afresh)
    if stylus.penalty:
        stylus.place, force = hand, penalty_force(stylus)
    else:
        force = _proxy_force(stylus, stirred and not afresh, dt)
    force += effects_force(stylus)
    if grabbing:
        try_grab(stylus)
    return force.x, force.y, force.z

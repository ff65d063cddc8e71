"""Forces that are added to the surfaces' own."""

import math

from worksite.geometry.vectors import ZERO, Vec3, across, norm, unrotate
from worksite.haptics.probing import nearest_geom
from worksite.haptics.tables import Effects, Stylus
from worksite.kernel import NONE, entry, inner

_STRONGEST_AT = 0.25  # of a magnet's reach


@entry
def magnet_force(stylus: Stylus) -> Vec3:
    """Towards the nearest surface. It is nothing there and at its reach, and strongest a quarter of the way out."""
    reach = stylus.effects.magnet_reach
    geom, way, gap = nearest_geom(stylus, stylus.shown, stylus.radius + reach, False)
    share = max(gap - stylus.radius, 0.0) / reach
    if geom == NONE or stylus.depth > 0.0:
        return ZERO
    return way * (-stylus.effects.magnet * min(share / _STRONGEST_AT, (1.0 - share) / (1.0 - _STRONGEST_AT)))


@inner
def _stick_slip(effects: Effects, hand: Vec3) -> Vec3:
    """A spring to an anchor, which leaps to the hand whenever it is pulled too hard."""
    if norm(effects.slip_anchor - hand) * effects.slip_stiffness > effects.slip_force:
        effects.slip_anchor = hand
    return (effects.slip_anchor - hand) * effects.slip_stiffness


@inner
def _texture(stylus: Stylus) -> Vec3:
    """The sideways push of bumps that are sines along the geom's axes, under the present load."""
    geom, rate = stylus.geoms[stylus.supports[0].geom], math.tau / stylus.effects.wavelength
    at = unrotate(geom.rotation, stylus.shown - geom.position) * rate
    slope = Vec3(math.cos(at.x), math.cos(at.y), math.cos(at.z)) * (0.5 * stylus.effects.roughness * rate)
    return across(geom.rotation @ slope, stylus.normal) * (-stylus.stiffness * stylus.depth)


@inner
def effects_force(stylus: Stylus) -> Vec3:
    effects = stylus.effects
    force = stylus.velocity * -effects.viscosity
    if effects.magnet > 0.0:
        force += magnet_force(stylus)
    if effects.slip_force > 0.0:
        force += _stick_slip(effects, stylus.hand)
    if stylus.depth > 0.0:
        shake = min(effects.vibration, stylus.stiffness * stylus.depth)  # It never pulls.
        force += stylus.normal * (shake * math.sin(math.tau * effects.frequency * stylus.time))
        if effects.roughness > 0.0 and len(stylus.supports) > 0:
            force += _texture(stylus)
    return force

"""A floating chain's motion as a whole, which only outside forces may change."""

from typing import NamedTuple

from worksite.geometry.mass import point_inertia
from worksite.geometry.vectors import NO_MATRIX, ZERO, Mat3, Vec3, cross, dot, solve3
from worksite.kernel import NONE, inner
from worksite.model.rigid_body import lump_of
from worksite.model.tables import Chain, Skeleton


class Centroidal(NamedTuple):
    mass: float  # kg
    centre: Vec3  # m
    momentum: Vec3  # kg·m/s
    angular_momentum: Vec3  # kg·m²/s, about the centre, as is
    inertia: Mat3  # with every joint locked
    energy: float  # J, kinetic, without the armatures'


@inner
def centroidal_of(skeleton: Skeleton, chain: Chain) -> Centroidal:
    """Of the links that can move, as they were last placed."""
    mass, energy, moment, momentum, angular, inertia = 0.0, 0.0, ZERO, ZERO, ZERO, NO_MATRIX
    for place in range(chain.first, chain.first + chain.count):
        link = skeleton.links[skeleton.order[place]]
        body = skeleton.bodies[link.body]
        if not link.is_still and link.carrier == NONE:
            weight, offset, own = lump_of(link, body, True)
            arm, velocity = body.centre + offset - chain.origin, body.velocity + cross(body.spin, offset)
            linear, spinning = velocity * weight, own @ body.spin
            mass, moment, momentum = mass + weight, moment + arm * weight, momentum + linear
            angular, inertia = angular + spinning + cross(arm, linear), inertia + own + point_inertia(weight, arm)
            energy += 0.5 * (dot(linear, velocity) + dot(spinning, body.spin))
    arm = moment * (1.0 / mass)
    angular, inertia = angular - cross(arm, momentum), inertia - point_inertia(mass, arm)
    return Centroidal(mass, chain.origin + arm, momentum, angular, inertia, energy)


@inner
def correct_centroidal(
    skeleton: Skeleton, chain: Chain, now: Centroidal, centre: Vec3, momentum: Vec3, angular: Vec3
) -> None:
    """Remove what is left of the integrator's error from its centre and momenta, by a rigid motion.

    Its riders must then be placed.
    """
    shift, velocity = centre - now.centre, (momentum - now.momentum) * (1.0 / now.mass)
    spin = solve3(now.inertia, angular - now.angular_momentum)
    for place in range(chain.first, chain.first + chain.count):
        link = skeleton.links[skeleton.order[place]]
        body = skeleton.bodies[link.body]
        if link.carrier == NONE:
            body.velocity += velocity + cross(spin, body.centre - now.centre)
            body.spin, body.position, body.centre = body.spin + spin, body.position + shift, body.centre + shift
    chain.origin += shift

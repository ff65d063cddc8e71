"""A floating chain's motion as a whole, which only outside forces may change."""

from typing import NamedTuple

from worksite.geometry.mass import point_inertia
from worksite.geometry.rotations import rotate_tensor
from worksite.geometry.vectors import NO_MATRIX, ZERO, Mat3, Vec3, cross, dot, solve3
from worksite.kernel import inner
from worksite.model.tables import Chain, Skeleton


class Whole(NamedTuple):
    mass: float  # kg
    centre: Vec3  # m
    momentum: Vec3  # kg·m/s
    angular_momentum: Vec3  # kg·m²/s, about the centre, as is
    inertia: Mat3  # with every joint locked
    energy: float  # J, kinetic, without the armatures'


@inner
def whole_of(skeleton: Skeleton, chain: Chain) -> Whole:
    """Of the links that can move, as they were last placed."""
    mass, energy, moment, momentum, angular, inertia = 0.0, 0.0, ZERO, ZERO, ZERO, NO_MATRIX
    for place in range(chain.first, chain.first + chain.count):
        link = skeleton.links[skeleton.order[place]]
        body = skeleton.bodies[link.body]
        if not link.is_still and (body.mass > 0.0 or body.own_inertia.x.x + body.own_inertia.y.y > 0.0):
            arm, own = body.centre - chain.origin, rotate_tensor(body.rotation, body.own_inertia)
            linear, spinning = body.velocity * body.mass, own @ body.spin
            mass, moment, momentum = mass + body.mass, moment + arm * body.mass, momentum + linear
            angular, inertia = angular + spinning + cross(arm, linear), inertia + own + point_inertia(body.mass, arm)
            energy += 0.5 * (dot(linear, body.velocity) + dot(spinning, body.spin))
    arm = moment * (1.0 / mass)
    angular, inertia = angular - cross(arm, momentum), inertia - point_inertia(mass, arm)
    return Whole(mass, chain.origin + arm, momentum, angular, inertia, energy)


@inner
def correct_whole(skeleton: Skeleton, chain: Chain, now: Whole, centre: Vec3, momentum: Vec3, angular: Vec3) -> None:
    """Remove what is left of the integrator's error from its centre and momenta, by a rigid motion of all its links."""
    shift, velocity = centre - now.centre, (momentum - now.momentum) * (1.0 / now.mass)
    spin = solve3(now.inertia, angular - now.angular_momentum)
    for place in range(chain.first, chain.first + chain.count):
        body = skeleton.bodies[skeleton.links[skeleton.order[place]].body]
        body.velocity, body.spin = body.velocity + velocity + cross(spin, body.centre - now.centre), body.spin + spin
        body.position, body.centre = body.position + shift, body.centre + shift
    chain.origin += shift

"""Lumps the links that are only fixed to others, such as a robot's cameras and motors, with those that carry them."""

from worksite.geometry.mass import point_inertia
from worksite.geometry.rotations import rotate_tensor
from worksite.geometry.vectors import ZERO, compose, transpose, unrotate
from worksite.kernel import NONE, entry, inner
from worksite.model.rigid_body import update_chains
from worksite.model.tables import LinkRow, Skeleton


@inner
def _add_rider(skeleton: Skeleton, carrier: LinkRow, rider: LinkRow) -> None:
    own, body = skeleton.bodies[carrier.body], skeleton.bodies[rider.body]
    if not carrier.has_riders:
        carrier.lump_mass, carrier.lump_centre, carrier.lump_inertia = own.mass, ZERO, own.own_inertia
    carrier.has_riders, mass = True, carrier.lump_mass + body.mass
    apart = unrotate(own.rotation, body.centre - own.centre) - carrier.lump_centre
    share = body.mass / mass if mass > 0.0 else 0.0
    turned = rotate_tensor(compose(transpose(own.rotation), body.rotation), body.own_inertia)
    carrier.lump_inertia += turned + point_inertia(carrier.lump_mass * share, apart)
    carrier.lump_mass, carrier.lump_centre = mass, carrier.lump_centre + apart * share


@entry
def find_riders(skeleton: Skeleton) -> None:
    """After links have come or gone. It calls `update_chains` too."""
    update_chains(skeleton)
    links, order = skeleton.links, skeleton.order
    for place in range(len(order)):
        link = links[order[place]]
        link.carrier, link.has_riders = link.parent if link.may_ride else NONE, False
    for place in range(len(order) - 1, -1, -1):
        link = links[order[place]]
        if link.carrier == NONE and link.parent != NONE:
            links[link.parent].carrier = NONE
    for place in range(len(order)):
        link = links[order[place]]
        if link.carrier != NONE:
            link.carrier = link.parent if links[link.parent].carrier == NONE else links[link.parent].carrier
            _add_rider(skeleton, links[link.carrier], link)

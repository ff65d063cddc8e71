"""Sudden changes of a chain's speeds, such as the inelastic impulse by which a body joins it."""

from worksite.geometry.rotations import rotate_tensor
from worksite.geometry.vectors import Vec3, cross
from worksite.kernel import NONE, dot6, entry, inner
from worksite.model.masses import factorise_masses, solve_masses
from worksite.model.rigid_body import fill_mass_and_bias, place_chain
from worksite.model.tables import FREE, FREE_SPIN, FREE_VELOCITY, Chain, Skeleton, join


@inner
def three_speeds(skeleton: Skeleton, dof: int) -> Vec3:
    return Vec3(skeleton.dofs[dof].speed, skeleton.dofs[dof + 1].speed, skeleton.dofs[dof + 2].speed)


@inner
def hand_out_speeds(skeleton: Skeleton, chain: Chain) -> None:
    """From its degrees of freedom to its joints. It must then be placed."""
    for index in range(chain.first_dof, chain.first_dof + chain.dofs):
        link = skeleton.links[skeleton.dofs[index].link]
        if link.joint != FREE:
            link.qd = skeleton.dofs[index].speed
        elif index == link.last_dof:
            skeleton.bodies[link.body].spin = three_speeds(skeleton, index + FREE_SPIN)
            skeleton.bodies[link.body].velocity = three_speeds(skeleton, index + FREE_VELOCITY)


@entry
def restore_momentum(skeleton: Skeleton, index: int, spin: Vec3, velocity: Vec3) -> None:
    """After `fill_mass_and_bias`, give a chain the momentum that its new link had at `spin` and `velocity`."""
    link, dofs = skeleton.links[index], skeleton.dofs
    chain, body = skeleton.chains[link.chain], skeleton.bodies[link.body]
    linear = (velocity - body.velocity) * body.mass
    angular = rotate_tensor(body.rotation, body.own_inertia) @ (spin - body.spin)
    impulse = join(angular + cross(body.centre - chain.origin, linear), linear)
    for dof in range(chain.first_dof, chain.first_dof + chain.dofs):
        dofs[dof].change = dofs[dof].held = 0.0
    dof = link.last_dof
    while dof != NONE:
        dofs[dof].change = dot6(dofs[dof].motion, impulse)
        dof = dofs[dof].parent
    factorise_masses(skeleton, chain)
    solve_masses(skeleton, chain)
    for dof in range(chain.first_dof, chain.first_dof + chain.dofs):
        dofs[dof].speed += dofs[dof].change
    hand_out_speeds(skeleton, chain)
    place_chain(skeleton, chain, True)
    fill_mass_and_bias(skeleton, chain, True)

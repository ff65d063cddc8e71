"""The inelastic impulse by which a body joins a chain."""

from worksite.geometry.rotations import rotate_tensor
from worksite.geometry.vectors import Vec3, cross
from worksite.kernel import dot6, entry, inner
from worksite.model.rigid_body import place_chain, weigh_chain
from worksite.model.tables import FIXED, FREE, FREE_SPIN, FREE_VELOCITY, NONE, Chain, LinkRow, Skeleton, join


@inner
def _entry(chain: Chain, row: int, column: int) -> int:
    return chain.first_entry + (row - chain.first_dof) * chain.dofs + column - chain.first_dof


@inner
def _solve_for_speeds(skeleton: Skeleton, chain: Chain) -> None:
    """Replace each degree of freedom's `bias` by M⁻¹ of them, using up M.

    Eliminating from the leaves touches only a joint's ancestors, so nothing fills in.
    """
    dofs, matrix = skeleton.dofs, skeleton.matrices
    for k in range(chain.first_dof + chain.dofs - 1, chain.first_dof - 1, -1):
        i = dofs[k].parent
        while i != NONE:
            share, j = matrix[_entry(chain, k, i)] / matrix[_entry(chain, k, k)], i
            dofs[i].bias -= share * dofs[k].bias
            while j != NONE:
                matrix[_entry(chain, i, j)] -= share * matrix[_entry(chain, k, j)]
                j = dofs[j].parent
            i = dofs[i].parent
    for k in range(chain.first_dof, chain.first_dof + chain.dofs):
        i = dofs[k].parent
        while i != NONE:
            dofs[k].bias -= matrix[_entry(chain, k, i)] * dofs[i].bias
            i = dofs[i].parent
        dofs[k].bias /= matrix[_entry(chain, k, k)]


@inner
def _three_changes(skeleton: Skeleton, dof: int) -> Vec3:
    return Vec3(skeleton.dofs[dof].bias, skeleton.dofs[dof + 1].bias, skeleton.dofs[dof + 2].bias)


@inner
def _speed_up(skeleton: Skeleton, link: LinkRow) -> None:
    if link.joint == FREE:
        skeleton.bodies[link.body].spin += _three_changes(skeleton, link.last_dof + FREE_SPIN)
        skeleton.bodies[link.body].velocity += _three_changes(skeleton, link.last_dof + FREE_VELOCITY)
    elif link.joint != FIXED and not link.kinematic:
        link.qd += skeleton.dofs[link.last_dof].bias


@entry
def restore_momentum(skeleton: Skeleton, index: int, spin: Vec3, velocity: Vec3) -> None:
    """Give a weighed chain the momentum that its new link lost, having moved at `spin` and `velocity` before."""
    link = skeleton.links[index]
    chain, body = skeleton.chains[link.chain], skeleton.bodies[link.body]
    linear = (velocity - body.velocity) * body.mass
    angular = rotate_tensor(body.rotation, body.own_inertia) @ (spin - body.spin)
    impulse = join(angular + cross(body.centre - chain.origin, linear), linear)
    for dof in range(chain.first_dof, chain.first_dof + chain.dofs):
        skeleton.dofs[dof].bias = 0.0
    dof = link.last_dof
    while dof != NONE:
        skeleton.dofs[dof].bias = dot6(skeleton.dofs[dof].motion, impulse)
        dof = skeleton.dofs[dof].parent
    _solve_for_speeds(skeleton, chain)
    for place in range(chain.first, chain.first + chain.count):
        _speed_up(skeleton, skeleton.links[skeleton.order[place]])
    place_chain(skeleton, chain, True)
    weigh_chain(skeleton, chain, True)

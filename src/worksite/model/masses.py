"""Solves with a chain's mass matrix. Eliminating from the leaves touches only ancestors, so nothing fills in."""

from worksite.kernel import NONE, inner
from worksite.model.tables import Chain, Skeleton


@inner
def _row_start(chain: Chain, dof: int) -> int:
    """Adding another degree of freedom's number gives the place of their entry."""
    return chain.first_entry + (dof - chain.first_dof) * chain.dofs - chain.first_dof


@inner
def factorise_masses(skeleton: Skeleton, chain: Chain) -> None:
    """After `fill_mass_and_bias`, with each degree of freedom's `held` added to its inertia."""
    dofs, factors = skeleton.dofs, skeleton.factors
    for k in range(chain.first_dof, chain.first_dof + chain.dofs):
        row = _row_start(chain, k)
        for i in range(chain.first_dof, k + 1):
            factors[row + i] = skeleton.matrices[row + i]
        factors[row + k] += dofs[k].held
    for k in range(chain.first_dof + chain.dofs - 1, chain.first_dof - 1, -1):
        row, i = _row_start(chain, k), dofs[k].parent
        factors[row + k] = 1.0 / factors[row + k]
        while i != NONE:
            share, above, j = factors[row + i] * factors[row + k], _row_start(chain, i), i
            while j != NONE:
                factors[above + j] -= share * factors[row + j]
                j = dofs[j].parent
            factors[row + i], i = share, dofs[i].parent


@inner
def solve_masses(skeleton: Skeleton, chain: Chain) -> None:
    """Turn each degree of freedom's `change` from one of momentum into one of speed."""
    dofs, factors = skeleton.dofs, skeleton.factors
    for k in range(chain.first_dof + chain.dofs - 1, chain.first_dof - 1, -1):
        row, i, change = _row_start(chain, k), dofs[k].parent, dofs[k].change
        while i != NONE:
            dofs[i].change -= factors[row + i] * change
            i = dofs[i].parent
    for k in range(chain.first_dof, chain.first_dof + chain.dofs):
        row, i = _row_start(chain, k), dofs[k].parent
        change = dofs[k].change * factors[row + k]
        while i != NONE:
            change -= factors[row + i] * dofs[i].change
            i = dofs[i].parent
        dofs[k].change = change

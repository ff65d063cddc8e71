"""Warns of what would change the motion in MuJoCo, and has no converter."""

import numpy as np
from mujoco import mjtEnableBit, mjtGeom

from worksite.geometry.vectors import Array
from worksite.model.mjcf.contact_filter import ContactFilter, Flags
from worksite.model.mjcf.source import Source
from worksite.model.mjcf.surfaces import ROUND

_SOFT = 0.05  # s: a time constant of 2.5 times MuJoCo's default, which gives way about six times as far
_BOUNCY = 0.5  # the damping ratio below which a sixth of the speed comes back
_WEAK = 0.5  # the greatest impedance, below which a constraint is soft at any time constant
_TORSIONAL, _ROLLING = 4, 6  # condim


def warn_of_the_rest(source: Source, contacts: ContactFilter) -> None:
    _forces(source)
    _constraints(source)
    _contacts(source, contacts)


def _forces(source: Source) -> None:
    model, option = source.model, source.model.opt
    if source.has("spring") or source.has("damper"):
        fluid = ["density"] * bool(option.density) + ["viscosity"] * bool(option.viscosity)
        source.warn("fluid forces are left out", fluid + ["wind"] * bool(fluid and option.wind.any()))
        falls = source.moves & source.has("gravity") & option.gravity.any()
        source.warn_where("gravcomp is left out", source.bodies, falls & (model.body_gravcomp * model.body_mass != 0))
        source.warn_where("plugins are left out", source.bodies, model.body_plugin >= 0)
    if model.nflex:
        source.warn("flexes are left out, so their points are loose", [f"{model.nflex} in all"])
    if source.has("spring"):
        fault = "springs are linear, and never yield"
        source.warn_where(fault, source.joints, model.jnt_stiffnesspoly.any(axis=1) | (model.jnt_springyield > 0))
        source.warn_where(
            fault, source.tendons, model.tendon_stiffnesspoly.any(axis=1) | (model.tendon_springyield > 0)
        )
    if source.has("damper"):
        fault = "only linear damping is kept"
        source.warn_where(fault, source.joints, model.dof_dampingpoly[model.jnt_dofadr].any(axis=1))
        source.warn_where(fault, source.tendons, model.tendon_dampingpoly.any(axis=1))
        source.warn_where(fault, source.actuators, model.actuator_dampingpoly.any(axis=1))


def _constraints(source: Source) -> None:
    model = source.model
    for names, is_limited, reference, impedance, margin in (
        (source.joints, model.jnt_limited, model.jnt_solref, model.jnt_solimp, model.jnt_margin),
        (source.tendons, model.tendon_limited, model.tendon_solref_lim, model.tendon_solimp_lim, model.tendon_margin),
    ):
        acts = is_limited.astype(bool) & source.has("limit")
        source.warn_where("these soft or springy limits are hard", names, acts & _is_soft(reference, impedance))
        source.warn_where("the margins of limits are left out", names, acts & (margin != 0))
    acts = model.eq_active0.astype(bool) & source.has("equality")
    soft = acts & _is_soft(model.eq_solref, model.eq_solimp)
    source.warn_where("these soft or springy equalities are hard", source.equalities, soft)


def _contacts(source: Source, contacts: ContactFilter) -> None:
    model, pairs = source.model, list(contacts.pairs.values())
    unpaired = contacts.collides & ~contacts.only_paired
    names = source.geoms + [f"{source.geoms[a]} with {source.geoms[b]}" for a, b in contacts.pairs]

    def warn(fault: str, of_geoms: Flags, of_pairs: Flags) -> None:
        source.warn_where(fault, names, np.concatenate([unpaired & of_geoms, of_pairs[pairs]]))

    dimensions, friction = model.geom_condim, model.geom_friction
    soft = _is_soft(model.geom_solref, model.geom_solimp), _is_soft(model.pair_solref, model.pair_solimp)
    warn("these soft or springy contacts are hard, and do not bounce", *soft)
    warn(
        "contact margins are left out, so these touch at their surfaces", model.geom_margin != 0, model.pair_margin != 0
    )
    warn("adhesion is left out", model.geom_adhesion != 0, model.pair_adhesion != 0)
    warn(
        "torsional friction is left out",
        (dimensions >= _TORSIONAL) & (friction[:, 1] > 0),
        model.pair_dim >= _TORSIONAL,
    )
    flat = ~np.isin(model.geom_type, ROUND) & (friction[:, 2] > 0)
    warn("rolling friction is left out", (dimensions == _ROLLING) & flat, model.pair_dim == _ROLLING)
    uneven = model.pair_friction[:, 0] != model.pair_friction[:, 1]
    warn("friction is the same in every direction", np.zeros(model.ngeom, bool), uneven)
    solid, moving = contacts.collides, source.moves[model.geom_bodyid]
    source.warn_where("surface velocities are left out", names, solid & model.geom_surfacevel.any(axis=1))
    hollow = (model.geom_type == mjtGeom.mjGEOM_SDF) | (moving & (model.geom_type == mjtGeom.mjGEOM_HFIELD))
    source.warn_where("distance fields and moving height fields collide as their hulls", names, solid & hollow)
    if model.opt.enableflags & int(mjtEnableBit.mjENBL_OVERRIDE) and solid.any():
        source.warn("these flags are not heeded", ["override"])


def _is_soft(reference: Array, impedance: Array) -> Flags:
    """A reference is a time constant and a damping ratio or, if negative, a stiffness and a damping."""
    first, second = reference.T
    rate = np.sqrt(np.abs(first)) + np.finfo(float).tiny
    with np.errstate(over="ignore"):
        time, ratio = np.where(first > 0, (first * second, second), (1 / rate, -second / (2 * rate)))
    found: Flags = (time > _SOFT) | (ratio < _BOUNCY) | (impedance[:, :2].max(axis=1) < _WEAK)
    return found

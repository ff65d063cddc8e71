"""Fixed tendons and equalities, as tendons and loops."""

from collections.abc import Iterator

import numpy as np
from mujoco import mjtEq, mjtObj

from worksite.geometry.vectors import Array, compose, transpose
from worksite.model.links import Loop
from worksite.model.mechanism import UNLIMITED, Strand, Tendon
from worksite.model.mjcf.actuators import Shares, reflected, strands_of, tendon_shares
from worksite.model.mjcf.source import Source, limits, rotation, vector

_POWERS = np.arange(1, 5)
_LINEAR = np.array([1.0, 0.0, 0.0, 0.0])
_RELATIVE_TURN, _TORQUE_SCALE = slice(6, 10), 10  # in a weld's data


def tendons_of(source: Source) -> Iterator[Tendon]:
    """Those that give a force of their own, and then the equalities between joints or tendons."""
    model = source.model
    for index, name in enumerate(source.tendons):
        shares = tendon_shares(source, index)
        tendon = Tendon(
            name,
            strands_of(shares or {}),
            stiffness=float(model.tendon_stiffness[index]) * source.has("spring"),
            slack=limits(True, model.tendon_lengthspring[index]),
            damping=(float(model.tendon_damping[index]) + reflected(source, "damping", tendon=index))
            * source.has("damper"),
            friction=float(model.tendon_frictionloss[index]) * source.has("frictionloss"),
            limits=limits(model.tendon_limited[index] and source.has("limit"), model.tendon_range[index]),
        )
        if model.tendon_armature[index] or reflected(source, "armature", tendon=index):
            source.warn("tendons' armature is left out", [name])
        if tendon.stiffness or tendon.damping or tendon.friction or tendon.limits != UNLIMITED:
            if shares is None:
                source.warn("spatial tendons are left out", [name])
            elif tendon.strands:
                yield tendon
    for index in _active(source, mjtEq.mjEQ_JOINT, mjtEq.mjEQ_TENDON):
        if (coupling := _coupling(source, index)).strands:
            yield coupling


def loops_of(source: Source) -> Iterator[Loop]:
    model = source.model
    for index in _active(source, mjtEq.mjEQ_CONNECT, mjtEq.mjEQ_WELD):
        ends, data = [model.eq_obj1id[index], model.eq_obj2id[index]], model.eq_data[index]
        is_weld = model.eq_type[index] == mjtEq.mjEQ_WELD
        if model.eq_objtype[index] == mjtObj.mjOBJ_SITE:
            anchors, (first, second) = model.site_pos[ends], map(rotation, model.site_quat[ends])
            ends, turn = model.site_bodyid[ends], compose(second, transpose(first))
        else:
            anchors, turn = data[:6].reshape(2, 3)[:: -1 if is_weld else 1], transpose(rotation(data[_RELATIVE_TURN]))
        if source.moves[ends].any() and model.body_weldid[ends[0]] != model.body_weldid[ends[1]]:
            yield Loop(
                source.equalities[index],
                source.bodies[ends[0]],
                source.bodies[ends[1]],
                vector(anchors[0]),
                vector(anchors[1]),
                weld=turn if is_weld and data[_TORQUE_SCALE] else None,
            )


def _active(source: Source, *kinds: int) -> list[int]:
    model = source.model
    found = np.isin(model.eq_type, [int(kind) for kind in kinds]) & model.eq_active0.astype(bool)
    return np.flatnonzero(found & source.has("equality")).tolist()


def _coupling(source: Source, index: int) -> Tendon:
    """The first length, less a polynomial of the second, is constant. Each counts from the model's reference pose."""
    model, name = source.model, source.equalities[index]
    constant, polynomial = float(model.eq_data[index, 0]), model.eq_data[index, 1:5]
    first, second = (_length(source, index, end[index]) for end in (model.eq_obj1id, model.eq_obj2id))
    if first is None or second is None or (len(second) > 1 and polynomial[1:].any()):
        source.warn("equalities of spatial tendons, or not linear in a tendon of several joints, are left out", [name])
        return Tendon(name, ())
    terms: dict[str, Array] = {joint: share * _LINEAR for joint, share in first.items()}
    for joint, share in second.items():
        terms[joint] = terms.get(joint, 0.0) - polynomial * share**_POWERS
    starts = dict(zip(source.joints, model.qpos0[model.jnt_qposadr].tolist(), strict=True))
    strands = (Strand(joint, tuple(term.tolist()), starts[joint]) for joint, term in terms.items() if term.any())
    return Tendon(name, tuple(strands), held=constant)


def _length(source: Source, equality: int, end: int) -> Shares | None:
    if end < 0:
        return {}
    is_joint = source.model.eq_type[equality] == mjtEq.mjEQ_JOINT
    return {source.joints[end]: 1.0} if is_joint else tendon_shares(source, end)

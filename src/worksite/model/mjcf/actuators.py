"""Actuators on joints and fixed tendons, one for each of MuJoCo's controls."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np
from mujoco import mjMINVAL, mjtBias, mjtDyn, mjtGain, mjtTrn, mjtWrap

from worksite.geometry.vectors import ZERO, Vec3, clamp
from worksite.model.mechanism import Actuator, Range, Strand
from worksite.model.mjcf.source import BALL_JOINT, FREE_JOINT, Source, limits, unused, vector

Shares = Mapping[str, float]
"""How much each joint adds to a length, by its name among `joint_names`."""

_ON_JOINT = (mjtTrn.mjTRN_JOINT, mjtTrn.mjTRN_JOINTINPARENT)
_LAGGING = (mjtDyn.mjDYN_FILTER, mjtDyn.mjDYN_FILTEREXACT)
_GROUPS = 31  # that can be disabled


def tendon_shares(source: Source, tendon: int) -> Shares | None:
    """None for a spatial tendon."""
    model, shares = source.model, dict[str, float]()
    for wrap in range(model.tendon_adr[tendon], model.tendon_adr[tendon] + model.tendon_num[tendon]):
        if model.wrap_type[wrap] != mjtWrap.mjWRAP_JOINT:
            return None
        name = source.joints[model.wrap_objid[wrap]]
        shares[name] = shares.get(name, 0.0) + float(model.wrap_prm[wrap])
    return shares


_UNFIT = "only actuators on hinges, slides, fixed tendons and a ball's own axes work, so these do nothing"


def strands_of(shares: Shares) -> tuple[Strand, ...]:
    return tuple(Strand(joint, (share, 0.0, 0.0, 0.0)) for joint, share in shares.items() if share)


def reflected(source: Source, what: str, joint: int | None = None, tendon: int | None = None) -> float:
    """The "damping" or "armature" that actuators add to a joint or a tendon, through their gears."""
    model, kinds = source.model, _ON_JOINT if tendon is None else (mjtTrn.mjTRN_TENDON,)
    on_it = np.isin(model.actuator_trntype, [int(kind) for kind in kinds])
    on_it &= model.actuator_trnid[:, 0] == (joint if tendon is None else tendon)
    gears = model.actuator_gear[model.actuator_outadr[on_it], 0]
    return float(getattr(model, f"actuator_{what}")[on_it] @ gears**2)


def actuators_of(source: Source) -> list[Actuator]:
    """One that is disabled or not supported keeps its place among the controls, and does nothing."""
    model, result = source.model, []
    working = dict(_working(source))
    for index, name in enumerate(source.actuators):
        if index in working:
            result.append(_within_totals(source, index, working))
        else:
            more = (unused(f"{name}_{k + 1}", set(source.actuators)) for k in range(1, model.actuator_ctrlnum[index]))
            result += [Actuator(each, ()) for each in (name, *more)][: model.actuator_ctrlnum[index]]
    return result


def _working(source: Source) -> Iterator[tuple[int, Actuator]]:
    model = source.model
    for index, name in enumerate(source.actuators if source.has("actuation") else ()):
        if 0 <= (group := int(model.actuator_group[index])) < _GROUPS and model.opt.disableactuator >> group & 1:
            continue
        if (shares := _shares(source, index)) is None:
            source.warn(_UNFIT, [name])
        elif not _is_affine(source, index):
            source.warn("muscles, DC motors, PID controllers, plugins and users' actuators do nothing", [name])
        else:
            yield index, _actuator(source, index, shares)


def _shares(source: Source, index: int) -> Shares | None:
    model = source.model
    kind, target = int(model.actuator_trntype[index]), model.actuator_trnid[index, 0]
    gear = model.actuator_gear[model.actuator_outadr[index]].tolist()
    if kind == mjtTrn.mjTRN_TENDON:
        shares = tendon_shares(source, target)
        return shares and {joint: share * gear[0] for joint, share in shares.items()}
    if kind not in _ON_JOINT or model.jnt_type[target] == FREE_JOINT:
        return None
    if kind == mjtTrn.mjTRN_JOINTINPARENT and model.jnt_type[target] == BALL_JOINT:
        return None
    return dict(zip(source.coordinates(target), gear, strict=False))


def _is_affine(source: Source, index: int) -> bool:
    model = source.model
    return bool(
        int(model.actuator_gaintype[index]) in (mjtGain.mjGAIN_FIXED, mjtGain.mjGAIN_AFFINE)
        and int(model.actuator_biastype[index]) in (mjtBias.mjBIAS_NONE, mjtBias.mjBIAS_AFFINE)
        and int(model.actuator_dyntype[index]) in (mjtDyn.mjDYN_NONE, mjtDyn.mjDYN_INTEGRATOR, *_LAGGING)
        and model.actuator_plugin[index] < 0
        and model.actuator_ctrlnum[index] == 1
    )


def _actuator(source: Source, index: int, shares: Shares) -> Actuator:
    model, name = source.model, source.actuators[index]
    control, dynamics = model.actuator_ctrladr[index], int(model.actuator_dyntype[index])
    gain, is_clamped = vector(model.actuator_gainprm[index, :3]), model.actuator_ctrllimited[control]
    source.warn("actuators' delays are left out", [name] * bool(model.actuator_delay[index]))
    return Actuator(
        name,
        strands_of(shares),
        gain=gain if model.actuator_gaintype[index] == mjtGain.mjGAIN_AFFINE else Vec3(gain.x, 0.0, 0.0),
        bias=vector(model.actuator_biasprm[index, :3]) if model.actuator_biastype[index] else ZERO,
        control_limits=limits(is_clamped and source.has("clampctrl"), model.actuator_ctrlrange[control]),
        force_limits=limits(model.actuator_forcelimited[index], model.actuator_forcerange[index]),
        lag=max(float(model.actuator_dynprm[index, 0]), mjMINVAL) if dynamics in _LAGGING else 0.0,
        integrates=dynamics == mjtDyn.mjDYN_INTEGRATOR,
        activation_limits=limits(model.actuator_actlimited[index], model.actuator_actrange[index]),
    )


def _within_totals(source: Source, index: int, working: Mapping[int, Actuator]) -> Actuator:
    """A limit on all the actuators of a tendon or a joint is the actuator's own, if there is only the one."""
    model, actuator = source.model, working[index]
    fault = "a limit on the sum of several actuators, or on one joint of a tendon, is left out"
    on_tendon = [k for k in working if model.actuator_trntype[k] == mjtTrn.mjTRN_TENDON]
    if index in on_tendon and model.tendon_actfrclimited[tendon := model.actuator_trnid[index, 0]]:
        if np.count_nonzero(model.actuator_trnid[on_tendon, 0] == tendon) > 1:
            source.warn(fault, [source.tendons[tendon]])
        else:
            actuator = _narrowed(actuator, limits(True, model.tendon_actfrcrange[tendon]))
    for strand in actuator.strands:
        if strand.joint in source.joints and model.jnt_actfrclimited[joint := source.joints.index(strand.joint)]:
            sharing = sum(each.joint == strand.joint for other in working.values() for each in other.strands)
            if sharing > 1 or len(actuator.strands) > 1:
                source.warn(fault, [strand.joint])
            else:
                ends = np.sort(model.jnt_actfrcrange[joint] / strand.coefficients[0])
                actuator = _narrowed(actuator, limits(True, ends))
    return actuator


def _narrowed(actuator: Actuator, total: Range) -> Actuator:
    lower, upper = actuator.force_limits
    return replace(actuator, force_limits=(clamp(lower, *total), clamp(upper, *total)))

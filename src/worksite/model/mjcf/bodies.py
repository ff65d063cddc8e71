"""A body as links: one for each of its joints, and one more if the last of those is off its origin."""

import math
from dataclasses import replace
from typing import Any

from worksite.geometry.mass import MassProperties, diagonal
from worksite.geometry.rotations import rotation_about
from worksite.geometry.vectors import IDENTITY, ZERO, Vec3, across, compose, norm
from worksite.model.links import Joint, Link, ball_links
from worksite.model.mjcf.actuators import reflected
from worksite.model.mjcf.source import BALL_JOINT, FREE_JOINT, HINGE, SLIDE, Source, limits, rotation, unused, vector
from worksite.model.tables import BALL, FREE, PRISMATIC, REVOLUTE

_KINDS = {FREE_JOINT: FREE, BALL_JOINT: BALL, SLIDE: PRISMATIC, HINGE: REVOLUTE}
_ON_AXIS = 1e-14  # m


def links_of(source: Source, body: int, parent: str | None) -> list[Link]:
    """The last is the body itself, still without its parts."""
    model, name = source.model, source.bodies[body]
    position, turn = vector(model.body_pos[body]), rotation(model.body_quat[body])
    links: list[Link] = []
    anchor = ZERO  # of the last link, in the body's frame
    for index in range(model.body_jntadr[body], model.body_jntadr[body] + model.body_jntnum[body]):
        joint = _joint(source, index)
        before, anchor = anchor, _anchor(joint, vector(model.jnt_pos[index]))
        position += turn @ (anchor - before)
        if joint.kind == PRISMATIC:  # The file gives the pose at the joint's `ref`, and not at zero.
            position -= turn @ (joint.axis * joint.start)
        elif joint.kind == REVOLUTE:
            turn = compose(turn, rotation_about(joint.axis, -joint.start))
        hidden = unused(f"{name}/{joint.name}", set(source.bodies))
        link = Link(hidden, parent, replace(joint, position=position, rotation=turn), is_virtual=True)
        links += ball_links(link) if joint.kind == BALL else [link]
        parent, position, turn = hidden, ZERO, IDENTITY
    if not links or any(anchor):
        links.append(Link(name, parent, Joint(position=position - anchor, rotation=turn)))
    return [*links[:-1], replace(links[-1], name=name, mass=_mass(source, body), is_virtual=False)]


def _anchor(joint: Joint, given: Vec3) -> Vec3:
    """The body's origin, wherever that gives the same motion."""
    is_off = joint.kind == BALL or (joint.kind == REVOLUTE and norm(across(given, joint.axis)) > _ON_AXIS)
    return given if is_off else ZERO


def _mass(source: Source, body: int) -> MassProperties:
    model = source.model
    principal = MassProperties(float(model.body_mass[body]), ZERO, diagonal(*model.body_inertia[body].tolist()))
    return principal.placed(vector(model.body_ipos[body]), rotation(model.body_iquat[body]))


def _joint(source: Source, index: int) -> Joint:
    model, name = source.model, source.joints[index]
    kind, dof, place = _KINDS[model.jnt_type[index]], model.jnt_dofadr[index], model.jnt_qposadr[index]
    damping = float(model.dof_damping[dof]) + reflected(source, "damping", joint=index)
    passive: dict[str, Any] = {
        "armature": float(model.dof_armature[dof]) + reflected(source, "armature", joint=index),
        "damping": damping * source.has("damper"),
        "spring": float(model.jnt_stiffness[index]) * source.has("spring"),
        "friction": float(model.dof_frictionloss[dof]) * source.has("frictionloss"),
    }
    if kind == FREE:
        source.warn("free joints have no armature, damping, spring or friction", [name] * any(passive.values()))
        return Joint(name, kind)
    joint = Joint(name, kind, **passive)
    lower, upper = limits(model.jnt_limited[index] and source.has("limit"), model.jnt_range[index])
    if kind == BALL:
        return replace(joint, swing=upper)
    return replace(
        joint,
        axis=vector(model.jnt_axis[index]),
        lower=lower,
        upper=upper,
        start=float(model.qpos0[place]),
        rest=float(model.qpos_spring[place]),
        effort=max(map(abs, limits(model.jnt_actfrclimited[index], model.jnt_actfrcrange[index]))) or math.inf,
    )

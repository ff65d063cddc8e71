"""What a carried stem does to the jaws. Too great a load prises them open, and the stem is torn out."""

import math

from worksite.collision.loads import normal_load
from worksite.geometry.blocks import zero6
from worksite.geometry.vectors import Vec3, cross, unrotate
from worksite.kernel import NONE, inner
from worksite.machines.harvester_head.tables import HeadRow, Hold
from worksite.model.tables import LinkRow, Skeleton, angular_part, linear_part

_GIVING_TIME = 0.5  # s in which their relief valve lets them open at the quickest, so that a mere blow does not


@inner
def _inverse_dynamics(skeleton: Skeleton, link: LinkRow, pivot: Vec3) -> tuple[Vec3, Vec3]:
    """The force, and the moment about a point, that the last step's motion of a leaf took, with its weight."""
    change, dof = zero6(), link.last_dof
    while dof != NONE:
        change, dof = change + skeleton.dofs[dof].motion * skeleton.dofs[dof].acceleration, skeleton.dofs[dof].parent
    turning, moving, steady = angular_part(change), linear_part(change), link.subtree_wrench - link.subtree_load
    force = linear_part(steady) + moving * link.subtree_mass + cross(turning, link.subtree_moment)
    moment = angular_part(steady) + link.subtree_inertia @ turning + cross(link.subtree_moment, moving)
    return force, moment + cross(skeleton.chains[link.chain].origin - pivot, force)


@inner
def _load_on_head(head: HeadRow, hold: Hold) -> tuple[Vec3, Vec3]:
    """From a stem: a force and a moment about the head's pivot, in the head's axes. Its friction is left out."""
    state, link, own = head.state, head.state.skeleton.links[hold.link], head.state.skeleton.bodies[head.body]
    force, moment = normal_load(state.space, link.body, own.position)
    for index in range(len(state.joints)):
        joint = state.joints[index]
        if joint.generation > 0 and joint.body_b == link.body:
            force, moment = force - joint.force, moment - joint.torque - cross(joint.point - own.position, joint.force)
    needed, turning = _inverse_dynamics(state.skeleton, link, own.position)
    return unrotate(own.rotation, force - needed), unrotate(own.rotation, moment - turning)


@inner
def _prising(outwards: float, sideways: float) -> float:
    """The frame, and not the jaws, takes a push towards the face."""
    return math.hypot(max(outwards, 0.0), sideways)


@inner
def is_torn_out(head: HeadRow, hold: Hold) -> bool:
    """The upper jaws and the lower each bear the grip's force. Call this once a step."""
    (force, moment), figures = _load_on_head(head, hold), head.figures
    lower, upper = 0.5 * figures.saw_height, figures.knife_height  # m, the levels of the jaws
    moment -= cross(Vec3(figures.face, 0.0, lower), force)
    outwards, sideways = moment.y / (upper - lower), -moment.x / (upper - lower)
    load = max(_prising(outwards, sideways), _prising(force.x - outwards, force.y - sideways))
    hold.strain = max(hold.strain + min(load / figures.grip_force - 1.0, 1.0) * head.state.dt / _GIVING_TIME, 0.0)
    return hold.strain > 1.0

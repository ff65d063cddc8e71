"""Puts a machine's tendons and actuators into a skeleton's tables, and takes them out."""

from collections import Counter
from collections.abc import Mapping, Sequence

from worksite.geometry.vectors import Vec3
from worksite.kernel import NONE
from worksite.model.mechanism import Actuator, Mechanism, Strand, Tendon
from worksite.model.tables import LinkRow, Skeleton


def add_transmissions(skeleton: Skeleton, first: LinkRow, mechanism: Mechanism, joints: Mapping[str, int]) -> None:
    """`first` is the machine's first link, and `joints` gives each joint's link."""
    first.set(first_tendon=len(skeleton.tendons), tendons=len(mechanism.tendons))
    first.set(first_actuator=len(skeleton.actuators), actuators=len(mechanism.actuators))
    for tendon in mechanism.tendons:
        _add_tendon(skeleton, tendon, joints)
    shared = Counter(strand.joint for actuator in mechanism.actuators for strand in actuator.strands)
    for actuator in mechanism.actuators:
        if len(strands := actuator.strands) == 1 and shared[strands[0].joint] == 1 and strands[0].coefficients[0]:
            skeleton.links[joints[strands[0].joint]].actuator = len(skeleton.actuators)
        _add_actuator(skeleton, actuator, joints)


def remove_transmissions(skeleton: Skeleton, first: LinkRow) -> None:
    """Their rows stay, with no strands, so that other machines' keep their numbers."""
    skeleton.tendons.array["strands"][first.first_tendon : first.first_tendon + first.tendons] = 0
    skeleton.actuators.array["strands"][first.first_actuator : first.first_actuator + first.actuators] = 0


def _add_strands(skeleton: Skeleton, strands: Sequence[Strand], joints: Mapping[str, int]) -> dict[str, int]:
    for strand in strands:
        linear, *higher = strand.coefficients
        skeleton.strands.add().set(link=joints[strand.joint], origin=strand.origin, linear=linear, higher=Vec3(*higher))
    return {"first_strand": len(skeleton.strands) - len(strands), "strands": len(strands)}


def _add_tendon(skeleton: Skeleton, tendon: Tendon, joints: Mapping[str, int]) -> None:
    row = skeleton.tendons.add().set(**_add_strands(skeleton, tendon.strands, joints))
    row.set(stiffness=tendon.stiffness, damping=tendon.damping, friction=tendon.friction)
    row.shortest_slack, row.longest_slack = tendon.slack
    row.lower, row.upper = tendon.limits if tendon.held is None else (tendon.held, tendon.held)


def _add_actuator(skeleton: Skeleton, actuator: Actuator, joints: Mapping[str, int]) -> None:
    row = skeleton.actuators.add().set(**_add_strands(skeleton, actuator.strands, joints))
    row.set(gain=actuator.gain, bias=actuator.bias, lag=actuator.lag, integrates=actuator.integrates, line=NONE)
    row.least_control, row.most_control = actuator.control_limits
    row.least_force, row.most_force = actuator.force_limits
    row.least_activation, row.most_activation = actuator.activation_limits
    row.control = min(max(0.0, row.least_control), row.most_control)

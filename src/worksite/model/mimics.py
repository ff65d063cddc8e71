"""Joints that follow others."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from worksite.errors import InputError
from worksite.model.links import Joint, Link, Mimic


def with_mimics_resolved(links: Sequence[Link], error: Callable[[str, str], InputError]) -> list[Link]:
    """Each follower names an independent joint, takes its start and limits from it, and has no drive of its own.

    Every joint that is named must have a coordinate. `error` is given a joint's name and a cause.
    """
    joints = {link.joint.name: link.joint for link in links if link.joint.has_coordinate}

    def resolved(joint: Joint) -> Joint:
        multiplier, offset, leader, passed = 1.0, 0.0, joint, [joint.name]
        while (mimic := leader.mimic) is not None:
            multiplier, offset = multiplier * mimic.multiplier, offset + multiplier * mimic.offset
            if mimic.joint in passed:
                raise error(joint.name, f"these joints mimic each other in a circle: {', '.join(passed)}")
            passed.append(mimic.joint)
            leader = joints[mimic.joint]
        lower, upper = sorted(offset + (multiplier and multiplier * end) for end in (leader.lower, leader.upper))
        start, mimic = offset + multiplier * leader.start, Mimic(leader.name, multiplier, offset)
        return replace(joint, mimic=mimic, start=start, lower=lower, upper=upper, effort=0.0)

    return [replace(link, joint=resolved(link.joint)) if link.joint.mimic else link for link in links]

"""Checks a stretch of motion for collisions, by conservative advancement.

Two bodies cannot meet before they have travelled as far as they were apart. So each pair is measured
only when it has used up its distance, and then at as many places within the stretch as that takes.
"""

from worksite.cell.tables import CollisionPair, Motion
from worksite.collision.bounds import placed
from worksite.collision.distance import BEYOND, gap_between
from worksite.geometry.vectors import cross, norm
from worksite.kernel import NONE, entry, inner
from worksite.model.rigid_body import place_chain
from worksite.model.tables import REVOLUTE

FINEST = 2e-5  # m of travel between two measurements
_PRESSING, _LEFT = 1e-4, 0.005  # m between two bodies


@entry
def pose_robots(motion: Motion, fraction: float) -> None:
    skeleton, space = motion.state.skeleton, motion.state.space
    motion.fraction = fraction
    for index in range(len(motion.drives)):
        drive = motion.drives[index]
        skeleton.links[drive.link].q = drive.before + fraction * (drive.after - drive.before)
    for place in range(len(skeleton.followers)):
        link = skeleton.links[skeleton.followers[place]]
        if motion.joints[link.leader].imposed:
            link.q = link.ratio * skeleton.links[link.leader].q + link.offset
    for index in range(len(motion.playbacks)):
        place_chain(skeleton, skeleton.chains[motion.playbacks[index].chain], False)
    space.stamp += 1
    for place in range(len(motion.driven)):
        space.colliders[motion.driven[place]].stamp = space.stamp
    for place in range(len(motion.others)):
        space.colliders[motion.others[place]].stamp = space.stamp


@inner
def note_changes(motion: Motion) -> float:
    """Fill in each joint's `change`, and return their sum."""
    skeleton, total = motion.state.skeleton, 0.0
    for index in range(len(motion.drives)):
        drive = motion.drives[index]
        motion.joints[drive.link].change = drive.after - drive.before
        total += abs(drive.after - drive.before)
    for place in range(len(skeleton.followers)):
        link = skeleton.links[skeleton.followers[place]]
        if motion.joints[link.leader].imposed:
            motion.joints[skeleton.followers[place]].change = link.ratio * motion.joints[link.leader].change
    return total


@inner
def _travel(motion: Motion, index: int, ancestor: int) -> float:
    """The furthest that any point of a robot's body moves, seen from one of the links above it."""
    skeleton, space = motion.state.skeleton, motion.state.space
    whole, above, total = placed(space, space.colliders[index].first), skeleton.bodies[index].link, 0.0
    while above != ancestor:
        link, change = skeleton.links[above], abs(motion.joints[above].change)
        if link.joint == REVOLUTE and change > 0.0:
            joint = skeleton.bodies[link.body]
            axis, start = joint.rotation @ link.axis, whole.start - joint.position
            lever = max(norm(cross(axis, start)), norm(cross(axis, start + whole.span))) + whole.bound_radius
            change *= lever + total  # The joints beyond may lengthen the lever by as much as they move the body.
        total, above = total + change, link.parent
    return total


@inner
def begin_stretch(motion: Motion, dt: float) -> None:
    """Put the robots at its end, and bound every body's travel. Other bodies move for `dt` seconds."""
    pose_robots(motion, 1.0)
    note_changes(motion)
    for place in range(len(motion.driven)):
        motion.travels[motion.driven[place]] = _travel(motion, motion.driven[place], NONE)
    for place in range(len(motion.others)):
        index = motion.others[place]
        body, reach = motion.state.skeleton.bodies[index], motion.state.space.colliders[index].reach
        motion.travels[index] = dt * (norm(body.velocity) + norm(body.spin) * reach)


@inner
def travel_of(motion: Motion, pair: CollisionPair) -> float:
    """The most by which its bodies can close over the stretch."""
    if pair.ancestor == NONE:
        return motion.travels[pair.body_a] + motion.travels[pair.body_b]
    return _travel(motion, pair.body_a, pair.ancestor) + _travel(motion, pair.body_b, pair.ancestor)


@inner
def measure(motion: Motion, pair: CollisionPair, fraction: float, is_tick: bool) -> float:
    """The pair's slack at a fraction of the stretch. It also notes a new contact, or a new least clearance.

    The stretch is the coming tick if `is_tick`. Otherwise it is only being tried, and takes no time.
    """
    when = motion.ticks + fraction * is_tick
    if motion.fraction != fraction:
        pose_robots(motion, fraction)
    needed = max(motion.least if pair.in_clearance else 0.0, -pair.allowance, 0.0)
    gap = gap_between(motion.state.space, pair.body_a, pair.body_b, needed + BEYOND)
    if pair.in_clearance and gap < motion.least:
        motion.least, motion.least_a, motion.least_b = gap, pair.body_a, pair.body_b
        motion.least_at = when
    touching = gap + pair.allowance < 0.0
    if fraction == 1.0 and is_tick and pair.ancestor == NONE:  # A loose part gives way, and so never sinks in.
        if gap < _PRESSING:
            pair.pushed += motion.travels[pair.body_b]
        elif gap > _LEFT:
            pair.pushed = 0.0
        touching |= pair.pushed > 2.0 * pair.allowance >= 0.0
    if touching and not pair.touching and not pair.met:
        pair.met, pair.met_at = True, when
    pair.touching = touching
    return gap + pair.allowance


@inner
def _follow(motion: Motion, pair: CollisionPair, travel: float) -> None:
    fraction, slack = 0.0, pair.slack
    if slack < 0.0 and not pair.touching:
        slack = measure(motion, pair, 0.0, True)
    while fraction < 1.0 and travel > 0.0:
        fraction = 1.0 if pair.touching else min(fraction + max(slack, FINEST) / travel, 1.0)
        slack = measure(motion, pair, fraction, True)
    pair.slack = slack


@entry
def sweep(motion: Motion) -> bool:
    """Over a tick, from the drives' `before` to their `after`, at which it leaves them. Returns whether any met."""
    begin_stretch(motion, motion.state.dt)
    found = False
    for index in range(len(motion.pairs)):
        pair = motion.pairs[index]
        travel = travel_of(motion, pair)
        needed = max(motion.least, 0.0) if pair.in_clearance else max(pair.allowance, 0.0)
        if pair.pushed == 0.0 and pair.slack - travel >= needed:
            pair.slack -= travel
        else:
            _follow(motion, pair, travel)
        found |= pair.met
    if motion.fraction != 1.0:
        pose_robots(motion, 1.0)
    return found


@entry
def measure_all(motion: Motion) -> None:
    """Measure every pair's slack, with the robots at the end of the stretch."""
    pose_robots(motion, 1.0)
    for index in range(len(motion.pairs)):
        motion.pairs[index].slack = measure(motion, motion.pairs[index], 1.0, False)

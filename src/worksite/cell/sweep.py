"""Checks a stretch of motion for collisions, by conservative advancement.

Two bodies cannot meet before they have travelled as far as they were apart. So each pair is measured
only when it has used up its distance, and then at as many places within the stretch as that takes.
"""

from worksite.cell.tables import Motion, Watch
from worksite.collision.bounds import placed
from worksite.collision.distance import BEYOND, gap_between
from worksite.geometry.vectors import cross, norm
from worksite.kernel import entry, inner
from worksite.model.rigid_body import place_chain
from worksite.model.tables import NONE, REVOLUTE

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
        if motion.swings[link.leader].imposed:
            link.q = link.ratio * skeleton.links[link.leader].q + link.offset
    for index in range(len(motion.movers)):
        place_chain(skeleton, skeleton.chains[motion.movers[index].chain], False)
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
        motion.swings[drive.link].change = drive.after - drive.before
        total += abs(drive.after - drive.before)
    for place in range(len(skeleton.followers)):
        link = skeleton.links[skeleton.followers[place]]
        if motion.swings[link.leader].imposed:
            motion.swings[skeleton.followers[place]].change = link.ratio * motion.swings[link.leader].change
    return total


@inner
def _travel(motion: Motion, index: int, fork: int) -> float:
    """The furthest that any point of a robot's body moves, seen from one of the links above it."""
    skeleton, space = motion.state.skeleton, motion.state.space
    whole, above, total = placed(space, space.colliders[index].first), skeleton.bodies[index].link, 0.0
    while above != fork:
        link, change = skeleton.links[above], abs(motion.swings[above].change)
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
def travel_of(motion: Motion, watch: Watch) -> float:
    """The most by which its bodies can close over the stretch."""
    if watch.fork == NONE:
        return motion.travels[watch.body_a] + motion.travels[watch.body_b]
    return _travel(motion, watch.body_a, watch.fork) + _travel(motion, watch.body_b, watch.fork)


@inner
def measure(motion: Motion, watch: Watch, fraction: float, is_tick: bool) -> float:
    """Its room at a fraction of the stretch, which is either the coming tick or takes no time."""
    when = motion.ticks + fraction * is_tick
    if motion.fraction != fraction:
        pose_robots(motion, fraction)
    needed = max(motion.least if watch.counts else 0.0, -watch.allowance, 0.0)
    gap = gap_between(motion.state.space, watch.body_a, watch.body_b, needed + BEYOND)
    if watch.counts and gap < motion.least:
        motion.least, motion.least_a, motion.least_b = gap, watch.body_a, watch.body_b
        motion.least_at = when
    touching = gap + watch.allowance < 0.0
    if fraction == 1.0 and is_tick and watch.fork == NONE:  # A loose part gives way, and so never sinks in.
        if gap < _PRESSING:
            watch.shoved += motion.travels[watch.body_b]
        elif gap > _LEFT:
            watch.shoved = 0.0
        touching |= watch.shoved > 2.0 * watch.allowance >= 0.0
    if touching and not watch.touching and not watch.met:
        watch.met, watch.met_at = True, when
    watch.touching = touching
    return gap + watch.allowance


@inner
def _follow(motion: Motion, watch: Watch, travel: float) -> None:
    fraction, room = 0.0, watch.room
    if room < 0.0 and not watch.touching:
        room = measure(motion, watch, 0.0, True)
    while fraction < 1.0 and travel > 0.0:
        fraction = 1.0 if watch.touching else min(fraction + max(room, FINEST) / travel, 1.0)
        room = measure(motion, watch, fraction, True)
    watch.room = room


@entry
def sweep(motion: Motion) -> bool:
    """Over a tick, from the drives' `before` to their `after`, at which it leaves them. Returns whether any met."""
    begin_stretch(motion, motion.state.dt)
    found = False
    for index in range(len(motion.watches)):
        watch = motion.watches[index]
        travel = travel_of(motion, watch)
        needed = max(motion.least, 0.0) if watch.counts else max(watch.allowance, 0.0)
        if watch.shoved == 0.0 and watch.room - travel >= needed:
            watch.room -= travel
        else:
            _follow(motion, watch, travel)
        found |= watch.met
    if motion.fraction != 1.0:
        pose_robots(motion, 1.0)
    return found


@entry
def measure_all(motion: Motion) -> None:
    """Give every watch its room with the robots at their `after`."""
    pose_robots(motion, 1.0)
    for index in range(len(motion.watches)):
        motion.watches[index].room = measure(motion, motion.watches[index], 1.0, False)

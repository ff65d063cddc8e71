"""Plays the robots' moves. They go exactly where they are told, and the rest of the world obeys physics."""

import math

from worksite.cell.sweep import note_changes, pose_robots, sweep
from worksite.cell.tables import NEWS, Motion, Playback
from worksite.dynamics.events import emit
from worksite.kernel import entry, inner


@inner
def _sample(motion: Motion, playback: Playback, row: int, column: int) -> float:
    """A move starts and ends at rest, so it is mirrored past its ends."""
    row = abs(row) if row < playback.samples else max(2 * (playback.samples - 1) - row, 0)
    return motion.samples[playback.first_sample + min(row, playback.samples - 1) * playback.drives + column]


@inner
def _position(motion: Motion, playback: Playback, clock: float, column: int) -> float:
    """On the Catmull–Rom spline through its samples."""
    row = int(clock)
    t, b = clock - row, _sample(motion, playback, row, column)
    if t == 0.0:
        return b
    a, c = _sample(motion, playback, row - 1, column), _sample(motion, playback, row + 1, column)
    d = _sample(motion, playback, row + 2, column)
    return b + 0.5 * t * (c - a + t * (2.0 * a - 5.0 * b + 4.0 * c - d + t * (3.0 * (b - c) + d - a)))


@inner
def _next_clock(playback: Playback) -> float:
    return min(playback.clock + playback.speed_scale, playback.samples - 1.0)


@inner
def _impose_speeds(motion: Motion) -> None:
    skeleton, dt = motion.state.skeleton, motion.state.dt
    for index in range(len(motion.playbacks)):
        chain = skeleton.chains[motion.playbacks[index].chain]
        for place in range(chain.first, chain.first + chain.count):
            link, joint = skeleton.links[skeleton.order[place]], motion.joints[skeleton.order[place]]
            link.qd = link.speed = joint.change / dt
            link.qd_lead = link.stretch = 0.0
            joint.acceleration = (link.qd - joint.speed) / dt


@entry
def actuate_robots(motion: Motion) -> None:
    """Give the joints the speeds that take them to their next samples."""
    for index in range(len(motion.playbacks)):
        playback = motion.playbacks[index]
        for column in range(playback.drives):
            drive = motion.drives[playback.first_drive + column]
            drive.before = _position(motion, playback, playback.clock, column)
            drive.after = _position(motion, playback, _next_clock(playback), column)
    note_changes(motion)
    _impose_speeds(motion)
    pose_robots(motion, 0.0)


@inner
def _torque(motion: Motion, index: int) -> float:
    """What the imposed motion takes, from the mass matrix and bias forces that the step has just used."""
    skeleton = motion.state.skeleton
    link, friction = skeleton.links[index], motion.joints[index].friction
    if link.kinematic:
        return 0.0
    chain = skeleton.chains[link.chain]
    torque, row = skeleton.dofs[link.last_dof].bias, chain.first_entry + (link.last_dof - chain.first_dof) * chain.dofs
    for column in range(chain.dofs):
        joint = motion.joints[skeleton.dofs[chain.first_dof + column].link]
        torque += skeleton.matrices[row + column] * joint.acceleration
    return torque + link.damping * link.qd + (0.0 if link.qd == 0.0 else math.copysign(friction, link.qd))


@inner
def _row_length(motion: Motion) -> int:
    return 2 * len(motion.drives) + len(motion.playbacks)


@inner
def _finish(motion: Motion) -> bool:
    """Log the tick. Returns whether a robot has come to the end of its move."""
    skeleton, width, ended = motion.state.skeleton, len(motion.drives), False
    motion.ticks += 1
    row = motion.ticks * _row_length(motion)
    motion.log.resize(row + _row_length(motion))
    for index in range(width):
        drive = motion.drives[index]
        drive.torque = _torque(motion, drive.link)
        for place in range(len(skeleton.followers)):
            follower = skeleton.links[skeleton.followers[place]]
            if follower.leader == drive.link:
                drive.torque += follower.ratio * _torque(motion, skeleton.followers[place])
        motion.log[row + index], motion.log[row + width + index] = drive.after, drive.torque
    for index in range(len(motion.joints)):
        motion.joints[index].speed = motion.joints[index].change / motion.state.dt
    for index in range(len(motion.playbacks)):
        playback = motion.playbacks[index]
        ended |= playback.clock < playback.samples - 1.0 == _next_clock(playback)
        motion.log[row + 2 * width + index] = playback.clock = _next_clock(playback)
    return ended


@entry
def sense_robots(motion: Motion) -> None:
    """Put them exactly at those samples, check the way there, and log it."""
    _impose_speeds(motion)
    have_met = sweep(motion)
    if _finish(motion) or have_met:
        emit(motion.state, motion.source, NEWS, 0, 0)

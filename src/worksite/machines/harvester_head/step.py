"""The head's two kernels: one works its jaws, tilt, rollers and bar, and the other reads it and reports."""

import math

from worksite.forest.hinges import hold_stem
from worksite.forest.tables import diameter_at, measured_height
from worksite.kernel import NONE, entry, inner
from worksite.machines.harvester_head.feed import room_to_feed, work_feed
from worksite.machines.harvester_head.jaws import (
    ARRIVED,
    find_stem,
    locate,
    opening_for,
    send_jaws,
    tighten_grip,
    work_jaws,
)
from worksite.machines.harvester_head.saw import run_saw, swing_bar
from worksite.machines.harvester_head.strain import is_torn_out
from worksite.machines.harvester_head.tables import (
    AT_KNIVES,
    LOST,
    MET,
    OPENED,
    RETURNED,
    HeadRow,
    Hold,
    height_at_saw,
    knives_above_saw,
    report,
)

_LEVEL = math.pi / 2  # rad of tilt
_TILT_GAIN = 3.0  # 1/s
_TILT_RAMP = 0.5  # rad/s² with a tree, whose top a jerk would whip off
_OVERSHOOT = 0.3  # m by which a stem's end may pass the rollers before it drops out


@inner
def _work_tilt(head: HeadRow) -> None:
    """Going down with a tree, the tilt cylinder pushes but never holds back, so the tree falls freely."""
    tilt = head.state.skeleton.links[head.tilt]
    if head.tilt_down and head.feed_link != NONE and head.woods.stems[head.stem].tree == head.stem:
        ramped = (0.0 if tilt.seeks_target else tilt.speed) + _TILT_RAMP * head.state.dt
        tilt.seeks_target, tilt.pull, tilt.speed = False, 0.0, min(_TILT_GAIN * (_LEVEL - tilt.q), ramped)
    elif head.tilt_down or head.was_tilted:
        tilt.seeks_target, tilt.pull = True, tilt.push
        tilt.target = min(_LEVEL, tilt.upper) if head.tilt_down else tilt.lower
    head.was_tilted = head.tilt_down


@inner
def _follow_taper(head: HeadRow) -> None:
    """The jaws stay shut on a stem as it is fed."""
    diameter = diameter_at(head.woods, head.woods.stems[head.stem], head.at_saw - head.way * head.figures.saw_height)
    if head.grip and abs(opening_for(head, diameter) - head.aim) > ARRIVED:
        send_jaws(head, opening_for(head, diameter))


@entry
def actuate_head(head: HeadRow) -> None:
    work_jaws(head)
    _work_tilt(head)
    if len(head.holds) > 0:
        work_feed(head)
    if head.feed_link == NONE:
        head.rolling = 0.0
    else:
        _follow_taper(head)
    for index in range(len(head.rollers)):
        roller = head.state.skeleton.links[head.rollers[index].link]
        roller.seeks_target, roller.speed = False, head.rolling / head.rollers[index].radius
    swing_bar(head)


@entry
def read_head(head: HeadRow) -> None:
    """Bring its readings up to date."""
    links = head.state.skeleton.links
    jaw = links[head.jaws[0]]
    head.opening, head.has_arrived = (jaw.q - jaw.lower) / (jaw.upper - jaw.lower), abs(jaw.q - jaw.target) < ARRIVED
    head.is_gripped = head.stem != NONE and (head.feed_link != NONE or head.has_arrived)
    head.at_saw = head.diameter = head.fed_length = head.feed_speed = 0.0
    if head.stem == NONE:
        return
    stem = head.woods.stems[head.stem]
    if head.feed_link == NONE:
        height = locate(head, head.stem, head.figures.saw_height)[1]
        head.at_saw = stem.butt if math.isnan(height) else height
    for index in range(len(head.holds)):
        if head.holds[index].stem == head.stem:
            head.at_saw, head.feed_speed = height_at_saw(head, head.holds[index]), links[head.feed_link].qd
            end = measured_height(head.woods, stem, stem.butt if head.way > 0.0 else stem.top)
            head.fed_length = head.way * (measured_height(head.woods, stem, head.at_saw) - end)
    head.diameter = diameter_at(head.woods, stem, head.at_saw)


@inner
def _watch_hold(head: HeadRow, hold: Hold) -> None:
    stem, at_knives = head.woods.stems[hold.stem], height_at_saw(head, hold) + knives_above_saw(head)
    hold_stem(head.woods, hold.stem, at_knives)
    back, ahead = room_to_feed(head, hold)
    if is_torn_out(head, hold) or min(back, ahead) < -_OVERSHOOT:
        report(head, LOST, hold.stem)
    elif not head.grip and (hold.stem == head.stem or not head.gather):
        report(head, OPENED, hold.stem)
    elif head.grip and head.stem == NONE and head.has_arrived and not head.gather:
        report(head, RETURNED, hold.stem)
    elif stem.tree == hold.stem:
        stem.knifed_to = max(stem.knifed_to, at_knives)
        if stem.next_branch <= at_knives:
            report(head, AT_KNIVES, hold.stem)


@entry
def sense_head(head: HeadRow) -> None:
    read_head(head)
    run_saw(head)
    for index in range(len(head.holds)):
        _watch_hold(head, head.holds[index])
    if head.stem == NONE:
        found = find_stem(head) if head.grip and not head.has_arrived else NONE
        if found != NONE:
            report(head, MET, found)
    elif head.feed_link == NONE:
        hold_stem(head.woods, head.stem, head.at_saw + knives_above_saw(head))
        if head.grip:
            tighten_grip(head)
        else:
            report(head, OPENED, head.stem)

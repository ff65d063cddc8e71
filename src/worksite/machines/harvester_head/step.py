"""The head's two kernels: one works its jaws, tilt, rollers and bar, and the other reads it and reports."""

import math

from worksite.forest.hinges import hold_stem
from worksite.forest.tables import diameter_at, mass_of
from worksite.geometry.vectors import clamp
from worksite.kernel import entry, inner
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
from worksite.machines.harvester_head.tables import AT_KNIVES, MET, OPENED, HeadRow, report
from worksite.machines.hydraulics.supply import ask_motor
from worksite.machines.part import towards
from worksite.model.tables import NONE

_LEVEL = math.pi / 2  # rad of tilt
_TILT_GAIN = 3.0  # 1/s
_FEED_RAMP_FORCE = 2500.0  # N: the rollers speed a stem up no harder than this, so as not to swing the head
_FEED_RAMP = (0.8, 7.0)  # m/s², least and most
_BRAKING = 0.8  # of the ramp, counted on for stopping at a length
_LENGTH_GAIN = 12.0  # 1/s, over the last centimetres


@inner
def _work_tilt(head: HeadRow) -> None:
    """Going down with a tree, the tilt cylinder pushes but never holds back, so the tree falls freely."""
    tilt = head.state.skeleton.links[head.tilt]
    if head.tilt_down and head.feed_link != NONE and head.woods.stems[head.stem].tree == head.stem:
        tilt.seeks_target, tilt.pull, tilt.speed = False, 0.0, _TILT_GAIN * (_LEVEL - tilt.q)
    elif head.tilt_down or head.was_tilted:
        tilt.seeks_target, tilt.pull = True, tilt.push
        tilt.target = min(_LEVEL, tilt.upper) if head.tilt_down else tilt.lower
    head.was_tilted = head.tilt_down


@inner
def _work_feed(head: HeadRow) -> None:
    stem, skeleton = head.woods.stems[head.stem], head.state.skeleton
    wanted = 0.0 if head.saw else head.feed * head.figures.feed_speed
    ramp = clamp(_FEED_RAMP_FORCE / mass_of(head.woods, stem), _FEED_RAMP[0], _FEED_RAMP[1])
    if wanted > 0.0 and head.length > 0.0:
        left = head.length - head.fed_length
        wanted = math.copysign(min(wanted, math.sqrt(2 * _BRAKING * ramp * abs(left)), _LENGTH_GAIN * abs(left)), left)
    feed, head.rolling = skeleton.links[head.feed_link], towards(head.rolling, wanted, ramp * head.state.dt)
    feed.speed = head.rolling * ask_motor(head.oil, head.rolling, feed.effort, feed.strength)
    if stem.tree == head.stem:  # Its top may have broken off.
        feed.upper = min(feed.upper, max(stem.top - head.saw_zero + head.figures.saw_height, feed.q))
    opening = opening_for(head, diameter_at(head.woods, stem, head.at_saw - head.way * head.figures.saw_height))
    if head.grip and abs(opening - head.aim) > ARRIVED:  # The jaws stay shut on it as it tapers.
        send_jaws(head, opening)


@entry
def actuate_head(head: HeadRow) -> None:
    work_jaws(head)
    _work_tilt(head)
    if head.feed_link == NONE:
        head.rolling = 0.0
    else:
        _work_feed(head)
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
    else:
        head.at_saw, head.feed_speed = head.saw_zero + head.way * links[head.feed_link].q, links[head.feed_link].qd
        head.fed_length = head.at_saw - stem.butt if head.way > 0.0 else stem.top - head.at_saw
    head.diameter = diameter_at(head.woods, stem, head.at_saw)


@inner
def at_knives(head: HeadRow) -> float:
    """m, the height on a held tree."""
    return head.at_saw - head.figures.saw_height + head.figures.knife_height


@entry
def sense_head(head: HeadRow) -> None:
    read_head(head)
    run_saw(head)
    if head.stem != NONE:
        hold_stem(head.woods, head.stem, at_knives(head))
    if head.stem == NONE:
        found = find_stem(head) if head.grip and not head.has_arrived else NONE
        if found != NONE:
            report(head, MET, found)
    elif not head.grip:
        report(head, OPENED, head.stem)
    elif head.feed_link == NONE:
        tighten_grip(head)
    elif head.woods.stems[head.stem].tree == head.stem and head.woods.stems[head.stem].next_branch <= at_knives(head):
        report(head, AT_KNIVES, head.stem)

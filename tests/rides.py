"""A full load that is driven over rough ground, for a test and a benchmark."""

import math
from typing import NamedTuple

import numpy as np

from by_hand import Hand
from forwarder_cab_rig import site_with
from worksite.forest.set_out import Batch
from worksite.operators.forwarding.bunk_view import BunkView
from worksite.site.timber_places import BUNK

COURSE = (-10 - 60j, 30 - 60j, 50 - 50j, 58 - 30j, 50 - 10j, 30 + 0j, -22 + 0j)  # 235 m from its start
START = -60 - 60j
LOAD = (Batch(75, "Spruce sawlog"), Batch(25, "Spruce pulpwood"))
SHAKING = 35.0  # m in which a load that was laid with gaps settles


class Ride(NamedTuple):
    distance: float  # m
    logs: int  # still in the bunk
    shaken: float  # m: the most that an end of any has moved in it as it settles,
    creep: float  # and from then on
    sunk: float  # m: the most that two overlap at the end, by their mean radii, beyond what they did at the start
    roll: float  # rad, at most
    awake: float  # the share of the time, over all logs


def ends_in_bunk(site):
    """(logs, 2, 3)"""
    logs, view = site.whereabouts().logs, BunkView(site.seats[0].machine)
    halves = logs.axes * logs.lengths[:, None] / 2
    return np.stack([view.local_points(logs.middles - halves), view.local_points(logs.middles + halves)], axis=1)


def overlaps(site):
    """m between each two logs, at their middles."""
    across, radii = ends_in_bunk(site).mean(axis=1)[:, 1:], site.whereabouts().logs.radii
    apart = np.linalg.norm(across[:, None] - across, axis=2) + np.eye(len(radii))
    return np.maximum(radii[:, None] + radii - apart, 0.0)


def ride(bumps, sleeps=True):
    site = site_with(load=LOAD, start=(START, 1 + 0j), bumps=bumps)
    hand, before, overlap = Hand(site.seats[0]), ends_in_bunk(site), overlaps(site)
    bodies = [site.forest.stem(number).row.body for number in hand.machine.bunk.load()]
    distance, shaken, creep, rolls, awake = 0.0, 0.0, 0.0, [], []
    for tick, _ in enumerate(hand.drive(*COURSE, speed=0.6)):
        hand.seat.set_controls(**hand.controls)
        for body in () if sleeps else bodies:
            site.engine.wake(body)
        site.step(5)
        distance += 0.05 * math.hypot(*hand.machine.rear.velocity[:2])
        if tick % 10 == 0:
            creep = max(creep, np.linalg.norm(ends_in_bunk(site) - before, axis=2).max())
            rolls.append(abs(np.arcsin(hand.machine.rear.rotation.z.y)))
            awake.append(1 - site.engine.space.colliders.array["is_cargo"][bodies].mean())
        if distance > SHAKING and not shaken:
            shaken, creep, before = creep, 0.0, ends_in_bunk(site)
    logs, sunk = (site.whereabouts().places == BUNK).sum(), (overlaps(site) - overlap).max()
    return Ride(distance - SHAKING, logs, shaken, creep, sunk, max(rolls), np.mean(awake))

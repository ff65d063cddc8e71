"""A full load that is driven over rough ground, for a test and a benchmark."""

from typing import NamedTuple

import numpy as np

from by_hand import Hand
from forwarder_cab_rig import site_with
from worksite.forest.set_out import Batch
from worksite.operators.forwarding.bunk_view import BunkView
from worksite.site.timber_places import BUNK

COURSE = (-10 - 60j, 30 - 60j, 50 - 50j, 58 - 30j, 50 - 10j, 30 + 0j, -22 + 0j)  # 200 m from its start
START = -60 - 60j
LOAD = (Batch(60, "Spruce sawlog"), Batch(40, "Spruce pulpwood"))  # 14 t


class Ride(NamedTuple):
    distance: float  # m
    logs: int  # still in the bunk
    creep: float  # m: the most that an end of any has moved in it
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


def ride(course=COURSE, bumps=0.12, speed=0.6, sleeps=True):
    site = site_with(load=LOAD, start=(START, 1 + 0j), bumps=bumps)
    hand, before, overlap = Hand(site.seats[0]), ends_in_bunk(site), overlaps(site)
    bodies = [site.forest.stem(number).row.body for number in hand.machine.bunk.load()]
    creep, rolls, awake = 0.0, [], []
    for tick, _ in enumerate(hand.drive(*course, speed=speed)):
        hand.seat.set_controls(**hand.controls)
        for body in () if sleeps else bodies:
            site.engine.wake(body)
        site.step(5)
        if tick % 10 == 0:
            creep = max(creep, np.linalg.norm(ends_in_bunk(site) - before, axis=2).max())
            rolls.append(abs(np.arcsin(hand.machine.rear.rotation.z.y)))
            awake.append(1 - site.engine.space.colliders.array["is_cargo"][bodies].mean())
    trace = hand.seat.haul_scorer.trace()
    distance, logs = np.hypot(*np.diff(trace[:, 1:3], axis=0).T).sum(), (site.whereabouts().places == BUNK).sum()
    return Ride(distance, logs, creep, (overlaps(site) - overlap).max(), max(rolls), np.mean(awake))

"""Seeded random controls, with a tree in the head. benchmarks/endurance.py does the same for an hour."""

import numpy as np
import pytest

import worksite as ws
from audit import DEEPEST_STEM, Audit, fetch_a_tree, flail
from rig import Rig, site_on, tract_of
from worksite.cab.gauges import Gauges
from worksite.collision.volumes import volumes_of
from worksite.forest import layers
from worksite.geometry.mass import MassProperties
from worksite.geometry.vectors import Vec3
from worksite.kernel import NONE
from worksite.model.parts import Part


def seat_among(*trees, **ground):
    return site_on(tract_of(*trees, **ground)).add()


@pytest.mark.parametrize("seed", range(4))
def test_nothing_is_lost_launched_or_gained_whatever_the_driver_does(seed):
    random = np.random.default_rng(seed)
    places, diameters = random.uniform(-15, 15, (30, 2)), random.uniform(0.03, 0.4, 30)
    trees = [(x, y, dbh, 5 + 50 * dbh) for (x, y), dbh in zip(places, diameters, strict=True)]
    seat = seat_among(*trees, bumps=0.1, slope=complex(*random.normal(0, 0.12, 2)))
    audit = Audit(seat.site)
    fetch_a_tree(seat, standing=seed % 2)
    assert seat.machine.head.row.is_gripped
    flail(seat.site, random, 60)
    assert audit.is_finite and audit.fastest < 25 and audit.deepest < 0.2 and audit.gained < 2500
    assert audit.bent < DEEPEST_STEM and seat.site.forest.mass_error() < 1e-12


def test_a_new_stump_does_not_throw_the_head_off():
    seat = seat_among((0, 0, 0.45, 28))
    audit = Audit(seat.site)
    fetch_a_tree(seat)
    seat.set_controls(tilt_down=False)
    seat.site.step(50)
    assert seat.site.forest.felled and audit.gained < 300


def test_the_display_can_be_read_while_the_head_is_twisted_off_a_tree():
    rig = Rig((7, 1, 0.3, 20))
    rig.grip()
    gauges, rig.machine.tool_body.torque = Gauges(rig.machine, rig.seat.scorer), (0, 1e5, 0)
    assert rig.run(3, until=lambda: "stem" not in gauges.read(rig.seat.controls)["head"])
    assert rig.head.stem is None and rig.tree.is_standing and rig.tree.row.owner == NONE


def test_the_audit_notices_energy_from_nowhere():
    seat = seat_among((0, 0, 0.2, 18))
    audit = Audit(seat.site)
    seat.machine.rear.force = (0, 0, 5e5)
    seat.site.step(50)
    assert audit.gained > 1e4


def test_the_head_meets_a_stump_again_once_it_has_left_it():
    rig = Rig((7, 1, 0.3, 20))
    rig.grip()
    assert rig.run(10, until=lambda: rig.head.carrying, saw=True)
    rig.run(0.05, saw=False)
    stump = rig.engine.space.colliders[rig.tree.row.stump]
    assert stump.emerging_from != NONE
    rig.run(5, tilt_down=True)
    rig.move_head(7 - 2j, 2.0, seconds=5)
    assert stump.emerging_from == NONE


def test_the_jaws_stall_on_what_they_cannot_crush():
    rig = Rig()
    rig.move_head(7, 2.5)
    head = rig.machine.tool_body
    post = Part(ws.Cylinder(0.25, 3), layers.STUMP, layer=layers.TIMBER, mask=layers.MASKS[layers.TIMBER])
    place = head.position + head.rotation @ Vec3(rig.head.figures.face + 0.26, 0, 0)
    body = rig.engine.add_body(volumes_of([post]), MassProperties(), place, head.rotation, static=True)
    rig.run(3, grip=True)
    points = rig.engine.space.points.array
    touching = [pair for pair in rig.engine.space.pairs if body in (pair.body_a, pair.body_b)]
    greatest = max(points["impulse"][pair.first : pair.first + pair.count].sum() / 0.01 for pair in touching)
    assert not rig.head.row.has_arrived
    assert 2 * 25e3 * 0.9 < greatest < 3 * 25e3 * 1.1

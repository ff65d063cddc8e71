"""Stems that snap in the grip, and cuts that are left unfinished."""

import math

import pytest

from audit import check_owners
from rig import Rig


@pytest.mark.parametrize("then", [{"feed": 1}, {"feed": -1}, {"grip": False}, {"saw": True}, {"tilt_down": True}])
def test_a_sapling_that_snaps_in_the_grip_is_a_stem_like_any_other(then):
    rig = Rig((8, 0, 0.05, 6))
    links = len(rig.machine.assembly.bodies())
    assert rig.grip() is rig.tree
    assert rig.run(5, until=lambda: not rig.tree.is_standing, reach=-0.5)
    rig.run(1.5, reach=0)
    assert rig.head.stem is rig.tree and rig.head.held_mass == rig.tree.mass
    rig.run(3, **then)
    rig.run(2, feed=0, saw=False, grip=False)
    rig.run(2, drive=-0.5)
    check_owners(rig.site)
    assert rig.head.stem is None and len(rig.machine.assembly.bodies()) == links
    assert rig.machine.speed < -0.5 and rig.forest.mass_error() < 1e-12


def sawn_to(share):
    rig = Rig((8, 0, 0.3, 22))
    rig.grip()
    assert rig.run(10, until=lambda: rig.head.row.through >= share, saw=True)
    rig.run(0.01, saw=False)
    return rig


@pytest.mark.parametrize("share", [0.5, 0.98])
def test_wood_that_is_sawn_stays_sawn(share):
    rig = sawn_to(share)
    rig.run(3)
    start, section = rig.time, math.pi / 4 * rig.head.row.diameter**2
    assert rig.head.row.through == pytest.approx(share, abs=0.01)
    assert rig.run(10, until=lambda: rig.head.carrying, saw=True)
    assert rig.time - start == pytest.approx(0.2 + (1 - share) * section / 0.038, abs=0.05)


@pytest.mark.parametrize(("share", "breaks"), [(0.2, False), (0.98, True)])
def test_a_tree_that_is_nearly_through_breaks_at_the_cut_when_it_is_pushed(share, breaks):
    rig = sawn_to(share)
    height = rig.head.row.at_saw
    rig.run(4, tilt_down=True)
    assert rig.tree.is_standing != breaks
    assert not breaks or (rig.tree.stump_height == pytest.approx(height, abs=0.02) and rig.seat.scores["trees"] == 1)

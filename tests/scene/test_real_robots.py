"""Every robot of example-robot-data in a world."""

import warnings

import numpy as np
import pytest

import worksite as ws
from robots import URDFS
from scenes import floor


@pytest.mark.parametrize("name", URDFS)
def test_it_holds_its_pose_without_gravity_and_lands_with_it(name):
    machine = ws.load_machine(URDFS[name])
    world = ws.World(gravity=(0, 0, 0))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)
        robot = world.add_machine(machine)
        start = robot.q
        world.step(20)
        assert robot.q == pytest.approx(start, abs=2e-3)
        world = floor()
        robot = world.add_machine(machine, floating=True, position=(0, 0, 1.6))
    before = world.energy().total
    world.step(100)
    assert world.energy().total <= before + 1e-6
    assert np.isfinite(robot.q).all()

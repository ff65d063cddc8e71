"""Seeded random controls, with a tree in the head."""

import numpy as np
import pytest

from rig import Rig

LEVERS = ("drive", "steer", "slew", "lift", "reach", "telescope", "level", "rotator", "feed")
CHANCES = {"tip_mode": 0.5, "saw": 0.3, "tilt_down": 0.7, "grip": 0.97}


@pytest.mark.parametrize("seed", range(4))
def test_nothing_is_lost_or_launched_whatever_the_driver_does(seed):
    random = np.random.default_rng(seed)
    places = [(x, y) for x, y in random.uniform(-15, 15, (30, 2)) if abs(y) > 2.5]
    others = [(x, y, dbh, 5 + 50 * dbh) for (x, y), dbh in zip(places, random.uniform(0.03, 0.4, 30), strict=False)]
    rig = Rig((7, 1, 0.25, 20), *others, bumps=0.1, slope=complex(*random.normal(0, 0.12, 2)))
    rig.fell()
    for _ in range(40):
        rig.hands.set(**{lever: random.uniform(-1, 1) for lever in LEVERS})
        rig.run(1.5, **{button: random.random() < chance for button, chance in CHANCES.items()})
        bodies = rig.engine.bodies.array[rig.engine.bodies.array["mass"] > 15]
        assert np.linalg.norm(bodies["velocity"], axis=1).max() < 20
        assert (bodies["centre"][:, 2] > rig.forest.terrain.height_at(*bodies["centre"][:, :2].T) - 0.2).all()
    assert rig.forest.mass_error() < 1e-12

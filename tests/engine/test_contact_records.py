"""The contacts that users read, while bodies fall asleep, wake and go."""

import pytest

from scenes import pile


def test_the_floor_carries_a_piles_weight_once_however_often_it_is_stepped():
    world, logs = pile(20, sleep=True)
    for taken in range(3):
        for _ in range(1500):
            world.step()
        carried = sum(each.force[2] * ((each.body_a in logs) - (each.body_b in logs)) for each in world.contacts())
        weight = 9.81 * sum(log.mass for log in logs)
        assert carried == pytest.approx(weight, rel=0.01)
        world.remove(logs.pop(taken))
        assert world.contacts()

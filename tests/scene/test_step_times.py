import numpy as np
import pytest

from worksite.scene.step_times import StepTimes


def test_steps_that_are_timed_singly_give_their_own_figures():
    seconds, times = np.random.default_rng(0).lognormal(-8, 1, 5000), StepTimes()
    for each in seconds:
        times.add(each)
    wanted = {"mean": seconds.mean(), "p99": np.percentile(seconds, 99), "max": seconds.max()}
    assert times.milliseconds() == pytest.approx({name: 1000 * time for name, time in wanted.items()}, rel=0.02)


@pytest.mark.parametrize("spread", [0.01, 1, 3])
def test_steps_that_are_timed_together_never_seem_quicker_than_they_were(spread):
    seconds, times = np.random.default_rng(1).lognormal(-9, spread, (2000, 5)), StepTimes()
    for call in seconds:
        times.add(call.sum(), len(call))
    for percent in (50, 90, 99):
        assert times.percentile(percent) > 0.995 * np.percentile(seconds, percent, method="lower")
    assert times.milliseconds()["mean"] == pytest.approx(1000 * seconds.mean())

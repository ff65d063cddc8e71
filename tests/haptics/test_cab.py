"""The simulated hand on the crane."""

import numpy as np
import pytest

from forwarder_cab_rig import ForwarderCab, site_with
from rig import job_on
from worksite.cab.handle import Handle, HandleOptions, _tip, setup_for
from worksite.forest.set_out import Batch, Pile
from worksite.forest.tract import load_tract
from worksite.haptics.devices.simulated import SimulatedHand
from worksite.haptics.servo import Servo


class Cab:
    failure = None

    def __init__(self, tmp_path, rate=False, job=None):
        (tmp_path / "s.csv").write_text("x,y,dbh_cm\n40,40,30\n60,40,30\n", encoding="utf-8")
        self.job = job or job_on(load_tract(tmp_path / "s.csv"), unattended=False)
        self.wanted, self.now = (0, 0, 0), 0.0
        self.machine, self.hand = self.job.site.seats[0].machine, SimulatedHand(lambda _: self.wanted)
        self.servo = Servo(self.hand, setup_for(HandleOptions("simulated", rate=rate), self.machine, 0.01))
        self.stiffness, self.is_rate = self.servo.stiffness, rate
        self.job.simulation.cab.handle = Handle(self, self.machine, 0.01, print)
        self.hold((0, 0, 0), 2)

    def exchange(self, news):
        self.servo.hear(news, self.now)
        for _ in range(10):
            self.servo.tick(self.now)
            self.now += 0.001
        return self.servo.feeling

    def hold(self, place, seconds):
        """Rows of the tip's place and the hand's force, over the last second."""
        self.wanted, rows = place, []
        for _ in range(round(100 * seconds)):
            self.job.ticker.tick()
            rows.append([*_tip(self.machine), *self.hand.force])
        return np.array(rows[-100:])


def test_the_tip_follows_the_hand_and_the_end_of_reach_is_a_still_wall(tmp_path):
    cab = Cab(tmp_path)
    start = np.array(_tip(cab.machine))
    rows = cab.hold((0.02, 0.03, 0.01), 14)
    assert rows[-1, :3] - start == pytest.approx(60 * np.array([0.02, 0.03, 0.01]), abs=0.15)
    assert np.abs(rows[:, 3:]).max() < 0.3
    rows = cab.hold((0, 0.16, 0), 30)
    assert rows[:, 4].max() < -3
    assert np.ptp(rows[:, 3:], axis=0).max() < 0.2


@pytest.mark.parametrize("rate", [False, True])
def test_the_ground_is_felt_under_the_head(tmp_path, rate):
    cab = Cab(tmp_path, rate)
    cab.hold((0, 0.03, 0), 4)
    rows = cab.hold((0, 0 if rate else 0.03, -0.07), 14)
    assert rows[:, 5].mean() > 3
    assert cab.machine.crane_pressure.z > 1000
    assert cab.machine.tipping_margin > 0.3
    assert np.ptp(rows[:, 5]) < 0.2


def test_the_button_works_the_jaws(tmp_path):
    cab = Cab(tmp_path)
    cab.hold((0, 0, 0, 1), 2)
    assert cab.machine.head.row.opening < 0.1


def test_a_forwarders_tip_goes_as_seen_from_the_turned_seat_and_the_button_opens_its_grapple(tmp_path):
    cab = Cab(tmp_path, job=ForwarderCab(site_with([Pile(30j, 1, Batch(1))])))
    start = cab.machine.tip.position
    cab.hold((0.02, 0.03, 0.01), 14)  # to the right, away and up. The machine faces +x, and its driver −x.
    assert list(cab.machine.tip.position - start) == pytest.approx([-1.8, 1.2, 0.6], abs=0.2)
    cab.hold((0.02, 0.03, 0.01, 1), 3)
    assert cab.machine.grapple.opening > 0.95

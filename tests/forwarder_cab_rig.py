"""A forwarder among piles of logs, driven through its seat by someone who only follows the hints."""

from dataclasses import replace

import worksite as ws
from cab_rig import Cab
from rig import tract_of
from worksite.app.harvest_inputs import Work
from worksite.app.setting_out import set_out
from worksite.app.shift import Shift
from worksite.app.site_simulation import SiteSimulation
from worksite.machines.source import VehicleSource
from worksite.scene.simulation import Run

GROVE = [(50 + 4 * (k % 6), 25 + 4 * (k // 6), 0.28 if k % 2 else 0.17, 22 if k % 2 else 17) for k in range(84)]
LEVERS = {
    "drive": {"drive": 1},
    "steer_left": {"drive": 1, "steer": 1},
    "steer_right": {"drive": 1, "steer": -1},
    "reverse": {"drive": -1},
    "reverse_left": {"drive": -1, "steer": 1},
    "reverse_right": {"drive": -1, "steer": -1},
    "open": {"grapple": 1},
    "let_go": {"grapple": 1},
    "open_rising": {"grapple": 1, "lift": 1},
    "close_rising": {"grapple": -1, "lift": 1},
    "narrow": {"grapple": -1},
    "heavy": {"reach": -1, "lift": 0.4},
    "stuck": {"grapple": 1},
    "regrip": {"lift": -1},
    "squeeze": {"grapple": -1},
    "close": {"grapple": -1},
    "raise": {"lift": 1},
    "lift": {"lift": 1},
    "lower": {"lift": -1},
    "put_down": {"lift": -1},
    "slew_left": {"slew": 1},
    "slew_right": {"slew": -1},
    "reach": {"reach": 1},
    "pull_in": {"reach": -1},
    "turn_left": {"rotator": 1},
    "turn_right": {"rotator": -1},
}
PACES, GENTLY = {"drive": 0.8, "steer": 0.8, "grapple": 0.8, "rotator": 0.5}, 0.35


def site_with(
    piles=(), load=(), landing=-30 + 0j, start=(0j, 1 + 0j), machine="forwarder", trees=(), avoid=None, **ground
):
    tract = tract_of(*GROVE, *trees, **ground)
    work = Work.on(replace(tract, layout=replace(tract.layout, start=start, landing=landing, avoid=avoid)))
    return ws.Site.of(work._replace(origin=set_out(work.origin, VehicleSource.load(machine), piles, load)))


class ForwarderCab(Cab):
    def __init__(self, site):
        self.site, self.seat, self.forest = site, site.seats[0], site.forest
        self.machine, self.simulation = self.seat.machine, SiteSimulation(site, Shift(site, False))
        self.run = self.ticker = Run(self.simulation)
        self.steps = []
        self.simulation.capture()

    def follow_hints(self, until, seconds=300):
        """One move at a time, slowly when it is told to, and reading the hint only every 0.3 s."""
        for _ in range(round(seconds / 0.3)):
            status = self.status
            advice, pace = status.get("advice", ""), GENTLY if status.get("gently") else 1
            self.steps += [advice] * (self.steps[-1:] != [advice])
            self.send(levers={name: pace * PACES.get(name, 0.35) * way for name, way in LEVERS.get(advice, {}).items()})
            if advice.startswith("seat"):
                self.send(press="seat")
            if self.go(0.3, until):
                self.send(levers={})
                return True
        return False

"""A forwarder worked by simple rules through its seat, with none of the automatic operator's code."""

import cmath
import math

import numpy as np

from worksite.forest.plane import facing, flat
from worksite.geometry.vectors import Vec3
from worksite.site.timber_places import BUNK, FOREST

_WHEELBASE = 5.4  # m
_HIGH = 4.9  # m over the machine's ground, at which a log clears the stakes


class Hand:
    """Places are local. Each task is a generator, which sets `controls` and yields twenty times a second."""

    def __init__(self, seat):
        self.seat, self.site, self.machine = seat, seat.site, seat.machine
        self.controls = dict(seat.machine.neutral)

    def do(self, *tasks):
        for task in tasks:
            for _ in task:
                self.seat.set_controls(**self.controls)
                self.site.step(5)
        return self

    def hold(self, seconds, **controls):
        self.controls = self.machine.neutral | controls
        yield from range(round(20 * seconds))
        self.controls = dict(self.machine.neutral)

    def move(self, place, height, along=None, pace=0.5, until=lambda: False):
        """The grapple, over a place and at a height, with its logs along a direction."""
        machine = self.machine
        for _ in range(20 * 20):
            base, at = flat(machine.pillar.position), machine.tool_body.position
            arm, wanted = flat(machine.tip.position) - base, place - base
            behind = -facing(machine.rear)
            aside = (cmath.phase(wanted / behind) - cmath.phase(arm / behind)) * abs(arm)
            turn = 0.0 if along is None else cmath.phase((along / facing(machine.tool_body)) ** 2) / 2
            errors = {"slew": aside, "reach": abs(wanted) - abs(arm), "lift": height - at.z, "rotator": 3 * turn}
            if until() or (max(map(abs, errors.values())) < 0.08 and math.hypot(*machine.tool_body.velocity) < 0.15):
                break
            self.controls = machine.neutral | {name: float(np.clip(0.5 * k, -pace, pace)) for name, k in errors.items()}
            yield
        self.controls = dict(machine.neutral)

    @property
    def high(self):
        return self.machine.rear.position.z + _HIGH

    @property
    def bunk(self):
        return flat(self.machine.rear.position + self.machine.rear.rotation @ Vec3(-3.75, 0.0, 0.0))

    def rise(self):
        yield from self.move(flat(self.machine.tip.position), self.high)

    def lower(self, place, along):
        """Until something bears it."""
        grapple = self.machine.grapple.row
        weight, held = grapple.weight * 9.81, self.machine.grapple.held
        yield from self.move(
            place, -50.0, along, 0.2, lambda: grapple.force.z + weight > (0.5 * weight if held else 2500)
        )

    def open_to(self, gap, **controls):
        for _ in range(60):
            if self.machine.grapple.row.gap < gap:
                yield from self.hold(0.05, grapple=0.8, **controls)

    def take(self, place, along, gap=1.7):
        yield from self.rise()
        yield from self.move(place, self.high, along)
        yield from self.open_to(gap)
        yield from self.lower(place, along)
        yield from self.hold(1, grapple=-1)
        yield from self.hold(2, grapple=-1, lift=0.03)
        yield from self.rise()

    def put(self, place, along, gently=True, gap=1.4):
        yield from self.move(place, self.high, along)
        if gently:
            yield from self.hold(1)
            yield from self.lower(place, along)
        yield from self.open_to(gap, lift=0.05)
        yield from self.rise()
        yield from self.hold(2, grapple=-1)

    def load(self, place, along, gently=True):
        yield from self.take(place, along)
        yield from self.put(self.bunk, facing(self.machine.rear), gently, 1.0)

    def unload(self, place, gently=True):
        along, found = facing(self.machine.rear), self.site.whereabouts()
        aside = ((found.logs.places[found.places == BUNK] - self.bunk) / along).imag
        yield from self.take(self.bunk + 1j * along * float(np.clip(aside.max() - 0.4, -0.55, 0.55)), along, 1.3)
        yield from self.put(place, 1j * along, gently)

    def drive(self, *points, speed=1.0):
        """Forwards, through each."""
        for point in points:
            for _ in range(20 * 60):
                ahead = (point - flat(self.machine.front.position)) / facing(self.machine.rear)
                if ahead.real < 0.3 and abs(ahead) < 3:
                    break
                steer = 5 * (_WHEELBASE * 2 * ahead.imag / max(abs(ahead), 7) ** 2 - self.machine.steering.q)
                self.controls = self.machine.neutral | {"drive": speed, "steer": float(np.clip(steer, -1, 1))}
                yield
        yield from self.hold(2)

    def lying(self, place=FOREST):
        """The middle and direction of the logs that lie there."""
        found = self.site.whereabouts()
        logs = found.logs.only(found.places == place)
        return complex(logs.places.mean()), complex(logs.headings[0])

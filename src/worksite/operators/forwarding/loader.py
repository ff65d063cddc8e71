"""Working the grapple loader's levers: flying to a place, taking a bundle, and putting it down."""

import math
from functools import partial

import numpy as np
from numpy.typing import NDArray

from worksite.forest.plane import Points, direction_of, facing, flat
from worksite.forest.tally import Logs
from worksite.geometry.vectors import clamp, norm
from worksite.machines.vehicle import Vehicle
from worksite.operators.forwarding.bundle import TONG_ROOM, bundle_of, held_logs
from worksite.operators.forwarding.bunk_view import BunkView
from worksite.operators.forwarding.flight import CLEARANCE, GAP_LEEWAY, ONTO_PILE, Flight, Leeway, Target, slew_zero
from worksite.operators.forwarding.grabs import Plan
from worksite.operators.hands import TICK, Hands, Patience, Task, ticks, wait
from worksite.operators.tip_control import TipControl

_BOLDNESS, _SPARE = 1.2, 0.5  # as in `Aiming`. A grapple may bump into logs, as a head must not into a tree.
_BRISK, _CAREFUL = 1.5, 0.5  # times the pace of a crane that carries a harvester's head; and of that, among trees
_FIRM_TOUCH, _SHOVE, _TOUCH = 12000.0, 5000.0, 1500.0  # N on the grapple: upwards, sideways, and when it is down
_LEANING = 0.4  # of the crane's lifting moment, with which it presses down at most
_GIVE, _MOST_GIVE = 2e-5, 0.2  # lever for each newton beyond those, and at most
_PRESSING, _RISING, _GENTLY, _SQUEEZING = 0.12, 0.15, 0.45, 0.8  # of full lever
_SQUARING, _MOST_SQUARING = 1.0, 0.25  # lever for each radian that it leans, and at most
_GAP_GAIN, _GAP_SLACK = 2.0, 0.03  # lever for each metre, and m
_SHUT_SPEED, _LOOSE = 0.15, 0.6  # rad/s of a tong that has stopped; and the share of its force, below which it squeezes
_RIDING = 0.1  # m above its height, at which the points are on top of a log
_PINCHING, _EASINGS = 0.4, 2  # m between the points, and tries
_JAMMED, _SHEDDING = 0.6, 0.08  # m between the points; and m that it rises to shed the row between them
_INSECURE = 0.85  # of a tong's length: a gap at which a bundle is too loosely held to be carried
_LIFT_OFF, _HEADWAY, _GETTING_ON = 0.45, 0.05, 0.4  # m: at which it sees what it has; of a lift; and of a move
_LANDED, _NEARLY = 1.5, 2.5  # leeways that will do: once it is down on something, and after much fiddling
_MOVED, _BARRED, _FAILURES = 0.7, 1.3, 3  # m of the machine; m round a place; and grabs there, until it drives on
_LONGEST_MOVE, _JAW_TIME, _FIDDLING, _PATIENCE, _STARTING, _LANDING_TIME = 30.0, 4.0, 2.0, 1.0, 0.5, 0.2  # s


class Loader(TipControl):
    def __init__(self, machine: Vehicle, hands: Hands) -> None:
        super().__init__(machine, machine.forest, hands)
        self._aiming.boldness, self._aiming.spare = _BOLDNESS, _SPARE
        self._aiming.urgency = {}  # A log is long, so its heading matters as much as its place.
        self._grapple, self._length = machine.grapple, math.hypot(*machine.grapple.figures.point)
        self._tong = machine.joint(machine.grapple.figures.tongs[0])
        self._plan: Plan | None = None  # of the latest grab
        self._failures: list[tuple[complex, complex]] = []  # from where, and at which place

    @property
    def forward(self) -> complex:
        return slew_zero(self._machine)

    @property
    def height(self) -> float:
        return self._machine.tool_body.position.z

    def fly(self, target: Target) -> Task[bool]:
        """Returns whether it came near enough, or down onto something there."""
        hands, row, engine, slow = self._hands, self._grapple.row, self._forest.engine, self._hands.skill.reaction_time
        yield  # Choosing the place, looking at the trees, and finding a way among them are each a tick's work.
        flight, aim = Flight(self._machine, target, bundle_of(self._machine)), None
        yield
        moving, fiddling, floating = map(Patience, (_PATIENCE + 4 * slow, _FIDDLING + 8 * slow, _LANDING_TIME))
        hung, last = Patience(_FIDDLING + 8 * slow), self._machine.tool_body.position
        hands.held_until, clear = 0.0, self.height + _LIFT_OFF  # Until then it stays open, over what it has let go.
        for _ in ticks(_LONGEST_MOVE):
            if aim is None or engine.steps * engine.dt >= hands.held_until:
                aim = flight.aim()
            clear = -math.inf if self.height > clear or abs(self.head - target.place) < TONG_ROOM else clear
            self._work_tongs(max(target.gap, row.gap) if target.gap is not None and self.height < clear else target.gap)
            self.aim(aim[0], aim[1], self._pace * (_CAREFUL if flight.is_tight else 1.0), aim[2])
            miss, is_landed = flight.miss if flight.may_end else _NEARLY, not floating.tick(row.force.z < _TOUCH)
            if (miss <= 1 and self.height < target.height + target.leeway.above) or (is_landed and miss <= _LANDED):
                return True
            has_come = norm((here := self._machine.tool_body.position) - last) > _GETTING_ON
            last, is_free = here if has_come else last, hung.tick(has_come) and moving.tick(not self.is_stalled())
            if not (is_free and fiddling.tick(miss >= _NEARLY)):
                return miss < _NEARLY
            yield
        return False

    def take(self, plan: Plan, over: float, leeway: Leeway) -> Task[Logs]:
        """Returns what has come along, a little way up."""
        height, self._plan = self._height_for(plan.level, plan.gap), plan
        if has_come := (yield from self.fly(Target(plan.place, height, plan.heading, over, leeway, plan.gap))):
            self._hands.rest_crane()
            yield from wait(self._hands.skill.reaction_time, lambda: self._press_to(height))
            yield from self._close(plan.level + self._length)
            yield from self._lift_off()
        if not (has_come and self._grapple.held):
            self._failures += [(self.base, plan.place)] * (1 if has_come else _FAILURES)
        self._hands.rest_crane()
        return held_logs(self._machine)

    def is_barred(self, places: Points) -> NDArray[np.bool_]:
        """Since the machine last moved, the grapple has failed to get there, or has kept coming up empty."""
        self._failures = [(base, place) for base, place in self._failures if abs(base - self.base) < _MOVED]
        failures = (np.abs(places[:, None] - [place for _, place in self._failures]) < _BARRED).sum(axis=1)
        return np.asarray(failures >= _FAILURES)

    def take_more(self, plan: Plan, top: float, over: float) -> Task[Logs]:
        """Set the bundle down on a pile whose `top` is given, open round both, and close again."""
        hands, gap, self._plan = self._hands, plan.gap, plan
        if (yield from self.fly(Target(plan.place, top + self._length, plan.heading, over, ONTO_PILE))):
            hands.rest_crane()
            yield from hands.react()
            for _ in ticks(_JAW_TIME):
                self._work_tongs(gap)
                if self._grapple.row.gap > gap - GAP_LEEWAY:
                    break
                yield
            hands.set(grapple=0.0)
            height = self._height_for(plan.level, gap)
            yield from wait(1.5 * _PATIENCE, lambda: self._press_to(height, 2.0) or self.height < height + _RIDING)
            yield from self._close(plan.level + self._length)
            yield from self._lift_off()
        hands.rest_crane()
        return held_logs(self._machine)

    def strew(self, way: complex) -> Task[None]:
        """Open slowly while moving sideways, so that the logs fall one after another and lie apart."""
        hands, outward = self._hands, direction_of(self.head - self.base)
        along = way / outward * _GENTLY
        hands.set(grapple=_GENTLY)
        yield from wait(_JAW_TIME, lambda: self._grapple.row.gap > -_GAP_SLACK)
        hands.set(slew=along.imag, reach=along.real, lift=0.0, rotator=0.0, grapple=_GENTLY / 3)
        yield from wait(_JAW_TIME, lambda: not self._grapple.held)
        yield from self.let_go()

    def lower(self) -> Task[None]:
        """Until it touches."""
        self._hands.rest_crane()
        self._hands.set(lift=-self._pace / 2)
        yield from wait(2 * _JAW_TIME, lambda: self._grapple.row.force.z > _TOUCH)
        self._hands.rest_crane()

    def let_go(self) -> Task[None]:
        """Open until the bundle is out, and begin to rise."""
        hands, row = self._hands, self._grapple.row
        gap = min(2 * bundle_of(self._machine).half_width + TONG_ROOM, self._length)
        hands.rest_crane()
        yield from hands.react()
        hands.set(grapple=1.0)
        yield from wait(_JAW_TIME, lambda: row.gap > 0.0)
        hands.set(lift=hands.skill.crane_pace / 2)
        yield from wait(_JAW_TIME, lambda: row.gap > gap and not self._grapple.held)
        hands.set(grapple=0.0)
        hands.rest_crane()

    def keep_stowed(self, height: float) -> bool:
        """For one tick while it drives: hold the grapple over the bunk. Returns whether it is there."""
        figures, view = self._machine.bunk.figures, BunkView(self._machine)
        x, y, z = view.world_point(figures.middle, 0.0, height).tolist()
        self._hands.set(grapple=0.0)
        if abs(self.head - complex(x, y)) > figures.width / 4 or abs(self.height - z) > CLEARANCE:
            return self.aim(complex(x, y), z) < 1.0
        self._hands.rest_crane()
        return True

    @property
    def _pace(self) -> float:
        return min(_BRISK * self._hands.skill.crane_pace, 1.0)

    @property
    def _firm_touch(self) -> float:
        """N. Far out, less would lift the wheels."""
        return min(_FIRM_TOUCH, _LEANING * self._machine.dimensions.lift_moment / abs(self.head - self.base))

    def _height_for(self, level: float, gap: float) -> float:
        return level + math.sqrt(max(self._length**2 - (gap / 2 - abs(self._tong.origin.y)) ** 2, 0.0))

    def _press_to(self, height: float, haste: float = 1.0) -> bool:
        """For one tick, by feel: work the points down between the logs. It is never done."""
        is_free = self.height > height and self._grapple.row.force.z < self._firm_touch
        along = self._squaring() / direction_of(self.head - self.base)
        lift = -_PRESSING * haste if is_free else self._yielding(0j, 0.0)[1]
        self._hands.set(lift=lift, reach=along.real, slew=along.imag)
        return False

    def _squaring(self) -> complex:
        """A grapple that stands on its points topples under the boom, unless the tip is kept square over the logs."""
        if self._grapple.row.force.z < _TOUCH or not self._plan:
            return 0j
        body = self._machine.tool_body
        lean = self._plan.rise - body.rotation.z.x * (facing(body) / self._plan.heading).real
        return -self._plan.heading * clamp(_SQUARING * lean, -_MOST_SQUARING, _MOST_SQUARING)

    def _close(self, height: float) -> Task[None]:
        """Where the points only pinch a row of logs, they are eased, and pressed under it or drawn up over it."""
        yield from self._squeeze(height)
        for _ in range(_EASINGS):
            if self._grapple.row.gap > _PINCHING and self.height > height + _RIDING:
                self._hands.set(grapple=_GENTLY)
                yield from wait(self._hands.skill.reaction_time, partial(self._press_to, height, 2.0))
                yield from self._squeeze(height)
            elif self._grapple.row.gap > _JAMMED:
                height = self.height + _SHEDDING
                yield from self._shed(height)

    def _shed(self, height: float) -> Task[None]:
        self._hands.set(grapple=_GENTLY, lift=_RISING)
        yield from wait(self._hands.skill.reaction_time)
        self._hands.set(grapple=-1.0)
        yield from wait(_PATIENCE, lambda: self.height > height)
        yield from self._squeeze(height)

    def _squeeze(self, height: float) -> Task[None]:
        """Gently for as long as the points ride on top of something."""
        hands, stopped = self._hands, Patience(4 * TICK)
        for tick in ticks(_JAW_TIME):
            self._press_to(height)
            hands.set(grapple=-_GENTLY if self.height > height + _RIDING and tick < len(ticks(_JAW_TIME / 3)) else -1.0)
            if self._grapple.row.gap < 0 or not stopped.tick(
                self._tong.qd < -_SHUT_SPEED or tick < len(ticks(_STARTING))
            ):
                break
            yield

    def _lift_off(self) -> Task[None]:
        """It lets go of what will not come, such as a stump."""
        hands, top, patience = self._hands, self.height + _LIFT_OFF, Patience(_PATIENCE)
        hands.set(lift=self._pace, reach=0.0, slew=0.0)
        while self.height < top:
            self._work_tongs(None)
            if not patience.closing(top - self.height, _HEADWAY):
                yield from self.let_go()
                return
            yield
        hands.set(lift=0.0)
        yield from wait(_PATIENCE, lambda: self._grapple.row.gap < TONG_ROOM or self._tong.qd > -_SHUT_SPEED)
        if self._grapple.row.gap > _INSECURE * self._length:
            yield from self.let_go()

    def _work_tongs(self, gap: float | None) -> None:
        if gap is None:
            is_loose = self._tong.effort > -_LOOSE * self._tong.pull and self._tong.q > self._tong.lower + _GAP_SLACK
            self._hands.set(grapple=-_SQUEEZING * is_loose)
        else:
            short = gap - self._grapple.row.gap
            self._hands.set(grapple=round(clamp(_GAP_GAIN * short, -1.0, 1.0), 1) * (abs(short) > _GAP_SLACK))

    def _yielding(self, along: complex, lift: float) -> tuple[complex, float]:
        force = self._grapple.row.force
        if abs(sideways := flat(force)) > _SHOVE:
            away = direction_of(sideways)
            along += away * max(min(_GIVE * (abs(sideways) - _SHOVE), _MOST_GIVE) - (along / away).real, 0.0)
        if (excess := max(force.z, self._machine.crane_pressure.z - _FIRM_TOUCH) - self._firm_touch) > 0:
            lift = max(lift, min(_GIVE * excess, self._hands.skill.crane_pace))
        return along, lift

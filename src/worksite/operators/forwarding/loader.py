"""Working the grapple loader: flying to a pile, taking a bundle, carrying it over the stakes, and putting it down."""

import cmath
import math
from typing import NamedTuple

import numpy as np

from worksite.forest.plane import Points, direction_of, facing, flat
from worksite.forest.tally import Logs
from worksite.geometry.vectors import Array, clamp
from worksite.machines.vehicle import Vehicle
from worksite.operators.forwarding.bunk_view import BunkView
from worksite.operators.forwarding.grabs import Plan
from worksite.operators.forwarding.swings import Swing, trees_near
from worksite.operators.hands import TICK, Hands, Patience, Task, ticks, wait
from worksite.operators.tip_control import TipControl

_BOLDNESS = 1.2  # as in `Aiming`. A grapple may bump into logs, as a head must not into a tree.
_CAREFUL = 0.5  # of its pace, among trees
_BRISK = 1.5  # times the pace of a crane that carries a harvester's head
_EAGER, _RIDING = 0.1, 0.1  # m below its height at which it aims; and above, at which the points are on a log
_PRESSING, _LANDING_TIME = 0.12, 0.2  # of full lever, and s
_CLEARANCE, _LEAST_CLEARANCE = 0.45, 0.05  # m over the stakes: that it makes for, and at which it dares to cross
_HOVER, _GLIDE = 0.35, 0.9  # m over the piles; and m of height for each metre that is still to go
_TONG_ROOM = 0.25  # m from a point to the back of its tong
_PATH = np.linspace(0.0, 1.0, 7)
_FIRM_TOUCH, _SHOVE = 12000.0, 5000.0  # N: upwards on the grapple, and sideways
_LEANING = 0.4  # of the crane's lifting moment, with which it presses down at most
_GIVE = 2e-5  # lever for each newton beyond those
_TOUCH, _BORNE = 2000.0, 0.25  # N on an empty grapple, and the share of a bundle's weight, at which it is down
_GAP_GAIN, _GAP_SLACK = 2.0, 0.03  # lever for each metre, and m
_SHUT_SPEED, _LOOSE = 0.15, 0.6  # rad/s of a tong that has stopped; and the share of its force, below which it squeezes
_LONGEST_MOVE, _JAW_TIME, _PATIENCE = 30.0, 4.0, 1.0  # s
_LIFT_OFF = 0.45  # m, at which it sees what has come along
_PINCHING, _EASINGS = 0.4, 2  # m between the points
_INSECURE = 0.85  # of a tong's length: a gap at which a bundle is too loosely held to be carried
_STREWING = 0.45  # of full lever
_NEARLY, _FIDDLING = 2.5, 2.0  # leeways; and s, after which that will do
_HEADWAY = 0.05  # m


class Leeway(NamedTuple):
    """How near is near enough."""

    aside: float  # m across the logs
    along: float
    above: float
    askew: float  # rad


ON_PILE, INTO_BUNK, OUT_OF_BUNK = (
    Leeway(0.1, 0.3, 0.15, 0.14),
    Leeway(0.25, 0.22, 0.2, 0.06),
    Leeway(0.13, 0.17, 0.15, 0.14),
)
ASIDE, ONTO_PILE = Leeway(0.3, 0.5, 0.2, 0.2), Leeway(0.13, 0.3, 0.2, 0.14)
ON_STACK, ROUGHLY = Leeway(0.4, 0.12, 0.12, 0.08), Leeway(0.5, 0.6, 0.4, 0.3)


class Target(NamedTuple):
    place: complex
    height: float  # m: z of the grapple's frame
    heading: complex  # either way
    over: float  # m: z of what lies on the way there
    leeway: Leeway
    gap: float | None = None  # m between the points, or None to keep hold


class Bundle(NamedTuple):
    """What is in the grapple, from its frame."""

    front: float  # m along it to the furthest end,
    back: float  # and to the other, negative
    ends: tuple[float, float]  # m: the means of its logs' ends, the same two ways
    middle: float  # m to the point that hangs under the boom's tip
    skew: complex  # its mean direction, seen from above
    half_width: float  # m
    depth: float  # m down to its underside, in the middle


class Loader(TipControl):
    def __init__(self, machine: Vehicle, hands: Hands) -> None:
        super().__init__(machine, machine.forest, hands)
        self._aiming.urgency = {}  # A log is long, so its heading matters as much as its place.
        self._swing: Swing | None = None
        self._is_tight, self._way = False, 1  # among trees; and −1 if it ends the other way round
        self._aiming.boldness = _BOLDNESS
        self._grapple, self._sinking_from, self._is_on_headboard = machine.grapple, -math.inf, False
        self._tong, self._length = (
            machine.joint(machine.grapple.figures.tongs[0]),
            math.hypot(*self._grapple.figures.point),
        )

    @property
    def forward(self) -> complex:
        return facing(self._machine.pillar) / cmath.rect(1.0, self._machine.joint(self._machine.spec.crane.slew).q)

    @property
    def height(self) -> float:
        return self._machine.tool_body.position.z

    def held(self) -> Logs:
        logs = self._forest.tally.logs()
        return logs.only(np.isin(logs.numbers, self._grapple.held))

    def bundle(self) -> Bundle:
        logs, body = self.held(), self._machine.tool_body
        if not len(logs.numbers):
            return Bundle(0.0, 0.0, (0.0, 0.0), 0.0, 1, 0.0, self._grapple.row.depth)
        ends = (self._ends() - body.position) @ np.array(body.rotation)
        middles = (logs.middles - body.position) @ np.array(body.rotation)
        middle = float(middles[:, 0] @ logs.masses / (logs.masses.sum() + self._machine.dimensions.tool_mass))
        skew = cmath.sqrt(direction_of(complex(((logs.headings / facing(body)) ** 2) @ logs.masses)))
        half_width, depth = np.abs(ends[:, 1]).max() + logs.radii.max(), (logs.radii - middles[:, 2]).max()
        back, front = np.sort(ends[:, 0].reshape(-1, 2)).mean(axis=0).tolist()
        return Bundle(ends[:, 0].max(), ends[:, 0].min(), (front, back), middle, skew, half_width, depth)

    def way_round(self, place: complex, heading: complex) -> complex:
        """The heading or its opposite: whichever needs less of the rotator, once the crane has slewed to a place."""
        slewed = facing(self._machine.hanger) * direction_of((place - self.base) / (self.head - self.base))
        return heading if (heading / slewed).real >= 0 else -heading

    def fly(self, target: Target) -> Task[bool]:
        """Returns whether it came near enough, or down onto something there."""
        hands, row, engine = self._hands, self._grapple.row, self._forest.engine
        target, course = target._replace(heading=self.way_round(target.place, target.heading)), None
        bundle = self.bundle() if target.gap is None else None
        half_length = max(bundle.front, -bundle.back) if bundle else 0.0
        self._is_tight, self._way = False, 1
        has_trees = len(trees_near(self._machine, half_length)) > 0
        self._swing = (
            Swing(self._machine, self.forward, half_length, target.place, target.heading) if has_trees else None
        )
        fiddling = Patience(_FIDDLING + 8 * hands.skill.reaction_time)
        patience, floating = Patience(_PATIENCE + 4 * hands.skill.reaction_time), Patience(_LANDING_TIME)
        mass, rising = float(self.held().masses.sum()) * (target.gap is None), self._machine.tool_body.velocity.z
        hands.held_until, clear, self._is_on_headboard = 0.0, self.height + _LIFT_OFF, False
        for _ in ticks(_LONGEST_MOVE):
            if course is None or engine.steps * engine.dt >= hands.held_until:
                course = self._course(target)
            clear = -math.inf if self.height > clear or abs(self.head - target.place) < _TONG_ROOM else clear
            self._work_tongs(max(target.gap, row.gap) if target.gap is not None and self.height < clear else target.gap)
            self.aim(course[0], course[1], self._pace * (_CAREFUL if self._is_tight else 1.0), course[2])
            before, rising = rising, self._machine.tool_body.velocity.z
            hanging = mass * (engine.skeleton.gravity.z - (rising - before) / TICK)
            is_landed = not floating.tick(row.force.z < (_BORNE * hanging if mass else _TOUCH))
            miss = self._miss(target) + 2 * self._is_on_headboard
            if (miss <= 1 and self.height < target.height + target.leeway.above) or (is_landed and miss <= 1.5):
                return True
            if not (patience.tick(not self.is_stalled()) and fiddling.tick(miss > _NEARLY)):
                return miss <= _NEARLY
            yield
        return False

    def take(self, plan: Plan, over: float, leeway: Leeway) -> Task[Logs]:
        """Returns what has come along, a little way up."""
        height = self._height_for(plan.level, plan.gap)
        if (yield from self.fly(Target(plan.place, height, plan.heading, over, leeway, plan.gap))):
            self._hands.rest_crane()
            yield from wait(self._hands.skill.reaction_time, lambda: self._press_to(height))
            yield from self._close(plan.level + self._length)
            yield from self._lift_off()
        self._hands.rest_crane()
        return self.held()

    def take_more(self, plan: Plan, top: float, over: float) -> Task[Logs]:
        """Set the bundle down on a pile whose `top` is given, open round both, and close again."""
        hands, gap = self._hands, plan.gap
        if (yield from self.fly(Target(plan.place, top + self._length, plan.heading, over, ONTO_PILE))):
            hands.rest_crane()
            yield from hands.react()
            for _ in ticks(_JAW_TIME):
                self._work_tongs(gap)
                if self._grapple.row.gap > gap - 4 * _GAP_SLACK:
                    break
                yield
            hands.set(grapple=0.0)
            height = self._height_for(plan.level, gap)
            yield from wait(1.5 * _PATIENCE, lambda: self._press_to(height, 2.0) or self.height < height + _RIDING)
            yield from self._close(plan.level + self._length)
            yield from self._lift_off()
        hands.rest_crane()
        return self.held()

    def strew(self, way: complex) -> Task[None]:
        """Open slowly while moving sideways, so that the logs fall one after another and lie apart."""
        hands, outward = self._hands, direction_of(self.head - self.base)
        along = way / outward * _STREWING
        hands.set(grapple=_STREWING)
        yield from wait(_JAW_TIME, lambda: self._grapple.row.gap > -_GAP_SLACK)
        hands.set(slew=along.imag, reach=along.real, lift=0.0, rotator=0.0, grapple=_STREWING / 3)
        yield from wait(_JAW_TIME, lambda: not self._grapple.held)
        yield from self.let_go()

    def let_go(self) -> Task[None]:
        """Open until the bundle is out, and begin to rise."""
        hands, row = self._hands, self._grapple.row
        gap = min(2 * self.bundle().half_width + _TONG_ROOM, self._length)
        hands.rest_crane()
        yield from hands.react()
        hands.set(grapple=1.0)
        yield from wait(_JAW_TIME, lambda: row.gap > 0.0)
        hands.set(lift=hands.skill.crane_pace / 2)
        yield from wait(_JAW_TIME, lambda: row.gap > gap)
        hands.set(grapple=0.0)
        hands.rest_crane()

    def keep_stowed(self, height: float) -> bool:
        """For one tick while it drives: hold the grapple over the bunk. Returns whether it is there."""
        figures, view = self._machine.bunk.figures, BunkView(self._machine)
        x, y, z = view.world_point(figures.middle, 0.0, height).tolist()
        self._hands.set(grapple=0.0)
        if abs(self.head - complex(x, y)) > figures.width / 4 or abs(self.height - z) > _CLEARANCE:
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
        self._hands.set(lift=-_PRESSING * haste if is_free else self._yielding(0j, 0.0)[1])
        return False

    def _close(self, height: float) -> Task[None]:
        """Where the points only pinch a row of logs, they are eased and pressed deeper."""
        yield from self._squeeze(height)
        for _ in range(_EASINGS):
            if self._grapple.row.gap > _PINCHING and self.height > height + _RIDING:
                self._hands.set(grapple=0.5)
                yield from wait(self._hands.skill.reaction_time, lambda: self._press_to(height, 2.0))
                yield from self._squeeze(height)

    def _squeeze(self, height: float) -> Task[None]:
        """Gently for as long as the points ride on top of something."""
        hands, stopped = self._hands, Patience(4 * TICK)
        for tick in ticks(_JAW_TIME):
            self._press_to(height)
            hands.set(grapple=-0.5 if self.height > height + _RIDING and tick < len(ticks(_JAW_TIME / 3)) else -1.0)
            if self._grapple.row.gap < 0 or not stopped.tick(self._tong.qd < -_SHUT_SPEED or tick < len(ticks(0.5))):
                break
            yield

    def _lift_off(self) -> Task[None]:
        """It lets go of what will not come, such as a stump."""
        hands, top, patience = self._hands, self.height + _LIFT_OFF, Patience(_PATIENCE)
        hands.set(lift=self._pace)
        while self.height < top:
            self._work_tongs(None)
            if not patience.closing(top - self.height, _HEADWAY):
                yield from self.let_go()
                return
            yield
        hands.set(lift=0.0)
        yield from wait(_PATIENCE, lambda: self._grapple.row.gap < _TONG_ROOM or self._tong.qd > -_SHUT_SPEED)
        if self._grapple.row.gap > _INSECURE * self._length:
            yield from self.let_go()

    def _work_tongs(self, gap: float | None) -> None:
        if gap is None:
            is_loose = self._tong.effort > -_LOOSE * self._tong.pull and self._tong.q > self._tong.lower + _GAP_SLACK
            self._hands.set(grapple=-0.8 * is_loose)
        else:
            short = gap - self._grapple.row.gap
            self._hands.set(grapple=round(clamp(_GAP_GAIN * short, -1.0, 1.0), 1) * (abs(short) > _GAP_SLACK))

    def _miss(self, target: Target) -> float:
        """Seen from above, in leeways."""
        off, leeway = (flat(self._machine.tip.position) - target.place) / target.heading, target.leeway
        if target.gap is not None:
            off = (self.head - target.place) / target.heading
        twist = abs(cmath.phase((target.heading / facing(self._machine.hanger)) ** 2)) / 2
        is_open = target.gap is None or abs(self._grapple.row.gap - target.gap) < 4 * _GAP_SLACK
        return max(
            abs(off.imag) / leeway.aside, abs(off.real) / leeway.along, twist / leeway.askew, 1.5 * (not is_open)
        )

    def _ends(self) -> Array:
        """Of the undersides of the logs that it holds."""
        logs = [self._forest.stem(number) for number in self._grapple.held]
        ends = [log.body.position + log.axis * end for log in logs for end in (log.butt, log.row.top)]
        return np.array(ends).reshape(-1, 3)

    def _outline(self) -> Array:
        body, row = self._machine.tool_body, self._grapple.row
        half = max(row.gap / 2, 0.0) + _TONG_ROOM
        tongs = (
            np.array(body.position)
            + np.array([[0.0, half, -row.depth], [0.0, -half, -row.depth]]) @ np.array(body.rotation).T
        )
        return np.concatenate([tongs, self._ends() - (0.0, 0.0, _TONG_ROOM / 2)])

    def _course(self, target: Target) -> tuple[complex, float, complex]:
        """The place, height and heading to make for now: up before across, and across before down."""
        view, outline, here = BunkView(self._machine), self._outline(), flat(self._machine.tip.position)
        local, arm = view.local_points(outline), here - self.base
        turn, spots = self._turn(arm, target.place - self.base), local[:, 0] + 1j * local[:, 1]
        place, heading = self._way_among_trees(target, turn)
        is_inside = (np.abs(spots.imag) < view.figures.width / 2).all() and (spots.real < view.figures.headboard).all()
        is_bound_in, room, miss = view.room(view.local(target.place)) < 0, view.room(spots).min(), self._miss(target)
        lack, rise = view.top - local[:, 2].min(), target.over + _HOVER - outline[:, 2].min()
        if is_bound_in:
            is_between = miss < 1.2 or (lack > 0 and view.room(view.local(here)) < -_TONG_ROOM * 2)
            self._is_on_headboard = spots.real.max() > view.figures.headboard and lack < _CLEARANCE and miss < 3
            must_cross = self._is_on_headboard or not (is_inside or is_between)
        else:
            must_cross = (room < 0 and miss > 3) or self._crosses(view, arm, turn, target)
        if self._is_on_headboard and is_bound_in and lack > -_LEAST_CLEARANCE and room < 0:
            return place - view.heading * _TONG_ROOM, self.height + lack + _CLEARANCE, heading
        if must_cross:
            return self._over_stakes(view, place, heading, lack, room)
        if rise > _HOVER and abs(here - target.place) > 1:
            return here, self.height + rise + _HOVER, facing(self._machine.hanger)
        if miss <= (1.3 if self.height < self._sinking_from else 1.0) or (miss < 2 and rise > _HOVER):
            self._sinking_from = self.height
            return place, target.height - _EAGER, heading
        self._sinking_from, glide = -math.inf, target.height + _GLIDE * abs(here - target.place)
        return place, max(self.height + rise, min(glide, self.height)), heading

    def _way_among_trees(self, target: Target, turn: float) -> tuple[complex, complex]:
        """The place and heading to make for. Where nothing is in the way, the slew does its share of the turning."""
        if self._swing:
            course = self._swing.course(flat(self._machine.tip.position), facing(self._machine.hanger))
            self._is_tight = course.is_tight
            if not course.is_end and abs(self.head - target.place) + abs(turn) > _CLEARANCE:
                return course.place, course.heading
            self._swing, self._way = None, 1 if (target.heading / course.heading).real >= 0 else -1
            if not self._is_tight:
                self._way = round((self.way_round(target.place, target.heading) / target.heading).real)
        return target.place, self._way * target.heading * (1 if self._is_tight else cmath.rect(1.0, -turn))

    def _over_stakes(
        self, view: BunkView, place: complex, heading: complex, lack: float, room: float
    ) -> tuple[complex, float, complex]:
        """It is `lack` m too low to cross them, and `room` m from them."""
        here, height, as_it_is = flat(self._machine.tip.position), self.height + lack + _CLEARANCE, self._machine.hanger
        if lack < -_LEAST_CLEARANCE or room > 1 + lack / 2:
            return place, height, heading
        if room < 0 < view.room(view.local(here)) and lack > view.figures.height:  # An end lies under the machine.
            away = view.heading * 1j * math.copysign(1.0, float(view.local(here).imag))
            return here + away * (2 * _TONG_ROOM - room), self.height + _HOVER, facing(as_it_is)
        return here, height + _CLEARANCE, facing(as_it_is) if room < 1 else heading

    def _crosses(self, view: BunkView, arm: complex, turn: float, target: Target) -> bool:
        radii = abs(arm) + _PATH * (abs(target.place - self.base) - abs(arm))
        path: Points = self.base + direction_of(arm) * radii * np.exp(1j * turn * _PATH)
        return bool(view.room(view.local(path)).min() < _TONG_ROOM)

    def _yielding(self, along: complex, lift: float) -> tuple[complex, float]:
        force = self._grapple.row.force
        if abs(sideways := flat(force)) > _SHOVE:
            away = direction_of(sideways)
            along += away * max(min(_GIVE * (abs(sideways) - _SHOVE), 0.2) - (along / away).real, 0.0)
        if (excess := max(force.z, self._machine.crane_pressure.z - _FIRM_TOUCH) - self._firm_touch) > 0:
            lift = max(lift, min(_GIVE * excess, self._hands.skill.crane_pace))
        return along, lift

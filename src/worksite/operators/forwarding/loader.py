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
from worksite.operators.hands import TICK, Hands, Patience, Task, ticks, wait
from worksite.operators.tip_control import TipControl

_CLEARANCE, _LEAST_CLEARANCE = 0.45, 0.1  # m over the stakes: that it makes for, and at which it dares to cross
_HOVER, _GLIDE = 0.35, 0.9  # m over the piles; and m of height for each metre that is still to go
_TONG_ROOM = 0.25  # m from a point to the back of its tong
_STAKE_ROOM = 0.1  # m inside the stakes and the headboard, within which a bundle may be lowered
_PATH = np.linspace(0.0, 1.0, 7)
_FIRM_TOUCH, _SHOVE = 5000.0, 5000.0  # N: upwards on the grapple, and sideways
_GIVE = 2e-5  # lever for each newton beyond those
_TOUCH = 2000.0  # N
_GAP_GAIN, _GAP_SLACK = 2.0, 0.03  # lever for each metre, and m
_SHUT_SPEED, _LOOSE = 0.15, 0.6  # rad/s of a tong that has stopped; and the share of its force, below which it squeezes
_LONGEST_MOVE, _JAW_TIME, _PATIENCE = 30.0, 4.0, 1.0  # s
_LIFT_OFF = 0.45  # m, at which it sees what has come along
_HEADWAY = 0.05  # m


class Leeway(NamedTuple):
    """How near is near enough."""

    aside: float  # m across the logs
    along: float
    above: float
    askew: float  # rad


ON_PILE, INTO_BUNK, OUT_OF_BUNK = Leeway(0.1, 0.3, 0.08, 0.14), Leeway(0.3, 0.3, 0.3, 0.12), Leeway(0.2, 0.2, 0.1, 0.14)
ON_STACK, ROUGHLY = Leeway(0.45, 0.2, 0.3, 0.12), Leeway(0.5, 0.6, 0.4, 0.3)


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
    middle: float  # m to its centre of mass
    half_width: float  # m
    depth: float  # m down to its underside, in the middle


class Loader(TipControl):
    def __init__(self, machine: Vehicle, hands: Hands) -> None:
        super().__init__(machine, machine.forest, hands)
        self._grapple = machine.grapple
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
            return Bundle(0.0, 0.0, 0.0, 0.0, self._grapple.row.depth)
        ends = (self._ends() - body.position) @ np.array(body.rotation)
        middles = (logs.middles - body.position) @ np.array(body.rotation)
        middle, depth = float(np.average(middles[:, 0], weights=logs.masses)), float((logs.radii - middles[:, 2]).max())
        return Bundle(ends[:, 0].max(), ends[:, 0].min(), middle, np.abs(ends[:, 1]).max() + logs.radii.max(), depth)

    def way_round(self, place: complex, heading: complex) -> complex:
        """The heading or its opposite: whichever needs less of the rotator, once the crane has slewed to a place."""
        slewed = facing(self._machine.hanger) * direction_of((place - self.base) / (self.head - self.base))
        return heading if (heading / slewed).real >= 0 else -heading

    def fly(self, target: Target) -> Task[bool]:
        """Returns whether it came near enough, or down onto something there."""
        hands, patience = self._hands, Patience(_PATIENCE + 4 * self._hands.skill.reaction_time)
        target, course = target._replace(heading=self.way_round(target.place, target.heading)), None
        hands.held_until, resting = 0.0, self._grapple.row.force.z if target.gap is None else 0.0
        for _ in ticks(_LONGEST_MOVE):
            if course is None or self._forest.engine.steps * self._forest.engine.dt >= hands.held_until:
                course = self._course(target)
            self._work_tongs(target.gap)
            self.aim(course[0], course[1], heading=course[2])
            miss = self._miss(target)
            is_down = self.height < target.height + target.leeway.above
            if miss <= 1 and (is_down or self._grapple.row.force.z > resting / 3 + _TOUCH * (resting == 0)):
                return True
            if not patience.tick(not self.is_stalled()):
                return miss <= 2
            yield
        return False

    def take(self, plan: Plan, over: float, leeway: Leeway) -> Task[Logs]:
        """Returns what has come along, a little way up."""
        hands, pivot = self._hands, abs(self._tong.origin.y)
        depth = math.sqrt(max(self._length**2 - (plan.gap / 2 - pivot) ** 2, 0.0))
        if (yield from self.fly(Target(plan.place, plan.level + depth, plan.heading, over, leeway, plan.gap))):
            hands.rest_crane()
            yield from hands.react()
            yield from self._close()
            yield from self._lift_off()
        hands.rest_crane()
        return self.held()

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
        top = self.height + _LIFT_OFF
        yield from wait(_PATIENCE, lambda: self.height > top)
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

    def _close(self) -> Task[None]:
        hands, stopped = self._hands, Patience(4 * TICK)
        hands.set(grapple=-1.0)
        for tick in ticks(_JAW_TIME):
            hands.set(lift=self._yielding(0j, 0.0)[1])
            if self._grapple.row.gap < 0 or not stopped.tick(self._tong.qd < -_SHUT_SPEED or tick < len(ticks(0.4))):
                break
            yield

    def _lift_off(self) -> Task[None]:
        """It lets go of what will not come, such as a stump."""
        hands, top, patience = self._hands, self.height + _LIFT_OFF, Patience(_PATIENCE)
        hands.set(lift=hands.skill.crane_pace)
        while self.height < top:
            self._work_tongs(None)
            if not patience.closing(top - self.height, _HEADWAY):
                yield from self.let_go()
                return
            yield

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
        twist = abs(cmath.phase(target.heading / facing(self._machine.hanger)))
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
            np.array(body.position) + np.array([[0.0, half, -row.depth], [0.0, -half, -row.depth]]) @ np.array(body.rotation).T
        )
        return np.concatenate([tongs, self._ends() - (0.0, 0.0, _TONG_ROOM / 2)])

    def _course(self, target: Target) -> tuple[complex, float, complex]:
        """The place, height and heading to make for now: up before across, and across before down."""
        view, outline, here = BunkView(self._machine), self._outline(), flat(self._machine.tip.position)
        local, bottom, arm = view.local_points(outline), outline[:, 2].min(), here - self.base
        turn = self._turn(arm, target.place - self.base)
        heading, place = target.heading * cmath.rect(1.0, -turn), self.waypoint(target.place)
        spots, goal = local[:, 0] + 1j * local[:, 1], view.local(target.place)
        is_inside = (np.abs(spots.imag) < view.figures.width / 2).all() and (spots.real < view.figures.headboard).all()
        is_bound_in, room = view.room(goal) < 0, float(view.room(spots).min())
        if is_inside != is_bound_in or (not is_inside and (room < 0 or self._crosses(view, arm, turn, target))):
            lack = view.top - local[:, 2].min()
            if is_inside or lack > -_LEAST_CLEARANCE:
                return self._rising(
                    view,
                    place,
                    heading,
                    lack,
                    is_inside,
                    room,
                    is_bound_in and room < 0 and abs(here - target.place) < 1,
                )
            return place, self.height + lack + _CLEARANCE, heading
        rise, miss = target.over + _HOVER - bottom, self._miss(target)
        if rise > _HOVER and abs(here - target.place) > 1 and not is_inside:
            return here, self.height + rise, facing(self._machine.hanger)
        if miss <= 1 or (miss < 2 and rise > _HOVER):
            return place, target.height, heading
        glide = target.height + _GLIDE * abs(here - target.place)
        return place, max(self.height + rise, min(glide, self.height)), heading

    def _rising(
        self,
        view: BunkView,
        place: complex,
        heading: complex,
        lack: float,
        is_inside: bool,
        room: float,
        is_there: bool,
    ) -> tuple[complex, float, complex]:
        """While it is still too low to cross the stakes."""
        here, height = flat(self._machine.tip.position), self.height + lack + _CLEARANCE
        if is_there or lack < -_LEAST_CLEARANCE or (not is_inside and room > 1 + lack / 2):
            return place, height, heading
        if room < _STAKE_ROOM and view.room(view.local(here)) > 0:
            away = view.heading * 1j * math.copysign(1.0, float(view.local(here).imag))
            return here + away * (2 * _TONG_ROOM - room), self.height + _HOVER, facing(self._machine.hanger)
        return here, height, facing(self._machine.hanger) if is_inside or room < 1 else heading

    def _crosses(self, view: BunkView, arm: complex, turn: float, target: Target) -> bool:
        radii = abs(arm) + _PATH * (abs(target.place - self.base) - abs(arm))
        path: Points = self.base + direction_of(arm) * radii * np.exp(1j * turn * _PATH)
        return bool(view.room(view.local(path)).min() < _TONG_ROOM)

    def _yielding(self, along: complex, lift: float) -> tuple[complex, float]:
        force = self._grapple.row.force
        if abs(sideways := flat(force)) > _SHOVE:
            away = direction_of(sideways)
            along += away * max(min(_GIVE * (abs(sideways) - _SHOVE), 0.2) - (along / away).real, 0.0)
        if force.z > _FIRM_TOUCH:
            lift = max(lift, min(_GIVE * (force.z - _FIRM_TOUCH), self._hands.skill.crane_pace))
        return along, lift

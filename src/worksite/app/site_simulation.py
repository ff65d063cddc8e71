"""A site as a `Simulation`: its seats' inputs, its steps, and what the page is shown."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple
from functools import cached_property

from pydantic import TypeAdapter
from pydantic_core import to_json  # It takes a quarter of the standard library's time, at every frame.

from worksite.app.cab import Cab
from worksite.app.seat import Seat
from worksite.app.sent_worker import send_worker
from worksite.app.shift import Shift
from worksite.app.site import Site
from worksite.cab.display import Display, ForwarderDisplay, HarvesterDisplay
from worksite.cab.levers import Request
from worksite.cab.looks import Looks, landing_of, taper_curves
from worksite.cab.plan_view import plan_of
from worksite.cab.soil_looks import wetness_of
from worksite.errors import SimulationError
from worksite.geometry.shapes import HeightField
from worksite.recording.frames import Json
from worksite.recording.shapes import describe_shape
from worksite.recording.stage import Stage
from worksite.site.inputs import InputWatch, apply_input
from worksite.site.site import DT

_SKIPPED, _LEFT = TypeAdapter(list[tuple[int, str, bool, bool]]), TypeAdapter(list[tuple[int, str]])
_BUSY = 100  # contacts, among which a step is slow enough to be timed by itself


class SiteSimulation:
    """Unless the shift is unattended, people have the `manned` seats. As a `Simulation` it takes the first's input."""

    dt = DT

    def __init__(self, site: Site, shift: Shift, manned: Sequence[int] = (0,)) -> None:
        self.site, self.shift, self._seats = site, shift, site.seats
        self.stride = 1  # the most steps in one tick. None passes a multiple of this.
        self.cabs = {k: Cab(self._seats[k], shift, self._announce) for k in manned if not shift.is_unattended}
        self.cab = self.cabs.get(0)
        self.statuses: list[Json] = []  # of the seats, at the last capture
        self._posted: list[Json] = []  # inputs for the next tick
        self._watch = InputWatch()
        self._told: dict[int, tuple[int, dict[int, str], str | None]] = {}  # by seat: trees, logs and the ending

    @property
    def steps(self) -> int:
        return self.site.engine.steps

    @property
    def ended(self) -> str | None:
        return self.shift.ended

    @cached_property
    def looks(self) -> Looks:
        return Looks(self.site)

    @cached_property
    def _displays(self) -> list[Display]:
        return [self._display_of(seat) for seat in self._seats]

    def _display_of(self, seat: Seat) -> Display:
        if seat.machine.spec.is_forwarder:
            return ForwarderDisplay(self.site, seat, seat.haul_scorer, seat.assessment)
        return HarvesterDisplay(self.site, seat, seat.scorer, seat.assessment, self.looks)

    @property
    def stage(self) -> Stage:
        return self.looks.stage

    def scene(self) -> dict[str, Json]:
        terrain, (first, *others) = self.site.tract.terrain, self._displays
        return {
            "kind": "harvest",
            "title": self.site.work.title,
            "ground": {**describe_shape(HeightField(terrain.heights, terrain.cell)), "position": (*terrain.origin, 0)},
            "soil": wetness_of(self.site.tract.soil),
            "tapers": taper_curves(),
            "products": [each.label for each in self.site.forest.tally.assortments],
            "landing": landing_of(self.site),
            "plan": plan_of(self.site),
            "goal": self.site.work.trees,
            "unattended": self.shift.is_unattended,
            **first.machine(),
            **first.lesson.scene(self.looks),
            **({"others": [display.machine() for display in others]} if others else {}),
        }

    def check(self, message: Json) -> Request:
        return Request.model_validate(message)

    def take(self, request: object) -> None:
        if self.cab:
            self.cab.take(request)

    def release(self) -> None:
        if self.cab:
            self.cab.release()

    def send_worker(self, seat: int) -> None:
        """Into that machine's danger zone, at the next step."""
        self._posted.append({"seat": seat, "worker": True})

    def read_inputs(self, paused: bool) -> Iterable[Json]:
        for cab in self.cabs.values():
            cab.drive(paused)
        if paused:
            return ()
        posted, self._posted = self._posted, []
        return [*self._watch.news(self._seats), *self._outcomes(), *posted]

    def _announce(self, event: Json) -> None:
        self.stage.announce(event)

    def _outcomes(self) -> Iterator[Json]:
        """What the operators have given up, and how they have ended. It moves nothing, but a recovered run needs it."""
        for number, seat in enumerate(self._seats):
            skipped, left, ended = seat.skipped, seat.left, seat.driver.ended if seat.driver else None
            told = self._told.get(number, (0, {}, None))
            if (len(skipped), left, ended) != told:
                self._told[number] = len(skipped), left, ended
                news = {"seat": number, "skipped": list(map(astuple, skipped[told[0] :])), "outcome": ended}
                yield news | ({"left": sorted(left.items() - told[1].items())} if left else {})

    def apply(self, given: Json) -> None:
        if "worker" in given:
            send_worker(self.site, self._seats[given["seat"]])
        elif "skipped" not in given:
            apply_input(self._seats, given)
        elif not self._told:  # It was recorded by another run.
            skipped, left = _SKIPPED.validate_python(given["skipped"]), _LEFT.validate_python(given.get("left", []))
            self._seats[given["seat"]].recall_outcome(skipped, dict(left), given["outcome"])

    def step(self) -> None:
        steps, stride = self.steps, self.stride if len(self.site.engine.space.pairs) < _BUSY else 1
        self.site.step(max(min(stride - steps % stride, self.shift.last_step - steps), 1))
        self.shift.look()

    def halt(self, error: SimulationError) -> None:
        self.shift.fail("diverged")

    def capture(self) -> None:
        ended, looks, time = self.ended, self.looks, self.site.world.time
        first, *others = self.statuses = [
            each.read(ended and self._seats[k].share_of(ended), self.cabs[k].levers if k in self.cabs else None)
            for k, each in enumerate(self._displays)
        ]
        looks.follow_people()
        looks.mark_logs()
        looks.ruts.follow(time, is_last=bool(ended))
        looks.stage.capture(time, to_json(first | {"others": others} if others else first))

    def overlay(self, name: str) -> Json:
        return None

    def state_hash(self) -> str:
        return self.site.state_hash

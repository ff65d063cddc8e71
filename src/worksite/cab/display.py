"""All that the page is told of one machine: what it is, and at each frame what its display shows."""

from typing import Any

from worksite.cab.coach import Coach
from worksite.cab.gauges import Gauges
from worksite.cab.lesson import Lesson
from worksite.cab.levers import Levers
from worksite.cab.looks import Looks
from worksite.recording.frames import Json
from worksite.scoring.scorer import Scorer
from worksite.site.seat import PERSON, BareSeat
from worksite.site.site import BareSite
from worksite.training.marking import Marking

_LENGTH_DECIMALS = 2  # whole cm


class Display:
    def __init__(
        self, site: BareSite[Any], seat: BareSeat, scorer: Scorer, marking: Marking | None, looks: Looks
    ) -> None:
        self._site, self._seat, self._looks, self._head = site, seat, looks, seat.machine.head
        self._gauges, self._coach = Gauges(seat.machine, scorer), Coach(seat.machine, site.forest, scorer)
        self.lesson = Lesson(site, seat, scorer, marking)

    def machine(self) -> dict[str, Json]:
        machine, spec = self._seat.machine, self._seat.machine.spec
        joints = {"front": spec.carrier.steering, "pillar": spec.crane.slew, "boom": spec.crane.boom}
        joints |= {"hanger": spec.crane.rotator, "head": spec.tool.tilt}
        roles = {role: spec.roles.link_of(name).name for role, name in joints.items()}
        return {
            "name": machine.robot.name,
            "roles": {"rear": spec.machine.link_names[0], **roles},
            "built_in": spec.is_built_in,
            "reach": machine.dimensions.full_reach,
        }

    def read(self, ended: str | None, levers: Levers | None) -> dict[str, Json]:
        """`levers` are those of the person who has this seat, if one does."""
        seat, site, controls = self._seat, self._site, self._seat.controls
        status = self._gauges.read(controls)
        status["ended"] = ended
        fed_to = round(controls["length"], _LENGTH_DECIMALS) if controls["feed"] else 0.0
        status["length"] = length = fed_to or (levers.length if levers else sum(self._head.lengths()[:1]))
        if plan := self.lesson.plan(length):
            status["plan"] = plan
        if progress := self.lesson.progress(ended):
            status["exercise"] = progress
        if site.workers and site.is_anyone_in_danger(seat.machine):
            status["person"] = round(site.workers.distance_to(seat.machine))
        if seat.driver_kind != PERSON:
            status["operator"] = seat.driver.activity if seat.driver else "working"
        elif levers and not ended:
            status |= self._advice(length, levers, "person" in status)
        return status

    def _advice(self, length: float, levers: Levers, is_anyone_in_danger: bool) -> dict[str, Json]:
        if is_anyone_in_danger:
            return {"advice": "stop_feed" if levers.feeding else "stop"}
        if not self._seat.waypoints.is_done:
            return {}
        step, tree = self._coach.advise(self._seat.controls, length)
        return {"advice": step, "target": None if tree is None else self._looks.thing_of(tree)}

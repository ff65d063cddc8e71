"""All that the page is told of one machine: what it is, and at each frame what its display shows."""

from cmath import phase
from typing import Any

from worksite.cab.coach import Coach
from worksite.cab.gauges import Gauges
from worksite.cab.hauling.coach import HaulCoach
from worksite.cab.lesson import Lesson
from worksite.cab.levers import ForwarderLevers, HarvesterLevers, Levers
from worksite.cab.looks import Looks
from worksite.cab.reaction import Reaction
from worksite.cab.waypoint_coach import WaypointCoach
from worksite.recording.frames import Json
from worksite.scoring.hauling import HaulScorer
from worksite.scoring.scorer import Scorer
from worksite.site.seat import PERSON, BareSeat
from worksite.site.site import BareSite
from worksite.training.assessment import Assessment

_LENGTH_DECIMALS = 2  # whole cm


class Display:
    """What every machine's has."""

    def __init__(
        self, site: BareSite[Any], seat: BareSeat, scorer: Scorer | HaulScorer, assessment: Assessment | None
    ) -> None:
        self._site, self._seat, self._gauges = site, seat, Gauges(seat.machine, scorer)
        self.lesson, self._reaction = Lesson(site, seat, scorer, assessment), Reaction()
        self._waypoint_coach = WaypointCoach(seat, self._reaction)

    def machine(self) -> dict[str, Json]:
        machine, spec = self._seat.machine, self._seat.machine.spec
        joints = {"front": spec.carrier.steering, "pillar": spec.crane.slew, "boom": spec.crane.boom}
        joints["hanger"] = spec.crane.rotator
        roles = {role: spec.roles.link_of(name).name for role, name in joints.items()}
        return {
            "name": machine.robot.name,
            "roles": {"rear": spec.machine.link_names[0], **roles},
            "built_in": spec.is_built_in,
            "reach": machine.dimensions.full_reach,
        }

    def read(self, ended: str | None, levers: Levers | None) -> dict[str, Json]:
        """`levers` are those of the person who has this seat, if one does."""
        seat, site = self._seat, self._site
        status = self._gauges.read(seat.controls)
        status["ended"] = ended
        if progress := self.lesson.progress(ended):
            status["exercise"] = progress
        if site.workers and site.is_anyone_in_danger(seat.machine):
            status["person"] = round(site.workers.distance_to(seat.machine))
        if seat.driver_kind != PERSON:
            status["operator"] = seat.driver.activity if seat.driver else "working"
        return status


class HarvesterDisplay(Display):
    def __init__(
        self, site: BareSite[Any], seat: BareSeat, scorer: Scorer, assessment: Assessment | None, looks: Looks
    ) -> None:
        super().__init__(site, seat, scorer, assessment)
        self._looks, self._head = looks, seat.machine.head
        self._coach = Coach(seat.machine, site.forest, scorer, self._reaction)

    def machine(self) -> dict[str, Json]:
        shown, spec = super().machine(), self._seat.machine.spec
        shown["roles"]["head"] = spec.roles.link_of(spec.tool.tilt).name
        return shown | {"saw": (self._head.figures.face, self._head.figures.saw_height)}

    def read(self, ended: str | None, levers: Levers | None) -> dict[str, Json]:
        assert isinstance(levers, HarvesterLevers | None)
        status, controls = super().read(ended, levers), self._seat.controls
        fed_to = round(controls["length"], _LENGTH_DECIMALS) if controls["feed"] else 0.0
        status["length"] = length = fed_to or (levers.length if levers else sum(self._head.lengths()[:1]))
        if plan := self.lesson.plan(length):
            status["plan"] = plan
        if levers and not ended and "operator" not in status:
            status |= self._advice(length, levers, "person" in status)
            self._reaction.watch(status["advice"], controls, self._site.world.time)
        return status

    def _advice(self, length: float, levers: HarvesterLevers, is_anyone_in_danger: bool) -> dict[str, Json]:
        if is_anyone_in_danger:
            return {"advice": "stop_feed" if levers.feeding else "stop"}
        if not self._seat.waypoints.is_done:
            return self._waypoint_coach.advise()
        step, tree, gently = self._coach.advise(self._seat.controls, length)
        return {"advice": step, "target": None if tree is None else self._looks.thing_of(tree), "gently": gently}


class ForwarderDisplay(Display):
    def __init__(self, site: BareSite[Any], seat: BareSeat, scorer: HaulScorer, assessment: Assessment | None) -> None:
        super().__init__(site, seat, scorer, assessment)
        self._coach = HaulCoach(site, seat, self._reaction)

    def machine(self) -> dict[str, Json]:
        shown, machine = super().machine(), self._seat.machine
        shown["roles"]["head"] = machine.spec.roles.link_of(machine.grapple.figures.tongs[0]).parent
        return shown | {"bunk": machine.bunk.figures.model_dump()}

    def read(self, ended: str | None, levers: Levers | None) -> dict[str, Json]:
        assert isinstance(levers, ForwarderLevers | None)
        status = super().read(ended, levers)
        if levers and "operator" not in status:
            status["faces_bunk"] = levers.faces_bunk
            if not ended:
                status |= {"advice": "stop"} if "person" in status else self._advice(levers)
                self._reaction.watch(status["advice"], self._seat.controls, self._site.world.time)
        return status

    def _advice(self, levers: ForwarderLevers) -> dict[str, Json]:
        if not self._seat.waypoints.is_done:
            return self._waypoint_coach.advise(levers.faces_bunk)
        step, aim, gently = self._coach.advise(self._seat.controls, levers.faces_bunk)
        if aim is None:
            return {"advice": step}
        at = [
            round(float(size), _LENGTH_DECIMALS)
            for size in (aim.place.real, aim.place.imag, aim.top, phase(aim.direction))
        ]
        way = [(round(point.real, 1), round(point.imag, 1)) for point in self._coach.course.ahead().tolist()]
        return {
            "advice": step,
            "aim": at,
            "place": aim.what,
            "product": aim.product,
            "gently": bool(gently),
            "way": way,
        }

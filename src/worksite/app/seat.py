"""`Seat`: a machine's controls, with its operator and its scores."""

import cmath
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from worksite.cab.senses import Observation, Senses
from worksite.dynamics.robot import Robot
from worksite.errors import InputError
from worksite.forest.plane import facing
from worksite.geometry import checks
from worksite.geometry.vectors import Array
from worksite.machines.harvester_head.head import HarvesterHead
from worksite.machines.source import VehicleSource
from worksite.machines.vehicle import Vehicle
from worksite.model.toml_tables import choices
from worksite.operators.automatic import AutomaticOperator
from worksite.operators.forwarding.operator import ForwarderOperator
from worksite.operators.limits import Skipped
from worksite.operators.skill import Skill, SkillSource, read_skill
from worksite.scoring.catalogue import Scores, TreeRow
from worksite.scoring.hauling import HaulScorer
from worksite.scoring.hauling_summary import hauling_scores
from worksite.scoring.scorer import Scorer
from worksite.scoring.summary import scores_of, tree_rows
from worksite.site.endings import ACCIDENTS, HALTED
from worksite.site.roads import RoadPlan
from worksite.site.seat import PERSON, PROGRAM, BareSeat, Driver
from worksite.site.waypoints import Waypoints
from worksite.training.assessment import Assessment

if TYPE_CHECKING:
    from worksite.site.site import BareSite
    from worksite.training.exercise import Exercise


class Placement(NamedTuple):
    """When a machine was added, and where it was asked to be."""

    step: int
    place: complex | None
    heading: float | None


class Seat(BareSeat):
    """From `Site.add`. Positions are in the coordinates of the site's files."""

    def __init__(
        self,
        site: "BareSite[Seat]",
        machine: Vehicle,
        source: VehicleSource,
        roads: RoadPlan,
        waypoints: Waypoints,
        exercise: "Exercise | None",
        most_trees: int | None,
        skill: Skill,
    ) -> None:
        super().__init__(machine, source, roads, waypoints)
        self.site, self._most_trees, self._skill = site, most_trees, skill
        self.most_loads: int | None = None  # after which a forwarder's automatic operator stops
        self._skipped: tuple[Skipped, ...] = ()  # by operators that have left the seat
        self._left: dict[int, str] = {}  # likewise
        self._outcome: str | None = None  # of a recorded operator
        site.engine.plug_in(self)
        self.placement: Placement | None = None  # None for a machine that the site was stored with
        self._scorer = Scorer(site, self) if isinstance(machine.tool, HarvesterHead) else None
        self._haul_scorer = HaulScorer(site, self) if machine.spec.is_forwarder else None
        self.assessment = Assessment(exercise, self.own_scorer) if exercise else None
        if self.assessment:
            site.engine.plug_in(self.assessment)

    def __repr__(self) -> str:
        return f"<Seat of {self.name!r}>"

    def start(self) -> None:
        """Once the machine stands where it starts."""
        if scorer := self._scorer or self._haul_scorer:
            scorer.start_trace()

    @property
    def name(self) -> str:
        return self.robot.name

    @property
    def is_forwarder(self) -> bool:
        return self._haul_scorer is not None

    @property
    def is_scored(self) -> bool:
        """A machine with a tool of another kind is not."""
        return bool(self._scorer or self._haul_scorer)

    @property
    def robot(self) -> Robot:
        """The machine in the site's world, with its joints and links."""
        return self.machine.robot

    @property
    def position(self) -> Array:
        """(3,), m: the ground under its steering joint."""
        return self.robot.link(self.robot.machine.link_names[0]).position

    @property
    def heading(self) -> float:
        """rad, anticlockwise from +x, of its rear frame."""
        self._require_living()
        return cmath.phase(facing(self.machine.rear))

    @property
    def scorer(self) -> Scorer:
        return self._scorer or Scorer(self.site, self)  # which says why there is none

    @property
    def haul_scorer(self) -> HaulScorer:
        if self._haul_scorer is None:
            raise InputError(f"{self.name} is no forwarder")
        return self._haul_scorer

    @property
    def own_scorer(self) -> Scorer | HaulScorer:
        """Of whichever kind its machine has."""
        return self._haul_scorer or self.scorer

    @property
    def scores(self) -> Scores:
        """As in report.json."""
        self._require_living()
        final = self.assessment and self.assessment.final
        if final:
            return dict(final[0])
        return hauling_scores([self._haul_scorer]) if self._haul_scorer else scores_of([self.scorer])

    @property
    def tree_rows(self) -> tuple[TreeRow, ...]:
        final = self.assessment and self.assessment.final
        return final[1] if final else () if self.is_forwarder else tree_rows(self.scorer)

    @property
    def activity(self) -> str:
        """What its operator is doing, or "" if there is none."""
        self._require_living()
        return self.driver.activity if self.driver else ""

    @property
    def ended(self) -> str | None:
        """ "tipped", "bogged" or "struck" after an accident; "finished" or "stuck" once its operator has stopped."""
        self._require_living()
        return self.accident or (self.driver.ended if self.driver else self._outcome)

    def share_of(self, ended: str) -> str:
        """How the run's ending is this machine's. Only a divergence is everyone's accident."""
        return self.accident or HALTED if ended in ACCIDENTS and ended != "diverged" else ended

    @property
    def skipped(self) -> tuple[Skipped, ...]:
        """The trees that its operators have given up."""
        return (*self._skipped, *(self.driver.skipped if isinstance(self.driver, AutomaticOperator) else ()))

    @property
    def left(self) -> dict[int, str]:
        """Why a forwarder's operators have left logs, by the numbers of their stems."""
        return self._left | (self.driver.left if isinstance(self.driver, ForwarderOperator) else {})

    def observe(self) -> Observation:
        """As `Harvest-v0` does."""
        self._require_living()
        return Senses(self.machine).observe()

    def set_controls(self, **controls: float) -> None:
        """Each holds until it is set again. This takes the seat from an operator, who leaves the levers centred."""
        self._require_living()
        known, checked = self.machine.neutral, {}
        for name, value in controls.items():
            if name not in known:
                raise InputError(f"{self.name} has no control {name!r}. {choices(name, known)}")
            number = float(value) if isinstance(value, bool | np.bool_) else checks.number(name, value)
            checked[name] = number > 0 if name in self.machine.switches else number
        if self.driver:
            self.centre_levers()
        if self.driver or self.driver_kind != PROGRAM:
            self.hand_to(None, PROGRAM)
        self.apply(checked)

    def automatic(self, skill: SkillSource | None = None, **settings: float) -> None:
        """The built-in operator takes the seat, and finishes what is in the head. `settings` change its skill."""
        self._require_living()
        own = (self._skill if skill is None else read_skill(skill)).changed(settings)
        if self.machine.spec.is_forwarder:
            self.hand_to(ForwarderOperator(self.site, self, self.most_loads, own))
            return
        if (most := self._most_trees) is not None and self.site.forest.timber_sawn() >= most:
            most = None
        self.hand_to(AutomaticOperator(self.site, self, most, own))

    def hand_to(self, driver: Driver | None, kind: str = PERSON) -> None:
        self._skipped, self._left = self.skipped, self.left
        super().hand_to(driver, kind)

    def recall_outcome(
        self, skipped: Iterable[tuple[int, str, bool, bool]], left: dict[int, str], ended: str | None
    ) -> None:
        """Of an operator whose controls are being played back."""
        self._skipped = (*self._skipped, *(Skipped(*tree) for tree in skipped))
        self._left = self._left | left
        self._outcome = ended if ended in ("finished", "stuck", "tipped", "bogged", HALTED) else None

    def _require_living(self) -> None:
        """A restored state may have taken the machine away."""
        self.robot.link(self.robot.machine.link_names[0])

    def save(self) -> Any:
        return super().save(), self._skipped, self._left, self.placement

    def restore(self, saved: Any) -> None:
        super().restore(saved[0])
        self._skipped, self._left, self.placement = saved[1:]

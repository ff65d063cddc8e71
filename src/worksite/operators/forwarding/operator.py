"""The forwarder operator's day."""

from typing import Any

from worksite.machines.part import Controls
from worksite.operators.skill import Skill
from worksite.site.seat import AUTOMATIC, BareSeat, ProgramDriver
from worksite.site.site import BareSite


class ForwarderOperator(ProgramDriver):
    kind = AUTOMATIC

    def __init__(self, site: BareSite[Any], seat: BareSeat, most_loads: int | None, skill: Skill) -> None:
        self._seat, self._ended = seat, "finished"
        self.left: dict[int, str] = {}  # by the number of a log's stem: why it was left
        self.road, self.tree, self.left_standing, self.is_giving_way = None, None, set[int](), False

    @property
    def ended(self) -> str | None:
        return self._ended

    def controls(self) -> Controls:
        return self._seat.machine.neutral

    def give_up(self, ended: str, cause: str) -> None:
        self._ended = ended

"""The bunk: the space between a forwarder's stakes. Logs lie loose in it, and nothing here holds them."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from worksite.collision.bounds import find_bodies_near
from worksite.dynamics.cargo import is_in_bay
from worksite.dynamics.tables import State
from worksite.forest.tables import Woods, stem_in
from worksite.geometry.vectors import Z_AXIS, Vec3, norm
from worksite.kernel import NONE, Row, Table, entry
from worksite.machines.part import Mount, VehiclePart
from worksite.machines.roles import Roles
from worksite.model.tables import BodyRow
from worksite.model.toml_tables import Name, Number, Positive, Section, choices

_HEAPED = 1.5  # m above the stakes, up to which a log is still of the load
_UNDER, _BESIDE = 0.25, 0.1  # m, likewise. A short log can slip off a bolster, and ride on the frame.
_Place = Annotated[Number, Field(ge=-30, le=30)]  # m
_Size = Annotated[Positive, Field(ge=0.5, le=20)]  # m


class BunkTable(Section):
    """Lengths are in its link's frame. It runs backwards from the headboard, on the centre line."""

    link: Name
    headboard: _Place  # x of its face
    floor: Annotated[Number, Field(ge=-5, le=5)]  # z of the bolsters' tops
    length: _Size
    width: _Size  # between the stakes
    height: _Size  # of the stakes, above the floor
    middle: _Place  # x of the gap between the stakes, in which the grapple works
    payload: Positive  # kg

    @model_validator(mode="after")
    def _has_its_middle(self) -> Self:
        if not self.headboard - self.length < self.middle < self.headboard:
            raise ValueError("its middle must lie behind the headboard, and within its length")
        return self


class BunkRow(Row):
    state: State
    woods: Woods
    bay: int
    load: Table[int]  # stems, as of the last `list_load`


@entry
def list_load(bunk: BunkRow) -> None:
    space = bunk.state.space
    bay = space.bays[bunk.bay]
    host = space.bodies[bay.body]
    middle, reach = host.position + host.rotation @ ((bay.lower + bay.upper) * 0.5), 0.5 * norm(bay.upper - bay.lower)
    find_bodies_near(space, middle - Vec3(reach, reach, reach), middle + Vec3(reach, reach, reach))
    bunk.load.resize(0)
    for place in range(len(space.neighbours)):
        body = space.neighbours[place]
        number = stem_in(bunk.woods, body)
        if (
            number != NONE
            and bunk.woods.stems[number].tree != number
            and is_in_bay(space, bay, space.bodies[body].centre)
        ):
            bunk.load.append(number)


class Bunk(VehiclePart):
    row: BunkRow

    def __init__(self, table: BunkTable, mount: Mount) -> None:
        self.figures, self._engine = table, mount.assembly.engine
        lower = Vec3(table.headboard - table.length, -table.width / 2 - _BESIDE, table.floor - _UNDER)
        upper = Vec3(table.headboard, table.width / 2 + _BESIDE, table.floor + table.height) + Z_AXIS * _HEAPED
        bay = self._engine.add_bay(mount.assembly.link(table.link).body, lower, upper)
        self.row = BunkRow(state=self._engine.state, woods=mount.forest.woods, bay=bay)

    @classmethod
    def check(cls, table: BunkTable, roles: Roles, slew: str) -> None:
        if table.link not in roles.links:
            raise roles.fault("bunk.link", f"no link is named {table.link!r}. {choices(table.link, roles.links)}")
        if roles.is_below(roles.links[table.link], slew):
            raise roles.fault("bunk.link", f"link {table.link!r} must be the carrier's, and not the crane's")

    @property
    def body(self) -> BodyRow:
        return self._engine.bodies[self._engine.space.bays[self.row.bay].body]

    def load(self) -> list[int]:
        """The numbers of the logs whose centres are in it or just over it, and so of any that a grapple holds there."""
        list_load(self.row)
        numbers: list[int] = sorted(self.row.load.array.tolist())
        self.row.load.resize(0)
        return numbers

"""The head's table of a machine file, and its row. Lengths are in the frame of the link that `tilt` turns."""

from typing import Annotated

from pydantic import Field

from worksite.dynamics.events import emit
from worksite.dynamics.tables import State
from worksite.forest.tables import Woods
from worksite.geometry.vectors import Vec3
from worksite.kernel import Row, Table, inner
from worksite.machines.hydraulics.schema import Flow, Pressure
from worksite.machines.hydraulics.tables import HydraulicsRow
from worksite.model.toml_tables import Name, NotNegative, Number, Positive, Section

MET, SHUT, LOST, OPENED, AT_KNIVES, SAWN, LEFT_KERF, RETURNED = range(8)
"""Its events: a stem is between the closing jaws; they have shut on a loose one; it has slid or been torn out of
them; they were opened on it; a branch has come to the knives; the saw is through; the saw has stopped short; the jaws
have shut again on a gathered stem."""

_LARGEST_HEAD = 3.0  # m from its pivot
_HeadLength = Annotated[Positive, Field(le=_LARGEST_HEAD)]


class HeadTable(Section):
    tilt: Name
    jaws: Annotated[tuple[Name, ...], Field(min_length=1)]
    rollers: tuple[Name, ...] = ()
    saw: Name | None = None
    face: _HeadLength  # m: x of the face that a stem is pressed to
    jaw_depth: _HeadLength  # m: the widest gap between face and stem that the jaws draw shut
    saw_height: Annotated[Number, Field(ge=-_LARGEST_HEAD, lt=0)]  # m
    knife_height: _HeadLength  # m
    max_diameter: _HeadLength  # m
    grip_force: Positive  # N
    feed_speed: Positive  # m/s
    feed_force: Positive  # N, of the rollers' motors
    roller_friction: Positive = 0.55  # of each of two rollers, which press with `grip_force`
    gather_diameter: Annotated[NotNegative, Field(le=_LARGEST_HEAD)] = 0.0  # m that its gathering arms hold; 0 for none
    felling_rate: Positive  # m²/s
    cross_cut_rate: Positive  # m²/s
    saw_flow: Flow = 3.3e-3  # m³/s. These three count only on a machine with hydraulics.
    saw_pressure: Pressure = 22e6  # Pa, in the cut
    grip_pressure: Pressure = 15e6  # Pa that the pump keeps on the jaws while a stem is fed


class HeadFigures(Row):
    """Those of `HeadTable`."""

    face: float
    jaw_depth: float
    saw_height: float
    knife_height: float
    max_diameter: float
    grip_force: float
    feed_speed: float
    feed_force: float
    roller_friction: float
    felling_rate: float
    cross_cut_rate: float
    saw_flow: float
    saw_pressure: float
    grip_pressure: float


class Roller(Row):
    link: int
    radius: float  # m


class Hold(Row):
    """A stem that it carries, as a link on a sliding joint."""

    stem: int
    link: int
    way: float  # as in `HeadRow`
    saw_zero: float  # m: the height on the stem that is at the saw when that joint is at 0
    last_fed: float  # m: the height above which it is too thin for the rollers
    slip: float  # the share of the rollers' speed that it lacks
    strain: float  # how far it has prised the jaws open: at 1 it is out


class HeadRow(Row):
    state: State
    woods: Woods
    oil: HydraulicsRow
    figures: HeadFigures
    plugin: int
    machine: int  # its number, as the owner of stems
    body: int
    tilt: int  # links
    bar: int  # or NONE
    jaws: Table[int]
    rollers: Table[Roller]

    grip: bool  # jaws shut
    tilt_down: bool
    gather: bool  # Arms keep the small stems that it carries, so that the jaws can open for another.
    feed: float
    length: float  # m: if not 0, feeding forward slows and stops with this much stem past the saw
    saw: bool  # It cuts for as long as this is held, and once for each press.

    stem: int  # in the jaws, or NONE
    way: float  # 1 if its butt is towards the saw, and −1 for a log that was taken the other way round
    joint: int  # The spring joint that grips it, until it is carried; or NONE.
    joint_generation: int
    bend: Vec3  # m by which a weak, rooted stem is taken to have bent towards the head
    drawing_time: float  # s for which the shut jaws have been drawing a loose stem in
    feed_link: int  # the link that a carried stem is, or NONE
    holds: Table[Hold]  # of that stem, and of those that it has gathered
    packed: float  # m of gathered stems between the face and the next one
    bluntness: float  # of the chain: 0 when it is new
    rolling: float  # m/s, of the rollers
    aim: float  # the opening that the jaws make for
    was_gripping: bool
    was_tilted: bool
    saw_time: float  # s since the saw began its present cut
    kerf: int  # that the bar is in, or NONE
    is_saw_spent: bool  # It has cut, and the button is still held.
    cuts: int

    # What its sensors read
    opening: float  # from 0, shut, to 1
    has_arrived: bool  # The jaws are where they were sent.
    is_gripped: bool
    at_saw: float  # m, the height on the stem
    diameter: float  # m, there
    fed_length: float  # m of stem past the saw, by the measuring wheel
    feed_speed: float  # m/s
    through: float  # the share of the present cut that is done


@inner
def height_at_saw(head: HeadRow, hold: Hold) -> float:
    """m, on its stem."""
    return hold.saw_zero + hold.way * head.state.skeleton.links[hold.link].q


@inner
def knives_above_saw(head: HeadRow) -> float:
    return head.figures.knife_height - head.figures.saw_height


@inner
def report(head: HeadRow, kind: int, stem: int) -> None:
    emit(head.state, head.plugin, kind, stem, 0)

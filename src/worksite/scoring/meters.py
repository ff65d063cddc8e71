"""What is measured of one harvester as it works. Only the meters change: nothing in the world does."""

from worksite.dynamics.tables import State
from worksite.forest.tables import Woods
from worksite.geometry.vectors import Vec3
from worksite.kernel import Row, Table
from worksite.machines.crane import CraneRow
from worksite.machines.harvester_head.tables import HeadRow
from worksite.scoring.effort import EffortMeters
from worksite.site.seat import SeatRow
from worksite.site.waypoints import Progress


class TreeWork(Row):
    """What a machine has spent on one tree, from letting go of the one before."""

    tree: int
    felled_it: bool  # It did, rather than take it up from the ground.
    felled_at: float  # s
    reach: float  # m from the crane's pillar
    aimed: Vec3  # the direction in which it was to fall
    fell: Vec3  # and that in which it did, once it is down
    has_fallen: bool
    dropped_at: float  # s, when the head first let it go; or 0
    moving_s: float
    boom_out_s: float
    felling_s: float
    processing_s: float
    other_s: float
    tip_path_m: float
    energy_j: float
    fuel_l: float
    ground_cuts: float


class Meters(Row):
    state: State
    woods: Woods
    crane: CraneRow
    head: HeadRow
    seat: SeatRow
    progress: Progress
    plugin: int
    effort: EffortMeters
    direction: Vec3  # in which trees are to fall, or zero for wherever the head faces

    fuel: float  # l on the engine's meter, at the last look
    least_margin: float

    time: float  # s on the clock of the work
    automatic_time: float  # s
    works: Table[TreeWork]
    pending: TreeWork  # what was spent with no felled tree in the head. It goes to the next that is.
    fellings_seen: int
    is_in_ground: bool  # the running saw
    has_work: bool
    stems_when_cleared: int  # that the forest had, when no gate, target or standing tree was left; else NONE
    is_done: bool  # Nor is any log left in a felled tree. The clock then stands still.
    is_closed: bool
    trace: Table[float]  # its latest rows

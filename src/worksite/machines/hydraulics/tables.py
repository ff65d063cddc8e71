"""The hydraulics as kernels see them. A machine without any has the row too, and is granted all that it asks for."""

from worksite.dynamics.tables import State
from worksite.kernel import Row, Table

SAMPLES = 65  # of a cylinder's geometry, evenly over its joint's range


class Diesel(Row):
    """The figures of `EngineTable`, and how it is running."""

    power: float
    torque: float
    speed: float
    idle_speed: float
    droop: float
    idle_delay: float
    inertia: float
    friction: float
    accessories: float
    efficiency: float

    revs: float  # rad/s
    load: float  # the share of its torque that it is giving
    unused_for: float  # s
    work: float  # J that it has given the pumps and the transmission
    burning: float  # l/s
    fuel: float  # l, since it was built


class Pump(Row):
    """The figures of `PumpTable`, and how it is running."""

    flow: float
    pressure: float
    margin: float
    line_loss: float
    efficiency: float

    asked: float  # m³/s, so far in this step
    highest_load: float  # Pa, likewise
    sensed: float  # Pa in the load-sensing line
    share: float  # of what was asked, that each function gets
    delivery: float  # m³/s
    outlet: float  # Pa


class Spools(Row):
    """The figures of `ValvesTable`."""

    dead_band: float
    curve: float
    lag: float


class Drive(Row):
    """A joint that oil moves. Units are radians and N·m, or metres and N."""

    link: int
    pump: int
    effort: float  # the joint's own limits
    top_speed: float
    spool: float  # the share of its valve's whole flow, towards greater q

    first_sample: int  # NONE for a motor, which has none of what follows
    piston_area: float  # m²
    ring_area: float  # m², round the rod
    stroke: float  # m
    flow: float  # m³/s
    hose_compliance: float  # m³/Pa, on each side
    lever: float  # m of stroke for each unit of q, in the last step; 0 before the first


class HydraulicsRow(Row):
    state: State
    is_fitted: bool
    diesel: Diesel
    spools: Spools
    pumps: Table[Pump]
    tool_pump: int
    drives: Table[Drive]
    extensions: Table[float]  # m. These two have SAMPLES for each cylinder, and never change.
    levers: Table[float]
    oil_modulus: float  # Pa
    travel_efficiency: float

    is_travelling: bool
    travel: float  # W that the wheels took in the last step
    travel_allowance: float  # W that they may take in the next

"""What can be touched, and the proxy that touches it, as kernels see them."""

from worksite.collision.form_tables import Field
from worksite.geometry.box_tree import BoxTree
from worksite.geometry.vectors import Mat3, Vec3
from worksite.kernel import Row, Table

SKIN = 1e-5
"""m. The proxy really rides this far above every surface, and is stopped at half of it.

So rounding cannot take it through a sheet, and narrower cracks and steps are not felt. Its place
and its force are reported without it.
"""


class Triangle(Row):
    corners: Mat3
    normal: Vec3  # zero if it has no area
    shading: Mat3  # a normal at each corner


class Surface(Row):
    triangles: Table[Triangle]
    tree: BoxTree
    encloses: bool  # It is closed, or nearly.


class Carrier(Row):
    """A body. It glides from where it is shown to where the world has put it."""

    position: Vec3
    rotation: Mat3
    goal_position: Vec3
    goal_rotation: Mat3
    left: float  # s until it is there
    moved: bool  # in this tick
    loose: bool  # It can be pushed and grabbed.


class Geom(Row):
    """A primitive, a mesh or a height field. Its elements are convex: the primitive itself, or each triangle."""

    kind: int  # as for a collision volume
    carrier: int
    half: Vec3  # m: a box's half sides; else z is half the length
    radius: float
    top_radius: float
    surface: Surface
    field: Field
    own_position: Vec3  # in its carrier's frame
    own_rotation: Mat3
    middle: Vec3  # in its own frame, of a ball round it
    reach: float  # m, that ball's radius; minus infinity once its body has gone
    position: Vec3
    rotation: Mat3
    last_position: Vec3  # a tick ago
    last_rotation: Mat3
    ignored: bool  # The proxy started in it, or was squeezed into it, and has not yet left.


class Support(Row):
    """A plane that holds the proxy: its centre keeps to normal · x ≥ level."""

    geom: int
    element: int
    normal: Vec3
    level: float
    load: float  # m: its part of the goal's depth


class Load(Row):
    """What the proxy does to a loose body."""

    carrier: int
    anchor: Vec3  # m, in its frame
    point: Vec3  # m, as shown
    push: Vec3  # the direction in which it presses; zero if it is held
    force: Vec3  # N


class Effects(Row):
    viscosity: float  # N·s/m
    magnet: float  # N
    magnet_reach: float  # m
    vibration: float  # N
    frequency: float  # Hz
    slip_force: float  # N
    slip_stiffness: float  # N/m
    slip_anchor: Vec3
    roughness: float  # m from trough to crest
    wavelength: float  # m


class Stylus(Row):
    carriers: Table[Carrier]
    geoms: Table[Geom]
    near: Table[int]  # the geoms within reach in this tick
    supports: Table[Support]
    loads: Table[Load]
    effects: Effects

    radius: float  # m
    stiffness: float  # N/m
    grab_stiffness: float
    static_friction: float
    dynamic_friction: float
    mass: float  # kg
    damping: float  # N·s/m
    shaded: bool
    penalty: bool

    started: bool
    time: float  # s
    hand: Vec3  # m, the device's position
    velocity: Vec3  # m/s, the device's, smoothed
    place: Vec3  # m, of the proxy, with the skin
    shown: Vec3  # and without it
    shown_velocity: Vec3
    slipping: bool
    normal: Vec3  # of what it presses on, or zero
    depth: float  # m
    held: int  # the carrier that it has grabbed, or NONE,
    hold: Vec3  # and where, in that one's frame

    hit_geom: int  # What the last search found, in that geom's frame:
    hit_element: int
    hit_normal: Vec3
    hit_level: float
    hit_fraction: float  # of the way at which the proxy would be too near,
    free_fraction: float  # and at which it touches

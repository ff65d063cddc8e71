"""Volumes, contact pairs and contact points, as kernels see them."""

from worksite.collision.form_tables import Field, Form, Ridge
from worksite.collision.ruts import Ruts
from worksite.geometry.box_tree import BoxTree
from worksite.geometry.vectors import Mat3, Vec3
from worksite.kernel import Row, Table
from worksite.model.tables import BodyRow

SPHERE, CAPSULE, CYLINDER, BOX, CONE, HULL, TRIANGLE, PLANE, FIELD, MESH, GROUP, DEFERRED = range(12)
"""Up to BOX they are the simple solids, and up to HULL they are convex and can move.

A TRIANGLE is only ever a probe, whose `axes` hold its corners. A MESH is fixed. A GROUP only bounds
its children. A DEFERRED capsule stands for volumes that are built when something reaches it.
"""

UNUSED, STATIC, ASLEEP, AWAKE = range(4)


class Volume(Row):
    """A node of a body's hierarchy. A body's volumes lie together, parents first, under one root."""

    kind: int
    size: int  # nodes in its subtree, itself included
    layer: int  # Two volumes collide if each one's layer shares a bit with the other's mask.
    mask: int
    radius: float  # m; 0 for a box; for a hull or mesh, that of a capsule round it
    top_radius: float  # m, of a cone
    half: Vec3  # m: a box's half sides; else z is half the length, and x and y are 0 or a hull's reach
    own_centre: Vec3  # m, in the body's frame
    own_axes: Mat3  # its x, y and z axes as rows, in the body's frame
    stiffness: float  # N/m
    damping: float  # N·s/m
    friction: float
    rolling_resistance: float
    restitution: float
    priority: int  # of its friction, or 0
    is_slick: bool
    field: Field
    form: Form  # of a hull or mesh

    body: int
    serial: int  # never used twice, so that a contact is not mistaken for one of an earlier volume

    # What its subtree holds, and a capsule round it in the body's frame
    layers: int
    masks: int
    own_start: Vec3
    own_span: Vec3
    bound_radius: float

    # In the world, worked out when first needed after the body moves
    stamp: int
    centre: Vec3
    axes: Mat3
    start: Vec3
    span: Vec3


class Collider(Row):
    """The body of the same index, as collision sees it."""

    state: int  # UNUSED, STATIC, ASLEEP or AWAKE
    first: int  # volume
    count: int
    listed: bool  # It is in `Space.listed`, and any entry for it in the settled tree is out of date.
    stamp: int  # changes when it moves
    lower: Vec3  # m, a box round it, with its margin
    upper: Vec3
    middle: Vec3  # m, of a capsule round it, with the same margin,
    half_span: Vec3  # and from there to the centre of an end
    radius: float
    reach: float  # m, from its centre of mass to its furthest point
    thickness: float  # m, from the middle of its stoutest volume to the nearest surface
    jolt: Vec3  # m/s that this step was found to add to its velocity,
    jolt_speed: float  # and the most that it adds at any point; else zeros
    chain: int  # NONE for a body in no chain
    group: int  # It meets no other body of this group, which is named after its first; or NONE.
    has_exclusions: bool  # `Space.excluded` may name it.
    emerging_from: int  # a chain that it began inside, and ignores until it is clear of it; or NONE
    overlapped_at: int  # the last stamp at which it overlapped that chain
    bay: int  # in which its centre lay after its last step awake, or NONE
    is_cargo: bool  # It is asleep there, and moves with that bay.


class Bay(Row):
    """A box on a link, such as a bunk. What comes to rest in it sleeps in that link's frame."""

    body: int  # the link's
    lower: Vec3  # m, in that frame
    upper: Vec3
    velocity: Vec3  # m/s of its middle, after the last step
    support: Vec3  # m/s², smoothed, in that frame: what holds a kilogram of its cargo in place
    cargo: int  # how many bodies sleep in it


class Point(Row):
    position: Vec3  # m, midway between the surfaces
    normal: Vec3  # from the pair's second volume towards its first
    depth: float  # m of overlap; negative for a gap that may close within the step
    share: float  # of the pair's stiffness, below 1 where it nearly repeats another point
    impulse: float  # N·s along the normal, in the last step
    energy: float  # J in its normal spring, after that
    stretch: Vec3  # m, of the friction spring


class Pair(Row):
    key: int
    volume_a: int
    volume_b: int
    body_a: int
    body_b: int
    first: int  # point
    count: int
    twist: Vec3  # rad, of the rolling-resistance spring
    expected_depth: float  # m of overlap that their last motion accounts for


class PolytopeFace(Row):
    i: int
    j: int
    k: int
    normal: Vec3
    distance: float  # m from the origin


class Gap(Row):
    """A direction in which two volumes were last found apart. It only saves time, and changes no result."""

    key: int
    normal: Vec3


class Space(Row):
    bodies: Table[BodyRow]
    colliders: Table[Collider]
    volumes: Table[Volume]
    excluded: Table[int]  # sorted keys of pairs of bodies that never collide

    listed: Table[int]  # bodies that are awake, or have changed since the settled tree was built
    recent: BoxTree  # of those, built every step
    first_cargo: int  # among its items
    settled: BoxTree  # of all others
    bays: Table[Bay]
    ruts: Ruts
    requests: Table[int]  # bodies whose DEFERRED volume has been reached

    pairs: Table[Pair]
    points: Table[Point]
    solved: bool  # The pairs and points carry the impulses of a finished step.
    old_pairs: Table[Pair]
    old_points: Table[Point]
    slots: Table[int]  # a hash table of the old pairs
    gaps: Table[Gap]  # a hash table in which a new one replaces an old

    dt: float  # s
    fall: float  # m that gravity adds to a body's travel in one step
    has_restitution: bool  # Some volume has had it.
    stamp: int
    last_serial: int
    rough_tests: int  # in the last search, as are
    detailed_tests: int

    neighbours: Table[int]  # working space, as are the rest
    nearby: Table[int]
    sides: Table[float]  # the least x of each recent box, then the least y, and so on to the greatest z; then its group
    feature_a: Table[Vec3]
    feature_b: Table[Vec3]
    clipped: Table[Vec3]
    polytope: Table[Vec3]
    polytope_faces: Table[PolytopeFace]
    horizon: Table[int]
    facets: Table[int]
    probe: Volume
    ridge: Ridge

"""The one way in which a body loses a piece. Both keep the whole's field of velocities, and so its momentum."""

from worksite.geometry.mass import point_inertia
from worksite.geometry.vectors import Vec3
from worksite.kernel import Table, entry
from worksite.model.tables import BodyRow, velocity_at

_NOTHING = 1e-12  # of the piece's mass


@entry
def part_bodies(bodies: Table[BodyRow], whole_index: int, piece_index: int, x: float, y: float, z: float) -> None:
    """Take the piece's mass properties, which are in a frame at (x, y, z) in the whole's, from those of the whole."""
    whole, piece, origin = bodies[whole_index], bodies[piece_index], Vec3(x, y, z)
    piece.position, piece.rotation = whole.position + whole.rotation @ origin, whole.rotation
    piece.centre = piece.position + piece.rotation @ piece.own_centre
    piece.velocity, piece.spin = velocity_at(whole, piece.centre), whole.spin
    left, apart = whole.mass - piece.mass, origin + piece.own_centre - whole.own_centre
    if left > _NOTHING * piece.mass:
        whole.own_inertia -= piece.own_inertia + point_inertia(whole.mass * piece.mass / left, apart)
        whole.own_centre -= apart * (piece.mass / left)
        centre = whole.position + whole.rotation @ whole.own_centre
        whole.velocity, whole.centre = velocity_at(whole, centre), centre
    whole.mass = left

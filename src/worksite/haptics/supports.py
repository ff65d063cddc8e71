"""The planes that hold the proxy, and the point nearest to a goal that they allow."""

from worksite.geometry.vectors import X_AXIS, Z_AXIS, ZERO, Mat3, Vec3, cross, dot, solve3, unrotate
from worksite.haptics.tables import Stylus
from worksite.kernel import count_bits, entry, inner, lowest_bit

MOST_SUPPORTS = 4  # three that hold it, and a new one
NO_WAY = -1
_DEGENERATE = 1e-14  # determinant of the normals' products
_SLACK = 1e-13  # m


@inner
def _next_plane(stylus: Stylus, chosen: int, point: Vec3, lift: float) -> tuple[Vec3, float]:
    """The normal of the first of some planes, and how far a point lies under it."""
    if chosen == 0:
        return ZERO, 0.0
    support = stylus.supports[lowest_bit(chosen)]
    return support.normal, support.level + lift - dot(support.normal, point)


@inner
def onto_planes(stylus: Stylus, chosen: int, point: Vec3, lift: float) -> tuple[Vec3, Vec3]:
    """The nearest point that lies on up to three planes, given as bits, and its distance along each one's normal."""
    second = chosen & (chosen - 1)
    third = second & (second - 1)
    a, under_a = _next_plane(stylus, chosen, point, lift)
    b, under_b = _next_plane(stylus, second, point, lift)
    c, under_c = _next_plane(stylus, third, point, lift)
    if second == 0:
        return point + a * under_a, X_AXIS * under_a
    normals = Mat3(a, b, c)
    products = Mat3(normals @ a, normals @ b, Z_AXIS if third == 0 else normals @ c)
    if dot(products.x, cross(products.y, products.z)) < _DEGENERATE:
        return point, Vec3(-1.0, -1.0, -1.0)
    loads = solve3(products, Vec3(under_a, under_b, under_c))
    return point + unrotate(normals, loads), loads


@inner
def _allows(stylus: Stylus, others: int, point: Vec3, lift: float) -> bool:
    for index in range(len(stylus.supports)):
        support = stylus.supports[index]
        if (others >> index) & 1 and dot(support.normal, point) < support.level + lift - _SLACK:
            return False
    return True


@entry
def allowed_point(stylus: Stylus, goal: Vec3, lift: float) -> tuple[Vec3, int]:
    """With the planes raised by `lift`. Also the bits of those that hold it there, or NO_WAY if there is no room."""
    for chosen in range(1 << len(stylus.supports)):
        if count_bits(chosen) <= 3:
            point, loads = onto_planes(stylus, chosen, goal, lift)
            if min(loads.x, loads.y, loads.z) >= 0.0 and _allows(stylus, ~chosen, point, lift):
                return point, chosen
    return goal, NO_WAY


@inner
def keep_only(stylus: Stylus, chosen: int) -> None:
    kept = 0
    for index in range(len(stylus.supports)):
        if (chosen >> index) & 1:
            stylus.supports[kept] = stylus.supports[index]
            kept += 1
    stylus.supports.resize(kept)


@inner
def add_hit(stylus: Stylus) -> None:
    """Make a support of what the last search found. If there is no room, the oldest goes."""
    if len(stylus.supports) == MOST_SUPPORTS:
        keep_only(stylus, ~1)
    geom, support = stylus.geoms[stylus.hit_geom], stylus.supports.add()
    support.geom, support.element, support.load = stylus.hit_geom, stylus.hit_element, 0.0
    support.normal = geom.rotation @ stylus.hit_normal
    support.level = stylus.hit_level + dot(support.normal, geom.position)


@inner
def note_loads(stylus: Stylus, chosen: int, goal: Vec3) -> float:
    """Give each plane its part of the goal's depth, and return their sum."""
    loads = onto_planes(stylus, chosen, goal, 0.0)[1]
    total = loads.x + loads.y + loads.z
    for index in range(len(stylus.supports)):
        stylus.supports[index].load = loads.x if (chosen >> index) & 1 else 0.0
        if (chosen >> index) & 1:
            loads = Vec3(loads.y, loads.z, 0.0)
    return total

"""Where a carrier's wheels meet the soil: they sink, cut ruts, slip, and may bog down."""

import math

from worksite.collision.ruts import Bed
from worksite.collision.sparse_grid import SparseGrid, node_value, set_node, value_at
from worksite.collision.tables import Pair, Space
from worksite.dynamics.contacts import SHEAR
from worksite.dynamics.tables import State
from worksite.forest.layers import CARRIER
from worksite.forest.soil import DEEPEST, SoilRow, cone_index_at, mark_road
from worksite.geometry.vectors import X_AXIS, Z_AXIS, ZERO, Vec3, clamp, cross, dot, unit
from worksite.kernel import Row, Table, entry, inner
from worksite.machines import terramechanics as laws

_KILO = 1000.0
_LEAST_LOAD = 1.0  # kN
_LEAST_NUMERIC = 0.8  # below which the laws say nothing, and the wheel is helpless anyway
_LEAST_GRIP = 0.05
_FOOTPRINT, _LEAD = 0.8, 0.2  # m: its length, and how far its middle is ahead of the axle
_STRIDE = 0.1  # m of rolling between two cuts
_LOOK = 5  # steps between looks at the soil under a wheel
_SINKING_TIME = 0.1  # s
_LOAD_SMOOTHING = 0.25  # s
_CREEP = 0.1  # m/s, below which a wheel meets less than the whole of the soil's resistance
_SETTLED = 1e-3  # m that a standing wheel has yet to sink
_SUNK = 0.15  # m
_HEADWAY = 0.25  # of the speed that is asked for
_STRUGGLE = 5.0  # s
_DOUBT = 0.02  # of its weight, by which the pull that it would have the other way may be misjudged
_BELLY_DRAG = 0.5  # of the load on its belly


class Tyre(Row):
    link: int
    bed: int  # in `Ruts.beds`
    radius: float  # m
    width: float  # m, of it or of the track round it
    span: float  # m: its diameter, and what a track adds to that
    friction: float  # its material's, as is
    rolling_resistance: float

    load: float  # N on the soil, smoothed
    is_on_soil: bool
    cone_index: float  # kPa, under it
    numeric: float
    floor: float  # m: the depth of the rut under it,
    wall: Vec3  # and the lean of that across it
    rolled: float  # m since its last cut; negative backwards


class TyresRow(Row):
    state: State
    soil: SoilRow
    tyres: Table[Tyre]
    pressure: float  # kPa
    mark: float  # that it leaves on the soil's `road`
    is_bedded: bool  # Its wheels have been put down in whatever ruts were there.
    struggled_ahead: float  # s, less those in which it has made headway
    struggled_astern: float
    has_bogged: bool  # at any time


@inner
def _ahead(state: State, tyre: Tyre) -> Vec3:
    """The level direction in which it rolls."""
    link = state.skeleton.links[tyre.link]
    return unit(cross(state.skeleton.bodies[link.body].rotation @ link.axis, Z_AXIS), X_AXIS)


@inner
def _covered(offset: float, half: float, cell: float) -> float:
    """The share of a cell that lies within a strip."""
    return clamp((half - abs(offset)) / cell + 0.5, 0.0, 1.0)


@inner
def _deepen_rut(depths: SparseGrid, tyre: Tyre, middle: Vec3, ahead: Vec3, passes: float) -> None:
    """Deepen the footprint by part of a pass or, with none, to the depth of a first pass."""
    first, exponent = laws.first_rut(tyre.numeric, 2.0 * tyre.radius), laws.pass_exponent(tyre.cone_index)
    cell = depths.cell
    reach = 0.5 * math.hypot(_FOOTPRINT + cell, tyre.width + cell)
    for j in range(math.ceil((middle.y - reach) / cell), math.floor((middle.y + reach) / cell) + 1):
        for i in range(math.ceil((middle.x - reach) / cell), math.floor((middle.x + reach) / cell) + 1):
            east, north = i * cell - middle.x, j * cell - middle.y
            along = _covered(east * ahead.x + north * ahead.y, 0.5 * _FOOTPRINT, cell)
            aside = _covered(north * ahead.x - east * ahead.y, 0.5 * tyre.width, cell)
            if along * aside > 0.0:
                depth = node_value(depths, i, j)
                rolled = laws.deepened(depth, first * aside, passes * along, exponent)
                set_node(depths, i, j, min(rolled if passes > 0.0 else max(depth, first * aside * along), DEEPEST))


@inner
def _depth_at(depths: SparseGrid, place: Vec3) -> float:
    return value_at(depths, place.x, place.y)


@inner
def _look_at_soil(tyres: TyresRow, tyre: Tyre, hub: Vec3, ahead: Vec3) -> None:
    """A rigid tyre that is partly over a rut's wall rides on that, and is pushed towards the floor."""
    depths, left = tyres.soil.ruts.depths, cross(Z_AXIS, ahead) * tyre.width
    tyre.cone_index = cone_index_at(tyres.soil, hub.x, hub.y)
    load = max(tyre.load / _KILO, _LEAST_LOAD)
    tyre.numeric = max(laws.wheel_numeric(tyre.cone_index, load, tyre.width, tyre.span, tyres.pressure), _LEAST_NUMERIC)
    tyre.floor = 0.5 * (_depth_at(depths, hub + left * 0.2) + _depth_at(depths, hub - left * 0.2))
    fall = _depth_at(depths, hub + left * 0.5) - _depth_at(depths, hub - left * 0.5)
    tyre.wall = left * (fall / (tyre.width * tyre.width))


@inner
def _set_friction(space: Space, body: int, friction: float) -> None:
    collider = space.colliders[body]
    for index in range(collider.first, collider.first + collider.count):
        space.volumes[index].friction = friction


@inner
def _apply_soil(tyres: TyresRow, tyre: Tyre, bed: Bed) -> None:
    """The soil's resistance takes torque from the wheel and, by leaning its reaction back, grip as well."""
    state = tyres.state
    hub, ahead = state.skeleton.bodies[bed.body], _ahead(state, tyre)
    if state.steps % _LOOK == 0 or not tyres.is_bedded:
        _look_at_soil(tyres, tyre, hub.position, ahead)
    bed.depth += (tyre.floor - bed.depth) * (min(state.dt / _SINKING_TIME, 1.0) if tyres.is_bedded else 1.0)
    drag = max(laws.rolling_resistance(tyre.numeric) - tyre.rolling_resistance, 0.0)
    bed.lean = tyre.wall - ahead * (drag * clamp(dot(hub.velocity, ahead) / _CREEP, -1.0, 1.0))
    link = state.skeleton.links[tyre.link]
    turning = clamp(link.speed * tyre.radius / _CREEP, -1.0, 1.0) if link.speed * link.qd > 0.0 else 0.0
    link.torque = -drag * tyre.load * tyre.radius * turning
    if tyre.is_on_soil and link.speed != 0.0:  # A wheel that stands has dug itself in, and holds as on hard ground.
        grip = max(laws.net_traction(tyre.numeric) + drag, _LEAST_GRIP)
        _set_friction(state.space, bed.body, min(grip, tyre.friction))


@entry
def actuate_tyres(tyres: TyresRow) -> None:
    for index in range(len(tyres.tyres)):
        _apply_soil(tyres, tyres.tyres[index], tyres.soil.ruts.beds[tyres.tyres[index].bed])
    tyres.is_bedded = True


@inner
def _relax_shear(space: Space, pair: Pair, tyre: Tyre, rolled: float) -> float:
    """Returns the N on a contact with the soil. As it rolls, sheared soil leaves the footprint, so the tyre slips."""
    a, b, shares, impulse = space.volumes[pair.volume_a], space.volumes[pair.volume_b], 0.0, 0.0
    for index in range(pair.first, pair.first + pair.count):
        point = space.points[index]
        shares, impulse = shares + (point.share if point.impulse > 0.0 else 0.0), impulse + point.impulse
    stiffness = SHEAR * shares * a.stiffness * b.stiffness / (a.stiffness + b.stiffness)
    kept = 1.0 / (1.0 + abs(rolled) * stiffness / (_KILO * laws.slip_stiffness(tyre.cone_index, tyre.width, tyre.span)))
    for index in range(pair.first, pair.first + pair.count):
        space.points[index].stretch *= kept
    return impulse / space.dt


@inner
def _roll(tyres: TyresRow, tyre: Tyre) -> None:
    """A wheel that spins cuts as much as one that travels, and all in one place."""
    state, ruts = tyres.state, tyres.soil.ruts
    link, space, load, ahead = state.skeleton.links[tyre.link], state.space, 0.0, _ahead(state, tyre)
    hub = state.skeleton.bodies[link.body]
    turned, travelled = link.qd * tyre.radius * state.dt, dot(hub.velocity, ahead) * state.dt
    for index in range(len(space.pairs)):
        if space.pairs[index].body_a == link.body and space.pairs[index].body_b == ruts.ground:
            load += _relax_shear(space, space.pairs[index], tyre, turned)
    tyre.load += (load - tyre.load) * min(state.dt / _LOAD_SMOOTHING, 1.0)
    tyre.is_on_soil = load > 0.0
    tyre.rolled += (turned if abs(turned) > abs(travelled) else travelled) if tyre.is_on_soil else 0.0
    if abs(tyre.rolled) >= _STRIDE:
        middle = hub.position + ahead * math.copysign(_LEAD, tyre.rolled)
        _deepen_rut(ruts.depths, tyre, middle, ahead, abs(tyre.rolled) / _FOOTPRINT)
        tyre.rolled = 0.0
    is_standing = tyre.is_on_soil and state.steps % _LOOK == 1 and abs(travelled) + abs(turned) < _CREEP * state.dt
    if is_standing and laws.first_rut(tyre.numeric, 2.0 * tyre.radius) > tyre.floor + _SETTLED:
        _deepen_rut(ruts.depths, tyre, hub.position, ahead, 0.0)


@inner
def _load_on_ground(space: Space, chain: int, ground: int) -> float:
    """N, through its wheels and its belly. A crane can be lifted."""
    impulse = 0.0
    for index in range(len(space.pairs)):
        pair = space.pairs[index]
        is_carrier = space.colliders[pair.body_a].chain == chain and space.volumes[pair.volume_a].layer & CARRIER != 0
        if is_carrier and pair.body_b == ground:
            for point in range(pair.first, pair.first + pair.count):
                impulse += space.points[point].impulse
    return impulse / space.dt


@inner
def _might_back_out(tyres: TyresRow, asked: float) -> bool:
    """Whether the soil, the slope and the drag of its belly leave it a chance to go the other way."""
    skeleton, chain = tyres.state.skeleton, tyres.state.skeleton.links[tyres.tyres[0].link].chain
    frame = skeleton.bodies[skeleton.links[skeleton.order[skeleton.chains[chain].first]].body]
    weight = _load_on_ground(tyres.state.space, chain, tyres.soil.ruts.ground)
    belly, pull = weight, weight * (frame.rotation.z.x * math.copysign(1.0, asked) + _DOUBT)
    for index in range(len(tyres.tyres)):
        tyre = tyres.tyres[index]
        belly, pull = belly - tyre.load, pull + laws.net_traction(tyre.numeric) * tyre.load
    return pull >= _BELLY_DRAG * max(belly, 0.0)


@inner
def _watch_struggle(tyres: TyresRow, asked: float, is_helpless: bool) -> None:
    """One that a stump or a slope has stopped in a rut has not bogged down while it can reverse."""
    dt = tyres.state.dt
    ahead = tyres.struggled_ahead + (dt * (asked > 0.0) if is_helpless else -dt)
    astern = tyres.struggled_astern + (dt * (asked < 0.0) if is_helpless else -dt)
    tyres.struggled_ahead = clamp(ahead, 0.0, 2.0 * _STRUGGLE)
    tyres.struggled_astern = clamp(astern, 0.0, 2.0 * _STRUGGLE)
    if is_helpless and (ahead if asked > 0.0 else astern) > _STRUGGLE:
        tyres.has_bogged |= min(ahead, astern) > _STRUGGLE or not _might_back_out(tyres, asked)


@entry
def sense_tyres(tyres: TyresRow) -> None:
    """It struggles when it has sunk, and is driven with little headway."""
    state, count = tyres.state, len(tyres.tyres)
    middle, asked, made, deepest = ZERO, 0.0, 0.0, 0.0
    for index in range(count):
        tyre = tyres.tyres[index]
        link = state.skeleton.links[tyre.link]
        hub = state.skeleton.bodies[link.body]
        _set_friction(state.space, link.body, tyre.friction)  # as saved states expect it between steps
        _roll(tyres, tyre)
        middle, deepest = middle + hub.position * (1.0 / count), max(deepest, tyre.floor)
        asked, made = asked + link.speed * tyre.radius / count, made + dot(hub.velocity, _ahead(state, tyre)) / count
    if abs(asked) > _CREEP:
        mark_road(tyres.soil, middle.x, middle.y, tyres.mark)
        _watch_struggle(tyres, asked, deepest > _SUNK and made / asked < _HEADWAY)

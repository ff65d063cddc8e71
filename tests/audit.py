"""Watches every step of a harvest for what must never happen. Shared by the tests and the benchmarks."""

import math

import numpy as np

from worksite.cab.gauges import Gauges
from worksite.collision.tables import ASLEEP, AWAKE
from worksite.dynamics.plugin import Plugin
from worksite.dynamics.tables import State
from worksite.forest.hinges import strength_of
from worksite.forest.layers import BRUSH, STEM
from worksite.forest.tables import Woods
from worksite.geometry.vectors import Z_AXIS, ZERO, Vec3, clamp, cross, dot, norm, unrotate
from worksite.kernel import NONE, Row, Table, entry, inner
from worksite.machines.hydraulics.diesel import FUEL_HEAT
from worksite.machines.hydraulics.tables import HydraulicsRow
from worksite.model.tables import BodyRow, Skeleton
from worksite.site.site import DT

LEVERS = ("drive", "steer", "slew", "lift", "reach", "telescope", "rotator", "feed")
CHANCES = {"tip_mode": 0.5, "saw": 0.3, "tilt_down": 0.7, "grip": 0.97, "brake": 0.1, "gather": 0.3}
STEPS_PER_LOOK = 10
DEEPEST_STEM = 0.3  # m that the centre of a stem may be under the ground: about the radius of the thickest


class Books(Row):
    state: State
    before: Table[float]  # J, for each body
    woods: Woods
    bent: float  # J in the trees' hinges, before the step
    balance: float  # J, since they were opened
    lowest: float
    sprung: float  # J in the springs, when the balance was at its lowest
    gained: float  # J: the most by which the books have risen


@inner
def _energy(body: BodyRow, gravity: Vec3) -> float:
    spin = unrotate(body.rotation, body.spin)
    kinetic = body.mass * dot(body.velocity, body.velocity) + dot(spin, body.own_inertia @ spin)
    return 0.5 * kinetic - body.mass * dot(gravity, body.centre)


@inner
def _kinematic_velocity(skeleton: Skeleton, body: int, point: Vec3) -> Vec3:
    """What the kinematic joints above a body add to the velocity of one of its points."""
    velocity, index = ZERO, skeleton.bodies[body].link
    while index != NONE:
        link = skeleton.links[index]
        moved = skeleton.bodies[link.body]
        if link.kinematic:
            velocity += cross(moved.rotation @ link.axis, point - moved.position) * link.qd
        index = link.parent
    return velocity


@inner
def _last_part(state: State) -> float:
    """s. A step in which something spins fast is taken in parts, and the contacts' terms are those of the last."""
    for index in range(len(state.space.pairs)):
        depth = state.space.points[state.space.pairs[index].first].depth
        line = state.lines[state.couplings[index].first_line]
        if line.bias != 0.0:
            return line.spring * depth / line.bias
    return state.dt


@inner
def _work_of_jaws(state: State) -> float:
    """They are kinematic, so they have no effort to read. What they take back is not counted."""
    work = 0.0
    for index in range(len(state.space.pairs)):
        pair = state.space.pairs[index]
        for place in range(pair.first, pair.first + pair.count):
            point = state.space.points[place]
            velocity = _kinematic_velocity(state.skeleton, pair.body_a, point.position)
            velocity -= _kinematic_velocity(state.skeleton, pair.body_b, point.position)
            work -= point.impulse * dot(point.normal, velocity)
    return max(work, 0.0) * state.dt / _last_part(state)


@inner
def in_hinges(woods: Woods) -> float:
    """J, from the angles between the sections. A hinge's moment rises no further than its strength.

    The rollers' work in straightening a stem is done between steps, as its hinges stiffen.
    """
    total, bodies = 0.0, woods.state.skeleton.bodies
    for index in range(len(woods.hinges)):
        hinge = woods.hinges[index]
        joint = woods.state.joints[hinge.joint]
        upper = bodies[joint.body_a].rotation @ Z_AXIS
        lower = joint.axes_b.z if joint.body_b == NONE else bodies[joint.body_b].rotation @ joint.axes_b.z
        angle = math.atan2(norm(cross(upper, lower)), dot(upper, lower))
        elastic = min(angle, strength_of(hinge, woods.stems[hinge.stem]) / hinge.stiffness)
        total += hinge.stiffness * elastic * (angle - 0.5 * elastic)
    return total


@entry
def open_books(books: Books) -> None:
    state, books.bent = books.state, in_hinges(books.woods)
    books.before.resize(len(state.skeleton.bodies))
    for place in range(len(state.space.listed)):  # The others have not changed since they were last listed.
        index = state.space.listed[place]
        if state.space.colliders[index].state >= ASLEEP:
            books.before[index] = _energy(state.skeleton.bodies[index], state.skeleton.gravity)


@inner
def unpaid(books: Books) -> float:
    """J that bodies and hinges gained since `open_books`, less the work of the drives, the jaws and their grip."""
    state, total = books.state, in_hinges(books.woods) - books.bent
    for place in range(len(state.space.listed)):
        index = state.space.listed[place]
        if state.space.colliders[index].state >= ASLEEP:
            total += _energy(state.skeleton.bodies[index], state.skeleton.gravity) - books.before[index]
    for index in range(len(state.skeleton.order)):
        link = state.skeleton.links[state.skeleton.order[index]]
        total -= link.effort * link.qd * state.dt
    total -= _work_of_jaws(state)
    for index in range(len(state.joints)):
        if state.joints[index].generation > 0 and not state.joints[index].lets_sleep:
            coupling = state.couplings[state.joints[index].coupling]
            for place in range(coupling.first_ball, coupling.first_ball + coupling.balls):
                total -= dot(state.balls[place].impulse, state.balls[place].speed)
    return total


@inner
def in_springs(state: State) -> float:
    """J in the contacts at the end of the step, the tyres' among them."""
    total, dt = 0.0, _last_part(state)
    for index in range(len(state.space.pairs)):
        pair, coupling = state.space.pairs[index], state.couplings[index]
        for k in range(pair.count):
            point, line = state.space.points[pair.first + k], state.lines[coupling.first_line + k]
            squeezed = max(point.depth - dt * line.speed, 0.0) / dt
            total += 0.5 * line.spring * squeezed * squeezed
            total += 0.5 * state.balls[coupling.first_ball + k].spring * dot(point.stretch, point.stretch) / dt**2
    return total


@entry
def close_books(books: Books) -> None:
    books.balance += unpaid(books)
    sprung = in_springs(books.state)
    if books.balance + sprung < books.lowest:
        books.lowest, books.sprung = books.balance + sprung, sprung
    books.gained = max(books.gained, books.balance + min(sprung, books.sprung) - books.lowest)


class EngineBooks(Row):
    """What a machine's drives have given, less what its engine gave their pumps."""

    oil: HydraulicsRow
    chain: int
    given: float  # J
    lowest: float
    overdrawn: float  # J: the most by which that balance has risen


@entry
def close_engine_books(books: EngineBooks) -> None:
    """A drive works at the oil's end of its spring. One that slips there only makes heat, and none gives any back."""
    skeleton = books.oil.state.skeleton
    chain = skeleton.chains[books.chain]
    for place in range(chain.first, chain.first + chain.count):
        link = skeleton.links[skeleton.order[place]]
        books.given += max(link.effort * clamp(link.qd, min(link.commanded, 0.0), max(link.commanded, 0.0)), 0.0) * DT
    balance = books.given - books.oil.diesel.work
    books.lowest = min(books.lowest, balance)
    books.overdrawn = max(books.overdrawn, balance - books.lowest)


class Audit(Plugin):
    """Friction and damping only take energy, so the books should never rise above their lowest.

    What springs have gained since then counts only once they have passed it to a body. The drives' work is in turn
    paid for by the engines, and theirs by fuel.
    """

    period = STEPS_PER_LOOK

    def __init__(self, site):
        self.site, self._engine = site, site.engine
        self._books = Books(state=site.engine.state, woods=site.forest.woods)
        # A stored site's logs are asleep from the start, and so are not listed until they wake.
        self._books.before.fill(np.array([_energy(body, site.engine.skeleton.gravity) for body in site.engine.bodies]))
        machines = [seat.machine for seat in site.seats if seat.machine.spec.hydraulics]
        self.engines = [EngineBooks(oil=each.hydraulics.row, chain=each.assembly.chain) for each in machines]
        self.deepest = self.fastest = 0.0  # m of a centre under the ground, and m/s
        self.bent = 0.0  # m: the same for a stem, which is soft because it would bend
        self.is_finite = True
        site.engine.plug_in(self)

    @property
    def gained(self):
        """J that came from nowhere: to the bodies, to the drives or to the engines."""
        unburnt = [each.oil.diesel.work - FUEL_HEAT * each.oil.diesel.fuel for each in self.engines]
        return max(self._books.gained, *(each.overdrawn for each in self.engines), *unburnt, 0.0)

    def actuators(self):
        return [open_books.hook(self._books)]

    def sensors(self):
        return [close_books.hook(self._books), *map(close_engine_books.hook, self.engines)]

    def handle(self, event):
        """A tree may be built or woken between the actuators and the solver."""
        open_books(self._books)

    def deepest_slash(self):
        """m. A lying tree's branches bend in life, but here reach into the ground, and come up once they are cut."""
        x, y, z = self.site.forest.slash.table()[:, :3].T
        return float(np.max(self.site.forest.terrain.height_at(x, y) - z, initial=0.0))

    def update(self):
        space = self._engine.space
        awake = np.flatnonzero(space.colliders.array["state"] == AWAKE)
        bodies, colliders = self._engine.bodies.array[awake], space.colliders.array[awake]
        self.is_finite &= all(np.isfinite(bodies[name]).all() for name in ("centre", "rotation", "velocity", "spin"))
        x, y, z = bodies["centre"].T
        under = self.site.forest.terrain.height_at(x, y) - z
        layers = space.volumes.array["layers"][colliders["first"]]
        self.deepest = max(self.deepest, float(under[layers & (BRUSH | STEM) == 0].max()))
        self.bent = max(self.bent, float(under[layers & STEM != 0].max(initial=0.0)))
        self.fastest = max(self.fastest, float(np.linalg.norm(self._velocities(awake), axis=1).max()))

    def _velocities(self, awake):
        """Of centres of mass. A tree has one, however many sections it is in, with any top that has just left it."""
        forest, bodies = self.site.forest, self._engine.bodies.array
        wholes = np.arange(len(bodies))
        for hinge in forest.woods.hinges:
            wholes[hinge.body] = forest.woods.stems[hinge.stem].body
        for body, (tree, _) in forest.slash.tops.items():
            wholes[body] = body if forest.trees[tree].is_slash else forest.trees[tree].row.body
        momenta = np.zeros((len(bodies), 3))
        np.add.at(momenta, wholes, bodies["velocity"] * bodies["mass"][:, None])
        masses = np.bincount(wholes, bodies["mass"], len(bodies))[:, None]
        return np.divide(momenta, masses, out=bodies["velocity"].copy(), where=masses > 0)[wholes[awake]]


def check_owners(site):
    """Each stem that is held is in the head of its owner, and in no other."""
    heads = [seat.machine.head for seat in site.seats if not seat.is_forwarder]
    held = {stem.number: head.row.machine for head in heads for stem in (head.stem, *head.carried) if stem}
    owners = site.forest.woods.stems.array["owner"]
    assert {int(stem): int(owners[stem]) for stem in np.flatnonzero(owners != NONE)} == held


def random_controls(random, **chances):
    levers = {lever: random.uniform(-1, 1) for lever in LEVERS}
    return levers | {button: bool(random.random() < chance) for button, chance in (CHANCES | chances).items()}


def flail(site, random, seconds, **chances):
    """Random controls in every seat, each held for up to 3 s, until the time is up or a machine has tipped."""
    end = site.time + seconds
    gauges = [Gauges(seat.machine, seat.haul_scorer if seat.is_forwarder else seat.scorer) for seat in site.seats]
    while site.time < end and not any(seat.machine.has_tipped for seat in site.seats):
        for seat in site.seats:
            controls = random_controls(random, **chances)
            controls["grapple"] = controls["feed"]
            seat.set_controls(**{name: value for name, value in controls.items() if name in seat.controls})
        for _ in range(random.integers(3, 100)):
            site.step(3)
            check_owners(site)
            for seat, own in zip(site.seats, gauges, strict=True):
                own.read(seat.controls)
        assert all(np.isfinite(numbers).all() for seat in site.seats for numbers in seat.observe().values())


def fetch_a_tree(seat, standing=False, seconds=90):
    """Let the automatic operator work until a new tree is off its stump, or gripped if `standing`, or time is up."""
    site, head, end = seat.site, seat.machine.head, seat.site.time + seconds
    seat.automatic()
    had = head.stem if head.carrying else None
    while site.time < end and not seat.ended and not (head.carrying and head.stem is not had):
        site.step(5)
        if standing and head.row.is_gripped and not head.carrying:
            return

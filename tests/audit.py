"""Watches every step of a harvest for what must never happen. Shared by the tests and the benchmarks."""

import numpy as np

from worksite.collision.tables import ASLEEP, AWAKE
from worksite.dynamics.tables import State
from worksite.cab.gauges import Gauges
from worksite.cab.senses import Senses
from worksite.forestry.harvester.controls import Controls
from worksite.forest.layers import BRUSH, STEM
from worksite.operators.automatic import AutomaticOperator
from worksite.operators.rejoining import roads_from_here
from worksite.geometry.vectors import ZERO, Vec3, cross, dot, unrotate
from worksite.kernel import Row, Table, entry, inner
from worksite.model.tables import NONE, BodyRow, Skeleton

LEVERS = ("drive", "steer", "slew", "lift", "reach", "telescope", "level", "rotator", "feed")
CHANCES = {"tip_mode": 0.5, "saw": 0.3, "tilt_down": 0.7, "grip": 0.97, "brake": 0.1}
STEPS_PER_LOOK = 10


class Books(Row):
    state: State
    before: Table[float]  # J, for each body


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
    return max(work, 0.0)


@entry
def open_books(books: Books) -> None:
    state = books.state
    books.before.resize(len(state.skeleton.bodies))
    for place in range(len(state.space.listed)):  # The others have not changed since they were last listed.
        index = state.space.listed[place]
        if state.space.colliders[index].state >= ASLEEP:
            books.before[index] = _energy(state.skeleton.bodies[index], state.skeleton.gravity)


@entry
def unpaid(books: Books) -> float:
    """J that the bodies gained in the step since `open_books`, less the work of the drives, the jaws and their grip."""
    state, total = books.state, 0.0
    for place in range(len(state.space.listed)):
        index = state.space.listed[place]
        if state.space.colliders[index].state >= ASLEEP:
            total += _energy(state.skeleton.bodies[index], state.skeleton.gravity) - books.before[index]
    for index in range(len(state.skeleton.order)):
        link = state.skeleton.links[state.skeleton.order[index]]
        total -= link.effort * link.qd * state.dt
    total -= _work_of_jaws(state)
    for tether in range(len(state.tethers)):
        first = state.couplings[len(state.space.pairs) + tether].first_ball
        for index in range(first, first + 2):
            total -= dot(state.balls[index].impulse, state.balls[index].speed)
    return total


@entry
def in_springs(state: State) -> float:
    """J in the contacts at the end of the step, the tyres' among them."""
    total = 0.0
    for index in range(len(state.space.pairs)):
        pair, coupling = state.space.pairs[index], state.couplings[index]
        for k in range(pair.count):
            point, line = state.space.points[pair.first + k], state.lines[coupling.first_line + k]
            squeezed = max(point.depth - state.dt * line.speed, 0.0) / state.dt
            total += 0.5 * line.spring * squeezed * squeezed
            total += 0.5 * state.balls[coupling.first_ball + k].spring * dot(point.stretch, point.stretch) / state.dt**2
    return total


class Audit:
    """Friction and damping only take energy, so the books should never rise above their lowest.

    What springs have gained since then counts only once they have passed it to a body.
    """

    def __init__(self, harvest):
        self.harvest, self._engine = harvest, harvest.engine
        self._books = Books(state=harvest.engine.state)
        self._balance = self._lowest = self._sprung = 0.0  # J
        self.gained = 0.0  # J: the most by which the books have risen
        self.deepest = self.fastest = 0.0  # m of a centre under the ground, and m/s
        self.bent = 0.0  # m: the same for a stem, which is soft because it would bend
        self.is_finite = True
        self._step, self._engine.step = self._engine.step, self._audited_step

    def _audited_step(self):
        open_books(self._books)
        self._step()
        self._balance += unpaid(self._books)
        sprung = in_springs(self._engine.state)
        if self._balance + sprung < self._lowest:
            self._lowest, self._sprung = self._balance + sprung, sprung
        self.gained = max(self.gained, self._balance + min(sprung, self._sprung) - self._lowest)
        if self._engine.steps % STEPS_PER_LOOK == 0:
            self._look()

    def deepest_slash(self):
        """m. A lying tree's branches bend in life, but here reach into the ground, and come up once they are cut."""
        x, y, z = self.harvest.forest.slash.table()[:, :3].T
        return float(np.max(self.harvest.forest.terrain.height_at(x, y) - z, initial=0.0))

    def _look(self):
        space = self._engine.space
        awake = np.flatnonzero(space.colliders.array["state"] == AWAKE)
        bodies, colliders = self._engine.bodies.array[awake], space.colliders.array[awake]
        self.is_finite &= all(np.isfinite(bodies[name]).all() for name in ("centre", "rotation", "velocity", "spin"))
        x, y, z = bodies["centre"].T
        under = self.harvest.forest.terrain.height_at(x, y) - z
        layers = space.volumes.array["layers"][colliders["first"]]
        self.deepest = max(self.deepest, float(under[layers & (BRUSH | STEM) == 0].max()))
        self.bent = max(self.bent, float(under[layers & STEM != 0].max(initial=0.0)))
        self.fastest = max(self.fastest, float(np.linalg.norm(bodies["velocity"], axis=1).max()))


def random_controls(random):
    levers = {lever: random.uniform(-1, 1) for lever in LEVERS}
    return Controls(**levers, **{button: bool(random.random() < chance) for button, chance in CHANCES.items()})


def flail(harvest, random, seconds):
    """Random controls, each held for up to 3 s, until the time is up or the machine has tipped. Returns the last."""
    end, machine = harvest.time + seconds, harvest.harvester
    gauges, senses = Gauges(machine, harvest.forest), Senses(machine, harvest.forest)
    while True:
        controls = random_controls(random)
        for _ in range(random.integers(10, 300)):
            harvest.step(controls)
            gauges.read(controls)
            assert np.isfinite(senses._stem()).all()
        if harvest.time >= end or harvest.harvester.has_tipped:
            return controls


def fetch_a_tree(harvest, found, standing=False, seconds=90):
    """Let the automatic operator work until a new tree is off its stump, or gripped if `standing`, or time is up."""
    machine, forest, end = harvest.harvester, harvest.forest, harvest.time + seconds
    operator = AutomaticOperator(machine, forest, roads_from_here(harvest.roads, machine, forest), None, found)
    sawn = len(forest.sawn)
    while len(forest.sawn) == sawn and harvest.time < end and not operator.ended:
        harvest.step(operator.controls())
        if standing and machine.head.gripped and not machine.head.carrying:
            return

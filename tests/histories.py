"""Worlds with one of everything, random things to do to them, and all that can be read from them."""

import contextlib
from functools import cache, partial
from pathlib import Path

import numpy as np

import worksite as ws
from robots import URDFS
from worksite.geometry.vectors import X_AXIS, Y_AXIS, Z_AXIS, Vec3
from worksite.kernel import Row, Table
from worksite.model.links import Joint, Link
from worksite.model.mechanism import Actuator, Mechanism, Strand, Tendon
from worksite.model.parts import Part, mass_of
from worksite.model.tables import BALL, BALL_AXIS, REVOLUTE

FOUR_BAR = Path(ws.__file__).parent / "scene" / "scenes" / "machines" / "double-four-bar.toml"
GO1_STANDING = [0, 0.8, -1.6] * 4
KINDS = ("plain", "shapes", "sprung", "explicit")
SOLIDS = (ws.Box((0.3, 0.2, 0.4)), ws.Sphere(0.15), ws.Capsule(0.1, 0.5), ws.Cylinder(0.15, 0.4))
WEDGE = ws.Mesh([(0, 0, 0), (0.5, 0, 0), (0, 0.5, 0), (0, 0, 0.3)], [(0, 2, 1), (0, 1, 3), (0, 3, 2), (1, 2, 3)])
machine = cache(ws.load_machine)


@cache
def juggler():
    """With a ball joint, springs, armature, a tendon and lagging actuators."""
    parts = (Part(SOLIDS[2], ws.Material(), Vec3(0.0, 0.0, -0.4)),)
    below, mass = Vec3(0.0, 0.0, -0.8), mass_of(parts)
    hinge = partial(Joint, kind=REVOLUTE, axis=X_AXIS, effort=50.0, armature=0.01, spring=2.0, damping=0.1)
    links = [
        Link("base"),
        Link("upper", "base", hinge("shoulder"), parts, mass),
        Link("lower", "upper", hinge("elbow", position=below), parts, mass),
        Link("x", "lower", Joint("wrist x", BALL_AXIS, below, axis=X_AXIS)),
        Link("y", "x", Joint("wrist y", BALL_AXIS, axis=Y_AXIS)),
        Link("hand", "y", Joint("wrist z", BALL, axis=Z_AXIS, swing=1.0), parts, mass),
    ]
    both = tuple(Strand(name, (1.0, 0.0, 0.0, 0.0)) for name in ("shoulder", "elbow"))
    actuators = (
        Actuator("both", both, lag=0.05),
        Actuator("elbow", both[1:], Vec3(9.0, 0.0, 0.0), Vec3(0.0, -9.0, -1.0)),
    )
    mechanism = Mechanism((Tendon("cord", both, 5.0, friction=0.1, limits=(-0.3, 0.3)),), actuators)
    return ws.Machine("juggler", links, {}, "juggler", mechanism=mechanism)


def standing_go1():
    world = ws.World(dt=0.005)
    world.add_body(ws.Plane(), static=True)
    world.add_machine(machine(URDFS["go1"]), floating=True, position=(0, 0, 0.3), q=GO1_STANDING)
    world.step(100)
    return world


def drag(body, world):
    if body in world.bodies:
        body.apply_force(-0.5 * body.velocity)


def build(kind):
    world = ws.World(dt=1e-4, integrator="explicit") if kind == "explicit" else ws.World()
    if kind == "shapes":
        heights = np.random.default_rng(0).uniform(-0.03, 0, (12, 12))
        world.add_body(ws.HeightField(heights, 0.5), static=True, position=(-3, -3, 0))
        world.add_body(WEDGE, static=True, position=(0.6, 0, 0))
        for place, shape in enumerate((WEDGE, ws.Cone(0.2, 0.3), WEDGE)):
            world.add_body(shape, position=(0.7, 0.1, 0.5 + 0.4 * place))
    else:
        world.add_body(ws.Plane(), static=True)
    for level in range(3):
        world.add_body(SOLIDS[0], position=(-1, 0, 0.2 + 0.4 * level))
    world.add_force(partial(drag, world.add_body(SOLIDS[1], position=(-1, 1, 0.15), name="ball")))
    joints = "springs" if kind == "sprung" else "rigid"
    world.add_machine(machine("puma"), position=(0, -1.5, 0), joints=joints)
    world.add_machine(machine(FOUR_BAR), position=(0, 4, 2), self_collision=False)
    if kind != "sprung":
        world.add_machine(juggler(), position=(3, 3, 3)).set_control([5, 1])
    if kind == "plain":
        world.add_machine(machine(URDFS["go1"]), floating=True, position=(0, 0.5, 0.3), q=GO1_STANDING)
    return world


def act(world, seed, count, keeps_things=False):
    """The same seed does the same to two worlds that hold the same."""
    random = np.random.default_rng(seed)
    for _ in range(count):
        actions = _CHANGES if keeps_things or random.random() < 0.6 else _COMINGS_AND_GOINGS
        with contextlib.suppress(ws.InputError, ws.SimulationError):
            actions[random.integers(len(actions))](world, random)
        if random.random() < 0.6:
            with contextlib.suppress(ws.SimulationError):
                world.step(int(random.choice([1, 2, 7, 70])))


def _one_of(things, random):
    if not things:
        raise ws.InputError("There are none")
    return things[random.integers(len(things))]


def _body(world, random):
    return _one_of(world.bodies[1:], random)


def _link(world, random):
    robot = _one_of(world.robots, random)
    return robot.link(_one_of(robot.machine.link_names, random))


def _command(name, size, world, random):
    robot = _one_of(world.robots, random)
    getattr(robot, name)(robot.q * (name in ("set_target", "set_state")) + random.uniform(-size, size, len(robot.q)))


def _control(world, random):
    robot = _one_of([robot for robot in world.robots if robot.machine.actuator_names], random)
    robot.set_control(random.uniform(-5, 5, len(robot.control)))


def _attach(world, random):
    robot = _one_of(world.robots, random)
    robot.attach(_body(world, random), robot.machine.link_names[-1])


def _release(world, random):
    robot = _one_of([robot for robot in world.robots if robot.attached], random)
    robot.release(_one_of(robot.attached, random))


def _throw(world, random):
    _one_of([_body(world, random), _link(world, random)], random).velocity = random.uniform(-1, 1, 3)


def _add_body(world, random):
    place = random.uniform((-1.5, -1, 1), (1, 1, 2))
    material = ws.Material(stiffness=1e5, restitution=random.choice([0, 0.7]))
    spin = random.uniform(-20, 20, 3)
    world.add_body(_one_of(SOLIDS, random), material, angular_velocity=spin, position=place, rpy=random.random(3))


_CHANGES = (
    partial(_command, "set_target", 0.3),
    partial(_command, "set_speed", 0.3),
    partial(_command, "set_torque", 2.0),
    partial(_command, "set_state", 0.01),
    _control,
    lambda world, random: _one_of(world.robots, random).set_gains(random.uniform(20, 200), random.uniform(1, 5)),
    lambda world, random: _one_of(world.robots, random).mass_matrix(),
    _attach,
    _release,
    _throw,
    lambda world, random: _body(world, random).set_force(random.uniform(-5, 5, 3)),
    lambda world, random: _link(world, random).set_force(random.uniform(-5, 5, 3)),
    lambda world, random: _body(world, random).apply_force(random.uniform(-50, 50, 3)),
    lambda world, random: _body(world, random).set_pose(random.uniform((-2, -1, 1), (2, 1, 2))),
    lambda world, random: world.raycast((0, 0, 3), random.uniform(-1, 1, 3) - (0, 0, 2)),
)
_COMINGS_AND_GOINGS = (
    _add_body,
    _add_body,
    lambda world, random: world.split(_body(world, random), 0.01),
    lambda world, random: world.remove(_body(world, random)),
    lambda world, random: world.remove(_one_of(world.robots, random)),
    lambda world, random: world.add_machine(machine("puma"), position=random.uniform(3, 9, 3)),
)


def readings(world):
    """As bytes, so that equal means to the last bit."""
    links = [robot.link(name) for robot in world.robots for name in robot.machine.link_names]
    number = {body: place for place, body in enumerate(world.bodies + links)}
    energy, hit = world.energy(), world.raycast((-1, 0.01, 5), (0, 0, -1))
    values = [world.time, energy.kinetic, energy.potential, energy.elastic, hit.distance if hit else -1]
    for body in number:
        values += [body.position, body.rotation, body.velocity, body.angular_velocity, body.mass, body.sleeping]
    for each in world.contacts():
        values += [number[each.body_a], number[each.body_b], each.position, each.normal, each.depth, each.force]
    for robot in world.robots:
        values += [robot.q, robot.qd, robot.effort, robot.control, *robot.joint_force(robot.machine.joint_names[-1])]
    return np.concatenate([np.ravel(value) for value in values]).tobytes()


def objects_in(root):
    """All of ours that it holds at any depth, with the arrays and containers on the way."""
    waiting, seen = [root], {}
    while waiting:
        if id(thing := waiting.pop()) not in seen:
            seen[id(thing)] = thing
            if isinstance(thing, Row):
                waiting.append(thing._table)
            elif isinstance(thing, Table):
                waiting += thing.referred.values()
            elif isinstance(thing, dict | list | tuple | set):
                waiting += thing.values() if isinstance(thing, dict) else thing
            elif type(thing).__module__.startswith("worksite") and type(thing).__name__ != "Entry":
                waiting += getattr(thing, "__dict__", {}).values()
    return list(seen.values())


def views_of_tables(root):
    """How many arrays that it keeps lie in its own tables."""
    things = objects_in(root)
    memories = [np.frombuffer(each.memory, np.uint8) for each in things if isinstance(each, Table)]
    arrays = [each for each in things if isinstance(each, np.ndarray) and each.base is not None]
    return sum(any(np.may_share_memory(array, memory) for memory in memories) for array in arrays)

"""Machines and measures for tests of the laws of motion."""

import math
from dataclasses import replace

import numpy as np
from scipy.spatial import ConvexHull

import worksite as ws
from worksite.geometry.rotations import from_rpy
from worksite.geometry.vectors import Vec3
from worksite.model.links import Joint, Link, ball_links
from worksite.model.machine import Machine
from worksite.model.parts import Part, mass_of
from worksite.model.tables import BALL, FREE, PRISMATIC, REVOLUTE

G = 9.81
SHAPES = ("box", "cylinder", "capsule", "cone", "sphere", "hull")


def machine_of(folder, text):
    (path := folder / "machine.toml").write_text(f'version = 2\nname = "test"\n{text}', encoding="utf-8")
    return ws.load_machine(path)


def links_of(robot):
    return [robot.link(name) for name in robot.machine.link_names]


def momenta(bodies):
    """The centre of mass, the momentum, and the angular momentum about that centre."""
    centre = sum(body.mass * body.centre_of_mass for body in bodies) / sum(body.mass for body in bodies)
    orbits = (np.cross(body.centre_of_mass - centre, body.mass * body.velocity) for body in bodies)
    spins = (body.inertia @ body.angular_velocity for body in bodies)
    return centre, sum(body.mass * body.velocity for body in bodies), sum(orbits) + sum(spins)


def energies(world, steps):
    found = [world.energy().total]
    for _ in range(steps):
        world.step()
        found.append(world.energy().total)
    return np.array(found)


def greatest_rise(values):
    return (values - np.minimum.accumulate(values)).max()


def random_shape(random, kind):
    size = 10 ** random.uniform(-1.5, -0.3)
    a, b, c = size * 10 ** random.uniform(-0.6, 0.3, 3)
    if kind == "hull":
        corners = random.normal(size=(12, 3)) * size / 2
        return ws.Mesh(corners, ConvexHull(corners).simplices)
    round_ones = {"cylinder": ws.Cylinder, "capsule": ws.Capsule, "cone": ws.Cone}
    return round_ones[kind](a, b) if kind in round_ones else ws.Box((a, b, c)) if kind == "box" else ws.Sphere(a)


def random_chain(random, floating, resisting=False, limited=False):
    """A tree of boxes on hinges, sprung slides and ball joints. If `resisting`, these have dampers and the like."""
    links = []
    for k in range(random.integers(2, 7)):
        box = ws.Box(tuple(random.uniform(0.05, 0.5, 3)))
        parts = (Part(box, ws.Material(), position=Vec3(*random.uniform(-0.2, 0.2, 3))),)
        kind = FREE if floating and k == 0 else int(random.choice([REVOLUTE] * 3 + [PRISMATIC, BALL]))
        place, turn, axis = Vec3(*random.uniform(-0.4, 0.4, 3)), random.uniform(-3, 3, 3), random.normal(size=3)
        joint = Joint(f"j{k}", kind, place, from_rpy(*turn), Vec3(*axis / np.linalg.norm(axis)))
        if kind == PRISMATIC:
            joint = replace(joint, spring=random.uniform(500, 3000))
        if resisting and kind != FREE:
            joint = replace(joint, armature=random.choice([0, 0.01]), damping=random.choice([0, 0, 0.05, 5]))
            joint = replace(joint, spring=joint.spring + random.choice([0, 3, 3000]), friction=random.choice([0, 0.2]))
        if limited and kind != FREE:
            joint = replace(joint, swing=0.8) if kind == BALL else replace(joint, lower=-0.7, upper=0.7)
        link = Link(f"l{k}", f"l{random.integers(max(0, k - 2), k)}" if k else None, joint, parts, mass_of(parts))
        links += ball_links(link) if kind == BALL else [link]
    return Machine("chain", links, {}, "chain")


def throw(random, robot):
    """Let every joint go, at random speeds of up to some 40 rad/s."""
    count, scale = len(robot.q), random.choice([1, 5, 20])
    shares = [0.1 if joint.kind == PRISMATIC else 1 for joint, _ in robot.joints.values()]
    robot.set_torque(np.zeros(count))
    robot.set_state(np.zeros(count), random.normal(size=count) * scale * shares)
    if robot.link("l0").is_free:
        robot.link("l0").angular_velocity = random.normal(size=3) * scale


def heading_rate(world, axis, steps):
    """rad/s at which an axis, given by a function, circles the vertical."""
    headings = []
    for _ in range(steps + 1):
        headings.append(math.atan2(axis()[1], axis()[0]))
        world.step()
    return np.polyfit(np.arange(steps + 1) * world.dt, np.unwrap(headings), 1)[0]

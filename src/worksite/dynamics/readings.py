"""What users can read from a world: its contacts, its energy, and the forces in a machine's joints."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from worksite.collision.tables import STATIC, UNUSED
from worksite.dynamics.body import Body
from worksite.dynamics.contact_records import prune_contacts
from worksite.dynamics.engine import Engine
from worksite.dynamics.tendons import tendon_energy
from worksite.geometry.vectors import ZERO, Array
from worksite.model.rigid_body import fill_masses_and_biases
from worksite.model.tables import FREE


@dataclass(frozen=True)
class Contact:
    """A point at which two bodies pressed on each other in the last step."""

    body_a: Body
    body_b: Body
    position: Array
    normal: Array  # towards `body_a`
    depth: float  # m of overlap
    force: Array  # N on `body_a`, with friction; `body_b` gets the opposite


@dataclass(frozen=True)
class Energy:
    """In joules."""

    kinetic: float
    potential: float  # of gravity, from the origin
    elastic: float  # in contacts, loops, springs and tendons

    @property
    def total(self) -> float:
        return self.kinetic + self.potential + self.elastic


def contacts_of(engine: Engine, handle: Callable[[int], Body]) -> list[Contact]:
    prune_contacts(engine.state)
    return [
        Contact(
            handle(t.body_a),
            handle(t.body_b),
            np.array(t.position + engine.origin),
            np.array(t.normal),
            t.depth,
            np.array(t.force),
        )
        for t in engine.state.contacts
    ]


def energy_of(engine: Engine) -> Energy:
    state = engine.space.colliders.array["state"]
    bodies = engine.bodies.array[(state != UNUSED) & (state != STATIC)]
    spin = np.einsum("nji,nj->ni", bodies["rotation"], bodies["spin"])
    kinetic = bodies["mass"] @ np.sum(bodies["velocity"] ** 2, axis=1)
    kinetic += np.einsum("ni,nij,nj->", spin, bodies["own_inertia"], spin)
    potential = -bodies["mass"] @ (bodies["centre"] @ engine.skeleton.gravity)
    prune_contacts(engine.state)
    elastic = engine.state.contacts.array["energy"].sum() + sum(joint.energy for joint in engine.joints())
    links = engine.skeleton.links.array[engine.skeleton.order.array]
    kinetic += links["armature"] @ links["qd"] ** 2
    elastic += 0.5 * links["spring"] @ (links["q"] - links["rest"]) ** 2
    elastic += sum(tendon_energy(engine.skeleton, tendon) for tendon in engine.skeleton.tendons)
    return Energy(float(kinetic / 2), float(potential), float(elastic))


def joint_wrench(engine: Engine, index: int) -> tuple[Array, Array]:
    """The force, and the torque about its origin, that a link's parent gives it: what its subtree needs and lacks."""
    skeleton, state = engine.skeleton, engine.state
    fill_masses_and_biases(skeleton)
    prune_contacts(state)
    link = skeleton.links[index]
    if link.joint == FREE:  # If it hangs on springs, they tell.
        springs = [joint for joint in engine.joints() if joint.link == index]
        return np.array(springs[0].force if springs else ZERO), np.array(springs[0].torque if springs else ZERO)
    below = [index]
    for member in engine.chains.members[link.chain]:
        if skeleton.links[member].parent in below:
            below.append(member)
    about, own = np.array(skeleton.bodies[link.body].position), {skeleton.links[member].body for member in below}
    torque, force = np.split(
        np.subtract(*(skeleton.links.array[k][index] for k in ("subtree_wrench", "subtree_load"))), 2
    )
    torque += np.cross(np.array(skeleton.chains[link.chain].origin) - about, force)
    accelerations = engine.chains.dofs(link.chain)["acceleration"]
    for member in below:
        body = skeleton.bodies[skeleton.links[member].body]
        turning, moving = np.split(engine.chains.jacobian(member, body.centre) @ accelerations, 2)
        rotation, arm = np.array(body.rotation), np.array(body.centre) - about
        force += body.mass * moving
        torque += rotation @ body.own_inertia @ rotation.T @ turning + np.cross(arm, body.mass * moving)
    loads = [(t.body_a, t.body_b, t.position, t.force, t.torque) for t in state.contacts]
    loads += [(p.body_a, p.body_b, p.point, p.force, p.torque) for p in engine.joints()]
    for a, b, point, push, twist in loads:
        if sign := (a in own) - (b in own):
            force -= sign * np.array(push)
            torque -= sign * (np.array(twist) + np.cross(np.array(point) - about, push))
    return force, torque

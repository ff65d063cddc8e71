"""Which pairs of bodies are checked, and how closely."""

from collections.abc import Sequence

import numpy as np

from worksite.cell.tables import CollisionPair, Motion
from worksite.collision.points import HALF_WORD
from worksite.collision.tables import STATIC, UNUSED
from worksite.dynamics.robot import Robot
from worksite.dynamics.world import World
from worksite.kernel import NONE
from worksite.model.tables import FIXED, Skeleton

TOUCH = 0.001  # m by which a part may overlap what holds it, or what it is put on


def list_pairs(motion: Motion, world: World, robots: Sequence[Robot], tips: Sequence[str]) -> None:
    """List each moving body of a robot with every body that it could hit.

    A pair that was touching stays marked so, so that one collision is not reported twice.
    """
    engine = world.engine
    colliders, skeleton = engine.space.colliders.array, engine.skeleton
    own = [body for robot in robots for body in robot.assembly.bodies()]
    solid = np.flatnonzero((colliders["state"] != UNUSED) & (colliders["count"] > 0))
    moving, is_own = colliders["state"][solid] != STATIC, np.isin(solid, own)
    motion.driven.fill(solid[moving & is_own])
    motion.others.fill(solid[moving & ~is_own])
    motion.travels.fill(np.zeros(len(colliders)))
    motion.joints.resize(len(skeleton.links))
    motion.joints.array["imposed"] = np.isin(skeleton.links.array["body"], own)
    motion.joints.array["change"] = 0.0

    a, b = (each.ravel() for each in np.meshgrid(motion.driven.array, solid, indexing="ij"))
    wanted = (~np.isin(b, motion.driven.array) | (a < b)) & ~np.isin(_keys(a, b), engine.space.excluded.array)
    wanted &= (colliders["group"][a] != colliders["group"][b]) | (colliders["group"][a] == NONE)
    pairs = np.zeros(wanted.sum(), CollisionPair.DTYPE)
    pairs["body_a"], pairs["body_b"], pairs["slack"], pairs["ancestor"] = a[wanted], b[wanted], -1.0, NONE
    _classify(pairs, world, robots, tips)
    before = motion.pairs.array[motion.pairs.array["touching"] != 0]
    pairs["touching"] = np.isin(_keys(a[wanted], b[wanted]), _keys(before["body_a"], before["body_b"]))
    motion.pairs.fill(pairs)


def _keys(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """One number for each pair of bodies, as in `Space.excluded`."""
    keys: np.ndarray = np.minimum(a, b) << HALF_WORD | np.maximum(a, b)
    return keys


def _classify(pairs: np.ndarray, world: World, robots: Sequence[Robot], tips: Sequence[str]) -> None:
    skeleton, chains = world.engine.skeleton, world.engine.space.colliders.array["chain"]
    a, b = pairs["body_a"], pairs["body_b"]
    parts = [body.index for body in world.bodies if not body.is_static]
    hands = [body for robot, tip in zip(robots, tips, strict=True) for body in _hand_of(skeleton, robot, tip)]
    handling = np.isin(a, parts) | (np.isin(b, parts) & np.isin(a, hands))
    pairs["allowance"] = np.where(handling, TOUCH, 0.0)
    pairs["in_clearance"] = ~handling & (chains[a] != chains[b])
    parents, links = skeleton.links.array["parent"].tolist(), skeleton.bodies.array["link"].tolist()
    for place in np.flatnonzero(chains[a] == chains[b]):
        above = _lineage(parents, links[a[place]])
        pairs["ancestor"][place] = next((link for link in _lineage(parents, links[b[place]]) if link in above), NONE)


def _lineage(parents: list[int], link: int) -> list[int]:
    return [] if link == NONE else [link, *_lineage(parents, parents[link])]


def _hand_of(skeleton: Skeleton, robot: Robot, tip: str) -> list[int]:
    """The bodies beyond the last joint that moves the tip."""
    parents, links = skeleton.links.array["parent"].tolist(), skeleton.links
    wrist = next((link for link in _lineage(parents, robot.assembly.indices[tip]) if links[link].joint != FIXED), NONE)
    return [links[link].body for link in robot.assembly.indices.values() if wrist in _lineage(parents, link)]

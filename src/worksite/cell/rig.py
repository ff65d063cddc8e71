"""The programmed robots of a world, moved and measured through the kernels."""

import math
from collections.abc import Iterable, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from worksite.cell.pairs import list_pairs
from worksite.cell.playing import actuate_robots, sense_robots
from worksite.cell.queries import is_free, nearest_body
from worksite.cell.sweep import measure_all, pose_robots, sweep
from worksite.cell.tables import Motion
from worksite.collision.distance import gap_to_body
from worksite.collision.tables import CAPSULE
from worksite.collision.volumes import Volumes
from worksite.dynamics.body import Body
from worksite.dynamics.robot import Robot
from worksite.dynamics.world import World
from worksite.geometry.vectors import IDENTITY, Array, Vec3
from worksite.kernel import NONE, Table, announce, compile_ahead
from worksite.model.parts import EVERYTHING

_UNSTOPPABLE = 1e9  # N or N·m
_CUBE = np.array(list(product((-1.0, 1.0), repeat=3)))
_SHARED = ("state", "playbacks", "drives", "joints", "travels", "driven", "others")

Capsule = tuple[float, float, float, float, float]
"""Upright: x, y and z of its foot, its height and its radius."""


class MotionRecord(NamedTuple):
    """A row for the start, and one for each tick."""

    q: Array  # a column for each drive
    torque: Array
    clocks: Array  # a column for each robot: the samples of its move that it has played


class Rig:
    """It takes the robots from their own drives, plays their moves exactly, and answers the planner's queries."""

    def __init__(self, world: World, robots: Sequence[Robot], tips: Sequence[str]) -> None:
        compile_ahead(
            [sweep, gap_to_body, measure_all, sense_robots],
            [actuate_robots, pose_robots, is_free, nearest_body],
            announce,
        )
        self.world, self.robots, self._tips = world, robots, tips
        self.motion = Motion(state=world.engine.state, least=math.inf, least_a=NONE)
        self._trial = Motion(**{name: getattr(self.motion, name) for name in _SHARED})
        self._way = Table[float](float)
        self._top_speeds = [[row.top_speed for _, row in robot.joints.values()] for robot in robots]
        self._moves = [robot.q[None] for robot in robots]
        self.columns: list[slice] = []  # each robot's among the drives
        for robot in robots:
            self._take_over(robot)
        self.motion.probe.set(kind=CAPSULE, axes=IDENTITY, layer=EVERYTHING, mask=EVERYTHING)
        self.update_pairs()
        for index, move in enumerate(self._moves):
            self.place(index, move[0])

    def _take_over(self, robot: Robot) -> None:
        motion, first = self.motion, len(self.motion.drives)
        motion.playbacks.add().set(
            chain=robot.assembly.chain, first_drive=first, drives=len(robot.joint_rows), speed_scale=1.0
        )
        self.columns.append(slice(first, first + len(robot.joint_rows)))
        motion.joints.resize(len(motion.state.skeleton.links))
        for link, (joint, row) in zip(robot.joint_rows, robot.joints.values(), strict=True):
            motion.joints[link].friction = joint.friction
            motion.drives.add().set(link=link, before=row.q, after=row.q)
            row.set(seeks_target=False, speed=0.0, torque=0.0, top_speed=math.inf, push=_UNSTOPPABLE, pull=_UNSTOPPABLE)

    def let_go(self) -> None:
        """From now on the robots' own drives hold them where they are."""
        for robot, top_speeds in zip(self.robots, self._top_speeds, strict=True):
            for (joint, row), top_speed in zip(robot.joints.values(), top_speeds, strict=True):
                row.set(speed=0.0, top_speed=top_speed, push=joint.friction, pull=joint.friction)
            robot.set_target(robot.q)

    @property
    def ticks(self) -> int:
        return self.motion.ticks

    def update_pairs(self) -> None:
        """Call this when a robot has taken up a body, or let one go."""
        list_pairs(self.motion, self.world, self.robots, self._tips)
        self._bodies = [_indices([*robot.links.values(), *robot.attached]) for robot in self.robots]

    def q(self, index: int) -> Array:
        return np.array(self.motion.drives.array["after"][self.columns[index]])

    def place(self, index: int, q: Array) -> None:
        """Put a robot there at once."""
        self.start(index, q[None])
        self._stand(self._all_with(index, q[None])[0])
        self.motion.pairs.array["slack"] = -1.0

    def begin(self) -> None:
        """Measure the starting pose and log it. Call this once the robots are in their places."""
        measure_all(self.motion)
        drives = self.motion.drives.array
        self.motion.log.fill(np.concatenate([drives["after"], np.zeros(len(drives) + len(self.robots))]))

    @property
    def log(self) -> MotionRecord:
        """Views, which last until it plays again."""
        width = len(self.motion.drives)
        rows = self.motion.log.array.reshape(-1, 2 * width + len(self.robots))[: self.ticks + 1]
        return MotionRecord(rows[:, :width], rows[:, width : 2 * width], rows[:, 2 * width :])

    def start(self, index: int, samples: Array) -> None:
        """Give a robot its next move, whose first sample is where it stands."""
        self._moves[index], first = samples, 0
        for playback, move in zip(self.motion.playbacks, self._moves, strict=True):
            playback.set(first_sample=first, samples=len(move))
            first += move.size
        self.motion.playbacks[index].clock = 0.0
        self.motion.samples.fill(np.concatenate([move.ravel() for move in self._moves]))

    def has_arrived(self, index: int) -> bool:
        return self.motion.playbacks[index].clock >= len(self._moves[index]) - 1

    def ticks_to_arrival(self) -> int:
        """The fewest in which a robot that is on its way can come to the end of its move."""
        left = (math.ceil(playback.samples - 1 - playback.clock) for playback in self.motion.playbacks)
        return min((ticks for ticks in left if ticks > 0), default=1)

    def keep_margin(self, index: int, ends: Sequence[Array] | Array, margin: float) -> None:
        """Make `is_free` ask for this clearance, in m, round one robot.

        A pair that is close at one of the path's `ends` need keep only half of its gap there, or no path could begin.
        """
        trial, pairs = self._trial, self.motion.pairs.array
        own = self.robots[index].assembly.bodies()
        trial.pairs.fill(pairs[np.isin(pairs["body_a"], own) | np.isin(pairs["body_b"], own)])
        usual, standing = trial.pairs.array["allowance"].copy(), self.motion.drives.array["after"].copy()
        trial.pairs.array["in_clearance"], trial.pairs.array["allowance"] = False, -2 * margin
        margins = np.full(len(usual), margin)
        for row in self._all_with(index, np.reshape(ends, (len(ends), len(self.q(index))))):
            self._stand(row)
            measure_all(trial)
            margins = np.minimum(margins, (trial.pairs.array["slack"] + 2 * margin) / 2)
        trial.pairs.array["allowance"] = np.where(margins > usual, -margins, usual)
        self._stand(standing)

    def is_free(self, index: int, way: Sequence[Array] | Array) -> bool:
        """Whether a robot could go straight through these poses, with everything else where it is now."""
        standing = self.motion.drives.array["after"].copy()
        self._way.fill(self._all_with(index, np.array(way)).ravel())
        free = is_free(self._trial, self._way)
        self._stand(standing)
        return free

    def corner_places(self, index: int, poses: Array) -> Array:
        """(poses, points, 3): the corners of boxes round a robot's links and what it holds, which move fastest."""
        engine, chosen = self.world.engine, self._bodies[index].array
        standing, bodies = self.motion.drives.array["after"].copy(), engine.bodies.array
        positions, rotations = np.empty((len(poses), len(chosen), 3)), np.empty((len(poses), len(chosen), 3, 3))
        for place, row in enumerate(self._all_with(index, poses)):
            self._stand(row)
            positions[place], rotations[place] = bodies["position"][chosen], bodies["rotation"][chosen]
        self._stand(standing)
        corners = np.array([_corners_round(engine.store.volumes(body)) for body in chosen.tolist()])
        places: Array = positions[:, :, None] + corners @ rotations.swapaxes(-1, -2)
        return places.reshape(len(poses), -1, 3)

    def nearest_to(self, point: Vec3, bodies: Sequence[Body]) -> tuple[float, Body | None]:
        """The distance of the nearest of some bodies, and that body."""
        gap, place = nearest_body(self.motion, _indices(bodies), *point, 0.0, 0.0)
        return gap, None if place == NONE else bodies[place]

    def distance_to(self, index: int, capsule: Capsule) -> float:
        """From a robot, with what it holds."""
        return nearest_body(self.motion, self._bodies[index], *capsule)[0]

    def _all_with(self, index: int, rows: Array) -> Array:
        everyone = self.motion.drives.array["after"][None].repeat(len(rows), axis=0)
        everyone[:, self.columns[index]] = rows
        return everyone

    def _stand(self, positions: Array) -> None:
        self.motion.drives.array["before"] = self.motion.drives.array["after"] = positions
        pose_robots(self.motion, 1.0)


def _indices(bodies: Iterable[Body]) -> Table[int]:
    return Table.of(int, np.array([body.index for body in bodies], np.int64))


def _corners_round(volumes: Volumes) -> Array:
    """In the body's frame: those of a cube round each end of its bounding capsule. Without a shape, its origin."""
    if not len(volumes):
        return np.zeros((2 * len(_CUBE), 3))
    cube = volumes["own_start"][0] + volumes["bound_radius"][0] * _CUBE
    return np.concatenate([cube, cube + volumes["own_span"][0]])

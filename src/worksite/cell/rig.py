"""The programmed robots of a world, moved and measured through the kernels."""

import math
from collections.abc import Sequence

import numpy as np

from worksite.cell.playing import play
from worksite.cell.sweep import is_free, measure_all, pose_robots, sweep
from worksite.cell.tables import Motion
from worksite.cell.watches import list_watches
from worksite.collision.distance import gap_to_body
from worksite.collision.tables import CAPSULE
from worksite.dynamics.body import Body
from worksite.dynamics.divergence import divergence
from worksite.dynamics.robot import Robot
from worksite.dynamics.world import World
from worksite.geometry.vectors import IDENTITY, Z_AXIS, Array, Vec3
from worksite.kernel import Table, announce, compile_ahead
from worksite.model.parts import EVERYTHING
from worksite.model.tables import NONE

_UNSTOPPABLE = 1e9  # N or N·m
_SHARED = ("state", "movers", "drives", "swings", "travels", "driven", "others")
_EXACT = 100.0  # m, up to which a probe's distance is exact


class Rig:
    def __init__(self, world: World, robots: Sequence[Robot], tips: Sequence[str]) -> None:
        compile_ahead([sweep, gap_to_body, measure_all], [play, pose_robots, is_free], announce)
        self.world, self.robots, self._tips = world, robots, tips
        self.motion = Motion(state=world._engine.state, least=math.inf, least_a=NONE)
        self._trial = Motion(**{name: getattr(self.motion, name) for name in _SHARED})
        self._way = Table[float](float)
        self._moves = [robot.q[None] for robot in robots]
        self.columns: list[slice] = []  # each robot's among the drives
        for robot in robots:
            self._take_over(robot)
        self.motion.probe.set(kind=CAPSULE, axes=IDENTITY, layer=EVERYTHING, mask=EVERYTHING)
        self.relist()
        for index, move in enumerate(self._moves):
            self.place(index, move[0])

    def _take_over(self, robot: Robot) -> None:
        motion, first = self.motion, len(self.motion.drives)
        motion.movers.add().set(chain=robot._assembly.chain, first_drive=first, drives=len(robot._rows), pace=1.0)
        self.columns.append(slice(first, first + len(robot._rows)))
        motion.swings.resize(len(motion.state.skeleton.links))
        for link, (joint, row) in zip(robot._rows, robot._joints.values(), strict=True):
            motion.swings[link].friction = joint.friction
            motion.drives.add().set(link=link, before=row.q, after=row.q)
            row.set(seeks_target=False, speed=0.0, torque=0.0, top_speed=math.inf, push=_UNSTOPPABLE, pull=_UNSTOPPABLE)

    def relist(self) -> None:
        """Call this when a robot has taken up a body, or let one go."""
        list_watches(self.motion, self.world, self.robots, self._tips)

    def q(self, index: int) -> Array:
        return np.array(self.motion.drives.array["after"][self.columns[index]])

    def place(self, index: int, q: Array) -> None:
        """Put a robot there at once."""
        self.start(index, q[None])
        self._stand(self._all_with(index, q[None])[0])
        self.motion.watches.array["room"] = -1.0

    def measure(self) -> None:
        measure_all(self.motion)

    def start(self, index: int, samples: Array) -> None:
        """Give a robot its next move, whose first sample is where it stands."""
        self._moves[index], first = samples, 0
        for mover, move in zip(self.motion.movers, self._moves, strict=True):
            mover.set(first_sample=first, samples=len(move))
            first += move.size
        self.motion.movers[index].clock = 0.0
        self.motion.samples.fill(np.concatenate([move.ravel() for move in self._moves]))

    def has_arrived(self, index: int) -> bool:
        return self.motion.movers[index].clock >= len(self._moves[index]) - 1

    def play(self, ticks: int) -> Array:
        """Until a move ends, at the latest. Returns (ticks, 2, drives): positions, and torques."""
        motion, engine, width = self.motion, self.world._engine, len(self.motion.drives)
        motion.log.resize(max(len(motion.log), 2 * width * ticks))
        motion.set(ticks_left=ticks, logged=0)
        node = play(motion)
        engine.steps += motion.logged
        if node != NONE:
            raise divergence(engine.state, node, self.world.time, self.world._describe)
        return np.array(motion.log.array[: 2 * width * motion.logged]).reshape(motion.logged, 2, width)

    def keep_margin(self, index: int, ends: Sequence[Array] | Array, margin: float) -> None:
        """Prepare `is_free` for one robot. A pair that is close at one of these poses gets less of a margin."""
        trial, watches = self._trial, self.motion.watches.array
        own = self.robots[index]._assembly.bodies()
        trial.watches.fill(watches[np.isin(watches["body_a"], own) | np.isin(watches["body_b"], own)])
        trial.watches.array["shoved"] = 0.0
        usual, standing = trial.watches.array["allowance"].copy(), self.motion.drives.array["after"].copy()
        trial.watches.array["counts"], trial.watches.array["allowance"] = False, -2 * margin
        margins = np.full(len(usual), margin)
        for row in self._all_with(index, np.reshape(ends, (len(ends), len(self.q(index))))):
            self._stand(row)
            measure_all(trial)
            margins = np.minimum(margins, (trial.watches.array["room"] + 2 * margin) / 2)
        trial.watches.array["allowance"] = np.where(margins > usual, -margins, usual)
        self._stand(standing)

    def is_free(self, index: int, way: Sequence[Array] | Array) -> bool:
        """Whether a robot could go straight through these poses, with everything else where it is now."""
        standing = self.motion.drives.array["after"].copy()
        self._way.fill(self._all_with(index, np.array(way)).ravel())
        free = is_free(self._trial, self._way)
        self._stand(standing)
        return free

    def gap_to(self, bodies: Sequence[Body], foot: Vec3, height: float, radius: float) -> tuple[float, Body | None]:
        """The nearest of some bodies to an upright capsule whose axis starts at `foot`, and its distance."""
        probe, least, nearest = self.motion.probe, math.inf, None
        probe.set(centre=foot + Z_AXIS * (height / 2), half=Z_AXIS * (height / 2), start=foot, span=Z_AXIS * height)
        probe.set(radius=radius, bound_radius=radius)
        for body in bodies:
            if (gap := gap_to_body(self.world._engine.space, probe, body._index, _EXACT, least)) < least:
                least, nearest = gap, body
        return least, nearest

    def _all_with(self, index: int, rows: Array) -> Array:
        everyone = self.motion.drives.array["after"][None].repeat(len(rows), axis=0)
        everyone[:, self.columns[index]] = rows
        return everyone

    def _stand(self, positions: Array) -> None:
        self.motion.drives.array["before"] = self.motion.drives.array["after"] = positions
        pose_robots(self.motion, 1.0)

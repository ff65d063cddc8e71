"""A harvester on made-up ground, worked by hand."""

import cmath
import math

import numpy as np

import worksite as ws
from worksite.dynamics.engine import Engine
from worksite.forestry.forest import Forest
from worksite.forestry.harvest import WAKE_REACH
from worksite.forestry.harvester.build import Build
from worksite.forestry.harvester.harvester import Harvester
from worksite.forestry.harvester.spec import HarvesterSpec
from worksite.operators.boom import Boom
from worksite.operators.felling import Felling
from worksite.operators.hands import Hands
from worksite.operators.processing import Processing
from worksite.forest.tract import Tract
from worksite.forest.stands.stand import Stand
from worksite.ground.terrain import Terrain
from worksite.model.machine import STANDARD_GRAVITY
from worksite.timber.species import Species

FAR_TREE = (70, 70, 0.2, 18)


def site_of(*trees, slope=0j, bumps=0.0):
    """Trees are (x, y, dbh, height) spruces. The ground rises by `slope` for each metre along x (real) and y."""
    x, y, dbh, height = np.array(trees, float).T
    stand = Stand(x, y, dbh, height, np.arange(1, len(x) + 1), (Species.SPRUCE,) * len(x))
    grid = np.arange(-80.0, 81)
    heights = slope.real * grid + slope.imag * grid[:, None] + bumps * np.sin(1.3 * grid + 0.9 * grid[:, None])
    return Tract(stand, Terrain(heights, (-80.0, -80.0), 1.0), (0.0, 0.0, 0.0), ())


class Rig:
    """The machine starts at the origin, facing along x. Its pillar is at x = 2.45."""

    def __init__(self, *trees, machine="harvester", **ground):
        spec = HarvesterSpec(ws.load_machine(machine))
        self.engine = Engine(0.01, STANDARD_GRAVITY, sleep=True, wake_reach=WAKE_REACH)
        self.forest = Forest(self.engine, site_of(*trees or [FAR_TREE], **ground), seed=0)
        self.machine = Harvester(spec, Build(spec), self.forest, 0.0, 0.0, 0.0)
        self.head, self.tree, self.hands = self.machine.head, self.forest.trees[0], Hands()
        self.boom = Boom(self.machine, self.forest, self.hands)
        self.felling = Felling(self.machine, self.hands, self.boom)
        self.processing = Processing(self.machine, self.hands, self.boom)
        self.run(2)

    @property
    def time(self):
        return self.engine.steps * 0.01

    def run(self, seconds, until=lambda: False, **controls):
        self.hands.set(**controls)
        for _ in range(round(seconds * 100)):
            if until():
                return True
            self.machine.control(self.hands.controls)
            self.engine.step()
            if self.engine.steps % 10 == 0:
                self.forest.tend()
        return False

    def do(self, task):
        while True:
            try:
                next(task)
            except StopIteration as end:
                return end.value
            self.run(0.05)

    def move_head(self, place, height, heading=None, seconds=12):
        for _ in range(seconds * 20):
            self.boom.aim(place, height, 0.5, heading)
            self.run(0.05)
        self.hands.rest_crane()

    def grip(self, turn=0.0):
        away = complex(*self.tree.base[:2]) - self.boom.base
        return self.do(self.felling.grip(self.tree, cmath.rect(1, cmath.phase(away) + turn)))

    def fell(self, turn=0.0):
        assert self.grip(turn) is self.tree
        assert self.do(self.felling.fell(self.tree))

    def joint(self, name):
        return self.machine.assembly.link(self.machine.spec.link_of(name).name)

    @property
    def roll(self):
        return math.asin(self.machine.rear.rotation.z.y)

"""Sites on made-up ground, and a harvester worked by hand. All of it steps in the product's own loop."""

import cmath
import math

import numpy as np

import worksite as ws
from worksite.app.harvest import HarvestJob
from worksite.app.harvest_inputs import Work
from worksite.forest.soil_input import with_soil
from worksite.forest.stands.stand import Stand
from worksite.forest.tract import Tract
from worksite.ground.terrain import Terrain
from worksite.operators.boom import Boom
from worksite.operators.felling import Felling
from worksite.operators.hands import Hands
from worksite.operators.processing import Processing
from worksite.operators.skill import Skill
from worksite.site.seat import ProgramDriver
from worksite.timber.species import Species

FAR_TREE = (70, 70, 0.2, 18)
ROCK = 20_000  # kPa: a soil for the laws of rigid ground


def tract_of(*trees, slope=0j, bumps=0.0, soil=None):
    """Trees are (x, y, dbh, height) spruces. The ground rises by `slope` for each metre along x (real) and y."""
    x, y, dbh, height = np.array(trees, float).T
    stand = Stand(x, y, dbh, height, np.arange(1, len(x) + 1), (Species.SPRUCE,) * len(x))
    grid = np.arange(-80.0, 81)
    heights = slope.real * grid + slope.imag * grid[:, None] + bumps * np.sin(1.3 * grid + 0.9 * grid[:, None])
    return with_soil(Tract(stand, Terrain(heights, (-80.0, -80.0), 1.0), (0.0, 0.0, 0.0), ()), soil)


def site_on(tract, seed=0):
    return ws.Site.of(Work.on(tract, seed), print, keeps_journal=True)


def job_on(tract, seed=0, machine=None, prices=None, trees=None, **options):
    """As `harvest --auto` would run it."""
    return HarvestJob(Work.on(tract, seed, machine, prices, trees), **options)


def run_exercise(exercise, operator=None, seconds=None):
    return HarvestJob(Work.of(exercise), operator=operator, seconds=seconds).run()


class Script(ProgramDriver):
    """Controls for some seconds each. Those that a step leaves out are as at the start."""

    def __init__(self, *steps):
        self.steps = iter([controls for seconds, controls in steps for _ in range(20 * seconds)])

    def __call__(self, seat):
        self.neutral = seat.machine.neutral
        return self

    def controls(self):
        return self.neutral | next(self.steps, {})


class Rig:
    """The machine starts at the origin, facing along x. Its pillar is at x = 2.45."""

    def __init__(self, *trees, machine="harvester", site=None, position=(0, 0), heading=0.0, **ground):
        self.site = site or site_on(tract_of(*trees or [FAR_TREE], **ground))
        self.seat = self.site.add(machine, position, heading)
        self.engine, self.forest, self.machine = self.site.engine, self.site.forest, self.seat.machine
        self.head, self.tree = self.machine.head, self.forest.trees[0]
        self.hands = Hands(dict(self.machine.neutral), Skill())
        self.boom = Boom(self.machine, self.forest, self.hands)
        self.felling = Felling(self.machine, self.hands, self.boom)
        self.processing = Processing(self.machine, self.hands, self.boom)
        self.run(2)

    @property
    def time(self):
        return self.site.time

    def run(self, seconds, until=None, **controls):
        self.hands.set(**controls)
        self.seat.set_controls(**self.hands.controls)
        if until is None:
            self.site.step(round(seconds * 100))
            return False
        for _ in range(round(seconds * 100)):
            if until():
                return True
            self.site.step()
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
        self.run(0)

    def take_up(self, stem, height, way=1):
        """Come down on a lying stem at a height on it, and shut the jaws. With `way` −1, facing its butt."""
        spot = stem.point_at(height)
        place, heading = complex(*spot[:2]), way * complex(*stem.axis[:2])
        self.run(0, grip=False, tilt_down=True)
        self.move_head(place, spot.z + 1.6, heading, seconds=10)
        self.move_head(place, spot.z + 0.6, heading, seconds=4)
        self.run(2.5, grip=True)

    def grip(self, turn=0.0):
        away = complex(*self.tree.base[:2]) - self.boom.base
        return self.do(self.felling.grip(self.tree, cmath.rect(1, cmath.phase(away) + turn)))

    def fell(self, turn=0.0):
        assert self.grip(turn) is self.tree
        assert self.do(self.felling.fell(self.tree))

    def joint(self, name):
        return self.machine.joint(name)

    @property
    def roll(self):
        return math.asin(self.machine.rear.rotation.z.y)


def outcome(task):
    """Of one that only thinks, and so needs no steps between its ticks."""
    try:
        while True:
            next(task)
    except StopIteration as end:
        return end.value

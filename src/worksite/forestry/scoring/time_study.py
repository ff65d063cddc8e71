"""Divides the work into elements and trees, by what the machine is seen to do."""

import cmath
import math
from collections import defaultdict
from dataclasses import dataclass, field

from worksite.forestry.forest import Forest
from worksite.forestry.harvester.harvester import Harvester
from worksite.forestry.lengths import LEAST_DBH
from worksite.forestry.operator.plane import facing, flat
from worksite.forestry.scoring.meters import Meters
from worksite.forestry.trees.tree import Stage, Tree
from worksite.geometry.vectors import Vec3, norm
from worksite.model.tables import NONE

_DRIVING, _BOOM_MOVING = 0.1, 0.05  # m/s
_BAR_PAST_STEM, _BAR_SWEEP = 0.15, 0.2  # m beyond the stem, and to each side
_GRAZING = 0.08  # m over the ground, where the bar is in the humus. A head that rests on the ground saws at 0.07.


class Spent(defaultdict[str, float]):
    """Each element's seconds, tip_path_m, energy_j and ground_cuts."""

    def __init__(self) -> None:
        super().__init__(float)

    def add(self, other: "Spent") -> None:
        for name, amount in other.items():
            self[name] += amount


@dataclass(eq=False)
class TreeWork:
    tree: Tree
    felled_at: float  # s
    reach: float  # m from the crane's pillar
    aimed: complex  # the direction in which it was to fall
    fell: complex | None = None  # and that in which it did, once it is down
    spent: Spent = field(default_factory=Spent)

    @property
    def felling_error(self) -> float | None:
        """Degrees."""
        return None if self.fell is None else abs(math.degrees(cmath.phase(self.fell / self.aimed)))


class TimeStudy:
    """What is spent with no felled tree in the head goes to the next that is."""

    def __init__(self, harvester: Harvester, forest: Forest, meters: Meters, direction: complex | None) -> None:
        self._machine, self._head, self._forest, self._meters = harvester, harvester.head, forest, meters
        self._direction = direction
        self.trees: dict[int, TreeWork] = {}  # timber trees, by index, in the order of felling
        self.pending: Spent = Spent()
        self._falling: list[TreeWork] = []
        self._sawn_seen = 0
        self._path = self._work = 0.0
        self._in_ground = False

    def total(self) -> Spent:
        total = Spent()
        total.add(self.pending)
        for work in self.trees.values():
            total.add(work.spent)
        return total

    def look(self, dt: float, sawing: bool) -> None:
        meters, tree = self._meters, self._head.tree
        self.note_fellings()
        if self._falling:
            for each in self._falling:
                if each.tree.stage is Stage.FELLED and each.tree.is_down:
                    each.fell = flat(each.tree.axis)
            self._falling = [each for each in self._falling if each.fell is None and each.tree.stage is Stage.FELLED]
        work = None if tree is None else self.trees.get(tree.index)
        if work is not None and self.pending:
            work.spent.add(self.pending)
            self.pending.clear()
        spent, path, energy = work.spent if work else self.pending, meters.tip_path, meters.work
        spent[self._element(tree, work, (path - self._path) / dt)] += dt
        spent["tip_path_m"] += path - self._path
        spent["energy_j"] += energy - self._work
        self._path, self._work = path, energy
        if not sawing:
            self._in_ground = False
        elif not self._in_ground and self._bar_is_in_ground(tree):
            self._in_ground = True
            spent["ground_cuts"] += 1

    def note_fellings(self) -> None:
        sawn, machine = self._forest.sawn, self._machine
        while self._sawn_seen < len(sawn):
            tree, self._sawn_seen = sawn[self._sawn_seen], self._sawn_seen + 1
            self._meters.tree_of[tree.body] = NONE
            if tree.form.dbh >= LEAST_DBH:
                time = self._forest.engine.steps * self._forest.engine.dt
                reach = abs(flat(tree.base) - flat(machine.pillar.position))
                self.trees[tree.index] = TreeWork(tree, time, reach, self._direction or facing(machine.hanger))
                self._falling.append(self.trees[tree.index])

    def _element(self, tree: Tree | None, work: TreeWork | None, tip_speed: float) -> str:
        if tree is not None and tree.form.dbh >= LEAST_DBH:
            return "processing_s" if work and (work.fell is not None or len(tree.cuts) > 1) else "felling_s"
        if norm(self._machine.front.velocity) > _DRIVING:
            return "moving_s"
        return "boom_out_s" if tree is None and tip_speed > _BOOM_MOVING else "other_s"

    def _bar_is_in_ground(self, tree: Tree | None) -> bool:
        """The bar sweeps across the stem and a little past it. With no stem it goes all the way."""
        head, body = self._head, self._machine.head_body
        thickness = head.figures.max_diameter if tree is None else tree.form.taper.diameter(head.height_at_saw(tree))
        far = head.figures.face + thickness + _BAR_PAST_STEM
        ends = [
            body.position + body.rotation @ Vec3(far, y, head.figures.saw_height) for y in (-_BAR_SWEEP, _BAR_SWEEP)
        ]
        x, y, z = zip(*ends, strict=True)
        return bool((self._forest.terrain.height_at(x, y) + _GRAZING > z).any())

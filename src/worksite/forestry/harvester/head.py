"""The harvesting head: it grips, tilts, feeds, delimbs and saws.

Once it is off its stump, a gripped tree is a link of the machine's chain, on a force-limited
sliding joint below the tilt joint.
"""

import math

from worksite.dynamics.assembly import Assembly
from worksite.forestry.forest import Forest
from worksite.forestry.harvester.controls import Controls
from worksite.forestry.harvester.jaws import Jaws
from worksite.forestry.harvester.spec import HarvesterSpec
from worksite.forestry.lengths import OVERRUN
from worksite.forestry.trees.tree import Stage, Tree
from worksite.geometry.vectors import Z_AXIS, clamp
from worksite.model.links import Joint
from worksite.model.tables import PRISMATIC, LinkRow

_LEVEL = math.pi / 2  # rad of tilt
_TILT_GAIN = 3.0  # 1/s
_FEED_STIFFNESS = 1e7  # N/m
_FEED_RAMP_FORCE = 2500.0  # N: the rollers speed a stem up no harder than this, so as not to swing the head
_FEED_RAMP = (0.8, 7.0)  # m/s², least and most
_BRAKING = 0.8  # of the ramp, counted on for stopping at a length
_LENGTH_GAIN = 12.0  # 1/s, over the last centimetres
_THINNEST_FED = 0.02  # m
_SAW_START = 0.2  # s for the chain to speed up and the bar to reach the stem
_SAWING_SPEED = 0.05  # m/s: the saw waits until the stem is slower
_THINNEST_DISC = 0.02  # m


class Head:
    def __init__(self, spec: HarvesterSpec, assembly: Assembly, forest: Forest) -> None:
        self.figures, self.jaws = spec.head, Jaws(spec, assembly, forest)
        self._assembly, self._forest, self._dt = assembly, forest, assembly.engine.dt
        self._link = spec.link_of(spec.head.tilt)
        self._tilt = assembly.link(self._link.name)
        self._rollers = [(assembly.link(spec.link_of(name).name), spec.radius_of(name)) for name in spec.head.rollers]
        self._bar = assembly.link(spec.link_of(spec.head.saw).name) if spec.head.saw else None
        self._feed: LinkRow | None = None
        self._saw_zero = 0.0  # m: the height on the stem that is at the saw when the feed joint is at 0
        self._feed_speed = 0.0
        self._gripping = self._tilted = False
        self._sawn = 0.0  # s into the present cut
        self._saw_spent = False  # It has cut, and the button is still held.
        self.through = 0.0  # the share of the present cut that is done
        self.cuts = 0

    @property
    def tree(self) -> Tree | None:
        return self.jaws.tree

    @property
    def carrying(self) -> bool:
        return self._feed is not None

    @property
    def gripped(self) -> bool:
        return self.jaws.tree is not None and (self._feed is not None or self.jaws.has_arrived)

    @property
    def held_mass(self) -> float:
        return self.jaws.tree.mass if self._feed is not None and self.jaws.tree is not None else 0.0

    @property
    def tilt(self) -> float:
        return self._tilt.q

    @property
    def feed_speed(self) -> float:
        return 0.0 if self._feed is None else self._feed.qd

    @property
    def fed_length(self) -> float:
        """m of stem past the saw."""
        return 0.0 if self._feed is None or self.tree is None else self._saw_zero + self._feed.q - self.tree.butt

    def lengths(self) -> list[float]:
        """m: its proposal for the next cut, and then the other lengths that would sell."""
        return [] if self._feed is None or self.tree is None else self.lengths_in(self.tree)

    def lengths_in(self, tree: Tree) -> list[float]:
        """Of a felled tree, held or not: those that can be fed before the rollers run out of stem."""
        longest = tree.form.taper.height_at(_THINNEST_FED) + self.figures.saw_height - tree.butt - OVERRUN
        return [length for length in self._forest.pricing.lengths(tree) if length <= longest]

    def update(self, controls: Controls) -> None:
        self.jaws.notice_stumps()
        self._work_jaws(controls)
        self._work_tilt(controls.tilt_down)
        if self._feed is not None and self.jaws.tree is not None:
            self._work_feed(self._feed, self.jaws.tree, controls)
        if controls.saw or self._sawn or self._saw_spent:
            self._work_saw(controls.saw)

    def _work_jaws(self, controls: Controls) -> None:
        jaws = self.jaws
        if controls.grip != self._gripping:
            self._gripping = controls.grip
            self._let_go()
            jaws.move_to(0.0 if controls.grip else 1.0)
        if not controls.grip or self._feed is not None:
            return
        if jaws.tree is None:
            if not jaws.has_arrived and (tree := jaws.find_stem()):
                jaws.take(tree)
        elif not jaws.hold(jaws.tree, controls.feed != 0):
            self._let_go()
            jaws.move_to(0.0)
        elif jaws.tree.stage is Stage.FELLED and jaws.has_arrived:
            self._carry(jaws.tree)

    def _let_go(self) -> None:
        tree = self.jaws.tree
        self.jaws.let_go()
        if tree is not None and self._feed is not None:
            self._assembly.release(tree.body)
            self._feed = None
            self._spin_rollers(0.0)
        if tree is not None and tree.stage is Stage.FELLED:
            self._set_free([tree.body])
            self._forest.lay_down(tree)

    def _carry(self, tree: Tree) -> None:
        figures = self.figures
        self._saw_zero = self.jaws.locate(tree, figures.saw_height)[1]
        self.jaws.untether()
        thinnest = tree.form.taper.height_at(_THINNEST_FED)
        joint = Joint(
            kind=PRISMATIC,
            axis=-Z_AXIS,
            upper=max(thinnest + figures.saw_height - self._saw_zero, 0.0),
            effort=figures.feed_force,
            speed=figures.feed_speed,
            stiffness=_FEED_STIFFNESS,
        )
        self._feed = self._assembly.attach(tree.body, self._link.name, joint)
        self._feed.seeks_target = False
        self._limit_feeding_back(self._feed, tree)

    def _limit_feeding_back(self, feed: LinkRow, tree: Tree) -> None:
        """The butt may come back as far as the rollers."""
        feed.lower = min(tree.butt + self.figures.saw_height - self._saw_zero, feed.q)

    def _set_free(self, bodies: list[int]) -> None:
        """Pieces begin inside the head, so they ignore the machine until they are clear of it."""
        for body in bodies:
            self._assembly.engine.space.colliders[body].emerging_from = self._assembly.chain

    def _work_tilt(self, down: bool) -> None:
        """Going down with a tree, the tilt cylinder pushes but never holds back, so the tree falls freely."""
        tilt = self._tilt
        if down and self._feed is not None:
            tilt.seeks_target, tilt.pull, tilt.speed = False, 0.0, _TILT_GAIN * (_LEVEL - tilt.q)
            self._tilted = True
        elif down or self._tilted:
            tilt.seeks_target, tilt.pull, tilt.target = True, tilt.push, min(_LEVEL, tilt.upper) if down else tilt.lower
            self._tilted = down

    def _work_feed(self, feed: LinkRow, tree: Tree, controls: Controls) -> None:
        figures, at_saw = self.figures, self._saw_zero + feed.q
        wanted = 0.0 if controls.saw else clamp(controls.feed, -1.0, 1.0) * figures.feed_speed
        if wanted or self._feed_speed:
            ramp = clamp(_FEED_RAMP_FORCE / tree.mass, *_FEED_RAMP)
            if wanted > 0 and controls.length > 0:
                left = tree.butt + controls.length - at_saw
                wanted = math.copysign(
                    min(wanted, math.sqrt(2 * _BRAKING * ramp * abs(left)), _LENGTH_GAIN * abs(left)), left
                )
            self._spin_rollers(self._feed_speed + clamp(wanted - self._feed_speed, -ramp * self._dt, ramp * self._dt))
            feed.speed = self._feed_speed
            self.jaws.follow(tree.form.taper.diameter(at_saw - figures.saw_height))
        self._set_free(self._forest.cut_branches(tree, at_saw - figures.saw_height + figures.knife_height))

    def _spin_rollers(self, speed: float) -> None:
        self._feed_speed = speed
        for roller, radius in self._rollers:
            roller.seeks_target, roller.speed = False, speed / radius

    def height_at_saw(self, tree: Tree) -> float:
        """On the stem that is in the jaws. Its butt, if the head has just turned too far askew to hold it."""
        if self._feed is not None:
            return tree.butt + self.fed_length
        height = self.jaws.locate(tree, self.figures.saw_height)[1]
        return tree.butt if math.isnan(height) else height

    def _saw_height(self, tree: Tree) -> float | None:
        """The height on the stem at which the saw would cut, if it would meet wood that it can get through."""
        height = self.height_at_saw(tree)
        in_wood = tree.butt + _THINNEST_DISC <= height <= tree.form.height - _THINNEST_DISC
        return height if in_wood and tree.form.taper.diameter(height) <= self.figures.max_diameter else None

    def _work_saw(self, pressed: bool) -> None:
        tree, through = self.jaws.tree, 0.0
        ready = pressed and not self._saw_spent and self.gripped and abs(self.feed_speed) < _SAWING_SPEED
        if ready and tree is not None and (height := self._saw_height(tree)) is not None:
            rate = self.figures.cross_cut_rate if self.carrying else self.figures.felling_rate
            self._sawn += self._dt
            through = (self._sawn - _SAW_START) * rate / (math.pi / 4 * tree.form.taper.diameter(height) ** 2)
            if through >= 1:
                self._cut(tree, height)
        else:
            self._sawn, self._saw_spent = 0.0, self._saw_spent and pressed
        self.through = clamp(through, 0.0, 1.0)
        if self._bar is not None:
            self._bar.target = self._bar.lower + (self._bar.upper - self._bar.lower) * self.through

    def _cut(self, tree: Tree, height: float) -> None:
        self._sawn, self._saw_spent = 0.0, True
        self.cuts += 1
        if self._feed is not None:
            self._set_free([self._forest.cut_log(tree, height)])
            self._limit_feeding_back(self._feed, tree)
        elif tree.stage is Stage.STANDING:
            self.jaws.pass_over(self._forest.fell(tree, height))
            self._carry(tree)

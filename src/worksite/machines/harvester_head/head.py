"""What the head does when its kernels report: it takes, carries, cuts and lets go of stems.

Once it is off its stump, a gripped stem is a link of the machine's chain, on a force-limited sliding joint below the
tilt joint.
"""

import math
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, ClassVar

from worksite.dynamics.engine import Id
from worksite.dynamics.plugin import Notice
from worksite.dynamics.spring_joints import ALL
from worksite.dynamics.springs import spring_joint
from worksite.dynamics.tables import BROKE
from worksite.forest.lengths import OVERRUN
from worksite.forest.stem import Stem
from worksite.geometry.vectors import Y_AXIS, Z_AXIS, ZERO, across
from worksite.kernel import NONE, Hook
from worksite.machines.harvester_head import jaws, tables
from worksite.machines.harvester_head.saw import THINNEST_DISC
from worksite.machines.harvester_head.splitting import split_length
from worksite.machines.harvester_head.step import actuate_head, read_head, sense_head
from worksite.machines.harvester_head.tables import (
    HeadFigures,
    HeadRow,
    HeadTable,
    Hold,
    height_at_saw,
    knives_above_saw,
)
from worksite.machines.part import Mount, Tool
from worksite.machines.roles import Roles
from worksite.model.chains import DAMPING_TIME
from worksite.model.links import Joint
from worksite.model.tables import PRISMATIC, BodyRow
from worksite.timber.taper import Taper

_FEED_STIFFNESS = 1e7  # N/m
_THINNEST_FED = 0.02  # m
_MOST_GATHERED = 3  # beside the one in the jaws
_ALONGSIDE = 0.2  # m by which a log of a bunch may differ from the measured one, before the driver sees it
_NESTING = 0.7  # of its diameter, by which a gathered stem keeps the next from the face
_GRIP_TWIST = 0.03  # rad, at the full torque
_SWAY, _SWAY_ANGLE = 0.25, 0.3  # m and rad, by which a weak stem bends in the grip before it snaps


@lru_cache(maxsize=16)
def _last_fed(taper: Taper) -> float:
    """m: the height above which a stem is too thin for the rollers."""
    return taper.height_at(_THINNEST_FED)


class HarvesterHead(Tool):
    TABLE = HeadTable
    LEVERS = ("feed",)
    SWITCHES: ClassVar[Mapping[str, bool]] = {"saw": False, "grip": False, "tilt_down": False, "gather": False}
    SETTINGS = ("length",)

    row: HeadRow

    def __init__(self, table: HeadTable, mount: Mount) -> None:
        self.figures, self._mount, self._forest = table, mount, mount.forest
        self._assembly, self._engine = mount.assembly, mount.assembly.engine
        self.row = row = HeadRow(state=self._engine.state, woods=mount.forest.woods, machine=mount.number)
        row.oil = mount.oil
        row.figures.set(**{name: getattr(table, name) for name in HeadFigures.FIELDS})
        row.set(body=mount.body(table.tilt), tilt=mount.link(table.tilt), bar=mount.link(table.saw))
        row.set(stem=NONE, joint=NONE, feed_link=NONE, kerf=NONE)
        row.jaws.fill([mount.link(name) for name in table.jaws])
        for name in table.rollers:
            row.rollers.add().set(link=mount.link(name), radius=mount.roles.radius_of(name))
        jaws.send_jaws(row, 1.0)
        read_head(row)

    @classmethod
    def diggers(cls, table: HeadTable) -> Iterable[str]:
        """Or they could not get round a thin stem that lies on the ground."""
        return table.jaws

    @classmethod
    def check(cls, table: HeadTable, roles: Roles, rotator: str) -> None:
        roles.claim("harvester_head.tilt", table.tilt, "limits", "speed", axis=Y_AXIS)
        roles.claim("harvester_head.saw", table.saw, "limits", "kinematic")
        for name in table.jaws:
            roles.claim("harvester_head.jaws", name, "limits", "speed", "kinematic")
        for name in table.rollers:
            roles.claim("harvester_head.rollers", name, "round", "kinematic")
        carried = [(table.tilt, name) for name in (*table.jaws, *table.rollers)]
        roles.require_carried("harvester_head", [(rotator, table.tilt), *carried])

    @classmethod
    def ghosts(cls, table: HeadTable) -> list[str]:
        return [table.saw] if table.saw else []

    # What can be seen of it. Its row has the readings of its sensors.

    @property
    def body(self) -> BodyRow:
        return self._engine.bodies[self.row.body]

    @property
    def stem(self) -> Stem | None:
        return None if (number := self.row.stem) == NONE else self._forest.stem(number)

    @property
    def carrying(self) -> bool:
        return self.row.feed_link != NONE

    @property
    def held_mass(self) -> float:
        return sum(stem.mass for stem in self.carried)

    @property
    def carried(self) -> list[Stem]:
        """The one in its jaws, if that is off its stump, and those that it has gathered."""
        return [self._forest.stem(hold.stem) for hold in self.row.holds]

    def can_gather(self, stem: Stem) -> bool:
        """Whether its arms have room for a tree, beside the others that it carries."""
        trees = {stem, *self.carried}
        is_small = all(each.has_crown and each.form.dbh <= self.figures.gather_diameter for each in trees)
        return is_small and len(trees) <= _MOST_GATHERED

    @property
    def tilt(self) -> float:
        return self._engine.skeleton.links[self.row.tilt].q

    def misfit(self, stem: Stem) -> float:
        """How far a stem is from its seat, m. Infinite if it is not between the jaws."""
        return jaws.misfit(self.row, stem.number)

    def lengths(self) -> list[float]:
        """m: its proposal for the next cut of a tree, and then the other lengths that would sell."""
        if not ((stem := self.stem) and stem.has_crown and self.carrying):
            return []
        has_felt_the_top = stem.row.knifed_to >= min(stem.row.top, _last_fed(stem.form.taper))
        return self.lengths_in(stem) if has_felt_the_top else self._forest.pricing.lengths(stem)

    def lengths_in(self, tree: Stem) -> list[float]:
        """Of a felled tree, held or not: those that can be fed before the rollers run out of stem."""
        longest = _last_fed(tree.form.taper) + self.figures.saw_height - tree.butt - OVERRUN
        return [length for length in self._forest.pricing.lengths(tree) if length <= longest]

    # As the world's plugin

    def actuators(self) -> Iterable[Hook]:
        self.row.plugin = self.number
        return [actuate_head.hook(self.row)]

    def sensors(self) -> Iterable[Hook]:
        return [sense_head.hook(self.row)]

    def handle(self, event: Notice) -> None:
        """An earlier event of the same step may have overtaken this one, so each asks how things stand."""
        row, stem = self.row, self.stem
        if event.source == NONE:
            if stem and event.kind == BROKE and Id(row.joint, row.joint_generation) == (event.slot, event.generation):
                self._overcome(stem)
        elif event.kind == tables.MET and stem is None:
            self._take(self._forest.stem(event.slot))
        elif event.kind == tables.LEFT_KERF:
            self._forest.cutting.weaken(tree := self._forest.trees[event.slot])
            if stem is tree and tree.is_standing:
                self._grip(tree)
        elif self._forest.woods.stems[event.slot].owner == row.machine:
            self._deal_with(event.kind, self._forest.stem(event.slot))
        else:
            return
        read_head(row)

    def _deal_with(self, kind: int, stem: Stem) -> None:
        row, hold = self.row, self._hold_of(stem)
        match kind:
            case tables.SHUT if not hold:
                self._carry(stem)
            case tables.AT_KNIVES if hold:
                self._set_free(self._forest.cutting.delimb(stem, height_at_saw(row, hold) + knives_above_saw(row)))
            case tables.SAWN if row.kerf != NONE and stem is self.stem:
                self._cut(stem)
            case tables.OPENED if hold and row.gather and stem is self.stem and self.can_gather(stem):
                self._leave_jaws()
            case tables.OPENED | tables.LOST:
                self._let_go(stem)
            case tables.RETURNED if self.stem is None:
                self._lead_with_thickest()

    def _hold_of(self, stem: Stem) -> Hold | None:
        return next((hold for hold in self.row.holds if hold.stem == stem.number), None)

    def _lead_with_thickest(self) -> None:
        """The wheel measures that one, and the others are fed along with it."""
        hold = max(self.row.holds, key=lambda each: self._forest.stem(each.stem).form.dbh)
        self.row.set(stem=hold.stem, way=hold.way, feed_link=hold.link)
        self._pack()

    def _leave_jaws(self) -> None:
        self.row.set(stem=NONE, feed_link=NONE, kerf=NONE, saw_time=0.0)
        self._pack()
        jaws.send_jaws(self.row, 0.0 if self.row.grip else 1.0)

    def _pack(self) -> None:
        self.row.packed = _NESTING * sum(each.form.dbh for each in self.carried if each is not self.stem)

    def _take(self, stem: Stem) -> None:
        """Start to shut on a stem, which from now on does not collide with the head."""
        row = self.row
        if not stem.is_slash and self.misfit(stem) < math.inf and self._forest.take(stem, row.machine):
            row.set(stem=stem.number, way=jaws.way_of(row, stem.number))
            self._ignore(stem)
            self._grip(stem)
            jaws.send_jaws(
                row, jaws.opening_for(row, stem.form.taper.diameter(jaws.height_at_level(row, stem.number, 0.0)))
            )

    def _ignore(self, stem: Stem) -> None:
        colliders = self._engine.space.colliders
        own = [body for body in self._assembly.bodies() if colliders[body].group == colliders[self.row.body].group]
        others = [body for each in self.carried if each is not stem for body in each.bodies]
        self._engine.store.exclude((part, body) for part in stem.bodies for body in (*own, *others))

    def _grip(self, stem: Stem) -> None:
        """A rooted stem that the grip could break bends to the head, and holds it only as stiffly as it bends."""
        row, force, (place, height) = self.row, self.figures.grip_force, jaws.locate(self.row, stem.number, 0.0)
        if math.isnan(height):
            self._let_go(stem)
            return
        joint, lever = spring_joint(row.body, stem.row.body), max(height - stem.row.weak_height, jaws.GRIP_LEVER)
        is_weak = stem.is_standing and stem.row.strength < force * lever
        if is_weak:
            joint.set(breaking_force=stem.row.strength / lever, breaking_torque=stem.row.strength)
            joint.set(stiffness=joint.breaking_force / _SWAY, turning_stiffness=joint.breaking_torque / _SWAY_ANGLE)
        else:
            joint.set(stiffness=force / jaws.GRIP_STRETCH, turning_stiffness=force * jaws.GRIP_LEVER / _GRIP_TWIST)
            joint.breaking_stretch = self.figures.jaw_depth + self.figures.max_diameter / 2
        joint.set(damping=joint.stiffness * DAMPING_TIME, turning_damping=joint.turning_stiffness * DAMPING_TIME)
        self._ungrip()
        row.joint, row.joint_generation = self._engine.add_joint(joint.set(held_turns=ALL, max_force=0, max_torque=0))
        row.set(bend=ZERO, drawing_time=0.0)
        jaws.seat_grip(row, height)
        if is_weak:
            row.bend = across(place - self._engine.state.joints[row.joint].anchor_a, Z_AXIS)
            jaws.seat_grip(row, height)

    def _ungrip(self) -> None:
        if self.row.joint != NONE:
            self._engine.remove_joint(Id(self.row.joint, self.row.joint_generation))
            self.row.joint = NONE

    def _overcome(self, stem: Stem) -> None:
        """The grip has broken: either a weak stem has snapped in it, or the stem has been pulled out."""
        if self._engine.state.joints[self.row.joint].breaking_force == math.inf:
            self._let_go(stem)
            return
        if stem.is_standing:
            self._forest.cutting.snap(stem)
        self._set_free([stem.row.stump])
        self._grip(stem)

    def _carry(self, stem: Stem) -> None:
        row, figures = self.row, self.figures
        if math.isnan(saw_zero := jaws.height_at_level(row, stem.number, figures.saw_height)):
            self._let_go(stem)
            return
        self._ungrip()
        joint = Joint(
            kind=PRISMATIC,
            axis=Z_AXIS * -row.way,
            effort=figures.feed_force,
            speed=figures.feed_speed,
            stiffness=_FEED_STIFFNESS,
        )
        self._assembly.attach(stem.row.body, self._mount.roles.link_of(figures.tilt).name, joint).seeks_target = False
        row.holds.add().set(stem=stem.number, link=stem.body.link, way=row.way, saw_zero=saw_zero)
        row.holds[len(row.holds) - 1].last_fed = _last_fed(stem.form.taper)
        self._lead_with_thickest()
        if len(trees := [each for each in self.carried if each.has_crown]) > 1:
            for tree in trees:
                tree.row.bunch = trees[0].row.bunch or trees[0].number + 1

    def _cut(self, stem: Stem) -> None:
        row, height = self.row, self._forest.woods.kerfs[self.row.kerf].height
        row.set(saw_time=0.0, kerf=NONE, is_saw_spent=True, through=1.0, cuts=row.cuts + 1)
        if stem.is_standing:
            self._forest.cutting.fell(stem, height, row.machine)
            self._set_free([stem.row.stump])
            self._carry(stem)
        elif self.carrying:
            heights = [(self._forest.stem(hold.stem), height_at_saw(row, hold), hold.way) for hold in row.holds]
            for each, at, way in heights:
                if (
                    each.butt + THINNEST_DISC / 2
                    < (at := height if each is stem else at)
                    < each.row.top - THINNEST_DISC / 2
                ):
                    self._cross_cut(each, at, way)

    def _cross_cut(self, stem: Stem, height: float, way: float) -> None:
        rate, engine = self.figures.cross_cut_rate * (1 - self.row.bluntness), self._engine
        split = split_length(engine.space, stem, height, engine.skeleton.gravity, rate) if way > 0 else 0.0
        piece = self._forest.cutting.cross_cut(stem, height, self.row.machine, from_top=way < 0)
        is_alongside = stem is not self.stem and abs(piece.length - self.row.fed_length) < _ALONGSIDE
        piece.row.set(split=split, measured=self.row.fed_length * is_alongside)
        self._set_free([piece.row.body])

    def _let_go(self, stem: Stem) -> None:
        row, was_in_jaws = self.row, stem is self.stem
        if was_in_jaws:
            self._ungrip()
        if self._hold_of(stem):
            self._assembly.release(stem.row.body)
            row.holds.set_bytes(row.holds.array[row.holds.array["stem"] != stem.number].tobytes())
        for body in stem.bodies:
            self._engine.store.include(body)
        if not stem.is_standing:
            self._set_free(stem.bodies)
        self._forest.let_go(stem)
        self._forest.cutting.weaken(self._forest.trees[stem.tree])
        self._leave_jaws() if was_in_jaws else self._pack()

    def _set_free(self, bodies: list[int]) -> None:
        """Pieces and stumps begin inside the head."""
        for body in bodies:
            self._engine.store.let_emerge(body, self._assembly.chain)

    # In a site's file

    def stored(self) -> dict[str, Any]:
        row, gathered = self.row, [stem.number for stem in self.carried if stem is not self.stem]
        held = {"stem": None if row.stem == NONE else row.stem, "carried": self.carrying, "gathered": gathered}
        return held | {"bluntness": row.bluntness}

    def resume(self, stored: Mapping[str, Any]) -> None:
        row, tilt = self.row, self._engine.skeleton.links[self.row.tilt]
        if not 0 <= (bluntness := float(stored.get("bluntness", 0.0))) < 1:
            raise ValueError("a chain's bluntness is out of range")
        row.set(was_gripping=row.grip, was_tilted=True, bluntness=bluntness)
        tilt.target = tilt.q
        for number in stored.get("gathered", ()):
            self._hold_again(number, True)
            self._leave_jaws()
        jaws.send_jaws(row, 0.0 if row.grip else 1.0)
        if (number := stored.get("stem")) is not None:
            self._hold_again(number, bool(stored.get("carried")))
            read_head(row)
            jaws.send_jaws(row, min(row.opening, jaws.opening_for(row, self.figures.max_diameter)))
        read_head(row)

    def _hold_again(self, number: object, is_carried: bool) -> None:
        row = self.row
        if type(number) is not int or not 0 <= number < len(row.woods.stems):
            raise ValueError("a head holds a stem that is not there")
        if (stem := self._forest.stem(number)).is_standing:
            self._forest.build(stem)
        if not self._forest.take(stem, row.machine):
            raise ValueError("a head holds a stem that is slash, or another's")
        row.set(stem=number, way=jaws.way_of(row, number))
        self._ignore(stem)
        self._carry(stem) if is_carried and not stem.is_standing else self._grip(stem)

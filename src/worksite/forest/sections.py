"""Parts a tree that is in play into sections on spring hinges, and joins them again.

The stem's own body is the lowest section, and all the wood that has been joined to that. The others are loose bodies,
each with the frame of the tree, so that they all coincide while it is straight.
"""

from collections.abc import Callable, Mapping

import numpy as np

from worksite.collision.tables import AWAKE, STATIC
from worksite.dynamics.engine import Engine, Id
from worksite.dynamics.spring_joints import ALL
from worksite.dynamics.springs import spring_joint
from worksite.forest.form import PROFILE
from worksite.forest.hinges import is_clear_of_grip
from worksite.forest.stem import Stem
from worksite.forest.strength import breaking_moment, uprooting_moment
from worksite.forest.tables import Hinge, Woods, add_profile
from worksite.geometry.rotations import rotation_by
from worksite.geometry.vectors import IDENTITY, Z_AXIS, ZERO, Mat3, Vec3, compose, cross, transpose
from worksite.kernel import NONE
from worksite.model.chains import mass_properties, place_body
from worksite.model.tables import BodyRow, velocity_at

_PIN_STIFFNESS = 1e8  # N/m, with which sections hold together


class Sections:
    def __init__(self, engine: Engine, woods: Woods, changed: Callable[[Stem], None]) -> None:
        self._engine, self._woods, self._changed = engine, woods, changed

    def loosen(self, tree: Stem) -> None:
        """Give a built tree every hinge that it lacks and that is clear of its butt and of any grip. Nothing moves."""
        heights, is_rigid = tree.beam.heights, tree.is_standing and not tree.hinges
        lacking = [k for k in range(1, self._lowest(tree)) if is_rigid or is_clear_of_grip(tree.row, heights[k])]
        if lacking or is_rigid:
            self.hinge_up(tree, dict.fromkeys(lacking, float(tree.row.held_to == 0.0)))

    def hinge_up(self, tree: Stem, slacks: Mapping[int, float]) -> None:
        """By section, for the highest that its own body has. A rooted tree gets the hinge at its foot too."""
        row, is_rigid = tree.row, tree.is_standing and not tree.hinges
        if row.sags == NONE:
            row.sags = add_profile(self._woods, tree.beam.sags)
        for section in sorted(slacks, reverse=True):
            self._part(tree, section, slacks[section])
        if is_rigid:
            self._engine.store.set_state(row.body, AWAKE)
            self._hinge(tree, 0, row.body, NONE, 1.0)
        self._note(tree)

    def _part(self, tree: Stem, section: int, slack: float) -> None:
        engine, row, upper = self._engine, tree.row, tree.upper_hinges[:1]
        volumes = tree.levels.take_section(engine.store.volumes(row.body), section)
        body = engine.cut(row.body, volumes, tree.section_mass(section))
        engine.store.refit(row.body)
        own = engine.space.colliders[row.body]
        engine.space.colliders[body].set(group=own.group, emerging_from=own.emerging_from)
        engine.store.exclude_like(body, row.body)
        name_body(self._woods, body, tree.number)
        for hinge in upper:
            engine.state.joints[hinge.joint].body_b = body
        self._hinge(tree, section, body, row.body, slack)

    def straighten(self, tree: Stem, up_to: float) -> None:
        """Join the sections whose hinges are up to a height to its own body. Those above keep their bend."""
        while (hinges := tree.upper_hinges) and hinges[0].height <= up_to:
            joined, own = self._engine.bodies[hinges[0].body], tree.body
            turn = compose(own.rotation, transpose(joined.rotation))
            for hinge in hinges[1:]:
                _carry(self._engine.bodies[hinge.body], turn, own.position - turn @ joined.position)
            self._join(tree)

    def keep_above(self, tree: Stem, height: float) -> None:
        """Join them too, but so that the wood above that height stays where it is."""
        while (hinges := tree.upper_hinges) and hinges[0].height <= height:
            joined, own = self._engine.bodies[hinges[0].body], tree.body
            place_body(own, mass_properties(own), joined.position, joined.rotation)
            own.velocity, own.spin = velocity_at(joined, own.centre), joined.spin
            self._join(tree)

    def stand(self, tree: Stem) -> None:
        """Make one fixed, upright body again of a rooted tree."""
        self.straighten(tree, tree.row.top)
        self.unroot(tree)
        stand_upright(self._engine, tree.row.body, tree.base)
        self._changed(tree)

    def unroot(self, tree: Stem) -> None:
        for hinge in tree.hinges[:1]:
            if hinge.section == 0:
                self._unhinge(hinge)

    def break_off(self, tree: Stem, height: float) -> dict[int, int]:
        """Part it at a hinge. Returns the section of each body above, which hold together but are no stem."""
        engine, hinges = self._engine, self._woods.hinges
        lowest, *upper = lost = [hinge for hinge in tree.upper_hinges if hinge.height >= height]
        sections = {hinge.body: hinge.section for hinge in lost}
        engine.remove_joint(Id(lowest.joint, lowest.generation))
        for hinge in upper:
            engine.state.joints[hinge.joint].lets_sleep = False
        for body in sections:
            self._woods.stem_of[body], engine.space.colliders[body].group = NONE, tree.row.body
        hinges.set_bytes(hinges.array[~np.isin(hinges.array["body"], list(sections))].tobytes())
        tree.row.top = height
        self._weigh(tree)
        self._note(tree)
        return sections

    def remove(self, tree: Stem) -> None:
        """With their wood, which is the caller's."""
        for body in tree.bodies[1:]:
            self._remove_lowest(tree, body)
        tree.row.spare_hinge = 0.0

    def _lowest(self, tree: Stem) -> int:
        """The first section that is not in its own body."""
        return hinges[0].section if (hinges := tree.upper_hinges) else tree.section_count

    def _hinge(self, tree: Stem, section: int, body: int, below: int, slack: float) -> None:
        """The tree grew straight under its lopsided crown, so the spring is slack a little to the other side."""
        engine, beam, hinges = self._engine, tree.beam, self._woods.hinges
        height, above = float(beam.heights[section]), [body, *(hinge.body for hinge in tree.upper_hinges)]
        moment = sum((engine.bodies[each].own_centre * engine.bodies[each].mass for each in above), ZERO)
        set_back = rotation_by(cross(engine.skeleton.gravity, moment) * float(beam.compliances[section]))
        joint = spring_joint(body, below).set(held_turns=ALL, stiffness=_PIN_STIFFNESS, lets_sleep=True)
        joint.set(anchor_a=Z_AXIS * height, anchor_b=Z_AXIS * height if section else tree.base)
        slot, generation = engine.add_joint(joint.set(axes_b=transpose(set_back)))
        hinge = Hinge(stem=tree.number, section=section, height=height, body=body, joint=slot, generation=generation)
        hinge.set(slack=slack, sag=np.interp(beam.ends[section], PROFILE * tree.form.height, beam.sags))
        hinge.set(lever=beam.levers[section], stiffness=1.0 / beam.compliances[section])
        hinge.strength = breaking_moment(tree.form, height) if section else uprooting_moment(tree.form)
        place = int(np.searchsorted(hinges.array["stem"], tree.number))
        hinges.set_bytes(hinges.array[:place].tobytes() + bytes(hinge) + hinges.array[place:].tobytes())
        tree.row.above += engine.bodies[body].mass if section else 0.0

    def _unhinge(self, hinge: Hinge) -> None:
        self._engine.remove_joint(Id(hinge.joint, hinge.generation))
        rows = self._woods.hinges.array
        self._woods.hinges.set_bytes(rows[rows["generation"] != hinge.generation].tobytes())

    def _join(self, tree: Stem) -> None:
        engine, own, (lowest, *upper) = self._engine, tree.row.body, tree.upper_hinges
        for hinge in upper[:1]:
            engine.state.joints[hinge.joint].body_b = own
        engine.set_mass(own, mass_properties(tree.body) + mass_properties(engine.bodies[lowest.body]))
        tree.levels.return_section(engine.store.volumes(own), engine.store.volumes(lowest.body), lowest.section)
        engine.store.refit(own)
        self._remove_lowest(tree, lowest.body)
        self._note(tree)

    def _remove_lowest(self, tree: Stem, body: int) -> None:
        self._unhinge(tree.upper_hinges[0])
        self._engine.remove(body)
        self._woods.stem_of[body] = NONE
        self._weigh(tree)

    def _weigh(self, tree: Stem) -> None:
        tree.row.above = sum(self._engine.bodies[each].mass for each in tree.bodies[1:])

    def _note(self, tree: Stem) -> None:
        tree.row.set(spare_hinge=tree.beam.heights[self._lowest(tree) - 1], resting_time=0.0)
        self._changed(tree)


def name_body(woods: Woods, body: int, stem: int) -> None:
    while len(woods.stem_of) <= body:
        woods.stem_of.append(NONE)
    woods.stem_of[body] = stem


def stand_upright(engine: Engine, index: int, base: Vec3) -> None:
    """Fix a body that has a tree's frame where that tree grew."""
    body = engine.bodies[index]
    place_body(body, mass_properties(body), base, IDENTITY)
    body.velocity = body.spin = ZERO
    engine.store.set_state(index, STATIC)
    engine.store.refit(index)


def _carry(body: BodyRow, turn: Mat3, shift: Vec3) -> None:
    place_body(body, mass_properties(body), turn @ body.position + shift, compose(turn, body.rotation))

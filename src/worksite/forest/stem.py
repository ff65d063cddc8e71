"""One length of wood: a tree, standing or felled, a log, or a top."""

from bisect import bisect_left
from functools import cached_property
from itertools import pairwise

from worksite.forest.beam import Beam
from worksite.forest.form import TreeForm
from worksite.forest.lengths import LEAST_LOG, ROOT_COLLAR, is_worth_keeping
from worksite.forest.levels import Levels
from worksite.forest.tables import Hinge, Woods
from worksite.geometry.mass import MassProperties
from worksite.geometry.vectors import Z_AXIS, Vec3
from worksite.kernel import NONE
from worksite.model.tables import BodyRow

FALLEN_RISE = 0.45  # sine of a stem's rise, below which it counts as fallen
SNAG = -1  # in place of a section: its stump, once that has been levered out


class Stem:
    """A view of one row of the forest's table, which holds all that changes. `Forest` does the changing.

    Its body keeps the frame that its tree had when standing, so z is always height on the tree. While a tree
    bends, that body is only its lower part, with all that a head holds, and each section above is another.
    """

    def __init__(self, woods: Woods, number: int, form: TreeForm, base: Vec3) -> None:
        self._stems, self._hinges, self._bodies = woods.stems, woods.hinges, woods.state.skeleton.bodies
        self.number, self.row = number, woods.stems[number]
        self.tree = self.row.tree  # its index in the stand, which is also the number of the stem that has the crown
        self.form, self.base = form, base  # of that tree, as it stood

    @property
    def body(self) -> BodyRow:
        return self._bodies[self.row.body]

    @property
    def hinges(self) -> list[Hinge]:
        """From the lowest up. They last until any stem gains or loses one."""
        (own,) = (self._hinges.array["stem"] == self.number).nonzero()
        return [self._hinges[index] for index in own.tolist()]

    @property
    def upper_hinges(self) -> list[Hinge]:
        """Those above its own body."""
        return [hinge for hinge in self.hinges if hinge.section] if self.row.above else []

    @property
    def bodies(self) -> list[int]:
        """Its own, and those of its sections."""
        return [self.row.body, *(hinge.body for hinge in self.upper_hinges)]

    @property
    def spans(self) -> dict[int, tuple[float, float]]:
        """m: the heights between which each of its bodies lies."""
        ends = [self.butt, *(hinge.height for hinge in self.upper_hinges), self.row.top]
        return dict(zip(self.bodies, pairwise(ends), strict=True))

    @property
    def section_count(self) -> int:
        """Of a tree, from the ground to what is now its top."""
        return bisect_left(self.levels.ends, self.row.top)

    def ends_of(self, section: int) -> tuple[float, float]:
        """m, on its tree."""
        if section == SNAG:
            return ROOT_COLLAR, self.stump_height
        return self.levels.ends[section], self.levels.ends[section + 1]

    def section_mass(self, section: int) -> MassProperties:
        """With the branches that are left on it."""
        form, (first, end) = self.form, self.levels.branches_of(section)
        wood, first = form.stem_mass(*self.levels.ends[section : section + 2]), max(first, self.row.branches_cut)
        return wood + form.branches.total(slice(first, end)) if first < end else wood

    def body_at(self, height: float) -> int:
        return [self.row.body, *(hinge.body for hinge in self.upper_hinges if hinge.height < height)][-1]

    @property
    def butt(self) -> float:
        return self.row.butt

    @property
    def length(self) -> float:
        return self.row.top - self.row.butt

    @property
    def volume(self) -> float:
        """m³, over bark."""
        return self.form.taper.volume(self.row.butt, self.row.top)

    @property
    def mass(self) -> float:
        return self.body.mass + self.row.above

    @property
    def axis(self) -> Vec3:
        """From its butt towards its top, at the butt."""
        x, y, z = self.body.rotation
        return Vec3(x.z, y.z, z.z)

    def point_at(self, height: float) -> Vec3:
        body = self._bodies[self.body_at(height)]
        return body.position + body.rotation @ (Z_AXIS * height)

    @property
    def is_standing(self) -> bool:
        return self.row.is_rooted

    @property
    def is_slash(self) -> bool:
        return self.row.body == NONE

    @property
    def is_down(self) -> bool:
        return self.is_slash or self.axis.z < FALLEN_RISE

    @property
    def has_crown(self) -> bool:
        return self.number == self.tree

    @property
    def is_log(self) -> bool:
        return not self.has_crown and self.length >= LEAST_LOG

    @property
    def is_worth_keeping(self) -> bool:
        """Whether it stays a body when it is let go, rather than becoming slash."""
        return is_worth_keeping(self.form, self.butt, self.row.top) if self.has_crown else self.is_log

    @property
    def pieces(self) -> list[int]:
        """The numbers of all that has been cut from its tree, offcuts too, from the stump up."""
        numbers = [self.tree]
        while (below := self._stems[numbers[-1]].below) != NONE:
            numbers.append(below)
        return numbers[:0:-1]

    @property
    def stump_height(self) -> float:
        """m, once its tree is felled."""
        return self._stems[self.tree].stump_height

    @property
    def cuts(self) -> list[float]:
        """m: every height at which its felled tree has been parted, from the stump up."""
        return [self.stump_height, *(self._stems[number].top for number in self.pieces)]

    @property
    def bunch_lengths(self) -> list[float]:
        """m: the `measured` of each of those pieces."""
        return [self._stems[number].measured for number in self.pieces]

    @cached_property
    def levels(self) -> Levels:
        return Levels(self.form)

    @cached_property
    def beam(self) -> Beam:
        return Beam(self.form)

    def forget_details(self) -> None:
        """Free what only a tree with a body needs. It is worked out again if it is asked for."""
        for name in ("levels", "beam"):
            vars(self).pop(name, None)
        self.form.forget_details()

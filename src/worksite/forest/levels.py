"""A tree's three collision levels: the whole; each section's trunk and crown; and their stem pieces and branches.

The hinges between sections do most of the bending. What is left appears as the softness of each piece.
"""

import math
from functools import cached_property
from itertools import chain, pairwise

import numpy as np

from worksite.collision.tables import CAPSULE, CYLINDER, DEFERRED, Volume
from worksite.collision.volumes import Volumes, aim_rods, blank_volumes, set_material
from worksite.forest import layers
from worksite.forest.beam import hinge_heights
from worksite.forest.form import TreeForm
from worksite.forest.strength import rigidity
from worksite.geometry.vectors import Array
from worksite.model.material import Material

_STIFFEST = 2e6  # N/m
_DAMPING_TIME = 0.02  # s: damping over stiffness
_STEM_FRICTION = 0.35
_BUTT_PIECES = (0.6, 1.3, 2.3)  # m, where they end
_PIECE = 2.5  # m at most, above those
_CROWN_CORE = 0.6  # of its radius; the outer twigs brush past
_STANDING_CROWN = Material(friction=0.2, stiffness=120.0, damping=60.0)  # its branches bend aside
_FALLEN_CROWN_STIFFNESS = 1.5  # N/m for each kg of the tree
_FALLEN_CROWN_DAMPING = 0.6  # N·s/m for each kg
_FALLEN_CROWN_FRICTION = 0.5
_FALLEN_STEM_STIFFNESS = 30.0  # N/m for each kg, at least
_LIGHTEST = 60.0  # kg: a lighter sapling lies as firmly as this, or whatever treads on it presses it underground
_SHORTEST = 0.01  # m
ROOT_DEPTH = 0.5  # m by which a stump goes on down, so that no gap opens under it on a slope
_OVERHANG = 0.75  # of its section: the length of the cantilever that a piece is as soft as


def set_layer(volumes: Volumes, layer: int) -> None:
    volumes["layer"], volumes["mask"] = layer, layers.MASKS[layer]


def _stand_upright(volumes: Volumes, lower: "Array | float", upper: "Array | float") -> None:
    volumes["own_centre"][:, 2], volumes["half"][:, 2] = (lower + upper) / 2, (upper - lower) / 2


def round_wood(form: TreeForm, heights: Array, layer: int) -> Volumes:
    """A cylinder from each height to the next, with the stem's volume there."""
    volumes = blank_volumes(len(heights) - 1, CYLINDER)
    _stand_upright(volumes, heights[:-1], heights[1:])
    volumes["radius"] = np.sqrt(form.taper.volumes(heights) / (heights[1:] - heights[:-1]) / math.pi)
    set_layer(volumes, layer)
    return volumes


def log_volumes(form: TreeForm, butt: float, top: float) -> Volumes:
    log = round_wood(form, np.array([butt, top]), layers.TIMBER)
    set_material(log, layers.LOG)
    log["priority"] = 1  # On the ground it has the soil's friction, which is more than its own.
    return log


def stump_volumes(form: TreeForm, height: float) -> Volumes:
    stump = round_wood(form, np.array([0.0, height]), layers.TIMBER)
    _stand_upright(stump, -ROOT_DEPTH, height)
    set_material(stump, layers.STUMP)
    return stump


def outline(form: TreeForm) -> Volumes:
    """The first level alone, which is all that a tree has until something reaches it."""
    volume = blank_volumes(1, DEFERRED)
    radius = form.crown_radius + form.dbh
    _stand_upright(volume, 0.0, form.height)
    volume["radius"] = radius
    volume["layer"] = layers.TRUNK | layers.CROWN | layers.STEM | layers.BRANCH
    volume["mask"] = layers.MASKS[layers.TRUNK] | layers.MASKS[layers.STEM]
    return volume


def _bending_wood(form: TreeForm, heights: Array, section_lengths: Array, layer: int) -> Volumes:
    volumes, middles = round_wood(form, heights, layer), (heights[1:] + heights[:-1]) / 2
    overhangs = np.minimum(middles, _OVERHANG * section_lengths)
    volumes["stiffness"] = np.minimum(3 * rigidity(form, middles - overhangs / 2) / overhangs**3, _STIFFEST)
    volumes["damping"], volumes["friction"] = volumes["stiffness"] * _DAMPING_TIME, _STEM_FRICTION
    return volumes


def _piece_butts(lower: float, upper: float) -> list[float]:
    """m, in a section."""
    *first, start = [lower, *(height for height in _BUTT_PIECES if lower == 0 and upper - _BUTT_PIECES[0] > height)]
    count = math.ceil((upper - start) / _PIECE)
    return [*first, *(start + piece * ((upper - start) / count) for piece in range(count))]


def _stem_levels(form: TreeForm, ends: list[float]) -> list[list[Volumes]]:
    """Each section's trunk, and its pieces."""
    butts, lengths = [_piece_butts(*section) for section in pairwise(ends)], np.diff(ends)
    counts = np.array([len(each) for each in butts])
    trunks = _bending_wood(form, np.array(ends), lengths, layers.TRUNK)
    pieces = _bending_wood(form, np.array([*chain(*butts), ends[-1]]), lengths.repeat(counts), layers.STEM)
    trunks["size"] = 1 + counts
    return [[trunks[k : k + 1], own] for k, own in enumerate(np.split(pieces, counts.cumsum()[:-1]))]


def _branch_volumes(form: TreeForm) -> Volumes:
    branches = blank_volumes(len(form.branches.radii), CAPSULE)
    aim_rods(branches, form.branches.starts, form.branches.ends)
    branches["radius"] = form.branches.radii
    set_material(branches, layers.LIVE_BRANCH)
    set_layer(branches, layers.BRANCH)
    return branches


def _crown_levels(branches: Volumes) -> list[Volumes]:
    crown = blank_volumes(1, CAPSULE)
    crown["size"] = 1 + len(branches)
    set_material(crown, _STANDING_CROWN)
    set_layer(crown, layers.CROWN)
    return [crown, branches] if len(branches) else []


def _under_one_root(blocks: list[Volumes]) -> Volumes:
    joined = bytearray().join(each.tobytes() for each in (blank_volumes(1), *blocks))  # NumPy would go field by field.
    volumes = np.frombuffer(joined, Volume.DTYPE)
    volumes["size"][0] = len(volumes)
    return volumes


class Levels:
    """Builds a tree's volumes, and trims a body's copy of them as the tree is worked."""

    def __init__(self, form: TreeForm) -> None:
        self._form, branches = form, _branch_volumes(form)
        self.ends: list[float] = [*hinge_heights(form).tolist(), form.height]  # m, of its sections
        self._first_branches = [*np.searchsorted(form.branches.starts[:, 2], self.ends[:-1]).tolist(), len(branches)]
        sections = [
            stem + _crown_levels(branches[slice(*self.branches_of(section))])
            for section, stem in enumerate(_stem_levels(form, self.ends))
        ]
        self._first_rows = np.cumsum([1, *(sum(map(len, blocks)) for blocks in sections)]).tolist()
        self.volumes = _under_one_root([block for blocks in sections for block in blocks])
        layer = self.volumes["layer"]
        self._wood = np.flatnonzero(layer & (layers.TRUNK | layers.STEM))
        self.branch_rows = np.flatnonzero(layer == layers.BRANCH)
        self._crowns = []  # row, first branch, end branch
        for row in np.flatnonzero(layer == layers.CROWN).tolist():
            first = int(np.searchsorted(self.branch_rows, row))
            self._crowns.append((row, first, first + int(self.volumes["size"][row]) - 1))
            self._shape_crown(self.volumes, *self._crowns[-1])

    def branches_of(self, section: int) -> tuple[int, int]:
        """The first, and the end."""
        return self._first_branches[section], self._first_branches[section + 1]

    def take_section(self, volumes: Volumes, section: int) -> Volumes:
        """For a body of its own. The tree's copy no longer collides there."""
        rows = volumes[self._first_rows[section] : self._first_rows[section + 1]]
        taken, rows["mask"] = _under_one_root([rows]), 0
        return taken

    def return_section(self, volumes: Volumes, taken: Volumes, section: int) -> None:
        volumes["mask"][self._first_rows[section] : self._first_rows[section + 1]] = taken["mask"][1:]

    @cached_property
    def loose_branches(self) -> Volumes:
        """As each is once it has been cut off."""
        loose = self.volumes[self.branch_rows]
        set_material(loose, layers.LOOSE_BRANCH)
        set_layer(loose, layers.BRUSH)
        return loose

    def _shape_crown(self, volumes: Volumes, row: int, first: int, end: int) -> None:
        """Fit a crown piece inside the heights of its branches from `first` to `end`."""
        if first >= end:
            volumes["mask"][row] = 0
            return
        heights = self._form.branches.starts[:, 2]
        lower, upper = float(heights[first]), float(heights[end - 1])
        middle = (lower + upper) / 2
        radius = max(min(_CROWN_CORE * float(self._form.crown_radii(np.array(middle))), middle - lower), _SHORTEST)
        volumes["radius"][row], volumes["own_centre"][row, 2] = radius, middle
        volumes["half"][row, 2] = max(middle - lower - radius, _SHORTEST)

    def fell(self, volumes: Volumes) -> None:
        """Once it is off its stump, the crown and the stem must be able to carry the tree."""
        mass, rows = self._form.mass, volumes["layer"] == layers.CROWN
        wood = volumes["layer"] & (layers.TRUNK | layers.STEM) != 0
        volumes["stiffness"][rows], volumes["damping"][rows] = (
            _FALLEN_CROWN_STIFFNESS * mass,
            _FALLEN_CROWN_DAMPING * mass,
        )
        volumes["friction"][rows] = _FALLEN_CROWN_FRICTION
        volumes["rolling_resistance"][rows] = layers.SOIL_UNDER_WOOD.rolling_resistance
        stiffness = np.maximum(volumes["stiffness"][wood], _FALLEN_STEM_STIFFNESS * max(mass, _LIGHTEST))
        volumes["stiffness"][wood], volumes["damping"][wood] = stiffness, stiffness * _DAMPING_TIME
        volumes["rolling_resistance"][wood] = layers.SOIL_UNDER_WOOD.rolling_resistance

    def trim_stem(self, volumes: Volumes, butt: float) -> None:
        upper = volumes["own_centre"][self._wood, 2] + volumes["half"][self._wood, 2]
        lower = np.clip(butt, upper - 2 * volumes["half"][self._wood, 2], upper)
        volumes["own_centre"][self._wood, 2], volumes["half"][self._wood, 2] = (lower + upper) / 2, (upper - lower) / 2
        volumes["mask"][self._wood[upper - lower < _SHORTEST]] = 0

    def trim_crown(self, volumes: Volumes, before: int, after: int) -> None:
        """Take away the branches numbered from `before` up to `after`."""
        volumes["mask"][self.branch_rows[before:after]] = 0
        for row, first, end in self._crowns:
            if first < after and before < end:
                self._shape_crown(volumes, row, after, end)

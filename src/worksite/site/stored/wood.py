"""What has been done to the forest: stumps, stems, logs, kerfs, falling branches and slash."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from worksite.collision.tables import ASLEEP
from worksite.forest.forest import Forest
from worksite.forest.hinges import FIRST_OF_TOP
from worksite.forest.lengths import ROOT_COLLAR
from worksite.forest.levels import log_volumes, stump_volumes
from worksite.forest.slash import SLASH_COLUMNS
from worksite.forest.stem import SNAG, Stem
from worksite.forest.tables import EARLIER
from worksite.geometry.checks import FURTHEST, SMALLEST
from worksite.geometry.mass import MassProperties
from worksite.geometry.vectors import IDENTITY
from worksite.kernel import NONE
from worksite.recording.frames import Json, from_base64, to_base64
from worksite.site.stored.bends import bends_to_json, restore_bends
from worksite.site.stored.checks import MOTION, NEAR, column, motion_of, require, set_motion
from worksite.site.stored.tract import TALLEST

SLASH, RESTING, MOVING = range(3)  # what a stem is
_MARKS = ("split", "measured", "knifed_to")  # that a head has left on it, all in m


def wood_to_json(forest: Forest) -> Json:
    """The stems are the felled trees, each with what it still has of its crown, and then all that was cut from them."""
    rows, engine, falling = forest.woods.stems.array, forest.engine, forest.slash.falling
    topless, rows = np.flatnonzero(rows["top"] < rows["height"]), rows[rows["is_rooted"] == 0]
    colliders = engine.space.colliders.array[rows["body"]]
    is_asleep = (colliders["state"] == ASLEEP) & (colliders["is_cargo"] == 0)  # A load settles on its bunk anew.
    return {
        "wanted": to_base64(forest.wanted, "|b1"),
        "stems": {
            "tree": to_base64(rows["tree"], "<i8"),
            "butt": to_base64(rows["butt"], "<f8"),
            "top": to_base64(rows["top"], "<f8"),
            **{name: to_base64(rows[name], "<f8") for name in _MARKS},
            "lifted": to_base64(rows["was_lifted"], "|b1"),
            "branches_cut": to_base64(rows["branches_cut"], "<i8"),
            "state": to_base64(np.where(rows["body"] == NONE, SLASH, np.where(is_asleep, RESTING, MOVING)), "<i8"),
            "motion": to_base64(motion_of(engine.bodies.array[rows["body"][rows["body"] != NONE]]), "<f8"),
        },
        "bends": bends_to_json(forest),
        "kerfs": [[kerf.tree, kerf.height, kerf.sawn] for kerf in forest.woods.kerfs if kerf.tree != NONE],
        "branches": {
            "which": to_base64(list(falling.values()), "<i8"),
            "motion": to_base64(motion_of(engine.bodies.array[list(falling)]), "<f8"),
        },
        "tops": {
            "which": to_base64(list(forest.slash.tops.values()), "<i8"),
            "motion": to_base64(motion_of(engine.bodies.array[list(forest.slash.tops)]), "<f8"),
        },
        "topless": [[tree.tree, tree.row.top] for tree in map(forest.stem, topless.tolist())],
        "levered_out": rows["tree"][rows["stump_left"] < rows["stump_height"]].tolist(),
        "slash": to_base64(forest.slash.table(), "<f8"),
    }


def restore_wood(forest: Forest, given: Json) -> None:
    """The forest must be untouched."""
    wanted = from_base64(given["wanted"], "|u1") != 0
    require("the number of marks", len(wanted), len(forest.trees), len(forest.trees))
    for index, top in given.get("topless", ()):
        _take_top_off(forest, forest.trees[int(require("a broken tree", index, 0, len(forest.trees) - 1))], top)
    _restore_stems(forest, given["stems"], set(given.get("levered_out", ())))
    restore_bends(forest, given.get("bends", ()))
    forest.mark(wanted)
    for tree, height, sawn in given["kerfs"]:
        require("a kerf", [tree / len(forest.trees), (tree + 1) / len(forest.trees), height / TALLEST, sawn], 0, 1)
        forest.woods.kerfs.add().set(tree=tree, height=height, sawn=sawn, machine=EARLIER)
        forest.build(forest.trees[tree])
        forest.cutting.weaken(forest.trees[tree])
    which = column("a branch", given["branches"]["which"], "<i8", 0, np.inf, 2).tolist()
    motions = column("a branch's motion", given["branches"]["motion"], "<f8", -NEAR, NEAR, MOTION)
    for (index, branch), motion in zip(which, motions, strict=True):
        tree = forest.trees[index]
        body = _add(forest, tree, tree.levels.loose_branches[branch : branch + 1], tree.form.branches.pieces[branch])
        _place(forest, body, motion, MOVING)
        forest.slash.drop(body, index, branch)
    if "tops" in given:
        _restore_tops(forest, given["tops"])
    for piece in column("slash", given["slash"], "<f8", -FURTHEST, FURTHEST, len(SLASH_COLUMNS)).tolist():
        forest.slash.lay(*piece)
    forest.first_mass = forest.mass()


def _take_top_off(forest: Forest, tree: Stem, top: float) -> None:
    if top not in tree.levels.ends[FIRST_OF_TOP : tree.section_count]:
        raise ValueError("a tree is broken where it has no hinge")
    forest.build(tree)
    for section in range(tree.levels.ends.index(top), tree.section_count):
        tree.levels.take_section(forest.engine.store.volumes(tree.row.body), section)
    tree.row.top = top
    forest.cutting.bare(tree, 0)
    forest.engine.set_mass(tree.row.body, _mass_left(tree))


def _mass_left(tree: Stem) -> MassProperties:
    end = tree.levels.branches_of(tree.section_count - 1)[1]
    return sum(tree.form.branches.pieces[tree.row.branches_cut : end], tree.form.stem_mass(tree.butt, tree.row.top))


def _restore_tops(forest: Forest, given: Json) -> None:
    """Their sections fall on separately."""
    which = column("a broken top", given["which"], "<i8", SNAG, np.inf, 2).tolist()
    motions = column("a top's motion", given["motion"], "<f8", -NEAR, NEAR, MOTION)
    for (index, section), motion in zip(which, motions, strict=True):
        tree = forest.trees[int(require("a broken tree", index, 0, len(forest.trees) - 1))]
        body = _snag(forest, tree) if section == SNAG else _section(forest, tree, section)
        _place(forest, body, motion, MOVING)
        forest.slash.drop_section(body, index, section)


def _section(forest: Forest, tree: Stem, section: int) -> int:
    require("a broken top", section, tree.section_count, len(tree.levels.ends) - 2)
    tree.levels.fell(volumes := tree.levels.take_section(tree.levels.volumes.copy(), section))
    body = _add(forest, tree, volumes, tree.section_mass(section))
    forest.engine.space.colliders[body].group = tree.row.body
    return body


def _snag(forest: Forest, tree: Stem) -> int:
    require("a fallen snag's length", tree.stump_height - tree.row.stump_left, SMALLEST, TALLEST)
    ends = tree.ends_of(SNAG)
    return _add(forest, tree, log_volumes(tree.form, *ends), tree.form.stem_mass(*ends))


def _restore_stems(forest: Forest, given: Json, levered_out: set[int]) -> None:
    trees = column("a stem's tree", given["tree"], "<i8", 0, len(forest.trees) - 1).tolist()
    butts, tops = (column("a stem's end", given[end], "<f8", SMALLEST, TALLEST).tolist() for end in ("butt", "top"))
    cut = column("a stem's branches", given["branches_cut"], "<i8", 0, np.inf).tolist()
    states = column("a stem's state", given["state"], "<i8", SLASH, MOVING).tolist()
    motions = iter(column("a stem's motion", given["motion"], "<f8", -NEAR, NEAR, MOTION))
    marks = (
        column("a stem's marks", given[name], "<f8", 0, 2 * TALLEST).tolist() if name in given else [0.0] * len(trees)
        for name in _MARKS
    )
    lifted = (from_base64(given["lifted"], "|u1") != 0).tolist() if "lifted" in given else [False] * len(trees)
    pieces: dict[int, list[Stem]] = {}
    columns = zip(trees, butts, tops, cut, states, lifted, *marks, strict=True)
    for index, butt, top, branches, state, was_lifted, *own in columns:
        require("a stem's length", top - butt, SMALLEST, TALLEST)
        stem = (
            _piece(forest, index, butt, top, state) if index in pieces else _crown(forest, index, butt, branches, state)
        )
        pieces.setdefault(index, []).append(stem)
        stem.row.set(**dict(zip(_MARKS, own, strict=True)), was_lifted=was_lifted, lifted_by=EARLIER)
        if state != SLASH:
            _place(forest, stem.row.body, next(motions), state)
            forest.let_go(stem)
    for index, stems in pieces.items():
        stems.sort(key=lambda stem: stem.butt)
        for lower, upper in pairwise(stems):
            require("a stem's end", upper.butt - lower.row.top, 0, 0)
            upper.row.below = lower.number
        tree, height = forest.trees[index], min(stems[0].butt, ROOT_COLLAR if index in levered_out else TALLEST)
        stump = _add(forest, tree, stump_volumes(tree.form, height), tree.form.stem_mass(0.0, height), static=True)
        tree.row.set(stump_height=stems[0].butt, pieces=len(stems) - 1)
        forest.cutting.leave_stump(tree, stump, height)
        if tree.is_slash:
            tree.forget_details()


def _crown(forest: Forest, index: int, butt: float, branches: int, state: int) -> Stem:
    tree, form = forest.trees[index], forest.trees[index].form
    require("a stem's length", tree.row.top - butt, SMALLEST, TALLEST)
    forest.standing[index] = False
    if state == SLASH:
        forest.measure(tree)
        forest.remove(tree)
    else:
        forest.build(tree)
        forest.cutting.uproot(tree, butt)
        forest.cutting.bare(tree, branches := min(branches, len(form.branches.masses)))
        forest.engine.set_mass(tree.row.body, _mass_left(tree))
    tree.row.set(is_rooted=False, butt=butt, cut_by=EARLIER, branches_cut=branches)
    return tree


def _piece(forest: Forest, index: int, butt: float, top: float, state: int) -> Stem:
    stems, tree = forest.woods.stems, forest.trees[index]
    stems.add().set(tree=index, body=NONE, butt=butt, top=top, below=NONE, owner=NONE, cut_by=EARLIER, stump=NONE)
    piece = forest.stem(len(stems) - 1)
    if state != SLASH:
        forest.embody(piece, _add(forest, tree, log_volumes(tree.form, butt, top), tree.form.stem_mass(butt, top)))
    return piece


def _add(forest: Forest, tree: Stem, volumes: NDArray[np.void], mass: MassProperties, static: bool = False) -> int:
    return forest.engine.add_body(volumes, mass, tree.base, IDENTITY, static)


def _place(forest: Forest, body: int, motion: NDArray[np.float64], state: int) -> None:
    set_motion(forest.engine.bodies[body], motion)
    forest.engine.store.refit(body)
    if state == RESTING:
        forest.engine.put_to_sleep(body)

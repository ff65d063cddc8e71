"""The trees that are bending, as JSON."""

import numpy as np

from worksite.collision.tables import ASLEEP
from worksite.forest.forest import Forest
from worksite.recording.frames import Json, to_base64
from worksite.site.stored.checks import MOTION, NEAR, column, motion_of, require, set_motion
from worksite.site.stored.tract import TALLEST


def bends_to_json(forest: Forest) -> Json:
    """Each has the slack of its hinges, which are its highest ones, and the motion of the section on each."""
    engine, bends = forest.engine, []
    for tree in map(forest.stem, np.unique(forest.woods.hinges.array["stem"]).tolist()):
        rooted = [tree.row.body] if tree.is_standing else []
        motion = motion_of(engine.bodies.array[rooted + tree.bodies[1:]])
        bend = {"tree": tree.tree, "held_to": tree.row.held_to, "slack": [hinge.slack for hinge in tree.upper_hinges]}
        resting = engine.space.colliders[tree.row.body].state == ASLEEP
        bends.append({**bend, "resting": resting, "motion": to_base64(motion, "<f8")})
    return bends


def restore_bends(forest: Forest, given: Json) -> None:
    """The stems must be in their places, and still rigid."""
    engine = forest.engine
    resting = np.flatnonzero(engine.space.colliders.array["state"] == ASLEEP).tolist()
    for bend in given:
        tree = forest.trees[int(require("a bent tree", bend["tree"], 0, len(forest.trees) - 1))]
        if tree.is_slash or tree.hinges:
            raise ValueError("a bent tree is slash, or is there twice")
        slacks, count = require("a hinge's slack", bend["slack"], 0, 1).tolist(), tree.section_count
        require("the number of a tree's hinges", len(slacks), 0, sum(tree.beam.heights[:count] > tree.butt))
        forest.build(tree)
        forest.sections.hinge_up(tree, dict(zip(range(count - len(slacks), count), slacks, strict=True)))
        tree.row.held_to = float(require("a grip's height", bend["held_to"], -TALLEST, TALLEST))
        motions = column("a section's motion", bend["motion"], "<f8", -NEAR, NEAR, MOTION)
        for hinge, motion in zip(tree.hinges, motions, strict=True):
            set_motion(engine.bodies[hinge.body], motion)
            engine.store.refit(hinge.body)
        resting += tree.bodies if bend["resting"] else ()
    for body in resting:  # A new hinge wakes all that is near it.
        engine.put_to_sleep(body)

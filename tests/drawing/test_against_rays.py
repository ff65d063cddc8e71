"""Five machines, checked against Embree. More poses: WORKSITE_DRAWING_SEEDS=10 pytest tests/drawing."""

import os
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import worksite as ws
from ray_checks import Rays, random_pose
from robots import URDFS

MACHINES = ["puma", "harvester", "ur5_robot", "panda", "talos_reduced"]
SEEDS = range(int(os.environ.get("WORKSITE_DRAWING_SEEDS", "1")))
SHOTS = ["front", "left", "top", *(f"{kind} {seed}" for seed in SEEDS for kind in ("random", "perspective"))]
CASES = [(name, shot) for name in MACHINES for shot in SHOTS]


@cache
def machine_named(name):
    return ws.load_machine(URDFS.get(name, name))


def rays(name, shot, **options):
    """Exact views have the joints at zero, where most faces tie."""
    machine, (kind, _, seed) = machine_named(name), shot.partition(" ")
    rng = np.random.default_rng([int(seed or 0), len(kind)])
    q = [min(max(0, link.joint.lower), link.joint.upper) for link in machine.independent_links]
    q, view = (random_pose(machine, rng), rng.normal(size=3)) if seed else (q, kind)
    return Rays(machine, q, ws.draw(machine, q, view, perspective=kind == "perspective", **options))


@pytest.mark.parametrize(("name", "shot"), CASES)
def test_no_ink_is_false_or_missing(name, shot):
    false, missing = rays(name, shot, clean=False).ink_errors()
    assert false <= 0.001
    assert missing <= 0.001


@pytest.mark.parametrize(("name", "shot"), CASES)
def test_every_border_has_a_line_and_faces_are_painted_in_order(name, shot):
    """Large meshes are slow to shade, so unless more is asked for they are shaded in perspective only."""
    shaded = name not in URDFS or len(SEEDS) > 1 or shot.startswith("perspective")
    seen = rays(name, shot, style="shaded" if shaded else "lines")
    assert seen.unmarked_borders() <= 0.001
    assert not shaded or seen.wrongly_painted() <= 0.005


def test_the_checks_notice_faults():
    seen = rays("puma", "random 0", style="shaded", hidden=True)
    whole, picture = seen.ink, seen.drawing.picture
    seen.ink = np.delete(whole, np.argsort(np.linalg.norm(whole[:, 0] - whole[:, 1], axis=1))[-3:], axis=0)
    assert seen.ink_errors()[1] > 0.01
    assert seen.unmarked_borders() > 0.01
    seen.ink = np.concatenate([whole, seen.seen(np.array([line[:2] for line in seen.drawing.hidden]))])
    assert seen.ink_errors()[0] > 0.01
    seen.drawing.picture = replace(picture, faces=replace(picture.faces, layers=-picture.faces.layers))
    assert seen.wrongly_painted() > 0.01

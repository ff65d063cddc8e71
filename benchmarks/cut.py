"""Cuts

In a harvest, and on one log among 200. The target is under 1 ms. A felling cut also makes the stump and joins the tree
to the chain.
"""

import statistics
from collections.abc import Callable
from time import perf_counter
from typing import Any

import mujoco
import numpy as np

from common import judged, site_for, table

from rig import job_on
from scenes import pile, pile_layout

CUTS = 30


def timed(function: Callable[..., Any], times: list[float]) -> Callable[..., Any]:
    def wrapper(*args: Any) -> Any:
        start = perf_counter()
        result = function(*args)
        times.append(1000 * (perf_counter() - start))
        return result

    return wrapper


def in_a_harvest() -> tuple[list[float], list[float]]:
    """Felling cuts, which also join the tree to the chain, and cross-cuts."""
    job, felling, cross = job_on(site_for("generated", 0), trees=CUTS), [], []
    head = job.site.seats[0].machine.head
    cut = head._cut
    head._cut = lambda stem: timed(cut, cross if head.carrying else felling)(stem)
    job.run()
    return felling, cross


def in_our_pile() -> list[float]:
    (world, logs), times = pile(200), []
    world.step(300)
    for log in logs[-CUTS:]:
        timed(world.split, times)(log)
        world.step()
    return times


def in_mujocos_pile() -> list[float]:
    """Its way to change a model during a run is to edit the specification and recompile it."""
    spec, times = mujoco.MjSpec(), []
    spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=[0, 0, 1])

    def add_log(radius: float, position: Any, half: float) -> Any:
        body = spec.worldbody.add_body(pos=position)
        body.add_freejoint()
        body.add_geom(type=mujoco.mjtGeom.mjGEOM_CAPSULE, size=[radius, 0, 0], fromto=[-half, 0, 0, half, 0, 0])
        return body

    logs = [(radius, add_log(radius, position, 2 - radius)) for radius, position, _ in pile_layout(200)[0]]
    model = spec.compile()
    data = mujoco.MjData(model)

    def split(radius: float, body: Any) -> Any:
        for side in (-1, 1):
            add_log(radius, body.pos + np.array([side, 0, 0]), 1 - radius)
        spec.delete(body)
        return spec.recompile(model, data)

    for log in logs[-CUTS:]:
        model, data = timed(split, times)(*log)
        mujoco.mj_step(model, data)
    return times


if __name__ == "__main__":
    names = ("Felling", "Cross-cut", "One log among 200, by `World.split`")
    rows = [
        [name, *(judged(f"{ms:.2f}", ms < 1) for ms in (statistics.median(times), max(times)))]
        for name, times in zip(names, (*in_a_harvest(), in_our_pile()), strict=True)
    ]
    peer = in_mujocos_pile()
    rows.append(["The same in MuJoCo, by recompiling its model", f"{statistics.median(peer):.1f}", f"{max(peer):.1f}"])
    table(["Cut", "Median, ms", "Longest, ms"], rows)

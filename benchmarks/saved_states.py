"""Saved states

Go1 stands on a plane. MuJoCo's state is `mjSTATE_INTEGRATION`, which holds no contacts and cannot bring back what was
removed. Each time is the least of many short rounds. The target is 20 µs and 10 kB. Memory is for each of 1,000
states, which share one model.

The automatic operator clears a generated stand of 200 trees, and thins another, where it brushes past many that stay.
Every 100 simulated seconds, whatever it is doing, the site is saved and restored five times, and the median counts for
that moment. The target is under 5 ms for each.
"""

import copy
import pickle
import re
import statistics
import tempfile
import timeit
import tracemalloc
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from time import perf_counter
from typing import Any

import mujoco
import numpy as np

from common import judged, paragraph, table

import worksite as ws
from histories import GO1_STANDING, standing_go1
from rig import site_on
from robots import ROOT as ROBOTS
from robots import URDFS
from worksite.forest.tract import load_tract
from worksite.site.stored.document import packed

TARGET = 5  # ms
GO1_TIME, GO1_SIZE = 20, 10  # µs and kB
STATES = 1000


def least_us(call: Callable[[], object]) -> float:
    return 1e6 * min(timeit.repeat(call, number=10, repeat=100)) / 10


def held_kb(step: Callable[[], object], save: Callable[[], object]) -> float:
    tracemalloc.start()
    states = [(step(), save())[1] for _ in range(STATES)]
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    return held / len(states) / 1000


def our_go1() -> list[list[str]]:
    world = standing_go1()
    standing_go1().save_state()  # so that loading its kernels is not counted
    held = held_kb(world.step, world.save_state)
    state = world.save_state()
    times = [least_us(world.save_state), least_us(lambda: world.restore_state(state))]
    sizes = [held, len(pickle.dumps(state)) / 1000]
    figures = [judged(f"{time:.1f}", time < GO1_TIME) for time in times]
    figures += [judged(f"{size:.1f}", size < GO1_SIZE) for size in sizes]
    whole = [f"{least_us(lambda: copy.copy(world)):,.0f}", "", "", f"{len(pickle.dumps(world)) / 1000:,.0f}"]
    return [["`save_state`", *figures], ["`copy.copy(world)`", *whole]]


def their_go1() -> list[list[str]]:
    text = URDFS["go1"].read_text(encoding="utf-8").replace("package://example-robot-data/robots", str(ROBOTS))
    options = '<mujoco><compiler strippath="false" discardvisual="true" balanceinertia="true"/></mujoco></robot>'
    spec = mujoco.MjSpec.from_string(re.sub(r"</robot>\s*$", options, text))
    spec.body("base").fullinertia = [1e-9, 1e-9, 1e-9, 0, 0, 0]  # The file's is singular, which MuJoCo refuses.
    for joint in spec.joints:
        spec.add_actuator(target=joint.name, trntype=mujoco.mjtTrn.mjTRN_JOINT).set_to_position(200, kv=2)
    spec.worldbody.first_body().add_freejoint()
    spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=[0, 0, 1])
    data, kind = mujoco.MjData(model := spec.compile()), mujoco.mjtState.mjSTATE_INTEGRATION
    data.qpos[2], data.qpos[7:], data.ctrl = 0.3, GO1_STANDING, GO1_STANDING
    mujoco.mj_step(model, data, 500)
    size = mujoco.mj_stateSize(model, kind)

    def save() -> Any:
        mujoco.mj_getState(model, data, state := np.empty(size), kind)
        return state

    state, other = save(), copy.copy(data)
    figures = [least_us(save), least_us(lambda: mujoco.mj_setState(model, data, state, kind))]
    figures += [held_kb(lambda: mujoco.mj_step(model, data), save), len(pickle.dumps(state)) / 1000]
    times = [least_us(lambda: copy.copy(data)), least_us(lambda: mujoco.mj_copyData(other, model, data))]
    whole = [*(f"{time:,.0f}" for time in times), "", f"{len(pickle.dumps(data)) / 1000:,.0f}"]
    return [["MuJoCo's `mj_getState`", *(f"{each:.1f}" for each in figures)], ["`copy.copy(MjData)`", *whole]]


def ms(call: Callable[..., object], *arguments: Any) -> float:
    times = []
    for _ in range(5):
        began = perf_counter()
        call(*arguments)
        times.append(1000 * (perf_counter() - began))
    return statistics.median(times)


def describe_file(site: ws.Site) -> str:
    with tempfile.TemporaryDirectory() as folder:
        size = (path := Path(folder, "site.wss")).write_bytes(packed(document := site.document())) / 1e6
        return (
            f"The clear cut's `site.wss` is {size:.1f} MB. "
            f"It holds the loop up for {ms(site.document):.0f} ms, is compressed in "
            f"{ms(packed, document):.0f} ms on another thread, and opens in {ms(ws.Site.load, path):.0f} ms."
        )


def work(site: ws.Site) -> list[str]:
    (seat := site.add()).automatic()
    moments = []
    while not seat.ended:
        state = site.save_state()
        moments.append((ms(site.save_state), ms(site.restore_state, state), len(pickle.dumps(state)) / 1e6))
        site.step(10_000)
    *times, sizes = zip(*moments, strict=True)
    figures = [judged(f"{statistics.median(each):.1f}; {max(each):.1f}", max(each) < TARGET) for each in times]
    return [str(seat.scores["trees"]), *figures, f"{max(sizes):.0f}"]


if __name__ == "__main__":
    table(["Go1", "Saving, µs", "Restoring, µs", "In memory, kB", "Pickled, kB"], our_go1() + their_go1())
    cleared, tract = ws.Site(), load_tract()
    thinned = site_on(replace(tract, stand=replace(tract.stand, cut=np.arange(len(tract.stand)) % 4 == 0)))
    rows = [["Clear cut", *work(cleared)], ["Thinning", *work(thinned)]]
    table(["", "Trees taken", "Saving: median; worst, ms", "Restoring", "Largest, pickled, MB"], rows)
    paragraph(describe_file(cleared))

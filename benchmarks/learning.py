"""Learning

64 `LogGrasp` environments on states, under the scripted operator's actions, which are recorded first. Resets are in the
time, but the steps in which a new pile settles are not counted. Then 64 of Gymnasium's ants under random controls, new
at every fifth of 500 steps, beside `mujoco.rollout` with the file's RK4 and with Euler. Each time is the best of three.
An ant's step here is an implicit solution and then a drift with its true Coriolis terms, which Euler's leaves out.
"""

from collections.abc import Callable
from importlib.metadata import distribution
from time import perf_counter

import gymnasium
import mujoco
import numpy as np
from mujoco.rollout import Rollout

from common import judged, table

import worksite as ws

WORLDS, ACTIONS, HOLD, COMMANDS = 64, 500, 5, 100
GRASP = "worksite.batch:worksite/LogGrasp-v0"
ANT = distribution("gymnasium").locate_file("gymnasium/envs/mujoco/assets/ant.xml")


def seconds(work: Callable[[], object], before: Callable[[], object]) -> float:
    times = []
    for _ in range(3):
        before()
        began = perf_counter()
        work()
        times.append(perf_counter() - began)
    return min(times)


def grasp_rows() -> list[list[str]]:
    one, two = (gymnasium.make_vec(GRASP, WORLDS, threads=threads) for threads in (1, 2))
    two.reset(seed=0)
    actions, resets = [], 0
    for _ in range(ACTIONS):
        actions.append(two.expert_action())
        resets += two.step(actions[-1])[2].sum()

    def pace(envs: gymnasium.vector.VectorEnv) -> float:
        taken = seconds(lambda: [envs.step(each) for each in actions], lambda: envs.reset(seed=0))
        return HOLD * (WORLDS * ACTIONS - resets) / taken

    alone, shared = pace(one), pace(two)
    same = one.call("site")[-1].state_hash == two.call("site")[-1].state_hash
    return [
        ["`LogGrasp`, steps a second on one core", judged(f"{alone:,.0f}", alone > 15_000), "15,000"],
        ["… on each of two", judged(f"{shared / 2:,.0f}", shared / 2 > 15_000), "15,000"],
        ["… times as fast on two", judged(f"{shared / alone:.2f}", shared > 1.8 * alone), "1.8"],
        ["… the last world's hash", judged("The same" if same else "Differs", same), ""],
    ]


def ant_rows() -> list[list[str]]:
    controls = np.random.default_rng(0).uniform(-1, 1, (WORLDS, COMMANDS, 8))
    worlds, model = ws.Worlds(ws.load_scene(ANT).build(), WORLDS, 2), mujoco.MjModel.from_xml_path(str(ANT))
    ours, steps = seconds(lambda: worlds.rollout(controls, HOLD), worlds.reset), WORLDS * COMMANDS * HOLD
    rows, held = [["Ants on two threads, steps a second", f"{steps / ours:,.0f}", ""]], controls.repeat(HOLD, 1)
    datas, whole = [mujoco.MjData(model), mujoco.MjData(model)], mujoco.mjtState.mjSTATE_FULLPHYSICS
    mujoco.mj_getState(model, datas[0], start := np.zeros(mujoco.mj_stateSize(model, whole)), whole)
    with Rollout(nthread=2) as peer:
        for name in ("RK4", "Euler"):
            model.opt.integrator = getattr(mujoco.mjtIntegrator, f"mjINT_{name.upper()}")
            theirs = seconds(lambda: peer.rollout(model, datas, start, held), bool)
            figure = judged(f"{theirs / ours:.2f}", ours <= theirs)
            rows.append([f"… times `mujoco.rollout`'s {steps / theirs:,.0f}, with {name}", figure, "1"])
    return rows


if __name__ == "__main__":
    table(["", "Measured", "Target"], grasp_rows() + ant_rows())

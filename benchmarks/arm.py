"""Arms

A step of 2 ms inside `world.step(1000)`, from the same URDF and meshes as MuJoCo's. The target is to be no slower, and
within 1.5 times on its own base. A limp arm costs more than MuJoCo's Euler step, since it keeps its energy: it takes
four Runge–Kutta stages for MuJoCo's one. MuJoCo's own Runge–Kutta step is shown too.
"""

import re
from collections.abc import Callable
from time import process_time

import mujoco
import numpy as np

from common import judged, table

import worksite as ws
from robots import ROOT as ROBOTS
from robots import URDFS

DT, STEPS, ROUNDS = 0.002, 1000, 30
STARTS = {"ur5_robot": [0, -1.2, 1, -1, 0.5, 0], "panda": [0, -0.5, 0, -2, 0, 1.7, 0.7, 0.02]}
CASES = {  # whether it is driven, and whether its links collide; and whether MuJoCo takes RK4
    "Driven to a target": (True, True),
    "Swinging limp, without collisions": (False, False),
    "… beside MuJoCo's RK4": (False, False, True),
    "Falling limp onto its own base": (False, True),
}


def ours(name: str, driven: bool, collides: bool) -> Callable[[], None]:
    world = ws.World(dt=DT)
    start = np.array(STARTS[name])
    robot = world.add_machine(ws.load_machine(URDFS[name]), q=start, self_collision=collides)

    def run() -> None:
        robot.set_state(start)
        robot.set_target(start + 0.3) if driven else robot.set_torque(0 * start)
        world.step(STEPS)

    return run


def theirs(name: str, driven: bool, collides: bool, rk4: bool = False) -> Callable[[], None]:
    text = URDFS[name].read_text(encoding="utf-8").replace("package://example-robot-data/robots", str(ROBOTS))
    options = '<mujoco><compiler strippath="false" discardvisual="true" balanceinertia="true"/></mujoco></robot>'
    spec = mujoco.MjSpec.from_string(re.sub(r"</robot>\s*$", options, text))
    integrator = "RK4" if rk4 else "IMPLICITFAST" if driven else "EULER"
    spec.option.timestep, spec.option.integrator = DT, getattr(mujoco.mjtIntegrator, f"mjINT_{integrator}")
    spec.option.disableflags = 0 if collides else mujoco.mjtDisableBit.mjDSBL_CONTACT
    spec.add_exclude(bodyname1="world", bodyname2=spec.joints[0].parent.name)  # Its base is merged into the world.
    for joint in spec.joints if driven else ():
        spec.add_actuator(target=joint.name, trntype=mujoco.mjtTrn.mjTRN_JOINT).set_to_position(2000, kv=100)
    model = spec.compile()
    data, start = mujoco.MjData(model), np.pad(STARTS[name], (0, model.nq - len(STARTS[name])), "edge")

    def run() -> None:
        data.qpos, data.qvel, data.ctrl = start, 0, (start + 0.3)[: model.nu]
        mujoco.mj_step(model, data, STEPS)

    return run


def microseconds(run: Callable[[], None]) -> float:
    start = process_time()
    run()
    return 1e6 * (process_time() - start) / STEPS


def compared(name: str, driven: bool, collides: bool, rk4: bool = False) -> list[str]:
    runs = ours(name, driven, collides), theirs(name, driven, collides, rk4)
    mine, peer = np.median([[microseconds(run) for run in runs] for _ in range(ROUNDS)], axis=0)
    return [judged(f"{mine:.2f}", mine <= peer * (1.5 if collides and not driven else 1)), f"{peer:.2f}"]


if __name__ == "__main__":
    rows = [[case, *(cell for name in STARTS for cell in compared(name, *how))] for case, how in CASES.items()]
    table(["µs a step", "UR5", "MuJoCo", "Panda", "MuJoCo"], rows)

"""A step of the UR5 and the Panda inside `world.step(1000)`, beside MuJoCo's, from the same URDF and meshes."""

import re
import sys
from collections.abc import Callable
from time import process_time

import mujoco
import numpy as np

import worksite as ws
from common import ROOT, verdict

sys.path.insert(0, str(ROOT / "tests"))
from robots import ROOT as ROBOTS
from robots import URDFS

DT, STEPS, ROUNDS = 0.002, 1000, 30
STARTS = {"ur5_robot": [0, -1.2, 1, -1, 0.5, 0], "panda": [0, -0.5, 0, -2, 0, 1.7, 0.7, 0.02]}
CASES = {  # whether it is driven, and whether its links collide
    "driven to a target": (True, True),
    "swinging limp, no collisions": (False, False),
    "falling limp onto its base": (False, True),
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


def theirs(name: str, driven: bool, collides: bool) -> Callable[[], None]:
    text = URDFS[name].read_text(encoding="utf-8").replace("package://example-robot-data/robots", str(ROBOTS))
    options = '<mujoco><compiler strippath="false" discardvisual="true" balanceinertia="true"/></mujoco></robot>'
    spec = mujoco.MjSpec.from_string(re.sub(r"</robot>\s*$", options, text))
    spec.option.timestep, spec.option.integrator = DT, mujoco.mjtIntegrator.mjINT_IMPLICITFAST if driven else 0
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


if __name__ == "__main__":
    print(f"{'µs a step':44}{'Worksite':>10}{'MuJoCo':>10}")
    for name in STARTS:
        for case, settings in CASES.items():
            runs = ours(name, *settings), theirs(name, *settings)
            mine, peer = np.median([[microseconds(run) for run in runs] for _ in range(ROUNDS)], axis=0)
            print(f"{f'{name}, {case}':44}{mine:10.2f}{peer:10.2f}  {verdict(mine <= peer)}")

"""Legged robots

One step with its Python loop, beside MuJoCo on the same model and at the same step. The target is to be no slower.
Gymnasium's ant and humanoid get random controls, new at every fifth step, and start again every 1,000 steps. Their
files ask for MuJoCo's RK4, so its Euler integrator is shown too. Go1 is on a floor, under a PD law (kp 40, kd 0.5) that
Python works out at every step of 5 ms. Its 46 links are each placed and collided here, and MuJoCo fuses them into 13.
Thrashing, it takes seven Newton iterations a step, since contacts, friction and the joints' top speeds are stiff here.
"""

import re
from collections.abc import Callable
from importlib.metadata import distribution
from time import process_time

import mujoco
import numpy as np

from common import judged, table

import worksite as ws
from robots import ROOT as ROBOTS
from robots import URDFS

STEPS, HOLD, ROUNDS = 1000, 5, 15
ASSETS = distribution("gymnasium").locate_file("gymnasium/envs/mujoco/assets")
STANDING, HEIGHT, DT, KP, KD = np.array([0, 0.8, -1.5] * 4), 0.34, 0.005, 40.0, 0.5

Run = Callable[[], None]


def controls_for(name: str) -> np.ndarray:
    lower, upper = mujoco.MjModel.from_xml_path(str(ASSETS / f"{name}.xml")).actuator_ctrlrange.T
    return np.random.default_rng(0).uniform(lower, upper, (STEPS // HOLD, len(lower)))


def our_random(name: str) -> Run:
    world, controls = ws.load_scene(ASSETS / f"{name}.xml").build(), controls_for(name)
    robot, start = world.robots[0], world.save_state()

    def run() -> None:
        world.restore_state(start)
        for control in controls:
            robot.set_control(control)
            world.step(HOLD)

    return run


def their_random(name: str, euler: bool) -> Run:
    model, controls = mujoco.MjModel.from_xml_path(str(ASSETS / f"{name}.xml")), controls_for(name)
    if euler:
        model.opt.integrator = mujoco.mjtIntegrator.mjINT_EULER
    data = mujoco.MjData(model)

    def run() -> None:
        mujoco.mj_resetData(model, data)
        for control in controls:
            data.ctrl = control
            mujoco.mj_step(model, data, HOLD)

    return run


def our_go1(sway: float) -> Run:
    world = ws.World(dt=DT)
    world.add_body(ws.Plane(), static=True)
    robot = world.add_machine(ws.load_machine(URDFS["go1"]), floating=True, q=STANDING, position=(0, 0, HEIGHT))
    start, targets = world.save_state(), targets_for(sway)

    def run() -> None:
        world.restore_state(start)
        for target in targets:
            robot.set_torque(KP * (target - robot.q) - KD * robot.qd)
            world.step()

    return run


def their_go1(sway: float) -> Run:
    text = URDFS["go1"].read_text(encoding="utf-8").replace("package://example-robot-data/robots", str(ROBOTS))
    text = re.sub(
        r'(<link name="base">.*?)<inertial>.*?</inertial>', r"\1", text, count=1, flags=re.DOTALL
    )  # impossible
    options = '<mujoco><compiler strippath="false" discardvisual="true" fusestatic="false"/></mujoco>'
    spec = mujoco.MjSpec.from_string(re.sub(r"</robot>\s*$", f"{options}</robot>", text))
    spec.worldbody.first_body().add_freejoint()
    spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=[0, 0, 1])
    spec.option.timestep, spec.compiler.fusestatic = DT, True
    model = spec.compile()
    data, targets = mujoco.MjData(model), targets_for(sway)

    def run() -> None:
        mujoco.mj_resetData(model, data)
        data.qpos[2], data.qpos[7:] = HEIGHT, STANDING
        for target in targets:
            data.qfrc_applied[6:] = KP * (target - data.qpos[7:]) - KD * data.qvel[6:]
            mujoco.mj_step(model, data)

    return run


def targets_for(sway: float) -> list[np.ndarray]:
    """New every 20 ms."""
    return list(STANDING + np.random.default_rng(0).uniform(-sway, sway, (STEPS // 4, len(STANDING))).repeat(4, axis=0))


def microseconds(*runs: Run) -> list[float]:
    """The least of each, taking turns."""
    times = np.empty((ROUNDS, len(runs)))
    for turn, place in np.ndindex(times.shape):
        start = process_time()
        runs[place]()
        times[turn, place] = process_time() - start
    return list(times.min(axis=0) / STEPS * 1e6)


def main() -> None:
    rows = []
    for name in ("ant", "humanoid"):
        ours, theirs, euler = microseconds(our_random(name), their_random(name, False), their_random(name, True))
        rows.append([name.capitalize(), judged(f"{ours:.1f}", ours <= theirs), f"{theirs:.1f}", f"{euler:.1f}"])
    for label, sway in (("Go1, standing", 0.0), ("Go1, to random targets within ±0.5 rad", 0.5)):
        ours, theirs = microseconds(our_go1(sway), their_go1(sway))
        rows.append([label, judged(f"{ours:.1f}", ours <= theirs), f"{theirs:.1f}", "the same"])
    table(["", "Worksite, µs", "MuJoCo, µs", "MuJoCo with Euler, µs"], rows)


if __name__ == "__main__":
    main()

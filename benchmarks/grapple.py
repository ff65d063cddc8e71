"""A grapple in a pile

The forwarder's own grapple, on its two free swing joints under a hoist, comes down into a pile of 30 logs of 4 m,
closes, lifts 2 m, swings 3 m out and back, and hangs for 10 s. Both engines get the same links, masses, friction, force
limits and commands, for five piles, and nothing sleeps. MuJoCo's logs are two capsules each. Slip is the furthest that
a lifted log moves in the grapple from the end of the lift on. Times are medians. The target is 3 times MuJoCo's speed,
with no more slip; a slip of MuJoCo's is bold if its median is less than ours. Over half of our step is Newton's
method, which also solves each contact's true sticking and rolling resistance.
"""

import json
import math
import statistics
import tempfile
import tomllib
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from time import process_time
from typing import Any, NamedTuple

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from common import judged, span, table

import worksite as ws
from worksite.forest.layers import LOG
from worksite.model.machine_file import BUILT_IN

DT, HOLD, SEEDS = 0.01, 5, 5  # s; steps between commands; piles
LENGTH, DENSITY, ROWS, OPEN = 4.0, 850.0, (9, 8, 7, 6), 1.2  # m, kg/m³, logs from the ground up, and rad
HEIGHT, HOIST_MASS = 3.2, 200.0  # m of the hoist at the start, and kg
TONG_SPEED = 1.5  # rad/s
# Seconds; then m/s across and up, and rad/s of the tongs
SETTLING = (2.0, 0.0, 0.0, 0.0)
TAKING = (
    (2.0, 0.0, -0.65, 0.0),
    (3.0, 0.0, 0.0, -TONG_SPEED),
    (2.0, 0.0, 1.0, -TONG_SPEED),
    (1.0, 0.0, 0.0, -TONG_SPEED),
)
CARRYING = ((3.0, 1.0, 0.0, -TONG_SPEED), (3.0, -1.0, 0.0, -TONG_SPEED), (10.0, 0.0, 0.0, -TONG_SPEED))
FORWARDER = tomllib.loads((BUILT_IN / "forwarder.toml").read_text(encoding="utf-8"))

Link = dict[str, Any]
Log = tuple[float, tuple[float, float, float]]  # its radius and its middle


def links() -> list[Link]:
    own = FORWARDER["links"][[link["name"] for link in FORWARDER["links"]].index("swing_link") :]
    starts = {"swing_link": 0.0, "left_tong": OPEN}
    own = [k | {"joint": k["joint"] | {"start": starts[k["name"]]}} if k["name"] in starts else k for k in own]
    slide = {"mass": HOIST_MASS, "inertia": [10, 10, 10]}
    across = {"type": "prismatic", "axis": [0, 1, 0], "position": [0, 0, HEIGHT], "effort": 1e4}
    return [
        {"name": "gantry"},
        {"name": "across", "parent": "gantry", "joint": across, **slide},
        {"name": "telescope", "parent": "across", "joint": {"type": "prismatic", "effort": 2e4}, **slide},
        *own,
    ]


def pile(seed: int) -> Iterator[Log]:
    random = np.random.default_rng(seed)
    for row, count in enumerate(ROWS):
        for place in range(count):
            along, aside = random.uniform(-0.2, 0.2), 0.23 * (place - (count - 1) / 2)
            yield random.uniform(0.085, 0.11), (along, aside, 0.11 + 0.2 * row)


def in_toml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {in_toml(each)}" for key, each in value.items()) + "}"
    return "[" + ", ".join(map(in_toml, value)) + "]" if isinstance(value, list) else json.dumps(value)


class Worksite:
    def __init__(self, logs: list[Log]) -> None:
        self.world = world = ws.World(dt=DT, sleep=False)
        world.add_body(ws.Plane(), ws.Material(friction=0.8, rolling_resistance=0.7), static=True)
        with tempfile.TemporaryDirectory() as folder:
            file = {"version": 2, "name": "hoist", "materials": FORWARDER["materials"], "links": links()}
            text = "\n".join(f"{key} = {in_toml(value)}" for key, value in file.items())
            (path := Path(folder) / "hoist.toml").write_text(text, encoding="utf-8")
            self.robot = world.add_machine(ws.load_machine(path))
        self.logs = [
            world.add_body(ws.Cylinder(r, LENGTH), LOG, position=at, rpy=(0, math.pi / 2, 0), mass=mass_of(r))
            for r, at in logs
        ]

    def step(self, across: float, up: float, tongs: float) -> None:
        self.robot.set_speed({"across": across, "telescope": up, "left_tong": tongs})
        self.world.step(HOLD)

    def middles(self) -> tuple[np.ndarray, np.ndarray]:
        """Of the logs: in the world, and in the grapple."""
        middles, grapple = np.array([log.position for log in self.logs]), self.robot.link("grapple")
        return middles, (middles - grapple.position) @ np.array(grapple.rotation)


class MuJoCo:
    def __init__(self, logs: list[Log], options: str) -> None:
        bodies = '<geom type="plane" size="0 0 1" friction="0.8 0 0.07" condim="6" priority="2"/>'
        for radius, at in logs:
            geom = f'<geom type="capsule" size="{radius}" mass="{mass_of(radius) / 2}" fromto="0 0 0 {{}} 0 0"/>'
            halves = geom.format(LENGTH / 2 - radius) + geom.format(radius - LENGTH / 2)
            bodies += f'<body pos="{spaced(at)}"><freejoint/>{halves}</body>'
        drives = [("across", 1e4, 1e5), ("telescope", 2e4, 1e6), ("left_tong", 27e3, 18e3), ("rotator", 2700, 1e4)]
        motors = "".join(f'<velocity joint="{k}" kv="{kv}" forcerange="-{f} {f}"/>' for k, f, kv in drives)
        self.model = mujoco.MjModel.from_xml_string(
            f'<mujoco><compiler angle="radian"/><option timestep="{DT}" integrator="implicitfast" {options}/>'
            f'<default><geom friction="{LOG.friction} 0 0" solref="0.02 1"/></default>'
            f"<worldbody>{bodies}{self._body(links()[1])}</worldbody><actuator>{motors}</actuator>"
            '<equality><joint joint1="right_tong" joint2="left_tong" solimp="0.99 0.999 0.001"/></equality></mujoco>'
        )
        self.data, self._count = mujoco.MjData(self.model), len(logs)
        self.data.joint("left_tong").qpos = self.data.joint("right_tong").qpos = OPEN

    def _body(self, link: Link) -> str:
        joint, parts = link["joint"], link.get("parts", [])
        kind, limits = "slide" if joint["type"] == "prismatic" else "hinge", spaced(joint.get("limits", (0, 0)))
        position, is_borne = spaced(joint.get("position", (0, 0, 0))), kind == "slide"
        text = f'<body name="{link["name"]}" pos="{position}" gravcomp="{is_borne:d}">'
        text += f'<joint name="{joint.get("name", link["name"])}" type="{kind}" range="{limits}"'
        text += f' axis="{spaced(joint.get("axis", (0, 0, 1)))}" damping="{joint.get("damping", 0)}"/>'
        text += "" if parts else f'<inertial pos="0 0 0" mass="{link["mass"]}" diaginertia="10 10 10"/>'
        for part in parts:
            size = [part["radius"], part["length"] / 2] if "length" in part else [part["radius"]]
            turn = Rotation.from_euler("xyz", part.get("rpy", (0, 0, 0))).as_quat(scalar_first=True)
            text += f'<geom type="{part["shape"]}" size="{spaced(size)}" pos="{spaced(part["position"])}"'
            text += f' quat="{spaced(turn)}" mass="{link["mass"] / len(parts)}" conaffinity="0"/>'
        return text + "".join(self._body(k) for k in links() if k.get("parent") == link["name"]) + "</body>"

    def step(self, across: float, up: float, tongs: float) -> None:
        self.data.ctrl[:3] = across, up, tongs
        mujoco.mj_step(self.model, self.data, HOLD)

    def middles(self) -> tuple[np.ndarray, np.ndarray]:
        middles, grapple = self.data.xpos[1 : self._count + 1].copy(), self.data.body("grapple")
        return middles, (middles - grapple.xpos) @ grapple.xmat.reshape(3, 3)


def mass_of(radius: float) -> float:
    return DENSITY * math.pi * radius**2 * LENGTH


def spaced(values: Any) -> str:
    return " ".join(map(str, values))


class Result(NamedTuple):
    taking: float  # ms a step, while it closes and lifts
    whole: float
    lifted: int
    dropped: int
    slip: float  # mm


def timed(engine: Worksite | MuJoCo, phases: Any) -> tuple[float, float]:
    """Seconds of the processor, and steps."""
    start = process_time()
    for seconds, *speeds in phases:
        for _ in range(round(seconds / DT / HOLD)):
            engine.step(*speeds)
    return process_time() - start, sum(phase[0] for phase in phases) / DT


def grab(engine: Worksite | MuJoCo) -> Result:
    timed(engine, [SETTLING])
    taking, (middles, before) = timed(engine, TAKING), engine.middles()
    carrying, (ends, after) = timed(engine, CARRYING), engine.middles()
    lifted, kept = middles[:, 2] > 1.5, (middles[:, 2] > 1.5) & (ends[:, 2] > 1.5)
    slip = 1000 * np.linalg.norm(after - before, axis=1)[kept].max(initial=0.0)
    whole = 1000 * (taking[0] + carrying[0]) / (taking[1] + carrying[1])
    return Result(1000 * taking[0] / taking[1], whole, lifted.sum(), lifted.sum() - kept.sum(), slip)


ENGINES = {
    "Worksite": Worksite,
    "MuJoCo": partial(MuJoCo, options=""),
    "MuJoCo, conjugate gradients": partial(MuJoCo, options='solver="CG"'),
    "MuJoCo, as it advises against slip": partial(
        MuJoCo, options='cone="elliptic" impratio="10" noslip_iterations="3"'
    ),
}

if __name__ == "__main__":
    results = {name: [grab(make(list(pile(seed)))) for seed in range(SEEDS)] for name, make in ENGINES.items()}
    medians = {name: Result(*map(statistics.median, zip(*runs, strict=True))) for name, runs in results.items()}
    ours, rows = medians["Worksite"], []
    for name, runs in results.items():
        median, is_ours = medians[name], name == "Worksite"
        gain = "" if is_ours else judged(f"{median.taking / ours.taking:.1f}", median.taking >= 3 * ours.taking)
        slip = judged(span((each.slip for each in runs), ".1f"), ours.slip <= median.slip)
        counts = span(each.lifted for each in runs), sum(each.dropped for each in runs)
        rows.append([name, f"{median.taking:.2f}", gain, f"{median.whole:.2f}", *counts, slip])
    header = ["Engine", "Closing and lifting, ms a step", "… times ours", "All of it, ms", "Logs lifted", "Dropped"]
    table([*header, "Slip, mm"], rows)

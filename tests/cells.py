"""Small cells for the tests of robot programs."""

import math

import numpy as np

import worksite as ws

DOWN = [math.pi, 0, 0]
READY = [0, 0.7, -3.1, 0, -0.74, 0]
PUMA = """version = 1
[terrain]
[[machines]]
model = "puma"
q = { joint2 = 0.7, joint3 = -3.1, joint5 = -0.74 }
tool = { link = "tool0", position = [0, 0, 0.1], parts = [
    { shape = "cylinder", radius = 0.01, length = 0.098, position = [0, 0, 0.051] },
] }
"""


def at(x, y, z):
    return {"position": [x, y, z], "rpy": DOWN}


def box(name, size, position, **more):
    keys = "".join(f"{key} = {str(value).lower()}\n" for key, value in more.items())
    return f'[[bodies]]\nname = "{name}"\nshape = "box"\nsize = {list(size)}\nposition = {list(position)}\n{keys}'


def cell(folder, *texts, head=PUMA):
    (folder / "cell.toml").write_text("\n".join([head, *texts]), encoding="utf-8")
    return ws.load_scene(folder / "cell.toml")


def tool_poses(scene, report):
    machine = scene.placed_machines[0].machine
    return np.array([machine.link_pose(q, "tcp") for q in report.q])

"""Real MJCF files, and models that are loaded both here and in MuJoCo."""

import warnings
from importlib import metadata
from pathlib import Path

import mujoco
import numpy as np
import pytest

import worksite as ws


def _files(package, folder):
    try:
        return sorted(Path(metadata.distribution(package).locate_file(folder)).glob("*.xml"))
    except metadata.PackageNotFoundError:
        return []


GYMNASIUM = {path.stem: path for path in _files("gymnasium", "gymnasium/envs/mujoco/assets")}
SUITE = {path.stem: path for path in _files("dm-control", "dm_control/suite")}
REAL = [pytest.param(path, id=f"gymnasium-{name}") for name, path in GYMNASIUM.items()]
REAL += [pytest.param(path, id=f"suite-{name}") for name, path in SUITE.items()]


def written(folder, bodies, rest="", name="model.xml"):
    text = f'<mujoco><compiler angle="radian"/><worldbody>{bodies}</worldbody>{rest}</mujoco>'
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


def peer(path):
    with warnings.catch_warnings(action="ignore"):  # Of what its next release will drop
        model = mujoco.MjSpec.from_file(str(path)).compile()
    return model, mujoco.MjData(model)


def coordinates(model, data):
    """Its qpos as our q, without the free joints."""
    q = []
    for kind, place in zip(model.jnt_type, model.jnt_qposadr, strict=True):
        if kind == mujoco.mjtJoint.mjJNT_BALL:
            mujoco.mju_quat2Vel(turn := np.zeros(3), data.qpos[place : place + 4], 1.0)
            q += turn.tolist()
        elif kind != mujoco.mjtJoint.mjJNT_FREE:
            q.append(data.qpos[place])
    return np.array(q)


def body_names(model):
    return [model.body(index).name or f"body{index}" for index in range(model.nbody)]


def robot_of(path, **options):
    world = ws.load_scene(path).build(**options)
    return world, world.robots[0]

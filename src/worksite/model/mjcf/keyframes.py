"""Keyframes, in our coordinates."""

import numpy as np

from worksite.geometry.rotations import turn_of
from worksite.model.mechanism import FreeState, Keyframe
from worksite.model.mjcf.source import BALL_JOINT, FREE_JOINT, Source, rotation, vector


def keyframe_of(source: Source, key: int) -> Keyframe:
    model, free = source.model, {}
    q: list[float] = []
    qd: list[float] = []
    for joint, kind in enumerate(model.jnt_type):
        place, speed = model.key_qpos[key, model.jnt_qposadr[joint] :], model.key_qvel[key, model.jnt_dofadr[joint] :]
        if kind == FREE_JOINT:
            turn = rotation(place[3:7])
            state = FreeState(vector(place[:3]), turn, vector(speed[:3]), turn @ vector(speed[3:6]))
            free[source.bodies[model.jnt_bodyid[joint]]] = state
        else:
            q += turn_of(rotation(place[:4])) if kind == BALL_JOINT else [float(place[0])]
            qd += speed[: len(q) - len(qd)].tolist()
    activations = np.zeros(model.nu)
    for index in np.flatnonzero((model.actuator_actnum > 0) & (model.actuator_ctrlnum > 0)):
        last = model.actuator_actadr[index] + model.actuator_actnum[index] - 1
        activations[model.actuator_ctrladr[index]] = model.key_act[key, last]
    mocap = model.body_mocapid >= 0
    given = np.concatenate([model.key_mpos[key], model.key_mquat[key]])
    if not np.allclose(given, np.concatenate([model.body_pos[mocap].ravel(), model.body_quat[mocap].ravel()])):
        source.warn("mocap bodies stay where they are in these keyframes", [source.keyframes[key]])
    controls = tuple(model.key_ctrl[key].tolist())
    return Keyframe(source.keyframes[key], tuple(q), tuple(qd), controls, tuple(activations.tolist()), free)

"""MJCF's actuators, tendons, equalities, springs and keyframes move as they do in MuJoCo."""

import mujoco
import numpy as np
import pytest

from mjcf import body_names, coordinates, peer, robot_of, written

ARM = """<body name="upper" pos="0 0 2"><joint name="a" axis="0 1 0" damping="0.3" {a}/>
<geom type="capsule" size="0.03" fromto="0 0 0 0.3 0 -0.3"/>
<body name="lower" pos="0.3 0 -0.3"><joint name="b" axis="1 1 0" pos="0 0 0.05" ref="0.2" damping="0.2" {b}/>
<geom type="capsule" size="0.03" fromto="0 0 0 0 0 -0.4"/><site name="tip" pos="0 0 -0.4" euler="0.3 0.2 0.1"/>
</body></body>
<body name="cart" pos="1 0 2"><joint name="c" type="slide" axis="1 0 0.1" damping="2"/><geom size="0.06"/>
<body name="bob"><joint name="d" type="ball" damping="0.1" {d}/>
<geom type="box" size="0.03 0.06 0.1" pos="0.1 0.05 -0.2"/></body></body>
<body name="load" pos="0.3 0 1.3" euler="0.1 0.2 0.3"><freejoint/>
<geom type="box" size="0.05 0.04 0.03" pos="0.05 0 0"/>
<site name="lug" euler="0.2 0 -0.2"/></body>"""
TENDON = '<tendon><fixed name="t" {}><joint joint="a" coef="0.5"/><joint joint="b" coef="-1"/></fixed>{}</tendon>'
SECOND = '<fixed name="u"><joint joint="c" coef="2"/></fixed>'
STIFF = '<default><equality solref="0.001 1" solimp="0.99 0.999 0.001"/><joint solreflimit="0.001 1" solreffriction="0.001 1" solimpfriction="0.999 0.9999 0.001"/><tendon solreflimit="0.001 1" solreffriction="0.001 1" solimpfriction="0.999 0.9999 0.001"/></default>'  # noqa: E501


def actuator(text):
    return {"rest": f"{TENDON.format('', '')}<actuator>{text}</actuator>"}


def equality(text):
    return {"rest": f"{TENDON.format('', SECOND)}<equality>{text}</equality>"}


def flag(name, rest="", **joints):
    return {"rest": f'<option><flag {name}="disable"/></option>{rest}', **joints}


CASES = {
    "passive": {},
    "springs": {"a": 'stiffness="8" springref="0.4"', "b": 'stiffness="3" springref="-0.5"', "d": 'stiffness="2"'},
    "armature": {"a": 'armature="0.3"', "d": 'armature="0.05"'},
    "friction": {"a": 'frictionloss="1.5"', "b": 'frictionloss="0.1"'},
    "limits": {"a": 'range="-0.2 0.3"', "d": 'range="0 0.4"'},
    "motor": actuator('<motor joint="a" gear="4" ctrlrange="-0.5 0.5"/><motor joint="c" gear="-3"/>'),
    "position": actuator('<position joint="b" kp="20" kv="1" gear="1.5" forcerange="-2 1"/>'),
    "velocity": actuator('<velocity joint="a" kv="5"/>'),
    "affine": actuator('<general joint="a" gaintype="affine" gainprm="3 2 -1" biastype="affine" biasprm="1 -4 -1"/>'),
    "filter": actuator('<general joint="a" dyntype="filter" dynprm="0.2" gainprm="5"/>'),
    "filterexact": actuator('<position joint="a" kp="20" timeconst="0.1"/>'),
    "integrator": actuator('<general joint="c" dyntype="integrator" gainprm="20"/>'),
    "intvelocity": actuator('<intvelocity joint="a" kp="50" actrange="-0.1 0.1"/>'),
    "damper": actuator('<damper joint="a" kv="3" ctrlrange="0 1"/>'),
    "cylinder": actuator('<cylinder joint="c" timeconst="0.1" area="4" bias="0 -2 0"/>'),
    "geared rotor": actuator('<motor joint="a" gear="2" damping="0.5" armature="0.1"/>'),
    "on a ball": actuator('<motor joint="d" gear="0.3 0.1 0"/><position joint="d" gear="0 0 1" kp="0.5"/>'),
    "on a tendon": actuator('<position tendon="t" kp="10" gear="2"/>'),
    "joint's force": actuator('<motor joint="a" gear="-9"/>') | {"a": 'actuatorfrcrange="-1 3"'},
    "tendon's spring": {"rest": TENDON.format('stiffness="20" damping="1" springlength="-0.1 0.05"', "")},
    "tendon's limits": {"rest": TENDON.format('range="-0.3 -0.1"', "")},
    "tendon's friction": {"rest": TENDON.format('frictionloss="0.5"', "")},
    "joint equality": equality('<joint joint1="a" joint2="b" polycoef="0 -0.7 0.4 0.2 0.1"/>'),
    "held joint": equality('<joint joint1="b"/>'),
    "tendon equality": equality('<tendon tendon1="t" tendon2="u" polycoef="0 0.5 0.3 0 0"/>'),
    "connect": equality('<connect body1="load" body2="lower" anchor="0 0.02 0.1"/>'),
    "connect to the world": equality('<connect body1="load" anchor="0 0.02 0.1"/>'),
    "connect sites": equality('<connect site1="lug" site2="tip"/>'),
    "weld": equality('<weld body1="load" body2="lower" anchor="0.1 0 -0.2"/>'),
    "weld that turns": equality('<weld body1="load" body2="lower" anchor="0.1 0 -0.2" torquescale="0"/>'),
    "inactive": equality('<weld body1="load" body2="lower" active="false"/><joint joint1="a" active="false"/>'),
    "no gravity": flag("gravity", a='stiffness="3" springref="1"'),
    "no springs": flag("spring", a='stiffness="30" springref="1"'),
    "no dampers": flag("damper"),
    "no constraints": flag(
        "constraint", '<equality><joint joint1="b"/></equality>', a='range="0 0.1" frictionloss="3"'
    ),
    "no actuation": flag("actuation", '<actuator><motor joint="a" gear="9"/></actuator>'),
    "no clamping": flag("clampctrl", '<actuator><motor joint="a" gear="4" ctrlrange="-0.1 0.1"/></actuator>'),
    "a disabled group": {
        "rest": '<option actuatorgroupdisable="2"/><actuator><motor joint="a" group="2" gear="9"/><motor joint="c"/></actuator>'  # noqa: E501
    },
}


def arm(folder, a="", b="", d="", rest=""):
    options = '<option timestep="0.0002" integrator="implicitfast"><flag contact="disable"/></option>'
    if "<flag " in rest:
        options, rest = (
            options.replace('<flag contact="disable"/>', ""),
            rest.replace("<flag", '<flag contact="disable"'),
        )
    return written(folder, ARM.format(a=a, b=b, d=d), STIFF + options + rest)


def assert_in_step(robot, model, data, tolerance):
    mujoco.mj_kinematics(model, data)
    assert robot.q == pytest.approx(coordinates(model, data), abs=tolerance)
    for index, name in list(enumerate(body_names(model)))[1:]:
        assert robot.link(name).position == pytest.approx(data.xpos[index], abs=tolerance), name
        assert robot.link(name).rotation.ravel() == pytest.approx(data.xmat[index], abs=2 * tolerance), name


@pytest.mark.parametrize("case", CASES)
def test_it_moves_as_in_mujoco(tmp_path, case):
    path, random = arm(tmp_path, **CASES[case]), np.random.default_rng(0)
    (world, robot), (model, data) = robot_of(path), peer(path)
    assert robot.machine.warnings == ()
    for _ in range(4):
        data.ctrl = random.uniform(-1, 1, model.nu)
        if model.nu:
            robot.set_control(data.ctrl)
        world.step(1000), mujoco.mj_step(model, data, 1000)
        assert_in_step(robot, model, data, 0.01)


def test_a_weld_between_sites_brings_their_frames_together(tmp_path):
    path = arm(tmp_path, **equality('<weld site1="lug" site2="tip"/>'))
    (world, robot), (model, data) = robot_of(path), peer(path)
    world.step(500), mujoco.mj_step(model, data, 500), mujoco.mj_kinematics(model, data)
    theirs = data.body("lower").xmat.reshape(3, 3).T @ data.body("load").xmat.reshape(3, 3)
    assert robot.link("lower").rotation.T @ robot.link("load").rotation == pytest.approx(theirs, abs=2e-3)


def test_a_keyframe_sets_poses_speeds_controls_and_activations(tmp_path):
    motors = '<motor joint="c"/><general joint="a" dyntype="filter" dynprm="0.5" gainprm="5"/>'
    key = 'qpos="0.3 -0.4 0.1 0.8 0.2 -0.4 0.4 1 2 3 0.5 0.5 -0.5 0.5" qvel="1 -1 0.5 1 2 -1 1 0 2 3 -2 1"'
    rest = f'<actuator>{motors}</actuator><keyframe><key/><key name="k" {key} ctrl="2 -1" act="0.8"/></keyframe>'
    (world, robot), (model, data) = robot_of(path := arm(tmp_path, rest=rest)), peer(path)
    assert robot.machine.keyframe_names == ("key0", "k")
    robot.set_keyframe("k"), mujoco.mj_resetDataKeyframe(model, data, 1)
    assert_in_step(robot, model, data, 1e-9)
    world.step(2000), mujoco.mj_step(model, data, 2000)
    assert_in_step(robot, model, data, 0.005)


def test_its_joints_can_still_be_driven(tmp_path):
    world, robot = robot_of(arm(tmp_path), dt=0.005)
    robot.set_target({"a": 0.5})
    world.step(200)
    assert robot.q[0] == pytest.approx(0.5, abs=1e-4)

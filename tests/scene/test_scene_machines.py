"""The keys that give a scene's machines materials, armature, gains, controls and keyframes."""

import math

import pytest

import worksite as ws
from mjcf import written
from scenes import G

SLIDER = """version = 2
name = "slider"
[[links]]
name = "block"
joint = { type = "prismatic", name = "lift" }
mass = 2
parts = [{ shape = "box", size = [0.4, 0.4, 0.1] }]
"""
CART = '<body name="cart"><joint name="x" type="slide" axis="1 0 0" range="1 9"/><geom size="0.1" mass="2"/></body>'
EXTRAS = """<actuator><motor name="push" joint="x" gear="3"/></actuator>
<keyframe><key name="away" qpos="4" qvel="1" ctrl="2"/></keyframe>"""


@pytest.fixture
def scene(tmp_path):
    (tmp_path / "slider.toml").write_text(SLIDER)
    (tmp_path / "block.toml").write_text(SLIDER.replace("prismatic", "free"))
    written(tmp_path, CART, EXTRAS)

    def load(model, keys, head=""):
        (tmp_path / "s.toml").write_text(f'version = 1\n{head}\n[[machines]]\nmodel = "{model}"\n{keys}\n')
        return ws.load_scene(tmp_path / "s.toml", package_path=tmp_path)

    return load


def after(scene, seconds):
    world = scene.build(dt=0.001)
    world.step(round(seconds / 0.001))
    return world.robots[0]


@pytest.mark.parametrize("keys", ["kp = 400\nkd = 60", "kp = { lift = 400 }\nkd = { lift = 60 }"])
def test_gains_let_a_load_sag(scene, keys):
    robot = after(scene("slider.toml", f"{keys}\ntarget = {{ lift = 0.5 }}"), 3)
    assert robot.q[0] == pytest.approx(0.5 - 2 * G / 400, abs=1e-5)


def test_armature_slows_a_fall(scene):
    assert after(scene("slider.toml", "armature = 6\npassive = true"), 1).qd[0] == pytest.approx(-G / 4)


@pytest.mark.parametrize(
    ("keys", "friction"), [("", 0.6), ('material = "ice"', 0.1), ('material = "ice"\nmaterials.block = "wax"', 0.2)]
)
def test_materials_decide_how_far_it_slides(scene, keys, friction):
    head = "[materials.ice]\nfriction = 0.1\n[materials.wax]\nfriction = 0.2\n[terrain]"
    world = scene("block.toml", f"position = [0, 0, 0.05]\n{keys}", head).build(dt=0.001)
    (block := world.robots[0].link("block")).velocity = (1, 0, 0)
    world.step(1500)
    assert block.position[0] == pytest.approx(1 / (2 * friction * G), rel=0.02)


@pytest.mark.parametrize(
    ("keys", "q", "qd", "control"),
    [
        ('keyframe = "away"', 4, 1, 2),
        ('keyframe = "away"\nq = { x = 5 }\ncontrol = [-1]', 5, 1, -1),
        ('keyframe = "away"\nqd = { x = 0.5 }\ncontrol = { push = 0 }', 4, 0.5, 0),
        ("q = { x = 2 }\ncontrol = [1]", 2, 0, 1),
    ],
)
def test_other_keys_go_on_top_of_a_keyframe(scene, keys, q, qd, control):
    robot, rate = after(scene("model.xml", keys), 1), 3 * control / 2
    assert (robot.q[0], robot.qd[0]) == pytest.approx((q + qd + rate / 2, qd + rate), abs=0.005)


def test_a_joint_that_starts_outside_its_limits_is_brought_in(scene):
    assert 1 - 1e-3 < after(scene("model.xml", ""), 1).q[0] < 9 + 1e-3


@pytest.mark.parametrize(
    ("model", "keys", "words"),
    [
        ("slider.toml", "kp = 1", "both kp and kd"),
        ("slider.toml", "kp = -1\nkd = 1", r"\.kp: Input should be greater"),
        ("slider.toml", "kp = { lft = 1 }\nkd = 1", "Did you mean 'lift'"),
        ("slider.toml", "control = [1]", "control: .* no actuators"),
        ("slider.toml", 'keyframe = "home"', "keyframe: .*home"),
        ("slider.toml", 'material = "tin"', "material: 'tin' is not defined"),
        ("block.toml", "armature = 1", "armature"),
        ("model.xml", "control = [1, 2]", "control: .*actuator_names"),
        ("model.xml", "control = 1", r"\.control: "),
        ("model.xml", "xacro_args = { a = 1 }", "only xacro"),
    ],
)
def test_a_key_that_does_not_apply_is_an_error(scene, model, keys, words):
    with pytest.raises(ws.InputError, match=r"s\.toml: machines\[1\].*" + words):
        scene(model, keys).build()


def test_a_stiffness_without_springs_still_opens_with_a_warning(scene):
    loaded = scene("slider.toml", "joint_stiffness = 10")
    assert 'joint_stiffness does nothing without joints = "springs"' in loaded.warnings[0]
    assert after(loaded, 1).q[0] == pytest.approx(0, abs=1e-6)
    sprung = scene("slider.toml", 'joint_stiffness = 1e4\njoints = "springs"')
    assert sprung.warnings == () and math.isfinite(after(sprung, 0.1).q[0])

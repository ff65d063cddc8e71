"""What collides in an MJCF model, and with what friction, against MuJoCo."""

from itertools import combinations

import mujoco
import numpy as np
import pytest

import worksite as ws
from mjcf import body_names, peer, robot_of, written
from worksite.forest import layers
from worksite.model.contact_bits import layer_and_mask

FLOOR = '<geom name="floor" type="plane" size="1 1 1"/>'
CUBE = '<asset><mesh name="cube" vertex="-1 -1 -1 1 -1 -1 -1 1 -1 1 1 -1 -1 -1 1 1 -1 1 -1 1 1 1 1 1" scale=".1 .1 .1"/></asset>'  # noqa: E501


def meet(a, b):
    return bool(a[0] & b[1] and a[1] & b[0])


def test_layers_and_masks_follow_the_rule_of_types_and_affinities():
    kinds = [(contype, conaffinity) for contype in (0, 1, 2, 3, 1 << 22) for conaffinity in (0, 1, 2, 5, 1 << 22)]
    for a in kinds:
        for b in kinds:
            assert meet(layer_and_mask(*a), layer_and_mask(*b)) == bool(a[0] & b[1] or b[0] & a[1])
        assert meet(layer_and_mask(*a), (1, -1)) == bool((a[0] | a[1]) & 1)
    for layer, mask in layers.MASKS.items():
        assert meet(layer_and_mask(1, 0), (layer, mask)) == meet((1, -1), (layer, mask))


def heap(random):
    """Spheres that all overlap, so that every pair which may collide does."""
    names = iter(range(99))

    def geom():
        contype, conaffinity = random.choice([0, 0, 1, 1, 2, 3, 6, 1 << 30], 2)
        place = " ".join(map(str, random.uniform(-0.02, 0.02, 3)))
        return f'<geom name="g{next(names)}" size="1" pos="{place}" contype="{contype}" conaffinity="{conaffinity}"/>'

    def body(depth):
        joint = random.choice(["", '<joint type="slide"/>', '<joint pos="1 0 0"/><joint type="slide"/>'])
        return f"<body>{joint}{geom()}{geom()}{body(depth - 1) if depth else ''}</body>"

    return f'{geom()}{body(3)}{body(2)}<body mocap="true">{geom()}{body(0)}</body>', next(names)


def our_pairs(path):
    scene = ws.load_scene(path)
    machine = scene.placed_machines[0].machine
    parts = [(link.name, part) for link in machine.links for part in link.parts]
    parts += [("world", part) for body in scene.placed_bodies for part in body.parts]
    apart = {frozenset(pair) for pair in machine.mechanism.exclusions}
    return {
        frozenset((a.name, b.name))
        for (first, a), (second, b) in combinations(parts, 2)
        if first != second and {first, second} not in apart and meet((a.layer, a.mask), (b.layer, b.mask))
    }, scene.warnings


@pytest.mark.parametrize("seed", range(30))
def test_the_same_geoms_collide_as_in_mujoco(tmp_path, seed):
    bodies, count = heap(random := np.random.default_rng(seed))
    for k in range(bodies.count("<body")):
        bodies = bodies.replace("<body>", f'<body name="b{k}">', 1)
    chosen = [random.choice(count, 2, replace=False) for _ in range(seed % 4)]
    pairs = "".join(f'<pair geom1="g{a}" geom2="g{b}"/>' for a, b in chosen if (a + 1) // 2 != (b + 1) // 2)
    flags = f'<option><flag filterparent="{"disable" if seed % 3 == 0 else "enable"}"/></option>'
    path = written(tmp_path, bodies, f'{flags}<contact><exclude body1="b1" body2="b5"/>{pairs}</contact>')
    (model, data), (ours, warnings) = peer(path), our_pairs(path)
    mujoco.mj_kinematics(model, data), mujoco.mj_collision(model, data)
    groups, names = model.body_weldid[model.geom_bodyid], body_names(model)
    acting = [
        (a, b) for a, b in data.contact.geom if groups[a] != groups[b] and model.body_dofnum[groups[[a, b]]].any()
    ]
    theirs = {frozenset((model.geom(a).name, model.geom(b).name)) for a, b in acting}
    assert ours <= theirs
    for a, b in theirs - ours:
        assert any(
            "do not collide" in each and (f"{a} with {b}" in each or f"{b} with {a}" in each) for each in warnings
        )
    if not pairs:
        world, _ = robot_of(path, dt=1e-6)
        world.step()
        found = {frozenset((each.body_a.name, each.body_b.name)) for each in world.contacts()}
        homes = [names[body] if body else "g0" for body in model.geom_bodyid]
        assert found <= {frozenset((homes[a], homes[b])) for a, b in acting}


def slide(path):
    """How far a block that is pushed off at 2 m/s goes, here and in MuJoCo."""
    (world, robot), (model, data) = robot_of(path), peer(path)
    robot.link("block").velocity, data.qvel[0] = (2, 0, 0), 2
    world.step(500), mujoco.mj_step(model, data, 500)
    return robot.link("block").position[0], data.qpos[0], robot.machine.warnings


@pytest.mark.parametrize(
    ("floor", "block", "rest"),
    [
        ('friction="0.3"', 'friction="0.5"', ""),
        ('friction="0.5"', 'friction="0.3" priority="1"', ""),
        ('friction="0.3" priority="-1"', 'friction="0.5" priority="-2"', ""),
        ('friction="0.3"', 'friction="0.5" condim="1"', ""),
        ('friction="0.3"', 'friction="0.5" condim="1" priority="1"', ""),
        ('condim="1"', 'condim="1"', ""),
        ('friction="0.3"', 'friction="0.5"', '<option fricmix="min"/>'),
        ("", 'contype="0" conaffinity="0"', '<contact><pair geom1="floor" geom2="b" friction="0.3 0.3"/></contact>'),
    ],
)
def test_a_pair_has_the_friction_that_mujoco_gives_it(tmp_path, floor, block, rest):
    body = f'<body name="block" pos="0 0 0.02"><freejoint/><geom name="b" type="box" size=".2 .2 .02" {block}/></body>'
    ours, theirs, warnings = slide(written(tmp_path, FLOOR.replace("/>", f" {floor}/>") + body, rest))
    assert (ours, warnings) == (pytest.approx(theirs, rel=0.04), ())


@pytest.mark.parametrize(
    "geom",
    [
        'size="0.1"',
        'type="capsule" size="0.1 0.3" euler="1.5707963 0 0"',
        'type="cylinder" size="0.3 0.1"',
        'type="ellipsoid" size="0.3 0.2 0.1"',
        'type="mesh" mesh="cube"',
    ],
)
def test_each_shape_rests_on_a_users_own_floor(tmp_path, geom):
    path = written(tmp_path, f'<body name="a" pos="0 0 0.15"><freejoint/><geom condim="3" {geom}/></body>', CUBE)
    world = ws.World()
    world.add_body(ws.Plane(), static=True)
    robot = world.add_machine(ws.load_machine(path))
    world.step(100)
    assert robot.link("a").position[2] == pytest.approx(0.1, abs=1e-3)


@pytest.mark.parametrize(
    ("size", "placing", "floor"),
    [("2 1.5", "", ""), ("2 1.5", "", FLOOR), ("2 1", "", ""), ("2 1.5", 'euler="0.1 0 1"', "")],
)
def test_a_height_field_is_where_mujoco_has_it(tmp_path, size, placing, floor):
    random = np.random.default_rng(3)
    field = f'<hfield name="h" nrow="4" ncol="5" size="{size} 0.5 0.1" elevation="{" ".join(map(str, random.random(20)))}"/>'  # noqa: E501
    ground = f'<body pos="0.3 0.2 0.1"><geom type="hfield" hfield="h" {placing}/></body>'
    path = written(tmp_path, ground + floor, f"<asset>{field}</asset>")
    (world, _), (model, data) = robot_of(path), peer(path)
    mujoco.mj_forward(model, data)
    for x, y in random.uniform(-1, 1, (40, 2)) * (4 if floor else 0.6):
        start, down = np.array([x, y, 3.0]), np.array([0, 0, -1.0])
        theirs = mujoco.mj_ray(model, data, start, down, None, True, -1, np.zeros(1, np.int32))
        assert world.raycast(start, down).distance == pytest.approx(3.0 if theirs < 0 else theirs, abs=1e-6)


def test_what_does_not_collide_is_only_seen(tmp_path):
    rail = '<geom name="rail" type="box" size="1 1 0.1" pos="0 0 0.5" contype="0" conaffinity="0" material="red"/>'
    geoms = '<geom size="0.1" group="3"/><geom size="0.3" contype="0" conaffinity="0" rgba="0 1 0 1"/>'
    bodies = f'{FLOOR}{rail}<body name="a" pos="0 0 1"><freejoint/>{geoms}</body>'
    world, robot = robot_of(written(tmp_path, bodies, '<asset><material name="red" rgba="1 0 0 1"/></asset>'))
    world.step(500)
    assert robot.link("a").position[2] == pytest.approx(0.1, abs=1e-3)
    colours = {figure.name: [part.colour for part in figure.parts] for figure in world.figures()}
    assert colours == {"floor": [None], "rail": [(1, 0, 0, 1)], "a": [(0, 1, 0, 1)]}


def test_a_tool_is_kept_from_its_link_and_that_links_neighbours(tmp_path):
    written(
        tmp_path, '<body><joint/><geom size="0.2"/><body name="b"><joint type="slide"/><geom size="0.2"/></body></body>'
    )
    tool = 'tool = { link = "b", parts = [{ shape = "sphere", radius = 0.2, position = [0.1, 0, 0] }] }'
    (tmp_path / "s.toml").write_text(f'version = 1\n[[machines]]\nmodel = "model.xml"\n{tool}\n')
    world, _ = robot_of(tmp_path / "s.toml")
    world.step()
    assert world.contacts() == []


@pytest.mark.parametrize("mass", [1, 100])
def test_a_dropped_body_bounces_no_more_than_in_mujoco(tmp_path, mass):
    ball = f'<body name="a" pos="0 0 1"><freejoint/><geom size="0.1" mass="{mass}"/></body>'
    path = written(tmp_path, FLOOR + ball, '<option timestep="0.0005"/>')
    (world, robot), (model, data), speeds = robot_of(path), peer(path), []
    while world.time < 0.6:
        world.step(), mujoco.mj_step(model, data)
        speeds.append((robot.link("a").velocity[2], data.qvel[2]))
    ours, theirs = np.max(speeds, axis=0)
    assert ours < 1.1 * theirs

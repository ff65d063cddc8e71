"""A faulty program for each kind of problem."""

import coal
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import worksite as ws
from cells import PUMA, READY, at, box, cell, tool_poses
from robots import URDFS
from worksite.app.program import start_run
from worksite.cell.cell import Cell
from worksite.cell.rig import Rig
from worksite.cell.run import CellRun
from worksite.model.parts import flattened


def problems(scene, write, **head):
    program = ws.Program(**head)
    program.wait(1)
    write(program)
    return ws.check_program(scene, program).problems


def summary(found):
    return [(problem.kind, problem.step, problem.parts) for problem in found]


def test_out_of_reach(tmp_path):
    for move in ("joint", "line"):
        found = problems(cell(tmp_path), lambda p, move=move: getattr(p, move)(at(1.5, 0, 0.3)))
        assert summary(found) == [("out_of_reach", 2, ("tcp",))]
        assert "out of reach by 0.59" in found[0].message


def test_a_line_whose_ends_are_in_reach_but_not_its_middle(tmp_path):
    found = problems(cell(tmp_path), lambda p: p.line(at(-0.5, -0.05, 0.9), speed=0.1), start=at(0.5, 0.05, 0.9))
    assert found[0].kind == "out_of_reach"
    assert found[0].time_s == pytest.approx(1 + 0.35 / 0.1, abs=0.1)  # The shoulder is offset by 0.15 m.


def test_a_joint_limit(tmp_path):
    (found,) = problems(cell(tmp_path), lambda p: p.joint([3, *READY[1:]], speed=1, acceleration=4))
    assert (found.kind, found.parts) == ("joint_limit", ("joint1",))
    assert found.time_s == pytest.approx(1 + 2.7925 + 1 / 8, abs=0.011)


def test_a_speed_limit(tmp_path):
    (found,) = problems(cell(tmp_path), lambda p: p.joint([2, *READY[1:]], speed=2, acceleration=4))
    assert (found.kind, found.parts, found.time_s) == ("speed_limit", ("joint1",), pytest.approx(1.36, abs=0.011))


def test_a_singularity_of_the_wrist(tmp_path):
    start, end = [0, 0.7, -2.5, 0, -0.3, 0], [0.01, 0.7, -2.5, 0, 0.3, 0]
    found = problems(cell(tmp_path), lambda p: p.line(end), start=start)
    assert ("singularity", 2, ("joint4", "joint6")) in summary(found)


def test_too_much_torque(tmp_path):
    def lift(program):
        program.grip()
        program.line(at(0.6, 0, 0.3), acceleration=0.5)

    for mass, wanted in ((5, []), (40, [("torque", 3, ("joint2",))])):
        scene = cell(tmp_path, box("part", (0.1, 0.1, 0.1), (0.6, 0, 0.05), mass=mass))
        assert summary(problems(scene, lift, start=at(0.6, 0, 0.1)))[:1] == wanted


def test_nothing_to_grip(tmp_path):
    scene = cell(tmp_path, box("part", (0.1, 0.1, 0.1), (0.6, 0, 0.05)))
    (found,) = problems(scene, lambda p: p.grip(), start=at(0.6, 0, 0.25))
    assert (found.kind, found.parts) == ("nothing_to_grip", ("tcp", "part"))
    assert "0.15 m" in found.message


def test_no_path_into_a_wall(tmp_path):
    scene = cell(tmp_path, box("wall", (0.2, 0.2, 0.4), (0.5, 0.4, 0.2), static=True))
    found = problems(scene, lambda p: p.joint(at(0.5, 0.4, 0.35), avoid=True))
    assert summary(found)[:2] == [("no_path", 2, ()), ("collision", 2, ("puma.tool", "wall"))]


@pytest.mark.parametrize("plate", ["box", "mesh"])
@pytest.mark.parametrize("y", [0.01, 0.04, 0.07])
def test_a_thin_plate_between_two_samples_is_found(tmp_path, plate, y):
    corners = [(0.45, y, 0.2), (0.55, y, 0.2), (0.5, y, 0.33)]
    (tmp_path / "p.obj").write_text("".join(f"v {x} {y} {z}\n" for x, y, z in corners) + "f 1 2 3\n")
    text = '[[bodies]]\nname = "plate"\nshape = "mesh"\nfile = "p.obj"\nstatic = true'
    text = box("plate", (0.1, 1e-5, 0.1), (0.5, y, 0.28), static=True) if plate == "box" else text
    scene, program = cell(tmp_path, text, "[world]\ndt = 0.25"), ws.Program(start=at(0.5, -0.3, 0.3))
    program.line(at(0.5, 0.3, 0.3), speed=0.5)
    report = ws.check_program(scene, program)
    ys = tool_poses(scene, report)[:, 1, 3]
    assert np.abs(ys - y).min() > 0.012  # No sample touches it.
    assert summary(report.problems) == [("collision", 1, ("puma.tool", "plate"))]
    assert report.problems[0].time_s == pytest.approx(np.interp(y - 0.01, ys, report.times), abs=0.01)


def test_a_held_part_that_hits_the_robot_or_is_pressed_into_the_floor(tmp_path):
    def write(program):
        program.grip()
        program.line(at(0.6, 0, 0.097))
        program.line(at(0.6, 0, 0.3))
        program.line(at(0.35, 0, 0.3))

    scene = cell(tmp_path, box("plank", (0.6, 0.1, 0.1), (0.6, 0, 0.05), mass=2))
    assert summary(problems(scene, write, start=at(0.6, 0, 0.1))) == [
        ("collision", 3, ("plank", "ground")),
        ("singularity", 5, ("joint4", "joint6")),
        ("collision", 5, ("plank", "puma.base")),
    ]


@pytest.mark.parametrize("speed", [0.02, 0.5])
def test_pushing_a_loose_part_aside_is_a_collision(tmp_path, speed):
    scene = cell(tmp_path, box("part", (0.1, 0.1, 0.1), (0.5, 0, 0.05), mass=0.2))
    found = problems(scene, lambda p: p.line(at(0.5, -0.05, 0.03), speed=speed), start=at(0.5, -0.08, 0.03))
    assert summary(found) == [("collision", 2, ("puma.tool", "part"))]


def test_the_robot_hits_itself(tmp_path):
    found = problems(cell(tmp_path), lambda p: p.joint({"position": [0.07, 0, 0.4], "rpy": [0, -2, 0]}))
    assert ("collision", 2, ("puma.tool", "puma.base")) in summary(found)


def test_two_robots_meet_only_if_they_are_there_at_the_same_time(tmp_path):
    other = PUMA[PUMA.index("[[machines]]") :] + 'name = "other"\nposition = [1.4, 0, 0]\nrpy = [0, 0, 3.14159]\n'
    for delay, wanted in ((0, True), (6, False)):
        programs = [ws.Program(name, start=at(x, 0, 0.3)) for name, x in (("puma", 0.4), ("other", 1.0))]
        programs[1].wait(delay)
        for program, x in zip(programs, (0.4, 1.0), strict=True):
            program.line(at(0.7, 0, 0.3))
            program.line(at(x, 0, 0.3))
        assert bool(ws.check_program(cell(tmp_path, other), *programs).problems) == wanted


def coal_solids(parts):
    for part in flattened(parts):
        if isinstance(part.shape, ws.Box):
            solid = coal.Box(*part.shape.size)
        else:
            points = coal.StdVec_Vec3s()
            points.extend(np.array(part.shape.vertices))
            solid = coal.Convex.convexHull(points, False, "Qt")
        yield solid, np.array(part.position), np.array(part.rotation)


def test_verdicts_and_distances_agree_with_coal_on_seeded_poses():
    machine, world, random = ws.load_machine(URDFS["ur5_robot"]), ws.World(), np.random.default_rng(3)
    for _ in range(12):
        place = Rotation.random(random_state=random).apply([random.uniform(0.4, 0.8), 0, 0])
        world.add_body(ws.Box(random.uniform(0.002, 0.3, 3)), position=place, rpy=random.uniform(-3, 3, 3), static=True)
    robot = world.add_machine(machine)
    solids = {body.index: list(coal_solids(body.parts)) for body in world.bodies}
    solids |= {robot.link(link.name).index: list(coal_solids(link.parts)) for link in machine.links}
    rig, handles, hits = Rig(world, [robot], ["tool0"]), world.handles.all(), 0

    def placed(index):
        body = handles[index]
        return [
            (s, coal.Transform3s(body.rotation @ r, body.position + body.rotation @ p)) for s, p, r in solids[index]
        ]

    for q in random.uniform(-3, 3, (120, 6)):
        rig.place(0, q)
        rig.motion.least = 10
        rig.begin()
        least = 10
        for pair in rig.motion.pairs:
            if handles[pair.body_b].name != "base_link":  # It is fixed, so it is not a hull.
                shapes = [(*a, *b) for a in placed(pair.body_a) for b in placed(pair.body_b)]
                gap = min(coal.distance(*two, coal.DistanceRequest(), coal.DistanceResult()) for two in shapes)
                assert pair.touching == (gap < 0) or abs(gap) < 1e-5
                assert pair.slack <= gap + 1e-5 or gap < 0
                least, hits = min(least, gap) if pair.in_clearance else least, hits + pair.touching
        assert max(rig.motion.least, 0) == pytest.approx(max(least, 0), abs=1e-5)
    assert hits > 50


def worker(*goals, start=(4, 0)):
    return f"[[people]]\nposition = {list(start)}\nspeed = 1.6\ngoals = [{', '.join(goals)}]"


class Visitor:
    """Walks straight at the robot at 1.6 m/s, stands close, and leaves."""

    def __init__(self, world):
        self.world = world

    def capsules(self):
        return [(np.interp(self.world.time, [1, 3, 6, 8], [4.4, 1.2, 1.2, 4.4]), 0.0, 0.0, 1.75, 0.2)]


def swinging():
    program = ws.Program()
    with program.repeat(4):
        program.joint([1, *READY[1:]])
        program.joint([-1, *READY[1:]])
    return program


def test_the_robot_keeps_its_separation_and_loses_only_time(tmp_path):
    alone = ws.check_program(cell(tmp_path), swinging())
    scene = cell(tmp_path)
    distances = []

    run = CellRun(Cell(scene, world := scene.build(), [swinging()]), visitor := Visitor(world))
    world.add_force(lambda world: distances.append(run.rig.distance_to(0, *visitor.capsules())))
    report = run.finish()
    assert report.problems == ()
    assert report.q[-1] == pytest.approx(alone.q[-1])
    assert report.time_lost_s == pytest.approx(report.cycle_time_s - alone.cycle_time_s, abs=0.1)
    assert report.time_lost_s > 2
    assert report.least_distance_m == pytest.approx(min(distances), abs=1e-4)
    speeds = np.linalg.norm(np.diff(tool_poses(scene, report)[:, :3, 3], axis=0), axis=1) / 0.01
    needed = 1.6 * (0.1 + 0.3) + speeds * (0.1 + 0.3 / 2) + 0.2 + 0.05 + 0.01
    too_near = (np.array(distances) < needed) & (speeds > 0)
    longest = max(map(len, "".join(" x"[int(near)] for near in too_near).split()), default=0)
    assert longest * 0.01 <= 0.1 + 0.3  # It has stopped within its reaction and stopping times.
    assert report.least_distance_moving_m > 0.2 + 0.05 + 0.01


def test_the_separation_takes_the_speed_of_the_end_of_a_long_held_part(tmp_path):
    """Only the last joint turns, so every link's origin stands still."""
    scene = cell(tmp_path)
    tip = scene.placed_machines[0].machine.link_pose(READY, "tcp")[:3, 3]
    scene = cell(tmp_path, box("bar", (0.02, 0.6, 0.02), (tip - (0, 0, 0.01)).tolist()), "[world]\ngravity = [0, 0, 0]")
    program = ws.Program()
    program.grip("bar")
    program.joint([*READY[:5], 3])
    room = 0.05  # m beyond what a robot at rest keeps

    run = CellRun(Cell(scene, world := scene.build(), [program]), Visitor(world))
    run.rig.distance_to = lambda *_: 1.6 * (0.1 + 0.3) + 0.2 + 0.05 + 0.01 + room
    report = run.finish()
    fastest = 0.3 * np.abs(np.diff(report.q[:, 5])).max() / 0.01
    assert report.problems == ()
    assert fastest == pytest.approx(room / (0.1 + 0.3 / 2), rel=0.1)


def test_someone_who_stays_too_near_blocks_it(tmp_path):
    report = ws.check_program(cell(tmp_path, worker(start=(1.2, 0)), "[world]\ndt = 0.05"), swinging())
    assert summary(report.problems) == [("blocked", 2, ("puma", "a person"))]
    assert np.ptp(report.q, axis=0).max() == 0


def test_the_step_that_is_blocked_is_in_the_report_with_its_problems(tmp_path):
    program = ws.Program()
    program.wait(1)
    program.joint([1, *READY[1:]], speed=50, acceleration=1000)
    report = ws.check_program(cell(tmp_path, worker(start=(1.2, 0)), "[world]\ndt = 0.05"), program)
    assert [(step.step, step.start_s, step.end_s) for step in report.steps] == [(1, 0, 1), (2, 1, report.cycle_time_s)]
    assert {(problem.kind, problem.step) for problem in report.problems} == {("blocked", 2), ("speed_limit", 2)}
    times, steps = np.loadtxt(report.as_csv().splitlines(), delimiter=",", skiprows=1, usecols=(0, 1)).T
    assert (steps == np.where(times > 1, 2, 1)).all()


def test_people_walk_round_the_robot(tmp_path):
    program = ws.Program()
    program.wait(8)
    run = start_run(cell(tmp_path, worker("{ go = [-3, 0] }", start=(3, 0))), [program])
    assert run.finish().least_distance_m > 0
    assert run._people.capsules()[0][:2] == pytest.approx([-3, 0], abs=0.2)

import math

import numpy as np
import pytest
import shapely

import worksite as ws
from worksite.geometry.vectors import X_AXIS, Vec3
from worksite.people.floor import height_at
from worksite.people.human import HEIGHT
from worksite.people.populate import walkable_area
from worksite.people.posing import LINKS

GAP = """
[terrain]
[[bodies]]
static = true
parts = [
    { shape = "box", size = [0.1, 4, 2.2], position = [0, 2.5, 1.1] },
    { shape = "box", size = [0.1, 4, 2.2], position = [0, -2.5, 1.1] },
]
"""
DOOR = GAP + '[[doors]]\nname = "door"\nhinge = [0, 0.5]\nlatch = [0, -0.5]\n'


class Running:
    def __init__(self, scene):
        self.scene, self.world = scene, scene.build()
        self.people = ws.add_people(scene, self.world)._people
        self.first = self.people.persons[0]

    def steps(self, seconds=40.0, until_done=True):
        end = self.world.time + seconds - 1e-6
        while self.world.time < end and not (until_done and self.people.is_done):
            self.people.step()
            self.world.step()
            yield self.world.time

    def track(self, seconds=40.0, until_done=True):
        return np.array([np.reshape(self.people.capsules(), (-1, 5))[:, :2] for _ in self.steps(seconds, until_done)])

    def link(self, name, person=None):
        return self.world.body(f"{(person or self.first).name}/{name}")

    def toes(self, person):
        feet = [self.link(f"{side}_foot", person) for side in ("left", "right")]
        return [foot.position + foot.rotation @ (0.18, 0, -0.08) * (person.table.height / HEIGHT) for foot in feet]

    def distance_to(self, points):
        return shapely.LineString(np.array(points)[:, :2]).distance(shapely.Point(self.first.agent.position[:2]))


@pytest.fixture
def start(tmp_path):
    def start(text):
        (path := tmp_path / "scene.toml").write_text("version = 1\n" + text)
        return Running(ws.load_scene(path))

    return start


def person(position, goals, extra=""):
    return f"[[people]]\nposition = {list(position)}\ngoals = [{goals}]\n{extra}\n"


def box(size, position, extra):
    return f'[[bodies]]\nshape = "box"\nsize = {list(size)}\nposition = {list(position)}\n{extra}\n'


def stances(running, seconds):
    """For each foot, the runs of the places of its toe while that is on the ground."""
    people, characters = running.people.persons, running.people.characters
    runs = {(each.name, side): [[]] for each in people for side in range(2)}
    for _ in running.steps(seconds):
        for each in people:
            for side, toe in enumerate(running.toes(each)):
                above = toe[2] - height_at(characters.floor, Vec3(*toe))
                is_planted = characters.feet[2 * each.index + side].swing_phase == 1
                assert above > -0.01 and (above < 0.01 or not is_planted)
                runs[each.name, side][-1].append(toe) if is_planted else runs[each.name, side].append([])
    return [np.array(run) for foot in runs.values() for run in foot if run]


@pytest.mark.parametrize("name", ["round-table", "leaving-the-hut", "round-the-door", "chase"])
def test_the_papers_scenes_end_well_and_no_planted_foot_slips(name):
    runs = stances(running := Running(ws.load_scene(name)), 40)
    assert running.people.is_done and len(runs) > 8
    assert max(np.linalg.norm(run - run[0], axis=1).max() for run in runs) < 0.01
    assert all(each.caught for each in running.people.persons if each.table.goals[-1].chase)


@pytest.mark.parametrize(
    ("keys", "speed", "stride"),
    [
        ("speed = 1.31", 1.31, 1.32),
        ("speed = 3", 3, 2.1),
        ("stride = 1.0\ncadence = 132", 1.1, 1),
        ("stride = 1.5", 1.69, 1.5),
    ],
)
def test_stride_and_cadence(start, keys, speed, stride):
    running = start("[terrain]\n" + person((0, 0), "{ go = [60, 0] }", keys))
    places = [run[0][0] for run in stances(running, 8)]
    assert np.diff(places)[3:6] == pytest.approx(stride, rel=0.03)
    assert running.first.agent.velocity.x == pytest.approx(speed, rel=0.01)


def test_the_body_is_a_pose_of_the_built_in_human_and_its_arms_swing(start):
    running = start("[terrain]\nseed = 3\n" + person((0, 0), "{ go = [6, 2] }, { go = [0, 5] }"))
    links, ahead = {link.name: link for link in ws.load_machine("human").links}, []
    for _ in running.steps(4):
        hand, foot, pelvis = (running.link(name) for name in ("left_hand", "left_foot", "pelvis"))
        ahead.append([(each.position - pelvis.position) @ pelvis.rotation[:, 0] for each in (hand, foot)])
    assert np.corrcoef(np.transpose(ahead))[0, 1] < -0.7 and np.ptp(ahead, axis=0)[0] > 0.25
    for name in LINKS[1:]:
        link = links[name]
        while link.parent not in LINKS:
            link = links[link.parent]
        parent = running.link(link.parent)
        assert running.link(name).position == pytest.approx(parent.position + parent.rotation @ link.joint.position)


@pytest.mark.parametrize("height", [1.55, 1.75, 2.0])
@pytest.mark.parametrize("side", [-1, 1], ids=["push", "pull"])
def test_a_door_is_opened_by_its_handle(start, side, height):
    running = start(DOOR + person((3 * side, 1), f"{{ go = [{-3 * side}, 0] }}", f"height = {height}"))
    leaf, door, misses, gaps = running.world.robot("door").link("leaf"), running.people.doors[0], [], []
    for _ in running.steps(20):
        if 0.01 < door.angle < 1.3:
            handle = leaf.position + leaf.rotation @ (0.91, 0.065 * side, 1.05)
            misses.append(math.dist(running.link("right_hand").position, handle))
        gaps.append(running.distance_to([leaf.position, leaf.position + leaf.rotation[:, 0]]))
    assert running.people.is_done and len(misses) > 100
    assert max(misses) < 0.02
    assert min(gaps) > 0.2


def test_there_and_back_through_a_door_that_closes(start):
    goals = "{ wait = 5 }, { go = [3.5, 0] }, { wait = 6 }, { go = [-3.5, 0] }"
    running = start(DOOR + "closes = 1\n" + person((-3, 0), goals))
    assert np.ptp(running.track(5), axis=0).max() == 0
    track = running.track(40)
    assert running.people.is_done and track[:, 0, 0].max() > 3.4 and abs(track[:, 0, 1]).max() < 2
    running.track(6, until_done=False)
    assert running.people.doors[0].angle < 0.01


def test_a_locked_door_is_tried_and_then_gone_round(start):
    running = start(DOOR + "locked = true\n" + person((-3, 0), "{ go = [3, 0] }"))
    track = running.track()[:, 0]
    assert running.people.is_done and running.people.doors[0].angle < 0.01
    assert np.hypot(*track[:500].T).min() < 0.6 and abs(track[:, 1]).max() > 4.6


def test_a_way_along_the_line_of_a_shut_door_does_not_go_through_it(start):
    run = start("[terrain]\n[[doors]]\nhinge = [1, 0]\nlatch = [0, 0]\n[[people]]\nposition = [2, 0]\n")
    (door,) = run.people.doors
    assert not door.is_crossed(Vec3(2.0, 0.0, 0.0), Vec3(-2.0, 0.0, 0.0))
    assert door.is_crossed(Vec3(0.5, 1.0, 0.0), Vec3(0.5, -1.0, 0.0))


def test_a_scene_without_people_can_be_stepped_alike():
    cast = ws.add_people(scene := ws.load_scene("puma"), world := scene.build())
    cast.step()
    assert cast.is_done and cast.capsules().shape == (0, 5)
    assert [name for name in dir(cast) if not name.startswith("_")] == ["capsules", "is_done", "step"]
    with pytest.raises(ws.InputError, match="a Scene and a World"):
        ws.add_people(world, scene)


def test_many_bodies_that_come_to_rest_are_mapped_but_not_one_that_sets_off_meanwhile(start):
    run = start("[terrain]\n[[people]]\nposition = [0, -3]\navatar = true\n")
    crates = [run.world.add_body(ws.Box((0.5, 0.5, 0.5)), position=(x, 0, 0.25)) for x in range(12)]
    for _ in run.steps(1):
        if run.people._surveying_task and crates[0].position[1] < 1:
            crates[0].set_pose((0, 5, 0.25))
        if not run.people._surveying_task and run.people._obstacles:
            break
    free = shapely.contains_xy(run.people.walkers.grounds[0].area, range(12), 0)
    assert free.tolist() == [True] + [False] * 11


def test_a_door_that_is_barred_is_given_up(start):
    running = start(DOOR + box((0.6, 0.6, 0.6), (0.5, -0.1, 0.3), "mass = 300") + person((-3, 0), "{ go = [3, 0] }"))
    assert abs(running.track()[:, 0, 1]).max() > 4.6 and running.people.is_done


def test_several_people_share_a_door_from_both_sides(start):
    starts = [(x, y) for x in (-3, -2.3, 2.5) for y in (-1, 0, 1)]
    running = start(DOOR + "".join(person((x, y), f"{{ go = [{-1.5 * x}, {y}] }}") for x, y in starts))
    assert abs(running.track(50)[..., 1]).max() < 4 and running.people.is_done


def test_a_new_log_is_walked_round_and_a_removed_one_is_not(start):
    running = start("[terrain]\n" + person((0, 0), "{ go = [10, 0] }, { go = [0, 0] }"))
    running.track(1)
    log = running.world.add_body(ws.Cylinder(0.2, 4), position=(5, 0, 0.2), rpy=(math.pi / 2, 0, 0))
    out = running.track(8.5)[:, 0]
    assert shapely.LineString(out).distance(shapely.box(4.8, -2, 5.2, 2)) >= 0.19 and out[:, 0].max() > 9.5
    running.world.remove(log)
    back = running.track()[:, 0]
    assert abs(back[back[:, 0] < 6, 1]).max() < 0.5


@pytest.mark.parametrize("goals", ["{ go = [8, 0] }", "{ go = [4, 0] }, { wait = 3 }"])
def test_a_sliding_crate_is_foreseen(start, goals):
    sliding = box((1, 1, 1), (4, -7, 0.5), 'name = "crate"\nmaterial = "ice"\nvelocity = [0, 2, 0]')
    running = start("[materials.ice]\nfriction = 0\n[terrain]\n" + sliding + person((0, 0), goals))
    crate = running.world.body("crate")
    gaps = [abs(crate.position[:2] - running.first.agent.position[:2]).max() - 0.5 for _ in running.steps()]
    assert min(gaps) > 0.2 and running.people.is_done


def test_a_robot_that_is_moved_from_outside_is_walked_round_and_never_pushed(start):
    walker = person((-3, 0.1), "{ go = [3, 0] }, { go = [-3, 0] }")
    running = start('[terrain]\n[[machines]]\nmodel = "puma"\n' + walker)
    robot, gaps = running.world.robot("puma"), []
    for time in running.steps():
        robot.set_state([2 * math.sin(0.5 * time), 0, -1.5, 0, 0, 0])
        gaps.append(running.distance_to([link.position for link in robot.links.values()]))
        assert not running.world.contacts()
    assert running.people.is_done and min(gaps) > 0.2


@pytest.mark.parametrize("x", [1.2, 1.5, 2.0])
def test_a_goal_beside_a_swinging_arm_is_reached(start, x):
    running = start('[terrain]\n[[machines]]\nmodel = "puma"\n' + person((4, 0), f"{{ go = [{x}, 0] }}"))
    robot = running.world.robot("puma")
    robot.set_state([0, 0, -1.5, 0, 0, 0])
    for time in running.steps(6):
        robot.set_speed({"joint1": math.copysign(0.3, math.cos(2.4 * time))})
    assert running.people.is_done


def test_zones_following_and_leaving(start):
    zone = '[[zones]]\nname = "pit"\ncentre = [5, 0]\nradius = 2\n'
    leader = person((0, 0), "{ go = [10, 0] }, { wait = 5 }", 'name = "a"\nkeep_out = ["pit"]\nleave = true')
    running = start(zone + leader + person((-3, 0), '{ follow = "a", distance = 1.5 }', "speed = 1.8"))
    track = running.track(12)
    assert np.hypot(*(track[:, 0] - (5, 0)).T).min() >= 2.2 - 1e-6
    assert math.dist(*track[-1]) == pytest.approx(1.5, abs=0.15)
    list(running.steps())
    assert running.people.is_done and len(running.people.capsules()) == 1
    assert not any(body.name.startswith("a/") for body in running.world.bodies)


def test_the_scene_is_cut_at_body_height_and_steep_ground_is_left_out(start):
    low_middle_and_high = [((-8, 0, 0.05), 0.1), ((-6, 0, 1), 0.1), ((-4, 0, 2.3), 0.5)]
    text = "".join(box((1, 1, height), at, "static = true") for at, height in low_middle_and_high)
    running = start(f"[terrain]\nheights = {[[0, 0, 2, 2]] * 2}\ncell = 2\n{text}" + person((-8, 0), ""))
    area = walkable_area(running.scene, running.scene.build(), np.zeros((0, 2)))
    assert shapely.contains_xy(area, [-8, -6, -4, 1, 3, 5], [0, 0, 0, 1, 1, 1]).tolist() == [1, 0, 1, 1, 0, 1]
    assert running.people.capsules()[0] == pytest.approx((-8, 0, 0.1, 1.75, 0.2))
    assert not shapely.contains_xy(area, 3, [-9, 9]).any(), "The heights of the grid's edge carry on past it"


def test_a_plank_is_carried_through_a_doorway(start):
    running = start(GAP + person((-3, 2), "{ go = [3, 1.5] }", "carries = 3\nheading = 1.57"))
    walls = shapely.box(-0.05, 0.5, 0.05, 4.5) | shapely.box(-0.05, -4.5, 0.05, -0.5)
    for _ in running.steps():
        torso = running.link("torso")
        ends = [(torso.position + torso.rotation @ (x, -0.16, 0.45))[:2] for x in (-1.5, 1.5)]
        assert not shapely.LineString(ends).intersects(walls) and torso.position[1] < 4
    assert running.people.is_done


@pytest.mark.parametrize("shape", ["", "shoulders = 0.5", "carries = 3"])
def test_everyone_turns_to_face_a_point_while_waiting(start, shape):
    running = start("[terrain]\n" + person((0, 0), "{ go = [2, 0] }, { wait = 6, face = [-8, 10] }", shape))
    running.track()
    assert running.first.agent.heading == pytest.approx(0.75 * math.pi, abs=0.02)


def test_a_plank_turns_no_further_than_a_wall_allows(start):
    wall = box((8, 0.1, 2.2), (0, 1.05, 1.1), "static = true")
    running = start("[terrain]\n" + wall + person((0, 0), "{ wait = 5, face = [0, 9] }", "carries = 3"))
    assert running.track()[-1, 0] == pytest.approx((0, 0))
    heading = running.first.agent.heading
    assert 0.95 < 1.5 * math.sin(heading) + 0.23 * math.cos(heading) <= 1


def test_a_rectangle_waits_for_someone_else_to_open_the_door(start):
    room = "".join(box((6, 0.1, 2.2), (3, y, 1.1), "static = true") for y in (-4.5, 4.5))
    room += box((0.1, 9, 2.2), (6, 0, 1.1), "static = true")
    rectangle, opener = person((-3, 0), "{ go = [3, 0] }", "shoulders = 0.5"), person((-2, 2), "{ go = [4, -3] }")
    running = start(DOOR + room + rectangle + opener)
    assert running.track(2)[-1, 0] == pytest.approx((-3, 0))
    assert running.track(25)[-1, 0] == pytest.approx((3, 0), abs=0.02) and running.people.is_done


def test_a_rectangle_goes_round_a_door_that_closes_ahead_of_it(start):
    running = start(DOOR + "angle = 1.6\ncloses = 0.5\n" + person((-9, 0), "{ go = [3, 0] }", "shoulders = 0.5"))
    track = running.track()[:, 0]
    assert track[-1] == pytest.approx((3, 0), abs=0.02) and abs(track[:, 1]).max() > 4.6


def test_a_door_closes_behind_a_whole_plank_and_does_not_stop_it(start):
    running = start(DOOR + "angle = 1.6\ncloses = 0.1\n" + person((-4, 0), "{ go = [14, 0] }", "carries = 8"))
    door, agent = running.people.doors[0], running.first.agent
    x, speeds, angles = np.array([(agent.position.x, agent.velocity.x, door.angle) for _ in running.steps()]).T
    assert angles[x - 4 < 1].min() > 1.55 and angles[-1] < 0.01
    assert speeds[(x > 4) & (x < 12)].min() > 1.3 and running.people.is_done


@pytest.mark.parametrize("shape", ["", "shoulders = 0.5"])
def test_a_goal_is_reached_at_its_distance(start, shape):
    running = start("[terrain]\n" + person((0, 0), "{ go = [5, 0], distance = 2 }", shape))
    assert running.track()[-1, 0] == pytest.approx((3, 0), abs=0.05)


def test_an_avatar_obeys_but_stops_at_walls_and_opens_doors_only_when_told(start):
    running = start(DOOR + person((-2, 0), "", "avatar = true"))
    running.people.steer(running.first, X_AXIS)
    assert running.track(4)[-1, 0] == pytest.approx((-0.22, 0), abs=0.02)
    running.people.steer(running.first, X_AXIS, opens=True)
    running.track(6)
    running.people.steer(running.first, X_AXIS, runs=True)
    assert running.track(3)[-1, 0, 0] > 6


def test_an_agent_plans_again_when_an_avatar_blocks_the_doorway(start):
    running = start(GAP + person((-3, 0), "{ go = [3, 0] }") + person((0, 0), "", "avatar = true"))
    assert running.track(25)[-1, 0] == pytest.approx((3, 0), abs=0.1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (person((0, 0), "{ go = [1, 1], wait = 2 }"), r"people\[1\].goals\[1\]: a goal has exactly one of"),
        (person((0, 0), '{ chase = "bob" }') + person((2, 0), "", 'name = "bobby"'), "Did you mean 'bobby'"),
        (DOOR + person((0, 2), ""), r"people\['person1'\]: the start \(0, 2\) is inside an obstacle"),
        (person((0, 0), "") * 2, "start 0.00 m apart"),
        (person((0, 0), "", 'keep_out = ["x"]'), "there is no zone 'x'"),
        (person((0, 0), "", "sped = 2"), "Did you mean 'speed'"),
        (person((1e11, 0), ""), "within 1e"),
        ("[[doors]]\nhinge = [0, 0]\nlatch = [0, 5]\n", r"doors\['door1'\]: its hinge and latch are 5 m apart"),
    ],
    ids=range(8),
)
def test_faults_are_named(start, text, message):
    with pytest.raises(ws.InputError, match=message):
        start(text)

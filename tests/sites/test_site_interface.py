"""`ws.Site` and `ws.Seat`, as a program uses them."""

import json

import numpy as np
import pytest

import worksite as ws
from twins import write_twin
from worksite.app.replay import verify
from worksite.cli.main import main
from worksite.recording.reader import Recording


@pytest.fixture
def mapped(tmp_path):
    """In a map's coordinates."""
    stand, terrain = write_twin("chablais", tmp_path)
    return ws.Site(stand=str(stand), terrain=terrain, seed=0)


def test_places_are_in_the_coordinates_of_the_input(mapped):
    seat = mapped.add("harvester", position=(974_330, 6_581_660), heading=1.57)
    assert seat.position[:2] == pytest.approx((974_330, 6_581_660)) and 1340 < seat.position[2] < 1360
    assert seat.heading == pytest.approx(1.57, abs=0.01)
    tree = mapped.tract.stand
    x, y = tree.x[0] + mapped.tract.offset[0], tree.y[0] + mapped.tract.offset[1]
    ground = mapped.world.raycast((x - 0.5, y, 1500), (0, 0, -1))
    hit = mapped.world.raycast((x - 0.5, y, mapped.forest.trees[0].base.z + mapped.tract.offset[2] + 0.6), (1, 0, 0))
    assert ground is not None and hit.body.name == "tree 1" and 0.15 < hit.distance < 0.5


def test_python_and_the_command_do_the_same_run(tmp_path):
    with pytest.raises(SystemExit):
        main(["harvest", "--auto", "--seed", "2", "--seconds", "40", "--out", str(tmp_path / "command")])
    site = ws.Site(seed=2)
    (seat := site.add("harvester")).automatic()
    site.step(4000)
    site.write(tmp_path / "python")
    reports = [json.loads((tmp_path / name / "report.json").read_bytes()) for name in ("command", "python")]
    assert reports[0]["state_hash"] == reports[1]["state_hash"] == site.state_hash
    assert reports[0]["scores"] == reports[1]["scores"] == pytest.approx(seat.scores, abs=1e-6)
    assert sorted(path.name for path in (tmp_path / "command").iterdir()) == sorted(
        path.name for path in (tmp_path / "python").iterdir()
    )
    assert (tmp_path / "command" / "logs.csv").read_bytes() == (tmp_path / "python" / "logs.csv").read_bytes()
    assert verify(Recording(tmp_path / "python")).state_hash == site.state_hash
    with pytest.raises(ws.InputError, match="overwrite=True"):
        site.write(tmp_path / "python")


def test_controls_hold_until_they_are_set_again_and_take_the_seat_back():
    site = ws.Site(generated_trees=5)
    seat = site.add(position=(-25, 0), heading=1.57)
    seat.set_controls(drive=0.5)
    seat.set_controls(slew=0.1)
    site.step(500)
    assert seat.machine.speed == pytest.approx(0.8, rel=0.1)
    seat.automatic()
    site.step(300)
    seat.set_controls(rotator=0.1)
    site.step(300)
    assert seat.activity == "" and abs(seat.machine.speed) < 0.01


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda site, seat: seat.set_controls(slow=1), "Did you mean 'slew'"),
        (lambda site, seat: seat.set_controls(slew=0.5, drive=float("nan")), "drive"),
        (lambda site, seat: seat.set_controls(drive="fast"), "drive"),
        (lambda site, seat: site.add("harvestor"), "harvester"),
        (lambda site, seat: site.add("puma"), "vehicle"),
        (lambda site, seat: site.add(position=(1,)), "position"),
        (lambda site, seat: site.step(-1), "whole number"),
        (lambda site, seat: site.restore_state(site.world.save_state()), "save_state"),
        (lambda site, seat: site.world.remove(seat.robot), "site"),
        (lambda site, seat: ws.Site(seed=-1), "seed"),
        (lambda site, seat: site.write(None), "folder must be a path"),
        (lambda site, seat: ws.Site.load(""), "run must be a path"),
        (lambda site, seat: site.world.remove(site.world.body("tree 1")), "site"),
        (lambda site, seat: site.world.body("tree 1").set_pose((0, 0, 9)), "site"),
        (lambda site, seat: site.world.body("ground").set_pose((0, 0, 9)), "site"),
        (lambda site, seat: seat.robot.attach(site.world.body("tree 1"), seat.robot.machine.link_names[0]), "site"),
        (lambda site, seat: next(iter(seat.robot.links.values())).set_pose((0, 0, 9)), "site"),
        (lambda site, seat: seat.robot.set_state(seat.robot.q), "site"),
        (lambda site, seat: seat.robot.set_speed({"slew": 1}), "its seat"),
    ],
    ids=range(19),
)
def test_a_wrong_call_says_why_and_changes_nothing(call, cause):
    site = ws.Site(generated_trees=5)
    seat, before = site.add(), site.state_hash
    with pytest.raises(ws.InputError, match=cause):
        call(site, seat)
    assert (site.state_hash, seat.controls, site.seats) == (before, seat.machine.neutral, [seat])


def test_its_world_is_a_world_like_any_other(tmp_path):
    (tmp_path / "s.csv").write_text("x,y,dbh_cm,height\n10,0,40,25\n")
    site = ws.Site(tmp_path / "s.csv")
    base = site.forest.trees[0].base.z + site.tract.offset[2]
    ball = site.world.add_body(ws.Sphere(0.2), position=(7, 0, base + 1.5), velocity=(8, 0, 0))
    site.world.step(100)
    assert ball.position[0] < 10 and site.time == 1
    seat = site.add(position=(0, 8), heading=0)
    site.step(200)
    weight = sum(each.force[2] * (1 if each.body_b.name == "ground" else -1) for each in site.world.contacts())
    assert weight == pytest.approx(9.81 * seat.robot.machine.mass, rel=0.02)
    ws.draw(site.world).save(tmp_path / "site.svg")
    assert (tmp_path / "site.svg").stat().st_size > 5000
    assert ws.Site.load(site.write(tmp_path / "run")).seats[0].position == pytest.approx(seat.position)
    assert np.isclose(Recording(tmp_path / "run").duration, 3)

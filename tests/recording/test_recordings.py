import errno
import json
import shutil
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

import worksite as ws
from cab_rig import Cab
from worksite.app.replay import figures_at, verify
from worksite.app.world_setup import simulations_of, world_setup
from worksite.cli.main import main
from worksite.errors import InputError
from worksite.recording import blocks
from worksite.recording.frames import with_length
from worksite.recording.reader import Recording
from worksite.recording.stage import Cursor
from worksite.scene.simulation import Run
from worksite.scene.world_simulation import WorldSimulation
from worksite.scoring.catalogue import TRACE_COLUMNS

SAMPLES = Path(__file__).parent / "samples"


@pytest.fixture(scope="module")
def driven(tmp_path_factory):
    """By hand as far as the first log, and then by the operator for a while."""
    path, cab = tmp_path_factory.mktemp("run") / blocks.FILE_NAME, Cab()
    cab.job.record(path)
    assert cab.follow_hints(lambda: cab.forest.logs)
    cab.send(press="operator")
    cab.go(12)
    cab.run.close("finished")
    return cab, path


def replay(*arguments):
    with pytest.raises(SystemExit) as stop:
        main(["replay", *map(str, arguments)])
    return stop.value.code


def test_it_ends_with_the_logs_where_the_run_left_them(driven):
    cab, path = driven
    recording = Recording(path.parent)
    assert recording.is_complete and recording.duration == pytest.approx(cab.site.time)
    end, logs = recording.at(recording.duration), cab.site.logs
    poses = [end.poses[number] for number, thing in end.things.items() if thing.get("name", "").startswith("log")]
    assert len(poses) == len(logs) > 1
    for pose, log in zip(poses, logs, strict=True):
        assert pose["position"] == pytest.approx(log.position, abs=1e-4)
        assert Rotation.from_quat(pose["rotation"] / 32767).apply([0, 0, 1]) == pytest.approx(log.direction, abs=2e-4)
    events = [event["kind"] for head, _ in recording.frames() for event in head.get("events", ())]
    assert events[:3] == ["felled", "cut", "handed_over"]


def test_the_controls_give_the_same_run_again(driven, capsys):
    assert replay(driven[1].parent, "--verify") == 0
    assert driven[0].simulation.state_hash() in capsys.readouterr().out


def test_a_changed_control_is_found_out(driven, tmp_path, capsys):
    recording = Recording(driven[1])
    data = driven[1].read_bytes()[: recording._blocks[2][1] - blocks.BLOCK.size]
    for contents in recording._contents(blocks.FRAMES):
        heads, journal, poses = blocks.split_frames(contents)
        journal = json.loads(journal)
        for step, kind, value in journal:
            if kind == "input" and 2000 < step < 2900:
                for lever in {"slew", "lift", "reach"} & set(value.get("controls", ())):
                    value["controls"][lever] *= 1 - 1e-5
        data += blocks.pack_block(blocks.FRAMES, with_length(heads) + with_length(json.dumps(journal).encode()) + poses)
    (tmp_path / "changed.wsr").write_bytes(data)
    assert replay(tmp_path / "changed.wsr", "--verify") == 1
    assert "differ at 30.00 s, having agreed at 20.00 s" in capsys.readouterr().out


def test_at_any_moment_all_but_the_last_second_is_on_the_disk(tmp_path):
    cab = Cab()
    cab.job.record(tmp_path / "run.wsr")
    for _ in range(25):
        cab.go(0.1)
        assert cab.site.time - Recording(tmp_path / "run.wsr").duration < 1
    assert not Recording(tmp_path / "run.wsr").is_complete
    assert verify(Recording(tmp_path / "run.wsr")).differed_at is None
    cab.run.close("finished")


def test_a_full_disk_ends_the_recording_and_not_the_run(tmp_path):
    said = []
    cab = Cab(announce=said.append)
    cab.job.record(tmp_path / "run.wsr")
    cab.go(3)
    recorder = cab.run._recorder

    class Full:
        """Takes half a block."""

        file, closed = recorder._file, False

        def write(self, data):
            self.file.write(data[: len(data) // 2])
            raise OSError(errno.ENOSPC, "No space left on device")

        def close(self):
            self.closed = True
            self.file.close()

    recorder._file = Full()
    cab.go(3)
    cab.run.close("finished")
    assert len([line for line in said if "No space left" in line]) == 1
    assert 2 < Recording(tmp_path / "run.wsr").duration <= 3 and cab.site.time == pytest.approx(6)


@given(st.floats(0, 1), st.booleans())
def test_a_cut_or_damaged_file_opens_as_far_as_it_is_whole(driven, share, cut):
    whole, data = Recording(driven[1]), bytearray(driven[1].read_bytes())
    place = int(share**3 * (len(data) - 1))
    data[place] ^= 0x55
    (path := driven[1].with_name("damaged.wsr")).write_bytes(data[:place] if cut else data)
    sound = [kind for kind, start, length in whole._blocks if start + length <= place]
    if len(sound) < 3:
        with pytest.raises(InputError):
            Recording(path)
    else:
        opened = Recording(path)
        assert len(opened._blocks) == len(sound)
        assert opened.at(opened.duration).status == whole.at(opened.duration).status


def test_a_later_version_is_named(tmp_path):
    (tmp_path / "new.wsr").write_bytes(blocks.OPENING.pack(blocks.SIGNATURE, 3))
    with pytest.raises(InputError, match=r"version 3.*Upgrade"):
        Recording(tmp_path / "new.wsr")


def test_the_page_never_replaces_its_recording(driven, tmp_path):
    copy = shutil.copy(driven[1], tmp_path)
    assert replay(copy, "--html", copy) == 2
    assert Recording(copy).is_complete


def test_the_sample_of_version_1_opens_whole():
    recording = Recording(SAMPLES / "version-1.wsr")
    assert recording.is_complete and recording.scene["kind"] == recording.setup["kind"] == "harvest"
    assert (recording.duration, len(list(recording.frames()))) == (23.4, 470)
    assert {kind for _, kind, _ in recording.journal()} == {"input", "hash"}
    end = recording.at(recording.duration)
    assert (end.status["production"]["trees"], end.status["production"]["logs"]) == (1, 1)
    figures, poses = figures_at(recording.path)
    stump = next(figure for figure in figures if figure.name == "stump 1")
    assert poses[stump.body][:3, 3] == pytest.approx((0, 0, 0), abs=1e-6)
    assert {"ground", "log of tree 1", "tree 2", "boom"} <= {figure.name for figure in figures}


def test_the_sample_of_version_2_opens_whole():
    recording = Recording(SAMPLES / "version-2.wsr")
    assert recording.is_complete and recording.duration == 1.5 and len(recording.scene["others"]) == 1
    assert {value["seat"] for _, kind, value in recording.journal() if kind == "input"} == {0, 1}
    end = recording.at(recording.duration)
    assert "stem" in end.status["others"][0]["head"]
    assert [thing.get("machine") for thing in end.things.values() if thing.get("name") == "boom"] == [None, 1]


def test_verifying_a_released_recording_names_the_cause(capsys):
    assert replay(SAMPLES / "version-1.wsr", "--verify") == 2
    said = capsys.readouterr().err
    assert "another release" in said and "damaged" not in said


def test_a_dragged_and_jogged_scene_repeats(tmp_path):
    setup = world_setup("puma", (), {}, passive=False)
    run = Run(simulation := simulations_of(setup, print)())
    run.record(tmp_path / "run.wsr", setup, print)
    pull = {"drag": {"thing": 3, "anchor": [0, 0, 0], "target": [1, 1, 1]}}
    jogs = [{"joint": {"robot": 0, "joint": joint, "value": 0.5}} for joint in (0, 1)]
    for message, paused in ((jogs[0], True), (jogs[1], False), (pull, False), ({"drop": True}, False)):
        simulation.take(simulation.check(message))
        for _ in range(30):
            run.tick(paused)
    run.close("finished")
    verdict = verify(Recording(tmp_path / "run.wsr"))
    assert (verdict.differed_at, verdict.state_hash) == (None, simulation.state_hash())


@given(st.lists(st.sampled_from(["add", "remove", "step", "read"]), max_size=25))
def test_however_seldom_a_reader_looks_it_sees_the_world_as_it_is(actions):
    world, bodies, cursor, seen = ws.World(), [], Cursor(), {}
    simulation = WorldSimulation(world, "")
    for number, action in enumerate([*actions, "read"]):
        if action == "add":
            bodies.append(world.add_body(ws.Sphere(0.1), position=(number, 0, 0)))
        elif action == "remove" and bodies:
            world.remove(bodies.pop(number % len(bodies)))
        elif action == "step":
            simulation.step()
        simulation.capture()
        if action == "read":
            frame = simulation.stage.frame(cursor)
            seen |= {int(pose["thing"]): pose["position"].tolist() for pose in frame.poses}
            seen = {thing: place for thing, place in seen.items() if thing not in frame.gone}
            assert np.allclose(sorted(seen.values()), sorted(body.position.tolist() for body in bodies), atol=1e-4)


def test_memory_grows_with_time_by_the_trace_alone(tmp_path):
    cab = Cab()
    cab.job.record(tmp_path / "run.wsr")
    cab.send(levers={"rotator": 0.2})
    cab.go(5)
    tracemalloc.start()
    try:
        cab.go(76)  # as long as the trace takes to fill its buffer once
        before = tracemalloc.get_traced_memory()[0]
        cab.go(150)
        grown = tracemalloc.get_traced_memory()[0] - before
    finally:
        tracemalloc.stop()
        cab.run.close("finished")
    assert grown < 1500 * len(TRACE_COLUMNS) * 8 + 50_000


def test_verifying_a_killed_run_says_what_it_could_not_check(driven, tmp_path, capsys):
    data = driven[1].read_bytes()
    (tmp_path / "killed.wsr").write_bytes(data[: Recording(driven[1])._blocks[5][1]])
    assert replay(tmp_path / "killed.wsr", "--verify") == 0
    assert "could not be checked" in capsys.readouterr().err

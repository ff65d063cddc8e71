"""A real class of two seats, spoken to as its pages do and as they must not."""

import json
import time
from urllib.parse import urlsplit

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from cab_rig import PATIENCE, until
from class_rig import Class, push, status_of, work
from processes import has_ended
from worksite.app.replay import verify
from worksite.recording.reader import Recording
from worksite.training.roster import read_class

NAME = "../../<b>Åsa</b>"


@pytest.fixture(scope="module")
def school(tmp_path_factory):
    with Class(tmp_path_factory.mktemp("school") / "class", "--seats", 2) as school:
        school.instructor = school.board(school.token)
        yield school


def overview(school, name, condition):
    def found(board):
        return any(each["name"] == name and condition(each) for each in board["trainees"])

    return school.instructor.wait("board", found)


def test_it_is_on_loopback_and_needs_its_tokens_and_its_own_origin(school):
    assert urlsplit(school.joining_url).hostname == "127.0.0.1" and school.code != school.token
    assert b'data-source="instructor"' in school.request("", school.token)[1]
    assert b'data-source="trainee"' in school.request("", school.code)[1]
    assert school.request("", "old")[0] == school.request("results", school.code)[0] == 403
    for headers in ({"Origin": "http://example.test"}, {"Host": "example.test"}):
        assert school.request("join", school.code, "POST", headers, name="Eve")[0] == 403
    assert school.board(school.code).wait("unknown")


def test_a_trainee_has_only_their_own_seat_name_and_results(school):
    own, other, instructor = school.join(NAME), school.join("Olli"), school.instructor
    claimant = school.join(NAME.upper())
    assert claimant.wait("claim") and "records" not in claimant.said
    with own.driving("short") as cab:
        site = own.place()["site"]
        for key in (other.key, claimant.key, school.code):
            with pytest.raises(InvalidStatus):
                school.cab(key, site)
        with school.cab(school.token, site) as watcher:
            for message in ({"name": "sit"}, {"name": "finish"}):
                watcher.send(type="command", **message)
            watcher.send(type="input", data={"levers": {"drive": 1}})
            work(cab, 1, slew=0.1)
            assert not watcher.state["driving"] and status_of(cab)["levers"] == {"slew": 0.1}

    for command in ({"type": "pause", "trainee": None, "paused": True}, {"type": "end", "trainee": NAME}):
        with pytest.raises(ConnectionClosed):
            school.board(other.key).ask(**command)
    overview(school, NAME, lambda each: each["live"] and each["live"]["paused"])  # Its time waits for its driver.
    with own.driving() as cab:
        assert own.place()["site"] == site and status_of(cab)["clock"] >= 1
        instructor.ask("pause", trainee=NAME, paused=True)
        cab.read_until(lambda: cab.state["why"] == "The instructor has paused the work.")
        cab.send(type="command", name="play")
        time.sleep(0.1)
        overview(school, NAME, lambda each: each["live"]["paused"])
        instructor.ask("pause", trainee=NAME, paused=False)
        instructor.ask("worker", trainee=NAME)
        until(lambda: "person" in status_of(cab), lambda: work(cab, status_of(cab)["clock"] + 1, slew=0.05))
        overview(school, NAME, lambda each: "person" in each["live"]["status"])
        work(cab, status_of(cab)["clock"] + 4, slew=-0.05)
        cab.send(type="command", name="finish")
        result = own.result()
    assert result["debrief"]["verdict"] == "Not passed" and "danger zone" in result["debrief"]["remarks"][0]
    for path in ("report", "recording"):
        keys = (own.key, school.token, other.key, claimant.key, school.code)
        assert [school.request(path, key, run=result["key"])[0] for key in keys] == [200, 200, 404, 404, 404]
    assert school.request("results", own.key)[0] == 403 and other.wait("records")["attempts"] == []
    assert b"<b>" not in school.request("results", school.token)[1]
    (attempt,) = [each for each in read_class([school.folder]) if each.trainee == NAME]
    assert attempt.run.parent == school.folder / "runs" and list(school.folder.parent.iterdir()) == [school.folder]
    assert verify(Recording(attempt.run)).differed_at is None  # with the worker that was sent

    instructor.ask("settle", number=claimant.said["claim"]["number"], allowed=True)
    assert own.wait("unknown") and len(claimant.wait("records")["attempts"]) == 1
    assert school.request("report", own.key, run=result["key"])[0] == 403


def test_a_third_waits_and_a_dead_site_stops_no_other(school):
    first, second, third = map(school.join, ("First", "Second", "Third"))
    school.instructor.ask("assign", trainee="First", exercise="ahead")
    with first.driving("ahead") as cab, second.driving("short") as doomed:
        school.instructor.ask("assign", trainee="Third", exercise="short", now=True)
        assert (third.place("waiting")["ahead"], third.said["board"]["assigned"]) == (0, "short")
        work(doomed, 2, slew=0.1)
        site = second.place()["site"]
        children = school.children("open_files").items()
        (process,) = [each for each, files in children if any(site in file.path for file in files)]
        process.kill()
        assert "failed" in second.wait("board", lambda board: board["notice"])["notice"]
        with third.driving() as untouched:
            untouched.socket.send("{")
            with pytest.raises(ConnectionClosed):
                untouched.read_until(lambda: False)
        school.instructor.ask("end", trainee="Third")
        assert "No control" in third.wait("board", lambda board: board["notice"])["notice"]
        until(lambda: status_of(cab)["exercise"]["passed"], lambda: push(cab, drive=1))
        assert first.result()["debrief"]["verdict"] == "Passed"  # It has ended by itself.
        assert first.said["board"]["assigned"] is None
    assert len(second.wait("records", lambda records: records["attempts"])["attempts"]) == 1


def test_what_cannot_be_done_is_answered_and_a_flood_loses_its_link(school):
    ask = school.instructor.ask
    assert "not in the class" in ask("tell", trainee="Nobody", text="Hello")["text"]
    assert "300" in ask("tell", trainee=None, text="x" * 301)["text"]
    assert "at least one trainee" in ask("share", harvesters=[None], forwarders=[])["text"]
    crew = [school.join(name).wait("board")["name"] for name in "ABC"]
    assert "2 seats" in ask("share", harvesters=crew, forwarders=[])["text"]
    stumps = {"stump_height_m": {"at_most": 1}}
    assert "no such score" in ask("share", harvesters=["A"], forwarders=["B"], forwarder_marks=stumps)["text"]
    flooder = school.join("Flood")
    assert not flooder.ask("start", exercise="../exercises/short.toml")["done"]
    with pytest.raises(ConnectionClosed):
        for _ in range(1000):
            flooder.socket.send('{"type": "dismiss", "what": "message"}')
        flooder.wait("never")


def test_a_killed_server_loses_no_run_and_knows_its_trainees_again(tmp_path):
    with Class(tmp_path) as school:
        with (trainee := school.join("Åsa")).driving("short") as cab:
            work(cab, 1, slew=0.1)
            orphans = school.children()
            school.process.kill()
        school.process.wait()
        with Class(tmp_path) as again:
            assert (again.joining_url, again.request("", school.token)[0]) == (school.joining_url, 403)
            (attempt,) = again.board(trainee.key).wait("records", lambda records: records["attempts"])["attempts"]
            again.process.terminate()
            again.process.wait(PATIENCE)
        until(lambda: all(map(has_ended, orphans)))
    (report,) = tmp_path.glob("runs/*/report.json")
    assert json.loads(report.read_bytes())["ended"] == "interrupted" and attempt["exercise"] == "short"
    assert (attempt["debrief"]["verdict"], attempt["debrief"]["advice"]) == ("Interrupted", [])

"""The server, spoken to as the page does and as it must not be."""

import http.client
import socket
import time
from urllib.parse import urlsplit

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from cab_rig import Cab, Client, served, until
from worksite.errors import InputError
from worksite.viewer.server import MAX_MESSAGE, Address, Server


@pytest.fixture(scope="module")
def shared():
    cab = Cab()
    with served(cab) as (server, live, loop):
        yield cab, server, live, loop


@pytest.fixture
def running(shared):
    """With no client left from an earlier test."""
    until(lambda: not shared[2].clients)
    return shared


def get(url, **headers):
    address = urlsplit(url)
    connection = http.client.HTTPConnection(address.hostname, address.port)
    try:
        connection.request("GET", f"{address.path}?{address.query}", headers=headers)
        response = connection.getresponse()
        return response.status, response.read().decode()
    finally:
        connection.close()


def push(client, **levers):
    client.send(type="input", data={"levers": levers})


def test_it_binds_this_computer_alone_with_fresh_tokens(running):
    server = running[1]
    with Server(Address(browser=False)) as other:
        assert urlsplit(other.url).hostname == urlsplit(server.url).hostname == "127.0.0.1"
        assert len({other.tokens.drive, other.tokens.watch, server.tokens.drive, server.tokens.watch}) == 4


def test_a_taken_port_is_one_clear_error():
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(InputError, match="leave the port out"):
        Server(Address(port=taken.getsockname()[1]))


@pytest.mark.parametrize("query", ["", "token=", "token=wrong", "token=%C3%A4%00"])
def test_the_token_is_needed(running, query):
    url = f"{running[1].url.partition('?')[0]}?{query}"
    status, text = get(url)
    assert status == 403 and "token" in text
    with pytest.raises(InvalidStatus, match="403"):
        Client(url)


@pytest.mark.parametrize("origin", ["http://example.test", "null", "http://127.0.0.1:1", "http://127.0.0.1"])
def test_another_origin_is_refused_though_it_has_the_token(running, origin):
    url = running[1].url
    assert get(url, Origin=origin)[0] == 403
    with pytest.raises(InvalidStatus, match="403"):
        Client(url, origin=origin)


@pytest.mark.parametrize(("host", "status"), [("example.test", 403), ("127.0.0.1.test", 403), ("localhost", 200)])
def test_the_host_must_be_ours(running, host, status):
    name = f"{host}:{urlsplit(running[1].url).port}"
    assert get(running[1].url, Host=name, Origin=f"http://{name}")[0] == status


def test_other_programs_cookies_block_neither_the_page_nor_the_stream(running):
    cookies = {"Cookie": "; ".join(f"other{number}={'x' * 4000}" for number in range(60))}
    assert get(running[1].url, **cookies)[0] == 200
    with Client(running[1].url, additional_headers=cookies) as client:
        assert client.state["driving"]


def test_shapes_come_once_and_then_only_what_moves(running):
    with Client(running[1].url) as client:
        client.read_until(lambda: client.head)
        assert client.head["whole"] and set(client.poses) == set(client.things)
        trees = {number: client.poses.pop(number) for number, thing in client.things.items() if "look" in thing}
        assert len(trees) == 2
        for _ in range(10):
            client.read()
            assert client.head.get("whole") or "things" not in client.head
        assert not set(trees) & set(client.poses)


def test_one_drives_and_the_others_watch(running):
    cab, server, live, loop = running
    with Client(server.watchers_url) as watcher:
        watcher.send(type="command", name="sit")
        assert not watcher.state["driving"] and not watcher.state["vacant"]
        with Client(server.url) as driver:
            assert driver.state["driving"]
            with Client(server.url) as second:
                assert not second.state["driving"]
                for other in (watcher, second):
                    push(other, slew=1.0)
                    other.send(type="command", name="finish")
                    other.send(type="command", name="pause")
                until(lambda: cab.controls["lift"] == 0.1, lambda: (push(driver, lift=0.1), time.sleep(0.05)))
                assert (cab.controls["slew"], live.request, loop.paused) == (0, None, False)
                driver.socket.close_socket()
                second.read_until(lambda: second.state["vacant"])
                second.send(type="command", name="sit")
                second.read_until(lambda: second.state["driving"])


@pytest.mark.parametrize("how", ["dropped", "silent"])
def test_the_levers_centre_without_the_driver_but_the_jaws_hold(running, how):
    cab, grip = running[0], running[0].controls["grip"]
    with Client(running[1].url) as driver:
        driver.send(type="input", data={"press": "grip"})
        until(lambda: cab.controls["slew"] == 0.1, lambda: (push(driver, slew=0.1), time.sleep(0.02)))
        if how == "dropped":
            driver.socket.close_socket()
        until(lambda: cab.controls["slew"] == 0)
    assert cab.controls["grip"] != grip


@pytest.mark.parametrize(
    "message",
    [
        "{",
        b"\x00\x01",
        "[" * 5000,
        '{"type": "exec"}',
        '{"type": "input", "data": {"levers": {"slew": 2}}}',
        '{"type": "input", "data": {"levers": {"slew": NaN}}}',
        '{"type": "input", "data": {"levers": {"slew": "1"}}}',
        '{"type": "input", "data": {"press": "eject"}}',
        '{"type": "seen"}' + " " * MAX_MESSAGE,
    ],
    ids=lambda message: repr(message[:50]),
)
def test_a_bad_message_closes_that_client_alone(running, message):
    with Client(running[1].watchers_url) as watcher, Client(running[1].url) as driver:
        assert driver.state["driving"]
        driver.socket.send(message)
        with pytest.raises(ConnectionClosed) as closed:
            driver.read_until(lambda: False)
        assert closed.value.rcvd is None or closed.value.rcvd.code in (1008, 1009)
        now = running[0].job.site.time
        assert watcher.read_until(lambda: watcher.head and watcher.head["time"] > now)


def test_a_flood_closes_its_client(running):
    with Client(running[1].watchers_url) as client, pytest.raises(ConnectionClosed):
        for _ in range(20_000):
            client.send(type="seen")
        client.read_until(lambda: False)


def test_a_stalled_client_loses_frames_and_the_run_no_steps(running):
    site = running[0].site
    with Client(running[1].url) as client:
        start = site.time
        until(lambda: site.time > start + 1)
        times = []
        while not times or times[-1] < start + 1:
            client.head = None
            times.append(client.read_until(lambda: client.head)["time"])
    assert len(times) <= 6  # of the fifty that there were


def test_time_waits_for_a_driver_and_not_for_a_watcher():
    with served(cab := Cab()) as (server, _, _), Client(server.watchers_url) as watcher:
        assert watcher.state["paused"] and cab.simulation.steps == 0
        with Client(server.url):
            until(lambda: cab.simulation.steps)


def test_pause_stops_time(running):
    cab, server, _, _ = running
    with Client(server.url) as driver:
        driver.send(type="command", name="pause")
        driver.read_until(lambda: driver.state["paused"])
        steps = cab.simulation.steps
        time.sleep(0.2)
        assert cab.simulation.steps == steps
        driver.send(type="command", name="play")
        until(lambda: cab.simulation.steps > steps)

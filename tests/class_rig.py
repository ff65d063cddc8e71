"""`worksite class` as a user starts it, and clients that speak as its pages do."""

import http.client
import json
import re
import subprocess
import sys
from contextlib import ExitStack, contextmanager, suppress
from urllib.parse import parse_qs, urlencode, urlsplit

from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from cab_rig import PATIENCE, Client, until
from processes import kill_with_children, spawned

COMPILING = 600  # s that a first start may take
SHORT = """version = 1
name = "One target"

[exercise]
goal = "Reach the ball."
start = [0, 0]
targets = [[8, -2, 2.0]]
trees = [{ at = [20, 7], dbh_cm = 24, cut = false }]
marks = { time_s = { at_most = 100 } }
"""


class Remote(ExitStack):
    """A class as one knows it who has only the address for joining."""

    def __init__(self, host, code):
        super().__init__()
        self.host, self.code = host, code

    def request(self, path, token, method="GET", headers=None, **query):
        connection = http.client.HTTPConnection(self.host, timeout=PATIENCE)
        try:
            connection.request(method, f"/{path}?{urlencode({'token': token, **query})}", headers=headers or {})
            return (response := connection.getresponse()).status, response.read()
        finally:
            connection.close()

    def key_for(self, name):
        status, answer = self.request("join", self.code, "POST", name=name)
        assert status == 200, answer
        return json.loads(answer)["key"]

    def join(self, name):
        return self.board(self.key_for(name))

    def board(self, token):
        """A page reads all the time. This one may lie unread for minutes, and must still answer pings."""
        link = connect(f"ws://{self.host}/board?token={token}", proxy=None, max_queue=None)
        return Board(self, token, self.enter_context(link))

    def cab(self, token, site, **query):
        return Client(f"http://{self.host}/?{urlencode({'token': token, 'site': site, **query})}")


class Class(Remote):
    """Its folder has the exercises `short`, and `ahead`, which is passed by driving straight on."""

    def __init__(self, folder, *flags):
        super().__init__(None, None)
        self.folder = folder
        (folder / "exercises").mkdir(parents=True, exist_ok=True)
        (folder / "exercises" / "short.toml").write_text(SHORT, encoding="utf-8")
        ahead = SHORT.replace("targets = [[8, -2, 2.0]]", "gates = [[2, 0]]").replace("One target", "One gate")
        (folder / "exercises" / "ahead.toml").write_text(ahead, encoding="utf-8")
        line = [sys.executable, "-m", "worksite", "class", str(folder), "--no-browser", *map(str, flags)]
        self.process = self.enter_context(
            subprocess.Popen(line, stderr=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        )
        self.callback(kill_with_children, self.process)
        self.said = [self.process.stderr.readline() for _ in range(2)]
        assert all("http://" in line for line in self.said), self.said
        self.instructors_url, self.joining_url = (re.search(r"http://\S+", line)[0] for line in self.said)
        self.token, self.code = (
            parse_qs(urlsplit(url).query)["token"][0] for url in (self.instructors_url, self.joining_url)
        )
        self.host = urlsplit(self.instructors_url).netloc

    def children(self, fact="pid"):
        """Its sites and chores."""
        return spawned(self.process, fact)


class Board:
    """A trainee's or the instructor's page."""

    def __init__(self, school, key, socket):
        self.school, self.key, self.socket, self.said = school, key, socket, {}

    def read(self, patience=PATIENCE):
        message = json.loads(self.socket.recv(patience))
        self.said[message["type"]] = message

    def wait(self, kind, condition=bool, patience=PATIENCE):
        with suppress(TimeoutError, ConnectionClosed):
            while True:
                self.read(0)
        while not (kind in self.said and condition(self.said[kind])):
            self.read(patience)
        return self.said[kind]

    def ask(self, type, **fields):
        self.said.pop("reply", None)
        self.socket.send(json.dumps({"type": type, **fields}))
        return self.wait("reply")

    def place(self, phase="running"):
        return self.wait("board", lambda board: (board["place"] or {}).get("phase") == phase, COMPILING)["place"]

    @contextmanager
    def driving(self, exercise=None):
        assert exercise is None or self.ask("start", exercise=exercise)["done"]
        with self.school.cab(self.key, self.place()["site"]) as cab:
            cab.read_until(lambda: cab.head and cab.state["driving"])
            yield cab

    def result(self):
        key = self.wait("board", lambda board: board["latest"] and not board["place"])["latest"]
        return next(each for each in self.said["records"]["attempts"] if each["key"] == key)


def status_of(cab, seat=0):
    return cab.head["status"]["others"][seat - 1] if seat else cab.head["status"]


def push(cab, **levers):
    cab.send(type="input", data={"levers": levers})
    cab.read()


def work(cab, seconds, seat=0, **levers):
    """Hold levers until the machine's clock shows so much."""
    until(lambda: status_of(cab, seat)["clock"] >= seconds, lambda: push(cab, **levers))

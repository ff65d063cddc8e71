"""A class reached from a second network namespace. Both are made here, and nothing leaves them.

This file runs itself in each: as the school's computer, and as a laptop.
"""

import json
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from class_rig import COMPILING, Class, Remote, work

SCHOOL, LAPTOP = "192.0.2.1", "192.0.2.2"


def ip(*commands):
    for words in commands:
        subprocess.run(["ip", *words.split()], check=True)


def be_the_school(folder):
    line = ["unshare", "--net", sys.executable, __file__]
    with subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as laptop:
        laptop.stdout.readline()
        ip("link set lo up", f"link add school type veth peer name laptop netns {laptop.pid}")
        ip(f"address add {SCHOOL}/24 dev school", "link set school up")
        with Class(folder / "private") as private, Class(folder / "open", "--host", "0.0.0.0") as opened:
            ports = [int(each.host.rpartition(":")[2]) for each in (private, opened)]
            laptop.communicate(json.dumps([*ports, opened.code]), COMPILING)
    sys.exit(laptop.returncode)


def be_the_laptop():
    print(flush=True)
    private, port, code = json.load(sys.stdin)
    ip(f"address add {LAPTOP}/24 dev laptop", "link set laptop up")
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection((SCHOOL, private), 10)
    with Remote(f"{SCHOOL}:{port}", code) as school:
        assert school.request("", "")[0] == school.request("results", code)[0] == 403
        assert school.request("", code, headers={"Host": "example.test"})[0] == 403
        own, other = school.join("Åsa"), school.join("Olli")
        assert school.join("åsa").wait("claim")
        with own.driving("short") as cab:
            work(cab, 1, slew=0.1)
            with pytest.raises(InvalidStatus):
                school.cab(other.key, own.place()["site"])
            with pytest.raises(ConnectionClosed):
                other.ask("end", trainee="Åsa")
            cab.send(type="command", name="finish")
            run = own.result()["key"]
        assert [school.request("report", each.key, run=run)[0] for each in (own, other)] == [200, 404]


def test_only_an_opened_class_is_reached_and_its_guards_hold(tmp_path):
    isolated = ["unshare", "--map-root-user", "--net"]
    if not all(map(shutil.which, ("unshare", "ip"))) or subprocess.run([*isolated, "true"]).returncode:
        pytest.skip("network namespaces cannot be made here")
    settings = os.environ | {"PYTHONPATH": os.pathsep.join([str(Path(__file__).parents[1]), *sys.path])}
    done = subprocess.run([*isolated, sys.executable, __file__, tmp_path], env=settings, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert len(list(tmp_path.glob("open/runs/*/report.json"))) == 1


if __name__ == "__main__":
    be_the_school(Path(sys.argv[1])) if sys.argv[1:] else be_the_laptop()

"""`worksite touch` and each driver, against stand-ins that the tests start."""

import ctypes
import json
import shutil
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import psutil
import pytest
import trimesh
from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

from cab_rig import PATIENCE, until
from processes import kill_with_children
from worksite.cli.main import main
from worksite.haptics.devices.finding import open_device
from worksite.haptics.devices.gamepad import Gamepad, start_sdl
from worksite.haptics.devices.simulated import SimulatedHand

HEADER = "t,x,y,z,proxy_x,proxy_y,proxy_z,fx,fy,fz"
TOUCH = ["touch", "slab.stl", "--workspace-scale", "1", "--device"]


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Beside a slab whose top is at z = 0.01."""
    monkeypatch.chdir(tmp_path)
    trimesh.creation.box((0.5, 0.5, 0.02)).export("slab.stl")

    def run(*words):
        with pytest.raises(SystemExit) as stop:
            main(list(map(str, words)))
        return stop.value.code, *capsys.readouterr()

    return run


def table(name):
    assert Path(name).read_text(encoding="utf-8").startswith(HEADER + "\n")
    return np.loadtxt(name, delimiter=",", skiprows=1)


def test_a_replayed_path_has_no_limit_or_ramp(run):
    Path("p.csv").write_text(
        "Stab\n\nTime (ms);X_mm;Y_mm;Z_mm\n0;0;0;50\n1;0;0;-40\n2;5,5;0;-40\n3;90;0;-40\n", "utf-8-sig"
    )
    words = ["--stiffness", 2000, "--friction", 0.5, "--radius", 0.002, "--csv", "out.csv"]
    assert run("touch", "slab.stl", "--device", "replay:p.csv", *words)[0] == 0
    rows = table("out.csv")
    assert rows[:, 0] == pytest.approx([0, 0.001, 0.002, 0.003])
    assert rows[1:, 4:] == pytest.approx(
        np.array([[0, 0, 0.012, 0, 0, 104], [0, 0, 0.012, -11, 0, 104], [0.064, 0, 0.012, -52, 0, 104]]), abs=1e-6
    )


def test_a_replayed_path_pushes_a_body_and_its_recording_verifies(run):
    scene = 'version = 1\n[terrain]\n[[bodies]]\nshape = "box"\nsize = [0.1, 0.1, 0.02]\nposition = [0.06, 0, 0.01]'
    Path("s.toml").write_text(scene, encoding="utf-8")
    Path("p.csv").write_text("t,x,y,z\n" + "".join(f"{k / 1000},{k / 50000},0,0.01\n" for k in range(2000)), "utf-8")
    assert run("touch", "s.toml", "--device", "replay:p.csv", "--csv", "out.csv", "--record", "r.wsr")[0] == 0
    assert table("out.csv")[-500:, 7].mean() == pytest.approx(-0.6 * 0.2 * 9.81, abs=0.15)
    assert run("replay", "r.wsr", "--verify")[0] == 0


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["joystik"], "The choices are"),
        (["replay"], "needs a file"),
        (["replay:gone.csv"], "gone.csv"),
        (["nowhere:Thing"], "cannot be imported"),
        (["pathlib:Path"], "subclass"),
        (["simulated", "--stiffness", "-1"], "stiffness"),
        (["simulated", "--effect", "magnit"], "Did you mean 'magnet'"),
        (["forcedimension:slab.stl"], "not Force Dimension's library"),
        (["simulated", "--csv", "slab.stl"], "would be lost"),
    ],
)
def test_wrong_input_gets_one_message(run, words, said):
    code, _, message = run(*TOUCH, *words)
    assert (code, len(message.splitlines())) == (2, 1)
    assert said in message


@pytest.fixture
def service():
    """Haply's, with a simulated hand that presses 30 mm down. It keeps the forces that it is sent."""
    hand, forces = SimulatedHand(lambda t: (0, 0, 0.05 - min(t, 0.03))), []

    def state():
        position = dict(zip("xyz", np.add(hand.position, (0.03, -0.17, 0.2)).tolist(), strict=True))
        own = [{"device_id": "049D", "config": {}, "state": {"cursor_position": position}, "status": {}}]
        return json.dumps({"inverse3": own if len(forces) < server.unplug else []})

    def answer(socket):
        socket.send(state())
        for message in socket:
            (command,) = json.loads(message)["inverse3"]
            assert command["device_id"] == "049D"
            forces.append([command["commands"]["set_cursor_force"]["vector"][axis] for axis in "xyz"])
            hand.write(forces[-1])
            try:
                socket.send(state())
            except ConnectionClosed:
                continue

    with serve(answer, "127.0.0.1", 0) as server:
        server.url, server.forces, server.unplug = f"ws://127.0.0.1:{server.socket.getsockname()[1]}", forces, np.inf
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server


def test_haply(run, service, monkeypatch):
    Path("s.toml").write_text("version = 1\n[terrain]\nposition = [0, 0, 0.09]\n", encoding="utf-8")
    monkeypatch.setenv("WORKSITE_HAPLY_URL", service.url)
    assert "haply            ready    Haply Inverse3 049D" in run("devices")[1]
    code, out, _ = run(
        "touch", "s.toml", "--workspace-scale", 1, "--device", "haply", "--seconds", 2.5, "--csv", "o.csv"
    )
    assert (code, "Lateness" in out) == (0, True)
    assert until(lambda: service.forces[-1] == [0, 0, 0])
    assert max(force[2] for force in service.forces) == pytest.approx(0.02 * 200 / 1.2, rel=0.25)
    assert table("o.csv")[-1, 6] == pytest.approx(0.09)
    service.unplug = len(service.forces) + 300
    code, _, message = run("touch", "s.toml", "--device", "haply")
    assert (code, "unplugged" in message, service.forces[-1]) == (1, True, [0, 0, 0])


@pytest.fixture
def library(tmp_path, monkeypatch):
    if not shutil.which("cc"):
        pytest.skip("there is no C compiler")
    subprocess.run(
        ["cc", "-shared", "-fPIC", "-o", tmp_path / "dhd.so", Path(__file__).with_name("stand_in_dhd.c")], check=True
    )
    monkeypatch.setenv("DHD_LOG", str(tmp_path / "dhd.log"))
    return f"forcedimension:{tmp_path / 'dhd.so'}"


def logged():
    return Path("dhd.log").read_text(encoding="utf-8").splitlines() if Path("dhd.log").exists() else []


def test_force_dimension_until_it_is_unplugged(run, library, monkeypatch):
    monkeypatch.setenv("DHD_UNPLUG", "2000")
    code, _, message = run(*TOUCH, library, "--stiffness", 9000, "--friction", 1)
    assert (code, "communication error" in message, "5000 N/m" in message) == (1, True, True)
    *_, pressing, zero, closed = logged()
    assert (np.abs(np.array(zero.split(), float)).max(), closed) == (0, "closed 3")
    force = np.array(pressing.split(), float)
    assert force / np.linalg.norm(force) == pytest.approx(np.array([-2, 0, 5]) / np.sqrt(29), abs=1e-4)
    assert max(np.linalg.norm(np.array(line.split(), float)) for line in logged()[:-1]) == pytest.approx(12, abs=1e-4)


@pytest.mark.parametrize("ending", ["interrupt", "kill", "terminate the servo"])
def test_force_goes_to_zero_however_it_ends(run, library, ending):
    with subprocess.Popen([sys.executable, "-m", "worksite", *TOUCH, library], stderr=subprocess.DEVNULL) as process:
        until(lambda: len(logged()) > 500 and float(logged()[-2].split()[2]) > 1, lambda: time.sleep(0.05))
        if ending == "terminate the servo":
            psutil.Process(process.pid).children()[0].terminate()
        else:
            process.send_signal(signal.SIGINT if ending == "interrupt" else signal.SIGKILL)
        process.wait(PATIENCE)
    until(lambda: logged()[-1] == "closed 3", lambda: time.sleep(0.05))
    assert float(logged()[-2].split()[2]) == 0


@pytest.mark.parametrize("key", ["SIGTSTP", "SIGQUIT"], ids=["Ctrl-Z", "Ctrl-backslash"])
def test_force_goes_to_zero_when_the_terminal_signals_both_processes(run, library, key):
    command = [sys.executable, "-m", "worksite", *TOUCH, library]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL, process_group=0) as process:
        try:
            until(lambda: len(logged()) > 500 and float(logged()[-2].split()[2]) > 1, lambda: time.sleep(0.05))
            psutil.Process(process.pid).children()[0].send_signal(getattr(signal, key))
            process.send_signal(signal.SIGSTOP)
            until(lambda: float(logged()[-2].split()[2]) == 0, lambda: time.sleep(0.05))
        finally:
            kill_with_children(process)


def test_a_servo_that_is_killed_outright_is_not_said_to_have_let_go(run, library):
    command = [sys.executable, "-m", "worksite", *TOUCH, library]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        until(lambda: len(logged()) > 100, lambda: time.sleep(0.05))
        psutil.Process(process.pid).children()[0].kill()
        message = process.communicate(timeout=PATIENCE)[1]
    assert (process.returncode, "may still push" in message, "set to zero" in message) == (1, True, False)


def test_a_device_of_ones_own_that_raises(run):
    Path("mine.py").write_text(
        "import worksite as ws\n"
        "class Mine(ws.Device):\n"
        "    ticks = 0\n"
        "    def read(self):\n"
        "        self.ticks += 1\n"
        "        print('noise') if self.ticks == 1 else 1 / (self.ticks - 700)\n"
        "        return 0, 0, 0.02 if self.ticks < 200 else 0.009\n"
        "    def write(self, force):\n"
        "        self.forces = [*getattr(self, 'forces', [])[-1:], force[2]]\n"
        "    def close(self):\n"
        "        open('last.txt', 'w').write(repr(self.forces))\n",
        encoding="utf-8",
    )
    code, _, message = run(*TOUCH, "mine:Mine")
    before, last = json.loads(Path("last.txt").read_text(encoding="utf-8"))
    assert (code, "ZeroDivisionError" in message, before > 0, last) == (1, True, True, 0)


def test_a_device_whose_read_waits_is_freed_and_then_given_up(run):
    Path("slow.py").write_text(
        "import time, worksite as ws\n"
        "class Slow(ws.Device):\n"
        "    ticks, log = 0, open('forces.txt', 'w', buffering=1)\n"
        "    def read(self):\n"
        "        self.ticks += 1\n"
        "        time.sleep({500: 0.3, 700: 60}[self.ticks]) if self.ticks in (500, 700) else None\n"
        "        return 0, 0, 0.02 if self.ticks < 200 else 0.009\n"
        "    def write(self, force):\n"
        "        print(self.ticks, force[2], file=self.log)\n",
        encoding="utf-8",
    )
    code, _, message = run(*TOUCH, "slow:Slow")
    assert (code, "did not return" in message, "set to zero" in message) == (1, True, True)
    ticks, forces = np.loadtxt("forces.txt").T
    assert forces[ticks < 500].max() > 0 == forces[ticks == 500][0]
    assert forces[ticks == 501][0] < 0.05  # It ramps in again.
    assert forces[(ticks > 500) & (ticks < 700)].max() > 0 == forces[ticks == 700].max()


@pytest.mark.parametrize("call", ["write", "rumble"])
def test_a_device_that_stalls_in_write_is_reported_and_ramps_up_again(run, call):
    Path("slow.py").write_text(
        "import time, worksite as ws\n"
        "class Slow(ws.Device):\n"
        "    ticks, log = 0, open('forces.txt', 'w', buffering=1)\n"
        "    def read(self):\n"
        "        self.ticks += 1\n"
        "        return 0, 0, 0.02 if self.ticks < 200 else 0.009\n"
        "    def wait(self, call):\n"
        f"        time.sleep({{900: 0.3, 1200: 60}}.get(self.ticks, 0) * (call == '{call}'))\n"
        "    def write(self, force):\n"
        "        print(self.ticks, force[2], file=self.log)\n"
        "        self.wait('write')\n"
        "    def rumble(self, strength):\n"
        "        self.wait('rumble')\n",
        encoding="utf-8",
    )
    done = subprocess.run([sys.executable, "-m", "worksite", *TOUCH, "slow:Slow"], capture_output=True, text=True)
    assert done.returncode == 1 and "set to zero" not in done.stderr
    assert all(said in done.stderr for said in ("stalled in write()", "write() did not return", "may still push"))
    ticks, forces = np.loadtxt("forces.txt").T
    assert forces[ticks == 901][0] < 0.01 * forces[ticks <= 900].max() < forces[ticks > 901].max()


def test_a_gripper_is_a_button(library, monkeypatch):
    monkeypatch.setenv("DHD_PINCHED", "1")
    device = open_device(library)
    assert device.read()[3] == 1
    device.close()


def test_a_flight_sticks_throttle_moves_nothing():
    sdl = start_sdl()
    index = sdl.SDL_JoystickAttachVirtual(sdl.SDL_JOYSTICK_TYPE_FLIGHT_STICK, 4, 8, 1)
    stick = Gamepad(str(index))
    for axis, value in ((1, 32767), (2, 9000), (3, -32768)):
        sdl.SDL_JoystickSetVirtualAxis(stick._stick, axis, value)
    assert stick.read() == (0, 0, 0, 0)
    for value in (0, -16384):
        sdl.SDL_JoystickSetVirtualAxis(stick._stick, 1, value)
        sdl.SDL_JoystickSetVirtualHat(stick._stick, 0, sdl.SDL_HAT_UP)
        reading = stick.read()
    assert reading == pytest.approx((0, 0.025, 0.05, 0))
    stick.close()
    sdl.SDL_JoystickDetachVirtual(index)


def test_a_gamepad_moves_rumbles_and_is_unplugged():
    sdl, rumbles = start_sdl(), []
    description = sdl.SDL_VirtualJoystickDesc(
        version=1, type=sdl.SDL_JOYSTICK_TYPE_GAMECONTROLLER, naxes=6, nbuttons=15
    )
    description.Rumble = kept = type(description.Rumble)(lambda _, low, high: rumbles.append((low, high)) or 0)
    index = sdl.SDL_JoystickAttachVirtualEx(ctypes.byref(description))
    pad = Gamepad(str(index))
    for axis, value in ((0, 16384), (3, -32768)):
        sdl.SDL_JoystickSetVirtualAxis(pad._stick, axis, value)
    sdl.SDL_JoystickSetVirtualButton(pad._stick, 0, 1)
    assert pad.read() == pytest.approx((0.025, 0, 0.05, 1))
    pad.write((0, 3, 4))
    pad.rumble(0.5)
    pad.write((0, 0, 0))
    pad.rumble(0)
    assert rumbles == [(32768, 65535), (0, 0)]
    sdl.SDL_JoystickDetachVirtual(index)
    with pytest.raises(OSError, match="unplugged"):
        pad.read()
    pad.close()
    del kept

"""The servo loop's own process, so that it shares no interpreter lock or garbage collector with the simulation.

It reads its `Setup` from standard input, and stops when that closes, as it does if the simulation
dies. It answers with a line of JSON when it is ready, and another when it has stopped.
"""

import contextlib
import gc
import json
import os
import pickle
import signal
import sys
import threading
import time
from array import array
from collections.abc import Callable
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from worksite.errors import InputError
from worksite.haptics.devices.device import TICK
from worksite.haptics.devices.finding import MOUSE, open_device, parse_device
from worksite.haptics.mailbox import Mailbox
from worksite.haptics.messages import LOG_COLUMNS, News, Setup
from worksite.haptics.servo import Mouse, Servo, let_go
from worksite.units import FLOAT_BYTES, MS_PER_S, US_PER_MS, US_PER_S

NEWS, FEELINGS, LOG = "news", "feelings", "log"  # files in its folder
MOST_ROWS = 1_800_000  # of the log

_SPIN = 0.0002  # s before a tick, from which it watches the clock instead of sleeping
_MOST_BEHIND = 0.005  # s: ticks later than this are dropped, not made up
_BINS = 20_000  # of a microsecond each
_PRIORITY = 10  # of 99
_WATCH_EVERY = 0.01  # s
_STUCK = 1.0  # s in one `read` or `write`, after which the run ends
_MOST_BYTES = MOST_ROWS * len(LOG_COLUMNS) * FLOAT_BYTES
_MEDIAN, _P99 = 0.5, 0.99  # of the ticks
_COLLECT_EVERY = 200  # ticks
_ENDINGS = ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGBREAK")
_SUSPENSIONS = ("SIGTSTP", "SIGTTIN", "SIGTTOU")  # Suspended, as by Ctrl-Z, it would leave its last force on.


def _loop(servo: Servo, folder: Path, stop: threading.Event, log: BinaryIO | None) -> dict[str, float]:
    """Returns how late its ticks were, in ms."""
    inbox, outbox, late = Mailbox(folder / NEWS), Mailbox(folder / FEELINGS), [0] * _BINS
    ticks, worst = 0, 0.0
    due = began = time.perf_counter()
    while not stop.is_set():
        if (early := due - time.perf_counter()) > _SPIN:
            time.sleep(early - _SPIN)
        while (now := time.perf_counter()) < due:
            pass
        if (numbers := inbox.collect()) is not None:
            servo.hear(News.unpacked(numbers), now)
        servo.tick(now)
        outbox.post((feeling := servo.feeling).packed())
        if log and feeling.is_live and log.tell() < _MOST_BYTES:
            log.write(array("d", (now - began, *feeling.hand, *feeling.proxy, *servo.force)))
        late[min(int(US_PER_S * (now - due)), _BINS - 1)] += 1
        ticks, worst, due = ticks + 1, max(worst, now - due), (due if now - due < _MOST_BEHIND else now) + TICK
        if ticks % _COLLECT_EVERY == 0:
            gc.collect(0)  # Only what is new, and just after a tick.
    median, slow = np.searchsorted(np.cumsum(late), [_MEDIAN * ticks, _P99 * ticks]).tolist()
    return {"ticks": ticks, "median": median / US_PER_MS, "p99": slow / US_PER_MS, "worst": MS_PER_S * worst}


def _free(servo: Servo) -> None:
    """A driver whose `read` waits would leave its last force on."""
    while True:
        servo.free_if_stuck(time.perf_counter())
        time.sleep(_WATCH_EVERY)


def _watch(servo: Servo, give_up: Callable[[str], None]) -> None:
    """It never calls the device, so it cannot be held up by it. A stall is told when it is twice the worst so far."""
    told = 0.0
    while (waiting := servo.waiting(time.perf_counter()))[0] < _STUCK:
        if servo.stall > 2 * told:
            told = servo.stall
            stall = f"{servo.device.name} stalled in write() for {MS_PER_S * told:.0f} ms"
            with contextlib.suppress(OSError):
                print(f"{stall}. Its force ramps up again from zero.", file=sys.stderr, flush=True)
        time.sleep(_WATCH_EVERY)
    give_up(waiting[1])


def _prepare(stop: threading.Event) -> None:
    def await_end() -> None:
        while os.read(0, 1):
            pass
        stop.set()

    threading.Thread(target=await_end, daemon=True).start()
    gc.collect()
    gc.freeze()
    gc.disable()
    with contextlib.suppress(AttributeError, OSError):  # It needs Linux, and the right to.
        os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(_PRIORITY))


def _serve(folder: Path, logs: bool, stop: threading.Event, answer: Callable[[dict[str, Any]], None]) -> dict[str, Any]:
    setup: Setup = pickle.load(sys.stdin.buffer)
    device = Mouse() if parse_device(setup.device)[0] == MOUSE else open_device(setup.device)
    with contextlib.ExitStack() as stack:
        stack.callback(let_go, device)
        servo = Servo(device, setup)
        log = stack.enter_context((folder / LOG).open("wb")) if logs else None
        _prepare(stop)

        def give_up(call: str) -> None:
            """The loop cannot be woken, so the process ends round it."""
            answer({"failed": f"its {call}() did not return within {_STUCK:g} s", "pushing": not servo.is_freed})
            if log:
                log.flush()
            os._exit(1)

        threading.Thread(target=_free, args=(servo,), daemon=True).start()
        threading.Thread(target=_watch, args=(servo, give_up), daemon=True).start()  # with the loop's priority
        answer({"name": device.name, "stiffness": servo.stiffness, "rate": servo.is_rate, "warnings": servo.warnings})
        return {"lateness": _loop(servo, folder, stop, log)}


def main() -> None:
    stop, channel = threading.Event(), os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(2, 1)  # A driver that prints must not spoil the answers.
    for name in (*_ENDINGS, *_SUSPENSIONS):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), (lambda *_: stop.set()) if name in _ENDINGS else signal.SIG_IGN)

    def answer(message: dict[str, Any]) -> None:
        with contextlib.suppress(OSError):
            print(json.dumps(message), file=channel, flush=True)

    try:
        answer(_serve(Path(sys.argv[1]), sys.argv[2] == "log", stop, answer))
    except InputError as error:
        answer({"refused": str(error)})
    except (Exception, SystemExit) as error:  # A driver may raise anything.
        answer({"failed": str(error) if isinstance(error, OSError) else f"{type(error).__name__}: {error}"})


if __name__ == "__main__":
    main()

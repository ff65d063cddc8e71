"""A client of Dask's workers, on this computer or at a scheduler, once they are ready to run."""

import logging
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from multiprocessing import resource_tracker
from typing import Any

from worksite.batch import tasks
from worksite.errors import InputError
from worksite.kernel.ahead import usable_cores

_CONNECTING = 10  # s
_LOCAL = {
    "host": "127.0.0.1",
    "threads_per_worker": 1,
    "dashboard_address": "127.0.0.1:0",  # Dask serves its status pages even without a dashboard.
    "scheduler_kwargs": {"dashboard": False},
    "silence_logs": logging.CRITICAL,
}
_UNWATCHED = {  # Dask's measuring of itself, which takes time from the runs
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "1s",
    "distributed.worker.memory.monitor-interval": "1s",
}


def require_dask() -> Any:
    try:
        import distributed
    except ImportError:
        raise InputError('Sweeps need an extra: pip install "worksite[sweep]"') from None
    for name in ("distributed", "distributed.client"):
        logging.getLogger(name).setLevel(logging.CRITICAL)  # What matters ends up in a row.
    return distributed


@contextmanager
def connected(workers: int | None, scheduler: str | None, runs: int, say: Callable[[str], None]) -> Iterator[Any]:
    with ExitStack() as stack:
        client = _start(stack, min(workers or usable_cores(), runs)) if scheduler is None else _join(stack, scheduler)
        if not client.nthreads():
            say("Waiting for a worker to join the scheduler.")
            client.wait_for_workers(1)
        count = len(client.nthreads())
        say(f"{runs:,} to run on {count} worker{'s' * (count != 1)}.")
        _compile_once_on_each_host(client, say)
        yield client


def _start(stack: ExitStack, workers: int) -> Any:
    import dask

    stack.enter_context(dask.config.set(_UNWATCHED))
    with _ctrl_c_held_back():
        client = _join(stack, stack.enter_context(require_dask().LocalCluster(n_workers=workers, **_LOCAL)))
    client.run(tasks.leave_ctrl_c_to_the_command)
    return client


def _join(stack: ExitStack, scheduler: Any) -> Any:
    try:
        return stack.enter_context(require_dask().Client(scheduler, timeout=_CONNECTING, set_as_default=False))
    except (OSError, ValueError) as error:
        raise InputError(f"--scheduler: no Dask scheduler answers at {scheduler} ({error})") from None


@contextmanager
def _ctrl_c_held_back() -> Iterator[None]:
    """It is raised at the end. Except on Windows, processes that are started meanwhile never get it."""
    pressed = list[bool]()
    with ExitStack() as stack:
        stack.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, lambda *_: pressed.append(True)))
        if sys.platform != "win32":
            resource_tracker.ensure_running()  # Starting it later would let the signal through again.
            before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            stack.callback(signal.pthread_sigmask, signal.SIG_SETMASK, before)
        yield
    if pressed:
        raise KeyboardInterrupt


def _compile_once_on_each_host(client: Any, say: Callable[[str], None]) -> None:
    hosts = client.run(tasks.host_that_must_compile, on_error="ignore")
    if chosen := {host: worker for worker, host in hosts.items() if host}.values():
        say("Each computer first compiles the kernels that it lacks.")
        warming = [client.submit(tasks.warm_up, workers=[w], allow_other_workers=True, pure=False) for w in chosen]
        client.gather(warming, errors="skip")

"""Hands a plan's runs to Dask, and collects their rows."""

import logging
import os
import signal
import socket
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from worksite.batch.comparison import comparison_of
from worksite.batch.ledger import PLOT, Ledger
from worksite.batch.parcels import Parcel
from worksite.batch.plan import Order, Plan
from worksite.batch.worker import Row, carry_out, failed, warm_up
from worksite.errors import InputError
from worksite.files.atomic import write_files

_CONNECTING = 10  # s
_QUEUED = 2000  # runs that are with the scheduler at a time
_TABLE_EVERY = 5.0  # s
_LOCAL = {
    "host": "127.0.0.1",
    "threads_per_worker": 1,
    "dashboard_address": "127.0.0.1:0",  # Dask serves its status pages even without a dashboard.
    "scheduler_kwargs": {"dashboard": False},
    "silence_logs": logging.CRITICAL,
}


def sweep(
    plan: Plan,
    folder: Path,
    workers: int | None,
    scheduler: str | None,
    progress: Callable[[int, int], None],
    say: Callable[[str], None],
) -> Ledger:
    """`progress` gets the runs that are done, and how many of them failed. The table is written however it ends."""
    distributed, ledger = _dask(), Ledger(folder, plan.orders)
    waiting = ledger.waiting
    done, failures = len(plan.orders) - len(waiting), ledger.lasting_failures
    if done:
        say(f"{done:,} of {len(plan.orders):,} runs were done before.")
    try:
        with ExitStack() as stack:
            client = (
                stack.enter_context(_client(distributed, workers, scheduler, len(waiting), say)) if waiting else None
            )
            written = time.monotonic()
            for order, row in _results(distributed, client, waiting, plan.parcels) if client else ():
                ledger.add(order, row)
                done, failures = done + 1, failures + (row["status"] != "ok")
                progress(done, failures)
                if time.monotonic() - written > _TABLE_EVERY + done / 1000:
                    ledger.write_table()
                    written = time.monotonic()
    finally:
        ledger.write_table()
    rows = ledger.rows()
    write_files({folder / PLOT: comparison_of(rows, list(plan.orders[0].labels), plan.file.compare)})
    return ledger


def _dask() -> Any:
    try:
        import distributed
    except ImportError:
        raise InputError('Sweeps need an extra: pip install "worksite[sweep]"') from None
    for name in ("distributed", "distributed.client"):
        logging.getLogger(name).setLevel(logging.CRITICAL)  # What matters ends up in a row.
    return distributed


@contextmanager
def _client(
    distributed: Any, workers: int | None, scheduler: str | None, runs: int, say: Callable[[str], None]
) -> Iterator[Any]:
    with ExitStack() as stack:
        address = scheduler
        if address is None:
            count = min(workers or os.cpu_count() or 1, runs)
            address = stack.enter_context(distributed.LocalCluster(n_workers=count, **_LOCAL))
        try:
            client = stack.enter_context(distributed.Client(address, timeout=_CONNECTING, set_as_default=False))
        except (OSError, ValueError) as error:
            raise InputError(f"--scheduler: no Dask scheduler answers at {scheduler} ({error})") from None
        if scheduler is None:
            client.run(_leave_ctrl_c_to_the_command)
        if not client.nthreads():
            say("Waiting for a worker to join the scheduler.")
            client.wait_for_workers(1)
        hosts = client.run(socket.gethostname, on_error="ignore")
        counted = f"{len(hosts)} worker{'s' * (len(hosts) != 1)}"
        say(f"{runs:,} to run on {counted}. Each computer first compiles what it lacks.")
        one_each = {host: worker for worker, host in hosts.items()}.values()
        warming = [client.submit(warm_up, workers=[w], allow_other_workers=True, pure=False) for w in one_each]
        client.gather(warming, errors="skip")
        yield client


def _leave_ctrl_c_to_the_command() -> None:
    """The terminal sends it to the local workers too, and each would print a traceback."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _hold(parcel: Parcel) -> Parcel:
    """As a task, a parcel is kept by the scheduler. Scattered data would be lost with the worker that held it."""
    return parcel


def _results(
    distributed: Any, client: Any, orders: Sequence[Order], parcels: dict[str, Parcel]
) -> Iterator[tuple[Order, Row]]:
    held = {digest: client.submit(_hold, parcel, key=f"parcel-{digest}") for digest, parcel in parcels.items()}
    left, running, finished = iter(orders), dict[str, Order](), distributed.as_completed(loop=client.loop)

    def submit(count: int) -> None:
        for order in islice(left, count):
            own = {role: held[digest] for role, digest in order.digests.items()}
            running[key := f"harvest-{order.key}-{client.id}"] = order
            finished.add(client.submit(carry_out, order, own, key=key))

    submit(_QUEUED)
    for future in finished:
        if future.status in ("cancelled", "lost") and client.status != "running":
            raise InputError("The scheduler has gone. Run the same command again to carry on")
        try:
            row = future.result()
        except Exception as error:  # Its workers died, or lack this package.
            row = failed(f"{type(error).__name__}: {error}")
        yield running.pop(future.key), row
        future.release()
        submit(1)

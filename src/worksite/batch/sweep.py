"""Hands a plan's runs to Dask, and collects their rows."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext, suppress
from importlib import import_module
from itertools import count, islice
from pathlib import Path
from typing import Any

from worksite.batch.cluster import connected, require_dask
from worksite.batch.ledger import PLOT, Ledger
from worksite.batch.outcome import Row, failed
from worksite.batch.parcels import Parcel
from worksite.batch.plan import Order, Plan
from worksite.batch.tasks import carry_out, hold
from worksite.errors import InputError
from worksite.files.atomic import HeldError, write_files
from worksite.files.lock import holding

_QUEUED = 2000  # runs that are with the scheduler at a time
_TABLE_EVERY, _LONGER_EACH = 5.0, 0.001  # s between writings of the table, and more for each of its rows


def sweep(
    plan: Plan,
    folder: Path,
    workers: int | None,
    scheduler: str | None,
    progress: Callable[[int, int], None],
    say: Callable[[str], None],
) -> Ledger:
    """`progress` gets the runs that are done, and how many of them failed. The table is written however it ends."""
    distributed = require_dask()
    with holding(folder):
        ledger = Ledger(folder, plan.orders)
        waiting = ledger.waiting
        done, failures = len(plan.orders) - len(waiting), ledger.lasting_failures
        if done:
            say(f"{done:,} of {len(plan.orders):,} runs were done before.")
        try:
            with connected(workers, scheduler, len(waiting), say) if waiting else nullcontext() as client:
                written = time.monotonic()
                for order, row in _results(distributed, client, waiting, plan.parcels) if client else ():
                    ledger.add(order, row)
                    done, failures = done + 1, failures + (row["status"] != "ok")
                    progress(done, failures)
                    if time.monotonic() - written > _TABLE_EVERY + _LONGER_EACH * done:
                        with suppress(InputError):  # The journal has the rows, and the table is tried again.
                            write_files({ledger.results: ledger.table()}, own=True)
                        written = time.monotonic()
        finally:
            ledger.results = _write_or_beside(ledger.results, ledger.table(), say)
        _plot(plan, ledger, say)
    return ledger


def _write_or_beside(path: Path, content: str | bytes, say: Callable[[str], None]) -> Path:
    try:
        write_files({path: content}, own=True)
    except HeldError:
        spare = next(each for k in count(2) if not (each := path.with_stem(f"{path.stem}-{k}")).exists())
        write_files({spare: content})
        say(f"Another program holds {path}, so {spare.name} is written instead. The same command brings it up to date.")
        return spare
    return path


def _plot(plan: Plan, ledger: Ledger, say: Callable[[str], None]) -> None:
    from worksite.batch.comparison import comparison_of

    factors = list(plan.orders[0].labels)
    picture = comparison_of(ledger.rows(), factors, plan.file.compare, plan.file.against, plan.currency)
    _write_or_beside(ledger.folder / PLOT, picture, say)


def _results(
    distributed: Any, client: Any, orders: Sequence[Order], parcels: dict[str, Parcel]
) -> Iterator[tuple[Order, Row]]:
    held = {digest: client.submit(hold, parcel, key=f"parcel-{digest}") for digest, parcel in parcels.items()}
    left, running, finished = iter(orders), dict[str, Order](), distributed.as_completed(loop=client.loop)

    def submit(number: int) -> None:
        for order in islice(left, number):
            own = {role: held[digest] for role, digest in order.digests.items()}
            running[key := f"harvest-{order.key}-{client.id}"] = order
            finished.add(client.submit(carry_out, order, own, key=key))

    submit(_QUEUED)
    import_module("worksite.batch.comparison")  # while the workers are busy, rather than once they are idle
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

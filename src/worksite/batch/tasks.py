"""What Dask's workers are asked to do. They import the simulator, and so the command need not."""

import signal
import socket
from collections.abc import Mapping

from worksite.batch.outcome import Row
from worksite.batch.parcels import Parcel
from worksite.batch.plan import Order


def leave_ctrl_c_to_the_command() -> None:
    """The terminal sends it to the local workers too, and each would print a traceback."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def host_that_must_compile() -> str | None:
    from worksite.batch import worker

    return socket.gethostname() if worker.lacks_kernels() else None


def warm_up() -> None:
    from worksite.batch import worker

    worker.warm_up()


def hold(parcel: Parcel) -> Parcel:
    """As a task, a parcel is kept by the scheduler. Scattered data would be lost with the worker that held it."""
    return parcel


def carry_out(order: Order, parcels: Mapping[str, Parcel]) -> Row:
    from worksite.batch import worker

    return worker.carry_out(order, parcels)

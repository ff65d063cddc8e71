"""The errors that Worksite raises on purpose."""

from collections.abc import Iterator
from contextlib import contextmanager

# The characters that a message repeats, so that it stays short whatever the input:
LONGEST_WORD, LONGEST_QUOTE, LONGEST_LIST = 20, 60, 80  # of a version, of any other value, and of several
LONGEST_CAUSE = 200  # of another error's message


class WorksiteError(Exception):
    """Base of every error below. Its message is complete, so it can be shown without a traceback."""


class InputError(WorksiteError, ValueError):
    """A file, flag or argument is wrong. The message names the place, the cause and the valid choices."""


class RemovedError(WorksiteError):
    """A handle was used after its body was removed or split."""


class SimulationError(WorksiteError):
    """The simulation cannot go on."""


class OutOfReachError(InputError):
    """No position of the joints, within their limits, gives a pose. The message says how close one came."""


@contextmanager
def within(place: str) -> Iterator[None]:
    """Say where in which file an error was."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None

"""Standard output and standard error, which may be closed or unable to show every letter."""

import contextlib
import errno
import io
import os
import sys
from typing import TextIO

from worksite.errors import InputError

EXIT_FAILED = 1
EXIT_BAD_INPUT = 2
EXIT_INTERRUPTED = 130


def tolerate_any_encoding() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")


def say(line: str) -> None:
    """A line for standard error. Work goes on if nobody is listening."""
    try:
        print(line, file=sys.stderr, flush=True)
    except OSError:
        _silence(sys.stderr)


def output(text: str) -> None:
    """A result for standard output. A reader that leaves early, as `head` does, is no error."""
    try:
        print(text, end="", flush=True)
    except OSError as error:
        _silence(sys.stdout)
        if error.errno not in (errno.EPIPE, errno.EINVAL):  # Windows reports a closed pipe as EINVAL.
            raise InputError(f"Standard output cannot be written: {error.strerror}.") from None


def _silence(stream: TextIO) -> None:
    """Otherwise Python fails again when it flushes the stream at exit."""
    with contextlib.suppress(OSError, ValueError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())

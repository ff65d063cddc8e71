"""Keeping a folder for one command at a time. The system lets go of it if the command is killed."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock, Timeout

from worksite.errors import InputError

_NAME = ".worksite-lock"


@contextlib.contextmanager
def holding(folder: Path) -> Iterator[None]:
    """The folder is made if need be."""
    lock = FileLock(folder / _NAME, timeout=0)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise InputError(f"{folder} is in use by a run that is still going. Wait, or use another folder.") from None
    except OSError as error:
        raise InputError(f"The folder {folder} cannot be used: {error.strerror}.") from None
    try:
        yield
    finally:
        with contextlib.suppress(OSError):  # Windows refuses, and there releasing it deletes it.
            (folder / _NAME).unlink()
        lock.release()

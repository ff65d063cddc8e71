"""Writing files so that a reader, or a crash, meets the old contents or the new and never a part."""

import contextlib
import os
import secrets
import time
from collections.abc import Mapping
from pathlib import Path

from worksite.errors import InputError

_RETRY_WAITS = (0.05, 0.2, 0.5)  # s. On Windows, virus scanners and indexers hold a new file for a moment.
_DRAFT_TOKEN = 4  # random bytes in a draft's name


def write_files(contents: Mapping[Path, str | bytes]) -> None:
    """Write files that belong together. None is replaced until all are on the disk and none is found held.

    A link's target is replaced, not the link. A pipe or a device is simply written to.
    """
    streams = {path: content for path, content in contents.items() if path.exists() and not _is_stored(path)}
    contents = {(p.resolve() if p.is_symlink() else p): content for p, content in contents.items() if p not in streams}
    drafts = {path: path.with_name(f".{path.name}.{secrets.token_hex(_DRAFT_TOKEN)}.tmp") for path in contents}
    try:
        for path, content in contents.items():
            check_replaceable(path)
            _write_draft(path, drafts[path], _encoded(content))
        for path, draft in drafts.items():
            _replace(path, draft)
        for path, content in streams.items():
            _write_stream(path, _encoded(content))
    finally:
        for draft in drafts.values():
            with contextlib.suppress(OSError):
                draft.unlink()


def _is_stored(path: Path) -> bool:
    return path.is_file() or path.is_dir()


def _encoded(content: str | bytes) -> bytes:
    return content.encode("utf-8") if isinstance(content, str) else content


def _write_stream(path: Path, data: bytes) -> None:
    try:
        path.write_bytes(data)
    except OSError as error:
        raise _refusal(path, error) from None


def check_writable(path: Path) -> None:
    """Raise now, before long work, if a file could not be written."""
    if not path.absolute().parent.is_dir():
        raise InputError(f"{path} cannot be written: there is no folder {path.parent}")
    check_replaceable(path)


def check_replaceable(path: Path) -> None:
    """Raise now if an existing file could not be replaced later."""
    try:
        if path.is_dir():
            raise InputError(f"{path} cannot be written: a folder has that name.")
        if path.is_file():
            path.open("r+b").close()
    except OSError as error:
        raise _refusal(path, error) from None


def _write_draft(path: Path, draft: Path, data: bytes) -> None:
    try:
        with draft.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror or error}.") from None


def _replace(path: Path, draft: Path) -> None:
    for wait in (*_RETRY_WAITS, None):
        try:
            draft.replace(path)
            return
        except OSError as error:
            if wait is None or not isinstance(error, PermissionError):
                raise _refusal(path, error) from None
            time.sleep(wait)


def _refusal(path: Path, error: OSError) -> InputError:
    if isinstance(error, PermissionError):
        return InputError(f"{path} cannot be written: another program holds it, or it is read-only. Close it there.")
    return InputError(f"{path} cannot be written: {error.strerror or error}.")

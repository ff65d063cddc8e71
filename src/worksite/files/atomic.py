"""Writing files so that a reader, or a crash, meets the old contents or the new and never a part."""

import contextlib
import os
import secrets
import time
from collections.abc import Mapping
from pathlib import Path

from worksite.errors import InputError
from worksite.files.protection import START_BYTES, check_expendable

_RETRY_WAITS = (0.05, 0.2, 0.5)  # s. On Windows, virus scanners and indexers hold a new file for a moment.
_DRAFT_TOKEN = 4  # random bytes in a draft's name


class HeldError(InputError):
    """Another program holds a file, or it is read-only."""


def write_files(contents: Mapping[Path, str | bytes], own: bool = False) -> None:
    """Write files that belong together. None is replaced until all are on the disk and none is found held.

    A link's target is replaced, not the link. A pipe or a device is simply written to.
    With `own`, the files are the caller's to read and write back, as an editor's are, so they are not protected.
    """
    streams = {path: content for path, content in contents.items() if path.exists() and not _is_stored(path)}
    contents = {(p.resolve() if p.is_symlink() else p): content for p, content in contents.items() if p not in streams}
    drafts = {path: path.with_name(f".{path.name}.{secrets.token_hex(_DRAFT_TOKEN)}.tmp") for path in contents}
    try:
        for path, content in contents.items():
            data = _encoded(content)
            if own:
                _start_of(path)
            else:
                check_replaceable(path, data)
            _write_draft(path, drafts[path], data)
        for path, draft in drafts.items():
            move_file(draft, path)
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


def check_writable(path: Path, like: str | bytes | None = None) -> None:
    """Raise now, before long work, if a file that begins `like` this could not be written."""
    if not path.absolute().parent.is_dir():
        raise InputError(f"{path} cannot be written: there is no folder {path.parent}")
    check_replaceable(path, like)


def check_replaceable(path: Path, like: str | bytes | None = None) -> None:
    """Raise now if an existing file could not, or should not, be replaced later by one that begins `like` this."""
    if (start := _start_of(path)) is not None:
        check_expendable(path, start, None if like is None else _encoded(like))


def _start_of(path: Path) -> bytes | None:
    """Of an existing file, which is opened for writing to find whether it is held."""
    try:
        if path.is_dir():
            raise InputError(f"{path} cannot be written: a folder has that name.")
        if not path.is_file():
            return None
        with path.open("r+b") as file:
            return file.read(START_BYTES)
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


def move_file(draft: Path, path: Path) -> None:
    """Within one disk, replacing what is there."""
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
        return HeldError(f"{path} cannot be written: another program holds it, or it is read-only. Close it there.")
    return InputError(f"{path} cannot be written: {error.strerror or error}.")

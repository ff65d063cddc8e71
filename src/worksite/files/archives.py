"""Zip archives, which workbooks and packed files are."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from worksite.errors import InputError
from worksite.files.text import starts_with
from worksite.units import MB

_SIGNATURE = b"PK\x03\x04"


def is_archive(path: Path) -> bool:
    return starts_with(path, _SIGNATURE)


@contextmanager
def open_archive(path: Path, max_bytes: int) -> Iterator[zipfile.ZipFile]:
    """`max_bytes` limits all of it, unpacked. No member is ever read past the size that it states."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > max_bytes:
                raise InputError(f"{path} unpacks to more than the limit of {max_bytes / MB:,.0f} MB.")
            if any(member.flag_bits & 1 for member in archive.infolist()):
                raise InputError(f"{path} has a password. Unpack it first.")
            yield archive
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, OSError) as error:
        raise InputError(f"{path} is a damaged zip archive: {error}.") from None


def members(archive: zipfile.ZipFile) -> list[str]:
    """The names of its files, without those that macOS adds."""
    return [name for name in archive.namelist() if not name.endswith("/") and not Path(name).name.startswith(".")]


def holds(path: Path, suffixes: tuple[str, ...]) -> bool:
    """Whether it is an archive with such a file in it."""
    if not is_archive(path):
        return False
    with open_archive(path, max_bytes=1 << 63) as archive:
        return any(name.lower().endswith(suffixes) for name in members(archive))

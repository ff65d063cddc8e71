"""Reading a user's text file, whichever program saved it."""

import math
import os
from pathlib import Path

from worksite.errors import InputError
from worksite.units import MB

_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
_SAVE_AS_TEXT = "Save it as text (in a spreadsheet: Save As, CSV)."
_SIGNATURES = (
    (b"PK\x03\x04", "a spreadsheet (.xlsx, .ods) or a zip archive", "Unpack it, or save the sheet as CSV."),
    (b"\xd0\xcf\x11\xe0", "an old Excel or Office file (.xls)", _SAVE_AS_TEXT),
    (b"\x1f\x8b", "a gzip archive", "Unpack it first."),
    (b"%PDF-", "a PDF document", _SAVE_AS_TEXT),
    (b"{\\rtf", "a rich-text document", _SAVE_AS_TEXT),
    (b"SQLite format 3", "a GeoPackage or SQLite database", "Export the layer as text."),
    (b"\x00\x00\x27\x0a", "a shapefile", "Export the layer as text."),
    (b"LASF", "a laser point cloud", "Derive a tree list or a ground grid from it first."),
    (b"II*\x00", "a TIFF image", "Check that it is the file you meant."),
    (b"MM\x00*", "a TIFF image", "Check that it is the file you meant."),
)
_OPENING_BYTES = 4096
_CHUNK = 1 << 24  # bytes


def read_text(path: Path, max_bytes: int) -> str:
    """The file's text, with "\\n" line ends and no byte-order mark."""
    from charset_normalizer import from_bytes

    start = read_start(path, _OPENING_BYTES) if is_file(path) else b""
    for signature, kind, fix in _SIGNATURES:
        if start.startswith(signature):
            raise InputError(f"{path} is {kind}, not a text file. {fix}")
    data = read_bytes(path, max_bytes)
    matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    decoded = max(map(str, matches), key=_ascii_share, default=None)
    text = (decoded or "").replace("\ufeff", "").rstrip("\x00\x1a")  # Old Windows programs end with Ctrl-Z.
    if decoded is None or "\x00" in text:
        raise InputError(f"{path} is a binary file, or is damaged. Save it as text, in UTF-8.")
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def _ascii_share(text: str) -> float:
    """The library ranks readings as prose. In a table it would take a UTF-8 € before digits for Windows-1252."""
    return (len(text.encode("ascii", "ignore")) - text.count("\x00")) / max(len(text), 1)


def is_file(path: Path) -> bool:
    """Unlike `Path.is_file`, it never raises, so reading is left to say what is wrong."""
    return os.path.isfile(path)  # noqa: PTH113


def read_start(path: Path, count: int) -> bytes:
    """The first `count` bytes of a file, or an error that says why it cannot be read."""
    try:
        if path.is_dir():
            raise InputError(f"{path} is a folder, not a file.")
        with path.open("rb") as file:
            chunks = []  # One read would set aside all of `count` at once.
            while count > 0 and (chunk := file.read(min(count, _CHUNK))):
                chunks.append(chunk)
                count -= len(chunk)
            return b"".join(chunks)
    except (FileNotFoundError, NotADirectoryError):
        raise InputError(f"{path} does not exist.") from None
    except PermissionError:
        raise InputError(f"{path} cannot be read: another program holds it, or you lack permission.") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror or error}.") from None
    except InputError:
        raise
    except ValueError:
        raise InputError(f"{str(path)!r} is not a name that a file can have.") from None


def read_bytes(path: Path, max_bytes: int) -> bytes:
    data = read_start(path, max_bytes + 1)
    if len(data) > max_bytes:
        limit = f"{max_bytes / MB:.3g} MB" if max_bytes >= MB else f"{max_bytes:,} bytes"
        raise InputError(f"{path} is larger than the limit of {limit} for this kind of file.")
    return data


def starts_with(path: Path, *signatures: bytes) -> bool:
    """A pipe is taken not to, because a look would use its start up."""
    return is_file(path) and read_start(path, max(map(len, signatures))).startswith(signatures)


def first_character(path: Path) -> bytes:
    """After blanks and any byte-order mark, if it is in ASCII. A pipe is taken to have none."""
    is_stream = os.path.exists(path) and not (path.is_file() or path.is_dir())  # noqa: PTH110
    return b"" if is_stream else read_start(path, _OPENING_BYTES).lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n")[:1]

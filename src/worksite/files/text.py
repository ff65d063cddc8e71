"""Reading a user's text file, whichever program saved it."""

import codecs
import os
from pathlib import Path

from worksite.errors import InputError
from worksite.units import MB

_BYTE_ORDER_MARKS = (  # UTF-32's little-endian mark begins with UTF-16's, so it comes first.
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)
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
_SAMPLE_BYTES = 4096
_WIDE_ZEROS = 0.4  # of the bytes, above which a text is UTF-16
_CHUNK = 1 << 24  # bytes


def read_text(path: Path, max_bytes: int) -> str:
    """The file's text, with "\\n" line ends and no byte-order mark.

    UTF-8, UTF-16 and UTF-32 are recognised, and anything else is read as Windows-1252.
    """
    data = read_start(path, max_bytes + 1)
    for signature, kind, fix in _SIGNATURES:
        if data.startswith(signature):
            raise InputError(f"{path} is {kind}, not a text file. {fix}")
    if len(data) > max_bytes:
        limit = f"{max_bytes / MB:.3g} MB" if max_bytes >= MB else f"{max_bytes:,} bytes"
        raise InputError(f"{path} is larger than the limit of {limit} for this kind of file.")
    text = _decode(path, data).replace("\ufeff", "").rstrip("\x00\x1a")  # Old Windows programs end with Ctrl-Z.
    if "\x00" in text:
        raise InputError(f"{path} is a binary file, not a text file. {_SAVE_AS_TEXT}")
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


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


def evident_encoding(start: bytes) -> str | None:
    """That which a file's first bytes show, if they show one."""
    return next((name for mark, name in _BYTE_ORDER_MARKS if start.startswith(mark)), None) or _bare_utf16(start)


def _decode(path: Path, data: bytes) -> str:
    encoding = evident_encoding(data)
    try:
        return data.decode(encoding or "utf-8")
    except UnicodeDecodeError as error:
        if encoding is None:
            return data.decode("cp1252", errors="replace")
        raise InputError(f"{path} is damaged: byte {error.start} is not valid {encoding.upper()}.") from None


def _bare_utf16(data: bytes) -> str | None:
    """Latin text in UTF-16 has a zero in every other byte."""
    sample = data[:_SAMPLE_BYTES]
    even, odd = sample[0::2].count(0), sample[1::2].count(0)
    if max(even, odd) > _WIDE_ZEROS * len(sample) and min(even, odd) == 0:
        return "utf-16-le" if odd else "utf-16-be"
    return None

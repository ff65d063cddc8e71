"""A file's bytes as UTF-8, a chunk at a time.

An editor leaves the XML declaration as it was when it saves in another encoding, so the bytes outrank it.
"""

import codecs
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain
from pathlib import Path

from worksite.errors import InputError
from worksite.files.text import evident_encoding, read_start

_CHUNK = 1 << 16  # bytes
_DECLARED = re.compile(rb"""\s*<\?xml[^>]*encoding\s*=\s*["']((?:iso-8859-|windows-125)[0-9]+)""", re.IGNORECASE)


def utf8_chunks(path: Path) -> Iterator[bytes]:
    """Without a byte-order mark, or blanks before the first tag."""
    texts = _texts(path)
    for text in chain([next(texts, "").lstrip("\ufeff \t\r\n")], texts):
        yield text.encode()


def _texts(path: Path) -> Iterator[str]:
    start = read_start(path, _CHUNK)
    evident = evident_encoding(start)
    decoder = codecs.getincrementaldecoder(evident or "utf-8")()
    with path.open("rb") as file:
        for chunk in iter(partial(file.read, _CHUNK), b""):
            try:
                yield decoder.decode(chunk)
            except UnicodeDecodeError as error:
                if evident:
                    raise InputError(f"{path} is damaged: it is not valid {evident.upper()}.") from None
                decoder = _single_bytes(start)
                yield decoder.decode(error.object)


def _single_bytes(start: bytes) -> codecs.IncrementalDecoder:
    declared = _DECLARED.match(start)
    try:
        return codecs.getincrementaldecoder(declared[1].decode() if declared else "cp1252")("replace")
    except LookupError:
        return codecs.getincrementaldecoder("cp1252")("replace")

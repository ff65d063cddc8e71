"""Many tables in few bytes: an image of them all, and then only the words that differ from it.

Every word is compared, so nothing needs to be declared constant, and a new field or table is saved like the rest.
The changes are each region's length, a bit for each word, in blocks of 64, and then the words whose bits are set.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray

from worksite.kernel.bits import lowest_bit
from worksite.kernel.entries import entry
from worksite.kernel.functions import inner
from worksite.kernel.lowering import WORD_BYTES
from worksite.kernel.tables import COUNT, DATA, Row, Table
from worksite.kernel.words import BLOCK, address_of, copy_words, differences, resize_at, set_word, word_at

Words = NDArray[np.int64]
Rows = slice | NDArray[np.bool_]
Columns = NDArray[np.bool_]


class Region(Row):
    """A table, or some neighbouring fields of a row."""

    header: int  # its address
    width: int  # words in an item


class Layout(Row):
    regions: Table[Region]
    changes: Table[int]


class Image(Row):
    """The regions at one moment, each filled up with zeros to whole blocks. Block 0 stands for all past their ends."""

    firsts: Table[int]  # each region's first block, and then the number of blocks
    words: Table[int]
    kept: Table[int]  # A bit for each word. One that is not kept is never saved, and is restored as zero.


@inner
def _blocks_for(words: int) -> int:
    return (words + BLOCK - 1) // BLOCK


@inner
def _block_in(image: Image, region: int, block: int) -> int:
    own = image.firsts[region] + block
    return own if own < image.firsts[region + 1] else 0


@inner
def _differing(one: int, other: int, count: int) -> int:
    if count >= BLOCK:
        return differences(one, other)
    bits = 0
    for k in range(count):
        bits |= (word_at(one + k * WORD_BYTES) != word_at(other + k * WORD_BYTES)) << k
    return bits


@inner
def _words_in(region: Region) -> int:
    return word_at(region.header + COUNT * WORD_BYTES) * region.width


@inner
def _all_blocks(layout: Layout) -> int:
    blocks = 0
    for index in range(len(layout.regions)):
        blocks += _blocks_for(_words_in(layout.regions[index]))
    return blocks


@entry
def pack(layout: Layout, image: Image) -> None:
    """Fill `changes`."""
    changes, blocks, bits_at = layout.changes, _all_blocks(layout), len(layout.regions)
    end = bits_at + blocks
    changes.resize(end + blocks * BLOCK)
    for index in range(len(layout.regions)):
        region = layout.regions[index]
        changes[index] = words = _words_in(region)
        for block in range(_blocks_for(words)):
            live, old = word_at(region.header + DATA * WORD_BYTES), _block_in(image, index, block)
            live += block * BLOCK * WORD_BYTES
            base = word_at(address_of(image.words) + DATA * WORD_BYTES) + old * BLOCK * WORD_BYTES
            changes[bits_at] = bits = _differing(live, base, words - block * BLOCK) & image.kept[old]
            bits_at += 1
            while bits:
                changes[end] = word_at(live + lowest_bit(bits) * WORD_BYTES)
                bits, end = bits & (bits - 1), end + 1
    changes.resize(end)


@entry
def unpack(layout: Layout, image: Image) -> None:
    """Make the regions what they were when `changes` was filled."""
    changes, bits_at = layout.changes, len(layout.regions)
    for index in range(len(layout.regions)):
        resize_at(layout.regions[index].header, changes[index] // layout.regions[index].width)
    end = bits_at + _all_blocks(layout)
    for index in range(len(layout.regions)):
        region, words = layout.regions[index], changes[index]
        for block in range(_blocks_for(words)):
            live, old = word_at(region.header + DATA * WORD_BYTES), _block_in(image, index, block)
            live += block * BLOCK * WORD_BYTES
            base = word_at(address_of(image.words) + DATA * WORD_BYTES) + old * BLOCK * WORD_BYTES
            copy_words(live, base, min(words - block * BLOCK, BLOCK))
            bits = changes[bits_at]
            bits_at += 1
            while bits:
                set_word(live + lowest_bit(bits) * WORD_BYTES, changes[end])
                bits, end = bits & (bits - 1), end + 1


def columns_of(row: type[Row], names: Sequence[str]) -> Columns:
    """For each word of such a row, whether it is in one of these fields."""
    marks = np.zeros(1, row.DTYPE)
    for name in names:
        marks[name] = 1
    return np.not_equal(marks.view(np.int64), 0)


class Packer:
    """Of a row and all that it refers to, by paths such as "space.bodies". It must go on referring to the same."""

    def __init__(self, root: Row, instead: Mapping[str, Table[Any] | None]) -> None:
        """`instead` gives another table to stand for one, or None for a field that is left alone."""
        self.layout = Layout()
        self._tables: dict[str, Table[Any]] = {}
        self._fields: list[tuple[Table[int], Words]] = []  # for each run of a row's own fields: a header and a view
        self._add_row(root, "", instead)
        for header, view in self._fields:
            self.layout.regions.add().set(header=header.header[DATA], width=len(view))
        for table in self._tables.values():
            self.layout.regions.add().set(header=table.address, width=_width_of(table))

    def _add_row(self, row: Row, path: str, instead: Mapping[str, Table[Any] | None]) -> None:
        own = [name for name in row.FIELDS if name not in row.REFERENCES and path + name not in instead]
        words, first = row._table.array[row._offset // row.DTYPE.itemsize :][:1].view(np.int64), 0
        for is_own, run in groupby(columns_of(type(row), own)):
            view = words[first : (first := first + len(list(run)))]
            if is_own:
                self._fields.append((Table.of(int, np.array([view.ctypes.data, 1, 1])), view))
        for name in row.REFERENCES:
            held = instead.get(path + name, getattr(row, name))
            if isinstance(held, Row):
                self._add_row(held, f"{path}{name}.", instead)
            elif held is not None:
                self._tables[path + name] = held

    @property
    def tables(self) -> Mapping[str, Table[Any]]:
        return self._tables

    def image(self, dropped: Mapping[str, tuple[Rows, Columns]]) -> Image:
        """As they are now. `dropped` gives, for some tables, the rows and the words in them that are not kept."""
        views = [view for _, view in self._fields] + [_words_of(table) for table in self._tables.values()]
        blocks = list(accumulate((_blocks_for(len(view)) for view in views), initial=1))
        image = Image(firsts=Table.of(int, np.array(blocks)), words=Table(int, blocks[-1] * BLOCK))
        words, kept = image.words.array, np.ones(len(image.words), bool)
        for path, block, view in zip([""] * len(self._fields) + [*self._tables], blocks, views, strict=False):
            place = slice(block * BLOCK, block * BLOCK + len(view))
            words[place] = view
            if path in dropped:
                rows, columns = dropped[path]
                words[place].reshape(-1, len(columns))[rows] *= ~columns
                kept[place].reshape(-1, len(columns))[rows] = ~columns
        image.kept.fill(np.packbits(kept, bitorder="little").view(np.int64))
        return image

    def fill(self, contents: Sequence[bytes]) -> None:
        """With what `contents_of` gave, which may be of another root of the same type."""
        for (_, view), words in zip(self._fields, contents, strict=False):
            view[:] = np.frombuffer(words, np.int64)
        for table, words in zip(self._tables.values(), contents[len(self._fields) :], strict=True):
            table.set_bytes(words)


def contents_of(image: Image, packed: bytes) -> Iterator[bytes]:
    """Each region in full, as it was when it was packed."""
    changes, firsts = np.frombuffer(packed, np.int64), (image.firsts.array * BLOCK).tolist()
    counts = changes[: len(firsts) - 1].tolist()
    starts = np.cumsum([0, *(_blocks_for(count) * BLOCK for count in counts)]).tolist()
    bits, values = np.split(changes[len(counts) :], [starts[-1] // BLOCK])
    words, old = np.zeros(starts[-1], np.int64), image.words.array
    for start, count, first, end in zip(starts, counts, firsts, firsts[1:], strict=False):
        words[start : start + min(count, end - first)] = old[first:end][:count]
    words[np.unpackbits(bits.view(np.uint8), bitorder="little").view(bool)] = values
    return (words[start : start + count].tobytes() for start, count in zip(starts, counts, strict=False))


def _width_of(table: Table[Any]) -> int:
    return table._stride // WORD_BYTES


def _words_of(table: Table[Any]) -> Words:
    return np.frombuffer(table.memory, np.int64, len(table) * _width_of(table))

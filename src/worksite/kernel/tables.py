"""Rows and growing tables that Python and kernels both read and write in place.

A row's fields are its annotations: `float`, `int`, `bool`, named tuples of floats, `Mat3`, `Vec6` and `Mat6`
are stored in the row; a `Table` or another `Row` is referred to. A kernel receives a row or a table
as one pointer, so a call costs the same however much it can reach.
"""

import operator
import struct
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, ClassVar, Generic, Protocol, Self, TypeVar, get_args, get_origin, get_type_hints

import numpy as np
from numpy.typing import NDArray

from worksite.kernel.lanes import LANES, Mat6, Vec6
from worksite.kernel.lowering import WORD_BYTES

T = TypeVar("T")

NONE = -1  # in place of an index
DATA, COUNT, CAPACITY, OWNER = _HEADER = range(4)  # the 64-bit words of a table's header; the last is its Python object
_FIRST_CAPACITY = 16


class Addressed(Protocol):
    """A row, a table or an entry point."""

    @property
    def address(self) -> int: ...


@dataclass(frozen=True)
class Storage:
    """How one annotation is stored, and how Python reads and writes it at an offset in a buffer."""

    dtype: np.dtype[Any]
    read: Callable[[Any, int], Any]
    write: Callable[[Any, int, Any], None]
    getter: Callable[[int], Callable[[Any], Any]] | None = None  # `read` for a row's field, with one call fewer


def is_reference(annotation: Any) -> bool:
    return get_origin(annotation) is Table or (isinstance(annotation, type) and issubclass(annotation, Row))


@cache
def storage_of(annotation: Any) -> Storage:
    if annotation in (float, int, bool):
        one = struct.Struct("d" if annotation is float else "q")
        kind = np.dtype(one.format)
        if annotation is bool:
            return Storage(kind, lambda buffer, at: one.unpack_from(buffer, at)[0] != 0, one.pack_into, _truth_getter)
        getter = _float_getter if annotation is float else _int_getter
        return Storage(kind, lambda buffer, at: one.unpack_from(buffer, at)[0], one.pack_into, getter)
    if annotation in (Vec6, Mat6):
        return _array_layout((LANES,) if annotation is Vec6 else (LANES, LANES))
    (item,) = set(get_type_hints(annotation).values())
    return _vector_layout(annotation) if item is float else _matrix_layout(annotation, item)


def _float_getter(at: int) -> Callable[["Row"], float]:
    word = at // WORD_BYTES
    return lambda row: row._table.floats[row._word + word]


def _int_getter(at: int) -> Callable[["Row"], int]:
    word = at // WORD_BYTES
    return lambda row: row._table.ints[row._word + word]


def _truth_getter(at: int) -> Callable[["Row"], bool]:
    word = at // WORD_BYTES
    return lambda row: row._table.ints[row._word + word] != 0


def _array_layout(shape: tuple[int, ...]) -> Storage:
    def view(buffer: Any, at: int) -> NDArray[np.float64]:
        return np.ndarray(shape, np.float64, buffer, at)

    return Storage(
        np.dtype((np.float64, shape)),
        lambda buffer, at: view(buffer, at).copy(),
        lambda buffer, at, value: np.copyto(view(buffer, at), value),
    )


def _vector_layout(vector: Any) -> Storage:
    floats, new = struct.Struct(f"{len(vector._fields)}d"), tuple.__new__
    return Storage(
        np.dtype((np.float64, (len(vector._fields),))),
        lambda buffer, at: new(vector, floats.unpack_from(buffer, at)),
        lambda buffer, at, value: floats.pack_into(buffer, at, *value),
        lambda at: lambda row: new(vector, floats.unpack_from(row._table.memory, row._offset + at)),
    )


def _matrix_layout(matrix: Any, vector: Any) -> Storage:
    """Of three rows of three."""
    floats, new = struct.Struct("9d"), tuple.__new__

    def read(buffer: Any, at: int) -> Any:
        values = floats.unpack_from(buffer, at)
        return new(matrix, (new(vector, values[:3]), new(vector, values[3:6]), new(vector, values[6:])))

    return Storage(
        np.dtype((np.float64, (3, 3))),
        read,
        lambda buffer, at, value: floats.pack_into(buffer, at, *value[0], *value[1], *value[2]),
    )


class Row:
    """Named fields in one block of memory. Made alone, it starts at zero and owns new, empty tables."""

    __slots__ = ("__weakref__", "_offset", "_table", "_word")

    DTYPE: ClassVar[np.dtype[Any]]
    FIELDS: ClassVar[dict[str, tuple[int, Any]]]  # name: byte offset, annotation
    REFERENCES: ClassVar[tuple[str, ...]]  # the fields that refer to a table or another row
    _table: "Table[Any]"
    _offset: int  # bytes into that table,
    _word: int  # and the same in words

    def __init_subclass__(cls) -> None:
        annotations = {name: kind for name, kind in get_type_hints(cls).items() if name not in Row.__annotations__}
        stored = {name: storage_of(int if is_reference(kind) else kind) for name, kind in annotations.items()}
        cls.DTYPE = np.dtype([(name, layout.dtype) for name, layout in stored.items()])
        offsets = np.cumsum([0, *(layout.dtype.itemsize for layout in stored.values())]).tolist()
        cls.FIELDS = {name: (at, kind) for at, (name, kind) in zip(offsets, annotations.items(), strict=False)}
        cls.REFERENCES = tuple(name for name, kind in annotations.items() if is_reference(kind))
        for name, (offset, kind) in cls.FIELDS.items():
            setattr(cls, name, _reference(offset) if is_reference(kind) else _field(stored[name], offset))

    def __init__(self, **values: Any) -> None:
        self._table, self._offset, self._word = Table(type(self), 1), 0, 0
        for name in self.REFERENCES:
            if name not in values and get_origin(kind := self.FIELDS[name][1]) is not Table:
                values[name] = kind()
        self.set(**values)

    def set(self, **values: Any) -> Self:
        for name, value in values.items():
            getattr(type(self), name).fset(self, value)
        return self

    def as_dict(self) -> dict[str, float]:
        """All its fields at once, which must be floats."""
        return dict(zip(self.FIELDS, self._table.floats[self._word :], strict=False))

    def __reduce__(self) -> tuple[Any, ...]:
        return operator.getitem, (self._table, self._offset // self.DTYPE.itemsize)

    def __bytes__(self) -> bytes:
        return bytes(self._table.memory[self._offset : self._offset + self.DTYPE.itemsize])

    @property
    def address(self) -> int:
        return self._table.header[DATA] + self._offset

    def set_address(self, name: str, target: Addressed) -> None:
        """Put an address in an `int` field, in such a way that a copy of the row gets that of the target's copy."""
        _reference(self.FIELDS[name][0]).__set__(self, target)

    def set_bytes(self, values: bytes) -> None:
        """Take the values of another row's bytes. It goes on referring to its own tables and rows."""
        referred = {name: getattr(self, name) for name in self.REFERENCES}
        self._table.memory[self._offset : self._offset + self.DTYPE.itemsize] = values
        self.set(**referred)


def _field(layout: Storage, offset: int) -> property:
    read, write = layout.read, layout.write
    return property(
        layout.getter(offset) if layout.getter else lambda row: read(row._table.memory, row._offset + offset),
        lambda row, value: write(row._table.memory, row._offset + offset, value),
    )


def _reference(offset: int) -> property:
    def refer(row: Row, target: Addressed) -> None:
        row._table.referred[row._offset + offset] = target
        storage_of(int).write(row._table.memory, row._offset + offset, target.address)

    return property(lambda row: row._table.referred[row._offset + offset], refer)


class Table(Generic[T]):
    """A list of rows or numbers. Rows fetched in Python stay valid when it grows; `array` does not.

    In kernels, `add`, `append` and `resize` leave new items as they find them. When there is no room they have Python
    make some, which moves the items: see `borrows.py`. In Python new items are zero.
    """

    def __init__(self, item: Any, count: int = 0) -> None:
        self._item = item
        self._row = item if isinstance(item, type) and issubclass(item, Row) else None
        self._layout = storage_of(int if self._row else item)
        self._dtype = self._row.DTYPE if self._row else self._layout.dtype
        self._stride = self._dtype.itemsize
        self._header = np.zeros(len(_HEADER), np.int64)
        self.header = self._header.data
        self.address: int = self._header.ctypes.data
        self.memory = memoryview(b"")
        self.referred: dict[int, Addressed] = {}  # by the offset of the field: keeps alive what rows refer to
        self._allocate(count or _FIRST_CAPACITY)
        self.header[COUNT], self.header[OWNER] = count, id(self)
        self._give_tables(0)

    @classmethod
    def of(cls, item: Any, values: NDArray[Any]) -> "Table[Any]":
        table = cls(item, len(values))
        table.fill(values)
        return table

    def __len__(self) -> int:
        return self.header[COUNT]

    def __reduce__(self) -> tuple[Any, ...]:
        """Its items come first, so that its rows have their addresses before anything refers to them."""
        return _table_of, (self._item, bytes(self)), self.referred

    def __setstate__(self, referred: dict[int, Addressed]) -> None:
        self.referred = dict(referred)
        for at, target in referred.items():
            if at < len(self) * self._stride:
                storage_of(int).write(self.memory, at, target.address)

    def __bytes__(self) -> bytes:
        return bytes(self.memory[: len(self) * self._stride])

    def __getitem__(self, index: int) -> T:
        if not 0 <= index < self.header[COUNT]:
            raise IndexError(index)
        if self._row is None:
            return self._layout.read(self.memory, index * self._stride)  # type: ignore[no-any-return]
        row = object.__new__(self._row)
        row._table, row._offset, row._word = self, index * self._stride, index * self._stride // WORD_BYTES
        return row  # type: ignore[return-value]

    def __setitem__(self, index: int, value: T) -> None:
        if not 0 <= index < self.header[COUNT]:
            raise IndexError(index)
        at = index * self._stride
        if isinstance(value, Row):
            self.memory[at : at + self._stride] = bytes(value)
            held, first = value._table.referred, value._offset
            offsets = (offset for offset, _ in value.FIELDS.values() if first + offset in held) if held else ()
            self.referred.update({at + offset: held[first + offset] for offset in offsets})
        else:
            self._layout.write(self.memory, at, value)

    def __iter__(self) -> Iterator[T]:
        return map(self.__getitem__, range(len(self)))

    @property
    def array(self) -> NDArray[Any]:
        """A NumPy view of the items."""
        return self._array[: self.header[COUNT]]

    def add(self) -> T:
        """Lengthen the table by one row, and return it."""
        self.resize(len(self) + 1)
        return self[len(self) - 1]

    def append(self, value: T) -> None:
        self.resize(len(self) + 1)
        self[len(self) - 1] = value

    def resize(self, count: int) -> None:
        used = self.header[CAPACITY]  # New room is zero already.
        self.reserve(count)
        first, self.header[COUNT] = len(self), count
        if count > first:
            self.zero(first, min(count, used) - first)
            self._give_tables(first)

    def fill(self, values: Any) -> None:
        """Replace the items by those of an array or a list."""
        self.resize(len(values))
        self.array[:] = values

    def set_rows(self, rows: Sequence[T]) -> None:
        """Replace the items by copies of these."""
        self.referred.clear()
        self.resize(len(rows))
        for index, row in enumerate(rows):
            self[index] = row

    def set_bytes(self, items: bytes) -> None:
        """Replace the items by those of another table's bytes."""
        self.reserve(count := len(items) // self._stride)
        self.write(0, items)
        self.header[COUNT] = count

    def write(self, first: int, items: bytes) -> None:
        """Over those from `first` on."""
        self.memory[first * self._stride : first * self._stride + len(items)] = items

    def zero(self, first: int, count: int) -> None:
        self.memory[first * self._stride : (first + count) * self._stride] = bytes(count * self._stride)

    def reserve(self, count: int) -> None:
        """Make room for so many items."""
        if count > self.header[CAPACITY]:
            self._allocate(max(count, 2 * self.header[CAPACITY]))

    def _give_tables(self, first: int) -> None:
        """New, empty ones, to the rows from `first` on that have such fields."""
        for name in self._row.REFERENCES if self._row else ():
            if self._row and get_origin(kind := self._row.FIELDS[name][1]) is Table:
                for index in range(first, len(self)):
                    setattr(self[index], name, Table(*get_args(kind)))

    def _allocate(self, capacity: int) -> None:
        memory = np.zeros(capacity * self._stride, np.uint8).data  # Unlike a bytearray, it costs nothing until used.
        memory[: len(self.memory)] = self.memory
        self.memory, self.floats, self.ints = memory, memory.cast("d"), memory.cast("q")
        self._array = np.frombuffer(memory, self._dtype)
        self.header[DATA], self.header[CAPACITY] = self._array.ctypes.data, capacity


def _table_of(item: Any, items: bytes) -> Table[Any]:
    table: Table[Any] = Table(item)
    table.set_bytes(items)
    return table

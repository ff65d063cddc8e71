"""Memory as plain 64-bit words, for kernels that treat every table alike. Only kernels can call these."""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import lower_builtin

from worksite.kernel.lowering import WORD_BYTES, declare, define
from worksite.kernel.table_types import RowType, TableType, numba_type, set_length
from worksite.kernel.tables import Row, Table

BLOCK = 64  # words: one for each bit of a word

_INT, _WORD = types.int64, ir.IntType(64)


def address_of(held: Row | Table[Any]) -> int:
    """Of a row's first field, or of a table's header."""
    raise NotImplementedError


def word_at(address: int) -> int:
    raise NotImplementedError


def set_word(address: int, word: int) -> None:
    raise NotImplementedError


def copy_words(target: int, source: int, count: int) -> None:
    raise NotImplementedError


def differences(one: int, other: int) -> int:
    """Bit k is set if word k of the block at one address is not that of the block at the other."""
    raise NotImplementedError


def resize_at(header: int, count: int) -> None:
    """`resize` for a table of any type. The entry point that calls it must not also use that table by its type."""
    raise NotImplementedError


def _load(builder: Any, address: Any, kind: Any = _WORD) -> Any:
    return builder.load(builder.inttoptr(address, kind.as_pointer()), align=WORD_BYTES)


def _set_word(context: Any, builder: Any, call: Any, args: Any) -> Any:
    builder.store(args[1], builder.inttoptr(args[0], _WORD.as_pointer()), align=WORD_BYTES)
    return context.get_dummy_value()


def _copy_words(context: Any, builder: Any, call: Any, args: Any) -> Any:
    target, source = (builder.inttoptr(address, cgutils.voidptr_t) for address in args[:2])
    cgutils.raw_memcpy(builder, target, source, args[2], WORD_BYTES)
    return context.get_dummy_value()


def _differences(context: Any, builder: Any, call: Any, args: Any) -> Any:
    one, other = (_load(builder, address, ir.VectorType(_WORD, BLOCK)) for address in args)
    return builder.bitcast(builder.icmp_unsigned("!=", one, other), _WORD)


def _resize_at(context: Any, builder: Any, call: Any, args: Any) -> Any:
    set_length(context, builder, numba_type(Table[int]), builder.inttoptr(args[0], cgutils.voidptr_t), args[1])
    return context.get_dummy_value()


declare(address_of, lambda held: _INT(held) if isinstance(held, RowType | TableType) else None)
lower_builtin(address_of, types.Any)(lambda context, builder, _, args: builder.ptrtoint(args[0], _WORD))
define(word_at, _INT(_INT), lambda context, builder, _, args: _load(builder, args[0]))
define(set_word, types.none(_INT, _INT), _set_word)
define(copy_words, types.none(_INT, _INT, _INT), _copy_words)
define(differences, _INT(_INT, _INT), _differences)
define(resize_at, types.none(_INT, _INT), _resize_at)

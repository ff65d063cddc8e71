"""Single-instruction operations on 64-bit sets."""

from numba.core import cgutils, types

from worksite.kernel.lowering import define

_WORD = (1 << 64) - 1


def count_bits(word: int) -> int:
    return (word & _WORD).bit_count()


def lowest_bit(word: int) -> int:
    """The position of the lowest set bit of a word that is not zero."""
    return (word & -word).bit_length() - 1


define(count_bits, types.int64(types.int64), lambda context, builder, _, args: builder.ctpop(args[0]))
define(lowest_bit, types.int64(types.int64), lambda context, builder, _, args: builder.cttz(args[0], cgutils.true_bit))

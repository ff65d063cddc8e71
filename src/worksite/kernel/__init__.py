"""The compile decorators, their cache, and the tables that kernels share with Python. Private."""

from worksite.kernel.ahead import announce, compile_ahead
from worksite.kernel.bits import count_bits, lowest_bit
from worksite.kernel.entries import Entry, entry
from worksite.kernel.functions import inner, operators
from worksite.kernel.lanes import LANES, Mat6, Vec6, dot6, with_lane
from worksite.kernel.tables import Row, Table

__all__ = [
    "LANES",
    "Entry",
    "Mat6",
    "Row",
    "Table",
    "Vec6",
    "announce",
    "compile_ahead",
    "count_bits",
    "dot6",
    "entry",
    "inner",
    "lowest_bit",
    "operators",
    "with_lane",
]

"""The compile decorators, their cache, and the tables that kernels share with Python. Private."""

from worksite.kernel.ahead import announce, compile_ahead, compiled_share, postponing
from worksite.kernel.bits import count_bits, lowest_bit
from worksite.kernel.copies import Copy, Immutable, copy_of, put_back
from worksite.kernel.entries import Entry, entry
from worksite.kernel.functions import inner, operators
from worksite.kernel.lanes import LANES, Mat6, Vec6, dot6, with_lane
from worksite.kernel.linking import Hook, call_hook
from worksite.kernel.tables import NONE, Row, Table

__all__ = [
    "LANES",
    "NONE",
    "Copy",
    "Entry",
    "Hook",
    "Immutable",
    "Mat6",
    "Row",
    "Table",
    "Vec6",
    "announce",
    "call_hook",
    "compile_ahead",
    "compiled_share",
    "copy_of",
    "count_bits",
    "dot6",
    "entry",
    "inner",
    "lowest_bit",
    "operators",
    "postponing",
    "put_back",
    "with_lane",
]

"""Six numbers that kernels handle as one SIMD value, and 6 × 6 blocks of them."""

import operator
from collections.abc import Callable
from typing import Any, ClassVar

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.datamodel import models, register_default
from numba.extending import lower_builtin, type_callable

from worksite.kernel.lowering import WORD_BYTES, apart, check_index, define

LANES = 6
_VECTOR = ir.VectorType(ir.DoubleType(), LANES)
_FUSED = ("contract",)  # A product and a sum may be one instruction. Nothing is reordered.


class Vec6:
    """A twist, a wrench or one row of a block. It exists only inside kernels; this class states its operations."""

    def __init__(self, a: float, b: float, c: float, d: float, e: float, f: float) -> None:
        raise TypeError("Vec6 exists only inside kernels")

    __add__: ClassVar[Callable[["Vec6", "Vec6"], "Vec6"]]
    __sub__: ClassVar[Callable[["Vec6", "Vec6"], "Vec6"]]
    __mul__: ClassVar[Callable[["Vec6", float], "Vec6"]]
    __getitem__: ClassVar[Callable[["Vec6", int], float]]


class Mat6:
    """Six `Vec6` rows stored in place in a table or a row. It exists only inside kernels."""

    __getitem__: ClassVar[Callable[["Mat6", int], Vec6]]
    __setitem__: ClassVar[Callable[["Mat6", int, Vec6], None]]


def dot6(a: Vec6, b: Vec6) -> float:
    raise TypeError("Vec6 exists only inside kernels")


def with_lane(v: Vec6, lane: int, value: float) -> Vec6:
    raise TypeError("Vec6 exists only inside kernels")


class _Vec6Type(types.Type):  # type: ignore[misc]
    pass


class _Mat6Type(types.Type):  # type: ignore[misc]
    pass


VEC6 = _Vec6Type("Vec6")
MAT6 = _Mat6Type("Mat6")
register_default(_Vec6Type)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))
register_default(_Mat6Type)(lambda manager, kind: models.PrimitiveModel(manager, kind, cgutils.voidptr_t))


def _gather(builder: Any, values: list[Any]) -> Any:
    vector = ir.Constant(_VECTOR, ir.Undefined)
    for lane, value in enumerate(values):
        vector = builder.insert_element(vector, value, cgutils.int32_t(lane))
    return vector


def _scale(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    first = _gather(builder, [args[1]])
    spread = builder.shuffle_vector(first, first, ir.Constant(ir.VectorType(cgutils.int32_t, LANES), None))
    return builder.fmul(args[0], spread, flags=_FUSED)


def _lane(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    check_index(context, builder, args[1], cgutils.intp_t(LANES))
    return builder.extract_element(*args)


def _with_lane(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    check_index(context, builder, args[1], cgutils.intp_t(LANES))
    return builder.insert_element(args[0], args[2], args[1])


def _dot(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    product = builder.fmul(*args)
    a, b, c, d, e, f = (builder.extract_element(product, cgutils.int32_t(lane)) for lane in range(LANES))
    return builder.fadd(builder.fadd(builder.fadd(a, c), e), builder.fadd(builder.fadd(b, d), f))


def _row_pointer(context: Any, builder: Any, block: Any, row: Any) -> Any:
    check_index(context, builder, row, cgutils.intp_t(LANES))
    start = builder.gep(block, [builder.mul(row, cgutils.intp_t(WORD_BYTES * LANES))], inbounds=True)
    return builder.bitcast(start, _VECTOR.as_pointer())


def _get_row(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return apart(builder, builder.load(_row_pointer(context, builder, *args), align=WORD_BYTES), "Mat6")


def _set_row(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    apart(builder, builder.store(args[2], _row_pointer(context, builder, *args[:2]), align=WORD_BYTES), "Mat6")
    return context.get_dummy_value()


@type_callable(Vec6)  # type: ignore[untyped-decorator]
def _type_constructor(context: Any) -> Any:
    return lambda a, b, c, d, e, f: VEC6(*[types.float64] * LANES)


lower_builtin(Vec6, *[types.float64] * LANES)(lambda context, builder, signature, args: _gather(builder, args))
define(operator.add, VEC6(VEC6, VEC6), lambda context, builder, signature, args: builder.fadd(*args, flags=_FUSED))
define(operator.sub, VEC6(VEC6, VEC6), lambda context, builder, signature, args: builder.fsub(*args, flags=_FUSED))
define(operator.mul, VEC6(VEC6, types.float64), _scale)
define(operator.getitem, types.float64(VEC6, types.int64), _lane)
define(with_lane, VEC6(VEC6, types.int64, types.float64), _with_lane)
define(dot6, types.float64(VEC6, VEC6), _dot)
define(operator.getitem, VEC6(MAT6, types.int64), _get_row)
define(operator.setitem, types.none(MAT6, types.int64, VEC6), _set_row)

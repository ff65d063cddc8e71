"""Teaches Numba the rows and tables of `tables.py`, and turns annotations into its types."""

import operator
from functools import cache
from typing import Any, get_args, get_origin, get_type_hints

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.datamodel import models, register_default
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_getattr, signature
from numba.extending import NativeValue, lower_builtin, lower_getattr_generic, lower_setattr_generic, unbox

from worksite.kernel.callbacks import call_method
from worksite.kernel.lanes import MAT6, VEC6, Mat6, Vec6
from worksite.kernel.lowering import WORD_BYTES, apart, check_index, declare
from worksite.kernel.tables import CAPACITY, COUNT, DATA, OWNER, Row, Table, is_reference, storage_of

_SIMPLE = {float: types.float64, int: types.int64, bool: types.boolean, type(None): types.none, Vec6: VEC6, Mat6: MAT6}
_WORD = ir.IntType(64)


class RowType(types.Type):  # type: ignore[misc]
    def __init__(self, row: type[Row]) -> None:
        self.row = row
        super().__init__(f"{row.__module__}.{row.__name__}")


class TableType(types.Type):  # type: ignore[misc]
    def __init__(self, item: Any) -> None:
        self.item = numba_type(item)
        self.holds_rows = isinstance(self.item, RowType)
        self.stride = (item.DTYPE if self.holds_rows else storage_of(item).dtype).itemsize
        super().__init__(f"Table[{self.item}]")


@cache
def numba_type(annotation: Any) -> Any:
    if annotation in _SIMPLE:
        return _SIMPLE[annotation]
    if get_origin(annotation) is Table:
        return TableType(*get_args(annotation))
    if get_origin(annotation) is tuple:
        return types.BaseTuple.from_types([numba_type(item) for item in get_args(annotation)])
    if issubclass(annotation, Row):
        return RowType(annotation)
    return types.BaseTuple.from_types([numba_type(item) for item in get_type_hints(annotation).values()], annotation)


def _unbox_address(kind: Any, address: Any, c: Any) -> Any:
    return NativeValue(c.pyapi.long_as_voidptr(address))


for _pointer_type in (RowType, TableType):
    register_default(_pointer_type)(lambda manager, kind: models.PrimitiveModel(manager, kind, cgutils.voidptr_t))
    unbox(_pointer_type)(_unbox_address)


def _load(context: Any, builder: Any, kind: Any, at: Any, place: str) -> Any:
    if kind == MAT6:
        return at
    if kind == types.boolean:
        return builder.icmp_signed("!=", _load(context, builder, types.int64, at, place), _WORD(0))
    pointer = builder.bitcast(at, context.get_value_type(kind).as_pointer())
    return apart(builder, builder.load(pointer, align=WORD_BYTES), place)


def _store(builder: Any, kind: Any, value: Any, at: Any, place: str) -> None:
    if kind == types.boolean:
        value = builder.zext(value, _WORD)
    apart(builder, builder.store(value, builder.bitcast(at, value.type.as_pointer()), align=WORD_BYTES), place)


def _constant_during_call(builder: Any, loaded: Any) -> Any:
    """Only Python makes a row refer to something else, so the compiler may keep the address in a register."""
    loaded.set_metadata("invariant.load", builder.module.add_metadata([]))
    return loaded


# Rows


@infer_getattr
class _RowFields(AttributeTemplate):  # type: ignore[misc]
    key = RowType

    def generic_resolve(self, kind: RowType, name: str) -> Any:
        return numba_type(kind.row.FIELDS[name][1]) if name in kind.row.FIELDS else None


def _get_field(context: Any, builder: Any, kind: RowType, row: Any, name: str) -> Any:
    offset, annotation = kind.row.FIELDS[name]
    at = builder.gep(row, [_WORD(offset)], inbounds=True)
    value = _load(context, builder, numba_type(annotation), at, f"{kind}.{name}")
    return _constant_during_call(builder, value) if is_reference(annotation) else value


def _set_field(context: Any, builder: Any, call: Any, args: Any, name: str) -> None:
    offset, annotation = call.args[0].row.FIELDS[name]
    kind = numba_type(annotation)
    value = context.cast(builder, args[1], call.args[1], kind)
    _store(builder, kind, value, builder.gep(args[0], [_WORD(offset)], inbounds=True), f"{call.args[0]}.{name}")


lower_getattr_generic(RowType)(_get_field)
lower_setattr_generic(RowType)(_set_field)


# Tables


def _header(builder: Any, table: Any, word: int) -> Any:
    return builder.gep(builder.bitcast(table, _WORD.as_pointer()), [_WORD(word)], inbounds=True)


def _length(builder: Any, kind: TableType, table: Any) -> Any:
    return apart(builder, builder.load(_header(builder, table, COUNT)), f"length of {kind}")


def _item_pointer(context: Any, builder: Any, kind: TableType, table: Any, index: Any) -> Any:
    check_index(context, builder, index, _length(builder, kind, table))
    data = builder.load(builder.bitcast(_header(builder, table, DATA), cgutils.voidptr_t.as_pointer()))
    offset = builder.mul(index, _WORD(kind.stride), flags=["nsw"])
    return builder.gep(apart(builder, data, "memory of a table"), [offset], inbounds=True)


def _get_item(context: Any, builder: Any, call: Any, args: Any) -> Any:
    kind = call.args[0]
    at = _item_pointer(context, builder, kind, *args)
    return at if kind.holds_rows else _load(context, builder, kind.item, at, str(kind))


def _set_item(context: Any, builder: Any, call: Any, args: Any) -> Any:
    kind = call.args[0]
    at = _item_pointer(context, builder, kind, *args[:2])
    if kind.holds_rows:
        cgutils.raw_memmove(builder, at, args[2], _WORD(1), kind.stride)
    else:
        _store(builder, kind.item, args[2], at, str(kind))
    return context.get_dummy_value()


def set_length(context: Any, builder: Any, kind: TableType, table: Any, count: Any) -> None:
    capacity = apart(builder, builder.load(_header(builder, table, CAPACITY)), "memory of a table")
    with cgutils.if_unlikely(builder, builder.icmp_signed(">", count, capacity)):
        owner = builder.inttoptr(builder.load(_header(builder, table, OWNER)), cgutils.voidptr_t)
        call_method(context, builder, owner, "reserve", count)
    apart(builder, builder.store(count, _header(builder, table, COUNT)), f"length of {kind}")


def _resize(context: Any, builder: Any, call: Any, args: Any) -> Any:
    set_length(context, builder, call.args[0], *args)
    return context.get_dummy_value()


def _lengthen(context: Any, builder: Any, kind: TableType, table: Any) -> Any:
    last = _length(builder, kind, table)
    set_length(context, builder, kind, table, builder.add(last, _WORD(1)))
    return last


def _add(context: Any, builder: Any, call: Any, args: Any) -> Any:
    return _get_item(context, builder, call, (args[0], _lengthen(context, builder, call.args[0], args[0])))


def _append(context: Any, builder: Any, call: Any, args: Any) -> Any:
    return _set_item(context, builder, call, (args[0], _lengthen(context, builder, call.args[0], args[0]), args[1]))


def _zero(context: Any, builder: Any, call: Any, args: Any) -> Any:
    kind, (table, first, count) = call.args[0], args
    with builder.if_then(builder.icmp_signed(">", count, _WORD(0))):
        _item_pointer(context, builder, kind, table, builder.add(first, builder.sub(count, _WORD(1))))
        start = _item_pointer(context, builder, kind, table, first)
        cgutils.memset(builder, start, builder.mul(count, _WORD(kind.stride)), cgutils.int8_t(0))
    return context.get_dummy_value()


_METHODS = {  # name: its result and arguments for a type of item, and its lowering
    "add": (lambda item: (item,), _add),
    "append": (lambda item: (types.none, item), _append),
    "resize": (lambda item: (types.none, types.int64), _resize),
    "zero": (lambda item: (types.none, types.int64, types.int64), _zero),
}


@cache
def _method_template(name: str) -> type:
    def generic(self: Any, args: Any, keywords: Any) -> Any:
        return signature(*_METHODS[name][0](self.this.item), recvr=self.this)

    return type("Template", (AbstractTemplate,), {"key": f"Table.{name}", "generic": generic})


@infer_getattr
class _TableMethods(AttributeTemplate):  # type: ignore[misc]
    key = TableType

    def generic_resolve(self, kind: TableType, name: str) -> Any:
        return types.BoundFunction(_method_template(name), kind) if name in _METHODS else None


def _indexes_table(table: Any, index: Any) -> bool:
    return isinstance(table, TableType) and isinstance(index, types.Integer)


declare(len, lambda table: types.int64(table) if isinstance(table, TableType) else None)
declare(
    operator.getitem, lambda table, i: signature(table.item, table, types.int64) if _indexes_table(table, i) else None
)
declare(
    operator.setitem,
    lambda table, i, value: types.none(table, types.int64, table.item) if _indexes_table(table, i) else None,
)
lower_builtin(len, TableType)(lambda context, builder, call, args: _length(builder, call.args[0], args[0]))
lower_builtin(operator.getitem, TableType, types.int64)(_get_item)
lower_builtin(operator.setitem, TableType, types.int64, types.Any)(_set_item)
for _name, (_, _lowering) in _METHODS.items():
    lower_builtin(f"Table.{_name}", TableType, types.VarArg(types.Any))(_lowering)

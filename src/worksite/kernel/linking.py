"""Calls from one entry point to another, through an address that is filled in once the callee is compiled.

So a stage is compiled once however many call it, and never if no run reaches it. A `Hook` does the same for a kernel
that the caller does not know: that is how the world's step runs the kernels of the layers above it.
"""

import ctypes
from typing import Any

from llvmlite import binding, ir
from numba.core import cgutils, types
from numba.extending import lower_builtin

from worksite.kernel.callbacks import call_method
from worksite.kernel.functions import signature_of
from worksite.kernel.lowering import declare
from worksite.kernel.table_types import numba_type
from worksite.kernel.tables import Row

_CODE, _ENTRY = range(2)  # the words of a symbol


class Symbol:
    """Lets kernels call `entry`, and mean the compiled form of `function`."""

    def __init__(self, entry: Any, function: Any) -> None:
        self.name = f"{function.__module__}.{function.__name__}"
        self._function = function
        self._words = (ctypes.c_void_p * 2)(None, id(entry))
        binding.add_symbol(f"address of {self.name}", ctypes.addressof(self._words))
        declare(entry, lambda *args: signature_of(function) if len(args) == function.__code__.co_argcount else None)
        lower_builtin(entry, types.VarArg(types.Any))(self._lower)

    @property
    def address(self) -> int:
        return int(self._words[_CODE] or 0)

    def connect(self, compiled: Any) -> None:
        self._words[_CODE] = compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name)

    def _lower(self, context: Any, builder: Any, call: Any, args: Any) -> Any:
        symbol, kind = f"address of {self.name}", ir.ArrayType(cgutils.voidptr_t, 2)
        words = builder.module.globals.get(symbol) or ir.GlobalVariable(builder.module, kind, symbol)
        code, entry = (cgutils.gep_inbounds(builder, words, 0, word) for word in (_CODE, _ENTRY))
        with cgutils.if_unlikely(builder, cgutils.is_null(builder, builder.load(code))):
            call_method(context, builder, builder.load(entry), "prepare")
        return _call_at(context, builder, builder.load(code), signature_of(self._function), args)


class Hook(Row):
    """An entry point that takes one row and returns nothing, and the row for it. Both are addresses."""

    kernel: int
    row: int


def call_hook(kernel: int, row: int) -> None:
    """Only kernels can call this."""
    raise NotImplementedError


def _call_at(context: Any, builder: Any, address: Any, typed: Any, args: Any) -> Any:
    convention = context.call_conv
    callee = builder.bitcast(address, convention.get_function_type(typed.return_type, typed.args).as_pointer())
    status, result = convention.call_function(builder, callee, typed.return_type, typed.args, args)
    with cgutils.if_unlikely(builder, status.is_error):
        convention.return_status_propagate(builder, status)
    return result


def _lower_hook(context: Any, builder: Any, call: Any, args: Any) -> Any:
    kernel, row = (builder.inttoptr(address, cgutils.voidptr_t) for address in args)
    return _call_at(context, builder, kernel, types.none(numba_type(Hook)), [row])


declare(call_hook, lambda kernel, row: types.none(types.int64, types.int64))
lower_builtin(call_hook, types.int64, types.int64)(_lower_hook)

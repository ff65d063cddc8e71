"""Calls from one entry point to another, through an address that is filled in once the callee is compiled.

So a stage is compiled once however many call it, and never if no run reaches it.
"""

import ctypes
from typing import Any

from llvmlite import binding, ir
from numba.core import cgutils, types
from numba.extending import lower_builtin

from worksite.kernel.functions import signature_of
from worksite.kernel.lowering import declare


class NotCompiled(Exception):
    """A kernel reached the entry point that this names. Its own entry point compiles that, and runs it again."""


class Link:
    """Lets kernels call `caller`, and mean the compiled form of `function`."""

    def __init__(self, caller: Any, function: Any) -> None:
        self.name = f"{function.__module__}.{function.__name__}"
        self._function = function
        self._address = ctypes.c_void_p()
        binding.add_symbol(f"address of {self.name}", ctypes.addressof(self._address))
        declare(caller, lambda *args: signature_of(function) if len(args) == function.__code__.co_argcount else None)
        lower_builtin(caller, types.VarArg(types.Any))(self._lower)

    def connect(self, compiled: Any) -> None:
        self._address.value = compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name)

    def _lower(self, context: Any, builder: Any, call: Any, args: Any) -> Any:
        typed, convention, symbol = signature_of(self._function), context.call_conv, f"address of {self.name}"
        pointer = convention.get_function_type(typed.return_type, typed.args).as_pointer()
        callee = builder.load(builder.module.globals.get(symbol) or ir.GlobalVariable(builder.module, pointer, symbol))
        with cgutils.if_unlikely(builder, cgutils.is_null(builder, callee)):
            convention.return_user_exc(builder, NotCompiled, (self.name,))
        status, result = convention.call_function(builder, callee, typed.return_type, typed.args, args)
        with cgutils.if_unlikely(builder, status.is_error):
            convention.return_status_propagate(builder, status)
        return result

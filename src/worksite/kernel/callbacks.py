"""The rare moments at which a kernel needs Python: to make room in a table, or to compile a kernel that it has reached.

It takes the GIL, calls one method, and goes on from where it was. So no kernel ever starts again. If the method raises,
as it does when there is no more memory, so does the kernel.
"""

from typing import Any

from llvmlite import ir
from numba.core import cgutils

_OBJECT, _WORD, _INT = cgutils.voidptr_t, ir.IntType(64), ir.IntType(32)


def call_method(context: Any, builder: Any, owner: Any, name: str, number: Any = None) -> None:
    """Emit `owner.name(number)`, or `owner.name()`, where `owner` is the address of a Python object."""
    caller = _caller(context, builder.module, name, "" if number is None else "L")
    has_raised = builder.call(caller, [owner, _WORD(0) if number is None else number])
    with cgutils.if_unlikely(builder, has_raised):
        context.call_conv.return_exc(builder)


def _caller(context: Any, module: Any, name: str, arguments: str) -> Any:
    """A function of its own, so that it takes no room in the loops that may need it."""
    kind = ir.FunctionType(ir.IntType(1), [_OBJECT, _WORD])
    caller = cgutils.get_or_insert_function(module, kind, f"call_python_{name}")
    if not caller.is_declaration:
        return caller
    caller.linkage = "linkonce_odr"
    caller.attributes.add("noinline")
    caller.attributes.add("cold")
    builder = ir.IRBuilder(caller.append_basic_block())

    def python(function: str, result: Any, *given: Any, fixed: int | None = None) -> Any:
        kind = ir.FunctionType(result, [each.type for each in given[:fixed]], var_arg=fixed is not None)
        return builder.call(cgutils.get_or_insert_function(module, kind, function), given)

    owner, number = caller.args
    method, form = (context.insert_const_string(module, text) for text in (name, arguments))
    lock = python("PyGILState_Ensure", _INT)
    answer = python("PyObject_CallMethod", _OBJECT, owner, method, form, number, fixed=len((owner, method, form)))
    python("Py_DecRef", ir.VoidType(), answer)
    python("PyGILState_Release", ir.VoidType(), lock)
    builder.ret(cgutils.is_null(builder, answer))
    return caller

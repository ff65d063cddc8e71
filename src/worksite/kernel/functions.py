"""Inner functions: plain Python that kernels can call too, each with the one signature that it is annotated with."""

import operator
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, get_type_hints

from numba.core import cgutils, types
from numba.core.typing.templates import signature
from numba.extending import lower_builtin

from worksite.kernel.libraries import InnerLibrary
from worksite.kernel.lowering import Lowering, declare, define
from worksite.kernel.pipeline import compiled
from worksite.kernel.table_types import numba_type

F = TypeVar("F", bound=Callable[..., Any])
C = TypeVar("C", bound=type)

_OPERATORS = {
    "__add__": operator.add,
    "__sub__": operator.sub,
    "__mul__": operator.mul,
    "__neg__": operator.neg,
    "__matmul__": operator.matmul,
}


def inner(function: F) -> F:
    """Let kernels call `function`, with positional arguments. Called from Python, it runs as Python."""
    declare(function, lambda *args: signature_of(function) if len(args) == function.__code__.co_argcount else None)
    lower_builtin(function, types.VarArg(types.Any))(_call(function, None))
    return function


def operators(cls: C) -> C:
    """Let kernels use the arithmetic operators that a named tuple defines."""
    for name, symbol in _OPERATORS.items():
        if method := vars(cls).get(name):
            define(symbol, signature_of(method, cls), _call(method, cls))
    return cls


@cache
def signature_of(function: Callable[..., Any], owner: type | None = None) -> Any:
    hints = get_type_hints(function, localns={owner.__name__: owner} if owner else None)
    result = hints.pop("return")
    return signature(*map(numba_type, (result, *filter(None, [owner]), *hints.values())))


@cache
def _compile(function: Callable[..., Any], owner: type | None) -> Any:
    typed = signature_of(function, owner)
    return compiled(function, typed, InnerLibrary(function.__qualname__, typed), is_entry=False)


def _call(function: Callable[..., Any], owner: type | None) -> Lowering:
    def lower(context: Any, builder: Any, call: Any, args: Any) -> Any:
        callee = _compile(function, owner)
        context.add_linking_libs([callee.library])
        if (plain := callee.library.plain) is None:
            return context.call_internal(builder, callee.fndesc, callee.signature, args)
        return builder.call(cgutils.get_or_insert_function(builder.module, *plain), args)

    return lower

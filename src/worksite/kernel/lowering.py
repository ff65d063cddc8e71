"""Small helpers for teaching Numba a new operation."""

import operator
from collections.abc import Callable
from typing import Any

from numba.core import cgutils, config, types
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin

Lowering = Callable[[Any, Any, Any, Any], Any]
"""Takes Numba's context, an LLVM builder, the signature and the arguments, and emits the operation."""

WORD_BYTES = 8  # Every number in a table takes this many, and is aligned to them.

_IN_PLACE = {operator.add: operator.iadd, operator.sub: operator.isub, operator.mul: operator.imul}


def declare(function: Any, typer: Callable[..., Any]) -> None:
    """Let kernels call `function` wherever `typer`, given the argument types, returns a signature."""

    def generic(self: Any, args: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        return None if keywords else typer(*args)

    template = type("Template", (AbstractTemplate,), {"key": staticmethod(function), "generic": generic})
    infer_global(function, types.Function(template))


def define(function: Any, signature: Any, lowering: Lowering) -> None:
    """Give `function` one more signature, chosen by the type of its first argument."""

    def fits(given: Any, wanted: Any) -> bool:
        return bool(given == wanted or (isinstance(given, types.Number) and isinstance(wanted, types.Number)))

    def typer(*args: Any) -> Any:
        matches = len(args) == len(signature.args) and all(map(fits, args, signature.args))
        return signature if matches else None

    for name in filter(None, (function, _IN_PLACE.get(function))):
        declare(name, typer)
        lower_builtin(name, *signature.args)(lowering)


def apart(builder: Any, access: Any, place: str) -> Any:
    """Tell LLVM that a load or a store is of a kind of place, such as one field, that no other kind overlaps."""
    module, start = builder.module, cgutils.intp_t(0)
    kind = module.add_metadata([place, module.add_metadata(["places"]), start])
    access.set_metadata("tbaa", module.add_metadata([kind, kind, start]))
    return access


def check_index(context: Any, builder: Any, index: Any, length: Any) -> None:
    """Raise IndexError outside 0 ≤ index < length, but only under NUMBA_BOUNDSCHECK=1."""
    if config.BOUNDSCHECK:
        with cgutils.if_unlikely(builder, builder.icmp_unsigned(">=", index, length)):
            message = f"index is out of bounds in {builder.function.name}"
            context.call_conv.return_user_exc(builder, IndexError, (message,))

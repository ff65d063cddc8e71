"""Numba's pipeline, cut down to what kernels need. Most of a first start is spent in it.

Kernels are plain arithmetic on rows and tuples. They have no closures, generators, arrays or reference counts, so the
passes for those are left out, and the answers that Numba would work out again for every `a * b` are remembered.
"""

import gc
import operator
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, reduce
from typing import Any, ClassVar

from numba.core import compiler, compiler_machinery, lowering, typed_passes, types, typing, untyped_passes
from numba.core.registry import cpu_target
from numba.cpython.builtins import do_minmax

_EXTREMES = {min: operator.lt, max: operator.gt}
_SMALL_POWERS = (types.IntegerLiteral(2), types.IntegerLiteral(3))


def _is_extreme(function: Any, arguments: tuple[Any, ...]) -> bool:
    """Whether it is `min` or `max` of numbers, for which Numba would compile a function of its own."""
    are_numbers = len(arguments) > 1 and all(isinstance(each, types.Number) for each in arguments)
    return are_numbers and isinstance(function, types.Function) and function.typing_key in _EXTREMES


class _Typing(typing.Context):  # type: ignore[misc]
    """Numba's own context, whose types its lowering looks up, with a memory."""

    _known: ClassVar[dict[tuple[Any, ...], Any]] = {}

    def __init__(self) -> None:
        self.__dict__ = cpu_target.typing_context.__dict__

    def resolve_function_type(self, function: Any, arguments: Any, keywords: Any) -> Any:
        key = function, *arguments
        if keywords or key not in self._known:
            if _is_extreme(function, arguments):
                common = reduce(self.unify_pairs, map(types.unliteral, arguments))
                found = common(*[common] * len(arguments))
            elif (found := super().resolve_function_type(function, arguments, keywords)) is None or keywords:
                return found
            self._known[key] = found
        return self._known[key]


class _Lowering(lowering.Lower):  # type: ignore[misc]
    def lower_binop(self, result_type: Any, expression: Any, operation: Any) -> Any:
        context, builder, typed = self.context, self.builder, self.fndesc.calltypes[expression]
        left, right = self._operands((expression.lhs, expression.rhs), typed)
        right_type, function = self.typeof(expression.rhs.name), _typing().resolve_value_type(operation)
        if operation is operator.pow and typed.args[0] == types.float64 and right_type in _SMALL_POWERS:
            result = reduce(builder.fmul, [left] * right_type.literal_value)
        else:
            exact = _typing().resolve_function_type(function, typed.args, {})
            result = context.get_function(function, exact)(builder, (left, right))
        return context.cast(builder, result, typed.return_type, result_type)

    def _lower_call_normal(self, function: Any, expression: Any, typed: Any) -> Any:
        if not _is_extreme(function, typed.args):
            return super()._lower_call_normal(function, expression, typed)
        values = self._operands(expression.args, typed)
        return do_minmax(self.context, self.builder, typed.args, values, _EXTREMES[function.typing_key])

    def _operands(self, variables: Any, typed: Any) -> list[Any]:
        pairs = zip((each.name for each in variables), typed.args, strict=True)
        return [self.context.cast(self.builder, self.loadvar(name), self.typeof(name), kind) for name, kind in pairs]


@compiler_machinery.register_pass(mutates_CFG=True, analysis_only=False)
class _LoweringPass(typed_passes.NativeLowering):  # type: ignore[misc]
    _name, lowering_class = "worksite_lowering", _Lowering


class _Compiler(compiler.CompilerBase):  # type: ignore[misc]
    def define_pipelines(self) -> list[Any]:
        passes = compiler_machinery.PassManager("kernel")
        for each in (
            untyped_passes.TranslateByteCode,
            untyped_passes.FixupArgs,
            untyped_passes.IRProcessing,
            untyped_passes.ReconstructSSA,
            typed_passes.NopythonTypeInference,
            typed_passes.PreLowerStripPhis,
            _LoweringPass,
            typed_passes.NoPythonBackend,
        ):
            passes.add_pass(each)
        passes.finalize()
        return [passes]


@cache
def _typing() -> _Typing:
    return _Typing()


@contextmanager
def _without_collection() -> Iterator[None]:
    """Compiling makes millions of objects, which Python would walk again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def compiled(function: Callable[..., Any], typed: Any, library: Any, is_entry: bool) -> Any:
    """Only an entry point is made into machine code, which Python can call."""
    flags = compiler.Flags()
    flags.no_compile = flags.no_cpython_wrapper = not is_entry
    flags.release_gil, flags.no_cfunc_wrapper, flags.no_rewrites, flags.nrt = is_entry, True, True, False
    flags.error_model = "numpy"  # Division by zero gives inf or NaN, which the step reports.
    target = cpu_target.target_context
    with _without_collection():
        return _Compiler(_typing(), target, library, typed.args, typed.return_type, flags, {}).compile_extra(function)

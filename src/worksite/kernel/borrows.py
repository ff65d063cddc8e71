"""Refuses to compile a kernel that could use a row after its table has moved.

In a kernel a row is a pointer, and a table that is lengthened may move. This reads a kernel's source, and that of all
that it calls, and follows each variable that points into a table. The cure for its error is to fetch the row again.
Tables are told apart by their type of item alone.
"""

import ast
import inspect
import textwrap
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple, get_args, get_origin, get_type_hints

from worksite.kernel.lanes import Mat6
from worksite.kernel.tables import Row, Table

_LENGTHENING = ("add", "append", "resize")
_hints_of = cache(get_type_hints)


class StaleRowError(TypeError):
    pass


class _Value(NamedTuple):
    kind: Any = None  # its annotation, if that is known
    home: Any = None  # the item of the table that it may point into
    is_stale: bool = False


def _is_row(kind: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, Row)


def _value_of(kind: Any) -> _Value:
    return _Value(kind, kind if _is_row(kind) or kind is Mat6 else None)


@cache
def lengthened_by(function: Callable[..., Any]) -> frozenset[Any]:
    """The items whose tables it may lengthen. Raises StaleRowError."""
    reader = _Reader(function)
    for statement in ast.parse(textwrap.dedent(inspect.getsource(function))).body[0].body:  # type: ignore[attr-defined]
        reader.visit(statement)
    return frozenset(reader.lengthened)


class _Reader(ast.NodeVisitor):
    """Goes through one function in the order in which it runs. Each expression gives a `_Value`, or None."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function, self.lengthened = function, set[Any]()
        self._variables = {name: _value_of(kind) for name, kind in _hints_of(function).items()}

    def value(self, node: ast.AST) -> _Value:
        return self.visit(node) or _Value()

    def visit_Name(self, node: ast.Name) -> _Value | None:
        value = self._variables.get(node.id)
        if value and value.is_stale:
            line = self._function.__code__.co_firstlineno + node.lineno - 1
            raise StaleRowError(
                f"{self._function.__module__}, line {line}: {node.id!r} is used after a table of "
                f"{value.home.__name__} may have grown and moved. Fetch it again"
            )
        return value

    def visit_Attribute(self, node: ast.Attribute) -> _Value | None:
        owner = self.value(node.value)
        if not _is_row(owner.kind) or node.attr not in owner.kind.FIELDS:
            return None
        kind = owner.kind.FIELDS[node.attr][1]
        return _Value(kind, owner.home if kind is Mat6 else None)  # A row that a field refers to stands alone.

    def visit_Subscript(self, node: ast.Subscript) -> _Value | None:
        self.visit(node.slice)
        kind = self.value(node.value).kind
        return _value_of(*get_args(kind)) if get_origin(kind) is Table else None

    def visit_IfExp(self, node: ast.IfExp) -> _Value:
        self.visit(node.test)
        self.visit(node.orelse)
        return self.value(node.body)

    def visit_Tuple(self, node: ast.Tuple) -> _Value:
        return _Value([self.value(each) for each in node.elts])

    def visit_Call(self, node: ast.Call) -> _Value | None:
        for argument in (*node.args, *node.args):  # twice, since one may move what another points to
            self.visit(argument)
        if isinstance(node.func, ast.Attribute):
            kind = self.value(node.func.value).kind
            if get_origin(kind) is Table and node.func.attr in _LENGTHENING:
                self._lengthen(get_args(kind))
                if node.func.attr == "append":  # The row is copied once there is room for it.
                    self.visit(node.args[0])
                return _value_of(*get_args(kind))
        elif isinstance(node.func, ast.Name):
            callee = inspect.unwrap(self._function.__globals__.get(node.func.id, print))
            if inspect.isfunction(callee):
                self._lengthen(lengthened_by(callee))
                result = _hints_of(callee).get("return")
                is_tuple = get_origin(result) is tuple
                return _Value(list(map(_value_of, get_args(result)))) if is_tuple else _value_of(result)
        return None

    def visit_Assign(self, node: ast.Assign) -> None:
        value = self.value(node.value)
        for target in node.targets:
            self._bind(target, value)

    def visit_AugAssign(self, node: ast.AugAssign) -> None:
        self.visit(node.value)
        self.visit(node.target)

    def visit_If(self, node: ast.If) -> None:
        self.visit(node.test)
        before, after = self._variables, dict[str, _Value]()
        for branch in (node.body, node.orelse):
            self._variables = dict(before)
            for statement in branch:
                self.visit(statement)
            if not (branch and isinstance(branch[-1], ast.Return)):
                after |= {name: v for name, v in self._variables.items() if not after.get(name, _Value()).is_stale}
        self._variables = after

    def visit_For(self, node: ast.For | ast.While) -> None:
        for _ in range(2):  # What the end of one round moves is stale at the start of the next.
            self.generic_visit(node)

    visit_While = visit_For

    def _bind(self, target: ast.expr, value: _Value) -> None:
        if isinstance(target, ast.Name):
            self._variables[target.id] = value
        elif isinstance(target, ast.Tuple):
            for place, each in enumerate(target.elts):
                self._bind(each, value.kind[place] if isinstance(value.kind, list) else _Value())
        else:
            self.visit(target)

    def _lengthen(self, items: Any) -> None:
        self.lengthened.update(items)
        for name, value in self._variables.items():
            if value.home in items:
                self._variables[name] = value._replace(is_stale=True)

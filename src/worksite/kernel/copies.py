"""Copies of rows and tables, from which they are put back to the last bit. A copy can be pickled."""

from collections.abc import Container
from typing import Any, Self

from worksite.kernel.tables import Row, Table

Copy = bytes | tuple[bytes, dict[str, "Copy"]]


class Immutable:
    """It never changes once it is made, so copies of what holds it share it."""

    __slots__ = ()

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self


def copy_of(held: Row | Table[Any], leave: Container[str] = (), path: str = "") -> Copy:
    """With all that it refers to, at any depth, except through the fields to `leave`, such as "space.bodies"."""
    if isinstance(held, Table):
        return bytes(held)
    names = [name for name in held.REFERENCES if path + name not in leave]
    return bytes(held), {name: copy_of(getattr(held, name), leave, f"{path}{name}.") for name in names}


def put_back(held: Row | Table[Any], copy: Copy) -> None:
    if isinstance(held, Table):
        assert isinstance(copy, bytes)
        held.set_bytes(copy)
        return
    assert isinstance(copy, tuple)
    held.set_bytes(copy[0])
    for name, inside in copy[1].items():
        put_back(getattr(held, name), inside)

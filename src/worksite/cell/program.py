"""A robot's program: written by calls in Python, or read from a file."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import tomlkit
from numpy.typing import ArrayLike

from worksite.cell.schema import MAX_DEPTH, VERSION, ProgramFile, ProgramTable, Step
from worksite.errors import InputError
from worksite.files.atomic import write_files
from worksite.files.toml import check_version, read_toml
from worksite.geometry.rotations import rpy_of
from worksite.model.reach import checked_goal
from worksite.model.toml_tables import read_section

Place = str | ArrayLike | Mapping[str, Any]
"""A frame's or pose's name, a position for each joint, a (4, 4) pose, or a table of `position`, `rpy` and `parent`."""

MAX_BYTES = 10_000_000


class Program:
    """Each call adds a step. The arguments are the keys of a program file."""

    def __init__(self, robot: str | None = None, *, link: str | None = None, start: Place | None = None) -> None:
        self._head = _given(robot=robot, link=link, start=start)
        self._open: list[list[dict[str, Any]]] = [[]]  # the program's steps, then those of each unfinished repeat
        self._source = "the program"
        self._table()

    def __repr__(self) -> str:
        return f"<Program of {len(self._open[0])} steps>"

    def joint(
        self,
        target: Place,
        *,
        offset: ArrayLike | None = None,
        speed: float | None = None,
        acceleration: float | None = None,
        avoid: bool = False,
    ) -> None:
        """Move all joints together. `speed` and `acceleration` are those of the joint that goes furthest."""
        self._add(joint=target, offset=offset, speed=speed, acceleration=acceleration, avoid=avoid or None)

    def line(
        self,
        target: Place,
        *,
        offset: ArrayLike | None = None,
        speed: float | None = None,
        acceleration: float | None = None,
        turn_speed: float | None = None,
        avoid: bool = False,
    ) -> None:
        """Move the tool in a straight line."""
        limits = {"speed": speed, "acceleration": acceleration, "turn_speed": turn_speed}
        self._add(line=target, offset=offset, **limits, avoid=avoid or None)

    def arc(
        self,
        target: Place,
        via: Place,
        *,
        offset: ArrayLike | None = None,
        speed: float | None = None,
        acceleration: float | None = None,
        turn_speed: float | None = None,
        avoid: bool = False,
    ) -> None:
        """Move the tool on the circle through `via`."""
        limits = {"speed": speed, "acceleration": acceleration, "turn_speed": turn_speed}
        self._add(arc=target, via=via, offset=offset, **limits, avoid=avoid or None)

    def grip(self, body: str | None = None) -> None:
        """Take up this body, or the one nearest to the tool."""
        self._add(grip=True if body is None else body)

    def release(self) -> None:
        self._add(release=True)

    def wait(self, seconds: float) -> None:
        self._add(wait=seconds)

    @contextmanager
    def repeat(self, times: int, shift: Mapping[str, ArrayLike] | None = None) -> Iterator[None]:
        """Repeat the steps added within `with`. After each round, the frames in `shift` move on by that much."""
        self._add(repeat=times, shift=shift, steps=[])
        self._open.append(self._open[-1][-1]["steps"])
        try:
            yield
        finally:
            self._open.pop()

    def save(self, path: str | os.PathLike[str]) -> None:
        head = "".join(f"{key} = {_inline(value)}\n" for key, value in {"version": VERSION, **self._head}.items())
        write_files({Path(path): f"{head}steps = {_listed(self._open[0], '')}\n"})

    def _add(self, **keys: Any) -> None:
        step = _given(**keys)
        read_section(Step, step, self._source, next(iter(keys)) + "()")
        self._open[-1].append(step)

    def _table(self) -> ProgramTable:
        return checked_program(ProgramTable, {**self._head, "steps": self._open[0]}, self._source)


def load_program(path: str | os.PathLike[str]) -> Program:
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"load_program takes a path, not {path!r}")
    table = read_toml(Path(path), MAX_BYTES, str(path))
    check_version(table, str(path), "programs", VERSION)
    checked_program(ProgramFile, table, str(path))
    program = Program(table.get("robot"), link=table.get("link"), start=table.get("start"))
    program._open, program._source = [table.get("steps", [])], str(path)
    return program


def checked_program(kind: type[ProgramTable], table: Mapping[str, Any], source: str) -> ProgramTable:
    check_depth(table, source)
    return read_section(kind, table, source)


def check_depth(table: object, source: str) -> None:
    level = [table]
    for _ in range(MAX_DEPTH + 2):
        lists = (each.get("steps") for each in level if isinstance(each, Mapping))
        level = [step for steps in lists if isinstance(steps, list) for step in steps]
    if level:
        raise InputError(f"{source}: repeats may be nested {MAX_DEPTH} deep at most")


def _given(**keys: Any) -> dict[str, Any]:
    return {key: _plain(value) for key, value in keys.items() if value is not None}


def _plain(value: Any) -> Any:
    """An argument as a program file would hold it: arrays become lists, and a (4, 4) pose a frame's table."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, str) or not isinstance(value, Sequence):
        return value
    if not any(isinstance(item, Sequence | np.ndarray) for item in value):
        return [_plain(item) for item in value]
    pose = checked_goal(value)
    return {"position": pose[:3, 3].tolist(), "rpy": list(rpy_of(pose))}


def _inline(value: Any, indent: str = "") -> str:
    if not isinstance(value, dict):
        return str(tomlkit.item(value).as_string())
    pairs = (
        f"{tomlkit.key(key).as_string()} = {_listed(item, indent) if key == 'steps' else _inline(item)}"
        for key, item in value.items()
    )
    return f"{{ {', '.join(pairs)} }}"


def _listed(steps: list[dict[str, Any]], indent: str) -> str:
    return "[\n" + "".join(f"{indent}    {_inline(step, indent + '    ')},\n" for step in steps) + f"{indent}]"

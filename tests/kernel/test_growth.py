"""A kernel runs once for each call, however its tables must grow."""

import os
import time

import pytest

from worksite.kernel import Row, Table, cache, copy_of, entry, inner, put_back
from worksite.kernel.borrows import StaleRowError


class Shelf(Row):
    items: Table[int]
    calls: int


class Room(Row):
    shelves: Table[Shelf]
    own: Shelf
    items: Table[int]


@entry
def stock(shelf: Shelf, count: int) -> None:
    shelf.calls += 1
    for item in range(count):
        shelf.items.append(item)


@entry
def stock_all(room: Room, count: int) -> None:
    room.own.calls += 1
    for index in range(len(room.shelves)):
        stock(room.shelves[index], count)


def test_side_effects_happen_once():
    stock(shelf := Shelf(), 10_000)
    assert shelf.calls == 1 and shelf.items.array.tolist() == list(range(10_000))


def test_tables_nested_in_a_tables_rows_grow_too():
    room = Room()
    room.shelves.resize(40)
    stock_all(room, 1000)
    assert room.own.calls == 1
    assert {(shelf.calls, int(shelf.items.array.sum())) for shelf in room.shelves} == {(1, 499_500)}


@inner
def add_shelf(room: Room) -> None:
    room.shelves.resize(len(room.shelves) + 1)


def uses_a_row_after_growth(room: Room) -> None:
    first = room.shelves[0]
    add_shelf(room)
    first.calls += 1


def uses_one_in_the_next_round(room: Room) -> None:
    first = room.shelves[0]
    for _ in range(3):
        first.calls += 1
        room.shelves.add()


@pytest.mark.parametrize("function", [uses_a_row_after_growth, uses_one_in_the_next_round])
def test_a_kernel_that_could_use_a_moved_row_is_refused(function):
    kernel = entry(function)
    del kernel.by_name[kernel.name]
    with pytest.raises(StaleRowError, match="'first'"):
        kernel(Room())


def test_a_copy_leaves_out_only_the_field_that_is_named():
    room = Room()
    room.items.append(1)
    room.own.items.append(2)
    copy = copy_of(room, {"items"})
    room.items[0] = room.own.items[0] = 9
    put_back(room, copy)
    assert (room.items[0], room.own.items[0]) == (9, 2)


def test_pruning_takes_stale_builds_and_nothing_of_the_users(tmp_path, monkeypatch):
    monkeypatch.setenv("WORKSITE_CACHE", str(tmp_path))
    name, key = cache.path_of(stock.function).stem.rsplit("-", 1)
    builds = [tmp_path / f"{name}-{str(number) * len(key)}.kernel" for number in range(6)]
    unused, own = tmp_path / f"other.kernel_name-{key}.kernel", tmp_path / "notes-2020.txt"
    for days, path in (*enumerate(builds), (100, unused), (1000, own)):
        path.touch()
        os.utime(path, (time.time() - 86400 * days,) * 2)
    cache.prune()
    assert set(tmp_path.iterdir()) == {*builds[:4], own}

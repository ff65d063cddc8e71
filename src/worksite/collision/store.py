"""Keeps a space's tables in order as bodies come and go."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np

from worksite.collision.bounds import adopt_volumes, fit_bounds, list_body
from worksite.collision.broad_phase import find_contacts
from worksite.collision.form_tables import Field, Form
from worksite.collision.forms import BY_ADDRESS
from worksite.collision.points import pair_key
from worksite.collision.tables import UNUSED, Space
from worksite.collision.volumes import Volumes
from worksite.model.tables import NONE

_GAPS = 1024  # a power of two


class Store:
    def __init__(self, space: Space) -> None:
        self.space = space
        self.space.solved = True  # so that the first search sets up an empty memory
        self._spare: defaultdict[int, list[int]] = defaultdict(list)  # freed blocks of volumes, by their room
        self.space.gaps.resize(_GAPS)
        self.forms: dict[int, list[Form | Field]] = {}  # by body: keeps alive what its volumes refer to
        self._excluded: defaultdict[int, set[int]] = defaultdict(set)

    def add(self, body: int, state: int, volumes: Volumes) -> None:
        self.space.colliders[body].set(
            state=state, chain=NONE, group=NONE, emerging_from=NONE, has_exclusions=False, reach=0.0
        )
        self.set_volumes(body, volumes)

    def remove(self, body: int) -> None:
        self._free_volumes(body)
        self.include(body)
        self.space.colliders[body].set(state=UNUSED, emerging_from=NONE)
        list_body(self.space, body)

    def fields(self) -> list[Field]:
        return [form for forms in self.forms.values() for form in forms if isinstance(form, Field)]

    def set_volumes(self, body: int, volumes: Volumes) -> None:
        self._free_volumes(body)
        table, count, first = self.space.volumes, len(volumes), 0
        if count:
            if spare := self._spare[_room(count)]:
                first = spare.pop()
            else:
                table.resize((first := len(table)) + _room(count))
            table.write(first, volumes.tobytes())
            if np.count_nonzero(addresses := volumes["form"] | volumes["field"]):
                self.forms[body] = [BY_ADDRESS[address] for address in addresses[addresses != 0].tolist()]
        adopt_volumes(self.space, body, first, count)

    def volumes(self, body: int) -> Volumes:
        """A view, which lasts until the next body is added. Call `refit` after changing it."""
        collider = self.space.colliders[body]
        first = collider.first
        return self.space.volumes.array[first : first + collider.count]

    def refit(self, body: int) -> None:
        fit_bounds(self.space, body)

    def set_state(self, body: int, state: int) -> None:
        self.space.colliders[body].state = state
        list_body(self.space, body)

    def let_emerge(self, body: int, chain: int) -> None:
        """A body that begins inside a machine would be thrown out. So the two ignore each other until they part."""
        self.space.colliders[body].emerging_from = chain
        list_body(self.space, body)

    def search(self) -> None:
        """Find the contacts of the present moment, between steps."""
        find_contacts(self.space)

    def save(self) -> Any:
        """What it keeps beside the space's tables, but for `forms`."""
        spare = {room: list(blocks) for room, blocks in self._spare.items()}
        return spare, {body: set(others) for body, others in self._excluded.items() if others}

    def restore(self, saved: Any) -> None:
        self._spare = defaultdict(list, {room: list(blocks) for room, blocks in saved[0].items()})
        self._excluded = defaultdict(set, {body: set(others) for body, others in saved[1].items()})

    def exclude(self, pairs: Iterable[tuple[int, int]]) -> None:
        """Never let these pairs of bodies collide."""
        keys, has_exclusions = self.space.excluded.array.tolist(), self.space.colliders.array["has_exclusions"]
        for a, b in pairs:
            if b not in self._excluded[a]:
                self._excluded[a].add(b)
                self._excluded[b].add(a)
                has_exclusions[a] = has_exclusions[b] = True
                keys.append(pair_key(a, b))
        self.space.excluded.fill(sorted(keys))

    def include(self, body: int) -> None:
        """Undo every exclusion that names a body."""
        if others := self._excluded.pop(body, None):
            for other in others:
                self._excluded[other].discard(body)
            keys = [pair_key(body, other) for other in others]
            self.space.excluded.fill(np.setdiff1d(self.space.excluded.array, keys, assume_unique=True))

    def _free_volumes(self, body: int) -> None:
        collider = self.space.colliders[body]
        if collider.count:
            self._spare[_room(collider.count)].append(collider.first)
            collider.count = 0
            self.forms.pop(body, None)


def _room(count: int) -> int:
    """The next power of two, so that freed blocks fit later ones."""
    return 1 << (count - 1).bit_length()

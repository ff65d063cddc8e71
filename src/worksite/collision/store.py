"""Keeps a space's tables in order as bodies come and go."""

from collections import defaultdict
from collections.abc import Callable, Iterable

import numpy as np

from worksite.collision.bounds import fit_bounds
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
        self._next_serial = 1
        self._excluded: defaultdict[int, set[int]] = defaultdict(set)
        self._builders: dict[int, Callable[[], None]] = {}

    def add(self, body: int, state: int, volumes: Volumes) -> None:
        self.space.colliders[body].set(state=state, chain=NONE, team=NONE, shy_of=NONE, choosy=False, reach=0.0)
        self.set_volumes(body, volumes)

    def remove(self, body: int) -> None:
        self._free_volumes(body)
        self.include(body)
        self._builders.pop(body, None)
        self.space.colliders[body].state = UNUSED
        self.relist(body)

    def fields(self) -> list[Field]:
        return [form for forms in self.forms.values() for form in forms if isinstance(form, Field)]

    def set_volumes(self, body: int, volumes: Volumes) -> None:
        self._free_volumes(body)
        table, count = self.space.volumes, len(volumes)
        if count:
            spare = self._spare[_room(count)]
            if not spare:
                spare.append(len(table))
                table.resize(len(table) + _room(count))
            self.space.colliders[body].set(first=spare.pop(), count=count)
            stored = self.volumes(body)
            stored[:] = volumes
            stored["body"], stored["serial"] = body, np.arange(self._next_serial, self._next_serial + count)
            self._next_serial += count
            if np.count_nonzero(addresses := volumes["form"] | volumes["field"]):
                self.forms[body] = [BY_ADDRESS[address] for address in addresses[addresses != 0].tolist()]
        self.refit(body)

    def volumes(self, body: int) -> Volumes:
        """A view, which lasts until the next body is added. Call `refit` after changing it."""
        collider = self.space.colliders[body]
        first = collider.first
        return self.space.volumes.array[first : first + collider.count]

    def refit(self, body: int) -> None:
        fit_bounds(self.space, body)
        self.relist(body)

    def relist(self, body: int) -> None:
        """Have the broad phase look at a body that has been changed from outside."""
        collider = self.space.colliders[body]
        if not collider.listed:
            collider.listed = True
            self.space.listed.append(body)

    def defer(self, body: int, build: Callable[[], None]) -> None:
        """`build` replaces the body's DEFERRED volume by real ones when something first reaches it."""
        self._builders[body] = build

    def build_now(self, body: int) -> None:
        if build := self._builders.pop(body, None):
            build()

    def search(self) -> None:
        while find_contacts(self.space):
            for body in list(self.space.requests):
                self.build_now(body)

    def exclude(self, pairs: Iterable[tuple[int, int]]) -> None:
        """Never let these pairs of bodies collide."""
        keys, choosy = self.space.excluded.array.tolist(), self.space.colliders.array["choosy"]
        for a, b in pairs:
            if b not in self._excluded[a]:
                self._excluded[a].add(b)
                self._excluded[b].add(a)
                choosy[a] = choosy[b] = True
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

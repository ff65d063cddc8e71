"""Keeps a space's tables in order as bodies come and go."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np

from worksite.collision.bounds import adopt_volumes, fit_bounds, list_body
from worksite.collision.broad_phase import find_contacts
from worksite.collision.form_tables import Field, Form
from worksite.collision.forms import BY_ADDRESS
from worksite.collision.points import HALF_WORD, pair_key
from worksite.collision.tables import UNUSED, Space
from worksite.collision.volumes import Volumes
from worksite.kernel import NONE

_GAPS = 1024  # a power of two


class Store:
    def __init__(self, space: Space) -> None:
        self.space = space
        self.space.solved = True  # so that the first search sets up an empty memory
        self._spare: defaultdict[int, list[int]] = defaultdict(list)  # freed blocks of volumes, by their room
        self.space.gaps.resize(_GAPS)
        self.forms: dict[int, list[Form | Field]] = {}  # by body: keeps alive what its volumes refer to

    def add(self, body: int, state: int, volumes: Volumes) -> None:
        self.space.colliders[body].set(
            state=state, chain=NONE, group=NONE, emerging_from=NONE, bay=NONE, has_exclusions=False, reach=0.0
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
        return {room: list(blocks) for room, blocks in self._spare.items() if blocks}

    def restore(self, saved: Any) -> None:
        self._spare = defaultdict(list, {room: list(blocks) for room, blocks in saved.items()})

    def __getstate__(self) -> tuple[dict[str, Any], dict[int, list[int]]]:
        return vars(self), {body: [form.address for form in forms] for body, forms in self.forms.items()}

    def __setstate__(self, state: tuple[dict[str, Any], dict[int, list[int]]]) -> None:
        """An unpickled form lies at another address."""
        vars(self).update(state[0])
        for body, addresses in state[1].items():
            moved = {0: 0} | {old: form.address for old, form in zip(addresses, self.forms[body], strict=True)}
            BY_ADDRESS.update({form.address: form for form in self.forms[body]})
            for column in (self.volumes(body)["form"], self.volumes(body)["field"]):
                column[:] = [moved[old] for old in column.tolist()]

    def exclude(self, pairs: Iterable[tuple[int, int]]) -> None:
        """Never let these pairs of bodies collide."""
        keys, has_exclusions = set(self.space.excluded.array.tolist()), self.space.colliders.array["has_exclusions"]
        for a, b in pairs:
            has_exclusions[a] = has_exclusions[b] = True
            keys.add(pair_key(a, b))
        self.space.excluded.fill(sorted(keys))

    def exclude_like(self, body: int, model: int) -> None:
        """Never let a body collide with those that another never does."""
        if self.space.colliders[model].has_exclusions:
            first, second = np.divmod(self.space.excluded.array, 1 << HALF_WORD)
            self.exclude((body, other) for other in np.r_[first[second == model], second[first == model]].tolist())

    def include(self, body: int) -> None:
        """Undo every exclusion that names a body."""
        if self.space.colliders[body].has_exclusions:
            keys = self.space.excluded.array
            first, second = np.divmod(keys, 1 << HALF_WORD)
            self.space.excluded.fill(keys[(first != body) & (second != body)])

    def _free_volumes(self, body: int) -> None:
        collider = self.space.colliders[body]
        if collider.count:
            self._spare[_room(collider.count)].append(collider.first)
            collider.count = 0
            self.forms.pop(body, None)


def _room(count: int) -> int:
    """The next power of two, so that freed blocks fit later ones."""
    return 1 << (count - 1).bit_length()

"""Which geoms collide: by their types and affinities, by their bodies, and as explicit pairs."""

import numpy as np
from numpy.typing import NDArray

from worksite.errors import InputError
from worksite.model.contact_bits import BITS
from worksite.model.mjcf.source import WORLD, Source

Flags = NDArray[np.bool_]
Bits = NDArray[np.int64]

_TOP = 1 << (BITS - 1)
_UNSIGNED = (1 << 32) - 1


class ContactFilter:
    def __init__(self, source: Source, in_scenery: Flags) -> None:
        """Geoms that are `in_scenery` belong to no link, so only their bits can keep a link from them."""
        model, self._source = source.model, source
        given = np.stack([model.geom_contype, model.geom_conaffinity]).astype(np.int64) & _UNSIGNED
        self.types, self.affinities = _narrowed(given * source.has("contact"))
        self.only_paired: Flags = (self.types | self.affinities) == 0
        self._apart = _bodies_apart(source)
        self.pairs: dict[tuple[int, int], int] = {}  # the explicit ones that are heeded, by their geoms
        if source.has("contact"):
            self._add_pairs()
        self.collides: Flags = (self.types | self.affinities) != 0
        for geom in np.flatnonzero(in_scenery).tolist():
            kept_off = self._matching(geom) & ~self.partners(geom) & source.moves[model.geom_bodyid]
            names = (source.bodies[body] for body in model.geom_bodyid[kept_off])
            source.warn("these bodies meet the ground and the worldbody's geoms, although they are excluded", names)

    def partners(self, geom: int) -> Flags:
        """For each geom, whether it collides with this one."""
        bodies = self._source.model.geom_bodyid
        found: Flags = self._matching(geom) & ~self._apart[bodies[geom], bodies]
        return found

    def exclusions(self, first_body: int) -> tuple[tuple[str, str], ...]:
        names = self._source.bodies
        return tuple((names[a], names[b]) for a, b in np.argwhere(np.triu(self._apart, 1)) if a >= first_body)

    def _matching(self, geom: int) -> Flags:
        found: Flags = (self.types[geom] & self.affinities | self.affinities[geom] & self.types) != 0
        return found

    def _is_held_apart(self, a: int, b: int) -> bool:
        """Whether others of these geoms' bodies would collide too, if those were no longer excluded."""
        bodies = self._source.model.geom_bodyid
        own, others = np.flatnonzero(bodies == bodies[a]).tolist(), bodies == bodies[b]
        matches = {(geom, k) for geom in own for k in np.flatnonzero(self._matching(geom) & others).tolist()}
        return bool(self._apart[bodies[a], bodies[b]] and matches - {(a, b)})

    def _add_pairs(self) -> None:
        """A spare bit joins all the geoms that have the same partners to those partners."""
        source, model = self._source, self._source.model
        bodies, wanted = model.geom_bodyid, dict[int, dict[int, int]]()
        ends = np.column_stack([model.pair_geom1, model.pair_geom2])
        counts, left_out = np.bincount(ends.ravel(), minlength=model.ngeom), []
        for index, pair in enumerate(ends.tolist()):
            a, b = sorted(pair, key=lambda geom: -counts[geom])
            if not source.moves[bodies[pair]].any() or model.body_weldid[bodies[a]] == model.body_weldid[bodies[b]]:
                continue
            if self.partners(a)[b]:
                self.pairs[a, b] = index
            elif self._is_held_apart(a, b):
                left_out.append((a, b))
            else:
                wanted.setdefault(a, {})[b] = index
        used = int(np.bitwise_or.reduce(self.types | self.affinities, initial=1))
        spare, bits = [1 << bit for bit in range(BITS) if not used >> bit & 1], dict[frozenset[int], int]()
        for a, others in wanted.items():
            if (key := frozenset(others)) not in bits:
                bits[key] = spare.pop() if spare else 0
            if not bits[key]:
                left_out += [(a, b) for b in others]
                continue
            self.types[a] |= bits[key]
            for b, index in others.items():
                self.affinities[b] |= bits[key]
                self._apart[bodies[a], bodies[b]] = self._apart[bodies[b], bodies[a]] = False
                self.pairs[a, b] = index
        source.warn("these pairs do not collide", (f"{source.geoms[a]} with {source.geoms[b]}" for a, b in left_out))


def _narrowed(given: Bits) -> Bits:
    """Types and affinities in fewer bits. The last stands for all that are higher."""

    def matches(bits: Bits) -> Flags:
        one_way: Flags = (bits[0, :, None] & bits[1]) != 0
        return one_way | one_way.T

    narrow: Bits = given & (_TOP - 1) | (given >= _TOP) * _TOP
    kinds = np.unique(given, axis=1, return_index=True)[1]
    if (given > narrow).any() and (matches(given[:, kinds]) != matches(narrow[:, kinds])).any():
        raise InputError(f"the limit for contype and conaffinity is the lowest {BITS} bits")
    return narrow


def _bodies_apart(source: Source) -> Flags:
    """For each two bodies, whether they never collide. Those with no joint between them count as one."""
    model, still = source.model, ~source.moves
    groups = model.body_weldid
    apart: Flags = (groups[:, None] == groups) | (still[:, None] & still)
    if source.has("filterparent"):
        apart |= (groups[model.body_parentid[groups]][:, None] == groups) & (groups != WORLD)
    apart[np.divmod(model.exclude_signature, 1 << 16)] = True
    return apart | apart.T

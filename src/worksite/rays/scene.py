"""Keeps the scene that rays are traced in."""

from collections.abc import Callable, Sequence
from itertools import count

import numpy as np
from numpy.typing import NDArray

from worksite.collision.form_tables import Field
from worksite.collision.forms import BY_ADDRESS
from worksite.collision.tables import FIELD, Space
from worksite.geometry.box_tree import BoxTree
from worksite.geometry.vectors import Array, Vec3
from worksite.kernel import Table, compile_ahead
from worksite.rays.gathering import gather
from worksite.rays.looks import Looks
from worksite.rays.tables import BLOCK, FIXED_BODIES, LAYERS, Rays, RayScene
from worksite.rays.tracing import trace


class Tracer:
    """It only reads its space, so a run is the same whether or not anyone looks."""

    def __init__(self, space: Space, announce: Callable[[str], None]) -> None:
        compile_ahead([trace], [gather], announce)
        self.scene = RayScene(space=space)
        for number in LAYERS:
            self.scene.layers.add().set(number=number, tree=BoxTree())
        self._serials: dict[Looks, int] = {}
        self._counter = count(1)
        self._tops: dict[int, tuple[Field, Array]] = {}  # by the field's address

    def trace(self, rays: Rays, looks: Sequence[Looks]) -> None:
        self.scene.looks.resize(len(self.scene.space.colliders))
        if looks != list(self._serials):
            self._take(looks)
        if gather(self.scene):
            self._index_grounds()
        trace(self.scene, rays)

    def _take(self, looks: Sequence[Looks]) -> None:
        self._serials = {each: self._serials.get(each) or next(self._counter) for each in looks}
        scene, table = self.scene, self.scene.looks.array
        table[:] = 0
        scene.look_rods.resize(0)
        scene.look_volumes.resize(0)
        for each, serial in self._serials.items():
            for name, shapes in (("rod", each.rods), ("volume", each.volumes)):
                into = getattr(scene, f"look_{name}s")
                bodies, firsts, counts = _runs(shapes["body"])
                table[f"first_{name}"][bodies], table[f"{name}s"][bodies] = len(into) + firsts, counts
                table["serial"][bodies] = serial
                into.resize((first := len(into)) + len(shapes))
                into.write(first, shapes.tobytes())

    def _index_grounds(self) -> None:
        """The soils of a forest are one field in one place, and count once."""
        endless, grounds = self.scene.layers[FIXED_BODIES].endless.array, self.scene.grounds
        fields = endless[endless["kind"] == FIELD]
        places = zip(fields["field"].tolist(), fields["body"].tolist(), map(Vec3._make, fields["centre"]), strict=True)
        self._tops = {at: self._tops.get(at) or _with_tops(at) for at in fields["field"].tolist()}
        grounds.resize(0)
        for address, body, corner in dict.fromkeys(places):
            field, tops = self._tops[address]
            ground = grounds.add().set(field=field, corner=corner, body=body, rows=len(tops), columns=tops.shape[1])
            ground.tops = Table.of(float, tops.ravel())


def _runs(bodies: NDArray[np.int64]) -> tuple[NDArray[np.int64], NDArray[np.intp], NDArray[np.intp]]:
    """Each body, where its shapes begin, and how many they are."""
    firsts = np.flatnonzero(np.diff(bodies, prepend=-1))
    return bodies[firsts], firsts, np.diff(firsts, append=len(bodies))


def _with_tops(address: int) -> tuple[Field, Array]:
    field = BY_ADDRESS[address]
    assert isinstance(field, Field)
    tops = field.heights.array.reshape(field.rows, field.columns)
    for _ in range(2):
        tops = np.maximum.reduceat(np.maximum(tops[:-1], tops[1:]), np.arange(0, len(tops) - 1, BLOCK)).T
    return field, tops

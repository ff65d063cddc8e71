"""A rooted stem snaps when it is bent too hard, if it is undergrowth or has been partly sawn. Others only bend."""

import math

from worksite.collision.loads import normal_load
from worksite.dynamics.events import emit
from worksite.forest.tables import Woods, stem_in
from worksite.geometry.vectors import Z_AXIS, across, norm
from worksite.kernel import entry, inner
from worksite.model.tables import NONE

SNAPPED = 0  # the forest's one kind of event, about a stem
_BREAKING_STRESS = 40e6  # Pa, of green wood in bending
_SEGMENT_POWER = 5 / 3  # A thin segment of a circle has a section modulus that goes as this power of its area.


def bending_strength(diameter: float, sawn: float = 0.0) -> float:
    """N·m, with a share of the section sawn away."""
    return float(_BREAKING_STRESS * math.pi / 32 * diameter**3 * (1 - sawn) ** _SEGMENT_POWER)


@inner
def _try_stem(woods: Woods, body: int) -> None:
    number, space = stem_in(woods, body), woods.state.space
    if number != NONE and woods.stems[number].is_rooted and woods.stems[number].strength < math.inf:
        stem = woods.stems[number]
        moment = normal_load(space, body, space.bodies[body].position + Z_AXIS * stem.weak_height)[1]
        if norm(across(moment, Z_AXIS)) > stem.strength:
            emit(woods.state, woods.plugin, SNAPPED, number, 0)


@entry
def sense_bending(woods: Woods) -> None:
    space = woods.state.space
    for index in range(len(space.pairs)):
        _try_stem(woods, space.pairs[index].body_a)
        _try_stem(woods, space.pairs[index].body_b)

"""What of a `State` is saved, and the two kernels that save and restore it.

Everything is, unless it is named here. Name only what is always written before it is read. WORKING_SPACE is left as it
is, so a table there must get its length from the step too. The rest keep their lengths, and are restored as zeros.
"""

from collections.abc import Sequence

import numpy as np

from worksite.collision.tables import Volume
from worksite.dynamics.contact_records import prune_contacts
from worksite.dynamics.tables import State
from worksite.kernel import NONE, Row, Table, announce, compile_ahead, entry, inner
from worksite.kernel.lowering import WORD_BYTES
from worksite.kernel.packing import Image, Layout, Packer, columns_of, pack, unpack
from worksite.kernel.words import address_of, set_word, word_at
from worksite.model.rigid_body import move_link, place_link
from worksite.model.tables import FREE, BodyRow, Dof, LinkRow, Skeleton

_OF_STEP = "chain_nodes nodes masses couplings sides lines balls islands ranked grouped blocks"
_OF_SOLVER = "members adjacency degrees stiffness product flows"
_OF_SEARCH = "recent sides neighbours nearby facets probe ridge"
_OF_CONVEX = "feature_a feature_b clipped polytope polytope_faces horizon"
_OF_SPACE = [f"space.{name}" for name in (*_OF_SEARCH.split(), *_OF_CONVEX.split())]
WORKING_SPACE = (*_OF_STEP.split(), *_OF_SOLVER.split(), *_OF_SPACE)
_ELSEWHERE = ("actuators", "sensors", "space.bodies")  # The plugins give the hooks, and the bodies are the skeleton's.

_OF_SUBTREE = ("subtree_wrench", "subtree_load", "subtree_mass", "subtree_moment", "subtree_inertia")
DERIVED = {  # what `fill_mass_and_bias` and the step work out
    "skeleton.links": columns_of(LinkRow, ("expected_spin", "acceleration", "spin_rate", *_OF_SUBTREE)),
    "skeleton.dofs": columns_of(Dof, ("motion", "speed", "bias", "coriolis", "change", "held", "jolt")),
    "skeleton.matrices": np.ones(1, bool),
    "skeleton.factors": np.ones(1, bool),
}
PLACED = columns_of(Volume, ("stamp", "centre", "axes", "start", "span"))  # of links, by `placed`

_MOTION = tuple(np.flatnonzero(columns_of(BodyRow, ("position", "rotation", "centre", "velocity", "spin"))).tolist())


class Saver(Row):
    state: State
    layout: Layout
    bodies: Table[BodyRow]  # saved in place of the skeleton's
    expected: BodyRow


@inner
def _toggle_motion(skeleton: Skeleton, bodies: Table[BodyRow], expected: BodyRow) -> None:
    """XOR each link's pose and velocity with what its joint says. That leaves zeros, and doing it again undoes it.

    So links take no room, and yet one that is not where its joint says is restored where it was.
    """
    for place in range(len(skeleton.order)):
        link = skeleton.links[skeleton.order[place]]
        if link.joint != FREE:
            expected.own_centre = bodies[link.body].own_centre
            place_link(skeleton, link, expected)
            move_link(skeleton, link, expected)
            own, other = address_of(bodies[link.body]), address_of(expected)
            for word in _MOTION:
                at = word * WORD_BYTES
                set_word(own + at, word_at(own + at) ^ word_at(other + at))


@inner
def _copy_bodies(target: Table[BodyRow], source: Table[BodyRow]) -> None:
    target.resize(len(source))
    for index in range(len(source)):
        target[index] = source[index]


@inner
def _drop_old_contacts(state: State) -> None:
    prune_contacts(state)
    if state.space.solved:  # The next search makes these anew.
        state.space.old_pairs.resize(0)
        state.space.old_points.resize(0)
        state.space.slots.resize(0)


@entry
def prepare_bodies(saver: Saver) -> None:
    _drop_old_contacts(saver.state)
    _copy_bodies(saver.bodies, saver.state.skeleton.bodies)
    _toggle_motion(saver.state.skeleton, saver.bodies, saver.expected)


@entry
def recover_bodies(saver: Saver) -> None:
    _copy_bodies(saver.state.skeleton.bodies, saver.bodies)
    _toggle_motion(saver.state.skeleton, saver.state.skeleton.bodies, saver.expected)


@entry
def pack_state(saver: Saver, image: Image) -> None:
    prepare_bodies(saver)
    pack(saver.layout, image)


@entry
def unpack_state(saver: Saver, image: Image) -> None:
    unpack(saver.layout, image)
    recover_bodies(saver)


KERNELS = (pack, unpack, prepare_bodies, recover_bodies, pack_state, unpack_state)


class StatePacker:
    def __init__(self, state: State) -> None:
        compile_ahead(KERNELS, [], announce)
        self._saver = saver = Saver(state=state)
        left = dict.fromkeys((*WORKING_SPACE, *_ELSEWHERE))
        self.packer = Packer(state, left | {"skeleton.bodies": saver.bodies})
        saver.layout, self._changes = self.packer.layout, self.packer.layout.changes
        self._pack, self._unpack = pack_state.bound_to(saver), unpack_state.bound_to(saver)

    def image(self) -> Image:
        prepare_bodies(self._saver)
        space = self._saver.state.space
        is_link = space.bodies.array["link"][space.volumes.array["body"]] != NONE
        derived = {path: (slice(None), columns) for path, columns in DERIVED.items()}
        return self.packer.image({**derived, "space.volumes": (is_link, PLACED)})

    def pack(self, image: Image) -> bytes:
        self._pack(image.address)
        return bytes(self._changes)

    def unpack(self, image: Image, changes: bytes) -> None:
        self._changes.set_bytes(changes)
        self._unpack(image.address)

    def fill(self, contents: Sequence[bytes]) -> None:
        self.packer.fill(contents)
        recover_bodies(self._saver)

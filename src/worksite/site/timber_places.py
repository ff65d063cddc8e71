"""Where each log is, and the stacks that those at the landing make. All is read from how the logs lie."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from worksite.forest.forest import Forest
from worksite.forest.plane import distance_to_segment
from worksite.forest.tally import Logs
from worksite.machines.vehicle import Vehicle
from worksite.site.landing import Landing

FOREST, BUNK, LANDING = range(3)
PLACES = ("forest", "bunk", "landing")

_STACKED = 1.0  # m from a log's middle to another's axis, up to which they are of one stack


class Whereabouts(NamedTuple):
    logs: Logs
    places: NDArray[np.intp]  # FOREST, BUNK or LANDING. A log in a grapple still counts as in the forest, or the bunk.
    held: NDArray[np.bool_]  # in a grapple
    carriers: NDArray[np.intp]  # the number of the machine in whose bunk each is, or −1


class Stack(NamedTuple):
    kind: int  # the assortment of which it has most
    members: NDArray[np.intp]  # indices of its logs
    is_own: bool  # No other stack has more of that assortment.
    unevenness: float  # m: the standard deviation of its logs' ends, on its more even side


def whereabouts(forest: Forest, machines: Iterable[Vehicle], landing: Landing | None) -> Whereabouts:
    """A log is at the landing if it lies within that, and has been in a grapple."""
    logs = forest.tally.logs()
    held, carriers = np.zeros(len(logs.numbers), bool), np.full(len(logs.numbers), -1, np.intp)
    for machine in (machine for machine in machines if machine.spec.is_forwarder):
        carriers[np.isin(logs.numbers, machine.bunk.load())] = machine.number
        held |= np.isin(logs.numbers, machine.grapple.held)
    places = np.where(carriers >= 0, BUNK, FOREST)
    if landing:
        was_lifted = forest.woods.stems.array["was_lifted"][logs.numbers] != 0
        places[(carriers < 0) & ~held & was_lifted & landing.contains(logs.places)] = LANDING
    return Whereabouts(logs, places, held, carriers)


def stacks_of(found: Whereabouts) -> list[Stack]:
    """A stack is all the logs at the landing that lie together."""
    logs, groups = found.logs, _groups(found.logs, np.flatnonzero(found.places == LANDING))
    volumes = [np.bincount(logs.kinds[members], logs.volumes[members]) for members in groups]
    kinds, most = [int(each.argmax()) for each in volumes], [float(each.max()) for each in volumes]
    own = {kind: number for _, number, kind in sorted(zip(most, range(len(kinds)), kinds, strict=True))}
    return [
        Stack(kind, members, own[kind] == number, unevenness(logs.only(members)))
        for number, (kind, members) in enumerate(zip(kinds, groups, strict=True))
    ]


def missorted(found: Whereabouts, stacks: Iterable[Stack]) -> NDArray[np.bool_]:
    """The logs at the landing that are not in their product's own stack."""
    wrong: NDArray[np.bool_] = found.places == LANDING
    for stack in (stack for stack in stacks if stack.is_own):
        wrong[stack.members] = found.logs.kinds[stack.members] != stack.kind
    return wrong


def _groups(logs: Logs, members: NDArray[np.intp]) -> list[NDArray[np.intp]]:
    from scipy.sparse import coo_array  # Slow to import.
    from scipy.sparse.csgraph import connected_components
    from scipy.spatial import KDTree

    if not len(members):
        return []
    own = logs.only(members)
    places, halves = own.places, own.headings * own.lengths / 2
    a, b = KDTree(own.middles[:, :2]).query_pairs(own.lengths.max() / 2 + _STACKED, output_type="ndarray").T
    apart = [distance_to_segment(places[p], places[q] - halves[q], places[q] + halves[q]) for p, q in ((a, b), (b, a))]
    near = np.minimum(*apart) < _STACKED
    links = coo_array((np.ones(near.sum()), (a[near], b[near])), shape=(len(members), len(members)))
    count, labels = connected_components(links, directed=False)
    return [members[labels == label] for label in range(count)]


def unevenness(logs: Logs) -> float:
    """Along the stack's mean direction. A log that lies askew ends short of the others, so it counts too."""
    way = np.exp(0.5j * np.angle((logs.headings**2).sum()))
    middles, halves = (logs.places / way).real, np.abs((logs.headings / way).real) * logs.lengths / 2
    return float(min(np.std(middles - halves), np.std(middles + halves)))

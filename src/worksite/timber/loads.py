"""Loads as a forwarder reports them."""

from typing import NamedTuple


class PartialLoad(NamedTuple):
    """What went from one load to one stack. A figure that the machine does not give is 0."""

    delivery: str  # the stack's name
    species: str  # the name of its products' group, or "" for wood that has none
    product: str
    logs: int
    m3sob: float
    m3sub: float
    mass: float  # kg


class ForwardedLoad(NamedTuple):
    distance: float  # m driven since the last unloading
    parts: tuple[PartialLoad, ...]
    unloaded_at: float = 0.0  # s after the run began

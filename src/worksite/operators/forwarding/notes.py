"""What the forwarder's operator keeps in mind, beyond the task in hand."""

import copy
from collections import Counter
from dataclasses import dataclass, field

from worksite.operators.forwarding.passes import Pass

MOST_VISITS = 6  # to one log


@dataclass
class Notes:
    loads: int = 0  # that it has unloaded
    product: int | None = None  # the assortment that it is loading
    road: Pass | None = None
    is_unloading: bool = False
    shakes: int = 0  # drives that were made to be rid of a caught log
    ended: str | None = None
    tries: Counter[int] = field(default_factory=Counter)  # by stem: with the grapple,
    visits: Counter[int] = field(default_factory=Counter)  # stops that were made for it,
    left: dict[int, str] = field(default_factory=dict)  # and why it was given up
    retried: set[int] = field(default_factory=set)  # the stems that it has come back to after that
    bad_ground: list[complex] = field(default_factory=list)  # where the wheels have stalled

    def copy(self) -> "Notes":
        counts = {name: copy.copy(getattr(self, name)) for name in ("tries", "visits", "left", "retried", "bad_ground")}
        return Notes(**vars(self) | counts)

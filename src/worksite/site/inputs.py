"""What reaches a site from its seats, as JSON. Given to a site with the same origin, it repeats the run bit for bit."""

from collections.abc import Iterator, Sequence

from worksite.machines.part import Controls
from worksite.recording.frames import Json
from worksite.site.seat import DRIVERS, PERSON, BareSeat


class InputWatch:
    def __init__(self) -> None:
        self.seen: dict[int, tuple[Controls, tuple[str, bool]]] = {}  # by machine

    def has_news(self, seats: Sequence[BareSeat]) -> bool:
        return any(self.seen.get(number) != _showing(seat) for number, seat in enumerate(seats))

    def news(self, seats: Sequence[BareSeat]) -> Iterator[Json]:
        """Whatever has changed since the last call, once the drivers that are due have been asked."""
        for number, seat in enumerate(seats):
            seat.update()
            controls, driver = self.seen.get(number) or (seat.machine.neutral, (PERSON, False))
            _, now = self.seen[number] = _showing(seat)
            if now != driver:
                yield {"seat": number, "driver": now[0], "ended": now[1]}
            if seat.controls is not controls:
                changed = {name: value for name, value in seat.controls.items() if value != controls[name]}
                yield {"seat": number, "controls": changed}


def _showing(seat: BareSeat) -> tuple[Controls, tuple[str, bool]]:
    return seat.controls, (seat.driver_kind, seat.row.has_ended)


def apply_input(seats: Sequence[BareSeat], given: Json) -> None:
    """Nothing comes of one that the seat has had already. Raises ValueError, LookupError or TypeError."""
    seat = seats[given["seat"]]
    if "controls" in given:
        seat.apply(given["controls"])
    else:
        if given["driver"] != seat.driver_kind:
            seat.hand_to(None, DRIVERS[DRIVERS.index(given["driver"])])
        seat.row.has_ended = given["ended"] is True

"""What has been marked out on a site. Places are x + iy, in the site's local coordinates."""

from dataclasses import dataclass

from worksite.recording.frames import Json


@dataclass(frozen=True)
class Layout:
    roads: tuple[tuple[complex, complex], ...] = ()  # two points of each straight strip road, in the order of driving
    start: tuple[complex, complex] | None = None  # the machine's place and direction
    gates: tuple[complex, ...] = ()  # to drive through, in order
    gate_radius: float = 1.0  # m
    targets: tuple[tuple[complex, float], ...] = ()  # for the head, in order: a place, and m over the ground
    target_radius: float = 0.5  # m
    felling_direction: complex | None = None

    def to_json(self) -> Json:
        """Only what the physics starts from."""
        lines = {"roads": self.roads, "start": [self.start] if self.start else []}
        return {name: [[a.real, a.imag, b.real, b.imag] for a, b in pairs] for name, pairs in lines.items()}

    @classmethod
    def from_json(cls, given: Json) -> "Layout":
        roads, start = ([(complex(*row[:2]), complex(*row[2:])) for row in given[name]] for name in ("roads", "start"))
        return cls(tuple(roads), start[0] if start else None)

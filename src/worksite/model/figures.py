"""What there is to see, for the layers that show, draw or touch a world and know nothing of its physics."""

from dataclasses import dataclass

from worksite.model.parts import Part


@dataclass(frozen=True)
class Figure:
    """One rigid body or link."""

    name: str
    body: int  # its row in the table of bodies, which has its pose; a removed body's row is used again
    parts: tuple[Part, ...]  # in its frame
    static: bool = False

"""Everything that a driver can do, whether a person or a program."""

from typing import NamedTuple

LEVERS = ("drive", "steer", "slew", "lift", "reach", "telescope", "rotator", "feed")  # The levelling works itself.


class Controls(NamedTuple):
    """Levers run from −1 to 1 and ask for a speed. Positive is forward, left, up and out."""

    drive: float = 0.0  # At 0 the brakes go on once the machine has stopped.
    steer: float = 0.0
    brake: bool = False

    tip_mode: bool = True  # `lift` and `reach` move the boom tip in straight lines, rather than one boom each.
    slew: float = 0.0
    lift: float = 0.0  # in joint mode, the main boom
    reach: float = 0.0  # in joint mode, the outer boom
    telescope: float = 0.0  # in joint mode only
    level: float = 0.0  # tilts the crane's base forward
    rotator: float = 0.0

    grip: bool = False  # jaws shut
    tilt_down: bool = False
    feed: float = 0.0
    length: float = 0.0  # m: if not 0, feeding forward slows and stops with this much stem past the saw
    saw: bool = False  # It cuts for as long as this is held, and once for each press.

    @property
    def is_working(self) -> bool:
        """A lever or the saw is in use."""
        return bool(self.saw or any(getattr(self, lever) for lever in LEVERS))

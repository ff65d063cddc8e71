"""What the servo loop needs of a device."""

from collections.abc import Sequence

GRAB, CLUTCH = 1, 2  # bits of the buttons
TICK = 0.001  # s between two readings


class Device:
    """Subclass this for a device of your own. It is made, without arguments, in the servo loop's process.

    Positions are in metres from the middle of its workspace, with x to the right, y away from the user and z up.
    """

    name = "device"
    max_force = 3.0  # N
    max_stiffness = 1000.0  # N/m at which it is still stable
    workspace = 0.05  # m from the middle to the edge
    centring = False  # It springs back to the middle, as a joystick does, and so commands a speed.

    def read(self) -> Sequence[float] | None:
        """x, y and z, and optionally the buttons: 1 grabs and 2 is the clutch. None if nothing new has come.

        It must not wait: if it does, another thread writes a zero force. Raise an exception if the device has gone.
        """
        raise NotImplementedError

    def write(self, force: Sequence[float]) -> None:
        """In newtons, once after each `read`."""
        raise NotImplementedError

    def rumble(self, strength: float) -> None:
        """From 0 to 1, for a device that can."""

    def close(self) -> None:
        """The force has been set to zero."""

"""What a page may send, and how fast."""

import time
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

MAX_RATE = 500  # messages a second, on average
MAX_BURST = 2000
MAX_OVERLAYS = 16  # that one page shows
BAD_MESSAGE, FULL = 1008, 1013  # close codes
MALFORMED = "a message was malformed, or they came too fast"
_LONGEST_NAME = 40  # characters


class _Message(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)


class Seen(_Message):
    """One more frame has arrived."""

    type: Literal["seen"]


class Input(_Message):
    """For the simulation, which checks it."""

    type: Literal["input"]
    data: dict[str, Any]


class Command(_Message):
    type: Literal["command"]
    name: Literal["sit", "pause", "play", "restart", "finish", "edit"]


class Overlays(_Message):
    type: Literal["overlays"]
    names: Annotated[list[Annotated[str, Field(max_length=_LONGEST_NAME)]], Field(max_length=MAX_OVERLAYS)]


Message = Seen | Input | Command | Overlays
MESSAGE: TypeAdapter[Message] = TypeAdapter(Annotated[Message, Field(discriminator="type")])


class Allowance:
    """A token bucket."""

    def __init__(self, rate: float = MAX_RATE, burst: float = MAX_BURST) -> None:
        self._rate, self._burst, self._left, self._at = rate, burst, burst, time.monotonic()

    def spend(self) -> None:
        now = time.monotonic()
        self._left, self._at = min(self._left + (now - self._at) * self._rate, self._burst) - 1, now
        if self._left < 0:
            raise ValueError("too many messages")

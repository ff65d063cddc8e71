"""Does chores one at a time, so that they take at most one core from the sites."""

import asyncio
from collections.abc import Awaitable, Callable

from worksite.classroom import chores
from worksite.classroom.channel import Child

_Chore = tuple[object, ...]


class ChoreQueue:
    def __init__(self, say: Callable[[str], None], on_done: Callable[[], Awaitable[None]]) -> None:
        self._say, self._on_done = say, on_done
        self._waiting: asyncio.Queue[_Chore] = asyncio.Queue()
        self._asked: set[_Chore] = set()
        self._child: Child | None = None

    def add(self, chore: Callable[..., None], *arguments: object) -> None:
        """Each is tried once."""
        if (asked := (chore, *arguments)) not in self._asked:
            self._asked.add(asked)
            self._waiting.put_nowait(asked)

    async def work(self) -> None:
        """Until it is cancelled."""
        while True:
            chore = await self._waiting.get()
            try:
                self._child = Child(chores.do, *chore)
                async for line in self._child.messages():
                    self._say(line)
            except OSError as error:
                self._say(f"No process could be started: {error}.")
            await self._on_done()

    def stop(self) -> None:
        if self._child:
            self._child.kill()

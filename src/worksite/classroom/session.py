"""A site from the server's side: waiting for seats, starting, running in its process, and saving."""

import asyncio
import itertools
import secrets
from collections.abc import Callable
from datetime import datetime
from pathlib import Path

from worksite.classroom import orders
from worksite.classroom.channel import Child
from worksite.classroom.chores import run_site
from worksite.classroom.course import Listing

WAITING, STARTING, RUNNING, SAVING = "waiting", "starting", "running", "saving"
Outbox = asyncio.Queue[orders.Show | orders.Drop]

_ID_BYTES = 4
_PATIENCE = 60.0  # s in which a site that is told to finish must begin to save
_GOING_AWAY = 1001  # a close code


class Session:
    def __init__(self, order: orders.Order, listing: Listing | None) -> None:
        """A shared site has no `listing`."""
        self.id, self.order, self.listing, self.phase = secrets.token_hex(_ID_BYTES), order, listing, WAITING
        self.names = [name for name in order.crew if name]
        self.folder = Path()  # of its run, once it has started
        self.progress: orders.Progress | None = None
        self.restarts = False
        self._child: Child | None = None
        self._held: str | None = None
        self._pages: dict[int, Outbox] = {}
        self._numbers = itertools.count()

    def seat_of(self, name: str) -> int:
        return self.order.crew.index(name)

    def start(self, runs: Path) -> None:
        """Raises OSError. The folder's name holds nothing that a trainee has typed."""
        work = self.listing.name if self.listing else "shared"
        self.folder = runs / f"{datetime.now():%Y%m%d-%H%M%S}-{work}-{self.id}"
        self._child, self.phase = Child(run_site, self.order, self.folder), STARTING
        self.tell(orders.Hold(self._held))

    async def attend(self, on_change: Callable[[], None]) -> orders.Closed | None:
        """Until its process has ended. None if that died."""
        assert self._child is not None
        closed = None
        async for message in self._child.messages():
            match message:
                case orders.Show(page) | orders.Drop(page):
                    if page in self._pages:
                        self._pages[page].put_nowait(message)
                case orders.Progress():
                    before, self.progress, self.phase = self.progress, message, RUNNING
                    if not before or before.finished != message.finished:
                        on_change()
                case orders.Saving(restarts):
                    self.phase, self.restarts = SAVING, restarts
                    on_change()
                case orders.Closed():
                    closed = message
        self.phase = SAVING
        for page, outbox in self._pages.items():
            outbox.put_nowait(orders.Drop(page, _GOING_AWAY, "the site has closed"))
        return closed

    def join(self, seat: int, may_drive: bool) -> tuple[int, Outbox]:
        self._pages[page := next(self._numbers)] = outbox = Outbox()
        self.tell(orders.Join(page, seat, may_drive))
        return page, outbox

    def relay(self, page: int, text: str) -> None:
        if self._child and self._child.is_listening and self.phase == RUNNING:
            self._child.send(orders.Say(page, text))

    def leave(self, page: int) -> None:
        del self._pages[page]
        self.tell(orders.Leave(page))

    def hold(self, why: str | None) -> None:
        if why != self._held:
            self._held = why
            self.tell(orders.Hold(why))

    def finish(self, ended: str) -> None:
        self.tell(orders.Finish(ended))
        asyncio.get_running_loop().call_later(_PATIENCE, self._kill_if_hung)

    def tell(self, message: object) -> None:
        if self._child:
            self._child.send(message)

    def _kill_if_hung(self) -> None:
        if self._child and self.phase != SAVING:
            self._child.kill()

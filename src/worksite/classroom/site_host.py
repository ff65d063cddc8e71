"""A running site, in a process of its own. It has one thread, which takes the server's messages between ticks."""

import shutil
import time
from pathlib import Path

from worksite.classroom import orders
from worksite.classroom.channel import Parent, give_way
from worksite.classroom.demonstrations import read_demonstration
from worksite.classroom.limits import MAX_ABSENCE
from worksite.classroom.site_job import job_for
from worksite.errors import WorksiteError
from worksite.forest.layout import MAX_WORKERS
from worksite.outputs.run_files import Label, write_run
from worksite.outputs.run_folder import RunFolder
from worksite.recording.frames import Json
from worksite.training.exercise import WORK_LEFT, judge
from worksite.viewer.audience import MAX_CLIENTS, Audience, Client
from worksite.viewer.messages import BAD_MESSAGE, FULL, MALFORMED

_PROGRESS_TIME = 0.5  # s
_LINGERING = 3.0  # s for which the cab shows a verdict or an accident, before the run ends by itself
_STILL_OPEN = (*WORK_LEFT, "volume_m3")  # scores that miss their marks until the work is done
_REPORTED = ("clock", "exercise", "production", "bunk", "operator", "person", "load", "margin", "ended", "grapple")


def host_site(parent: Parent, order: orders.Order, folder: Path) -> None:
    """The run is saved whatever ends it, the server's death too."""
    complaints: list[str] = []
    try:
        with RunFolder(folder, False, complaints.append) as destination:
            is_kept = _Host(parent, order).work(destination)
    except WorksiteError as error:
        parent.send(orders.Closed(False, str(error)))
        return
    if not is_kept:
        shutil.rmtree(folder, ignore_errors=True)
    parent.send(orders.Closed(is_kept, " ".join(complaints) or None))


class _Host:
    def __init__(self, parent: Parent, order: orders.Order) -> None:
        self._parent, self._order, self._job = parent, order, job_for(order)
        self._seats, self._simulation = self._job.site.seats, self._job.simulation
        self._audience = Audience(("finish",) if order.shared else ("pause", "restart", "finish"), self._publish)
        self._audience.on_request = self._on_request
        self._pages: dict[int, Client] = {}
        self._finished: frozenset[int] = frozenset()
        self._ended: str | None = None
        self._restarts = self._has_begun = False
        self._driven_at, self._reported_at = time.monotonic(), 0.0
        self._done_at: float | None = None

    def work(self, destination: RunFolder) -> bool:
        """Returns whether there was anything to keep."""
        job, order = self._job, self._order
        trainee, crew = (None, order.crew) if order.shared else (order.crew[0], ())
        label = Label(job.work.title, trainee, "Several drivers", job.site.started, crew, order.marks)
        job.record(destination.open(), label)
        self._loop = self._audience.show(job.ticker, await_driver=True, seats=self._simulation.cabs)
        self._loop.listen, began = self._listen, time.perf_counter()
        self._loop.keep_time(self._is_over)
        self._parent.send(orders.Saving(self._restarts))
        give_way()
        result = job.close(job.shift.failure or self._ended or "finished", time.perf_counter() - began)
        if is_kept := self._is_touched or bool(job.shift.failure):
            theirs = order.demonstration and read_demonstration(order.demonstration)
            scores = theirs.scores if theirs else None
            destination.write(lambda to: write_run(to, job.site.tract, result, job.work.named, label, scores))
        return is_kept

    @property
    def _is_touched(self) -> bool:
        return any(self._seats[number].row.has_begun for number in self._simulation.cabs)

    @property
    def _is_done(self) -> bool:
        if self._job.shift.failure:
            return True
        if assessment := self._seats[0].assessment:
            return bool(assessment.final)
        return all(seat.own_scorer.is_done for seat in self._seats)

    def _is_over(self) -> bool:
        if (now := time.monotonic()) - self._reported_at > _PROGRESS_TIME:
            self._reported_at = now
            self._look(now)
        return self._ended is not None

    def _look(self, now: float) -> None:
        statuses = [{key: each[key] for key in _REPORTED if key in each} for each in self._simulation.statuses]
        for seat in self._simulation.cabs:
            statuses[seat] |= self._standing(seat)
        site = self._job.site
        takes_workers = not site.workers or site.workers.count < MAX_WORKERS
        self._parent.send(orders.Progress(site.world.time, self._loop.paused, statuses, self._finished, takes_workers))
        if self._job.autosave:
            self._job.autosave.look()
        if not self._has_begun and self._is_touched:
            self._has_begun = True
            self._simulation.stage.announce({"kind": "begun"})
        self._driven_at = now if self._audience.drivers else self._driven_at
        self._done_at = self._done_at or (now if self._is_done else None)
        if self._done_at and (now - self._done_at > _LINGERING or self._parent.is_closed):
            self._ended = "finished"
        elif self._parent.is_closed or now - self._driven_at > MAX_ABSENCE:
            self._ended = self._ended or "interrupted"

    def _standing(self, seat: int) -> Json:
        """Its marks, as this process has read them, and on a shared site how it stands against them."""
        assessment, shared = self._seats[seat].assessment, dict(enumerate(self._order.marks)).get(seat, ())
        marks = assessment.exercise.marks if assessment else shared
        standing: Json = {"marks": [(*mark.words, mark.score in _STILL_OPEN) for mark in marks]}
        if shared:
            rows = judge("", "", shared, self._seats[seat].scores, None).rows()
            standing["exercise"] = {"scores": rows, "passed": None}
        return standing

    def _listen(self) -> None:
        for message in self._parent.receive():
            match message:
                case orders.Say(page, text) if page in self._pages:
                    self._hear(page, text)
                case orders.Join(page, seat, may_drive):
                    self._join(page, Client("trainee" if may_drive else "", may_drive, seat))
                case orders.Leave(page):
                    self._leave(page)
                case orders.Hold(why):
                    self._audience.hold(why)
                case orders.SendWorker(seat):
                    self._simulation.send_worker(seat)
                case orders.Finish(ended):
                    self._ended = "finished" if self._is_done else ended

    def _hear(self, page: int, text: str) -> None:
        """A driver who has finished must join again, which starts their clock."""
        if (client := self._pages[page]).may_drive and client.seat in self._finished:
            return
        try:
            self._audience.hear(client, text)
        except ValueError:
            self._parent.send(orders.Drop(page, BAD_MESSAGE, MALFORMED))
            self._leave(page)

    def _join(self, page: int, client: Client) -> None:
        if not self._audience.join(client):
            self._parent.send(orders.Drop(page, FULL, f"{MAX_CLIENTS} pages are connected already"))
            return
        self._pages[page] = client
        if client.may_drive:
            self._set_finished(client.seat, False)

    def _leave(self, page: int) -> None:
        if client := self._pages.pop(page, None):
            self._audience.leave(client)
            if not self._audience.drivers:
                self._audience.await_driver()

    def _on_request(self, seat: int, name: str) -> None:
        self._restarts = name == "restart"
        if self._finished | {seat} == self._simulation.cabs.keys():
            self._ended = "finished"
        else:
            self._set_finished(seat, True)

    def _set_finished(self, seat: int, is_finished: bool) -> None:
        """Its clock stands meanwhile."""
        if is_finished != (seat in self._finished):
            self._finished ^= {seat}
            self._simulation.cabs[seat].release()
            self._seats[seat].row.has_ended, self._reported_at = is_finished, 0.0

    def _publish(self) -> None:
        for page, client in self._pages.items():
            if messages := list(self._audience.news(client)):
                self._parent.send(orders.Show(page, messages))

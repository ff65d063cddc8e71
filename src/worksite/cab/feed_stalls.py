"""Notices that the rollers have stalled on the way to a length, and knows when enough of a run-up has been taken."""

from worksite.machines.harvester_head.head import HarvesterHead

_PROGRESS, _PATIENCE = 0.03, 1.5  # m that it must feed, within so many s
_RUN_UP, _LONGEST_BACKING = 0.6, 3.0  # m and s
_TRIES = 3


class FeedStalls:
    def __init__(self, head: HarvesterHead) -> None:
        self._head, self._cuts, self._count = head, -1, 0
        self._fed, self._since, self._is_backing = 0.0, 0.0, False  # m and s, when it last got on or stalled

    def advise(self, is_feeding: bool, now: float) -> str | None:
        fed = self._head.row.fed_length
        if self._head.row.cuts != self._cuts:
            self._cuts, self._count, self._is_backing, self._since = self._head.row.cuts, 0, False, now
        if self._is_backing:
            self._is_backing = fed > max(self._fed - _RUN_UP, 0.0) and now < self._since + _LONGEST_BACKING
        elif self._count <= _TRIES and is_feeding and abs(fed - self._fed) < _PROGRESS:
            if now > self._since + _PATIENCE:
                self._count, self._since = self._count + 1, now
                self._is_backing = self._count <= _TRIES
        else:
            self._fed, self._since = fed, now
        return "feed_back" if self._is_backing else "cut_short" if self._count > _TRIES else None

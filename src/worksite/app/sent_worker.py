"""A worker on foot who is sent into a machine's danger zone while the work goes on."""

import cmath
import math

from worksite.app.seat import Seat
from worksite.app.site import Site
from worksite.forest.layout import MAX_WORKERS, Walk
from worksite.forest.plane import facing, flat
from worksite.scoring.danger import DangerWatch

_OUTSIDE = 3.0  # m beyond the zone, where the walk begins and ends
_CLEAR = 4.0  # m beyond the crane's reach, where it turns
_ASIDE = math.radians(40)  # from straight ahead: in sight of the cab, and off its road
_PAUSE, _SPEED = 8.0, 1.4  # s, m/s


def send_worker(site: Site, seat: Seat) -> None:
    """They walk up to the machine, stand a while, and go back. Nothing comes of it once the site has had its limit."""
    workers, machine = site.workers or site.bring_workers(), seat.machine
    if workers.count >= MAX_WORKERS:
        return
    site.workers, zone, crane = workers, workers.zone_of(machine), flat(machine.pillar.position)
    way = facing(machine.front) * cmath.rect(1, _ASIDE * (-1) ** workers.count)
    outside = crane + way * (zone + _OUTSIDE)
    inside = crane + way * min(machine.dimensions.full_reach + _CLEAR, zone / 2)
    workers.send(Walk((outside, inside, outside), pause=_PAUSE, speed=_SPEED))
    for each in site.seats:
        scorer = each.own_scorer
        if scorer.danger is None:
            scorer.danger = DangerWatch(workers, each, site.engine.dt)
            site.engine.plug_in(scorer.danger)
        scorer.danger.period = workers.period

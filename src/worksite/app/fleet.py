"""Which machines a run has, and what becomes of those that an earlier run left on its site."""

from collections.abc import Callable

from worksite.app.harvest_inputs import BOTH, FORWARDER, Work
from worksite.app.setting_out import come_to_rest
from worksite.app.site import Site
from worksite.errors import InputError
from worksite.site.stored.document import reading, work_of
from worksite.site.stored.machines import holds_wood, is_forwarder


def site_for(work: Work, machines: int | None, announce: Callable[[str], None], forwarders: int | None = None) -> Site:
    """With `machines` of the kind that leads the work, in the first seats. Without, one, or as many as it had.

    Where both kinds work, it has at least one forwarder, or `forwarders`.
    """
    work.check_machine()
    work, wrecks = _without_harvesters(work, announce).with_wrecks_taken_off()
    site = Site.of(work, announce)
    for source in wrecks:
        site.add_vehicle(source)
    leading = [seat for seat in site.seats if seat.is_forwarder == work.is_forwarding]
    if machines is not None and machines < len(leading):
        raise InputError(f"{work.stored_in} has {len(leading)} machines, so --machines cannot be fewer.")
    if leading and work.machine and work.stored_in:
        raise InputError(f"--machine does not go with {work.stored_in}, whose own {leading[0].name} carries on.")
    while len(leading) < (machines or 1):
        leading.append(site.add_vehicle(leading[0].source) if leading else site.add())
    while work.task == BOTH and sum(seat.is_forwarder for seat in site.seats) < (forwarders or 1):
        site.add(FORWARDER)
    if site.seats[: len(leading)] == leading:
        return site
    done = work_of(site)
    done["machines"].sort(key=is_forwarder)
    return Site.of(work._replace(origin=work.origin._replace(work=done)), announce)


def _without_harvesters(work: Work, announce: Callable[[str], None]) -> Work:
    """They leave before a shift of forwarding. Whatever their heads held is let go, and has come to rest."""
    if not work.is_forwarding or (done := work.origin.work) is None:
        return work
    with reading(work.stored_name):
        staying = [machine for machine in done["machines"] if is_forwarder(machine)]
        is_falling = any(map(holds_wood, done["machines"]))
    work = work._replace(origin=work.origin._replace(work=done | {"machines": staying}))
    if not is_falling:
        return work
    come_to_rest(site := Site.of(work, announce))
    return work._replace(origin=work.origin._replace(work=work_of(site)))

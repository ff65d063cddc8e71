"""The kernel that follows the other parts': it gives what they have asked for, as far as pumps and engine can."""

from worksite.kernel import NONE, entry, inner
from worksite.machines.hydraulics.diesel import run_diesel, spare_power
from worksite.machines.hydraulics.drives import open_valve, pass_oil, pose_cylinder
from worksite.machines.hydraulics.tables import HydraulicsRow, Pump

_BLEED_TIME = 0.15  # s in which the load-sensing line falls to a lighter load. It follows a heavier one at once.
_IN_USE = 0.03  # of a pump's flow, which keeps the engine from idling
_TRAVELS_SHARE = 0.5  # of the engine, that the wheels may always have


@inner
def _set_delivery(pump: Pump, flow: float) -> float:
    """Returns the W that this takes."""
    pump.delivery, pump.outlet = flow, pump.sensed + pump.margin + pump.line_loss * (flow / pump.flow) ** 2
    return pump.delivery * pump.outlet / pump.efficiency


@inner
def _share_out(oil: HydraulicsRow) -> float:
    """Each pump's flow goes to its functions in proportion, and so does the engine's power. Returns the W taken."""
    dt, spare, wanted, taken = oil.state.dt, spare_power(oil.diesel), 0.0, 0.0
    for index in range(len(oil.pumps)):
        pump = oil.pumps[index]
        pump.sensed = max(pump.highest_load, pump.sensed * _BLEED_TIME / (_BLEED_TIME + dt))
        wanted += _set_delivery(pump, min(pump.asked, pump.flow * oil.diesel.revs / oil.diesel.speed))
    travel = min(oil.travel / oil.travel_efficiency, spare)
    afforded = (spare - travel) / wanted if wanted > spare - travel else 1.0
    for index in range(len(oil.pumps)):
        pump = oil.pumps[index]
        taken += _set_delivery(pump, pump.delivery * afforded)
        pump.share = pump.delivery / pump.asked if pump.asked > 0.0 else 1.0
    oil.travel_allowance = max(spare - wanted, _TRAVELS_SHARE * spare) * oil.travel_efficiency
    return taken + travel


@entry
def actuate_hydraulics(oil: HydraulicsRow) -> None:
    links = oil.state.skeleton.links
    for index in range(len(oil.drives)):
        drive = oil.drives[index]
        if drive.first_sample != NONE:
            pose_cylinder(oil, drive, links[drive.link])
        open_valve(oil, drive, links[drive.link])
    power, is_needed = _share_out(oil), oil.is_travelling
    for index in range(len(oil.drives)):
        pass_oil(oil, oil.drives[index], links[oil.drives[index].link])
    for index in range(len(oil.pumps)):
        pump = oil.pumps[index]
        is_needed |= pump.asked > _IN_USE * pump.flow
        pump.asked = pump.highest_load = 0.0
    run_diesel(oil.diesel, power, is_needed, oil.state.dt)

"""A hydraulic drive is its joint's one implicit row.

Its speed comes from the valve's flow, its force limits from the relief pressure, and its stiffness from the oil on both
sides of the piston. All three pass through the cylinder's lever, which changes with the pose.
"""

from worksite.geometry.vectors import clamp
from worksite.kernel import NONE, Table, inner
from worksite.machines.hydraulics.supply import ask_pump
from worksite.machines.hydraulics.tables import SAMPLES, Drive, HydraulicsRow
from worksite.model.tables import LinkRow

_SHUT = 1e-4  # of a valve's flow


@inner
def _sampled(samples: Table[float], drive: Drive, link: LinkRow) -> float:
    place = clamp((link.q - link.lower) / (link.upper - link.lower), 0.0, 1.0) * (SAMPLES - 1)
    before = min(int(place), SAMPLES - 2)
    low, high = samples[drive.first_sample + before], samples[drive.first_sample + before + 1]
    return low + (high - low) * (place - before)


@inner
def _column_stiffness(oil: HydraulicsRow, drive: Drive, area: float, length: float) -> float:
    """N/m of the oil on one side, with its hose."""
    return area * area / (area * length / oil.oil_modulus + drive.hose_compliance)


@inner
def _area(drive: Drive, way: float) -> float:
    """m² on which oil presses, to turn the joint one way."""
    return drive.piston_area if way * drive.lever > 0.0 else drive.ring_area


@inner
def pose_cylinder(oil: HydraulicsRow, drive: Drive, link: LinkRow) -> None:
    lever, out = _sampled(oil.levers, drive, link), _sampled(oil.extensions, drive, link)
    along = _column_stiffness(oil, drive, drive.piston_area, out)
    stiffness = (along + _column_stiffness(oil, drive, drive.ring_area, drive.stroke - out)) * lever * lever
    if drive.lever != 0.0:  # The pressure stays what it was.
        link.stretch *= link.stiffness / stiffness * lever / drive.lever
    link.stiffness, drive.lever, relief = stiffness, lever, oil.pumps[drive.pump].pressure
    link.push = min(drive.effort, relief * _area(drive, 1.0) * abs(lever))
    link.pull = min(drive.effort, relief * _area(drive, -1.0) * abs(lever))


@inner
def _full_speed(drive: Drive) -> float:
    """With its valve wide open. The rod's side is given less oil, so that it is the same both ways."""
    if drive.first_sample == NONE:
        return drive.top_speed
    return min(drive.top_speed, drive.flow / (drive.piston_area * abs(drive.lever)))


@inner
def open_valve(oil: HydraulicsRow, drive: Drive, link: LinkRow) -> None:
    """Follow the speed that the joint's part has asked for, and ask the pump. One with a target meters its own oil."""
    pump, full, dt = oil.pumps[drive.pump], _full_speed(drive), oil.state.dt
    if link.seeks_target:
        drive.spool = clamp(link.commanded / (full * max(pump.share, _SHUT)), -1.0, 1.0)
    else:
        wanted = clamp(link.speed / full, -1.0, 1.0)
        drive.spool += (wanted - drive.spool) * dt / (dt + oil.spools.lag)
        drive.spool = wanted if abs(wanted - drive.spool) < _SHUT else drive.spool
    way, place = 1.0 if drive.spool > 0.0 else -1.0, link.q - link.stretch
    room = max(link.upper - place if way > 0.0 else place - link.lower, 0.0)
    displacement = drive.effort / pump.pressure if drive.first_sample == NONE else _area(drive, way) * abs(drive.lever)
    ask_pump(pump, min(abs(drive.spool) * full, room / dt) * displacement, way * link.effort / displacement)


@inner
def pass_oil(oil: HydraulicsRow, drive: Drive, link: LinkRow) -> None:
    full, share = _full_speed(drive), oil.pumps[drive.pump].share
    link.speed, link.top_speed = drive.spool * full * share, full * share if link.seeks_target else full

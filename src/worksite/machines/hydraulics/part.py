"""The hydraulics as a part of a vehicle. Every joint that has a speed and an effort is moved by its oil."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

from worksite.kernel import NONE, Hook, copy_of, put_back
from worksite.machines.hydraulics.cylinders import stroke_of
from worksite.machines.hydraulics.schema import CylinderTable, HydraulicsTable
from worksite.machines.hydraulics.step import actuate_hydraulics
from worksite.machines.hydraulics.tables import Drive, HydraulicsRow
from worksite.machines.part import Mount, VehiclePart
from worksite.machines.roles import Roles
from worksite.model.links import Joint
from worksite.model.toml_tables import LARGEST, choices

_CONSTANT = {"state", "extensions", "levers"}


def _driven(roles: Roles, wheels: Iterable[str]) -> dict[str, Joint]:
    joints = (link.joint for link in roles.links.values() if not (link.joint.kinematic or link.joint.mimic))
    powered = (joint for joint in joints if 0 < joint.effort < math.inf and joint.speed < math.inf)
    return {joint.name: joint for joint in powered if joint.name not in wheels}


def _piston_area(cylinder: CylinderTable) -> float:
    return cylinder.count * math.pi / 4 * cylinder.bore**2


def _ring_area(cylinder: CylinderTable) -> float:
    return _piston_area(cylinder) - cylinder.count * math.pi / 4 * cylinder.rod**2


def rated_effort(table: HydraulicsTable | None, joint: Joint) -> float:
    """The most that one of the crane's joints gives towards greater q, in its best pose."""
    if table is None or (cylinder := table.cylinders.get(joint.name)) is None:
        return joint.effort
    levers = stroke_of(cylinder, joint).levers
    area = _piston_area(cylinder) if levers[0] > 0 else _ring_area(cylinder)
    return min(joint.effort, table.pump.pressure * area * float(abs(levers).max()))


class Hydraulics(VehiclePart):
    """Without a table it does nothing, and the machine's drives are ideal."""

    row: HydraulicsRow

    def __init__(self, table: HydraulicsTable | None, mount: Mount, wheels: Iterable[str], rotator: str) -> None:
        self.row = row = mount.oil.set(is_fitted=table is not None, travel_allowance=math.inf)
        row.spools.curve = 1.0
        if table is None:
            return
        row.set(oil_modulus=table.oil_modulus, travel_efficiency=table.travel_efficiency)
        row.diesel.set(**table.engine.model_dump(), revs=table.engine.speed * (1 + table.engine.droop))
        row.spools.set(**table.valves.model_dump())
        for pump in filter(None, (table.pump, table.tool_pump)):
            row.pumps.add().set(**pump.model_dump(), share=1.0)
        row.tool_pump = len(row.pumps) - 1
        for name, joint in _driven(mount.roles, wheels).items():
            is_tools = name != rotator and mount.roles.is_below(mount.roles.link_of(name), rotator)
            drive = row.drives.add().set(link=mount.link(name), pump=row.tool_pump * is_tools, first_sample=NONE)
            drive.set(effort=joint.effort, top_speed=joint.speed)
            if name in table.cylinders:
                self._fit_cylinder(drive, table, joint)

    def _fit_cylinder(self, drive: Drive, table: HydraulicsTable, joint: Joint) -> None:
        row, cylinder = self.row, table.cylinders[joint.name]
        stroke = stroke_of(cylinder, joint)
        drive.set(first_sample=len(row.levers), stroke=float(stroke.extensions.max()), flow=cylinder.flow)
        drive.set(piston_area=_piston_area(cylinder), ring_area=_ring_area(cylinder))
        drive.hose_compliance = cylinder.hose_volume * (1 / table.oil_modulus + 1 / table.hose_modulus)
        row.extensions.fill([*row.extensions.array, *stroke.extensions])
        row.levers.fill([*row.levers.array, *stroke.levers])
        row.state.skeleton.links[drive.link].damping_time = table.damping_time

    @classmethod
    def check(cls, table: HydraulicsTable, roles: Roles, wheels: Iterable[str]) -> None:
        driven = _driven(roles, wheels)
        for name, cylinder in table.cylinders.items():
            key, joint = f"hydraulics.cylinders.{name}", driven.get(name)
            if joint is None:
                raise roles.fault(key, f"no joint with a speed and an effort is named so. {choices(name, driven)}")
            if not 0 < joint.upper - joint.lower < math.inf:
                raise roles.fault(key, "a cylinder's joint must have limits that differ")
            try:
                stroke_of(cylinder, joint)
            except ValueError as error:
                raise roles.fault(key, str(error)) from None

    def actuators(self) -> Iterable[Hook]:
        return [actuate_hydraulics.hook(self.row)] if self.row.is_fitted else []

    def save(self) -> Any:
        return copy_of(self.row, _CONSTANT)

    def restore(self, saved: Any) -> None:
        put_back(self.row, saved)

    def stored(self) -> dict[str, Any]:
        return {"revs": self.row.diesel.revs, "fuel_l": self.row.diesel.fuel} if self.row.is_fitted else {}

    def resume(self, stored: Mapping[str, Any]) -> None:
        if self.row.is_fitted:
            diesel, revs, fuel = self.row.diesel, float(stored["revs"]), float(stored["fuel_l"])
            if not (diesel.idle_speed / 2 <= revs <= 2 * diesel.speed and 0 <= fuel <= LARGEST):
                raise ValueError("an engine's revs or fuel are out of range")
            diesel.set(revs=revs, fuel=fuel)
            for drive in self.row.drives:
                drive.lever = 0.0

"""[vehicle.hydraulics] in a machine file."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from worksite.model.toml_tables import Name, NotNegative, Positive, Section, Triple

_Efficiency = Annotated[float, Field(strict=True, ge=0.05, le=1)]
_Seconds = Annotated[NotNegative, Field(le=2)]
_Size = Annotated[float, Field(strict=True, ge=0.005, le=2)]  # m
_Revs = Annotated[float, Field(strict=True, ge=10, le=700)]  # rad/s
Pressure = Annotated[float, Field(strict=True, ge=1e6, le=1e8)]  # Pa
Flow = Annotated[float, Field(strict=True, ge=1e-6, le=0.1)]  # m³/s
_Modulus = Annotated[Positive, Field(ge=1e7)]  # Pa
_LEAST_COASTING = 0.1  # s in which an engine's losses would stop its flywheel
_LEAST_LOSS = 1e3  # Pa. Less was meant in bar or MPa.


class EngineTable(Section):
    power: Positive  # W
    torque: Positive  # N·m
    speed: _Revs  # under full load
    idle_speed: _Revs
    droop: Annotated[float, Field(strict=True, ge=0.005, le=0.5)] = 0.06  # by which it runs faster with no load
    idle_delay: NotNegative = 8.0  # s without work, after which it idles
    inertia: Positive  # kg·m², with the flywheel and the pumps
    friction: NotNegative  # N·m inside it, at `speed`
    accessories: NotNegative  # N·m for the fan, the charge pump and the pumps' drag, at `speed`
    efficiency: _Efficiency = 0.45  # of the fuel's heat, that reaches the pistons

    @model_validator(mode="after")
    def _can_work(self) -> Self:
        if self.idle_speed > self.speed:
            raise ValueError("idle_speed must not be above speed")
        if self.accessories * (1 + self.droop) >= min(self.torque, self.power / self.speed):
            raise ValueError("its accessories would take all that it gives. Power is in W, and speeds are in rad/s")
        if self.inertia * self.speed < _LEAST_COASTING * (self.friction + self.accessories):
            raise ValueError(
                f"its inertia is so small that friction and accessories would stop it in {_LEAST_COASTING} s"
            )
        return self


class PumpTable(Section):
    flow: Flow  # at the engine's `speed`
    pressure: Pressure  # at which its functions' relief valves open
    margin: NotNegative = 2.5e6  # Pa that it keeps above the highest load
    line_loss: NotNegative = 0.0  # Pa in hoses and valves, at its whole flow
    efficiency: _Efficiency = 0.87

    @model_validator(mode="after")
    def _can_work(self) -> Self:
        for name, loss in (("margin", self.margin), ("line_loss", self.line_loss)):
            if loss and not _LEAST_LOSS <= loss < self.pressure:
                raise ValueError(f"{name} must be 0, or from {_LEAST_LOSS:g} Pa to less than pressure; found {loss:g}")
        return self


class ValvesTable(Section):
    dead_band: Annotated[float, Field(strict=True, ge=0, le=0.5)] = 0.0  # of a lever's travel
    curve: Annotated[float, Field(strict=True, ge=0.5, le=4)] = 1.0  # Flow goes by this power of the rest.
    lag: _Seconds = 0.0


class LinkageTable(Section):
    """A rocker on the parent, and a link from its end, the knee, to the cylinder's `pin`. The rod pushes the knee."""

    pivot: Triple  # the rocker's, in the parent's frame
    rocker: Positive  # m
    link: Positive  # m


class CylinderTable(Section):
    bore: _Size
    rod: _Size
    count: Annotated[int, Field(strict=True, ge=1, le=8)] = 1  # side by side
    flow: Flow  # that its valve passes to the pistons' side
    hose_volume: Annotated[float, Field(strict=True, ge=1e-6, le=1)] = 0.002  # m³, on each side
    base: Triple | None = None  # in the parent's frame. A sliding joint's cylinder lies along it, and has neither.
    pin: Triple | None = None  # in the link's frame
    linkage: LinkageTable | None = None

    @model_validator(mode="after")
    def _rod_fits(self) -> Self:
        if self.rod >= self.bore:
            raise ValueError("the rod must be thinner than the bore")
        return self


class HydraulicsTable(Section):
    engine: EngineTable
    pump: PumpTable
    tool_pump: PumpTable | None = None
    valves: ValvesTable = ValvesTable()
    cylinders: dict[Name, CylinderTable] = Field(default_factory=dict)  # by joint
    travel_efficiency: _Efficiency = 0.72  # from the engine to the wheels
    oil_modulus: _Modulus = 1.65e9
    hose_modulus: _Modulus = 7e8
    damping_time: _Seconds = 0.02  # a cylinder's damping over its stiffness

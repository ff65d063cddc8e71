"""What things are made of."""

from dataclasses import dataclass

from worksite.errors import InputError
from worksite.geometry import checks


@dataclass(frozen=True, kw_only=True)
class Material:
    """A pair acts as springs in series, with the smaller friction and the larger of the rest."""

    density: float = 1000.0
    """kg/m³."""
    friction: float = 0.6
    """Coulomb's coefficient."""
    stiffness: float = 2e7
    """N/m at each contact point."""
    damping: float = 0.0
    """N·s/m at each contact point, beyond what the implicit step dissipates."""
    rolling_resistance: float = 0.0
    """The largest resisting torque over normal force times radius: the tangent of the slope on which rolling starts."""
    restitution: float = 0.0
    """The speed of parting over the speed of approach, from 0 to 1."""

    def __post_init__(self) -> None:
        for name in ("density", "stiffness"):
            object.__setattr__(self, name, checks.amount(f"Material {name}", getattr(self, name)))
        for name in ("friction", "damping", "rolling_resistance", "restitution"):
            object.__setattr__(self, name, checks.not_negative(f"Material {name}", getattr(self, name)))
        if self.restitution > 1:
            raise InputError(f"Material restitution must be from 0 to 1, not {self.restitution:g}")

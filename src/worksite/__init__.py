"""Worksite simulates machines in real time. The names in `__all__` are its public interface; the rest is private.

They are imported on first use, so that the command line starts without loading the compiler.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from worksite.dynamics.body import Body
    from worksite.dynamics.robot import Robot
    from worksite.dynamics.world import Hit, World
    from worksite.errors import InputError, RemovedError, SimulationError, WorksiteError
    from worksite.geometry.shapes import Box, Capsule, Cylinder, HeightField, Plane, Sphere
    from worksite.model.machine import Machine
    from worksite.model.machine_file import load_machine
    from worksite.model.material import Material

__all__ = [
    "Body",
    "Box",
    "Capsule",
    "Cylinder",
    "HeightField",
    "Hit",
    "InputError",
    "Machine",
    "Material",
    "Plane",
    "RemovedError",
    "Robot",
    "SimulationError",
    "Sphere",
    "WorksiteError",
    "World",
    "load_machine",
]

_HOMES = (
    "errors",
    "geometry.shapes",
    "model.material",
    "model.machine_file",
    "dynamics.world",
)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name in __all__:
            for home in _HOMES:
                if found := getattr(import_module(f"{__name__}.{home}"), name, None):
                    globals()[name] = found
                    return found
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__

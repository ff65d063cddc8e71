"""A carrier's tyres and bogie tracks, measured from its description."""

from collections.abc import Collection

from worksite.geometry.shapes import Cylinder, Sphere
from worksite.machines.dimensions import Dimensions
from worksite.machines.part import Mount
from worksite.machines.roles import Roles
from worksite.machines.tyres import TyresRow
from worksite.model.parts import flattened

_PA_PER_KPA = 1000.0
_TRACK_BEARS = 0.25  # of the gap between a bogie's axles, for each of its wheels


def bogie_mate(roles: Roles, wheel: str, wheels: Collection[str]) -> str | None:
    """The other wheel that is on the same link, and runs in this one's rut."""
    own = roles.link_of(wheel)
    for name in wheels:
        other = roles.link_of(name)
        is_in_line = abs(other.joint.position.y - own.joint.position.y) < _width_of(roles, wheel) / 2
        if name != wheel and other.parent == own.parent and is_in_line:
            return name
    return None


def fit_tyres(mount: Mount, dimensions: Dimensions, pressure: float, track_width: float | None) -> TyresRow:
    engine, roles, soil, wheels = mount.assembly.engine, mount.roles, mount.forest.soil.row, dimensions.wheels
    row = TyresRow(state=engine.state, soil=soil, pressure=pressure / _PA_PER_KPA)
    for name, place in wheels.items():
        radius, width, volumes = roles.radius_of(name), _width_of(roles, name), engine.store.volumes(mount.body(name))
        tyre = row.tyres.add().set(link=mount.link(name), bed=len(soil.ruts.beds), radius=radius)
        tread = volumes[volumes["radius"].argmax()]
        tyre.set(
            width=width, span=2 * radius, friction=tread["friction"], rolling_resistance=tread["rolling_resistance"]
        )
        if track_width and (mate := bogie_mate(roles, name, wheels)):
            tyre.set(width=max(width, track_width), span=2 * radius + _TRACK_BEARS * abs(wheels[mate].x - place.x))
        soil.ruts.beds.add().body = mount.body(name)
    return row


def _width_of(roles: Roles, wheel: str) -> float:
    shapes = [part.shape for part in flattened(roles.link_of(wheel).parts)]
    return max(k.length if isinstance(k, Cylinder) else k.radius for k in shapes if isinstance(k, Cylinder | Sphere))

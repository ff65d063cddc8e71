"""A link's <inertial>, mended if no body could have it."""

import numpy as np

from worksite.files.xml import Element
from worksite.geometry.mass import MassProperties, is_possible_inertia
from worksite.geometry.vectors import ZERO, Mat3, Vec3, matrix_of
from worksite.model.urdf.values import Warnings, child, number, origin

_THINNEST = 1e-4  # a mended body's least second moment, over its greatest


def read_mass(link: Element, name: str, warnings: Warnings) -> MassProperties:
    """A link without an <inertial> has no mass."""
    if (inertial := link.first("inertial")) is None:
        return MassProperties()
    warnings.check_spelling(inertial, ("origin", "mass", "inertia"))
    mass, moments = number(child(inertial, "mass"), "value"), inertial.first("inertia")
    if moments is None:
        warnings.add(inertial, f"link {name!r} has no <inertia>, so it is a point mass")
    else:
        warnings.check_spelling(moments, attributes=("ixx", "iyy", "izz", "ixy", "ixz", "iyz"))
    xx, yy, zz = (number(moments, key) if moments else 0.0 for key in ("ixx", "iyy", "izz"))
    xy, xz, yz = (number(moments, key, 0.0) for key in ("ixy", "ixz", "iyz"))
    tensor = Mat3(Vec3(xx, xy, xz), Vec3(xy, yy, yz), Vec3(xz, yz, zz))
    if mass < 0:
        warnings.add(inertial, f"link {name!r} has the impossible mass {mass:g} kg, so it was made massless")
        return MassProperties()
    if not is_possible_inertia(tensor):
        given, tensor = tensor, _nearest_possible(tensor)
        warnings.add(
            moments or inertial,
            f"link {name!r} has an impossible inertia, so its principal moments were changed "
            f"from {_principal(given)} to {_principal(tensor)} kg·m²",
        )
    elif mass == 0 and xx + yy + zz > 0:
        warnings.add(inertial, f"link {name!r} has an inertia but no mass, which is impossible. Both were kept")
    return MassProperties(mass, ZERO, tensor).placed(*origin(inertial, warnings))


def _nearest_possible(tensor: Mat3) -> Mat3:
    """A body's second moments ∫x² dm cannot be negative. Those that are get raised, and the axes are kept."""
    moments, axes = np.linalg.eigh(np.array(tensor))
    seconds = moments.sum() / 2 - moments
    seconds = np.maximum(seconds, _THINNEST * np.abs(seconds).max())
    return matrix_of((axes * (seconds.sum() - seconds)) @ axes.T)


def _principal(tensor: Mat3) -> str:
    return ", ".join(f"{moment:.3g}" for moment in np.linalg.eigvalsh(np.array(tensor)))

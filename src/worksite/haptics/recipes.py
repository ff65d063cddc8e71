"""Effects as users give them: by name and values, or as a function."""

from collections.abc import Sequence

import numba

from worksite.errors import InputError
from worksite.geometry import checks
from worksite.geometry.vectors import ZERO
from worksite.haptics.renderer import Effect
from worksite.model.toml_tables import choices

_RECIPES = {  # the fields of `Effects`, and their defaults
    "viscosity": {"viscosity": 5.0},
    "magnet": {"magnet": 2.0, "magnet_reach": 0.02},
    "vibration": {"vibration": 0.5, "frequency": 60.0},
    "stick-slip": {"slip_force": 1.0, "slip_stiffness": 300.0},
    "texture": {"roughness": 0.0002, "wavelength": 0.003},
}


def effect_fields(name: str, values: Sequence[float]) -> dict[str, float]:
    if (recipe := _RECIPES.get(name.lower().replace("_", "-"))) is None:
        raise InputError(f"There is no effect {name!r}. {choices(name, _RECIPES)}")
    if len(values) > len(recipe):
        raise InputError(f"The effect {name} takes {len(recipe)} values at most, not {len(values)}")
    return recipe | {key: checks.size(f"a value of {name}", value) for key, value in zip(recipe, values, strict=False)}


def parse_effects(texts: Sequence[str]) -> dict[str, float]:
    """Such as "magnet", or "texture=0.0002,0.003"."""
    fields: dict[str, float] = {}
    for text in texts:
        name, _, values = text.partition("=")
        try:
            numbers = [float(value) for value in values.split(",") if values]
        except ValueError:
            raise InputError(f"--effect takes a name and numbers, such as magnet=2,0.02, not {text!r}") from None
        fields |= effect_fields(name.strip(), numbers)
    return fields


def compiled_effect(effect: Effect) -> Effect:
    if not callable(effect):
        raise InputError(f"an effect is a name or a function, not {effect!r}")
    compiled: Effect = effect if hasattr(effect, "py_func") else numba.njit(effect)
    try:
        checks.vector("an effect's result", compiled(ZERO, ZERO, ZERO, 0.0, 0.0))
    except (numba.core.errors.NumbaError, TypeError) as error:
        raise InputError(
            f"The effect cannot be compiled for position, velocity, normal, depth, time: {error}"
        ) from None
    return compiled

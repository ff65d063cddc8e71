"""Devices by the words that users give for them."""

from collections.abc import Callable, Iterator
from pathlib import Path

from worksite.errors import InputError
from worksite.files.imports import user_class
from worksite.haptics.devices.device import Device
from worksite.haptics.devices.force_dimension import ForceDimension
from worksite.haptics.devices.gamepad import Gamepad, gamepad_names
from worksite.haptics.devices.haply import Haply
from worksite.haptics.devices.paths import read_path
from worksite.haptics.devices.simulated import SimulatedHand, following
from worksite.model.toml_tables import choices

MOUSE, REPLAY = "mouse", "replay"
_ALIASES = {
    "inverse3": "haply",
    "falcon": "forcedimension",
    "omega": "forcedimension",
    "sdl": "gamepad",
    "sim": "simulated",
}


def _simulated(file: str) -> Device:
    return SimulatedHand(following(read_path(Path(file)))) if file else SimulatedHand()


_DRIVERS: dict[str, Callable[[str], Device]] = {
    "haply": Haply,
    "haply3.1": lambda url: Haply(url, "values"),
    "forcedimension": ForceDimension,
    "gamepad": Gamepad,
    "simulated": _simulated,
}


def parse_device(words: str) -> tuple[str, str]:
    """Its kind and its argument. The kind of a user's own is "", and its argument is module:Class."""
    kind, colon, argument = words.partition(":")
    kind = kind.strip().lower().replace("-", "").replace("_", "")
    if (kind := _ALIASES.get(kind, kind)) in (*_DRIVERS, MOUSE, REPLAY):
        if kind == REPLAY and not argument:
            raise InputError("--device replay needs a file, as in replay:path.csv")
        return kind, argument
    if not colon:
        known = [*_DRIVERS, MOUSE, "replay:FILE.csv", "module:Class"]
        raise InputError(f"There is no device {words!r}. {choices(words, known)}")
    return "", words


def open_device(words: str) -> Device:
    kind, argument = parse_device(words)
    if kind:
        return _DRIVERS[kind](argument)
    if not issubclass(own := user_class("--device", argument), Device):
        raise InputError(f"--device: {argument} must be a subclass of worksite.Device")
    device: Device = own()
    return device


def attached() -> Iterator[tuple[str, bool, str]]:
    """For each device, the words for it, whether it is there, and its name or what is missing."""
    for kind in ("haply", "forcedimension"):
        try:
            device = _DRIVERS[kind]("")
            device.close()
            yield kind, True, f"{device.name}, up to {device.max_force:g} N and {device.max_stiffness:g} N/m"
        except InputError as error:
            yield kind, False, str(error)
    try:
        names = gamepad_names()
        yield from [(f"gamepad:{k}", True, name) for k, name in enumerate(names)] or [
            ("gamepad", False, "None is attached")
        ]
    except InputError as error:
        yield "gamepad", False, str(error)
    yield "simulated", True, "A simulated hand and handle"
    yield MOUSE, True, "The mouse, in the viewer"
    yield "replay:FILE.csv", True, "A path of t, x, y and z"

"""The built-in human, made to measure for each person."""

from dataclasses import replace
from functools import cache

from worksite.geometry.shapes import Box, Capsule, Shape, Sphere
from worksite.geometry.vectors import Vec3
from worksite.model.links import Link
from worksite.model.machine_file import BUILT_IN, load_machine
from worksite.model.material import Material
from worksite.model.parts import Colour, Part
from worksite.people.posing import LINKS, Proportions

HEIGHT = 1.75  # m, of the model
_PLANK = (0.14, 0.04)  # m, wide and thick
_PLANK_AT = Vec3(0.0, -0.16, 0.45)  # m, in the torso's frame
_WOOD = (0.8, 0.64, 0.4, 1.0)


@cache
def _links() -> dict[str, Link]:
    return {link.name: link for link in load_machine(BUILT_IN / "human.toml").links}


def proportions() -> Proportions:
    def at(link: str) -> Vec3:
        return _links()[link].joint.position

    joints = {"hip": "left_hip_turned", "waist": "waist_turned", "neck": "head", "shoulder": "left_shoulder_turned"}
    ends = {"thigh": "left_shin", "shin": "left_ankle_turned", "upper_arm": "left_forearm", "forearm": "left_hand"}
    return Proportions(
        **{name: at(link) for name, link in joints.items()}, **{name: -at(end).z for name, end in ends.items()}
    )


def looks(scale: float, shirt: Colour | None, plank: float | None) -> dict[str, tuple[Part, ...]]:
    """The parts of each of LINKS."""
    usual = _links()["torso"].parts[0].colour

    def fitted(part: Part) -> Part:
        colour = shirt if shirt and part.colour == usual else part.colour
        return replace(part, shape=_scaled(part.shape, scale), position=part.position * scale, colour=colour)

    parts = {name: tuple(map(fitted, _links()[name].parts)) for name in LINKS}
    if plank:
        parts["torso"] += (Part(Box((plank, *_PLANK)), Material(), _PLANK_AT * scale, colour=_WOOD),)
    return parts


def _scaled(shape: Shape, scale: float) -> Shape:
    if isinstance(shape, Box):
        return Box(Vec3(*shape.size) * scale)
    if isinstance(shape, Capsule):
        return Capsule(shape.radius * scale, shape.length * scale)
    assert isinstance(shape, Sphere)
    return Sphere(shape.radius * scale)

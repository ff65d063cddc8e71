"""The parts of a keyframe that are not a machine's joints."""

from worksite.dynamics.assembly import Assembly
from worksite.geometry.vectors import compose, cross
from worksite.model.chains import mass_properties, place_body
from worksite.model.mechanism import Keyframe
from worksite.model.tables import FREE


def pose_free_links(assembly: Assembly, keyframe: Keyframe) -> None:
    """Relative to where the machine was added. One that was fixed by `floating=False` stays where it is."""
    position, rotation = assembly.placing
    for name, state in keyframe.free.items():
        if assembly.link(name).joint == FREE:
            body, place = assembly.body(name), position + rotation @ state.position
            place_body(body, mass_properties(body), place, compose(rotation, state.rotation))
            body.spin = rotation @ state.spin
            body.velocity = rotation @ state.velocity + cross(body.spin, body.centre - body.position)


def set_activations(assembly: Assembly, keyframe: Keyframe) -> None:
    first = assembly.first_link
    activations = assembly.engine.skeleton.actuators.array["activation"]
    activations[first.first_actuator : first.first_actuator + first.actuators] = keyframe.activations or 0.0

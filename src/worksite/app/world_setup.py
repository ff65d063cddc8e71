"""Builds a scene with its doors and people. A recording keeps its setup, so that the run can be simulated again."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from worksite.dynamics.world import World
from worksite.recording.frames import Json
from worksite.scene.scene import Scene
from worksite.scene.scene_file import load_scene
from worksite.scene.world_simulation import WorldSimulation

if TYPE_CHECKING:
    from worksite.people.people import People


def lasting(source: str) -> str:
    """A file's whole path, or a built-in name as it is."""
    return str(Path(source).resolve()) if Path(source).is_file() else source


def world_setup(source: str, package_path: Sequence[Path], xacro_args: Mapping[str, str], passive: bool) -> Json:
    return {
        "kind": "world",
        "source": lasting(source),
        "package_path": [str(folder.resolve()) for folder in package_path],
        "xacro_args": dict(xacro_args),
        "passive": passive,
    }


def build_scene(
    scene: Scene,
    announce: Callable[[str], None],
    dt: float | None = None,
    integrator: str | None = None,
    passive: bool = False,
) -> World:
    """Without its doors and people."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        world = scene.build(dt, integrator)
    for warning in dict.fromkeys((*scene.warnings, *(str(each.message) for each in caught))):
        announce(warning)
    for robot in world.robots if passive else ():
        robot.set_torque([0.0] * len(robot.q))
    return world


def people_of(scene: Scene, world: World) -> "People | None":
    """Add the scene's doors and people. Their code is imported only if there are any."""
    if not scene.sections.keys() & {"people", "doors", "zones", "walking"}:
        return None
    from worksite.people.populate import populate

    return populate(scene, world)


def bring_to_life(scene: Scene, world: World) -> "People | None":
    """Add the scene's doors and people, which from now on move as the world steps."""
    if people := people_of(scene, world):
        world.add_force(lambda world: people.step())
    return people


def simulation_of(scene: Scene, announce: Callable[[str], None], passive: bool = False) -> WorldSimulation:
    world = build_scene(scene, announce, passive=passive)
    if people := bring_to_life(scene, world):
        from worksite.people.simulation import PeopleSimulation

        return PeopleSimulation(world, scene.name, people)
    return WorldSimulation(world, scene.name)


def simulations_of(setup: Json, announce: Callable[[str], None]) -> Callable[[], WorldSimulation]:
    """Each call gives one at its start. The first is built now, so that a fault in the scene shows at once."""
    scene = load_scene(setup["source"], setup["package_path"], setup["xacro_args"])
    ready = [simulation_of(scene, announce, setup["passive"])]
    return lambda: ready.pop() if ready else simulation_of(scene, lambda warning: None, setup["passive"])

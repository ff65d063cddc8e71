"""Where a viewed scene came from. A recording keeps it, so that the run can be simulated again."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from worksite.dynamics.world import World
from worksite.recording.frames import Json
from worksite.scene.scene_file import load_scene


def world_setup(source: str, package_path: Sequence[Path], xacro_args: Mapping[str, str], passive: bool) -> Json:
    return {
        "kind": "world",
        "source": str(Path(source).resolve()) if Path(source).is_file() else source,
        "package_path": [str(folder.resolve()) for folder in package_path],
        "xacro_args": dict(xacro_args),
        "passive": passive,
    }


def build_world(setup: Json, announce: Callable[[str], None]) -> tuple[World, str]:
    """The world and its name."""
    scene = load_scene(setup["source"], setup["package_path"], setup["xacro_args"])
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        world = scene.build()
    for warning in dict.fromkeys((*scene.warnings, *(str(each.message) for each in caught))):
        announce(warning)
    for robot in world.robots if setup["passive"] else ():
        robot.set_torque([0.0] * len(robot.q))
    return world, scene.name

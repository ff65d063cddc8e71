"""Robot programs

Checking the palletising job, from a scene that has been read. The target is 1 s for each minute of program.
"""

import copy
import statistics
from time import perf_counter

from common import judged, table

import worksite as ws
from robots import URDFS
from worksite.app.program import load_setup, program_setup
from worksite.scene.scene_file import read_scene

ROUNDS = 5


def taught(steps: list[dict]) -> list[dict]:
    """The job with a way over the post taught by hand, in place of `avoid`."""
    result = []
    for step in steps:
        if step.pop("avoid", False):
            ends = ([0.4, -0.45, 0.5], [0.38, 0.42, 0.48])[:: 1 if step["joint"] == "place" else -1]
            result += [{"joint": {"position": end, "rpy": [3.14159, 0, 0]}} for end in ends]
        result.append(step | ({"steps": taught(step["steps"])} if "steps" in step else {}))
    return [step | {"speed": 0.5} if "joint" in step else step for step in result]


def variants(robot: str | None) -> dict[str, ws.Scene]:
    origin = load_setup(program_setup("palletising", (), robot, ()))[0].origin
    alone = {key: value for key, value in origin.table.items() if key != "people"}
    by_hand = copy.deepcopy(alone)
    by_hand["programs"][0]["steps"] = taught(by_hand["programs"][0]["steps"])
    by_hand["programs"][0]["steps"][0]["repeat"], by_hand["bodies"] = 1, by_hand["bodies"][:-4]
    tables = {"Taught moves": by_hand, "17 `avoid` moves to plan": alone, "… and a worker to simulate": origin.table}
    return {name: read_scene(table, origin.path, origin.source, []) for name, table in tables.items()}


def seconds_a_minute(scene: ws.Scene) -> str:
    times = []
    for _ in range(ROUNDS):
        start, report = perf_counter(), ws.check_program(scene)
        times.append(perf_counter() - start)
    spent = statistics.median(times) * 60 / report.cycle_time_s
    return judged(f"{spent:.2f}", spent < 1)


if __name__ == "__main__":
    puma, ur5 = variants(None), variants(str(URDFS["ur5_robot"]))
    rows = [[case, seconds_a_minute(puma[case]), seconds_a_minute(ur5[case])] for case in puma]
    table(["s for a minute of program", "`puma`", "UR5"], rows)

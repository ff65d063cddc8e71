"""The time to check a robot's program of about 60 s, from a scene that has been read."""

import copy
import statistics
import sys
from time import perf_counter

import worksite as ws
from common import ROOT, verdict
from worksite.app.program import load_setup, program_setup
from worksite.scene.scene_file import read_scene

sys.path.insert(0, str(ROOT / "tests"))
from robots import URDFS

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
    origin = load_setup(program_setup("palletising", (), robot, ()))[0]._origin
    alone = {key: value for key, value in origin.table.items() if key != "people"}
    by_hand = copy.deepcopy(alone)
    by_hand["programs"][0]["steps"] = taught(by_hand["programs"][0]["steps"])
    by_hand["programs"][0]["steps"][0]["repeat"], by_hand["bodies"] = 1, by_hand["bodies"][:-4]
    tables = {"one layer, taught by hand": by_hand, "17 moves that avoid": alone, "those, and a worker": origin.table}
    return {name: read_scene(table, origin.path, origin.source, []) for name, table in tables.items()}


if __name__ == "__main__":
    for name, robot in (("puma", None), ("UR5", str(URDFS["ur5_robot"]))):
        for case, scene in variants(robot).items():
            times = []
            for _ in range(ROUNDS):
                start, report = perf_counter(), ws.check_program(scene)
                times.append(perf_counter() - start)
            spent = statistics.median(times)
            each_minute = spent * 60 / report.cycle_time_s
            words = f"{report.cycle_time_s:.0f} s with {len(report.problems)} problems, checked in {spent:.2f} s"
            print(f"{name}, {case}: {words}, or {each_minute:.2f} s a minute: {verdict(each_minute < 1)}")

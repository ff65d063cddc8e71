"""The exercise on soft ground, against ways of passing it without the care that it teaches."""

import cmath
import math

import pytest

from rig import run_exercise
from worksite.errors import InputError
from worksite.geometry.vectors import X_AXIS
from worksite.site.seat import ProgramDriver
from worksite.training.exercise_file import load_exercise, path_of

NECKS = (12, 26 + 5j, 40 + 5j, 54 - 2j, 68 - 2j)


def through(*places):
    """It heads for each in turn, and reverses straight to one that is behind it."""
    origin = complex(*load_exercise("soft-ground").site.offset[:2])

    class Driver(ProgramDriver):
        ended = None

        def __init__(self, seat):
            self.seat, self.left = seat, [place - origin for place in places]

        def controls(self):
            machine = self.seat.machine
            way, ahead = self.left[0] - complex(*machine.rear.position[:2]), machine.front.rotation @ X_AXIS
            bearing = cmath.phase(way / complex(*ahead[:2]))
            if abs(way) < 1.5 or (abs(bearing) > math.pi / 2 and abs(way) < 3):
                self.left, self.ended = self.left[1:] or self.left, None if self.left[1:] else "finished"
            if abs(bearing) > math.pi / 2:
                return {"drive": -0.8, "steer": -4 * machine.steering.q}
            return {"drive": 0.8, "steer": 4 * (bearing - machine.steering.q / 2)}

    return Driver


@pytest.mark.parametrize(
    ("places", "ended", "failed"),
    [
        (NECKS, "finished", []),
        ((12, 26 + 1.2j, 40 + 1.2j, 54 - 2j, 68 - 2j), None, ["rut_max_m"]),  # the shortest way through the gates
        ((12, 26 + 5j, 34 + 12j, 40 + 5j, 68 - 2j), "bogged", ["gates_left", "rut_max_m"]),
        ((12, 26 + 5j, *(41 + 5j, 33 + 5j) * 4, *NECKS[2:]), "finished", ["rut_max_m"]),
        ((12, 2), "finished", ["gates_left"]),
    ],
    ids=["the necks", "cutting corners", "into the mire", "to and fro", "staying on firm ground"],
)
def test_only_one_pass_over_the_necks_passes(places, ended, failed):
    result = run_exercise(load_exercise("soft-ground"), through(*places), 280)
    assert result.ended == (ended or result.ended) and result.verdict.passed == (not failed)
    assert set(failed) <= set(result.verdict.failed) <= {*failed, "gates_left"}


def test_a_later_patch_covers_an_earlier_and_must_be_no_file(tmp_path):
    site = load_exercise("soft-ground").site
    found = site.soil.cone_index_at([x - site.offset[0] for x in (0, 33, 28)], [y - site.offset[1] for y in (0, 5, -7)])
    assert found.tolist() == [1500, 700, 200]
    (tmp_path / "own.toml").write_text(path_of("soft-ground").read_text("utf-8").replace("700", '"wet.asc"'))
    with pytest.raises(InputError, match="must be a name or a cone index"):
        load_exercise(tmp_path / "own.toml")

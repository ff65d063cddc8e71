import csv
import dataclasses
import json

import numpy as np
import pytest
from matplotlib.image import imread

from made_up_harvest import made_up_result
from worksite.forest.tract import load_tract
from worksite.outputs.results import MachineResult
from worksite.outputs.run_files import write_run

OFFSET = (974_367.0, 6_581_661.0, 1369.0)


@pytest.fixture(scope="module")
def site():
    return dataclasses.replace(load_tract(generated_trees=1000), offset=OFFSET)


def rows(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))


def test_files_are_in_the_inputs_coordinates(site, tmp_path):
    result = made_up_result(site)
    write_run(tmp_path, site, result)
    report = json.loads((tmp_path / "report.json").read_text())
    expected = {"format_version": 1, "trees_felled": 3, "logs": 9, "volume_m3": 0.9, "mass_error": 2e-16}
    assert report.items() >= expected.items()
    assert report.keys() >= {"simulated_s", "wall_s", "bodies_start", "bodies_peak", "step_ms", "state_hash"}
    assert report["skipped"] == [{"tree": result.skipped[0].tree, "reason": "too thick", "beyond_limits": True}]

    log = rows(tmp_path / "logs.csv")[0]
    assert ",".join(log) == "tree,species,start_m,length_m,top_mm,volume_m3,x,y,z,product,machine"
    assert (int(log["tree"]), float(log["top_mm"])) == (result.felled[0], 150)
    assert [float(log[axis]) for axis in "xyz"] == pytest.approx(result.logs[0].position, abs=1e-3)

    trace = rows(tmp_path / "trace.csv")
    assert ",".join(trace[0]) == "t,x,y,z,roll,pitch,yaw,head_x,head_y,head_z,held_kg"
    written = np.array([list(row.values()) for row in trace], dtype=float)
    np.testing.assert_allclose(written - result.machines[0].trace - [0, *OFFSET, 0, 0, 0, *OFFSET, 0], 0, atol=1e-3)

    pixels = np.rint(255 * imread(tmp_path / "map.png")[:, :, :3])
    for colour in ("1d5c45", "fff3d6", "d9822b", "2a62b5"):  # spruces, stumps, logs and track, left of the legend
        assert (pixels[:, :-400] == list(bytes.fromhex(colour))).all(axis=2).sum() > 50


@pytest.mark.parametrize("trace_rows", [0, 1])
def test_a_run_with_nothing_done(site, tmp_path, trace_rows):
    machine = MachineResult("harvester", None, {}, np.zeros((trace_rows, 11)), ())
    write_run(tmp_path / "new", site, made_up_result(site, 0, machines=(machine,)))
    assert json.loads((tmp_path / "new" / "report.json").read_text())["median_tree_s"] is None
    assert (rows(tmp_path / "new" / "logs.csv"), len(rows(tmp_path / "new" / "trace.csv"))) == ([], trace_rows)


def test_a_diverged_run_still_gives_valid_json(site, tmp_path):
    result = made_up_result(site, ended="diverged", mass_error=np.nan)
    result.machines[0].trace[-2:, 1:] = [[1e30], [np.nan]]
    result.slash[0] = np.inf
    write_run(tmp_path, site, result)
    assert json.loads((tmp_path / "report.json").read_text())["mass_error"] is None

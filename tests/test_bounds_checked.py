"""Kernels check no bounds, so part of the suite runs again with a build that does."""

import os
import subprocess
import sys
from pathlib import Path

TESTS = Path(__file__).parent


def test_no_kernel_reads_or_writes_outside_a_table():
    chosen = [
        "engine",
        "cell/test_problems.py",
        "haptics/test_servo.py",
        "people/test_crowds.py::test_mixed_sizes_and_speeds_among_pillars",
        "people/test_paths.py::test_hard_cases",
        "people/test_paths.py::test_a_local_update_gives_the_graph_of_a_fresh_build",
        "people/test_scenes.py::test_a_locked_door_is_tried_and_then_gone_round",
        "model",
        "harvest/test_head.py",
        "harvest/test_carrier_and_crane.py",
        "sites/test_breaking_wood.py",
        "forwarding/test_operator.py::test_a_copy_takes_over_in_the_middle_of_a_lift_and_finishes",
        "sites/test_two_machines.py::test_random_controls_on_two_machines_among_saplings_logs_and_trees",
    ]
    command = [sys.executable, "-m", "pytest", "-q", "-x", "-p", "no:cacheprovider", *(str(TESTS / k) for k in chosen)]
    done = subprocess.run(command, env={**os.environ, "NUMBA_BOUNDSCHECK": "1"}, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-3000:]

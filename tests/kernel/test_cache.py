"""The cache must never run stale or damaged code."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import worksite
from worksite.app.compile import all_kernels
from worksite.kernel import cache
from worksite.kernel.ahead import usable_cores

MAIN = """
from probe.callee import scaled
from worksite.kernel import Table, entry

@entry
def run(values: Table[float], index: int) -> float:
    return scaled(values[index])
"""
CALLEE = """
from probe.constants import FACTOR
from worksite.kernel import inner

@inner
def scaled(x: float) -> float:
    return x * FACTOR + {offset}
"""
SCRIPT = """
import numpy as np
from probe.main import run
from worksite.kernel import Table
print(run.needs_compiling, run(Table.of(float, np.array([2.0])), {index}))
"""


@pytest.fixture
def probe(tmp_path):
    package = tmp_path / "probe"
    package.mkdir()
    (package / "__init__.py").write_text("")
    (package / "main.py").write_text(MAIN)
    (package / "callee.py").write_text(CALLEE.format(offset=0))
    (package / "constants.py").write_text("FACTOR = 3.0")

    def run(index=0, **settings):
        environment = {**os.environ, "WORKSITE_CACHE": str(tmp_path / "cäche"), "NUMBA_BOUNDSCHECK": "0", **settings}
        command = [sys.executable, "-B", "-c", SCRIPT.format(index=index)]
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
        return done.stdout.strip() or done.stderr

    return package, run


def test_a_change_to_a_callee_or_a_constant_in_another_file_recompiles(probe):
    package, run = probe
    assert run() == "True 6.0"
    assert run() == "False 6.0"
    (package / "callee.py").write_text(CALLEE.format(offset=1))
    assert run() == "True 7.0"
    (package / "constants.py").write_text("FACTOR = 5.0")
    assert run() == "True 11.0"


def test_a_damaged_file_is_compiled_again(probe, tmp_path):
    _, run = probe
    run()
    (stored,) = (tmp_path / "cäche").iterdir()
    stored.write_bytes(stored.read_bytes()[:-100])
    assert run().endswith("6.0")


def test_processes_that_compile_at_once_leave_one_whole_file(probe, tmp_path):
    _, run = probe
    with ThreadPoolExecutor(4) as pool:
        assert [answer.split()[-1] for answer in pool.map(run, [0] * 4)] == ["6.0"] * 4
    assert [path.suffix for path in (tmp_path / "cäche").iterdir()] == [".kernel"]
    assert run() == "False 6.0"


def test_the_command_leaves_no_kernel_to_compile():
    done = subprocess.run([sys.executable, "-m", "worksite", "compile"], capture_output=True, text=True, check=True)
    source = "".join(path.read_text(encoding="utf-8") for path in Path(worksite.__file__).parent.rglob("*.py"))
    assert done.stdout.startswith(f"{source.count(chr(10) + '@entry')} kernels are ready")
    assert [kernel.name for kernel in all_kernels() if not cache.path_of(kernel.function).exists()] == []


def test_the_command_refuses_a_cache_that_cannot_keep_them(tmp_path):
    (tmp_path / "file").write_text("")
    environment = {**os.environ, "WORKSITE_CACHE": str(tmp_path / "file" / "cache")}
    done = subprocess.run(
        [sys.executable, "-m", "worksite", "compile"], env=environment, capture_output=True, text=True
    )
    assert done.returncode == 2 and "WORKSITE_CACHE" in done.stderr


def test_kernels_run_without_a_usable_cache(probe, tmp_path):
    (tmp_path / "file").write_text("")
    assert probe[1](WORKSITE_CACHE=str(tmp_path / "file" / "cache")) == "True 6.0"


def test_bounds_checks_have_their_own_entries(probe):
    _, run = probe
    run()
    assert "IndexError" in run(index=1, NUMBA_BOUNDSCHECK="1")


def test_an_entry_point_that_another_calls_is_compiled_when_reached_and_never_goes_stale(probe):
    package, run = probe
    for offset, answer in ((0, "6.0"), (0, "6.0"), (1, "7.0")):
        (package / "callee.py").write_text(CALLEE.format(offset=offset).replace("inner", "entry"))
        assert run().split()[-1] == answer


POSTPONING = """
import time
from probe.main import run
from worksite.kernel import compile_ahead, postponing
with postponing([run]) as begin:
    compile_ahead([run], [], print)
    print(run.needs_compiling)
    begin()
    while run._compiled is None:
        time.sleep(0.05)
print(run.needs_compiling)
"""


@pytest.mark.skipif(usable_cores() < 2, reason="it needs a core for the helper")
def test_a_kernel_that_is_put_off_is_compiled_by_a_helper_and_then_loaded(probe, tmp_path):
    environment = {**os.environ, "WORKSITE_CACHE": str(tmp_path / "cache")}
    environment["PYTHONPATH"] = os.pathsep.join([str(tmp_path), *sys.path])
    done = subprocess.run(
        [sys.executable, "-c", POSTPONING], env=environment, capture_output=True, text=True, timeout=100
    )
    assert done.stdout.split() == ["True", "False"] and len(list((tmp_path / "cache").iterdir())) == 1, done.stderr


def test_the_first_kernel_that_a_process_compiles_may_have_any_operator(probe):
    """Numba learns more of them as it starts on that one."""
    package, run = probe
    (package / "main.py").write_text(
        MAIN.replace("scaled(values[index])", "-values[index] if ~(index > 0) & (not index) else 0.0")
    )
    assert run() == "True -2.0"

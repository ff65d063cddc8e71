import json
import subprocess
import sys

import pytest

import bombs


def test_entities_nesting_counts_and_nan_are_refused_under_a_memory_cap(tmp_path):
    pytest.importorskip("resource")
    if sys.platform != "linux":
        pytest.skip("only Linux enforces RLIMIT_AS")
    done = subprocess.run([sys.executable, bombs.__file__, tmp_path], capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr[-2000:]
    outcomes = [json.loads(line) for line in done.stdout.splitlines()]
    assert len(outcomes) > 50
    assert [(name, cause, message) for name, cause, message, _ in outcomes if cause not in message] == []

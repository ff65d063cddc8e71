"""Expanding xacro. ROS's own program does it, in a process of its own: it keeps global state and may never finish."""

import json
import os
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from worksite.errors import LONGEST_CAUSE, InputError
from worksite.files.xml import Element
from worksite.model.packages import Finder

MAX_BYTES = 20_000_000  # of each URDF or xacro file, and of what it expands to
MAX_SECONDS = 30


def expanded(path: Path, finder: Finder, arguments: Mapping[str, str], warnings: list[str]) -> Element:
    request = {"path": str(path), "package_path": [*map(str, finder.given)], "arguments": dict(arguments)}
    try:
        done = subprocess.run(
            [sys.executable, "-P", "-m", "worksite.model.urdf.xacro_process"],
            input=json.dumps(request).encode(),
            capture_output=True,
            timeout=MAX_SECONDS,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        )
    except subprocess.TimeoutExpired:
        raise InputError(f"{path}: its macros had not finished expanding at the limit of {MAX_SECONDS} s") from None
    if done.returncode != 0:
        cause = done.stderr.decode(errors="replace").strip()[-LONGEST_CAUSE:]
        raise InputError(f"{path}: xacro stopped: {cause}")
    answer = json.loads(done.stdout)
    if "error" in answer:
        raise InputError(answer["error"])
    warnings += answer["warnings"]
    return _element(*answer["robot"])


def _element(tag: str, attributes: dict[str, str], place: str, children: list[Any]) -> Element:
    return Element(tag, attributes, place, children=[_element(*each) for each in children])

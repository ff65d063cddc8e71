"""Bundles the page whenever a wheel is built, an editable one too."""

import runpy
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class PageHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        runpy.run_path(str(Path(self.root, "src", "worksite", "viewer", "bundle.py")))["bundle"]()

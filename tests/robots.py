"""The robots of the example-robot-data package."""

from importlib.metadata import distribution

ROOT = distribution("example-robot-data").locate_file("cmeel.prefix/share/example-robot-data/robots")
URDFS = {path.stem: path for path in sorted(ROOT.rglob("*.urdf")) if "<link" in path.read_text(encoding="utf-8")}

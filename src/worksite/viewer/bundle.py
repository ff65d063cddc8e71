"""Bundles web/ into one script. The build hook runs this file on its own, so it imports nothing of ours."""

import os
import subprocess
from importlib import metadata
from pathlib import Path

STATIC = Path(__file__).resolve().parent / "static"
SOURCES = Path(__file__).resolve().parents[3] / "web"  # exists only in a clone
SCRIPT, STYLE = STATIC / "page.js", STATIC / "page.css"
_STYLED = ("core", "forestry", "scene", "cell", "classroom")  # the folders with a style sheet, in the cascade's order


def is_stale() -> bool:
    """Whether this is a clone whose page has changed since it was bundled."""
    if not (SOURCES / "main.ts").is_file():
        return False
    sources = [path for path in SOURCES.rglob("*") if path.suffix in (".ts", ".css", ".json")]
    return not SCRIPT.is_file() or max(path.stat().st_mtime for path in sources) > SCRIPT.stat().st_mtime


def _deno() -> str:
    """By the package's list of files, because its own `find_deno_bin` does not look in pip's build environment."""
    for file in metadata.files("deno") or ():
        if file.name in ("deno", "deno.exe"):
            return os.path.normpath(file.locate())
    raise ImportError("the deno package lists no program")


def bundle() -> None:
    """Raises ImportError without the deno package, and RuntimeError if it fails."""
    STATIC.mkdir(exist_ok=True)
    draft = STATIC / f"draft-{os.getpid()}.js"
    command = [_deno(), "bundle", "--quiet", "--minify", "--platform=browser", "-o", str(draft), "main.ts"]
    settings = {**os.environ, "DENO_NO_UPDATE_CHECK": "1", "NO_COLOR": "1"}
    done = subprocess.run(command, cwd=SOURCES, env=settings, capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode:
        raise RuntimeError(f"The page could not be bundled. That needs the npm registry, for three.js.\n{done.stderr}")
    STYLE.write_bytes(b"\n".join((SOURCES / part / "style.css").read_bytes() for part in _STYLED))
    draft.replace(SCRIPT)

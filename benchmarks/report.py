"""Runs the benchmarks and writes their two pages. Given names, it runs only those and keeps the other sections."""

import argparse
import ast
import os
import platform
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from pathlib import Path
from time import perf_counter

from common import ROOT, progress

from worksite.files.atomic import write_files

PAGE, REAL_PAGE = ROOT / "docs" / "performance.md", ROOT / "docs" / "real-machines.md"
REAL = ("fidelity", "forwarding", "soil")  # for the second page, whose opening is written by hand
SCRIPTS = (  # in the pages' order
    *REAL,
    *("acceptance", "grapple", "planning", "job", "safety", "beside_release", "saved_states", "endurance", "week"),
    *("scale", "standing_trees", "start_and_memory", "cab", "longest_step", "page_load", "classroom", "recording"),
    *("cut", "paper_scene", "pile", "arm", "legged", "timber", "drawing", "proxy", "servo", "paths", "crowd"),
    *("inverse_kinematics", "program", "sensors", "learning", "batch"),
)
LONG = ("week", "job", "endurance", "acceptance", "recording", "crowd", "standing_trees", "scale", "saved_states")
FAILED = "**The script failed,** so there are no figures."
VERSIONS = {"Numba": "numba", "MuJoCo": "mujoco", "Rapier": "rapier3d", "JuPedSim": "jupedsim", "pyrvo": "pyrvo"}

OPENING = """# Performance

`python benchmarks/report.py` writes this page and the tables of [Simulated and real](real-machines.md), in about six
hours, after `pip install -e ".[bench]"`. Given the names of scripts, it runs only those. The real stands, maps and
StanForD files are not shipped: the scripts look for them in `../shared/data` beside the repository.

Measured on {processor}, with {cores} cores, {system} and Python {python}; {versions}.
A figure is for one core and 10 ms steps, unless it says otherwise. The long scripts ran two at a time:
{long}. Timings on a virtual machine vary by up to 2.5 times from run to run, so compare within one table.

**Bold** figures miss their target. {missed}
"""


def processor() -> str:
    info = Path("/proc/cpuinfo")
    found = re.search(r"model name\s*: (.*)", info.read_text(encoding="utf-8")) if info.exists() else None
    return found[1] if found else platform.processor() or platform.machine()


def measure(name: str) -> str:
    script, began = ROOT / "benchmarks" / f"{name}.py", perf_counter()
    done = subprocess.run([sys.executable, "-X", "utf8", script], capture_output=True, encoding="utf-8")
    progress(f"{name}: {perf_counter() - began:.0f} s" if done.returncode == 0 else f"{name} failed:\n{done.stderr}")
    title, method = str(ast.get_docstring(ast.parse(script.read_text(encoding="utf-8")))).split("\n\n", 1)
    return f"## {title}\n\n`{name}.py`. {method}\n\n{FAILED if done.returncode else done.stdout.strip()}\n"


def parts_of(page: Path) -> list[str]:
    return re.split(r"\n(?=## )", page.read_text(encoding="utf-8"))


def kept_sections() -> dict[str, str]:
    parts = [*parts_of(PAGE), *parts_of(REAL_PAGE)]
    return {found[1]: part for part in parts if (found := re.match(r"## .*\n\n`(\w+)\.py`\. ", part))}


def write_pages(sections: dict[str, str]) -> None:
    ordered = [sections[name] for name in SCRIPTS if name in sections and name not in REAL]
    titles = [section.splitlines()[0].removeprefix("## ") for section in ordered if "**" in section]
    links = [f"[{title}](#{re.sub('[^a-z -]', '', title.lower()).replace(' ', '-')})" for title in titles]
    opening = OPENING.format(
        processor=processor(),
        cores=os.cpu_count(),
        system=platform.system(),
        python=platform.python_version(),
        versions=", ".join(f"{title} {version(package)}" for title, package in VERSIONS.items()),
        long=", ".join(f"`{name}.py`" for name in LONG),
        missed=f"They are under {', '.join(links)}." if links else "There are none.",
    )
    real = [parts_of(REAL_PAGE)[0], *(sections[name] for name in REAL)]
    write_files({PAGE: "\n".join([opening, *ordered]), REAL_PAGE: "\n".join(real)})


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(SCRIPTS)}")
    names = parser.parse_args().names or SCRIPTS
    if unknown := set(names) - set(SCRIPTS):
        parser.error(f"there is no {', '.join(sorted(unknown))}; choose from {', '.join(SCRIPTS)}")
    write_pages(kept_sections())  # If a peer is not installed, this fails before anything is measured.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # Else each start would compile its Python too, as no user's does.
    subprocess.run([sys.executable, "-m", "worksite", "compile"], check=True)
    failures = 0
    for chosen, at_once in (([k for k in names if k not in LONG], 1), ([k for k in LONG if k in names], 2)):
        with ThreadPoolExecutor(at_once) as pool:
            for name, section in zip(chosen, pool.map(measure, chosen), strict=True):
                failures += FAILED in section
                write_pages(kept_sections() | {name: section})
    return min(failures, 1)


if __name__ == "__main__":
    sys.exit(main())

"""What the benchmark scripts share."""

import sys
from pathlib import Path

from worksite.forestry.site import Site, load_site

ROOT = Path(__file__).resolve().parents[1]
DATA = ROOT.parent / "shared" / "data"
RESULTS = ROOT / "benchmarks" / "results"

CASES = {  # name: stand, terrain, trees to take
    "spruces": ("stands/spruces.csv", None, 20),
    "longleaf": ("stands/longleaf.csv", None, 20),
    "chablais": ("stands/chablais.csv", "terrain/chablais.asc", 10),
    "generated": (None, None, 200),
}


def available_cases() -> list[str]:
    if DATA.is_dir():
        return list(CASES)
    print(f"The real stands are not in {DATA}, so only the generated one is run.", file=sys.stderr)
    return ["generated"]


def site_for(case: str, seed: int) -> Site:
    stand, terrain, _ = CASES[case]
    return load_site(DATA / stand if stand else None, DATA / terrain if terrain else None, seed=seed)


def verdict(met: bool) -> str:
    return "met" if met else "MISSED"

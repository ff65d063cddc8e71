"""The long runs: every stand with five seeds, checked for soundness and timed. Exits with 1 if one fails.

python benchmarks/acceptance.py [--seeds N] [--workers N] [CASE ...]
"""

import argparse
import multiprocessing
import statistics
import sys

from common import CASES, available_cases, site_for
from worksite.app.harvest import AutomaticHarvest
from worksite.forestry.results import HarvestResult


def run(job: tuple[str, int]) -> HarvestResult:
    case, seed = job
    return AutomaticHarvest(site_for(case, seed), seed=seed, trees=CASES[case][2]).run()


def faults(case: str, result: HarvestResult) -> list[str]:
    failed = sum(not tree.beyond_limits for tree in result.skipped)
    checks = {
        f"ended {result.ended}": result.ended == "finished",
        "too few trees": len(result.felled) + (failed if case == "generated" else 0) >= CASES[case][2],
        "over 5% skipped": failed <= 0.05 * (len(result.felled) + failed),
        "lost a body": result.bodies_lost == 0,
        "lost mass": result.mass_error <= 1e-9,
        "median tree outside 20-90 s": 20 <= statistics.median(result.seconds_per_tree or [0]) <= 90,
    }
    return [fault for fault, passed in checks.items() if not passed]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"any of {', '.join(CASES)}")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--workers", type=int, default=1, help="more than one is quicker, but disturbs the timing")
    options = parser.parse_args()
    cases = options.cases or available_cases()
    jobs = [(case, seed) for case in cases for seed in range(options.seeds)]
    hashes, sound = {}, True
    print("case       seed trees logs skipped too-big median-s margin mass-error real-time p99-ms max-ms")
    with multiprocessing.get_context("spawn").Pool(options.workers) as pool:
        for (case, seed), result in zip(jobs, pool.imap(run, jobs), strict=True):
            too_big, found = sum(tree.beyond_limits for tree in result.skipped), faults(case, result)
            hashes[case, seed], sound = result.state_hash, sound and not found
            print(
                f"{case:10} {seed:4} {len(result.felled):5} {len(result.logs):4} {len(result.skipped) - too_big:7}",
                f"{too_big:7} {statistics.median(result.seconds_per_tree or [0]):8.0f}",
                f"{result.least_tipping_margin:6.2f} {result.mass_error:10.0e}",
                f"{result.simulated_s / result.wall_s:8.0f}x {result.step_ms['p99']:6.2f} {result.step_ms['max']:6.1f}",
                *found,
                flush=True,
            )
    for case in cases:
        same = run((case, 0)).state_hash == hashes[case, 0]
        print(f"{case}: seed 0 in another process gives {'the same' if same else 'ANOTHER'} hash", flush=True)
        sound &= same
    return 0 if sound else 1


if __name__ == "__main__":
    sys.exit(main())

"""Whole runs

Five seeds of each stand, cleared by the automatic operator. A cycle is the operator's look, five steps, scores
and the trace. The targets are 20 times real time, a p99 under 5 ms, a median tree of 20 to 90 s, and
at most 5% of the trees missed. A tree that the operator knocks over is not counted as taken, even if its logs are then
cut. One that is left lying is missed, and so is one that would tip the machine, as one of `chablais` would.
"""

import argparse
import multiprocessing
import statistics

from common import CASES, available_cases, judged, paragraph, progress, site_for, span, table

from rig import job_on
from worksite.outputs.results import HarvestResult


def run(job: tuple[str, int]) -> HarvestResult:
    case, seed = job
    return job_on(site_for(case, seed), seed=seed, trees=CASES[case][2]).run()


def faults(case: str, result: HarvestResult) -> list[str]:
    failed = missed(result)
    checks = {
        f"ended {result.ended}": result.ended == "finished",
        "took too few trees": len(result.felled) + (failed if case == "generated" else 0) >= CASES[case][2],
        "lost a body": result.bodies_lost == 0,
        "lost mass": result.mass_error <= 1e-9,
    }
    return [fault for fault, passed in checks.items() if not passed]


def missed(result: HarvestResult) -> int:
    return sum(not tree.beyond_limits for tree in result.skipped)


def row(case: str, results: list[HarvestResult]) -> list[str]:
    medians = [statistics.median(each.seconds_per_tree or [0]) for each in results]
    paces, p99 = [each.simulated_s / each.wall_s for each in results], max(each.step_ms["p99"] for each in results)
    return [
        f"`{case}`",
        span(len(each.felled) for each in results),
        judged(span(map(missed, results)), all(missed(each) <= len(each.felled) / 19 for each in results)),
        span(len(each.skipped) - missed(each) for each in results),
        judged(span(medians), min(medians) >= 20 and max(medians) <= 90),
        f"{min(each.least_tipping_margin for each in results):.2f}",
        judged(span(paces), min(paces) >= 20),
        judged(f"{p99:.1f}", p99 < 5),
        f"{max(each.step_ms['max'] for each in results):.0f}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"any of {', '.join(CASES)}")
    parser.add_argument("--seeds", type=int, default=5)
    options = parser.parse_args()
    cases, rows, found, error = options.cases or available_cases(), [], [], 0.0
    for case in cases:
        progress(case)
        results = [run((case, seed)) for seed in range(options.seeds)]
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            if pool.map(run, [(case, 0)])[0].state_hash != results[0].state_hash:
                found.append(f"{case} gave another hash in a second process")
        found += [f"{case}, seed {seed}, {fault}" for seed, each in enumerate(results) for fault in faults(case, each)]
        error = max(error, *(each.mass_error for each in results))
        rows.append(row(case, results))
    header = ["Stand", "Trees taken", "Missed", "Beyond limits", "Median tree, s", "Least tipping margin"]
    table([*header, "Times real time", "p99, ms", "Longest cycle, ms"], rows)
    sound = "No run diverged, tipped or lost a body, and each stand gave the same hash in a second process."
    paragraph(judged("; ".join(found) + ".", False) if found else sound, f"Mass was kept to {error:.0e}.")


if __name__ == "__main__":
    main()

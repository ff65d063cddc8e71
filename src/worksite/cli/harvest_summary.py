"""What a harvest did, in a few lines."""

from pathlib import Path

from worksite.cli.progress import clock
from worksite.outputs.results import HarvestResult
from worksite.site.endings import FAILURES


def summary(result: HarvestResult, folder: Path, timed: bool) -> str:
    volume = sum(log.volume for log in result.logs)
    speed = f", {result.simulated_s / result.wall_s:.0f} times real time" if result.wall_s > 0 else ""
    lines = [
        f"Felled {_count(len(result.felled), 'tree')}: {_count(len(result.logs), 'log')}, {volume:.2f} m3 over bark.",
        *[f"Simulated {clock(result.simulated_s)} in {result.wall_s:.1f} s{speed}."] * timed,
    ]
    if pace := result.scores.get("m3_per_hour"):
        took = clock(result.scores["time_s"] or 0) + " of machine time" * (len(result.machines) > 1)
        lines.append(f"The work took {took}, at {pace:.1f} m3 an hour.")
    for machine in result.machines if len(result.machines) > 1 else ():
        trees, made = int(machine.scores["trees"] or 0), machine.scores["volume_m3"] or 0
        lines.append(f"{machine.name}: {_count(trees, 'tree')}, {made:.2f} m3.")
    if result.skipped:
        beyond = sum(tree.beyond_limits for tree in result.skipped)
        skipped = _count(len(result.skipped), "tree")
        lines.append(f"Skipped {skipped}, {beyond} of them beyond the machine's limits; report.json gives the reasons.")
    if verdict := result.verdict:
        lines += [f"{verdict.title}: {verdict.word}.", *verdict.remarks()]
    if result.ended in FAILURES and (failure := f"{FAILURES[result.ended]}.") not in lines:
        lines.append(failure)
    return "\n".join([*lines, f"Results are in {folder}\n"])


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"

"""Standing trees

The same job of 20 trees in generated stands of three sizes, with three seeds each. The target is at most 1.3 times the
cost for ten times the trees.
"""

from common import judged, table

from rig import job_on
from worksite.forest.tract import load_tract

SEEDS = range(3)


def mean_step_ms(count: int) -> float:
    sites = (load_tract(seed=seed, generated_trees=count) for seed in SEEDS)
    results = [job_on(site, seed=seed, trees=20).run() for seed, site in zip(SEEDS, sites, strict=True)]
    return sum(result.step_ms["mean"] for result in results) / len(results)


if __name__ == "__main__":
    counts = (200, 2_000, 20_000)
    costs = list(map(mean_step_ms, counts))
    figures = [
        judged(f"{cost:.3f}", cost <= 1.3 * before) for before, cost in zip([costs[0], *costs], costs, strict=False)
    ]
    table(["Standing trees", *(f"{count:,}" for count in counts)], [["Mean step, ms", *figures]])

"""What standing trees cost: the same job of 20 trees in generated stands of growing size."""

from common import verdict
from worksite.app.harvest import AutomaticHarvest
from worksite.forestry.site import load_site

SEEDS = range(3)


def mean_step_ms(count: int) -> float:
    sites = (load_site(seed=seed, generated_trees=count) for seed in SEEDS)
    results = [AutomaticHarvest(site, seed=seed, trees=20).run() for seed, site in zip(SEEDS, sites, strict=True)]
    return sum(result.step_ms["mean"] for result in results) / len(results)


if __name__ == "__main__":
    costs = {count: mean_step_ms(count) for count in (200, 2_000, 20_000)}
    for count, cost in costs.items():
        print(f"{count:6} standing trees: {cost:.3f} ms a step, {cost / costs[200]:.2f} times the first")
    print(f"Ten times the trees costs at most 1.3 times: {verdict(costs[2_000] <= 1.3 * costs[200])}")

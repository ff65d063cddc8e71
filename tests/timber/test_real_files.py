import pytest

from worksite.forest.stands.reader import read_stand
from worksite.timber.prices import Cutting
from worksite.timber.rebucking import Rebucking
from worksite.timber.stanford.reader import StanfordFile
from worksite.timber.totals import total_up

PUBLISHED = {
    "komatsu-v2.1": (9, 40, 3.0863, 2.7320, 0),
    "deere-v3.0": (31, 57, 3.1160, 2.7490, 0),
    "komatsu-v3.3": (59, 105, 7.7460, 6.9681, 0),
    "komatsu-v3.3-multitree": (4, 6, 0.6325, 0.5665, 0.0310),
    "deere-v3.6": (141, 159, 9.5940, 8.7120, 0.0800),
}


@pytest.fixture
def path(shared_data):
    return lambda name: shared_data / "stanford" / f"{name}.hpr"


@pytest.mark.parametrize("name", PUBLISHED)
def test_totals(path, name):
    totals = total_up([path(name), path(name)])
    assert (
        tuple(totals.overall[key] for key in ("stems", "logs", "m3sob", "m3sub", "m3sobEstimated")) == PUBLISHED[name]
    )
    assert sum(row["m3sob"] for row in totals.products) == pytest.approx(PUBLISHED[name][2], abs=1e-3)


@pytest.mark.parametrize(
    ("name", "within"),
    [
        ("komatsu-v3.3", 0.005),
        ("komatsu-v3.3-multitree", 0.005),
        ("komatsu-v2.1", 0.03),
        ("deere-v3.0", 0.03),
        ("deere-v3.6", 0.03),
    ],
)
def test_volumes_from_measured_and_estimated_profiles(path, name, within):
    stems = list(Rebucking(path(name)))
    assert (sum(s.m3sob for s in stems), sum(s.m3sub for s in stems)) == pytest.approx(PUBLISHED[name][2:4], within)


def test_bucking_again_beats_the_machine(path):
    file = StanfordFile(path("komatsu-v3.3"))

    def is_manual(log):
        if (product := file.definitions.prices.products.get(log.product)) is None:
            return False
        diameter = max(limit for limit in product.diameters if limit <= log.diameters["Top ub"])
        return product.cells[diameter, max(cm for cm in product.lengths if cm <= log.length)][1] is Cutting.MANUAL_ONLY

    manual = {stem.key for stem in file.stems() if any(map(is_manual, stem.logs))}
    values = {s.key: [sum(log.value for log in logs) for logs in (s.as_cut, s.optimal)] for s in Rebucking(file.path)}
    assert sum(as_cut for as_cut, _ in values.values()) == pytest.approx(1947.1, abs=0.05)
    free = [pair for key, pair in values.items() if key not in manual]
    assert len(free) == 56 and sum(best for _, best in free) > 1.05 * sum(as_cut for as_cut, _ in free)


@pytest.mark.parametrize("name", PUBLISHED)
def test_no_sold_log_is_worthless_and_no_stem_beats_its_optimum(path, name):
    file = StanfordFile(path(name))
    logs = {stem.key: stem.logs for stem in file.stems()}
    for stem in Rebucking(path(name)):
        assert sum(log.value for log in stem.optimal) >= sum(log.value for log in stem.as_cut) - 1e-6
        sold = [log.product in file.definitions.prices.products for log in logs[stem.key]]
        assert [log.product is not None for log in stem.as_cut] == sold


@pytest.mark.parametrize("name", PUBLISHED)
def test_rebuilt_trees_have_heights_that_trees_can_have(path, name):
    stand = read_stand(path(name))
    assert len(stand) == PUBLISHED[name][0]
    assert (stand.height < 1.3 + 170 * stand.dbh).all() and stand.height.max() < 32

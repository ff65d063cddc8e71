import math
import random
from functools import cache

import pytest

from stanford_files import hpr, product, stem
from worksite.timber.rebucking import Rebucking

MANUAL, FORBIDDEN = "Only logs bucked manually allowed", "Forbidden to buck the log even manually"


@pytest.fixture
def buck(tmp_path):
    def buck(*parts, **options):
        (tmp_path / "a.hpr").write_text(hpr(*parts, **options), encoding="utf-8")
        buck.work = Rebucking(tmp_path / "a.hpr")
        return list(buck.work)[-1]

    return buck


def cuts(result):
    return [(int(log.product.key), log.start, log.length) for log in result.optimal]


def cylinder(mm, cm):
    return math.pi / 4 * (mm / 1000) ** 2 * cm / 100


@pytest.mark.parametrize("seed", range(25))
def test_it_equals_a_search_through_every_way_to_cut(buck, seed):
    rng = random.Random(seed)
    end = rng.randint(40, 70)
    over = [260 - at * (2 + seed % 2) for at in range(end + 1)]
    grades = ((0, 1), (rng.randint(5, 30), 2), (rng.randint(31, 40), rng.choice((1, 3))))
    rules = []
    for _ in range(3):
        diameters, lengths = sorted(rng.sample(range(60, 240), 3)), sorted(rng.sample(range(10, 34, 4), 3))
        prices = {(d, length): rng.randint(50, 500) for d in diameters for length in lengths}
        banned = {cell: rng.choice((MANUAL, FORBIDDEN)) for cell in prices if rng.random() < 0.25}
        limits = {
            "min_top": rng.randint(60, 150),
            "max_butt": rng.randint(200, 280),
            "class_max": rng.randint(200, 260),
        }
        limits |= {"margin": rng.randint(0, 1), "window": rng.randint(0, 2), "top": rng.choice((0, 5))}
        limits |= {"under": rng.choice(("true", "false")), "grades": rng.sample((1, 2, 3), rng.randint(2, 3))}
        rules.append((diameters, lengths, prices, banned, limits))

    def logs_from(start):
        for diameters, lengths, prices, banned, s in rules:
            d = [mm - 10 * (s["under"] == "true") for mm in over]
            for length in lengths:
                if (stop := start + length + s["margin"] + s["window"]) > end:
                    continue
                top, along = d[stop - s["top"]], {[g for at, g in grades if at <= cm][-1] for cm in range(start, stop)}
                cell = max((limit for limit in diameters if limit <= top), default=None), length
                fits = s["min_top"] <= top <= s["class_max"] and d[start] <= s["max_butt"] and along <= set(s["grades"])
                if fits and cell in prices and cell not in banned:
                    yield (
                        stop,
                        prices[cell] * sum(cylinder(d[k], 0.5) + cylinder(d[k + 1], 0.5) for k in range(start, stop)),
                    )

    options = cache(lambda start: list(logs_from(start)))

    def every_total(start):
        yield 0.0
        for first in range(start, end):
            for stop, value in options(first):
                yield from (value + rest for rest in every_total(stop))

    products = [product(k, r[0], r[1], lambda *cell, r=r: r[2][cell], r[3], **r[4]) for k, r in enumerate(rules, 1)]
    result = buck(*products, stem(profile=tuple(enumerate(over)), grades=grades))
    assert sum(log.value for log in result.optimal) == pytest.approx(max(every_total(0)), abs=1e-9)
    assert all((log.start + log.length, pytest.approx(log.value)) in options(log.start) for log in result.optimal)


@pytest.mark.parametrize(("criterion", "paid"), [(FORBIDDEN, 0), (MANUAL, 900)])
def test_a_barred_cell_is_never_proposed_whatever_its_price(buck, criterion, paid):
    dear = product(1, (100,), (400, 500), lambda d, cm: 900 if cm == 500 else 100, {(100, 500): criterion})
    assert cuts(buck(dear, stem())) == [(1, 0, 400), (1, 400, 400)]
    result = buck(dear, stem(logs=[(1, 500)]))
    assert cuts(result) == ([(1, 0, 500), (1, 500, 400)] if paid else [(1, 0, 400), (1, 400, 400)])
    assert result.as_cut[0].value == pytest.approx(paid * cylinder(200, 500))


def test_top_and_butt_limits_each_hold_at_their_own_end(buck):
    cone = stem(profile=((0, 400), (600, 100)))  # 0.5 mm a cm
    assert cuts(buck(product(lengths=(400,), min_top=150, max_butt=350), cone)) == [(1, 100, 400)]
    assert not buck(product(lengths=(400,), min_top=160, max_butt=350), cone).optimal
    assert cuts(buck(product(lengths=(400,), class_max=200), cone)) == [(1, 0, 400)]


@pytest.mark.parametrize(("mm", "cm", "price"), [(200, 430, 4), (199, 430, 3), (200, 429, 2), (199, 429, 1)])
def test_a_log_on_a_class_edge_is_in_that_class(buck, mm, cm, price):
    matrix = product(1, (100, 200), (400, 430), lambda d, length: 1 + (d == 200) + 2 * (length == 430))
    result = buck(matrix, stem(profile=((0, mm), (500, mm)), logs=[(1, cm)]))
    assert result.as_cut[0].value == pytest.approx(price * cylinder(mm, cm))


def test_the_second_adjustment_takes_the_nearest_class(buck):
    matrix = product(1, (220, 230), (400, 430), lambda d, length: d + length, adjust=2)
    result = buck(matrix, stem(profile=((0, 227), (900, 227)), logs=[(1, 427), (1, 414)]))
    assert [log.value / cylinder(227, log.length) for log in result.as_cut] == pytest.approx([660, 630])


def test_lengths_are_not_floored_to_a_grid(buck):
    assert cuts(buck(product(lengths=(365,)), stem(profile=((0, 200), (730, 200))))) == [(1, 0, 365), (1, 365, 365)]
    assert len(buck(product(lengths=(365,)), stem(profile=((0, 200), (729, 200)))).optimal) == 1
    assert cuts(buck(product(lengths=(342,), margin=2, window=3), stem()))[0] == (1, 0, 347)


def test_each_product_has_its_own_volume_and_bark(buck):
    products = [
        product(1),
        product(2, under="true"),
        product(
            3, under="true", top=10, volume="Calculated Norwegian mid", paid="Rounded downwards to nearest dm-module"
        ),
        product(4, volume="Top", paid="Length as defined in LengthClasses"),
        product(5, volume="Mid"),
    ]
    values = [
        buck(*products, stem(profile=((0, 243), (430, 200)), logs=[(k, 420)])).as_cut[0].value for k in range(1, 6)
    ]
    frustum = [cylinder(1, 420) * (a * a + a * b + b * b) / 3 for a, b in ((243, 201), (233, 191))]
    norwegian = math.pi / 4 * ((19 + 0.5 + 4.2 / 2) / 100) ** 2 * 4.2
    assert values == pytest.approx(
        [100 * m3 for m3 in (*frustum, norwegian, cylinder(201, 400), cylinder(222, 420))], 1e-5
    )


def test_a_grade_must_be_permitted_along_the_whole_log(buck):
    assert cuts(buck(product(), stem(grades=((0, 1), (399, 6), (450, 1))))) == [(1, 450, 400)]
    assert cuts(buck(product(), stem(grades=((0, 1), (400, 6))))) == [(1, 0, 400)]


def test_a_grade_rounded_down_from_a_cut_does_not_spoil_the_log_before(buck):
    assert buck(product(), stem(grades=((0, 1), (400, 7)), logs=[(1, 404)])).as_cut[0].value > 0
    assert buck(product(), stem(grades=((0, 1), (380, 7)), logs=[(1, 404)])).as_cut[0].value == 0


def test_the_version_in_force_is_used(buck):
    dates = ("2024-01-01T00:00:00Z", "2024-03-01T00:00:00.1234567+01:00", "2024-06-01T00:00:00Z")
    versions = [product(k, price=100 * k, user="saw", date=date) for k, date in enumerate(dates, 1)]
    for date, key in (("2023-01-01T00:00:00Z", 1), ("2024-04-01T00:00:00Z", 2), (None, 3)):
        assert cuts(buck(*versions, stem(date=date)))[0][0] == key
    assert cuts(buck(*versions, stem(logs=[(1, 400)])))[0][0] == 1


def test_a_butt_log_product_is_cut_only_there(buck):
    butt = product(1, price=500, more="<ProductCondition>Buck butt-log only</ProductCondition>")
    assert cuts(buck(butt, product(2), stem())) == [(1, 0, 400), (2, 400, 400)]


def test_rules_that_are_not_applied_are_reported(buck):
    more = (
        "<LengthDistributionDefinition><DistributionAllowed>true</DistributionAllowed></LengthDistributionDefinition>"
    )
    buck(product(more=more), product(2, volume="Calculated Estonian mid"), stem(), bark="German")
    said = " ".join(buck.work.unsupported)
    assert all(words in said for words in ("length distribution", "'Product 1'", "Estonian", "'German'"))


@pytest.mark.parametrize(("codes", "reported"), [((11, 11), False), ((11, 12), True)])
def test_stem_types_are_reported_where_they_could_matter(buck, codes, reported):
    buck(*(product(key, more=f"<StemTypeCode>{code}</StemTypeCode>") for key, code in enumerate(codes, 1)), stem())
    assert any("stem types" in rule for rule in buck.work.unsupported) == reported


def test_a_stem_without_a_profile_gets_an_estimated_one(buck):
    result = buck(product(), stem(profile=(), logs=[(1, 400), (1, 400)]))
    assert result.estimated and cuts(result) == [(1, 0, 400), (1, 400, 400)]
    assert result.as_cut[1].value == pytest.approx(100 * cylinder(165, 400), 0.01)


def worth(logs):
    return sum(log.value for log in logs)


def test_a_product_that_permits_no_grade_is_switched_off(buck):
    off, pulp = product(1, price=600, grades=()), product(2, price=200)
    assert cuts(buck(off, pulp, stem(logs=[(2, 400)]))) == [(2, 0, 400), (2, 400, 400)]
    ungraded = off.replace("<PermittedGradesDefinition></PermittedGradesDefinition>", "")
    assert cuts(buck(ungraded, pulp, stem(logs=[(2, 400)]))) == [(1, 0, 400), (1, 400, 400)]


def test_a_top_log_of_free_length_reaches_the_least_diameter(buck):
    cone = stem(profile=((0, 200), (1000, 0)))  # It is under 49.5 mm from 753 cm on.
    options = {"diameters": (50,), "lengths": (300,), "length_max": 550}
    assert cuts(buck(product(**options), cone)) == [(1, 0, 300), (1, 300, 300)]
    assert cuts(buck(product(**options, more="<TopLogFreeBuck>true</TopLogFreeBuck>"), cone)) == [
        (1, 0, 300),
        (1, 300, 452),
    ]
    assert not buck.work.unsupported


@pytest.mark.parametrize("seed", range(10))
def test_the_optimum_is_never_below_what_was_cut(buck, seed):
    rng = random.Random(seed)
    products = [
        product(k, (50, 120), (300, 400), lambda *_: rng.randint(100, 900), {(120, 400): MANUAL}, length_max=480)
        for k in (1, 2)
    ]
    logs = [(rng.choice((1, 2, 9)), rng.randint(290, 480)) for _ in range(3)]
    result = buck(*products, stem(profile=rng.choice([(), ((0, 250), (sum(cm for _, cm in logs), 90))]), logs=logs))
    assert worth(result.optimal) >= worth(result.as_cut) - 1e-6 > 0


@pytest.mark.parametrize(
    "grades",
    [
        ((0, 1), (397, 6), (808, 1)),
        ((0, 6), (4, 1), (409, 6), (815, 1)),
        ((0, 6), (0, 1), (404, 6), (808, 6), (808, 1)),
        ((0, 1), (404, 6), (404, 1), (808, 1)),
    ],
)
def test_a_sold_log_keeps_its_value_where_grades_change_near_a_cut(buck, grades):
    tall = stem(profile=((0, 200), (1300, 200)), logs=[(1, 404), (2, 404), (1, 404)], grades=grades)
    result = buck(product(1), product(2, grades=(6,)), tall)
    assert [log.value for log in result.as_cut] == pytest.approx([100 * cylinder(200, 404)] * 3)


def test_of_two_grades_at_one_place_the_later_holds(buck):
    assert len(buck(product(), stem(grades=((0, 1), (305, 6), (305, 1)))).optimal) == 2
    assert not buck(product(), stem(grades=((0, 1), (305, 1), (305, 6)))).optimal


@pytest.mark.parametrize(
    ("version", "at", "sold"), [("1.27.17", 40, True), ("1.27.17", 400, True), ("2.1.25", 40, False)]
)
def test_one_control_system_writes_grades_in_dm(buck, version, at, sold):
    program = f"<MachineApplicationVersion>TimbermaticH {version}</MachineApplicationVersion>"
    result = buck(
        program, product(1), product(2, grades=(2,)), stem(logs=[(1, 400), (2, 400)], grades=((0, 1), (at, 2)))
    )
    assert [log.value > 0 for log in result.as_cut] == [sold, True]

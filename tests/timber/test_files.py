import io
import json
import math
import zipfile
from pathlib import Path

import pytest

from stanford_files import hpr, product, stem
from worksite.cli.main import main
from worksite.errors import InputError
from worksite.timber.price_files import load_prices
from worksite.timber.species import Species

ONE = hpr(product(), stem(logs=[(1, 400)], date="2024-03-15T08:43:05.1942272+01:00"))


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(line, **files):
        for name, content in files.items():
            Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
        with pytest.raises(SystemExit) as stop:
            main(line.split())
        out, err = capsys.readouterr()
        return (json.loads(out) if "--json" in line else out) if stop.value.code == 0 else (stop.value.code, err)

    return run


@pytest.mark.parametrize(
    "content",
    [
        ONE.encode("utf-8-sig"),
        ONE.encode("utf-16"),
        ("\r\n" + ONE.replace("\n", "\r\n")).encode(),
        hpr(product(date="0001-01-01T01:00:00+01:00"), stem(logs=[(1, 400)])),
        ONE.replace("</Machine>", f"<Extension>{stem(2, logs=[(1, 400)])}</Extension></Machine>"),
    ],
    ids=["byte-order mark", "utf-16", "blank line", "no dates", "stem in an extension"],
)
def test_odd_files_give_the_same_answer(run, content):
    for command in ("timber", "buck"):
        assert run(f"{command} b --json", b=content) == run(f"{command} a --json", a=ONE)


def test_multi_tree_stems_are_counted(run):
    file = hpr(product(), stem(1, logs=[(1, 400)]), stem(2, (), [(1, 400), (1, 300)], kind="Multi"))
    totals = run("timber a --json", a=file)
    assert [totals[key] for key in ("stems", "logs", "m3sob", "m3sobEstimated")] == [2, 3, 0.1, 0.2]
    assert run("buck a --json")["skipped"] == [{"key": "2", "reason": "it was processed in a bunch"}]


def test_snapshots_merge_and_long_machine_keys_stay_apart(run):
    first, second = stem(1, logs=[(1, 400)]), stem(2, logs=[(1, 400)])
    early = hpr(product(), first, machine="123456789012345678")
    late = hpr(product(), stem(1, logs=[(1, 400), (1, 400)]), second, machine="123456789012345678")
    other = hpr(product(), first, machine="123456789012345679")
    for order in ("a b c", "c b a"):
        totals = run(f"timber {order} --json", a=early, b=late, c=other)
        assert (totals["stems"], totals["logs"], totals["repeats"]) == (3, 4, 1)


def test_names_stay_text_in_the_table(run):
    assert "Total" in run("timber a --csv t.csv", a=ONE.replace("Product 1", "=1+1, &lt;b&gt;"))
    assert Path("t.csv").read_text().splitlines()[1] == 'GRAN,"\'=1+1, <b>",1,0.1,0.0,0.0,0.0'


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (ONE[:-40], "cut off"),
        (ONE.replace(">0.1<", ">0,1<"), "<LogVolume> has '0,1'"),
        (ONE.replace(">400</LogL", ">1e9</LogL"), "<LogLength>"),
        (ONE.replace('"cm"', '"ft"'), "lengthUnit"),
        (ONE.replace("No limit", "Maybe"), "The choices are"),
        (ONE.replace("?>", '?><!DOCTYPE a [<!ENTITY b "c">]>'), "DOCTYPE"),
        ("<robot/>", "not StanForD"),
        ("", "not XML"),
    ],
    ids=range(8),
)
def test_bad_files_get_one_message(run, content, cause):
    code, err = run("timber a --csv t.csv", a=content)
    assert code == 2 and cause in err and err.count("\n") == 1 and not Path("t.csv").exists()


def test_a_pin_prices_another_file(run):
    body = product(price=250).replace("<ProductKey>1</ProductKey>", "<ProductUserID>saw</ProductUserID>")
    body = body.replace(
        "<ProductUserID>p1</ProductUserID><SpeciesGroupKey>1</SpeciesGroupKey>",
        "<SpeciesGroupUserID>NO1_Gran</SpeciesGroupUserID>",
    )
    pin = f'<ProductInstruction xmlns="urn:skogforsk:stanford2010">{body}</ProductInstruction>'
    own, (priced,) = run("buck a --json", a=ONE), run("buck a --prices p --json", p=pin)["stems"]
    assert (
        priced["value_as_cut"] == pytest.approx(2.5 * own["value_as_cut"]) and priced["logs"][0]["product_key"] == "saw"
    )


def test_another_lists_sound_knot_function_is_reported_and_its_bark_is_not_used(run):
    knots = "<SoundKnotFunction><ConstantA>0.8</ConstantA></SoundKnotFunction><BarkFunction "
    other = hpr(product(), bark="German").replace("<BarkFunction ", knots)
    (said,) = run("buck a --prices p --json", a=ONE, p=other)["unsupported"]
    assert "sound-knot" in said


def test_a_price_table_as_a_spreadsheet_saves_it(tmp_path):
    path = tmp_path / "p.csv"
    path.write_text(
        "Prislista\n\nSpecies;Product;Min top (mm);Length (cm);Price\nGran;Såg;150;430;612,5\nGran;Såg;220;490;700\n",
        "cp1252",
    )
    prices = load_prices(path)
    (saw,) = prices.in_force(prices.group_for(Species.SPRUCE).key)
    assert {cell: price for cell, (price, _) in saw.cells.items()} == {
        (150, 430): 612.5,
        (220, 430): 612.5,
        (220, 490): 700,
    }
    assert saw.name == "Såg" and prices.group_for(Species.PINE) is None


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("pine,a,150,4.3,1", "from 50 to 3000"),
        ("cod,a,150,430,1", "not a species"),
        ("all,a,50,430,1\npine,a,50,430,2", "same log"),
    ],
)
def test_bad_price_tables(tmp_path, rows, cause):
    (tmp_path / "p.csv").write_text("species,product,min_top_mm,length_cm,price\n" + rows)
    with pytest.raises(InputError, match=cause):
        load_prices(tmp_path / "p.csv")


def packed(*texts):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for number, text in enumerate(texts):
            archive.writestr(f"{number}.HPR", text)
    return data.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        packed(ONE),
        hpr(product(date="anonymised"), stem(logs=[(1, 400)], date="xxxx-xx-xx")),
        hpr(product(), stem(logs=[(1, 400)]), stem(logs=[(1, 400)]), stem()),
        packed(ONE, ONE),
    ],
    ids=["packed", "words for dates", "a repeated stem", "two snapshots"],
)
def test_timber_buck_and_stand_see_the_same_one_stem(run, content):
    assert run("timber b --json", b=content) | {"repeats": 0} == run("timber a --json", a=ONE)
    assert run("buck b --json") == run("buck a --json") == run("buck a --prices b --json")
    assert run("stand b") == run("stand a")


def test_a_damaged_hprz(run):
    data = bytearray(packed(ONE))
    data[100:110] = bytes(10)
    for content in (bytes(data), packed(ONE)[:-30]):
        assert run("timber a.hprz", **{"a.hprz": content})[0] == 2


def test_a_stem_of_one_log_gets_a_height_that_a_tree_can_have(run):
    slender = stem(profile=(), logs=[(1, 420)]).replace("<DBH>200", "<DBH>120").replace(">180<", ">112<")
    assert 11 < float(run("stand a", a=hpr(product(), slender)).split(",")[-1]) < 16


@pytest.mark.parametrize(
    ("receiver", "near"), [("Crane tip position when felling the tree", 0.01), ("Base machine position", 9)]
)
def test_stems_stand_where_the_machine_found_them(run, receiver, near):
    place = '<StemCoordinates receiverPosition="{}"><Latitude>{}</Latitude><Longitude>15</Longitude></StemCoordinates>'
    stems = (stem(k, logs=[(1, 400)], more=place.format(receiver, 60 + k / 1000)) for k in (0, 1))
    rows = [line.split(",") for line in run("stand a", a=hpr(product(), *stems)).splitlines()[1:]]
    for (x, y, *_), north in zip(rows, (6651411.19, 6651522.56), strict=True):  # in UTM zone 33
        assert math.hypot(float(x) - 500_000, float(y) - north) < near


def test_a_stem_without_a_fix_stands_within_reach_of_the_one_before(run):
    place = '<StemCoordinates receiverPosition="Crane tip"><Latitude>{}</Latitude><Longitude>15</Longitude>'
    places = [place.format(60) + "</StemCoordinates>", "", place.format(60.01) + "</StemCoordinates>"]
    stems = (stem(k, logs=[(1, 400)], more=more) for k, more in enumerate(places))
    rows = [line.split(",") for line in run("stand a", a=hpr(product(), *stems)).splitlines()[1:]]
    assert 3 <= math.dist(*([float(x), float(y)] for x, y, *_ in rows[:2])) <= 9


def coded_pin(**names):
    products = (
        product(key, price=code[1:], group=code[1:]).replace(f"Product {key}", name).replace("GroupKey", "GroupUserID")
        for key, (code, name) in enumerate(names.items(), 1)
    )
    return f'<ProductInstruction xmlns="urn:skogforsk:stanford2010">{"".join(products)}</ProductInstruction>'


def test_a_pin_s_species_are_worked_out_from_its_products(run):
    result = run("buck a --prices p --json", a=ONE, p=coded_pin(_100="Talltimmer", _200="TØRRGRAN", _300="Bjørk MV"))
    assert result["value_as_cut"] == pytest.approx(2 * run("buck a --json")["value_as_cut"])
    assert [load_prices(Path("p")).group_for(species).key for species in Species] == ["100", "200", "300"]


@pytest.mark.parametrize("command", ["buck a", "harvest --auto"])
def test_a_pin_that_tells_no_species_stops_and_offers_a_mapping(run, command):
    code, err = run(f"{command} --prices p", a=ONE, p=coded_pin(_100="SAG", _200="MASSE", _300="Bjørk MV"))
    assert code == 2 and "'100' has 'SAG'" in err and "--species 100=NAME,200=NAME" in err and not Path("run").exists()
    mapped = run("buck a --prices p --species 100=pine,200=spruce --json")
    assert mapped["value_as_cut"] == pytest.approx(2 * run("buck a --json")["value_as_cut"])


def test_a_harvest_that_would_cut_no_logs_stops(run):
    table = "species,product,min_top_mm,length_cm,price\npine,Saw,150,430,60"
    code, err = run("harvest --auto --stand s --prices p", s="x,y,dbh,species\n0,0,20,birch", p=table)
    assert code == 2 and "no product for birch" in err


@pytest.mark.parametrize(
    "text",
    [
        "species,product,min_top_mm,length_m,price\nspruce,Saw,150,4.3,1200.5",
        "Species,Product,Min top (mm),Length (cm),Price (EUR/m3)\nspruce,Saw,150,430,1200.5",
        "species,product,min_top_mm,length_cm,price\nspruce,Saw,150,430,€1200.5",
        'species,product,min top,length,price per m³\nspruce,Saw,15 cm,4.3 m,"$1,200.50"',
        "Trädslag;Sortiment;Toppdiameter;Längd;Pris\n;;cm;dm;kr/m3\nGran;Saw;15;43;1 200,50 kr",
        "species;product;min top;length;price\nspruce;Saw;150;4,3;NOK 1.200,50/m3",
    ],
)
def test_a_price_table_with_units_and_currency(tmp_path, text):
    (tmp_path / "p.csv").write_text(text, encoding="utf-8")
    (saw,) = load_prices(tmp_path / "p.csv").products.values()
    assert saw.cells == {(150, 430): (1200.5, 0)} and not saw.volume_under_bark


@pytest.mark.parametrize(("heading", "cells"), [("price (kr/m3fub)", "100"), ("price,unit", "100,kr/m3fub")])
def test_a_price_under_bark_is_paid_under_bark(run, heading, cells):
    table = f"species,product,min_top_mm,length_cm,{heading}\nspruce,Saw,150,400,{cells}"
    assert run("buck a --prices p --json", a=ONE, p=table)["value_as_cut"] == pytest.approx(
        100 * math.pi * 0.095**2 * 4
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("min_top_mm,length_cm,price (€/t)\npine,a,150,430,50", "are for 't'"),
        ("min_top_mm,length_cm,price\npine,a,150,430,$500/MBF", "are for 'mbf'"),
        ("min_top_mm,length_cm,price\npine,a,150,430,€50\npine,b,150,430,500 SEK", "one currency"),
        ("min_top_mm,length_cm,price,unit\npine,a,150,430,50,EUR/t", "are for 't'"),
        ("min_top_mm,length_cm,price,currency\npine,a,150,430,50,EUR\npine,b,150,430,500,SEK", "one currency"),
        ("min_top_mm,length,price\npine,a,150,16,50", "unit of 'length'"),
        ("min top,length_cm,price\npine,a,15,430,50", "unit of 'min top'"),
    ],
)
def test_a_price_table_s_unclear_units_are_refused(tmp_path, text, cause):
    (tmp_path / "p.csv").write_text("species,product," + text, encoding="utf-8")
    with pytest.raises(InputError, match=cause):
        load_prices(tmp_path / "p.csv")

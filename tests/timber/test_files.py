import json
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

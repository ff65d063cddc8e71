"""A file as people save it gives the result of the clean one, or a message that names the cause."""

import re
import unicodedata

import pytest

from readers import READERS, furnish
from worksite.errors import InputError

TABLES = [name for name, reader in READERS.items() if reader.suffix == ".csv"]


def decimal_commas(text):
    return re.sub(r"(?<=\d)\.(?=\d)", ",", text)


def semicolons(text):
    return text.replace(",", ";")


def first_line(change):
    return lambda text: change(text.partition("\n")[0]) + "\n" + text.partition("\n")[2]


ANY_TEXT = {
    "utf-8 with a mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16, big-endian and unmarked": lambda text: text.encode("utf-16-be"),
    "utf-32": lambda text: text.encode("utf-32"),
    "windows-1252": lambda text: text.encode("cp1252"),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "blank lines": lambda text: "\n\n" + text.replace("\n", "\n\n"),
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
    "no last line end": str.rstrip,
}
ANY_TABLE = {
    "semicolons and decimal commas": lambda text: decimal_commas(semicolons(text)),
    "tabs and decimal commas": lambda text: decimal_commas(text.replace(",", "\t")),
    "spaces": lambda text: text.replace(",", "   "),
    "quoted": lambda text: decimal_commas(re.sub(r"[^,\n]+", r'"\g<0>"', text)),
    "a separator line": lambda text: "sep=;\n" + semicolons(text),
    "capitals": str.upper,
    "a title": lambda text: "Plot 3, spring 2024\n\n" + text,
    "empty rows and columns": lambda text: text.replace("\n", ",,\n,,,\n"),
    "decomposed letters": lambda text: unicodedata.normalize("NFD", text),
}
OTHERS = [
    ("grid", str.upper),
    ("grid", decimal_commas),
    ("grid", lambda text: decimal_commas(text).replace(" ", ";")),
    ("grid", lambda text: text.replace(" ", ",")),
    ("grid", lambda text: "Ground, spring 2024\n" + text.replace(" ", "\t")),
    ("grid", lambda text: text.replace("5 1", "5\n1")),
    ("wkt", str.lower),
    ("wkt", lambda text: "SRID=3006;" + text.replace(", ", ",\n\t")),
    ("wkt", lambda text: f'WKT,name\n"{text.strip()}",yard\n'),
    ("geojson", str.upper),
    ("urdf", lambda text: decimal_commas(text).replace('"1,0"', '"1.0"')),
    ("urdf", lambda text: re.sub(r"(?<=<)/?\w+", lambda tag: tag[0].upper(), text)),
    ("urdf", lambda text: re.sub(r"(?<=\d) (?=\d)", ", ", text)),
    ("hpr", lambda text: text.replace("utf-8", "windows-1252").encode("cp1252")),
    ("hpr", lambda text: text.replace("utf-8", "ISO-8859-15").encode("iso-8859-15")),
    ("hpr", lambda text: text.replace("<Machine>", f"<!--{' ' * 70_000}--><Machine>")),
    ("hpr", lambda text: re.sub(r"<(/?)(?=\w)", r"<\1s:", text).replace("xmlns", "xmlns:s")),
    ("scene", lambda text: text.replace('"box"', '"Box"').replace('"implicit"', '"IMPLICIT"')),
    ("device", lambda text: text.replace(",0\n", ",FALSE\n").replace(",1\n", ",TRUE\n")),
]
REFUSED = [
    *((name, decimal_commas, "semicolons") for name in TABLES),
    ("wkt", decimal_commas, "decimal points"),
    ("hpr", lambda text: text.replace("62.5", "62,5"), "decimal point"),
    ("hpr", lambda text: text.encode("cp1252"), "encoding that its first line names"),
    ("pin", lambda text: text.replace('"mm"', '"cm"'), "only mm"),
    ("scene", decimal_commas, "decimal point"),
    ("scene", lambda text: text.replace("false", "False"), "small letters"),
    ("scene", lambda text: text.replace('"cylinder-', '"C:\\Users\\cylinder-'), "write /"),
    ("scene", lambda text: text.replace("gravity", "Gravity"), "Did you mean 'gravity'"),
    ("machine", lambda text: text.replace('"', "”"), "straight quotation"),
    ("prices", first_line(lambda line: line + "\n,,cm,cm,"), "'min_top_mm' has 'cm' under it"),
    ("stand", first_line(lambda line: line + "\nyd,yd,,cm,m,"), "'yd'"),
    ("queries", first_line(lambda line: line.replace("sx", "sx (km/h)")), "unit of"),
    ("road points", lambda text: text.replace("\nB,40.5", "\n,40.5"), "line 5: the point has no road"),
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return furnish(tmp_path_factory.mktemp("forms"))


@pytest.mark.parametrize("name", READERS)
def test_every_usual_form_gives_the_same(folder, name):
    reader = READERS[name]
    clean = reader.result(folder)
    for form, saved in (ANY_TEXT | (ANY_TABLE if name in TABLES else {})).items():
        if name not in ("hpr", "pin", "fpr", "mom") or form not in (
            "utf-32",
            "windows-1252",
        ):  # These say that they are UTF-8.
            assert reader.result(folder, saved(reader.text)) == clean, form


@pytest.mark.parametrize(("name", "saved"), OTHERS)
def test_a_format_s_own_forms_give_the_same(folder, name, saved):
    reader = READERS[name]
    assert saved(reader.text) != reader.text
    assert reader.result(folder, saved(reader.text)) == reader.result(folder)


@pytest.mark.parametrize(("name", "saved", "cause"), REFUSED)
def test_what_cannot_be_read_names_its_cause(folder, name, saved, cause):
    with pytest.raises(InputError, match=cause):
        READERS[name].result(folder, saved(READERS[name].text))


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("device", "t,x,y,z\nms,mm,mm,mm\n500,250,0,0\n", [[0.5, 0.25, 0, 0, 0]]),
        ("device", "Time [ms],x/cm,y_mm,z in m\n500,25,10,1\n", [[0.5, 0.25, 0.01, 1, 0]]),
        ("roads", "x1,y1,x2,y2\ncm,cm,cm,cm\n0,0,4000,0\n", [(0, 40)]),
        ("people", "x,y,gx,gy,speed\nm,m,m,m,km/h\n0,0,1,1,3.6\n", [[1], [[0, 0]], [[1, 1]], [1], [0.2]]),
        ("people", "x,y,gx,gy,speed_kmh,r\n0,0,1,1,3.6,25 cm\n", [[1], [[0, 0]], [[1, 1]], [1], [0.25]]),
    ],
)
def test_a_unit_counts_wherever_it_is_stated(folder, name, text, expected):
    assert READERS[name].result(folder, text) == expected


def test_the_sample_of_an_exercise_opens_whole(folder):
    marks, layout, (species, _, _, dbh, height) = READERS["exercise"].result(folder)
    implied = {"gates_left", "targets_left", "trees_left", "stems_left", "wrong_trees"}
    assert {mark.score for mark in marks} == {*implied, "time_s", "value_percent"}
    assert (species, dbh, height[0]) == (("spruce", "birch", "pine"), [0.215, 0.17, 0.28], 18)
    assert (layout.gates[1] - layout.gates[0], layout.danger_zone, layout.walks[0].speed) == (8 + 0.5j, 30, 1.2)

"""Forwarders' production files."""

import json
import zipfile
from xml.etree import ElementTree

import pytest

from commands import run_command
from stanford_files import fpr, hpr, load, product, stem


def saved(folder, **texts):
    for name, text in texts.items():
        (folder / name.replace("_", ".")).write_text(text, encoding="utf-8")
    return [folder / name.replace("_", ".") for name in texts]


def totals(*files):
    status, out, said = run_command("timber", *files, "--json")
    assert status == 0, said
    return json.loads(out)


def test_a_real_file_gives_the_sum_of_one_category(shared_data):
    path = shared_data / "stanford" / "ponsse-v3.1.fpr"
    root, found = ElementTree.parse(path).getroot(), totals(path, path)
    volumes = [
        float(k.text) for k in root.iterfind(".//{*}LoadVolume") if k.get("loadVolumeCategory").endswith("m3sob")
    ]
    assert (found["loads"], found["m3sob"]) == (len(root.findall(".//{*}Load")), sum(volumes)) == (41, 992)
    assert sum(row["m3sob"] for row in found["products"]) == 992


def test_a_load_counts_once_as_last_written_and_two_machines_add_up(tmp_path):
    early, late = fpr(load(1, (1, 10))), fpr(load(1, (1, 12), (2, 2), distance=300), load(2, (1, 6), distance=500))
    found = totals(*saved(tmp_path, a_fpr=early, b_fpr=late, c_fpr=fpr(load(1, (7, 1.5)), machine="2")))
    assert (found["loads"], found["m3sob"], found["km_per_load"]) == (3, 21.5, 0.4)
    rows = [(row["species"], row["product"], row["loads"], row["m3sob"]) for row in found["products"]]
    assert rows == [("", "Delivery 7", 1, 1.5), ("BJÖRK", "Blandat", 1, 2), ("BJÖRK", "Timmer", 2, 18)]


def test_forwarded_wood_is_not_added_to_the_same_wood_as_it_was_cut(tmp_path):
    files = saved(tmp_path, a_hpr=hpr(product(), stem(logs=((1, 400),) * 2)), a_fpr=fpr(load(1, (1, 0.1))))
    with zipfile.ZipFile(tmp_path / "both.zip", "w") as archive:
        for path in files:
            archive.write(path, path.name)
    for found in (totals(*files), totals(tmp_path / "both.zip")):
        assert (found["m3sob"], found["loads"], found["forwarded"]["m3sob"]) == (0.2, 1, 0.1)


def test_loads_without_that_volume_are_named_and_bad_numbers_refused(tmp_path):
    loose, comma = saved(
        tmp_path,
        a_fpr=fpr(load(1, (1, 9))).replace("Volume, m3sob", "Loose volume, m3"),
        b_fpr=fpr(load(1, (1, "9,5"))),
    )
    assert "no volume in m3sob" in run_command("timber", loose)[2]
    status, _, said = run_command("timber", comma)
    assert status == 2 and "<LoadVolume> has '9,5'" in said


@pytest.mark.parametrize("words", ["stand", "buck", "compare", "harvest --auto --prices", "forward --auto --stand"])
def test_other_commands_say_what_it_is(tmp_path, words):
    status, _, said = run_command(*words.split(), *saved(tmp_path, a_fpr=fpr(load(1, (1, 9)))))
    assert status == 2 and "is a forwarder's production file" in said

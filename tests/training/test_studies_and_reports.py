import csv
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from lxml import etree, html

from rig import job_on, run_exercise
from stanford_files import hpr, product, stem, tags
from worksite.app.replay import verify
from worksite.cli.main import main
from worksite.errors import InputError
from worksite.forest.stands.reader import read_stand
from worksite.forest.tract import load_tract
from worksite.operators.automatic import AutomaticOperator
from worksite.outputs.run_files import Label, write_run
from worksite.recording.reader import Recording
from worksite.site.seat import ProgramDriver
from worksite.timber.price_files import load_prices
from worksite.timber.rebucking import Rebucking
from worksite.timber.stanford.reader import StanfordFile
from worksite.timber.totals import total_up
from worksite.training.exercise_file import load_exercise

STAND = """plot;x;y;dbh;species;cut
A;500;0;30;pine;1
B;1000;2004;22;spruce;ja
B;1008;1994;28;pine;
B;1012;2001;15;birch;0
B;1020;1996;24;pine;x
B;1022;2009;26;spruce;no
"""
NAME = "=Åsa <script>alert(1)</script>"


def command(*arguments):
    with pytest.raises(SystemExit) as stop:
        main(list(map(str, arguments)))
    return stop.value.code


def rows(path):
    with path.open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    (folder / "s.csv").write_text(STAND)
    (folder / "r.csv").write_text("x1,y1,x2,y2\n990,2000,1030,2000\n")
    (folder / "p.csv").write_text("species,product,min_top_mm,length_cm,price\nall,Pole,60,342,400\n")
    given = ["--stand", folder / "s.csv", "--plot", "b", "--roads", folder / "r.csv", "--prices", folder / "p.csv"]
    assert command("harvest", "--auto", *given, "--trainee", NAME, "--out", folder / "run") == 0
    return folder / "run"


def test_a_thinning_takes_the_marked_trees_and_those_on_the_road(study):
    trees = rows(study / "trees.csv")
    assert [(row["tree"], row["marked"], row["x"]) for row in trees] == [
        ("2", "1", "1000.0"),
        ("4", "0", "1012.0"),
        ("5", "1", "1020.0"),
    ]
    assert all(float(row[key]) > 0 for row in trees for key in ("felling_s", "processing_s", "reach_m", "energy_kwh"))
    assert max(abs(float(row["y"]) - 2000) for row in rows(study / "trace.csv")) < 2.5
    assert max(abs(float(row["length_m"]) - 3.424) for row in rows(study / "logs.csv")) < 0.06


def test_its_recording_verifies(study):
    assert verify(Recording(study)).differed_at is None


def test_our_production_file_reads_back_the_same(study):
    report, totals = json.loads((study / "report.json").read_text()), total_up([study / "production.hpr"]).overall
    assert (totals["stems"], totals["logs"]) == (report["trees_felled"], report["logs"])
    assert totals["m3sob"] == pytest.approx(report["volume_m3"], abs=1e-4)
    stems = list(Rebucking(study / "production.hpr"))
    assert sum(log.value for each in stems for log in each.as_cut) == pytest.approx(report["scores"]["value"])
    assert sum(each.m3sob for each in stems) == pytest.approx(report["volume_m3"], 0.005)


def test_production_files_are_valid(study, shared_data, tmp_path):
    real = shared_data / "stanford"
    schema = etree.XMLSchema(file=str(real / "schema" / "HarvestedProduction_V3p1.xsd"))
    schema.assertValid(etree.parse(study / "production.hpr"))
    for name, seconds in (("komatsu-v3.3-multitree", 100), ("deere-v3.6", 20), ("deere-v3.0", 1), ("komatsu-v2.1", 60)):
        site = load_tract(real / f"{name}.hpr")
        write_run(tmp_path, site, job_on(site, prices=load_prices(real / f"{name}.hpr"), seconds=seconds).run())
        schema.assertValid(etree.parse(tmp_path / "production.hpr"))


def test_a_real_machines_stems_are_rebuilt_with_their_volumes(shared_data):
    from worksite.timber.taper import Taper

    path = shared_data / "stanford" / "komatsu-v3.3.hpr"
    stand, volume = read_stand(path), 0.0
    for k, real in enumerate(StanfordFile(path).stems()):
        volume += Taper(stand.species[k], stand.dbh[k], stand.height[k], stand.measured[k][:2]).volume(
            0.2, 0.2 + real.end / 100
        )
    assert len(stand) == 59 and volume == pytest.approx(7.746, 0.01)


def test_a_rebuilt_stand_is_worked_and_verified(tmp_path):
    def at(north):
        place = tags(Latitude=north, Longitude=10)
        return f'<StemCoordinates receiverPosition="Crane tip position">{place}</StemCoordinates>'

    stems = [
        stem(
            k,
            ((0, 240), (110, 200), (350, 197), (500, 195), (900, 190), (1300, 80)),
            [(1, 400)],
            more=at(60 + k / 10_000),
        )
        for k in (1, 2)
    ]
    (tmp_path / "a.hpr").write_text(hpr(product(), *stems))
    assert np.diff(read_stand(tmp_path / "a.hpr").y) == pytest.approx([11.13], abs=0.05)
    assert command("harvest", "--auto", "--stand", tmp_path / "a.hpr", "--trees", 1, "--out", tmp_path / "run") == 0
    assert float(rows(tmp_path / "run" / "logs.csv")[0]["top_mm"]) == pytest.approx(195.5, abs=2)
    assert verify(Recording(tmp_path / "run")).differed_at is None


def test_trees_without_positions_are_placed_from_the_seed(tmp_path):
    (path := tmp_path / "s.csv").write_text("dbh,species\n" + "20,pine\n" * 30)
    first, again, other = (read_stand(path, seed=seed) for seed in (1, 1, 2))
    apart = np.hypot(first.x - first.x[:, None], first.y - first.y[:, None]) + 9 * np.eye(30)
    assert (first.x == again.x).all() and (first.x != other.x).all() and apart.min() >= 1.8


@pytest.mark.parametrize(
    ("stand", "roads", "plot", "cause"),
    [
        (STAND, None, "C", "Its plots are 'A', 'B'"),
        (STAND.replace(";ja", ";perhaps"), None, "B", "line 3: 'perhaps'"),
        (STAND, "x1,y1,x2,y2\n0,0,40,0", "B", "stand's coordinates"),
        (STAND, "road,x,y\n1,990,2000\n1,1010,2005\n1,9030,2000", "B", "m from the stand"),
        (STAND, "x1,y1,x2,y2\n990,2000,1030,2000\n1000,2000,1000,2000", "B", "needs two ends"),
    ],
    ids=range(5),
)
def test_bad_study_input(tmp_path, stand, roads, plot, cause):
    (tmp_path / "s.csv").write_text(stand)
    (tmp_path / "r.csv").write_text(roads or "")
    with pytest.raises(InputError, match=cause):
        load_tract(tmp_path / "s.csv", plot=plot, roads=roads and tmp_path / "r.csv")


class Dawdler(ProgramDriver):
    """Sits still for a minute first."""

    def __init__(self, seat):
        self.site, self.good = seat.site, AutomaticOperator(seat.site, seat)

    def controls(self):
        return self.good.controls() if self.site.time > 60 else {}


def test_the_page_stands_alone_and_says_where_time_was_lost(study, tmp_path, capsys, monkeypatch):
    exercise = load_exercise("processing")
    slow, automatic = run_exercise(exercise, Dawdler, 600), run_exercise(exercise)
    write_run(tmp_path / "first", exercise.site, slow, label=Label(exercise.title, NAME), automatic=automatic.scores)
    page = html.fromstring((tmp_path / "first" / "report.html").read_text(encoding="utf-8"))
    text = page.text_content()
    assert NAME in text and "Passed." in text and "Most time was lost in “other”: 2" in text
    assert not page.xpath("//script|//link") and len(page.xpath("//svg")) == 6
    listed = page.xpath("//h2[.='Logs']/following-sibling::table[1]/tr/td[3]/text()")
    assert listed == [f"{log.length:.2f} m" for log in slow.logs] != []
    assert [source[:22] for source in page.xpath("//@src")] == ["data:image/png;base64,"]

    write_run(tmp_path / "second", exercise.site, automatic, label=Label(exercise.title, NAME.upper()))
    shutil.copytree(study, tmp_path / "study")
    monkeypatch.chdir(tmp_path)
    saved = f"{automatic.scores['time_s'] / slow.scores['time_s'] - 1:.0%}"
    assert command("report", ".", "first") == 0 and "passed 1 of 1" in (out := capsys.readouterr().out) and saved in out
    table = [(row["trainee"], row["exercise"], row["attempt"], row["passed"]) for row in rows(Path("class.csv"))]
    assert table == [
        ("'" + NAME, *rest) for rest in (("", "1", ""), ("processing", "1", "yes"), ("processing", "2", "yes"))
    ]
    assert [row["own_pass"] for row in rows(Path("class.csv"))] == ["", "yes", "no"]
    own = [json.loads(Path(run, "report.json").read_bytes())["exercise"]["own_pass"] for run in ("first", "second")]
    assert own == [True, False] and "does not count" not in text
    assert "does not count as a trainee" in Path("second/report.html").read_text(encoding="utf-8")
    assert command("report", "second") == 0
    assert "passed 0 of 1" in (out := capsys.readouterr().out) and "not counted (the operator drove" in out
    assert command("report", ".", "first/report.html") == 0 and len(rows(Path("class.csv"))) == 3
    assert command("report", ".", "--csv", "first/logs.csv") == 2 and "another kind" in capsys.readouterr().err


def test_the_course_is_listed_and_an_exercise_can_be_copied(capsys, tmp_path):
    assert command("exercises") == 0 and "thinning: Thinning" in capsys.readouterr().out
    assert command("exercises", "slope") == 0
    (tmp_path / "own.toml").write_text(capsys.readouterr().out, encoding="utf-8")
    assert load_exercise(tmp_path / "own.toml").marks == load_exercise("slope").marks
    assert command("harvest", "--exercise", "thining") == 2 and "Did you mean 'thinning'" in capsys.readouterr().err
    assert command("harvest", "--exercise", "slope", "--trees", 1) == 2

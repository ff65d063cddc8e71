"""`worksite report`'s page, from reports whose figures are known."""

import json
import shutil
from pathlib import Path
from urllib.parse import unquote

import pytest
from lxml import html

from worksite.cli.main import main

SAMPLE = Path(__file__).parents[1] / "samples" / "run-v1"
NAME = "<script>Åsa</script>"


def write(folder, trainee, hour, stump, time, ended="finished", **more):
    marks = [{"score": "stump_height_m", "at_most": 0.35, "value": stump}]
    failed = ["stump_height_m"] * (stump > 0.35)
    exercise = {"name": "thinning", "title": "Thinning", "passed": not failed and ended == "finished"}
    report = {"format_version": 1, "ended": ended, "simulated_s": time, "trees_felled": 4, "volume_m3": 1}
    report |= {
        "trainee": trainee,
        "started": f"2025-03-01T{hour:02}:00:00Z",
        "scores": {"stump_height_m": stump, **more},
    }
    folder.mkdir(parents=True)
    (folder / "report.json").write_text(
        json.dumps(report | {"exercise": exercise | {"failed": failed, "marks": marks}})
    )


def report(*arguments):
    with pytest.raises(SystemExit) as exit:
        main(["report", *map(str, arguments)])
    return exit.value.code


def test_passes_misses_accidents_and_curves_despite_a_damaged_run_and_a_copy(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    runs = Path("runs")
    for hour, (stump, time) in enumerate([(0.6, 400), (0.45, 300), (0.3, 200)]):
        write(runs / f"a{hour}", NAME, hour, stump, time)
    write(runs / "o1", "Olli", 5, 0.2, 50, "tipped", work_near_people_s=4.5)
    write(runs / "o2", "olli", 6, 0.2, 100, automatic_s=30)
    shutil.copytree(runs / "a0", runs / "a0 - Copy")
    shutil.copytree(SAMPLE, runs / "old #1")
    shutil.copy(min((SAMPLE.parents[1] / "recording" / "samples").glob("*.wsr")), runs / "old #1" / "recording.wsr")
    write(runs / "garbled", "\ud800", 1, 0.2, 50)
    write(runs / "cut", "Mia", 1, 0.2, 50)
    (runs / "cut" / "report.json").write_text('{"format_version": 1, "ended"')
    assert report(runs) == 0 and "Left out" in capsys.readouterr().err
    page = html.fromstring(Path("class.html").read_text(encoding="utf-8"))
    passes = [[cell.text_content() for cell in row] for row in page.xpath("//table[@class='passes']/tr")]
    assert [NAME, "1", "✓ on try 3"] in (rows := [[row[0], row[1], row[passes[0].index("Thinning")]] for row in passes])
    assert ["Olli", "0", "✗ 2 tries"] in rows and not page.xpath("//script")
    text = page.text_content()
    assert text.count("Stump height: 0.60 m, and to pass it must be at most 0.35 m.") == 1 and "Left out" in text
    assert "The machine tipped over. Worked for 4.5 s with someone in the danger zone." in text
    dots = [[float(y) for y in chart.xpath(".//circle/@cy")] for chart in page.xpath("//figure")]
    assert [(len(y), y[1] - y[0]) for y in dots[1:]] == [(3, pytest.approx(y[2] - y[1], abs=0.2)) for y in dots[1:]]
    assert len(dots) == 3 and all(y[0] < y[2] for y in dots[1:])  # Time and stumps fall evenly.
    (replay,) = page.xpath("//a[.='Replay']/@href")
    assert 'data-source="embedded"' in Path(unquote(replay)).read_text(encoding="utf-8")
    assert report(runs / "cut") == 2 and report(runs, "--no-replays") == 0


def test_a_pass_on_a_shared_site_is_no_exercise_passed(tmp_path, capsys):
    write(tmp_path / "alone", "Mia", 1, 0.6, 400)
    write(tmp_path / "shared", None, 2, 0.2, 300)
    shared = json.loads((path := tmp_path / "shared" / "report.json").read_bytes())
    seat = {"trainee": "Mia", "scores": {"time_s": 300}, "verdict": shared.pop("exercise")}
    path.write_text(json.dumps(shared | {"machines": [seat]}))
    assert report(tmp_path, "--csv", tmp_path / "class.csv") == 0
    assert "Mia: passed 0 of 1 exercises tried\n" in capsys.readouterr().out

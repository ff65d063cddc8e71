"""No command writes over a file that it reads, or over one of another kind."""

import os
import shutil
from pathlib import Path

import pytest

from worksite.cli.main import main
from worksite.errors import InputError
from worksite.files.atomic import write_files
from worksite.files.protection import note_read, protecting

ROOT = Path(__file__).parents[2]
FILES = {
    "scene.toml": 'version = 1\n[terrain]\nfile = "ground.asc"\n',
    "plot.csv": "species,dbh,x,y\npine,20,0,0\n",
    "path.csv": "t,x,y,z\n0,0,0,0\n0.01,0,0,0\n",
    "log.csv": "t,x,y,z,proxy_x,proxy_y,proxy_z,fx,fy,fz\n0,0,0,0,0,0,0,0,0,0\n0.01,0,0,0,0,0,0,0,0,0\n",
    "production.hpr": "<?xml version='1.0'?>\n<HarvestedProduction/>",
    "report.html": "<!doctype html><meta content=\"default-src 'none'; img-src data:\">",
    "notes.svg": "My notes",
    "yard.wkt": "POLYGON ((0 0, 9 0, 9 9, 0 9, 0 0))",
    "people.csv": "x,y,goal_x,goal_y\n1,1,2,2\n",
}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("simulate scene.toml --seconds 0.1 --csv ground.asc", "is an input"),
        ("simulate scene.toml --seconds 0.1 --csv scene.toml", "is an input"),
        ("simulate scene.toml --seconds 0.1 --csv plot.csv", "another kind"),
        ("simulate scene.toml --seconds 0.1 --csv path.csv", "another kind"),
        ("replay run.wsr --html production.hpr", "another kind"),
        ("replay run.wsr --html report.html", "another kind"),
        ("replay run.wsr --html run.wsr", "is an input"),
        ("touch puma --device replay:log.csv --csv log.csv", "is an input"),
        ("touch puma --device replay:log.csv --csv path.csv", "another kind"),
        ("walk yard.wkt --people people.csv --csv people.csv", "would be lost"),
        ("program palletising --csv plot.csv", "another kind"),
        ("path yard.wkt --from 1,1 --to 2,2 -o notes.svg", "another kind"),
    ],
)
def test_nothing_is_changed(tmp_path, monkeypatch, capsys, line, cause):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).write_text(text)
    shutil.copy(ROOT / "examples" / "ground.asc", ".")
    shutil.copy(ROOT / "tests" / "recording" / "samples" / "version-1.wsr", "run.wsr")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(SystemExit) as stop:
        main(line.split())
    assert stop.value.code == 2 and cause in capsys.readouterr().err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize("read", [Path.read_bytes, note_read])
def test_an_input_is_known_under_any_name(tmp_path, read):
    (first := tmp_path / "a.csv").write_text("t,x\n")
    os.link(first, second := tmp_path / "b.csv")
    with protecting():
        read(first)
        with pytest.raises(InputError, match="is an input"):
            write_files({second: "t,x\n1,2\n"})
        write_files({first: "its editor's"}, own=True)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("", "a,b\n"),
        ('\ufeff"id";"frame"\r\n1;2', "id,frame\n"),
        ("t,arm.joint1.q\n", "t,box.x,box.y\n"),
        ("<?xml version='1.0'?>\n<!-- plan -->\n<svg width='1'>", "<svg>"),
        (b"%PDF-1.7\n", b"%PDF-1.4\n"),
        (b"\x89PNG\r\n,", b"\x89PNG\r\n"),
    ],
)
def test_an_output_replaces_one_of_its_own_kind(tmp_path, old, new):
    write_files({tmp_path / "out": old})
    with protecting():
        write_files({tmp_path / "out": new})
        write_files({tmp_path / "out": new})
    assert (tmp_path / "out").read_bytes() == (new if isinstance(new, bytes) else new.encode())

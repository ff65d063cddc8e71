import zipfile

import pytest

from worksite.errors import InputError
from worksite.files.text import read_text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_any_encoding_and_line_end(tmp_path, encoding, line_end):
    path = tmp_path / "a.txt"
    path.write_bytes(f"Björk{line_end}hêtre{line_end}".encode(encoding))
    assert read_text(path, 100) == "Björk\nhêtre\n"


@pytest.mark.parametrize("text", ["price\n€650.5\n€1200\n", "a;b\n6 581\xa0642,5;1\n", "dbh;ÅÄÖ;{[()]}\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_tables_that_are_nothing_like_prose(tmp_path, text, encoding):
    (tmp_path / "a.txt").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "a.txt", 1000) == text


def test_refusals_name_the_cause(tmp_path):
    (tmp_path / "long").write_bytes(b"x" * 1001)
    (tmp_path / "binary").write_bytes(bytes(range(256)))
    with zipfile.ZipFile(tmp_path / "sheet", "w") as archive:
        archive.writestr("xl/workbook.xml", "x" * 2000)
    causes = {"absent": "does not exist", ".": "folder", "long": "1,000 bytes", "binary": "binary", "sheet": "xlsx"}
    for name, cause in causes.items():
        with pytest.raises(InputError, match=cause):
            read_text(tmp_path / name, 1000)

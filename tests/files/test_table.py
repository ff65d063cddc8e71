import csv
import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from worksite.errors import InputError
from worksite.files import table
from worksite.files.columns import read_columns
from worksite.files.unit_names import METRES_PER


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("table") / "t.csv"

    def read(text):
        path.write_bytes(text.encode())
        return table.read_table(path, lambda cells: len({"a", "b"} & {cell.lstrip("# ") for cell in cells}))

    return read


@pytest.mark.parametrize(
    "text",
    [
        "a,b\n1.5,2\n3,4.25",
        "a;b\r\n1,5;2\r\n3;4,25\r\n",
        "sep=;\na;b\n1,5;2\n3;4,25\n",
        "a\tb\n1,5\t2\n3\t4,25\n",
        "  a    b\n  1.5  2 \n  3\t4.25\n",
        "| a | b |\n|---|---|\n| 1.5 | 2 |\n| 3 | 4.25 |\n",
        '"a" , "b"\n"1,5" , "2"\n"3" , "4,25"\n',
        'Plot 7, "north, with a and b\n\n,,\na,b,\n\n1.5,2,\n,,\n3,4.25,\n\n',
        "a,b\n(m),[cm]\n1.5,2\n3,4.25\n",
        "# a,b\n1.5,2\n# a remark\n3,4.25\n",
        "a,b\n1.5,2\na,b\n3,4.25\nTotal,6.25\nMeasured in May\n",
        '"a" "b"\n"1" 1.5 2\n"2" 3 4.25\n',
        'a,b,"two\nlines"\n1.5,2,"x,\n""y"""\n3,4.25,\n',
        "a,b\n１．５,+2\n3e0,4.25\n",
    ],
)
def test_saved_any_way(read, text):
    result = read(text)
    assert [result.numbers(result.names.index(name)).tolist() for name in "ab"] == [[1.5, 3], [2, 4.25]]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("a,b\n1.234,1\n", [1.234]),
        ("a;b\n1,234;1\n", [1.234]),
        ("a;b\n1.234;1\n6.581.642,5;1\n", [1234, 6581642.5]),
        ('a,b\n"1,234","6,581,642.5"\n', [1234]),
        ("a;b\n6 581\u00a0642,5;1\n−1'200.5;1\n", [6581642.5, -1200.5]),
        ("a,b\nNA,1\n#N/A,1\n-,1\n,1\n", [np.nan] * 4),
    ],
)
def test_numbers(read, text, values):
    np.testing.assert_array_equal(read(text).numbers(0), values)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        ("a,b\n", "no rows"),
        ("1,2\n3,4\n", "no header"),
        ("a,b\n\n1,5,2\n7,8\n", "line 3.*decimal commas"),
        ("a,b,c\n1,2,3\n1,5,2,\n", "line 3.*decimal commas"),
        ("a b c\n1 2 3\n4 5 6\n1 3\n", "line 4.*write NA"),
        ('a,b\n1,"2\n3,4\n', "line 2.*not closed"),
        ('a,b\n"1,234",1\n', "line 2.*ambiguous"),
        ("a;b\n1.234;1,5\n", "line 2.*ambiguous"),
        ("a,b\n1,1\n1O,1\n", "line 3: '1O' in 'a' is not a number"),
        pytest.param("a,b\n" + "1" * 100_000 + "x,1\n", "not a number", id="a very long cell"),
        ("a,b\n1e999,1\n", "not a number"),
    ],
)
def test_refusals(read, text, cause):
    with pytest.raises(InputError, match=rf"t\.csv.*{cause}"):
        read(text).numbers(0)


def test_row_limit(read, monkeypatch):
    monkeypatch.setattr(table, "MAX_ROWS", 5)
    assert len(read("a,b\n" + "1,2\n" * 5).rows) == 5
    with pytest.raises(InputError, match="limit of 5"):
        read("a,b\n" + "1,2\n" * 6)


@given(
    values=st.lists(st.integers(-(10**9), 10**9).map(lambda n: n / 100), min_size=1, max_size=8),
    separator=st.sampled_from(",;\t|"),
    mark=st.sampled_from(".,"),
    remark=st.text('xé ,;"\n', max_size=8),
)
def test_what_the_csv_module_writes_is_read_back(read, values, separator, mark, remark):
    text = io.StringIO()
    rows = [[str(value).replace(".", mark), remark] for value in values]
    csv.writer(text, delimiter=separator).writerows([["a", "b"], *rows])
    assert read(text.getvalue()).numbers(0).tolist() == values


def test_a_unit_in_the_cells_may_be_in_any_case_but_must_be_in_all(tmp_path):
    def lengths(text):
        (tmp_path / "t.csv").write_text(text, encoding="utf-8")
        return read_columns(tmp_path / "t.csv", {"x": ["x"], "d": ["d"]}).measures("d", METRES_PER, 10.0).tolist()

    assert lengths("x,d\n0,25 CM\n1,30cm\n") == [0.25, 0.3]
    with pytest.raises(InputError, match=r"line 3.*has no unit"):
        lengths("x,d\n0,250 mm\n1,30\n")

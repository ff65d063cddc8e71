import operator
import sys

import pytest

from worksite.errors import InputError
from worksite.files.imports import user_class


def test_a_path_means_that_file_whatever_else_has_its_name(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    for name in ("operator.py", "a/same_stem.py", "b/same_stem.py", "feller.v2.py"):
        (path := tmp_path / name).parent.mkdir(exist_ok=True)
        path.write_text(f"class Mine:\n    home = {name!r}\n")
        assert user_class("--operator", f"{path}:Mine").home == name
    assert sys.modules["operator"] is operator
    with pytest.raises(InputError, match="cannot be imported"):
        user_class("--operator", f"{tmp_path / 'c/same_stem.py'}:Mine")

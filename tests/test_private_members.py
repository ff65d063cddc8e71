"""A name that begins with an underscore is known to its own package alone."""

import ast
from pathlib import Path

import pytest

import worksite

SOURCE = Path(worksite.__file__).parent
OF_NAMED_TUPLES = {"_replace", "_fields", "_asdict", "_make"}
OF_LIBRARIES = {  # Gymnasium's, xacro's and Numba's, which offer no other way
    "batch": {"_add_info"},
    "model": {"_eval_find", "_eval_dict"},
    "kernel": {"_module_pass_manager", "_pass_builder", "_data_layout", "_linking_libraries"}
    | {"_rebuild", "_reduce", "_codegen", "_final_module"},
    "haptics": {"_exit"},
}


def is_private(name):
    return name.startswith("_") and not name.endswith("__") and name not in OF_NAMED_TUPLES


def is_own(attribute):
    return isinstance(attribute.value, ast.Name) and attribute.value.id in ("self", "cls")


def members(tree):
    """The names that the classes of a module give themselves."""
    for kind in (node for node in ast.walk(tree) if isinstance(node, ast.ClassDef)):
        for node in ast.walk(kind):
            if isinstance(node, ast.Attribute) and is_own(node) and isinstance(node.ctx, ast.Store):
                yield node.attr
        for node in kind.body:
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
                yield node.name
            elif isinstance(node, ast.AnnAssign):
                yield node.target.id


def trespasses(package, modules):
    """Each use of a private member that no class of the package has, and each import of another's private name."""
    trees = {path: ast.parse(text) for path, text in modules.items()}
    known = {name for tree in trees.values() for name in members(tree)} | OF_LIBRARIES.get(package, set())
    for path, tree in trees.items():
        for node in ast.walk(tree):
            if isinstance(node, ast.Attribute) and is_private(node.attr) and node.attr not in known:
                yield f"{path}:{node.lineno}: {ast.unparse(node)}"
            elif isinstance(node, ast.ImportFrom) and (node.module or "").split(".")[:2] != ["worksite", package]:
                yield from (f"{path}:{node.lineno}: {each.name}" for each in node.names if is_private(each.name))


@pytest.mark.parametrize("package", sorted(path.parent.name for path in SOURCE.glob("*/__init__.py")))
def test_no_package_uses_the_private_members_of_another(package):
    paths = (SOURCE / package).rglob("*.py")
    assert list(trespasses(package, {path: path.read_text(encoding="utf-8") for path in paths})) == []


def test_a_trespass_is_found():
    own = "class Bunk:\n    def __init__(self):\n        self._logs = []\n"
    user = "from worksite.forest.stem import _taper\nfrom worksite.machines.bunk import _pose\nbunk._logs, stem._row"
    assert list(trespasses("machines", {"bunk": own, "user": user})) == ["user:1: _taper", "user:3: stem._row"]

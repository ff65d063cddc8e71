import numpy as np
import pytest

from worksite.geometry.box_tree import BoxTree, add_box, build_tree, find_boxes
from worksite.geometry.vectors import IDENTITY, Vec3
from worksite.kernel import Table
from worksite.model.tables import BodyRow


def test_rows_stay_valid_as_their_table_grows():
    table = Table(BodyRow)
    first = table.add().set(position=(1, 2, 3), rotation=IDENTITY, link=-1)
    table.resize(1000)
    first.mass = 5
    assert (first.position, first.rotation, first.link) == (Vec3(1, 2, 3), IDENTITY, -1)
    assert table.array["mass"].tolist() == [5] + [0] * 999
    with pytest.raises(IndexError):
        table[1000]


@pytest.mark.parametrize("count", [0, 1, 2, 7, 200])
def test_box_tree_finds_what_testing_every_box_finds(count):
    random, tree = np.random.default_rng(count), BoxTree()
    lower = random.integers(0, 8, (count, 3)).astype(float)  # many share a centre
    upper = lower + random.integers(0, 3, (count, 3))
    for name in range(count):
        add_box(tree, Vec3(*lower[name]), Vec3(*upper[name]), name)
    build_tree(tree)
    for corner in random.uniform(0, 8, (20, 3)):
        found = Table(int)
        find_boxes(tree, Vec3(*corner), Vec3(*corner + 1.5), found)
        assert sorted(found) == np.flatnonzero(((lower <= corner + 1.5) & (upper >= corner)).all(axis=1)).tolist()

import pytest

from rig import Rig
from worksite.operators.felling import saw


def test_the_trace_counts_a_tree_in_the_gathering_arms_as_held():
    rig = Rig((8, 2, 0.12, 12))
    assert rig.grip() is rig.tree and rig.do(saw(rig.machine, rig.hands))
    rig.run(1.5, gather=True, grip=False)
    assert rig.head.stem is None and rig.seat.scorer.trace()[-1, -1] == pytest.approx(rig.tree.mass)

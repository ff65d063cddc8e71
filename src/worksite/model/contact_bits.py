"""MuJoCo's contype and conaffinity as a part's layer and mask.

There, either one's type must share a bit with the other's affinity. Here, both layers must meet the other's mask.
So a layer holds the type and then the affinity, and a mask holds them the other way round.
"""

BITS = 23  # of each
IMPORTED = 1 << 15
"""In the layer of every such part. Any other part that meets a user's bodies has it in its mask."""

_NATIVE = IMPORTED - 1  # the layers of all other parts, which count as type 1 and affinity 1
_FIRST, _SECOND = 16, 16 + BITS


def layer_and_mask(contype: int, conaffinity: int) -> tuple[int, int]:
    native = _NATIVE if (contype | conaffinity) & 1 else 0
    return IMPORTED | contype << _FIRST | conaffinity << _SECOND, native | conaffinity << _FIRST | contype << _SECOND

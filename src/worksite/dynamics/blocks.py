"""Arithmetic on 6 × 6 blocks."""

from worksite.kernel import Mat6, Vec6, dot6, inner


@inner
def zero6() -> Vec6:
    return Vec6(0.0, 0.0, 0.0, 0.0, 0.0, 0.0)


@inner
def unit6(k: int) -> Vec6:
    return Vec6(k == 0, k == 1, k == 2, k == 3, k == 4, k == 5)


@inner
def clear(block: Mat6) -> None:
    for row in range(6):
        block[row] = zero6()


@inner
def column(block: Mat6, k: int) -> Vec6:
    return Vec6(block[0][k], block[1][k], block[2][k], block[3][k], block[4][k], block[5][k])


@inner
def mix_rows(block: Mat6, w: Vec6) -> Vec6:
    """blockᵀ w."""
    return (
        (block[0] * w[0] + block[1] * w[1]) + (block[2] * w[2] + block[3] * w[3]) + (block[4] * w[4] + block[5] * w[5])
    )


@inner
def apply(block: Mat6, v: Vec6) -> Vec6:
    """block v."""
    return Vec6(
        dot6(block[0], v), dot6(block[1], v), dot6(block[2], v), dot6(block[3], v), dot6(block[4], v), dot6(block[5], v)
    )


@inner
def add_outer(block: Mat6, v: Vec6, weight: float) -> None:
    """block += weight · v vᵀ."""
    scaled = v * weight
    for row in range(6):
        block[row] += v * scaled[row]


@inner
def invert(block: Mat6, inverse: Mat6) -> None:
    """Gauss–Jordan elimination of a positive definite block, which is used up."""
    for row in range(6):
        inverse[row] = unit6(row)
    for pivot in range(6):
        scale = 1.0 / block[pivot][pivot]
        left, right = block[pivot] * scale, inverse[pivot] * scale
        for row in range(6):
            share = block[row][pivot]
            block[row] -= left * share
            inverse[row] -= right * share
        block[pivot], inverse[pivot] = left, right

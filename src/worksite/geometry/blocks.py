"""Arithmetic on 6 × 6 blocks."""

from typing import NamedTuple

from worksite.kernel import LANES, Mat6, Vec6, dot6, inner, with_lane


class Square(NamedTuple):
    """A block's rows as values. Sums kept in one stay in registers, which those in a `Mat6` cannot."""

    a: Vec6
    b: Vec6
    c: Vec6
    d: Vec6
    e: Vec6
    f: Vec6


@inner
def zero6() -> Vec6:
    return Vec6(0.0, 0.0, 0.0, 0.0, 0.0, 0.0)


@inner
def unit6(k: int) -> Vec6:
    return Vec6(k == 0, k == 1, k == 2, k == 3, k == 4, k == 5)


@inner
def clear(block: Mat6) -> None:
    for row in range(LANES):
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
def zero_square() -> Square:
    return Square(zero6(), zero6(), zero6(), zero6(), zero6(), zero6())


@inner
def load(block: Mat6) -> Square:
    return Square(block[0], block[1], block[2], block[3], block[4], block[5])


@inner
def store(block: Mat6, s: Square) -> None:
    block[0], block[1], block[2], block[3], block[4], block[5] = s.a, s.b, s.c, s.d, s.e, s.f


@inner
def add_outer(s: Square, u: Vec6, v: Vec6) -> Square:
    """s + u vᵀ."""
    return Square(s.a + v * u[0], s.b + v * u[1], s.c + v * u[2], s.d + v * u[3], s.e + v * u[4], s.f + v * u[5])


@inner
def put_product(target: Mat6, left: Mat6, right: Mat6, sign: float, adding: bool) -> None:
    """target = sign · leftᵀ right, or that much more."""
    total = load(target) if adding else zero_square()
    for k in range(LANES):
        total = add_outer(total, left[k], right[k] * sign)
    store(target, total)


@inner
def _reduced(row: Vec6, pivot: Vec6, k: int) -> Vec6:
    return with_lane(row, k, 0.0) - pivot * row[k]


@inner
def _eliminated(s: Square, k: int) -> Square:
    """A step of Gauss–Jordan elimination in place, on the first row, which then goes last."""
    pivot = with_lane(s.a, k, 1.0) * (1.0 / s.a[k])
    b, c, d = _reduced(s.b, pivot, k), _reduced(s.c, pivot, k), _reduced(s.d, pivot, k)
    return Square(b, c, d, _reduced(s.e, pivot, k), _reduced(s.f, pivot, k), pivot)


@inner
def invert(block: Mat6, inverse: Mat6) -> None:
    """The block is positive definite."""
    half = _eliminated(_eliminated(_eliminated(load(block), 0), 1), 2)
    store(inverse, _eliminated(_eliminated(_eliminated(half, 3), 4), 5))

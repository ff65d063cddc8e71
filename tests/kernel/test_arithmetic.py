"""Kernels go through a pipeline of their own, and must give what Python does."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from worksite.kernel import entry, inner

NUMBERS = st.floats(-1e6, 1e6) | st.sampled_from([math.nan, math.inf])


@inner
def _extremes(a: float, b: float, count: int) -> tuple[float, float, int]:
    return min(a, b, count), max(a, b), max(count, 3) // 2


@entry
def mixed(a: float, b: float, count: int) -> tuple[float, float, int, float, float, int]:
    least, most, half = _extremes(a, b, count)
    return least, most, half, a**2, b**3, count**2


@inner
def _pick(place: int) -> float:
    return (1.0, 2.0)[place]


@entry
def picked(place: int) -> float:
    return _pick(place) + 1.0


@given(NUMBERS, NUMBERS, st.integers(-1000, 1000))
def test_extremes_and_powers_are_pythons(a, b, count):
    assert mixed(a, b, count) == pytest.approx(mixed.function(a, b, count), rel=1e-15, nan_ok=True)


def test_an_error_in_an_inner_function_reaches_python():
    assert picked(1) == 3.0
    with pytest.raises(IndexError):
        picked(2)

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.polynomial import Polynomial

from worksite.timber.species import Species
from worksite.timber.taper import Taper

LAASASENAHO = {
    "pine": (2.1288, -0.63157, -1.6082, 2.4886, -2.4147, 2.3619, -1.7539, 1.0817),
    "spruce": (2.3366, -3.2684, 3.6513, -2.2608, 0, 2.1501, -2.7412, 1.8876),
    "birch": (0.93838, 4.1060, -7.8517, 7.8993, -7.5018, 6.3863, -4.3918, 2.1604),
}
trees = given(species=st.sampled_from(Species), dbh=st.floats(0.05, 0.9), height=st.floats(4, 45))


def closed_form(species, dbh, height):
    """Diameter as a polynomial in 1 − h/H."""
    coefficients = np.zeros(35)
    coefficients[[1, 2, 3, 5, 8, 13, 21, 34]] = LAASASENAHO[species]
    f = Polynomial(coefficients)
    return f * dbh / f(1 - 1.3 / height)


@trees
def test_diameters(species, dbh, height):
    taper, heights = Taper(species, dbh, height), np.linspace(0, height, 50)
    exact = closed_form(species, dbh, height)(1 - heights / height)
    np.testing.assert_allclose(taper.diameters(heights), exact, atol=5e-4 * dbh)
    assert taper.diameter(1.3) == pytest.approx(dbh)


@trees
def test_volumes(species, dbh, height):
    taper = Taper(species, dbh, height)
    integral = (np.pi / 4 * height * closed_form(species, dbh, height) ** 2).integ()
    assert taper.volume(0, height) == pytest.approx(integral(1), rel=1e-3)
    assert taper.volume(0.2, 3.5) == pytest.approx(integral(1 - 0.2 / height) - integral(1 - 3.5 / height), rel=1e-3)
    assert taper.volumes(np.linspace(0, height, 7)).sum() == pytest.approx(taper.volume(0, height), rel=1e-12)


@trees
def test_height_at_inverts_diameter(species, dbh, height):
    taper = Taper(species, dbh, height)
    assert taper.height_at(taper.diameter(0.6 * height)) == pytest.approx(0.6 * height)
    assert taper.height_at(10 * dbh) == 0

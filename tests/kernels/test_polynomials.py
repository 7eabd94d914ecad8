import pytest
from hypothesis import given

from dicemath._kernels import (
    polynomials,
)
from tests import naive
from tests.kernels.strategies import polys


@given(polys, polys)
def test_product_is_the_schoolbook_product(a, b):
    assert polynomials.multiply(a, b) == naive.times(a, b)


@pytest.mark.parametrize(("length", "bits"), [(120, 20), (600, 1500)])
def test_long_dense_products_agree_at_a_point(length, bits):
    a = {i: (-3) ** (i % 7) * (i + 1) << bits for i in range(length)}
    b = {i: 5 ** (i % 11) + i << bits for i in range(length)}
    prime = 2**61 - 1
    a_at, b_at, at = (
        sum(w * pow(12345, e, prime) for e, w in p.items())
        for p in (a, b, polynomials.multiply(a, b))
    )
    assert (a_at * b_at - at) % prime == 0


@given(polys, polys)
def test_division_undoes_multiplication(a, b):
    assert polynomials.divide(polynomials.multiply(a, b), b) == a


def test_inexact_division_gives_none():
    assert polynomials.divide({0: 1, 2: 1}, {0: 1, 1: 1}) is None
    assert polynomials.divide({0: 1, 1: 1}, {0: 2, 1: 2}) is None

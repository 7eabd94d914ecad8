from hypothesis import given
from hypothesis import strategies as st

from dicemath._kernels import powers
from tests import naive
from tests.kernels.strategies import polys


@given(polys, st.integers(0, 7))
def test_power_is_repeated_multiplication(a, n):
    assert powers.power(a, n) == naive.power(a, n)

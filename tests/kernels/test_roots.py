import sympy
from hypothesis import given
from hypothesis import strategies as st

from dicemath._kernels import (
    roots,
)
from tests import naive
from tests.kernels.strategies import bottoms


@given(bottoms, bottoms)
def test_bezout_identity_holds(a, b):
    x = sympy.Symbol("x")
    first, second = (sympy.Poly(sum(w * x**e for e, w in p.items()), x) for p in (a, b))
    if first.gcd(second).degree() == 0:
        u, v, c = roots.bezout(a, b)
        assert naive.gather([*naive.times(u, a).items(), *naive.times(v, b).items()]) == {0: c}


@given(bottoms, st.integers(1, 5))
def test_a_polynomial_divides_its_multiple_in_powers_of_x(a, period):
    x = sympy.Symbol("x")
    multiple = sum(w * x ** (e * period) for e, w in roots.in_powers_of(a, period).items())
    assert sympy.rem(multiple, sum(w * x**e for e, w in a.items()), x) == 0

"""`Distribution` and `UnboundedDistribution`: the shared front, over exact laws."""

import math
from collections.abc import ItemsView, Iterable, Iterator, Mapping, ValuesView
from functools import cached_property
from typing import TYPE_CHECKING, Any, NoReturn, TypeAlias, TypeVar

from dicemath._base import Terms, algebra, costs, is_numeric
from dicemath._base.errors import DiceError, no_rational_answer
from dicemath._base.exact import Exact
from dicemath._base.formulas import Symbol
from dicemath._base.limits import charge, check
from dicemath._base.printing import brief
from dicemath._base.reading import Number, check_weights, read_faces, read_sides
from dicemath._base.values import Pickled, assemble, pickled
from dicemath._distributions import arithmetic, weights
from dicemath._distributions.base import ListedDistribution, UnlistedDistribution
from dicemath._distributions.exact_laws import (
    ExactLaw,
    PolynomialLaw,
    RationalLaw,
    cancelled,
    law_from,
    polynomial_law,
)
from dicemath._distributions.table import Table, fingerprint
from dicemath._kernels.polynomials import multiply
from dicemath._kernels.rational_functions import RationalFunction

if TYPE_CHECKING:  # a default needs Python 3.13, and only a type checker reads it
    import typing_extensions

    Outcome = typing_extensions.TypeVar("Outcome", default=int)
else:
    Outcome = TypeVar("Outcome")

# A result that is a `Distribution` unless its outcomes are endless, and one that is the other way
# round. A true union would make every caller test which it has.
UsuallyFinite: TypeAlias = "Distribution | Any"
UsuallyUnbounded: TypeAlias = "UnboundedDistribution | Any"


def from_law(law: ExactLaw) -> Any:
    kind = Distribution if isinstance(law, PolynomialLaw) else UnboundedDistribution
    return assemble(kind, _law=law)


class Distribution(
    ListedDistribution[Outcome, Exact, Number, "Distribution", "Distribution[Outcome]"],
    Table[Outcome],
):
    """A table over the possible outcomes of a roll. An impossible one reads as 0.

    It is made from a list of faces, or from a mapping of faces to weights. Weights that are all
    integers are relative. Any others must sum to 1, unless `normalize` scales them.

    >>> die = Distribution([1, 2, 2, 3])
    >>> die == Distribution({1: "1/4", 2: "50%", 3: "0.25"})
    True
    >>> (2 @ die)[4], die[7]
    (3/8, 0)
    """

    _law: PolynomialLaw
    _numerics = arithmetic
    _of = staticmethod(from_law)

    def __init__(
        self,
        faces_or_weights: Mapping[Outcome, Number] | Iterable[Outcome],
        *,
        normalize: bool = False,
    ) -> None:
        terms, total = weights.read_weights(read_faces(faces_or_weights), normalize)
        vars(self)["_law"] = polynomial_law(terms, total)
        if not is_numeric(terms):  # the symbols may have cancelled, and left a sign behind
            check_weights((k, v, v.p if v.is_Rational else math.nan) for k, v in self.items())

    @staticmethod
    def from_poly(poly_or_expr: algebra.Poly) -> "Distribution":
        """The distribution whose weights are the coefficients of a polynomial in `dicemath.x`.

        >>> from dicemath import x
        >>> Distribution.from_poly((x + x**2) ** 2 / 4)[3]
        1/2
        """
        return Distribution(algebra.terms_of(poly_or_expr))

    @property
    def poly(self) -> algebra.Poly:
        """The `sympy.Poly` in which the coefficient of `x**k` is the chance of `k`.

        >>> d(2).poly
        Poly(1/2*x**2 + 1/2*x, x, domain='QQ')
        """
        if self._law.low < 0:
            raise DiceError("A polynomial cannot hold negative outcomes. Use .pgf instead.")
        check("outcomes", self._law.high, "terms of a dense Poly (.pgf is sparse)")
        return algebra.dense_poly(dict(zip(self._law.outcomes(), self.values())))

    @property
    def pgf(self) -> Exact:
        """The probability generating function, as a sympy expression in `dicemath.x`.

        >>> (d(3) - 2).pgf
        x/3 + 1/3 + 1/(3*x)
        """
        return algebra.expression(list(zip(self._law.outcomes(), self.values())))

    def subs(self, values: Mapping[Symbol, Number]) -> "Distribution[Outcome]":
        """The distribution with symbols replaced by numbers, or by other formulas.

        >>> from sympy.abc import p
        >>> Distribution({0: 1 - p, 1: p}).subs({p: "1/6"})[0]
        5/6
        """
        return Distribution(Table.subs(self, values))

    def __iter__(self) -> Iterator[Outcome]:
        return self._law.outcomes()  # type: ignore[return-value]

    def __len__(self) -> int:
        return len(self._law.stored)

    def values(self) -> ValuesView[Exact]:
        """The chances of the possible outcomes, in order.

        >>> list((2 @ d(2)).values())
        [1/4, 1/2, 1/4]
        """
        return _Values(self)

    def items(self) -> ItemsView[Outcome, Exact]:
        """The possible outcomes in order, each with its chance.

        >>> dict((2 @ d(2)).items())
        {2: 1/4, 3: 1/2, 4: 1/4}
        """
        return _Items(self)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Distribution) and self._law.is_numeric and other._law.is_numeric:
            return (self._law.low, self._law.stored) == (other._law.low, other._law.stored)
        return Table.__eq__(self, other)

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        charge(costs.answer(len(self), 0))
        return Table.__hash__(self)

    def __reduce__(self) -> Pickled:
        return pickled("Distribution/1", [(k, weights.saved(value)) for k, value in self.items()])


class _Values(ValuesView[Exact]):
    """A view that reads in one pass, which is quicker than looking up each outcome."""

    _mapping: Distribution[Any]

    def __iter__(self) -> Iterator[Exact]:
        return self._mapping._law.chances()


class _Items(ItemsView[Any, Exact]):
    _mapping: Distribution[Any]

    def __iter__(self) -> Iterator[tuple[Any, Exact]]:
        return zip(self._mapping, self._mapping.values())


class UnboundedDistribution(
    UnlistedDistribution[int | Any, Exact, Number, "ExactDistribution", Distribution]
):
    """A distribution with infinitely many outcomes, on one side or both. Nothing is cut off.

    It comes from `explode`, `parse`, a waiting time or the length of a game.

    >>> from dicemath import explode
    >>> die = explode(d(6))
    >>> die.mean(), die[7], die.at_least(20), die.max()
    (21/5, 1/36, 5/1296, oo)
    """

    _law: ExactLaw
    _numerics = arithmetic
    _of = staticmethod(from_law)

    def __init__(self) -> None:
        raise TypeError("An UnboundedDistribution comes from explode, parse or a waiting time.")

    @property
    def pgf(self) -> Exact:
        """The probability generating function, as an expression in `dicemath.x`, in lowest terms.

        >>> from dicemath import explode
        >>> explode(d(2)).pgf
        x/(2 - x**2)
        """
        function = self._law.generating_function()
        numerator, upper = cancelled(function.numerator, function.upper, 1)
        numerator, lower = cancelled(numerator, function.lower, -1)
        return algebra.rational_expression(numerator, multiply(upper, lower))

    @property
    def poly(self) -> NoReturn:
        """This is always an error. Use `pgf`, or bound the outcomes first.

        >>> from dicemath import explode
        >>> explode(d(2)).clamp(high=3).poly
        Poly(1/2*x**3 + 1/2*x, x, domain='QQ')
        """
        raise DiceError("A polynomial cannot hold endless outcomes. Use .pgf instead.")

    def subs(self, values: Mapping[Symbol, Number]) -> UsuallyUnbounded:
        """The distribution with symbols replaced by numbers, or by other formulas.

        >>> from sympy.abc import p
        >>> from dicemath import wait_for_run
        >>> wait_for_run(p, 2).subs({p: "1/6"}).mean()
        42
        """
        return from_law(arithmetic.substitute(self._law, values))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, UnboundedDistribution):
            return NotImplemented
        if self is other:
            return True
        if hash(self) != hash(other):  # that needs no generating function
            return False
        mine = self._law.generating_function()
        theirs = other._law.generating_function()
        cross_product = multiply(mine.numerator, theirs.denominator)
        return cross_product == multiply(theirs.numerator, mine.denominator)

    def __hash__(self) -> int:
        return hash((self._law.low, self._law.high, fingerprint(self.mean())))

    def __reduce__(self) -> Pickled:
        function = self._law.generating_function()
        parts = (
            {k: weights.saved(algebra.exact(weight, 1)) for k, weight in terms.items()}
            for terms in (function.numerator, function.upper, function.lower)
        )
        return pickled("UnboundedDistribution/1", *parts)


ExactDistribution: TypeAlias = Distribution | UnboundedDistribution


def d(sides: int) -> Distribution:
    """A fair die with faces from 1 to `sides`.

    >>> d(4)
    1  1/4  0.25000
    2  1/4  0.25000
    3  1/4  0.25000
    4  1/4  0.25000
    """
    sides = read_sides(sides)
    charge(costs.fair_die(sides))
    return assemble(Distribution, _law=PolynomialLaw(algebra.store_uniform(sides), 1))


# Between distributions and kernels, for the rest of the package.


def from_generating_function(function: RationalFunction) -> UsuallyFinite:
    return from_law(law_from(function))


def from_weights(terms: Terms, total: int | None = None) -> Distribution:
    total = sum(terms.values()) if total is None else total
    return assemble(Distribution, _law=polynomial_law(terms, total))


def exact_law(die: ExactDistribution) -> ExactLaw:
    return die._law


def generating_function(die: ExactDistribution) -> RationalFunction:
    return die._law.generating_function()


def weights_of(die: Distribution) -> tuple[Terms, int]:
    """The weight of each outcome, in order, and their total."""
    return die._law.weights()


def read_distribution(value: object, name: str) -> ExactDistribution:
    if isinstance(value, Distribution | UnboundedDistribution):
        return value
    advice = "Make one with d(6) or Distribution."
    if isinstance(value, str):
        advice = "To read a dice string, use parse."
    raise TypeError(f"{name} must be an exact distribution, not {brief(value)}. {advice}")


def require_finite(die: ExactDistribution, what: str) -> Distribution:
    """The die, if `what` can list its outcomes."""
    if not isinstance(die, Distribution):
        raise no_rational_answer(what)
    return die


def restore_finite(items: list[tuple[int, weights.Saved]]) -> Distribution:
    return from_weights(
        *weights.over_common_total({k: weights.restored(data) for k, data in items})
    )


def restore_unbounded(*parts: dict[int, weights.Saved]) -> UnboundedDistribution:
    terms = ({k: weights.restored(data)[0] for k, data in part.items()} for part in parts)
    return assemble(UnboundedDistribution, _law=RationalLaw(RationalFunction(*terms)))

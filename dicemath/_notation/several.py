"""One roll against another."""

from collections.abc import Hashable

from dicemath._base import Quotient, costs
from dicemath._base.answer import as_answer
from dicemath._base.errors import BOUND_THE_DICE
from dicemath._base.exact import Exact
from dicemath._base.limits import advising, charge, metered
from dicemath._base.order import Comparison
from dicemath._base.printing import brief
from dicemath._base.values import Unrolled
from dicemath._distributions import arithmetic, coded
from dicemath._distributions.base import BaseDistribution, adopted, coded_of
from dicemath._distributions.coded import Coded
from dicemath._distributions.codings import Labels, read_outcome
from dicemath._distributions.exact import (
    AnyExactDistribution,
    Distribution,
    ExactDistribution,
    exact_law,
    from_law,
    weights_of,
)
from dicemath._distributions.law import L, Numerics
from dicemath._distributions.weights import value_of
from dicemath._kernels import quotients


def restore(*chances: Exact) -> Comparison:
    return Comparison(*map(as_answer, chances))


@metered("compare")
def compare(a: AnyExactDistribution | Hashable, b: AnyExactDistribution | Hashable) -> Comparison:
    """The `Comparison` of `a` with an independent `b`, as in an opposed roll.

    Either may be one outcome. Raises `TypeError` for a pool, a float distribution, or outcomes that
    have no order.

    >>> from dicemath import d, explode
    >>> compare(explode(d(6)), explode(d(6)))
    Comparison(less=3/7, equal=1/7, greater=3/7)
    """
    first, second = map(from_law, as_integers(arithmetic, a, b))
    if isinstance(second, Distribution):
        not_less = _chance_of_lead(first, second, 0)
        greater = _chance_of_lead(first, second, 1)
        return Comparison(
            less=value_of(quotients.complement(not_less)),
            equal=value_of(quotients.subtract(not_less, greater)),
            greater=value_of(greater),
        )
    if isinstance(first, Distribution):
        return Comparison(*reversed(compare(second, first)))
    with advising(BOUND_THE_DICE):
        return compare(first - second, 0)


def _chance_of_lead(first: ExactDistribution, second: Distribution, lead: int) -> Quotient:
    """The probability that `first >= second + lead`, by conditioning on `second`."""
    terms, total = weights_of(second)
    tails = [exact_law(first).upper_tail(k + lead) for k in terms]
    charge(costs.mixed_in(len(terms), (total, tails[-1][1])))
    parts = (
        quotients.multiply((weight, total), tail) for weight, tail in zip(terms.values(), tails)
    )
    return quotients.add_all(parts)


def as_integers(numerics: Numerics[L], a: object, b: object) -> tuple[L, L]:
    """The two sides as laws of codes, which rank as their outcomes do."""
    has_labels = any(
        isinstance(side, BaseDistribution) and isinstance(coded_of(side).coding, Labels)
        for side in (a, b)
    )

    def read(side: object) -> Coded:
        if isinstance(side, BaseDistribution):
            if roll := adopted(side, numerics):
                return roll
            raise TypeError(
                f"Each side must be an exact distribution, not {brief(side)}. "
                "Use dicemath.floats.compare."
            )
        if isinstance(side, Unrolled):
            raise TypeError(
                "A side is a pool, a deal, a table or a grid, which has no one value. Compare "
                "pool.sum(), pool.highest() or Distribution(table), or use pool.versus(other)."
            )
        if isinstance(side, str) and not has_labels:
            raise TypeError(f"A side is the text {brief(side)}. To read a dice string, use parse.")
        return coded.constant(numerics, read_outcome(side, "A side"))

    (first, second), coding = coded.unify(numerics, [read(a), read(b)])
    coding.check_order("compare")
    return first, second

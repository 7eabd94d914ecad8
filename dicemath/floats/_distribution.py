"""Float distributions: the shared front over float laws, and the ways to make one."""

import math
from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from typing import Any, NoReturn, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from dicemath._base import costs
from dicemath._base.limits import charge, metered
from dicemath._base.reading import (
    check_weights,
    is_float,
    read_faces,
    read_number,
    read_real,
    read_sides,
    wrong_sum,
)
from dicemath._base.values import Pickled, assemble
from dicemath._distributions import display, exact
from dicemath._distributions.base import (
    AnyDistribution,
    BaseDistribution,
    ListedDistribution,
    UnlistedDistribution,
    law_of,
)
from dicemath._distributions.exact import ExactDistribution, Outcome, exact_law
from dicemath._notation.evaluate import evaluate, not_a_roll
from dicemath.floats import _arithmetic
from dicemath.floats._laws import ArrayLaw, FloatLaw, check_range, rounded_law
from dicemath.floats._length import LengthLaw
from dicemath.floats._table import Real, Table, as_float

K = TypeVar("K")
Roll: TypeAlias = AnyDistribution | str
UsuallyFinite: TypeAlias = "Distribution | Any"

_SLACK = 1e-9  # how far from 1 rounding may leave a sum of probabilities
_UNSEEN = Fraction(1, 2**70)  # a tail that no float sum, and no simulation, would notice
_NEAR = 3000  # squares that are quicker to list than it is to search for that tail


def from_law(law: FloatLaw) -> Any:
    if isinstance(law, ArrayLaw):
        return assemble(Distribution, _law=law, _keys=law.outcomes, _values=law.chances)
    return assemble(LazyDistribution, _law=law)


class Distribution(
    ListedDistribution[
        Outcome, float, Real, "Distribution | exact.Distribution", "Distribution[Outcome]"
    ],
    Table[Outcome],
):
    """The float twin of `dicemath.Distribution`. It takes float weights too.

    >>> die = Distribution({1: 0.25, 2: 0.75})
    >>> (2 @ die).at_least(3)
    0.9375
    """

    _law: ArrayLaw
    _numerics = _arithmetic
    _of = staticmethod(from_law)

    def __init__(
        self,
        faces_or_weights: Mapping[Outcome, Real] | Iterable[Outcome],
        *,
        normalize: bool = False,
    ) -> None:
        if isinstance(faces_or_weights, exact.Distribution):
            law = rounded_law(exact_law(faces_or_weights))
        else:
            chances = read_chances(read_faces(faces_or_weights), normalize)
            outcomes = sorted(chances)
            check_range(outcomes[0], outcomes[-1])
            law = ArrayLaw(outcomes, [chances[k] for k in outcomes])
        vars(self).update(vars(from_law(law)))

    def __iter__(self) -> Iterator[Outcome]:
        return map(self._outcome, map(int, self._law.outcomes))

    def _key_at(self, place: int) -> Outcome:
        return self._outcome(int(self._law.outcomes[place]))

    def __reduce__(self) -> Pickled:
        return self._law.pickled()


class LazyDistribution(UnlistedDistribution[int | Any, float, Real, AnyDistribution, Distribution]):
    """The float twin of `dicemath.UnboundedDistribution`, and a game length that is not listed."""

    _law: FloatLaw
    _numerics = _arithmetic
    _of = staticmethod(from_law)

    def __array__(self, dtype: object = None, copy: bool | None = None) -> NoReturn:
        self.__iter__()

    def _rows(self) -> list[display.Row]:
        if isinstance(self._law, LengthLaw) and not self._law.is_quick_to_show:
            return [f"... {self._law.summary()}"]
        return super()._rows()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, LazyDistribution) and self.__reduce__() == other.__reduce__()

    def __hash__(self) -> int:
        return hash((self._law.low, self._law.high))

    def __reduce__(self) -> Pickled:
        return self._law.pickled()


def d(sides: int) -> Distribution:
    """A fair die with faces from 1 to `sides`.

    >>> d(4)[1], d(4).mean()
    (0.25, 2.5)
    """
    sides = read_sides(sides)
    charge(costs.array(sides))
    return from_arrays(np.arange(1, sides + 1), np.full(sides, 1 / sides))


@metered(from_strangers=True)
def parse(text: str, *, dialect: str | None = None) -> UsuallyFinite:
    """The float distribution of a dice string. It reads what `dicemath.parse` reads.

    Sums and arithmetic are done in floats. Keeps and explosions are exact, and then rounded.

    >>> round(parse("1000d6").at_least(3600), 6)
    0.032705
    """
    return evaluate(text, dialect, rounded)


def from_arrays(outcomes: ArrayLike, chances: ArrayLike) -> Distribution:
    die: Distribution = from_law(ArrayLaw(outcomes, chances))
    return die


def rounded(die: ExactDistribution) -> UsuallyFinite:
    """The float twin of an exact distribution of either kind."""
    return from_law(rounded_law(exact_law(die)))


def read_roll(roll: Roll) -> FloatLaw:
    """The law that a parameter named `roll` stands for."""
    die = parse(roll) if isinstance(roll, str) else roll
    law = _arithmetic.adopt(law_of(die)) if isinstance(die, BaseDistribution) else None
    if law is None:
        raise not_a_roll(roll)
    return law


def finite_stand_in(law: FloatLaw, high: int | None = None) -> ArrayLaw:
    """The law with each open tail merged where it is too thin to notice, or else at `high`."""
    if isinstance(law, ArrayLaw):
        return law if high is None or law.high <= high else law.listed(min(law.low, high), high)
    low = law.quantile(_UNSEEN.as_integer_ratio()) if law.low is None else law.low
    if high is None or high > low + _NEAR:
        unseen = law.quantile((1 - _UNSEEN).as_integer_ratio())
        high = unseen if high is None else min(unseen, high)
    return law.listed(min(low, high), high)


def read_chances(pairs: Iterable[tuple[K, Any]], normalize: bool = False) -> dict[K, float]:
    """The chance of each possible key. Integer weights are relative; others must sum to 1."""
    given = list(pairs)
    if all(_is_whole(weight) for _, weight in given):
        whole = [read_number(weight)[0] for _, weight in given]
        largest = max(map(abs, whole), default=0) or 1
        sizes = [weight / largest for weight in whole]  # an integer may be too long for a float
        normalize = True
    else:
        sizes = [as_float(weight) for _, weight in given]
    check_weights((key, weight, size) for (key, weight), size in zip(given, sizes))
    if normalize:  # so that the sum cannot overflow
        peak = max(sizes)
        sizes = [size / peak for size in sizes]
    total = math.fsum(min(size, 1e300) for size in sizes)
    if not normalize and abs(total - 1) > _SLACK:
        raise wrong_sum(total)
    chances: dict[K, float] = {}
    for (key, weight), size in zip(given, sizes):
        if size or read_real(weight)[0]:  # a weight that has underflowed is still possible
            chances[key] = chances.get(key, 0.0) + size / total
    return chances


def _is_whole(weight: object) -> bool:
    return type(weight) is int or (not is_float(weight) and read_number(weight)[1] == 1)

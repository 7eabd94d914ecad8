"""The public methods of every distribution, exact or float, finite or unbounded.

Nothing is computed here. A method reads its arguments, and then asks the distribution's `Law`, or
has its `Numerics` make a new one.
"""

import random
from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Generic, NoReturn, TypeVar, cast

from dicemath._base.errors import (
    DiceError,
    division_by_zero,
    has_symbols,
    needs_numbers,
    no_rational_answer,
)
from dicemath._base.limits import metered
from dicemath._base.printing import brief
from dicemath._base.reading import (
    Event,
    Number,
    read_function,
    read_integer,
    read_number,
    read_probability,
)
from dicemath._distributions import display
from dicemath._distributions.law import Law, Numerics, listed_outcomes
from dicemath._distributions.table import BaseTable

if TYPE_CHECKING:
    from typing_extensions import Self

# The types that differ from one kind of distribution to another.
Outcome = TypeVar("Outcome")
Value = TypeVar("Value")  # of a chance: exact, or a float
Argument = TypeVar("Argument")  # the numbers that it takes: `Number`, and for floats a float too
Operand = TypeVar("Operand")  # the distributions that leave its kind as it is, in arithmetic
Finite = TypeVar("Finite")  # the finite distribution with the same type of chances


class BaseDistribution(display.Shown, Generic[Outcome, Value, Argument, Operand, Finite]):
    """A random outcome. In arithmetic, each operand is a roll of its own, independent of others."""

    _law: Law[Value]
    _numerics: Numerics[Any]  # the same for every distribution of a class

    __array_ufunc__ = None  # so that numpy integers leave `n @ dist` and `n + dist` to us

    @staticmethod
    @abstractmethod
    def _of(law: Any) -> Any:
        """The distribution that has this law: a finite one wherever the outcomes are finite."""

    # Chances.

    def __getitem__(self, outcome: Outcome | Number) -> Value:
        if type(outcome) is int:
            return self._law.chance(outcome)
        if isinstance(outcome, str):
            read_integer(outcome, "An outcome")
        numerator, denominator = read_number(outcome)
        return self._law.probability([numerator] if denominator == 1 else [])

    def __contains__(self, outcome: object) -> bool:
        try:
            k = read_integer(outcome, "An outcome")
        except (TypeError, DiceError):
            return False
        return self._law.is_possible(k)

    @metered()
    def probability(self, event: Event[Outcome]) -> Value:
        """The chance of one outcome, a collection of outcomes, or those that a predicate picks.

        A predicate needs finitely many outcomes to try.

        >>> from dicemath import d
        >>> (2 @ d(6)).probability({7, 11}), d(20).probability(lambda k: k % 3 == 0)
        (2/9, 3/10)
        """
        return self._law.probability(event)

    def at_least(self, k: Argument) -> Value:
        """The chance of `k` or more.

        >>> from dicemath import d
        >>> (2 @ d(6)).at_least(10)
        1/6
        """
        numerator, denominator = self._numerics.read_number(k)
        return self._law.at_least(-(-numerator // denominator))

    def at_most(self, k: Argument) -> Value:
        """The chance of `k` or less: the cumulative distribution function.

        >>> from dicemath import d
        >>> (2 @ d(6)).at_most(3)
        1/12
        """
        numerator, denominator = self._numerics.read_number(k)
        return self._law.at_most(numerator // denominator)

    # Summaries.

    def min(self) -> Outcome:
        """The least outcome, or minus infinity where there is none.

        >>> from dicemath import d, explode
        >>> (3 @ d(6)).min(), (-explode(d(6))).min()
        (3, -oo)
        """
        return self._outcome(-self._numerics.INFINITY if self._law.low is None else self._law.low)

    def max(self) -> Outcome:
        """The greatest outcome, or infinity where there is none.

        >>> from dicemath import d, explode
        >>> (3 @ d(6)).max(), explode(d(6)).max()
        (18, oo)
        """
        return self._outcome(self._numerics.INFINITY if self._law.high is None else self._law.high)

    def _outcome(self, k: Any) -> Outcome:
        return k  # type: ignore[no-any-return]

    def mean(self) -> Value:
        """The expected value.

        >>> from dicemath import d
        >>> d(6).mean()
        7/2
        """
        return self._law.moment(1)

    def moment(self, n: int) -> Value:
        """The mean of the `n`th power of the outcome.

        >>> from dicemath import d
        >>> d(6).moment(2)
        91/6
        """
        return self._law.moment(read_integer(n, "n", 0))

    def variance(self) -> Value:
        """The expected square of the distance from the mean.

        >>> from dicemath import d
        >>> d(6).variance()
        35/12
        """
        return self._law.variance()

    def std(self) -> Value:
        """The standard deviation. An exact one may be an irrational square root.

        >>> from dicemath import d
        >>> d(6).std()
        sqrt(105)/6
        """
        root: Value = self._numerics.square_root(self.variance())
        return root

    @metered()
    def quantile(self, q: Argument) -> Outcome:
        """The least `k` with `at_most(k) >= q`. At 0 and 1 that is `min()` and `max()`.

        Floats allow a relative 1e-12 for rounding.

        >>> from dicemath import d
        >>> (3 @ d(6)).quantile("90%")
        14
        """
        return self._quantile(q)

    @metered()
    def median(self) -> Outcome:
        """The quantile at one half, which is the lower median where there are two.

        >>> from dicemath import d
        >>> (3 @ d(6)).median()
        10
        """
        return self._quantile(Fraction(1, 2))

    def _quantile(self, q: object) -> Outcome:
        numerator, denominator = read_probability(q, "q", self._numerics.read_number)
        if not self._law.is_numeric:
            raise needs_numbers("A quantile")
        if numerator == 0:
            return self.min()
        if numerator == denominator:
            return self.max()
        return self._outcome(self._law.quantile((numerator, denominator)))

    def sample(self, rng: random.Random | None = None) -> Outcome:
        """One outcome, drawn from `rng` or from the global generator.

        An exact distribution gives each outcome with exactly its chance. For many draws, use
        `dicemath.floats.sample`.

        >>> import random
        >>> from dicemath import d
        >>> d(6).sample(random.Random(1)) in range(1, 7)
        True
        """
        if not self._law.is_numeric:
            raise has_symbols("Drawing an outcome")
        if rng is not None and not hasattr(rng, "randrange"):
            raise TypeError(
                f"rng must be a random.Random, not {brief(rng)}. "
                "For many draws, or a numpy generator, use dicemath.floats.sample."
            )
        source: Any = rng or random
        return self._outcome(self._law.draw(source))

    # Reshaping.

    def given(self, event: Event[Outcome]) -> Finite:
        """The conditional distribution, knowing that `event` happened.

        >>> from dicemath import d
        >>> (2 @ d(6)).given(range(10, 13))[12]
        1/6
        """
        conditional: Finite = self._of(self._numerics.given(self._law, event))
        return conditional

    @metered()
    def reroll(self, event: Event[Outcome], times: int | None = None) -> "Self":
        """Throw again on `event`, at most `times` times, or with None until it stops happening.

        >>> from dicemath import d
        >>> d(4).reroll(1, times=2)[1], d(4).reroll(1)[1]
        (1/64, 0)
        """
        times = None if times is None else read_integer(times, "times", 0)
        return self._like(self._numerics.reroll(self._law, event, times))

    @metered()
    def clamp(self, low: int | None = None, high: int | None = None) -> Finite | Any:
        """Outcomes below `low` become `low`, and those above `high` become `high`.

        >>> from dicemath import d, explode
        >>> explode(d(6)).clamp(high=10)[10]
        1/12
        """
        low = None if low is None else read_integer(low, "low")
        high = None if high is None else read_integer(high, "high")
        if low is not None and high is not None and low > high:
            raise DiceError(f"low is {brief(low)}, above high at {brief(high)}. Swap them.")
        return self._of(self._numerics.clamp(self._law, low, high))

    # Arithmetic. An exact distribution leaves a mixed operation to the float one, by returning
    # `NotImplemented`. To a type checker, a finite one leaves it to an unbounded one in that way.

    def _like(self, law: Law[Value]) -> "Self":
        result: Self = self._of(law)
        return result

    def _operand(self, value: object, name: str = "The other operand") -> Any:
        """The operand's law in our own kind, or None where its kind must do the work."""
        if isinstance(value, BaseDistribution):
            return self._numerics.adopt(value._law)
        return self._numerics.constant(read_integer(value, name))

    def _combine(self, operation: Callable[[Any, Any], Any], left: Any, right: Any) -> "Self":
        if left is None or right is None:
            return cast("Self", NotImplemented)
        return self._like(operation(left, right))

    def __pos__(self) -> "Self":
        return self

    def __neg__(self) -> "Self":
        return self._like(self._numerics.negate(self._law))

    def __abs__(self) -> "Self":
        return self._like(self._numerics.absolute(self._law))

    def __add__(self, other: Operand | int) -> "Self":
        if isinstance(other, BaseDistribution):
            return self._combine(self._numerics.add, self._law, self._operand(other))
        shift = read_integer(other, "What is added to a distribution")
        return self._like(self._numerics.shift(self._law, shift))

    def __radd__(self, other: Operand | int) -> "Self":
        return self + other

    def __sub__(self, other: Operand | int) -> "Self":
        if isinstance(other, BaseDistribution):
            return self + cast(Operand, -other)
        return self + -read_integer(other, "What is taken from a distribution")

    def __rsub__(self, other: Operand | int) -> "Self":
        return -self + other

    def __mul__(self, other: Operand | int) -> "Self":
        return self._combine(self._numerics.multiply, self._law, self._operand(other))

    def __rmul__(self, other: Operand) -> "Self":
        if not isinstance(other, BaseDistribution):
            raise TypeError(
                "`2 * a` has two readings. "
                "Write `2 @ a` to add two rolls, or `a * 2` to double one."
            )
        return self * cast(Operand, other)

    def __floordiv__(self, other: Operand | int) -> "Self":
        divisor = _nonzero(self._operand(other, "The divisor"))
        return self._combine(self._numerics.floor_divide, self._law, divisor)

    def __rfloordiv__(self, other: Operand | int) -> "Self":
        return self._combine(self._numerics.floor_divide, self._operand(other), _nonzero(self._law))

    def __mod__(self, other: Operand | int) -> Finite:
        divisor = _nonzero(self._operand(other, "The divisor"))
        return cast(Finite, self._combine(self._numerics.modulo, self._law, divisor))

    def __rmod__(self, other: "int | BaseDistribution[Any, Any, Any, Any, Any]") -> Finite:
        dividend = self._operand(other)
        return cast(Finite, self._combine(self._numerics.modulo, dividend, _nonzero(self._law)))

    def __matmul__(self, die: Operand) -> "Self":
        if not isinstance(die, BaseDistribution):
            raise TypeError(
                f"`n @ a` adds n rolls of a distribution, not of {brief(die)}. Use d(6)."
            )
        return self._combine(self._numerics.compound, _count(self._law), self._operand(die))

    def __rmatmul__(self, count: Operand | int) -> "Self":
        if isinstance(count, BaseDistribution):
            return self._combine(self._numerics.compound, _count(self._operand(count)), self._law)
        rolls = read_integer(count, "The number of rolls", 0)
        return self if rolls == 1 else self._like(self._numerics.repeat(self._law, rolls))

    if not TYPE_CHECKING:  # a type checker should refuse these too

        def __truediv__(self, other):
            raise TypeError(
                "Outcomes are integers. Write `a // 2` to round down, or `-(-a // 2)` up."
            )

        def __lt__(self, other):
            raise TypeError(
                "Distributions have no order. Use a.at_least(k) or a.at_most(k) against a number, "
                "and compare(a, b) against another roll."
            )

        __le__ = __gt__ = __ge__ = __lt__


AnyDistribution = BaseDistribution[Any, Any, Any, Any, Any]


class ListedDistribution(BaseDistribution[Outcome, Value, Argument, Operand, Finite]):
    """A distribution with finitely many outcomes. Each of its kinds is also a table of them."""

    @abstractmethod
    def __iter__(self) -> Iterator[Outcome]: ...

    def get(self, outcome: Any, default: Any = None) -> Any:
        """The chance of a possible outcome, and otherwise `default`.

        >>> from dicemath import d
        >>> d(6).get(6), d(6).get(7)
        (1/6, None)
        """
        return self[outcome] if outcome in self else default  # noqa: SIM401

    @metered()
    def map(self, f: Callable[[Outcome], "int | AnyDistribution"]) -> Finite | Any:
        """The distribution of `f(outcome)`, where `f` returns an integer or a distribution.

        >>> from dicemath import d
        >>> d(20).map(lambda attack: 2 @ d(6) if attack >= 11 else 0).mean()
        7/2
        """
        results = map(read_function(f, "f"), self)
        laws = (read_result(result, self._numerics) for result in results)
        return self._of(self._numerics.replace_outcomes(self._law, laws))


class UnlistedDistribution(BaseDistribution[Outcome, Value, Argument, Operand, Finite]):
    """A distribution whose outcomes are too many to list, and which is worked out as it is read."""

    def __iter__(self) -> NoReturn:
        raise TypeError("An unbounded distribution is not iterable. Use .clamp(high=30) first.")

    def map(self, f: NoReturn) -> NoReturn:
        """This is always an error, since a function cannot be tried on endless outcomes.

        >>> from dicemath import d, explode
        >>> explode(d(6)).clamp(high=7).map(lambda total: total > 6)[1]
        1/6
        """
        raise no_rational_answer("map")

    @metered()
    def most_likely(self, among: Event[int] | None = None) -> tuple[int, ...]:
        """All the outcomes that tie for the greatest chance, or those `among` a finite collection.

        >>> from dicemath import d, explode
        >>> (2 @ explode(d(6))).most_likely(), explode(d(6)).most_likely(among=range(6, 9))
        ((6,), (7, 8))
        """
        if among is None and not self._law.is_numeric:
            raise needs_numbers("most_likely")
        return self._part(self._law.mode_candidates() if among is None else among).most_likely()

    @metered()
    def least_likely(self, among: Event[int] | None = None) -> tuple[int, ...]:
        """All the outcomes that tie for the least chance, `among` a finite collection.

        >>> from dicemath import d, explode
        >>> explode(d(6)).least_likely(among=range(1, 9))
        (6,)
        """
        if among is None:
            raise DiceError("Endless outcomes have no least likely one. Give among=range(1, 20).")
        return self._part(among).least_likely()

    def _part(self, event: Event[int]) -> BaseTable[int, Value, Any]:
        return self._numerics.table_of({k: self[k] for k in listed_outcomes(event)})

    def _rows(self) -> list[display.Row]:
        law: Law[Any] = self._law
        shown = law.window(20 if law.is_numeric else 8)
        rows: list[display.Row] = [(k, law.chance(k)) for k in shown if law.is_possible(k)]
        below = display.tail_note(shown.start - 1, "or less", law.at_most(shown.start - 1))
        above = display.tail_note(shown.stop, "or more", law.at_least(shown.stop))
        return below + rows + above


def law_of(distribution: AnyDistribution) -> Law[Any]:
    """How the rest of the package gets behind the front."""
    return distribution._law


def read_result(result: object, numerics: Numerics[Any]) -> Any:
    """What a user's function returned, as an integer or as a law of this kind."""
    if type(result) is int:
        return result
    if isinstance(result, str | tuple):
        raise TypeError(
            f"The function returned {brief(result)}, not an integer or a distribution. "
            "For labels, use .group(f). To read a dice string, use parse."
        )
    law = numerics.adopt(law_of(result)) if isinstance(result, BaseDistribution) else None
    return law or read_integer(result, "What the function returns, unless a distribution,")


Beyond = tuple[int, Any] | None  # the first outcome that is left out, and the chance from there on


def listed_part(die: AnyDistribution, hidden: Fraction) -> tuple[Mapping[int, Any], Beyond, Beyond]:
    """The chances up to where `hidden` is left on each open side, and what lies below and above."""
    law = law_of(die)
    low = die.quantile(hidden) if law.low is None else law.low
    high = die.quantile(1 - hidden) if law.high is None else law.high
    below = (low - 1, die.at_most(low - 1)) if law.low is None else None
    above = (high + 1, die.at_least(high + 1)) if law.high is None else None
    chances = die.clamp(low - 1, high + 1).items()
    return {k: chance for k, chance in chances if low <= k <= high}, below, above


def _nonzero(divisor: Law[Any] | None) -> Law[Any] | None:
    if divisor and (divisor.low is None or divisor.high is None):
        raise no_rational_answer("Division by an unbounded roll")
    if divisor and divisor.is_possible(0):
        raise division_by_zero()
    return divisor


def _count(law: Law[Any]) -> Law[Any]:
    if law.low is None or law.low < 0:
        raise DiceError("The number of rolls can be negative. Use .clamp(low=0) on it first.")
    return law

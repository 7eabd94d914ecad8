"""Rolls whose outcomes may be fractions, as `d6/2` is until it is rounded.

A distribution has integer outcomes, so such a roll is a distribution over one fixed denominator.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, TypeAlias

from dicemath._base import costs
from dicemath._base.errors import division_by_zero, no_rational_answer
from dicemath._base.limits import charge
from dicemath._distributions.base import ListedDistribution
from dicemath._distributions.exact import from_generating_function, generating_function
from dicemath._pools.modifiers import ADDS_NOTHING

# A distribution of the kind that the whole dice string is being worked out in.
ExactOrFloat: TypeAlias = Any


@dataclass(frozen=True)
class FractionalRoll:
    """The roll `numerator / denominator`. The denominator is positive, and operands independent.

    >>> from dicemath import d
    >>> half = FractionalRoll(d(4), 2)
    >>> dict(half.floor()), dict(half.ceil())
    ({0: 1/4, 1: 1/2, 2: 1/4}, {1: 1/2, 2: 1/2})
    """

    numerator: ExactOrFloat
    denominator: int = 1

    def numerator_over(self, denominator: int) -> ExactOrFloat:
        """The numerator of the same roll, over a multiple of its denominator."""
        if denominator == self.denominator:
            return self.numerator
        return self.numerator * (denominator // self.denominator)

    def _aligned_with(self, other: "FractionalRoll") -> tuple[ExactOrFloat, ExactOrFloat, int]:
        """Both numerators over the least common denominator, and that denominator."""
        denominator = math.lcm(self.denominator, other.denominator)
        return self.numerator_over(denominator), other.numerator_over(denominator), denominator

    def __neg__(self) -> "FractionalRoll":
        return FractionalRoll(-self.numerator, self.denominator)

    def __abs__(self) -> "FractionalRoll":
        return FractionalRoll(abs(self.numerator), self.denominator)

    def __add__(self, other: "FractionalRoll") -> "FractionalRoll":
        left, right, denominator = self._aligned_with(other)
        return FractionalRoll(left + right, denominator)

    def __sub__(self, other: "FractionalRoll") -> "FractionalRoll":
        left, right, denominator = self._aligned_with(other)
        return FractionalRoll(left - right, denominator)

    def __mod__(self, other: "FractionalRoll") -> "FractionalRoll":
        left, right, denominator = self._aligned_with(other)
        return FractionalRoll(left % right, denominator)

    def __floordiv__(self, other: "FractionalRoll") -> "FractionalRoll":
        left, right, _ = self._aligned_with(other)
        return FractionalRoll(left // right)

    def __mul__(self, other: "FractionalRoll") -> "FractionalRoll":
        numerator = self.numerator * other.numerator
        return FractionalRoll(numerator, self.denominator * other.denominator)

    def __truediv__(self, other: "FractionalRoll") -> "FractionalRoll":
        return self * other._reciprocal()

    def _reciprocal(self) -> "FractionalRoll":
        """With `m` a common multiple of all the outcomes `k`, `1 / k` is `(m // k) / m`.

        >>> from dicemath import Distribution
        >>> reciprocal = FractionalRoll(Distribution([2, 3]))._reciprocal()
        >>> list(reciprocal.numerator), reciprocal.denominator
        ([2, 3], 6)
        """
        divisors = self.numerator
        if not isinstance(divisors, ListedDistribution):
            raise no_rational_answer("Division by an unbounded roll")
        if 0 in divisors:
            raise division_by_zero()
        multiple = 1
        outcomes = list(divisors)
        for divisor in outcomes:
            charge(costs.common_multiple_step(multiple.bit_length(), len(outcomes)))
            multiple = math.lcm(multiple, divisor)
        numerator = divisors.map(lambda divisor: multiple // divisor * self.denominator)
        return FractionalRoll(numerator, multiple)

    def compared(
        self, relation: Callable[[int, int], bool], other: "FractionalRoll"
    ) -> "FractionalRoll":
        """1 where the relation holds, and otherwise 0.

        Only the sign of the difference matters, and that is finite even if the rolls are not.
        """
        signs = (self - other).numerator.clamp(-1, 1)
        return FractionalRoll(signs.map(lambda sign: relation(sign, 0)))

    def is_always_whole(self) -> bool:
        return self.denominator == 1 or not (self.numerator % self.denominator).max()

    def floor(self) -> ExactOrFloat:
        if self.denominator == 1:
            return self.numerator
        return self.numerator // self.denominator

    def ceil(self) -> ExactOrFloat:
        if self.denominator == 1:
            return self.numerator
        return -(-self.numerator // self.denominator)

    def round_half_up(self) -> ExactOrFloat:
        """The floor of the roll plus a half, which is how JavaScript rounds."""
        if self.denominator == 1:
            return self.numerator
        return (self.numerator * 2 + self.denominator) // (2 * self.denominator)

    def truncate(self) -> ExactOrFloat:
        """The roll rounded toward 0.

        An unbounded roll, which is always exact, cannot be mapped. Instead `max(roll, 0)` is
        rounded down and `min(roll, 0)` up. For each outcome one of the two is the answer and the
        other is 0, so their generating functions add up to that of the answer, plus 1.

        >>> from dicemath import Distribution
        >>> dict(FractionalRoll(Distribution([-3, -1, 1, 3]), 2).truncate())
        {-1: 1/4, 0: 1/2, 1: 1/4}
        """
        if self.denominator == 1:
            return self.numerator
        if isinstance(self.numerator, ListedDistribution):
            return self.numerator.map(lambda k: math.trunc(Fraction(k, self.denominator)))
        above = FractionalRoll(self.numerator.clamp(low=0), self.denominator).floor()
        below = FractionalRoll(self.numerator.clamp(high=0), self.denominator).ceil()
        return from_generating_function(
            generating_function(above) + generating_function(below) - ADDS_NOTHING
        )

"""How many throws until every outcome has come."""

import math
from collections import Counter
from collections.abc import Sequence

from dicemath._base.errors import NeverEndsError
from dicemath._base.limits import capped, expect, metered, room, spend
from dicemath._base.reading import Number
from dicemath._chains.chain import Chain
from dicemath._distributions.arithmetic import Result
from dicemath._distributions.finite import Distribution
from dicemath._distributions.tails import Wait
from dicemath._distributions.unbounded import UnboundedDistribution
from dicemath._kernels import Quotient, quotients
from dicemath._kernels import polynomials as poly
from dicemath._kernels.costs import product_cost
from dicemath._kernels.powers import power
from dicemath._kernels.ratios import Ratio, mixture
from dicemath._notation.evaluate import Roll, read_roll


@metered()
def wait_for_all(roll: Roll) -> Result:
    """The number of throws until every outcome has come at least once.

    >>> wait_for_all("d6").mean()
    147/10
    """
    if not isinstance(die := read_roll(roll), Distribution):
        raise NeverEndsError("An unbounded roll never shows all its outcomes. Clamp it first.")
    if len(die) == 1:
        return Distribution([1])
    if die._is_numeric():
        return UnboundedDistribution._of_wait(_Collection(die))
    chances, counts = zip(*Counter(die.values()).items())

    def step(missing: tuple[int, ...]) -> Sequence[tuple[tuple[int, ...], Number]] | None:
        moves = [
            ((*missing[:i], n - 1, *missing[i + 1 :]), n * chances[i])
            for i, n in enumerate(missing)
        ]
        return [*moves, (missing, 1 - sum(chance for _, chance in moves))] if any(missing) else None

    return Chain(counts, step).length()


class _Collection(Wait):
    """By inclusion and exclusion, a signed sum of the waits for any outcome of each subset.

    Subsets of one weight have one wait, and the product of `1 - x**weight` counts them.
    """

    numeric = True

    def __init__(self, die: Distribution) -> None:
        terms, self._total = die._weights()
        signs = poly.scaled(poly.ONE, -1)
        counts = Counter(terms.values())
        expect(room(min(self._total, math.prod(n + 1 for n in counts.values())), len(terms)))
        for weight, count in counts.items():
            signs = poly.multiply(signs, power({0: 1, weight: -1}, count))
        self._signs = {weight: sign for weight, sign in signs.items() if weight}
        super().__init__(len(terms), 0)

    def _waits(self) -> list[tuple[int, Ratio]]:
        spend(30_000 * len(self._signs))
        return [
            (sign, Ratio({1: w}, poly.collect([(0, self._total), (1, w - self._total)]), poly.ONE))
            for w, sign in self._signs.items()
        ]

    @metered()
    def moment(self, n: int) -> Quotient:
        bits = capped(n + 1) * min(
            1.5 * capped(self._total), len(self._signs) * self._total.bit_length()
        )
        expect(room(1, bits) + len(self._signs) * bits / 2)
        moments = ((sign, wait.moment(n)) for sign, wait in self._waits())
        return quotients.add_all((sign * top, bottom) for sign, (top, bottom) in moments)

    @metered()
    def ratio(self) -> Ratio:
        expect(len(self._signs) ** 3 * self._total.bit_length())
        return mixture(self._waits(), 1)

    def _first(self, count: int) -> list[Quotient]:
        left, word = list(self._known), self._total.bit_length()
        bits, throws = capped(self.start + count) * word, self.start + len(left) - 1
        spend(room(count, bits) + (count - len(left)) * len(self._signs) * product_cost(bits, word))
        misses = [self._total - weight for weight in self._signs]
        terms = [sign * miss**throws for sign, miss in zip(self._signs.values(), misses)]
        while len(left) < count:
            left.append((sum(terms), self._total ** (self.start + len(left) - 1)))
            terms = [term * miss for term, miss in zip(terms, misses)]
        return left

    def _far(self, n: int) -> Quotient:
        throws = self.start + n - 1
        bits = capped(throws) * self._total.bit_length()
        spend(room(1, bits) + len(self._signs) * product_cost(bits / 2, bits / 2))
        return sum(
            s * (self._total - w) ** throws for w, s in self._signs.items()
        ), self._total**throws

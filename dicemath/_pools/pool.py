"""`Pool` and `combine`."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from itertools import product, starmap
from typing import Any

from dicemath._base import algebra, costs
from dicemath._base.errors import BOUND_THE_DICE, DiceError
from dicemath._base.limits import charge, check, metered, without_twin
from dicemath._base.printing import brief
from dicemath._base.reading import Event, read_function, read_integer, read_list, read_outcomes
from dicemath._base.values import Frozen, Pickled, pickled
from dicemath._distributions import arithmetic
from dicemath._distributions.base import read_result
from dicemath._distributions.exact import (
    Distribution,
    ExactDistribution,
    UnboundedDistribution,
    UsuallyFinite,
    from_generating_function,
    from_law,
    from_weights,
    generating_function,
    read_distribution,
    require_finite,
    weights_of,
)
from dicemath._kernels import polynomials, sweeps
from dicemath._kernels.rational_functions import UNIT, RationalFunction
from dicemath._pools import unbounded_ranks


class Pool(Frozen):
    """Dice thrown together: a list of dice, or a mapping of each die to how many there are.

    >>> from dicemath import d
    >>> Pool({d(6): 4}).highest(3).mean()
    15869/1296
    >>> Pool([d(6), d(8), d(12)]).count(lambda face: face >= 6).at_least(1)
    451/576
    """

    _kinds: list[tuple[ExactDistribution, int]]
    _size: int

    def __init__(self, dice: Iterable[ExactDistribution] | Mapping[Any, int]) -> None:
        if isinstance(dice, Distribution | UnboundedDistribution):
            raise TypeError("A Pool takes several dice. Write Pool([die]) or Pool({die: 4}).")
        if isinstance(dice, Mapping):
            pairs = list(dice.items())
        else:
            pairs = [(die, 1) for die in read_list(dice, "dice")]
        counts: Counter[ExactDistribution] = Counter()
        for die, count in pairs:
            counts[read_distribution(die, "A die")] += read_integer(count, "The number of dice", 0)
        kinds = [(die, count) for die, count in counts.items() if count]
        vars(self).update(_kinds=kinds, _size=counts.total())

    @metered("d")
    def sum(self) -> UsuallyFinite:
        """The total of all the dice.

        >>> from dicemath import d
        >>> Pool([d(6), d(6), d(8)]).sum() == 2 @ d(6) + d(8)
        True
        """
        return _sum_of((generating_function(die), count) for die, count in self._kinds)

    def highest(self, n: int = 1) -> UsuallyFinite:
        """The sum of the `n` highest dice, or of all where there are fewer. Advantage is:

        >>> from dicemath import d
        >>> Pool({d(20): 2}).highest().mean()
        553/40
        """
        dropped = max(self._size - read_integer(n, "n", 0), 0)
        return self.ranks(slice(dropped, None))

    def lowest(self, n: int = 1) -> UsuallyFinite:
        """The sum of the `n` lowest dice, or of all where there are fewer. Disadvantage is:

        >>> from dicemath import d
        >>> Pool({d(20): 2}).lowest().mean()
        287/40
        """
        return self.ranks(slice(read_integer(n, "n", 0)))

    @metered()
    def ranks(self, positions: int | Iterable[int] | slice) -> UsuallyFinite:
        """The sum of the dice at these sorted positions: 0 is the lowest, and -1 the highest.

        >>> from dicemath import d
        >>> Pool({d(20): 3}).ranks([1]).mean()
        21/2
        """
        kept = self._times_kept(positions)
        if not any(kept):
            return Distribution([0])
        if len(set(kept)) == 1:
            return self.sum() * kept[0]
        are_finite = all(isinstance(die, Distribution) for die, _ in self._kinds)
        with without_twin("" if are_finite else BOUND_THE_DICE):
            return from_generating_function(unbounded_ranks.rank_sum(self._kinds, kept[::-1]))

    def _times_kept(self, positions: int | Iterable[int] | slice) -> list[int]:
        """How many times each die counts, from the lowest up."""
        charge(costs.positions(self._size))
        kept = [0] * self._size
        if isinstance(positions, slice):
            if positions.step == 0:
                raise DiceError("A slice of positions cannot have a step of 0. Leave the step out.")
            kept[positions] = [1] * len(kept[positions])
            return kept
        listed = positions if isinstance(positions, Iterable) else [positions]
        for given in read_list(listed, "positions"):
            position = read_integer(given, "A position")
            if not -self._size <= position < self._size:
                raise DiceError(
                    f"A pool of {self._size} has no position {brief(position)}. "
                    "Count from 0 for the lowest, or from -1 for the highest."
                )
            kept[position] += 1
        return kept

    @metered("binomial")
    def count(self, event: Event[int]) -> Distribution:
        """How many dice show `event`.

        >>> from dicemath import d
        >>> Pool({d(6): 4}).count(6).at_least(1)
        671/1296
        """
        if not callable(event):
            event = read_outcomes(event) or ()  # read once, since it may be an iterator

        def indicator(die: ExactDistribution) -> RationalFunction:
            hit, total = algebra.quotient(die.probability(event))
            terms = polynomials.collect([(0, total - hit), (1, hit)])
            return RationalFunction.polynomial(terms, total)

        return _sum_of((indicator(die), count) for die, count in self._kinds)

    @metered()
    def largest_set(self) -> Distribution:
        """The greatest number of dice that show the same face.

        >>> from dicemath import d
        >>> Pool({d(6): 5}).largest_set()[5]
        1/1296
        """
        return from_weights(sweeps.largest_set(self._finite_dice("largest_set")))

    @metered()
    def longest_straight(self) -> Distribution:
        """The length of the longest run of consecutive faces.

        >>> from dicemath import d
        >>> Pool({d(6): 5}).longest_straight()[5]
        5/162
        """
        return from_weights(sweeps.longest_straight(self._finite_dice("longest_straight")))

    def map(self, f: Callable[[tuple[int, ...]], ExactDistribution | int]) -> UsuallyFinite:
        """The distribution of `f(roll)`. `f` gets each sorted tuple of faces once.

        >>> from dicemath import d
        >>> Pool({d(6): 3}).map(lambda roll: roll[-1] - roll[0])[0]
        1/36
        """
        return combine(f, self)

    def _finite_dice(self, question: str) -> sweeps.Dice:
        check("outcomes", self._size, "dice")
        what = f"{question} of an unbounded die"
        return [(weights_of(require_finite(die, what))[0], count) for die, count in self._kinds]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Pool) and dict(self._kinds) == dict(other._kinds)

    def __hash__(self) -> int:
        return hash(frozenset(self._kinds))

    def __repr__(self) -> str:
        kinds = (f"{count} from {die.min()} to {die.max()}" for die, count in self._kinds)
        return f"<Pool of dice: {', '.join(kinds) or 'none'}>"

    def __reduce__(self) -> Pickled:
        return pickled("Pool/1", self._kinds)


def restore(kinds: list[tuple[ExactDistribution, int]]) -> Pool:
    return Pool(dict(kinds))


def _sum_of(dice: Iterable[tuple[RationalFunction, int]]) -> UsuallyFinite:
    return from_generating_function(math.prod((die**count for die, count in dice), start=UNIT))


@metered()
def combine(
    f: Callable[..., ExactDistribution | int], *parts: ExactDistribution | Pool
) -> UsuallyFinite:
    """The distribution of `f` over independent parts. A pool arrives as a sorted tuple.

    >>> from dicemath import d
    >>> combine(lambda attack, guard: max(attack) > guard, Pool({d(6): 3}), d(6))[1]
    95/144
    """
    rule = read_function(f, "f")
    tables = _rolls_of(parts)
    weights = map(math.prod, product(*(table.values() for table in tables)))
    results = (read_result(result, arithmetic) for result in starmap(rule, product(*tables)))
    total = math.prod(sum(table.values()) for table in tables)
    return from_law(arithmetic.mix(zip(weights, results), total))


def _rolls_of(parts: Iterable[object]) -> list[Mapping[Any, int]]:
    """For each part, the weight of each thing that it can show."""
    are_pools = []
    all_dice = []
    for part in parts:
        are_pools.append(isinstance(part, Pool))
        if isinstance(part, Pool):
            all_dice.append(part._finite_dice("Listing the rolls"))
        else:
            die = read_distribution(part, "A part")
            terms, _ = weights_of(require_finite(die, "Listing the rolls of an unbounded die"))
            all_dice.append([(terms, 1)])
    charge(costs.combinations(all_dice))
    return [
        sweeps.sorted_rolls(dice) if is_pool else dice[0][0]
        for is_pool, dice in zip(are_pools, all_dice)
    ]

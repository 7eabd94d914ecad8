"""`Pool`, and `combine` and `joint`, which put independent rolls side by side."""

import math
import operator
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import reduce
from itertools import product, starmap
from typing import Any

from dicemath._base import algebra, costs
from dicemath._base.errors import BOUND_THE_DICE, DiceError
from dicemath._base.limits import charge, check, metered, without_twin
from dicemath._base.printing import brief
from dicemath._base.reading import read_function, read_integer, read_list
from dicemath._base.values import Frozen, Pickled, assemble, pickled
from dicemath._distributions import arithmetic, coded
from dicemath._distributions.base import coded_of, read_results
from dicemath._distributions.coded import Coded
from dicemath._distributions.codings import INTEGERS, Coding, Labels, Numbers
from dicemath._distributions.exact import (
    AnyExactDistribution,
    Distribution,
    UnboundedDistribution,
    UsuallyFinite,
    exact_law,
    from_coded,
    from_generating_function,
    from_law,
    from_weights,
    generating_function,
    outcome_weights,
    read_distribution,
    require_finite,
    weights_of,
)
from dicemath._distributions.exact_laws import law_from
from dicemath._kernels import polynomials, sweeps
from dicemath._kernels.rational_functions import UNIT, RationalFunction
from dicemath._pools import ranks


class Pool(Frozen):
    """Dice thrown together: a list of dice, or a mapping of each die to how many there are.

    >>> from dicemath import d
    >>> Pool({d(6): 4}).highest(3).mean()
    15869/1296
    >>> Pool([d(6), d(8), d(12)]).count(lambda face: face >= 6).at_least(1)
    451/576
    """

    _kinds: list[tuple[AnyExactDistribution, int]]
    _size: int

    def __init__(self, dice: Iterable[AnyExactDistribution] | Mapping[Any, int]) -> None:
        if isinstance(dice, Distribution | UnboundedDistribution):
            raise TypeError("A Pool takes several dice. Write Pool([die]) or Pool({die: 4}).")
        if isinstance(dice, str):
            raise TypeError(
                f"A Pool takes dice, and not the text {brief(dice)}. For four d6, write "
                'Pool({d(6): 4}). To read a dice string, use parse, as in parse("4d6kh3").'
            )
        if isinstance(dice, Mapping):
            pairs = list(dice.items())
        else:
            pairs = [(die, 1) for die in read_list(dice, "dice")]
        counts: Counter[AnyExactDistribution] = Counter()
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
        if any(coded_of(die).coding is not INTEGERS for die, _ in self._kinds):
            return reduce(operator.add, (count @ die for die, count in self._kinds))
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
        if set(kept) == {1} and self._size > 1:
            return self.sum()
        kinds, coding = self._on_codes()
        coding.check_order("Keeping dice by rank")
        if isinstance(coding, Labels) and sum(kept) > 1:
            raise coding.no_numbers("Adding the dice that are kept")
        repeats = math.gcd(*kept)
        if repeats > 1:
            return (
                self.ranks([i for i, n in enumerate(kept) for _ in range(n // repeats)]) * repeats
            )
        if self._size == 1:
            return self._kinds[0][0]
        are_finite = all(isinstance(die, Distribution) for die, _ in kinds)
        with without_twin("" if are_finite else BOUND_THE_DICE):
            function = ranks.sum_at_ranks(kinds, kept[::-1])  # the kernels count from the highest
            return from_coded(Coded(law_from(function), coding))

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
    def count(self, event: Any) -> Distribution:
        """How many dice show `event`.

        >>> from dicemath import d
        >>> Pool({d(6): 4}).count(6).at_least(1)
        671/1296
        """
        kinds, coding = self._on_codes()
        codes = coding.event(event)

        def indicator(die: AnyExactDistribution) -> RationalFunction:
            hit, total = algebra.quotient(exact_law(die).probability(codes))
            terms = polynomials.collect([(0, total - hit), (1, hit)])
            return RationalFunction.polynomial(terms, total)

        return _sum_of((indicator(die), count) for die, count in kinds)

    @metered()
    def largest_set(self) -> Distribution:
        """The greatest number of dice that show the same face.

        >>> from dicemath import d
        >>> Pool({d(6): 5}).largest_set()[5]
        1/1296
        """
        dice, _ = self._finite_dice("largest_set")
        return from_weights(sweeps.largest_set(dice))

    @metered()
    def longest_straight(self) -> Distribution:
        """The length of the longest run of consecutive faces.

        >>> from dicemath import d
        >>> Pool({d(6): 5}).longest_straight()[5]
        5/162
        """
        dice, coding = self._finite_dice("longest_straight")
        if coding is not INTEGERS:
            raise coding.no_numbers("A straight")
        return from_weights(sweeps.longest_straight(dice))

    def map(self, f: Callable[[tuple[Any, ...]], object]) -> "Distribution[Any] | Any":
        """The distribution of `f(roll)`. `f` gets each sorted tuple of faces once.

        >>> from dicemath import d
        >>> Pool({d(6): 3}).map(lambda roll: roll[-1] - roll[0])[0]
        1/36
        """
        return combine(f, self)

    def _on_codes(self) -> tuple[list[tuple[AnyExactDistribution, int]], Coding]:
        """The dice with integer codes for their faces, in one coding for them all."""
        rolls = [coded_of(die) for die, _ in self._kinds]
        if all(roll.coding is INTEGERS for roll in rolls):
            return self._kinds, INTEGERS
        laws, coding = coded.unify(arithmetic, rolls)
        return [(from_law(law), count) for law, (_, count) in zip(laws, self._kinds)], coding

    def _finite_dice(self, question: str) -> tuple[sweeps.Dice, Coding]:
        check("outcomes", self._size, "dice")
        what = f"{question} of an unbounded die"
        kinds, coding = self._on_codes()
        return [(weights_of(require_finite(die, what))[0], count) for die, count in kinds], coding

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Pool) and dict(self._kinds) == dict(other._kinds)

    def __hash__(self) -> int:
        return hash(frozenset(self._kinds))

    def __repr__(self) -> str:
        kinds = (f"{count} {_description(die)}" for die, count in self._kinds)
        return f"<Pool of dice: {', '.join(kinds) or 'none'}>"

    def __reduce__(self) -> Pickled:
        return pickled("Pool/1", self._kinds)


def _description(die: AnyExactDistribution) -> str:
    law, coding = coded_of(die)
    if isinstance(coding, Numbers):
        return f"from {brief(die.min())} to {brief(die.max())}"
    return f"with faces such as {brief(coding.decode(law.anchor))}"


def restore(kinds: list[tuple[AnyExactDistribution, int]]) -> Pool:
    return Pool(dict(kinds))


def _sum_of(dice: Iterable[tuple[RationalFunction, int]]) -> UsuallyFinite:
    return from_generating_function(math.prod((die**count for die, count in dice), start=UNIT))


@metered()
def combine(
    f: Callable[..., object], *parts: AnyExactDistribution | Pool
) -> "Distribution[Any] | Any":
    """The distribution of `f` over independent parts. A pool arrives as a sorted tuple.

    >>> from dicemath import d
    >>> combine(lambda attack, guard: max(attack) > guard, Pool({d(6): 3}), d(6))[1]
    95/144
    """
    rule = read_function(f, "f")
    tables = _rolls_of(parts)
    results = read_results(starmap(rule, product(*tables)), arithmetic)
    codes, coding = coded.unify(arithmetic, results)
    weights = map(math.prod, product(*(table.values() for table in tables)))
    total = math.prod(sum(table.values()) for table in tables)
    return from_coded(Coded(arithmetic.mix(zip(weights, codes), total), coding))


def joint(*parts: AnyExactDistribution | Pool) -> Distribution[tuple[Any, ...]]:
    """The joint distribution of independent parts, as tuples. A pool gives a sorted tuple.

    >>> from dicemath import d
    >>> joint(d(6), d(6)).given(lambda pair: sum(pair) == 10).marginal(0)[6]
    1/3
    """
    return combine(lambda *outcomes: outcomes, *parts)


def _rolls_of(parts: Sequence[object]) -> list[Mapping[Any, int]]:
    """For each part, the weight of each thing that it can show."""
    pools = [part if isinstance(part, Pool) else _pool_of_one(part) for part in parts]
    on_codes = [pool._finite_dice("Listing the rolls") for pool in pools]
    charge(costs.combinations([dice for dice, _ in on_codes]))
    tables: list[Mapping[Any, int]] = []
    for part, (dice, coding) in zip(parts, on_codes):
        if isinstance(part, Distribution):
            tables.append(outcome_weights(part)[0])
        elif coding is INTEGERS:
            tables.append(sweeps.sorted_rolls(dice))
        else:
            faces = sweeps.faces_of(dice)
            face_of = dict(zip(faces, coding.decode_all(faces)))
            rolls = sweeps.sorted_rolls(dice).items()
            tables.append({tuple(map(face_of.get, roll)): weight for roll, weight in rolls})
    return tables


def _pool_of_one(part: object) -> Pool:
    """Without the constructor, which would hash every outcome."""
    return assemble(Pool, _kinds=[(read_distribution(part, "A part"), 1)], _size=1)

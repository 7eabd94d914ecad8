"""Other dice with the same sum."""

import math
from collections.abc import Iterable
from itertools import product

from dicemath._base import algebra
from dicemath._base.errors import DiceError
from dicemath._base.limits import expect, metered, room, spend
from dicemath._base.reading import read_list
from dicemath._distributions.finite import Distribution, read_sides
from dicemath._distributions.refusals import has_symbols, no_rational_answer
from dicemath._kernels import Terms
from dicemath._kernels import polynomials as poly
from dicemath._kernels.powers import power
from dicemath._notation.evaluate import Roll, read_roll

Faces = tuple[int, ...]


@metered()
def equivalent_dice(roll: Roll, sides: Iterable[int]) -> list[tuple[Faces, ...]]:
    """Every set of dice with these numbers of sides, and positive faces, whose sum is `roll`.

    Each die's polynomial is a product of some of the factors of the roll's.

    >>> equivalent_dice("2d6", (6, 6))
    [((1, 2, 2, 3, 3, 4), (1, 3, 4, 5, 6, 8)), ((1, 2, 3, 4, 5, 6), (1, 2, 3, 4, 5, 6))]
    """
    die, sizes = read_roll(roll), [read_sides(size) for size in read_list(sides, "sides")]
    if not sizes:
        raise DiceError("sides is empty. Give the size of each die, as (6, 6).")
    if not isinstance(die, Distribution):
        raise no_rational_answer("Factoring an unbounded roll")
    if not die._is_numeric():
        raise has_symbols("Finding faces")
    terms, total = die._weights()
    spare = die.min() - len(sizes)  # pips to share out, once every die starts at 1
    if spare < 0 or math.prod(sizes) % total:
        return []
    expect(room(sum(sizes), 0))
    factors = [*algebra.factors(poly.scaled(terms, 1, -die.min())), ({1: 1}, spare)]
    shares = _shares(factors, max(sizes))
    found, stack = [], [(tuple(count for _, count in factors), tuple[Faces, ...]())]
    while stack:
        left, dice = stack.pop()
        if len(dice) == len(sizes):
            found.append(dice)
            continue
        size = sizes[len(dice)]
        # Dice of one size come in order, so that each set is found once.
        least = max((faces for faces in dice if len(faces) == size), default=())
        last = len(dice) == len(sizes) - 1
        spend(3000 if last else 1500 * len(shares))
        for used in [left] if last else shares:
            share = shares.get(used)
            if (
                share
                and not size % (weight := sum(share.values()))
                and all(map(int.__le__, used, left))
            ):
                spend(2000 + 100 * size)
                faces = tuple(
                    k + 1 for k in sorted(share) for _ in range(share[k] * size // weight)
                )
                if faces >= least:
                    stack.append((tuple(map(int.__sub__, left, used)), (*dice, faces)))
    return sorted(found)


def _shares(factors: list[tuple[Terms, int]], most: int) -> dict[tuple[int, ...], Terms]:
    """The products of factors that could be a die, by how often they use each."""
    expect(20_000 * math.prod(count + 1 for f, count in factors if sum(f.values()) == 1))
    products = {tuple[int, ...](): poly.ONE}
    for factor, count in factors:
        powers = [power(factor, n) for n in range(count + 1)]
        products = {
            (*used, n): poly.multiply(terms, powers[n])
            for (used, terms), n in product(products.items(), range(count + 1))
            if sum(terms.values()) * sum(powers[n].values()) <= most
        }
    return {used: terms for used, terms in products.items() if min(terms.values()) > 0}

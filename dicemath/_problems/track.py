"""A running total of rolls: the squares that it lands on, and where it stops.

With `h` the roll's generating function, `1 / (1 - h)` counts the visits to each square. A throw
of 0 stays put, so the chance of a hit is that count times the chance of moving.
"""

import math
from typing import Any

from dicemath._base.algebra import Exact
from dicemath._base.errors import DiceError, NeverEndsError
from dicemath._base.limits import capped, check, expect, metered, room
from dicemath._base.reading import read_integer
from dicemath._distributions.arithmetic import AnyDistribution, Result, build, cancelled
from dicemath._distributions.explode import explode
from dicemath._distributions.finite import Distribution
from dicemath._distributions.table import Table
from dicemath._distributions.unbounded import generating_function
from dicemath._distributions.weights import value_of
from dicemath._kernels import Terms, packing, quotients, series
from dicemath._kernels import polynomials as poly
from dicemath._kernels.powers import growth
from dicemath._kernels.ratios import Ratio
from dicemath._notation.evaluate import Roll, read_roll


def check_advances(die: Any) -> None:
    """The checks on a roll for a track, exact or float."""
    if die.min() < 0:
        raise DiceError(
            f"The roll can be negative (down to {die.min()}), and a track only goes forward. "
            "Use Chain for a token that can move back."
        )
    if die.max() == 0:
        raise NeverEndsError("The roll is always 0, so it never advances. Give a positive face.")


def read_track(roll: Roll) -> AnyDistribution:
    check_advances(die := read_roll(roll))
    return die


def moving(die: AnyDistribution, square: int) -> Distribution:
    """The roll without its throws of 0, and with all throws past `square` merged."""
    return die.clamp(high=square + 1).reroll(0)


def _hits(die: AnyDistribution, reach: float = math.inf) -> list[Terms]:
    """The two polynomials whose ratio holds the hit probabilities, at least up to `reach`."""
    h = die._ratio()
    top, bottom = h.bottom, poly.add(h.bottom, h.top, -1)
    top, bottom = poly.scaled(top, bottom[0]), poly.scaled(bottom, top[0])
    return poly.primitive(*({e: w for e, w in p.items() if e <= reach} for p in (top, bottom)))


@metered("hit_probabilities")
def hit_probabilities(roll: Roll = "2d6", up_to: int = 39) -> Table:
    """For each square from 1 to `up_to`, the chance that a running total ever equals it.

    >>> hits = hit_probabilities("2d6", 39)
    >>> hits.most_likely(), hits[7]
    ((7,), 1417/7776)
    """
    die, up_to = read_track(roll), read_integer(up_to, "up_to", 0)
    check("outcomes", up_to)
    top, bottom = _hits(die, up_to)
    base = quotients.prime_base(bottom[0])
    chances = enumerate(series.coefficients(top, bottom, up_to + 1))
    return Table._of({square: value_of(chance, base) for square, chance in chances if square})


@metered("hit_probability")
def hit_probability(roll: Roll, square: int) -> Exact:
    """The chance that a running total ever equals one square, without the squares before it.

    >>> hit_probability("d6", 6)
    16807/46656
    """
    die, square = read_track(roll), read_integer(square, "square", 0)
    top, bottom = _hits(die, square)
    rest, scale = series.remainder(top, bottom, square)
    return value_of((rest.get(0, 0), scale * bottom[0]), quotients.prime_base(bottom[0]))


def hit_limit(roll: Roll) -> Exact:
    """What the hit probabilities of far squares tend to: one over the mean of a throw that moves.

    >>> hit_limit("2d6")
    1/7
    """
    h = (die := read_track(roll))._ratio()
    top, bottom = (h.top, h.bottom) if h.finite else cancelled(h.top, h.bottom, 1)
    if (step := math.gcd(*top, *bottom)) > 1:
        raise DiceError(
            f"Every face is a multiple of {step}, so the chances have no limit: other squares are "
            f"never hit. For the multiples, use hit_limit(roll // {step})."
        )
    (moves, total), (mean, scale) = die._from(1), die._moment(1)
    return value_of((moves * scale, total * mean))


def hit_generating_function(roll: Roll) -> Exact:
    """The expression in `dicemath.x` whose series holds the hit probabilities, from square 0.

    >>> hit_generating_function("d2")
    2/(-x**2 - x + 2)
    """
    top, bottom = _hits(read_track(roll))
    return generating_function(*(cancelled(top, bottom, 1) if len(top) > 1 else (top, bottom)))


@metered("stopping_totals")
def stopping_totals(roll: Roll = "d6", target: int = 15) -> Result:
    """The total on which repeated rolls first reach `target` or more.

    >>> totals = stopping_totals("d6", 15)
    >>> totals.most_likely(), totals.least_likely()
    ((15,), (20,))
    """
    h, target = read_track(roll)._ratio(), max(read_integer(target, "target"), 0)
    # Dividing 1 by 1 - h as far as the target leaves over just the totals that cross it.
    rest, scale = series.remainder(h.bottom, poly.add(h.bottom, h.top, -1), target)
    return build(Ratio(rest, poly.scaled(h.bottom, scale), poly.ONE) << target)


@metered("stopping_rolls")
def stopping_rolls(roll: Roll = "d6", target: int = 15) -> Result:
    """The number of throws it takes for the total to reach `target` or more.

    >>> stopping_rolls("d6", 6).mean()
    16807/7776
    """
    die, target = read_track(roll), read_integer(target, "target")
    if target <= 0:
        return Distribution([0])
    terms, total = moving(die, target - 1)._weights()
    throws = capped(target // min(terms))
    bits = throws * growth(terms)
    expect(
        room(throws, bits)
        + throws
        * capped(target // poly.stride(terms | poly.ONE))
        * (150 + bits / 15)
        * (len(terms) > 1)
    )
    short, left = poly.ONE, [(1, 1)]  # the totals still short of the target, and their chance
    while short:
        short = {k: weight for k, weight in poly.multiply(short, terms).items() if k < target}
        left.append((sum(short.values()), left[-1][1] * total))
    tops, scale = quotients.common(list(map(quotients.subtract, left, left[1:])))
    moves = build(Ratio.over(packing.sparse(tops, 1), scale))
    if die.min():
        return moves
    return moves @ explode(die.clamp(high=1), 0, score=lambda _: 1)

"""Doubles, and successes in repeated trials."""

import math
from collections.abc import Iterable
from typing import Any

from dicemath._base import algebra
from dicemath._base.algebra import Exact
from dicemath._base.errors import DiceError
from dicemath._base.limits import capped, metered, room, spend
from dicemath._base.reading import Number, read_integer, read_list, read_probability
from dicemath._distributions.compare import compare
from dicemath._distributions.finite import Distribution
from dicemath._distributions.refusals import no_rational_answer
from dicemath._kernels import polynomials as poly
from dicemath._kernels import quotients
from dicemath._kernels.powers import growth
from dicemath._notation.evaluate import Roll, read_roll


def read_dice(dice: Any) -> list[Any]:
    if isinstance(dice, str) or hasattr(dice, "mean"):
        raise TypeError('dice is one roll for each die. Write ("d6", "d6").')
    if len(listed := read_list(dice, "dice")) < 2:
        raise DiceError('A double needs two dice or more. Write ("d6", "d6").')
    return listed


@metered("doubles_probability")
def doubles_probability(in_a_row: int = 1, *, dice: Iterable[Roll] = ("d6", "d6")) -> Exact:
    """The chance that all the dice are alike, `in_a_row` throws running.

    >>> doubles_probability(3)
    1/216
    """
    in_a_row, rolls = read_integer(in_a_row, "in_a_row", 0), list(map(read_roll, read_dice(dice)))
    if finite := [die for die in rolls if isinstance(die, Distribution)]:
        faces = min(finite, key=len)
        spend(5000 * len(faces) * len(rolls))
        chances = (zip(*(algebra.quotient(die[face]) for die in rolls)) for face in faces)
        alike = quotients.add_all(
            (math.prod(tops), math.prod(bottoms)) for tops, bottoms in chances
        )
    elif len(rolls) == 2:
        alike = algebra.quotient(compare(*rolls).equal)
    else:
        raise no_rational_answer("A match of three or more unbounded dice")
    top, bottom = quotients.lowest_terms(*alike)
    spend(room(1, capped(in_a_row) * growth({0: bottom})))
    return algebra.exact(top**in_a_row, bottom**in_a_row)


def coin(p: Number) -> Distribution:
    """1 with chance `p`, and otherwise 0."""
    top, bottom = read_probability(p, "p", symbols=True)
    return Distribution._of_weights(poly.collect([(0, bottom - top), (1, top)]), bottom)


@metered("binomial")
def binomial(trials: int, p: Number) -> Distribution:
    """The number of successes in `trials` tries, each with chance `p`.

    >>> binomial(6, "1/6").at_least(1)
    31031/46656
    """
    return read_integer(trials, "trials", 0) @ coin(p)

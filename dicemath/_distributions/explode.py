"""Exploding dice, which are thrown again and added.

Split the die's generating function into the throws that go on, `again`, and those that `stop`. A
roll is any number of the first and then one of the second, so it has `stop / (1 - again)`.
"""

from collections.abc import Callable
from typing import overload

from dicemath._base import costs
from dicemath._base.errors import NeverEndsError, no_rational_answer
from dicemath._base.limits import expect, metered
from dicemath._base.reading import Event, read_event, read_function, read_integer
from dicemath._distributions.exact import (
    Distribution,
    ExactDistribution,
    UsuallyFinite,
    UsuallyUnbounded,
    from_generating_function,
    read_distribution,
    require_finite,
    weights_of,
)
from dicemath._kernels import polynomials
from dicemath._kernels.polynomials import ONE
from dicemath._kernels.rational_functions import RationalFunction

Score = Callable[[int], int]


@overload
def explode(
    die: ExactDistribution, on: Event[int] | None = None, *, limit: int, score: Score | None = None
) -> Distribution: ...
@overload
def explode(
    die: ExactDistribution,
    on: Event[int] | None = None,
    *,
    limit: None = None,
    score: Score | None = None,
) -> UsuallyUnbounded: ...
@metered()
def explode(
    die: ExactDistribution,
    on: Event[int] | None = None,
    *,
    limit: int | None = None,
    score: Score | None = None,
) -> UsuallyFinite:
    """Throw again and add, for as long as the event `on` happens. By default it is the top face.

    There are at most `limit` extra throws, and with None there is no cut-off. `score(face)` is what
    a throw adds, and by default that is the face.

    >>> from dicemath import d
    >>> explode(d(6)).mean(), explode(d(6), limit=2).mean()
    (21/5, 301/72)
    >>> explode(d(10), score=lambda face: int(face >= 8)).mean()
    1/3
    """
    die = require_finite(read_distribution(die, "die"), "Exploding an unbounded die")
    explodes = read_event(die.max() if on is None else on)
    score_of = int if score is None else read_function(score, "score")
    terms, total = weights_of(die)
    throws: dict[bool, list[tuple[int, int]]] = {True: [], False: []}
    for face, weight in terms.items():
        throws[bool(explodes(face))].append((read_integer(score_of(face), "A score"), weight))
    again = RationalFunction.polynomial(polynomials.collect(throws[True]), total)
    stop = RationalFunction.polynomial(polynomials.collect(throws[False]), total)
    if limit is None:
        return from_generating_function(stop * geometric_series(again, bool(stop.numerator)))
    return from_generating_function(_limited(again, stop, read_integer(limit, "limit", 0)))


def _limited(again: RationalFunction, stop: RationalFunction, limit: int) -> RationalFunction:
    """Up to `limit` explosions and a stop, or one explosion more, which stands."""
    if not (again.numerator and limit):
        return stop + again
    expect(costs.limited_explosion(limit))
    up_to_limit = RationalFunction.polynomial(dict.fromkeys(range(limit + 1), 1))
    return up_to_limit.at(again) * stop + again ** (limit + 1)


def geometric_series(throw: RationalFunction, can_stop: bool) -> RationalFunction:
    """`1 / (1 - throw)`: any number of the throws in the polynomial `throw`."""
    if not can_stop:
        raise NeverEndsError("Every face explodes, for ever. Spare a face, or give limit=.")
    total = throw.denominator
    denominator = polynomials.subtract(total, throw.numerator)
    if min(denominator) < 0 < max(denominator):
        raise no_rational_answer("A die that explodes both up and down")
    if max(denominator) > 0:
        return RationalFunction(total, denominator, ONE)
    return RationalFunction(total, ONE, denominator)

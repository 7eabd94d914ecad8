"""Making certificates, with the ordinary solvers. Nothing here is trusted by the checker."""

import math
from typing import Any

from dicemath._base.errors import DiceError
from dicemath._base.limits import capped, metered
from dicemath._base.printing import brief
from dicemath._base.reading import read_integer
from dicemath._chains.chain import Chain, settled
from dicemath._chains.length import is_numeric
from dicemath._distributions.finite import Distribution
from dicemath._distributions.refusals import has_symbols, no_rational_answer
from dicemath._distributions.table import extremes
from dicemath._distributions.weights import value_of
from dicemath._kernels import polynomials as poly
from dicemath._kernels import quotients, series
from dicemath._notation.evaluate import Roll
from dicemath._problems.track import hit_probabilities, read_track, stopping_totals
from dicemath.proofs import checker
from dicemath.proofs._certificate import Certificate, too_large


def _read_die(roll: Roll) -> Distribution:
    if not isinstance(die := read_track(roll), Distribution):
        raise no_rational_answer("A certificate for an unbounded roll")
    if not die._is_numeric():
        raise has_symbols("A certificate")
    if die.max() >= 10**99:
        raise too_large()
    return die


def _hits(die: Distribution, up_to: int) -> list[Any]:
    terms, total = die._weights()
    bits = capped(up_to) * series.growth(poly.add({0: total}, terms, -1))
    if up_to * (bits * math.log10(2) + 8) > checker.MOST_BYTES // 2:
        raise too_large()
    return list(hit_probabilities(die, up_to).values())


@metered()
def prove_hits(roll: Roll, up_to: int) -> Certificate:
    """A certificate of `hit_probabilities(roll, up_to)`."""
    track, up_to = read_track(roll), read_integer(up_to, "up_to", 0)
    # Throws past the last square are all alike, which makes an unbounded roll finite.
    die = _read_die(track if isinstance(track, Distribution) else track.clamp(high=up_to + 1))
    return Certificate._issue("hits", die=dict(die), up_to=up_to, hits=_hits(die, up_to))


@metered()
def prove_stopping_totals(roll: Roll, target: int) -> Certificate:
    """A certificate of `stopping_totals(roll, target)`."""
    die, target = _read_die(roll), read_integer(target, "target", 1)
    hits, totals = _hits(die, target - 1), dict(stopping_totals(die, target))
    return Certificate._issue(
        "stopping_totals", die=dict(die), target=target, hits=hits, totals=totals
    )


def prove_least_likely(roll: Roll, start: int = 1) -> Certificate:
    """A proof of which squares are hit least often, of all squares from `start` on.

    >>> prove_least_likely("2d6", 10).result
    13  22621045/181398528  0.12470
    """
    return _prove_extreme(roll, start, -1)


def prove_most_likely(roll: Roll, start: int = 1) -> Certificate:
    """A proof of which squares are hit most often, of all squares from `start` on."""
    return _prove_extreme(roll, start, 1)


@metered()
def _prove_extreme(roll: Roll, start: int, direction: int) -> Certificate:
    die, start = _read_die(roll), read_integer(start, "start", 1)
    step, reach = math.gcd(*die), die.max()
    if step == reach and (direction > 0 or step == 1):
        raise DiceError(
            f"Every move is {step}, so infinitely many squares tie at chance 1. "
            "Use a roll with two positive faces or more."
        )
    if step > 1 and direction < 0:
        raise DiceError(
            f"Every face is a multiple of {step}, so infinitely many squares tie at chance 0. "
            f"For the multiples alone, use roll // {step}."
        )
    # The limit is an average of any `reach` hits in a row, and they tend to it. So this ends.
    extra = 2 * reach
    while True:
        hits = _hits(die, start + extra)
        squares = extremes(enumerate(hits[start - 1 :], start), direction)
        if squares[-1] + reach <= len(hits):
            kind = "most_likely" if direction > 0 else "least_likely"
            hits = hits[: squares[-1] + reach]
            return Certificate._issue(
                kind, die=dict(die), start=start, squares=list(squares), hits=hits
            )
        extra *= 2


def prove_mean_length(chain: Chain) -> Certificate:
    """A certificate of `chain.mean_length()`."""
    return _prove_chain("mean_length", chain)


def prove_endings(chain: Chain) -> Certificate:
    """A certificate of `chain.endings()`."""
    return _prove_chain("endings", chain)


def prove_long_run(chain: Chain) -> Certificate:
    """A certificate of `chain.long_run()`."""
    return _prove_chain("long_run", chain)


@metered()
def _prove_chain(kind: str, chain: Chain) -> Certificate:
    if not isinstance(chain, Chain):
        raise TypeError(f"This proves an exact Chain, not {brief(chain)}. For a board, use .chain.")
    game = chain._game.whole
    if not is_numeric(game):
        raise DiceError("A certificate needs numbers, not symbols. Build the chain with numbers.")
    ends = set(game.ends()) if kind == "mean_length" else None
    solved = dict(sorted(settled(game).items()))
    visits = (value for i, value in solved.items() if ends and i not in ends)
    mean = {"mean": value_of(quotients.add_all(visits))} if ends else {}
    start, *steps = (
        {j: value_of((weight, total)) for j, weight in row.items()}
        for row, total in zip([game.start, *game.rows], [game.start_total, *game.totals])
    )
    values = list(map(value_of, solved.values()))
    classes = sorted(map(sorted, game.classes[1]))
    return Certificate._issue(
        kind, game.states, start=start, steps=steps, classes=classes, values=values, **mean
    )

"""Hypothesis strategies for dice. Each shrinks toward the simplest case."""

from typing import Any

from dicemath._base import algebra
from dicemath._base.errors import DiceError
from dicemath._base.reading import read_integer
from dicemath._distributions.finite import Distribution
from dicemath._notation.evaluate import Roll, read_roll

try:
    from hypothesis import strategies as st
except ImportError as error:
    raise ImportError(
        'dicemath.strategies needs hypothesis. Install the extra "dicemath[hypothesis]".'
    ) from error

__all__ = ["dice_strings", "distributions", "outcomes", "probabilities"]


def probabilities() -> st.SearchStrategy[Any]:
    """Exact probabilities from 0 to 1, both included. They shrink toward 0 and short fractions."""
    fractions = st.fractions(0, 1, max_denominator=1000)
    return fractions.map(lambda p: algebra.exact(p.numerator, p.denominator))


def distributions(
    min_outcome: int | None = None, max_outcome: int | None = None, max_outcomes: int = 6
) -> st.SearchStrategy[Distribution]:
    """Loaded dice with up to `max_outcomes` different faces, by default from 1 to 12.

    They shrink toward few faces, near 0, with equal weights.
    """
    most = read_integer(max_outcomes, "max_outcomes", 1)
    high = None if max_outcome is None else read_integer(max_outcome, "max_outcome")
    if min_outcome is not None:
        low = read_integer(min_outcome, "min_outcome")
    else:
        low = 1 if high is None or high > 0 else high - 11
    high = max(12, low + 11) if high is None else high
    if low > high:
        raise DiceError(f"min_outcome is {low}, above max_outcome at {high}. Swap them.")
    size = min(most, high - low + 1)
    return st.dictionaries(
        st.integers(low, high), st.integers(1, 12), min_size=1, max_size=size
    ).map(Distribution)


@st.composite
def _dice(draw: st.DrawFn) -> str:
    count, sides = draw(st.integers(1, 4)), draw(st.sampled_from([2, 3, 4, 6, 8, 10, 12, 20]))
    face, some = st.integers(1, sides), st.integers(1, count)
    changes = st.tuples(st.sampled_from(["ro", "rr", "ro<=", "min", "max"]), face)
    picks = st.tuples(st.sampled_from(["kh", "kl", "dl", "dh"]), some) | st.tuples(
        st.just("cs>="), face
    )
    modifiers = (draw(st.none() | kind) for kind in (changes, picks))
    return f"{count if count > 1 else ''}d{sides}" + "".join(
        f"{m[0]}{m[1]}" for m in modifiers if m
    )


def dice_strings() -> st.SearchStrategy[str]:
    """Plain dice strings with finitely many outcomes, which `parse` reads quickly.

    They add and subtract dice with rerolls, clamps, keeps and counts, and shrink to "d2".
    """
    terms = st.tuples(st.sampled_from("+-"), _dice() | st.integers(1, 9).map(str)).map("".join)
    return st.tuples(_dice(), st.lists(terms, max_size=2).map("".join)).map("".join)


def outcomes(roll: Roll) -> st.SearchStrategy[int]:
    """The possible outcomes of a roll, not weighted by their chances. They shrink to the least.

    For an unbounded roll they are those among 200 integers from its closed end, or its middle.
    """
    die: Any = read_roll(roll)
    possible = die if isinstance(die, Distribution) else (k for k in die._window(200) if k in die)
    return st.sampled_from(list(possible))

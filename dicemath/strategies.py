"""Hypothesis strategies that draw probabilities, dice, dice strings and outcomes.

Each one shrinks toward its simplest case, so that a failing test reports a small example.
"""

from fractions import Fraction
from typing import Any

from dicemath._base import algebra
from dicemath._base.errors import DiceError
from dicemath._base.exact import Exact
from dicemath._base.reading import read_integer
from dicemath._distributions.base import coded_of
from dicemath._distributions.exact import Distribution
from dicemath._notation.evaluate import Roll, read_roll

try:
    from hypothesis import strategies as st
except ImportError as error:
    raise ImportError(
        'dicemath.strategies needs hypothesis. Install the extra "dicemath[hypothesis]".'
    ) from error

__all__ = ["dice_strings", "distributions", "outcomes", "probabilities"]

_DEFAULT_FACES = 12  # how many faces to choose among, where a bound is left out
_GREATEST_WEIGHT = 12
_UNBOUNDED_WINDOW = 200  # how many integers to search for the outcomes of an unbounded roll


def probabilities() -> st.SearchStrategy[Exact]:
    """Exact probabilities from 0 to 1, both included, with denominators up to 1,000.

    They shrink toward 0, and toward small denominators.

    >>> from hypothesis import find
    >>> find(probabilities(), lambda p: 0 < p < 1)
    1/2
    """
    return st.fractions(0, 1, max_denominator=1000).map(_as_exact)


def _as_exact(fraction: Fraction) -> Exact:
    return algebra.exact(fraction.numerator, fraction.denominator)


def distributions(
    min_outcome: int | None = None, max_outcome: int | None = None, max_outcomes: int = 6
) -> st.SearchStrategy[Distribution]:
    """Loaded dice with up to `max_outcomes` different faces, by default from 1 to 12.

    They shrink toward few faces, near 0, with equal weights.

    >>> from hypothesis import find
    >>> find(distributions(min_outcome=3), lambda die: die.variance() > 0)
    3  1/2  0.50000
    4  1/2  0.50000
    """
    most_faces = read_integer(max_outcomes, "max_outcomes", 1)
    low, high = _face_bounds(min_outcome, max_outcome)
    weighted_face = st.tuples(st.integers(low, high), st.integers(1, _GREATEST_WEIGHT))
    # st.dictionaries would shrink badly in hypothesis 6.100. It draws keys from a list, and fills
    # each gap with the last key, so its simplest two faces are 1 and 12 rather than 1 and 2.
    weighted_faces = st.lists(
        weighted_face, min_size=1, max_size=min(most_faces, high - low + 1), unique_by=_face_of
    )
    return weighted_faces.map(dict).map(Distribution)


def _face_of(weighted_face: tuple[int, int]) -> int:
    face, _weight = weighted_face
    return face


def _face_bounds(min_outcome: int | None, max_outcome: int | None) -> tuple[int, int]:
    """The least and the greatest face. A missing bound is 1 or 12, unless the other forbids it."""
    high = None if max_outcome is None else read_integer(max_outcome, "max_outcome")
    if min_outcome is not None:
        low = read_integer(min_outcome, "min_outcome")
    elif high is None or high >= 1:
        low = 1
    else:
        low = high - _DEFAULT_FACES + 1
    if high is None:
        high = max(low, 1) + _DEFAULT_FACES - 1
    if low > high:
        raise DiceError(f"min_outcome is {low}, above max_outcome at {high}. Swap them.")
    return low, high


def dice_strings() -> st.SearchStrategy[str]:
    """Dice strings in no dialect, with finitely many outcomes, which `parse` reads quickly.

    They add and subtract dice with rerolls, clamps, keeps and counts, and shrink to "d2".

    >>> from hypothesis import find
    >>> find(dice_strings(), lambda text: "kh" in text)
    'd2kh1'
    """
    sign = st.sampled_from("+-")
    constant = st.integers(1, 9).map(str)
    signed_term = _joined(sign, _dice_term() | constant)
    later_terms = st.lists(signed_term, max_size=2).map("".join)
    return _joined(_dice_term(), later_terms)


@st.composite
def _dice_term(draw: st.DrawFn) -> str:
    """One group of like dice with its modifiers, such as "4d6ro1kh3"."""
    count = draw(st.integers(1, 4))
    sides = draw(st.sampled_from([2, 3, 4, 6, 8, 10, 12, 20]))
    dice = f"d{sides}" if count == 1 else f"{count}d{sides}"

    nothing = st.just("")
    face = st.integers(1, sides).map(str)
    how_many = st.integers(1, count).map(str)
    reroll_or_clamp = _joined(st.sampled_from(["ro", "rr", "ro<=", "min", "max"]), face)
    keep_or_drop = _joined(st.sampled_from(["kh", "kl", "dl", "dh"]), how_many)
    count_successes = _joined(st.just("cs>="), face)

    change = draw(nothing | reroll_or_clamp)
    selection = draw(nothing | keep_or_drop | count_successes)
    return dice + change + selection


def _joined(*parts: st.SearchStrategy[str]) -> st.SearchStrategy[str]:
    return st.tuples(*parts).map("".join)


def outcomes(roll: Roll) -> st.SearchStrategy[int]:
    """The possible outcomes of a roll, not weighted by their probabilities.

    They shrink toward the least. An unbounded roll gives the outcomes among 200 consecutive
    integers, which start at its bounded end, or lie around its median if it has none.

    An exploding d6 never stops on 6:

    >>> from hypothesis import find
    >>> find(outcomes("d6!"), lambda total: total > 5)
    7
    """
    die: Any = read_roll(roll)
    if isinstance(die, Distribution):
        return st.sampled_from(list(die))
    law, coding = coded_of(die)
    possible = list(coding.decode_all(filter(law.is_possible, law.window(_UNBOUNDED_WINDOW))))
    return st.sampled_from(possible)

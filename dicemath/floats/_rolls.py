"""Dice strings, and the reading of any parameter named `roll`, in floats."""

from fractions import Fraction
from typing import Any

from dicemath._base.limits import metered
from dicemath._distributions.arithmetic import AnyDistribution
from dicemath._notation.evaluate import evaluate, not_a_roll
from dicemath.floats._distribution import Distribution
from dicemath.floats._lazy import rounded
from dicemath.floats._summaries import Summaries

Roll = Summaries | AnyDistribution | str

_UNSEEN = Fraction(1, 2**70)


@metered(open_ended=True)
def parse(text: str, *, dialect: str | None = None) -> Distribution | Any:
    """The float distribution of a dice string. It reads what `dicemath.parse` reads.

    Sums and arithmetic are done in floats. Keeps and explosions are exact, and then rounded.

    >>> round(parse("1000d6").at_least(3600), 6)
    0.032705
    """
    return evaluate(text, dialect, rounded)


def read_roll(roll: Roll) -> Any:
    if isinstance(roll, str):
        return parse(roll)
    if isinstance(roll, AnyDistribution):
        return rounded(roll)
    if not isinstance(roll, Summaries):
        raise not_a_roll(roll)
    return roll


def bounded(die: Any, high: int | None = None) -> Distribution:
    """A finite stand-in: each open tail is merged where under 2**-70 is left, or at `high`."""
    if isinstance(die, Distribution):
        return die if high is None or die.max() <= high else die.clamp(high=high)
    low = die.min() if isinstance(die.min(), int) else die.quantile(_UNSEEN)
    if high is None or high > low + 3000:
        cut = die.quantile(1 - _UNSEEN)
        high = cut if high is None else min(cut, high)
    return die.clamp(min(low, high), high)  # type: ignore[no-any-return]

"""One roll against another, in floats."""

import math
from typing import Any

import numpy as np

from dicemath._distributions import arithmetic as exact
from dicemath.floats._laws import SMALLEST_CHANCE, ArrayLaw, FloatLaw, RoundedLaw, likely_part
from dicemath.floats._table import as_float

_UNNOTICED = 1e-16  # of a result


def compare(a: FloatLaw, b: FloatLaw) -> tuple[float, float, float]:
    first, second = likely_part(a), likely_part(b)
    if isinstance(first, RoundedLaw) and isinstance(second, RoundedLaw):
        less, equal, greater = map(as_float, exact.compare(first.exact(), second.exact()))
        return less, equal, greater
    # Where their ranges do not overlap, a roll's outcomes all compare alike, so they can be merged.
    lows = [law.low for law in (first, second) if law.low is not None]
    highs = [law.high for law in (first, second) if law.high is not None]
    reach = 64
    while True:
        low = max(lows) - 1 if lows else min(highs, default=0) - reach
        high = min(highs) + 1 if highs else max(lows, default=0) + reach
        result = _of_arrays(
            *(_listed(law, min(low, high), max(low, high)) for law in (first, second))
        )
        # Only rolls that are both past the same open end are misjudged.
        doubt = 0.0 if lows else first.at_most(low) * second.at_most(low)
        doubt += 0.0 if highs else first.at_least(high) * second.at_least(high)
        if doubt <= max(_UNNOTICED * min(result), SMALLEST_CHANCE):
            return result
        reach *= 2


def _listed(law: FloatLaw, low: int, high: int) -> ArrayLaw:
    return law if isinstance(law, ArrayLaw) else law.listed(low, high)


def _of_arrays(first: ArrayLaw, second: ArrayLaw) -> tuple[float, float, float]:
    below = np.append(0.0, np.cumsum(second.chances))
    from_here = np.append(np.cumsum(second.chances[::-1])[::-1], 0.0)
    start = np.searchsorted(second.outcomes, first.outcomes, side="left")
    stop = np.searchsorted(second.outcomes, first.outcomes, side="right")
    same = np.append(second.chances, 0.0)[start] * (stop > start)
    parts: Any = from_here[stop], same, below[start]
    less, equal, greater = (min(math.fsum(first.chances * part), 1.0) for part in parts)
    return less, equal, greater

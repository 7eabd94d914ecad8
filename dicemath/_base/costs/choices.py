"""The cost of best play."""

from collections.abc import Mapping
from fractions import Fraction

from dicemath._base.costs.units import CALL, division, longest

FEW_CUTS = 8  # so many passes over a component still cost less than eliminating its states
FEW_TO_REFINE = 300  # states of a float game that are quick to solve again with more digits
FEW_UNKNOWNS = 100  # up to here Python solves a system before scipy has set one up
MANY_STATES = 10_000  # from which an exact game repays loading scipy, and a tenth for floats
NARROW_LEVEL = 40  # states that Python solves before numpy has set them up
GAME_TRANSITIONS_PER_OUTCOME = 15  # exact or in floats
MOVES_PER_OUTCOME = 5


def exact_subgame_pass(transitions: int, values: Mapping[int, Fraction]) -> float:
    """Each transition takes a few sums and products of fractions, and each of those a gcd."""
    above = longest(value.numerator for value in values.values())
    below = longest(value.denominator for value in values.values())
    return CALL + transitions * (3000 + 3 * division(above, below))

"""Each library's answers in one form, so that they can be compared."""

from fractions import Fraction

import icepool


def ours(result):
    return {key: (value.p, value.q) for key, value in result.items()}


def theirs(weights):
    total = sum(weights.values())
    return {k: Fraction(w, total).as_integer_ratio() for k, w in weights.items() if w}


def ice(sides):
    return icepool.Die(range(1, sides + 1))

"""Estimates of the work in modified dice and dice strings, in the units of `limits`.

A unit is roughly a nanosecond. These price Python's own loops around the polynomial kernels, which
charge for their arithmetic but take nothing for a product with 0 or 1.
"""

from collections.abc import Iterable, Sized


def average_over_faces(faces: int) -> int:
    """Each face makes a small generating function, and adds it to a mixture."""
    return 8000 * faces


def score_one_value(modifiers: int) -> int:
    """A value is tested by each of so many modifiers, and then handed on."""
    return 2000 * (modifiers + 1)


def series_product(terms: int, other_terms: int) -> int:
    """Each pair of coefficients takes one product and one sum of rational functions."""
    return 15_000 * terms * other_terms


def set_up_thresholds(picked: int, values: int, modifiers: int) -> int:
    """Every value is scored once, and a series has up to one term for each picked die."""
    return values * score_one_value(modifiers) + 20_000 * picked


def modify_one_roll(roll: Sized, selectors: Sized, throws: Sized, denominator: int) -> int:
    """Each selector reads the roll. Each throw of fresh dice is sorted in, and adds a chance."""
    selecting = len(selectors) * (10_000 + 500 * len(roll))
    joining = len(throws) * (2500 + 50 * len(roll) + denominator.bit_length())
    return selecting + joining


def sum_listed_rolls(rolls: Iterable[Sized]) -> int:
    """Each die of each roll takes one product of small generating functions."""
    return 5000 * sum(map(len, rolls))


def common_multiple_step(bits: int, divisors: int) -> float:
    """One lcm of `bits` bits, and a share in the later division of the result by every divisor."""
    return 200 + bits * (1 + divisors / 100)


def evaluate_one_node() -> int:
    """Even a constant in a dice string is stored as a sympy polynomial."""
    return 100_000

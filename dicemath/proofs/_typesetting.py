"""Numbers and lines, as the written proofs set them."""

import re
from collections.abc import Iterable
from fractions import Fraction

from dicemath._base.printing import decimal_text, scientific, to_text

_MOST_STACKED_DIGITS = 60  # a stacked fraction cannot break across lines
_BREAKABLE_LENGTH = 50  # a number this long may not fit in what is left of a line


def fraction(value: Fraction) -> str:
    """A fraction, stacked if it fits a line, and else with a slash and room for line breaks."""
    numerator = to_text(value.numerator)
    denominator = to_text(value.denominator)
    if denominator == "1":
        text = numerator
    elif max(len(numerator), len(denominator)) <= _MOST_STACKED_DIGITS:
        return rf"\frac{{{numerator}}}{{{denominator}}}"
    else:
        text = f"{numerator}/{denominator}"
    if len(text) < _BREAKABLE_LENGTH:
        return text
    return re.sub("(.{10})(?=.)", r"\1\\allowbreak\n", text)  # after every ten characters


def decimal(value: Fraction) -> str:
    """A value to six places, or in scientific notation where that would show under four digits."""
    if 0 < abs(value) < Fraction(1, 1000):
        mantissa, exponent = scientific(value.numerator, value.denominator, 3)
        return rf"{mantissa}\times 10^{{{exponent}}}"
    return decimal_text(value.numerator, value.denominator, 6)


def equation(name: str, value: Fraction) -> str:
    if value.denominator == 1:
        return f"${name} = {fraction(value)}$"
    if (value * 10**6).denominator == 1 and abs(value) * 1000 >= 1:
        return f"${name} = {fraction(value)} = {decimal(value).rstrip('0')}$"
    return rf"${name} = {fraction(value)} \approx {decimal(value)}$"


def commas(numbers: Iterable[int]) -> str:
    return ", ".join(map(str, numbers))


def display(lines: Iterable[str]) -> str:
    """Indented lines, or nothing if there are none. Unlike displayed mathematics, they can wrap."""
    body = "\n\n".join(lines)
    return f"\\begin{{quote}}\\raggedright\n{body}\n\\end{{quote}}" if body else ""

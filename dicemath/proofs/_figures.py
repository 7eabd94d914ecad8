"""Numbers as papers and forums print them, in Unicode, LaTeX or words."""

import re
import unicodedata
from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

from dicemath._base import costs
from dicemath._base.errors import DiceError
from dicemath._base.limits import charge
from dicemath._base.printing import (
    brief,
    decimal_text,
    fraction_text,
    from_text,
    nearest,
    scientific,
)

# This only finds where a figure ends. `read_figure` decides what its points and commas mean.
DIGITS = r"(?:\d[\d.,]*(?: \d{3}[\d.,]*)*|[.,]\d+)"
_SCALES = {"thousand": 3, "million": 6, "billion": 9, "trillion": 12, "quadrillion": 15}
SCALE_WORD = "|".join(_SCALES)

# How far a figure may be from the value, as a share of it.
ABOUT_TOLERANCE = Fraction(1, 10)
_TRUNCATION_TOLERANCE = Fraction(1, 20)
_ROUNDING_TOLERANCE = Fraction(1, 3)  # 1 for 1.5 is the worst that keeps a significant digit

_NUMBER_WORDS = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]

_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺"
_FROM_SUPERSCRIPTS = str.maketrans(_SUPERSCRIPTS, "0123456789-+")
_FROM_LOOK_ALIKES = str.maketrans(
    "０１２３４５６７８９．，／％＜＞：（）−–⁄∕÷", "0123456789.,/%<>:()--///"
)
_IN_BRACES = r"\{((?:[^{}]|\{[^{}]*\})+)\}"
_CHOOSE = r"((\1)!/((\2)!*((\1)-(\2))!))"

# Each pattern and what replaces it, in order.
_RESPELLINGS = [
    (r"\s+|\\[,;: ]", " "),  # white space, and LaTeX's spaces
    (r"\$|\\[()\[\]!]|\\left|\\right", ""),  # LaTeX's delimiters, and its negative space
    (r"\{,\}", ","),  # LaTeX's comma within a number
    (r"\\%|per ?cent", "%"),
    (rf"\\[dt]?binom ?{_IN_BRACES} ?{_IN_BRACES}", _CHOOSE),
    (r"\\[dt]?binom ?(\d) ?(\d)", _CHOOSE),
    (r"\{(\d+) ?\\choose ?(\d+)\}", f"{{{_CHOOSE}}}"),
    (r"\\[dt]?frac ?(\d)", r"\\frac{\1}"),  # \frac16
    (r"(\\[dt]?frac ?\{\d+\}) ?(\d)", r"\1{\2}"),
    (r"(?<![\d^.])(\d+) ?\\[dt]?frac ?\{(\d+)\} ?\{(\d+)\}", r"\1 and \2/\3"),  # a mixed number
    (r"^([^\d(]*)\\[dt]?frac ?\{(\d+)\} ?\{(\d+)\}(?= ?%)", r"\g<1>0 and \2/\3"),  # ½%
    (rf"^([^\d(]*)\\[dt]?frac ?\{{({DIGITS})\}} ?\{{({DIGITS})\}}(?=\.? ?$)", r"\1\2/\3"),
    (rf"\\[dt]?frac ?{_IN_BRACES} ?{_IN_BRACES}", r"((\1)/(\2))"),  # a fraction within a formula
    (r"\\(?:overline|bar) ?(?:\{(\d+)\}|(\d))", r"(\1\2)"),  # digits that repeat
    (r"\\dot(?!s) ?\{?(\d)\}?", "\\1\u0307"),
    ("(\\d)\u0307(?:(\\d*)\u0307)?", r"(\1\2)"),  # a dot over the first of them and the last
    ("(?:\\d[\u0304\u0305])+", r"(\g<0>)"),
    ("[\u0304\u0305]", ""),
    (r"([.,])(\d)\2*\.* ?(?:recurring|repeating)", r"\1(\2)"),
    (r"^ ?just (?=under|over|below|above)", "~"),
    (r"^ ?(?:p|just) ?(?=[^a-z]|under|over|below|above)", ""),
    (r"\\(?:approx|simeq|sim)|[≈≃∼]|about|approx(?:imately|\.)?|roughly|around", "~"),
    (r"\\leq?\b|\\leq?(?=[\d.])|[≤⩽]|at most|not? (?:more|greater) than", "<="),
    (r"\\geq?\b|\\geq?(?=[\d.])|[≥⩾]|at least|not? less than", ">="),
    (r"\\lt|less than|under|below", "<"),
    (r"\\gt|(?:more|greater) than|(?<![a-z])over(?!l)|above", ">"),
    (r"\\[lc]?dots|…|\.{2,}", "…"),
    (r"\*\*", "^"),
    (r"×|(?<![a-z])x|·|⋅|\\times|\\cdot", "*"),
    (r"bn\b", "billion"),
    (rf"\ban?(?= (?:{SCALE_WORD}))", "1"),
    *((rf"\b{word}\b", str(number)) for number, word in enumerate(_NUMBER_WORDS, 1)),
    (r"-(in|to)-", r" \1 "),
    (r"\bchances?\b|\bodds(?: of)?|\ban? (?=\d)", ""),
    (r"in favou?r", "for"),
]

_AMBIGUOUS_COMMA = re.compile(r"[1-9]\d{0,2},\d{3}")  # 1,296
_GROUPED_BY_COMMAS = re.compile(r"[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?")  # 46,656 or 1,296.5
# A lone point is always a decimal point, so this needs a decimal comma or a second point.
_GROUPED_BY_POINTS = re.compile(r"[1-9]\d{0,2}(?:\.\d{3})+(?:,\d+|\.\d{3})")  # 1.296,5 or 1.679.616
_UNGROUPED = re.compile(r"(\d*)([.,]?)(\d*)")


def in_one_spelling(claimed: str) -> str:
    r"""The claim in the few characters that the grammar uses.

    >>> in_one_spelling(r"$\approx 4{,}6 \times 10^{-3}$"), in_one_spelling("3½")
    ('~ 4,6 * 10^{-3}', '3 and 1/2')
    """
    text = re.sub(
        f"[{_SUPERSCRIPTS}]+", lambda power: "^" + power[0].translate(_FROM_SUPERSCRIPTS), claimed
    )
    text = re.sub("[¼-¾⅐-⅞]", _as_latex_fraction, text)
    text = text.translate(_FROM_LOOK_ALIKES).lower()
    for pattern, replacement in _RESPELLINGS:
        text = re.sub(pattern, replacement, text)
    return " ".join(text.split())


def _as_latex_fraction(sign: re.Match[str]) -> str:
    numerator, denominator = unicodedata.normalize("NFKC", sign[0]).split("⁄")
    return rf"\frac{{{numerator}}}{{{denominator}}}"


class Figure(NamedTuple):
    """A printed number, with no sign, and the precision that it claims."""

    digits: Fraction  # their value, before any scale
    places: int  # after the decimal point; -2 means to the nearest hundred
    point: str  # the decimal point or comma that it uses
    unit: Fraction  # what the scale multiplies by
    scale: str  # as it is written, such as " billion", "e-3" or "%"
    is_approximate: bool = False

    @property
    def value(self) -> Fraction:
        return self.digits * self.unit

    @property
    def last_place(self) -> Fraction:
        return self.unit * Fraction(10) ** -self.places

    def approximate(self) -> "Figure":
        """The figure after "about", where the zeros that end a whole number are not significant."""
        text = "" if self.places or not self.digits else fraction_text(self.digits)
        zeros = len(text) - len(text.rstrip("0"))
        return self._replace(places=self.places - zeros, is_approximate=True)

    def judge(self, exact: Fraction, size: Fraction) -> str:
        """The kind of verdict on this figure, whose error is measured as a share of `size`.

        Either way of rounding a tie counts as rounded.
        """
        shortfall = exact - self.value
        if shortfall == 0:
            return "exact"
        tolerance = ABOUT_TOLERANCE if self.is_approximate else _ROUNDING_TOLERANCE
        if abs(shortfall) <= min(self.last_place / 2, tolerance * size):
            return "rounded"
        if 0 < shortfall < self.last_place and shortfall <= _TRUNCATION_TOLERANCE * size:
            return "truncated"
        return "wrong"

    def put_right(self, exact: Fraction, judge: Callable[["Figure"], str]) -> "Figure":
        """`exact`, which has no sign, rounded to these places or to as many more as it needs."""
        places = self.places
        if exact:  # skip the zeros that lead a tiny value
            _, exponent = scientific(*(exact / self.unit).as_integer_ratio(), 0)
            places = max(places, -exponent - 1)
        while True:
            figure = self._replace(places=places)
            figure = figure._replace(digits=figure.rounded(exact) / self.unit)
            if judge(figure) != "wrong":
                return figure
            places += 1

    def rounded(self, exact: Fraction) -> Fraction:
        steps = exact / self.last_place
        return nearest(steps.numerator, steps.denominator) * self.last_place

    def write(self, exact: Fraction) -> str:
        """`exact` as text, with this figure's precision, decimal point and scale."""
        digits = exact / self.unit
        if self.places < 0:
            return fraction_text(self.rounded(exact) / self.unit) + self.scale
        text = decimal_text(digits.numerator, digits.denominator, self.places)
        return with_point(text, self.point) + self.scale


def with_point(decimal: str, point: str) -> str:
    """The decimal with that point or comma, unless a comma would give it two readings."""
    text = decimal.replace(".", point)
    return decimal if _AMBIGUOUS_COMMA.fullmatch(text.lstrip("-")) else text


def read_figure(text: str, scale: str | None = None, *, is_whole: bool = False) -> Figure:
    """Read one figure. The parts of a fraction are whole, so there "1,296" is not ambiguous."""
    text = text.replace(" ", "").rstrip(".")  # a point at the end is the sentence's
    if not is_whole and _AMBIGUOUS_COMMA.fullmatch(text):
        raise two_readings(
            text,
            f"{text.replace(',', '')} with a thousands separator",
            f"{text.replace(',', '.')} with a decimal comma",
        )
    if _GROUPED_BY_COMMAS.fullmatch(text):
        text = text.replace(",", "")
    elif _GROUPED_BY_POINTS.fullmatch(text):
        text = text.replace(".", "")
    parts = _UNGROUPED.fullmatch(text)
    if not parts:
        raise unreadable(text)
    whole, point, decimals = parts.groups()
    digits = Fraction(from_text(whole + decimals), 10 ** len(decimals))
    return Figure(digits, len(decimals), point or ".", *_read_scale(scale or ""))


def _read_scale(text: str) -> tuple[Fraction, str]:
    if text in _SCALES:
        return Fraction(10 ** _SCALES[text]), f" {text}"
    if not text:
        return Fraction(1), ""
    exponent = int(text.removeprefix("e"))
    charge(5 * costs.integer_text(abs(exponent)))  # to divide by the power takes several gcds
    return Fraction(10) ** exponent, f"e{exponent}"


def two_readings(text: str, one: str, other: str) -> DiceError:
    return DiceError(
        f'"{text[:80]}" has two readings: {one}, and {other}. Write the one that you mean.'
    )


def unreadable(claimed: str) -> DiceError:
    return DiceError(
        f'{brief(claimed)} is not a figure that can be read. Write it like "1/216", "0.18223", '
        '"9.7%", "1 in 216", "215 to 1", "4.63e-3" or "(7/6)^5".'
    )

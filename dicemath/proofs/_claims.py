"""Judging a figure as a paper or a forum prints it.

The text is first brought to one spelling, whether it was typed in Unicode, LaTeX or words. It must
then fit this grammar, in which brackets mark what may be left out:

    claim   = ["="] ["~"] [sign] (decimal | ratio)
    decimal = figure ["e" exponent] ["%"]
    ratio   = figure ("/" | "in" | "out of") figure

A figure is digits, with a decimal point or comma and perhaps thousands separators. "~" marks the
claim as approximate, and dots after the digits are ignored. Last, the claim is compared with the
exact value, to the number of places that it prints.
"""

import re
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from dicemath._base import algebra, costs
from dicemath._base.errors import DiceError
from dicemath._base.limits import charge, metered
from dicemath._base.printing import brief, decimal_text, fraction_text, from_text, scientific
from dicemath._base.reading import Number, read_number
from dicemath._base.values import Pickled, pickled
from dicemath._distributions.display import as_decimal

# An irrational root is judged by a decimal with far more places than the claim has digits. These
# further places allow for an exponent as low as any float's, which is -324.
_SPARE_ROOT_PLACES = 400


@dataclass(frozen=True)
class Verdict:
    """The judgement of a claim. It is true unless the claim is wrong.

    `kind` is "exact", "rounded", "truncated" or "wrong". `correct` is the right figure, in the
    claim's own form and precision.

    >>> verdict = check_claim("2/3", "0.66")
    >>> verdict.kind
    'truncated'
    >>> verdict.correct
    '0.67'
    >>> bool(verdict)
    True
    """

    kind: str
    correct: str

    def __bool__(self) -> bool:
        return self.kind != "wrong"

    def __reduce__(self) -> Pickled:
        return pickled("Verdict/1", self.kind, self.correct)


@metered()
def check_claim(exact: Number, claimed: str) -> Verdict:
    """Judge whether `claimed`, as printed, is a fair statement of `exact`.

    >>> from dicemath import stopping_totals
    >>> check_claim(stopping_totals("d6", 15)[15], "9.7%")
    Verdict(kind='wrong', correct='28.6%')
    >>> check_claim("1/216", "about 1 in 200")
    Verdict(kind='rounded', correct='1 in 200')
    """
    if not isinstance(claimed, str):
        raise TypeError('Give the claim as text, such as "0.180", so that its precision is known.')
    charge(costs.text_matching(len(claimed)))
    is_root = algebra.square_of_root(exact) is not None  # as a standard deviation usually is
    if is_root:
        exact = as_decimal(exact, 2 * len(claimed) + _SPARE_ROOT_PLACES)
    value = Fraction(*read_number(exact))

    claim = _CLAIM.fullmatch(_in_one_spelling(claimed))
    if not claim:
        raise _unreadable(claimed)
    if not claim["link"]:
        return _judge_decimal(value, claim)
    if is_root:
        raise DiceError("This value is an irrational root. Give the claim as a decimal.")
    if claim["exponent"] or claim["percent"]:
        raise _unreadable(claimed)
    return _judge_ratio(value, claim)


# Reading a claim.

_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺"
_FROM_SUPERSCRIPTS = str.maketrans(_SUPERSCRIPTS, "0123456789-+")
_FROM_LOOK_ALIKES = str.maketrans("０１２３４５６７８９．，／％−–⁄∕", "0123456789.,/%--//")
_MIXED_NUMBER = re.compile(r"\d\s*\\[dt]?frac|\d\s+\d+\s*/")  # 1\frac{1}{2}, or 1 1/2

# Each pattern and what replaces it, in order.
_RESPELLINGS = [
    (r"\s+|\\[,;: ]", " "),  # white space, and LaTeX's spaces
    (r"\$|\\[()\[\]!]", ""),  # LaTeX's delimiters, and its negative space
    (r"\\[dt]?frac ?\{((?:[^{}]|\{,\})+)\} ?\{((?:[^{}]|\{,\})+)\}", r"\1/\2"),  # \frac{1}{216}
    (r"\\[dt]?frac ?(\d) ?(\d)", r"\1/\2"),  # \frac16
    (r"\{,\}", ","),  # LaTeX's comma within a number
    (r"\\%|per ?cent", "%"),
    (r"\\(?:approx|simeq|sim)|[≈≃∼]|about|approx\.?", "~"),
    (r"\\[lc]?dots|…|\.{2,}", "…"),
    (r"(?:×|x|\*|·|\\times|\\cdot) ?10 ?(?:\^|\*\*) ?[{(]?([-+]?\d+)[})]?", r"e\1"),  # × 10^{-3}
]

# This only finds where a figure ends. `_read_figure` decides what its points and commas mean.
_FIGURE = r"(?:\d[\d.,]*(?: \d{3}[\d.,]*)*|[.,]\d+)"
_DOTS = " ?…?"
_CLAIM = re.compile(
    r"=? ?(?P<about>~=?)? ?(?P<sign>[-+]?)"
    rf" ?(?P<first>{_FIGURE})"
    rf" ?(?:(?P<link>/|in|out of) ?(?P<second>{_FIGURE}))?{_DOTS}"
    rf" ?(?:e(?P<exponent>[-+]?\d{{1,9}}))?{_DOTS}"
    rf" ?(?P<percent>%)?{_DOTS}"
)

_AMBIGUOUS_COMMA = re.compile(r"[1-9]\d{0,2},\d{3}")  # 1,296
_GROUPED_BY_COMMAS = re.compile(r"[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?")  # 46,656 or 1,296.5
# A lone point is always a decimal point, so this needs a decimal comma or a second point.
_GROUPED_BY_POINTS = re.compile(r"[1-9]\d{0,2}(?:\.\d{3})+(?:,\d+|\.\d{3})")  # 1.296,5 or 1.679.616
_UNGROUPED = re.compile(r"(\d*)([.,]?)(\d*)")


def _in_one_spelling(claimed: str) -> str:
    r"""The claim in the few characters that the grammar uses.

    >>> _in_one_spelling(r"$\approx 4{,}6 \times 10^{-3}$")
    '~ 4,6 e-3'
    """
    text = re.sub(
        f"[{_SUPERSCRIPTS}]+", lambda power: "^" + power[0].translate(_FROM_SUPERSCRIPTS), claimed
    )
    text = text.translate(_FROM_LOOK_ALIKES).lower()
    if _MIXED_NUMBER.search(text):
        raise DiceError(
            f"{brief(claimed)} may be a mixed number. Write it as one fraction, with no spaces."
        )
    for pattern, replacement in _RESPELLINGS:
        text = re.sub(pattern, replacement, text)
    return " ".join(text.split())


class _Figure(NamedTuple):
    """A printed number, with no sign, and the precision that it claims."""

    value: Fraction
    places: int  # after the decimal point; -2 means to the nearest hundred
    point: str  # the decimal point or comma that it uses

    def approximate(self) -> "_Figure":
        """The figure after "about", where the zeros that end a whole number are not significant."""
        if self.places or not self.value:
            return self
        text = fraction_text(self.value)
        zeros = len(text) - len(text.rstrip("0"))
        return self._replace(places=-zeros)

    def judge(self, exact: Fraction) -> str:
        """The kind of verdict on this figure. Either way of rounding a tie counts as rounded."""
        last_place = Fraction(10) ** -self.places
        shortfall = exact - self.value
        if shortfall == 0:
            return "exact"
        if abs(shortfall) <= last_place / 2:
            return "rounded"
        if 0 < shortfall < last_place:
            return "truncated"
        return "wrong"

    def write(self, exact: Fraction) -> str:
        """`exact` as text, with this figure's precision and decimal point."""
        if self.places < 0:
            return fraction_text(round(exact, self.places))
        text = decimal_text(exact.numerator, exact.denominator, self.places)
        return text.replace(".", self.point)


def _read_figure(text: str, *, in_fraction: bool = False) -> _Figure:
    """Read one figure. The parts of a fraction are whole, so there "1,296" is not ambiguous."""
    text = text.replace(" ", "").rstrip(".")  # a point at the end is the sentence's
    if not in_fraction and _AMBIGUOUS_COMMA.fullmatch(text):
        raise DiceError(
            f'"{text}" has two readings: {text.replace(",", "")} with a thousands separator, and '
            f"{text.replace(',', '.')} with a decimal comma. Write the one that you mean."
        )
    if _GROUPED_BY_COMMAS.fullmatch(text):
        text = text.replace(",", "")
    elif _GROUPED_BY_POINTS.fullmatch(text):
        text = text.replace(".", "")
    parts = _UNGROUPED.fullmatch(text)
    if not parts:
        raise _unreadable(text)
    whole, point, decimals = parts.groups()
    value = Fraction(from_text(whole + decimals), 10 ** len(decimals))
    return _Figure(value, places=len(decimals), point=point or ".")


def _unreadable(claimed: str) -> DiceError:
    return DiceError(
        f"{brief(claimed)} is not a figure that can be read. "
        'Write it like "1/216", "0.18223", "9.7%", "1 in 216" or "4.63e-3".'
    )


# Judging a claim.


def _judge_decimal(exact: Fraction, claim: re.Match[str]) -> Verdict:
    """Judge a claim such as "0.18", "9.7%" or "4.6e-3"."""
    figure = _read_figure(claim["first"])
    if claim["about"]:
        figure = figure.approximate()
    exponent = int(claim["exponent"] or 0)
    charge(costs.power_of_ten(abs(exponent)))
    unit = claim["percent"] or ""
    if unit:
        exact *= 100

    mantissa = exact / Fraction(10) ** exponent
    kind = figure.judge(-mantissa if claim["sign"] == "-" else mantissa)
    if not claim["exponent"]:
        return Verdict(kind, figure.write(exact) + unit)
    is_normalised = 1 <= figure.value < 10
    if not is_normalised or exact == 0:
        return Verdict(kind, f"{figure.write(mantissa)}e{exponent}{unit}")

    right_mantissa, right_exponent = scientific(exact.numerator, exact.denominator, figure.places)
    if right_exponent < exponent:
        # Just under a power of ten the same number of digits is finer: 9.6e-4 is not 1.0e-3.
        kind = "wrong"
    return Verdict(kind, f"{right_mantissa.replace('.', figure.point)}e{right_exponent}{unit}")


def _judge_ratio(exact: Fraction, claim: re.Match[str]) -> Verdict:
    """Judge a claim such as "1/216", "1 in 200" or "3 out of 10".

    A plain fraction is exact or wrong. Any other ratio may be rounded: in "1 in N" it is N that is
    rounded, and in "M in N" it is M.
    """
    is_fraction = claim["link"] == "/"
    numerator = _read_figure(claim["first"], in_fraction=is_fraction)
    denominator = _read_figure(claim["second"], in_fraction=is_fraction)
    if not denominator.value:
        raise DiceError("The claim divides by zero. Check its denominator.")

    # What the ratio should be without its sign. If that is not positive, no rounding can help.
    target = -exact if claim["sign"] == "-" else exact
    is_plain_fraction = is_fraction and not claim["about"] and not denominator.places
    if is_plain_fraction or target <= 0:
        kind = "exact" if target == numerator.value / denominator.value else "wrong"
        return Verdict(kind, fraction_text(exact))

    sign = claim["sign"].removeprefix("+")
    link = "/" if is_fraction else f" {claim['link']} "
    if numerator.value == 1:
        if claim["about"]:
            denominator = denominator.approximate()
        right_denominator = 1 / target
        correct = f"{sign}1{link}{denominator.write(right_denominator)}"
        return Verdict(denominator.judge(right_denominator), correct)
    right_numerator = target * denominator.value
    correct = sign + numerator.write(right_numerator) + link + denominator.write(denominator.value)
    return Verdict(numerator.judge(right_numerator), correct)

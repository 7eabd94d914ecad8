from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dicemath import DiceError, d, stopping_totals
from dicemath.proofs import check_claim

THREE_DOUBLES, SEVEN = Fraction(1, 216), Fraction(1417, 7776)


@pytest.mark.parametrize(
    ("exact", "claimed", "kind", "correct"),
    [
        *(
            (THREE_DOUBLES, text, "exact", "1/216")
            for text in [
                "1/216",
                "6 / 1,296",
                r"\frac{1}{216}",
                r"$\dfrac{1}{216}$",
                "1⁄216",
                "= 1/216.",
            ]
        ),
        (THREE_DOUBLES, "1/215", "wrong", "1/216"),
        (THREE_DOUBLES, "1 in 216", "exact", "1 in 216"),
        (THREE_DOUBLES, "1 in 200", "wrong", "1 in 216"),
        (THREE_DOUBLES, "5 out of 1 000", "rounded", "5 out of 1000"),
        *(
            (THREE_DOUBLES, text, "rounded", "4.63e-3")
            for text in ["4.63e-3", "4.63E-03", "4.63 × 10⁻³", r"4.63\times10^{-3}", "4.63 x 10^−3"]
        ),
        (THREE_DOUBLES, "4.62e-3", "truncated", "4.63e-3"),
        (THREE_DOUBLES, "4.63e-2", "wrong", "4.63e-3"),
        (THREE_DOUBLES, "46e-4", "rounded", "46e-4"),
        (THREE_DOUBLES, "0,463 %", "rounded", "0,463%"),
        (THREE_DOUBLES, "0", "rounded", "0"),
        ("1/7776", "≈ 1 in 8000", "rounded", "1 in 8000"),
        ("1/7776", "about 1 in 9000", "wrong", "1 in 8000"),
        (258, "~260", "rounded", "260"),
        ("0.006", "1e-2", "wrong", "6e-3"),
        ("0.00951", "1.0e-2", "wrong", "9.5e-3"),
        (d(6).std(), "1.708", "rounded", "1.708"),
        *(
            (SEVEN, text, "rounded", "0.18223")
            for text in ["0.18223", "≈ 0.18223", "~.18223", r"\approx 0.18223", "０.１８２２３"]
        ),
        *(
            (SEVEN, text, "truncated", "0.18223")
            for text in ["0.18222", "0.18222...", "0.18222…", r"0.18222\ldots"]
        ),
        (SEVEN, "0.18224", "wrong", "0.18223"),
        (SEVEN, "0.1800", "wrong", "0.1822"),
        (SEVEN, "-0.18", "wrong", "0.18"),
        (SEVEN, r"18.2\%", "rounded", "18.2%"),
        (SEVEN, "18.22...%", "rounded", "18.22%"),
        (SEVEN, "1 in 5.5", "rounded", "1 in 5.5"),
        (SEVEN, "≈ 1/5", "rounded", "1/5"),
        (SEVEN, "1/5", "wrong", "1417/7776"),
        ("1/8", "0.12", "rounded", "0.12"),
        ("1/8", "0.13", "rounded", "0.12"),
        ("1/8", "12.50 percent", "exact", "12.50%"),
        ("-2/3", "−0.66", "truncated", "-0.67"),
        ("-2/3", "-2/3", "exact", "-2/3"),
        ("9999/10000", "1.0e0", "rounded", "1.0e0"),
        (0, "1 in 5", "wrong", "0"),
        ("1234567.5", "1,234,567.5", "exact", "1234567.5"),
        ("1234567.5", "1.234.567,5", "exact", "1234567,5"),
    ],
)
def test_printed_figures(exact, claimed, kind, correct):
    verdict = check_claim(exact, claimed)
    assert (verdict.kind, verdict.correct, bool(verdict)) == (kind, correct, kind != "wrong")


def test_the_well_known_answer_for_15_is_wrong():
    verdict = check_claim(stopping_totals("d6", 15)[15], "9.7%")
    assert (bool(verdict), verdict.correct) == (False, "28.6%")


@given(
    st.fractions("1/900", "1/2"),
    st.sampled_from(["0.5", "0.55555", "55.5%", "5.55e-5", "1 in 5.5", "3/7", "0,55"]),
)
def test_the_right_figure_passes_its_own_check(exact, form):
    assert check_claim(exact, check_claim(exact, form).correct).kind in ("exact", "rounded")


@given(st.fractions(0, 1), st.integers(1, 5), st.integers(-2, 2))
def test_only_the_two_neighbours_can_be_right(exact, places, shift):
    units = int(exact * 10**places) + shift
    verdict = check_claim(exact, f"{units / 10**places:.{places}f}")
    assert bool(verdict) == (
        shift == 0 or (shift == 1 and exact * 10**places % 1 >= Fraction(1, 2))
    )


@pytest.mark.parametrize("claimed", ["1,296", "1 in 1,296"])
def test_two_readings_are_both_shown(claimed):
    with pytest.raises(DiceError, match=r"1296.*1\.296"):
        check_claim(1, claimed)


@pytest.mark.parametrize(
    "claimed",
    [
        "",
        "half",
        "3 1/2",
        r"3\frac{1}{2}",
        "4 125/216",
        "1.2.3",
        "1/2%",
        "1/0",
        "0.5 or 0.6",
        "1e999999999",
    ],
)
def test_unreadable_claims(claimed):
    with pytest.raises(DiceError):
        check_claim(1, claimed)


def test_floats_are_refused_on_both_sides():
    with pytest.raises(TypeError, match="as text"):
        check_claim(1, 0.5)
    with pytest.raises(TypeError, match="float"):
        check_claim(0.5, "0.5")

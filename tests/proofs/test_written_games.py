"""The written proofs about games use the user's own states, and their equations are true."""

import re
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dicemath import Chain, Game, Maximize, d
from dicemath.proofs import prove_endings, prove_long_run, prove_mean_length, prove_value

RUIN = Chain(2, lambda k: {k - 1: 10, k + 1: 9} if 0 < k < 5 else None)


def test_a_mean_length_is_proved_by_first_steps():
    text = prove_mean_length(RUIN).to_latex()
    assert r"$m(1) = 1 + \frac{10}{19}\,m(0) + \frac{9}{19}\,m(2)$" in text
    assert r"steps is $\frac{240293}{40951}$" in text


def test_lean_names_each_end_as_the_user_does():
    assert re.search(r"theorem ends_in_0 : .*27100/40951", prove_endings(RUIN).to_lean())
    ends = Chain("start", {"start": dict.fromkeys([-1, 1, "a b", "a_b", "é"], 1)}.get)
    names = re.findall(r"axioms (ends\w+)", prove_endings(ends).to_lean())
    assert names[:2] == ["ends_in_minus_1", "ends_in_1"]
    assert len(set(names)) == 5


@pytest.mark.parametrize("loops", [False, True])
def test_a_strategy_is_given_in_words_and_only_a_loop_needs_levels(loops):
    def step(state):
        if state in ("throw", "last"):
            return d(6) if state == "throw" else d(6).map(lambda face: ("took", face))
        if isinstance(state, int):
            return Maximize({"take": ("took", state), "again": "throw" if loops else "last"})

    game = Game("throw", step, payoff=lambda end: end[1], reward=lambda s, m: -(m == "again"))
    text = prove_value(game).to_latex()
    assert "Play ``again'' in states $1$ and $2$." in text
    assert ("levels" in text) == loops


def as_python(side):
    side = re.sub(r"\\frac\{(\d+)\}\{(\d+)\}", r"Fraction(\1, \2)", side).replace(r"\,", "*")
    return re.sub(r"\\?(m|v|pi)\((\d+)\)", r"values['\1', \2]", side)


@given(
    st.lists(st.dictionaries(st.integers(10, 14), st.integers(1, 3)), min_size=4, max_size=4),
    st.sampled_from([prove_endings, prove_long_run, prove_mean_length]),
)
def test_every_equation_holds_for_the_listed_values(rows, prove):
    leak = {14: 1} if prove is prove_mean_length else {}
    chain = Chain({10: 1, 12: 2}, lambda s: (rows[s - 10] | leak or None) if s < 14 else None)
    lines = re.findall(
        r"^\$(\\?\w+\(\d+\) = .*?)(?: \\approx.*| = \d+\.\d+)?\$$", prove(chain).to_latex(), re.M
    )
    equations = [list(map(as_python, line.split(" = "))) for line in lines]
    names = {"Fraction": Fraction, "values": {("m", s): 0 for s in range(10, 15)}}
    for name, *_, value in equations:
        if "values" not in value:
            exec(f"{name} = {value}", names)
    assert equations or prove is not prove_long_run
    for sides in equations:
        assert len({eval(side, names) for side in sides}) == 1, sides

import pytest
from hypothesis import Phase, find, given, settings
from sympy import Rational

from dicemath import DiceError, Distribution, parse
from dicemath.strategies import dice_strings, distributions, outcomes, probabilities

# Hypothesis's own health checks, which the project's profile relaxes.
strict = settings(suppress_health_check=[], max_examples=100)


@strict
@given(
    probabilities(),
    distributions(-2, 3, 4),
    distributions(min_outcome=50),
    distributions(max_outcome=-5),
)
def test_values_keep_to_their_bounds(p, die, high, low):
    assert isinstance(p, Rational)
    assert 0 <= p <= 1
    assert -2 <= die.min() <= die.max() <= 3
    assert len(die) <= 4
    assert high.min() >= 50
    assert low.max() <= -5


@strict
@given(dice_strings(), outcomes("2d6*2"), outcomes("d6!-d4!"))
def test_strings_parse_and_outcomes_are_possible(text, even, any_):
    assert isinstance(parse(text), Distribution)
    assert even in range(4, 25, 2)
    assert parse("d6!-d4!")[any_] > 0


def test_each_shrinks_to_the_simplest():
    assert find(probabilities(), lambda p: True) == 0
    assert find(distributions(), lambda die: True) == Distribution([1])
    assert find(distributions(), lambda die: len(die) > 1) == Distribution([1, 2])
    assert find(dice_strings(), lambda text: True) == "d2"
    assert find(outcomes("d6!"), lambda k: k > 5) == 7


@pytest.mark.parametrize(
    ("bounds", "faces"),
    [
        ((None, None), [1, 2, 3]),
        ((None, -5), [-7, -6, -5]),
        ((1, 10**6), [1, 2, 3]),
    ],
)
def test_faces_shrink_to_those_nearest_zero(bounds, faces):
    assert find(distributions(*bounds), lambda die: len(die) > 2) == Distribution(faces)


def test_a_die_can_use_every_face_in_its_range():
    no_shrinking = settings(phases=[Phase.generate], max_examples=1000)
    die = find(distributions(1, 6), lambda die: len(die) == 6, settings=no_shrinking)
    assert list(die) == [1, 2, 3, 4, 5, 6]


@pytest.mark.parametrize(
    ("action", "error"),
    [
        (lambda: distributions(3, 2), DiceError),
        (lambda: distributions(max_outcomes=0), DiceError),
        (lambda: distributions(0.5), TypeError),
        (lambda: outcomes(6), TypeError),
    ],
)
def test_arguments_are_checked_up_front(action, error):
    with pytest.raises(error):
        action()

"""A chain or a game never plays with a value that a name took after it was made."""

# ruff: noqa: B023

from functools import cache, partial

import numpy as np
import pytest

import dicemath as dm
from dicemath import Chain, DiceError, Game, Maximize, d, floats

both_kinds = pytest.mark.parametrize("kind", [Chain, floats.Chain], ids=["exact", "float"])


@both_kinds
def test_chains_made_in_a_loop(kind):
    goals = (5, 10, 20)
    late = [kind(0, lambda s: s + d(6) if s < goal else None) for goal in goals]
    with pytest.raises(DiceError, match="`goal`, which was 5 .* now 20.*goal=goal"):
        late[0].mean_length()
    bound = [kind(0, lambda s, goal=goal: s + d(6) if s < goal else None) for goal in goals]
    means = [float(dm.stopping_rolls("d6", goal).mean()) for goal in goals]
    assert [float(chain.mean_length()) for chain in bound] == pytest.approx(means)
    assert late[2].mean_length() == bound[2].mean_length()


@pytest.mark.parametrize(
    "step",
    [
        "lambda s: {s + 1: 1} if s < goal else None",
        "lambda s: {s + 1: 1} if any(s < goal for _ in [0]) else None",
        "lambda s: None if is_over(s) else {s + 1: 1}",
        "cache(lambda s: None if cache_is_over(s) else {s + 1: 1})",
        "partial(lambda k, s: {s + k: 1} if s < goal else None, 1)",
        "lambda s, is_over=is_over: None if is_over(s) else {s + 1: 1}",
        "wrapped(lambda s: s >= goal)",
        "type('Rules', (), {'over': lambda _, s: s >= goal, '__call__': by_method})()",
    ],
)
def test_a_global_name_is_watched_through_helpers(step):
    def wrapped(is_over):
        return lambda s: None if is_over(s) else {s + 1: 1}

    def by_method(rules, s):
        return None if rules.over(s) else {s + 1: 1}

    names = {"goal": 2, "cache": cache, "partial": partial} | locals()
    exec("def is_over(s): return s >= goal\ncache_is_over = cache(is_over)", names)
    asked, unasked = (Chain(0, eval(step, names)) for _ in range(2))
    assert asked.mean_length() == 2
    names["goal"] = 3
    assert asked.endings() == {2: 1}
    with pytest.raises(DiceError, match="`goal`, which was 2"):
        unasked.mean_length()


@pytest.mark.parametrize("kind", [Game, floats.Game])
def test_every_function_of_a_game_is_watched(kind):
    step = {0: Maximize({1: 1, 2: 2})}.get
    prize = 1
    asks = [
        kind(0, step, payoff=lambda end: prize).value,
        kind(0, step, reward=lambda state, move: prize).value,
        kind(0, step).chain(lambda state: prize).endings,
    ]
    prize = 2
    for ask in asks:
        with pytest.raises(DiceError, match="`prize`"):
            ask()


def test_counters_equal_values_and_later_definitions_are_allowed():
    calls = 0
    die = d(2)
    sizes = np.arange(2)

    def step(state):
        nonlocal calls
        calls += 1
        return None if is_over(state) else state + die + sizes[0]

    chain = Chain(0, step)
    die = d(2)
    sizes = np.arange(2)

    def is_over(state):
        return state > 0

    assert (chain.endings(), calls) == (d(2), 3)

"""The exact tests of a roller, and what a failure reports."""

import random
from collections import Counter
from collections.abc import Callable, Hashable
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING, Any, TypeVar

from dicemath._base import Quotient
from dicemath._base.errors import DiceError, LimitError
from dicemath._base.printing import brief, shortened
from dicemath._base.reading import Number, read_rate
from dicemath._distributions.codings import Labels
from dicemath._distributions.exact import Distribution, from_results
from dicemath._distributions.weights import value_of
from dicemath._draws.player import Fork, Player, StartAgain
from dicemath._kernels import quotients
from dicemath._notation.evaluate import Roll
from dicemath.testing._branches import CERTAIN, IMPOSSIBLE, SPARE_DRAWS, STEADY_OPTIONS, Walk
from dicemath.testing._expected import Expected
from dicemath.testing._runner import Roller, Runner
from dicemath.testing._statistics import misfit

if TYPE_CHECKING:
    import numpy as np

T = TypeVar("T")

# A long walk pauses for a search. A run so rare shows that the walk would not have finished.
_RUNS_BEFORE_A_SEARCH = 2_000
_RARE = 1e-6

# The sample test of a roller that is too large is made at each of these sizes, if time allows.
_SAMPLE_SIZES = (1_000, 10_000, 100_000)
_FALSE_ALARM = 1, 10**9 * len(_SAMPLE_SIZES)

# What a failure reports.
_MOST_OUTCOMES_COMPARED = 10_000
_MOST_LINES = 12
_CHANCE_WIDTH = 60
_FLOAT_ROUNDING = 1, 10**14


def distribution_of(roller: Roller) -> Distribution[Any]:
    """Return the exact distribution of `roller(rng)`, by following every branch of its draws.

    `roller` takes a `random.Random`, and returns an outcome. It raises `DiceError` if the roller
    draws from anywhere else or in a way that cannot be followed, and `LimitError` if it loops or
    has too many branches.

    >>> distribution_of(lambda rng: max(rng.randint(1, 20), rng.randint(1, 20))).mean()
    553/40
    >>> distribution_of(lambda rng: "hit" if rng.random() < 0.3 else "miss")["hit"]
    3/10
    """

    def follow(runner: Runner) -> dict[Hashable, Quotient]:
        walk = Walk(runner)
        while not walk.is_complete():
            walk.advance()
        return walk.found

    found = _run(roller, follow, advice="If the roller loops, use assert_rolls_like")
    weights, _ = quotients.common(list(found.values()))
    return from_results(found, weights)


def assert_rolls_like(roller: Roller, roll: Roll, *, tolerance: Number | float = "1/10000") -> None:
    """Fail unless `roller(rng)` has exactly the distribution of `roll`.

    A roller that loops is followed, likeliest branch first, until less than `tolerance` is left
    unexplored. It then fails only if an outcome already has more than its probability, so a right
    roller always passes, and a wrong one passes only if it is within `tolerance` of right.

    A roller that is too large to follow never passes. It fails if a short search or a sample shows
    it to be wrong, and otherwise it raises `LimitError`.

    `roller` takes a `random.Random`, `roll` is a dice string or an exact distribution, and
    `tolerance` is a probability below 1. A failure is an `AssertionError`. A roller that draws from
    anywhere else, or in a way that cannot be followed, raises `DiceError`.

    >>> assert_rolls_like(lambda rng: rng.randint(1, 6) + rng.randint(1, 6), "2d6")
    >>> assert_rolls_like(lambda rng: rng.randint(2, 4), "2d2")
    Traceback (most recent call last):
    AssertionError: The roller does not roll like '2d2'.
      2: the roller gives 1/3, expected 1/4
      3: the roller gives 1/3, expected 1/2
      4: the roller gives 1/3, expected 1/4
    Draws that give 2: randint(2, 4) -> 2
    """
    __tracebackhide__ = True  # pytest then shows the failure at the caller's line
    expected = Expected(roll, "Testing a roller")
    allowed = read_rate(tolerance, "tolerance")
    if allowed == CERTAIN:
        raise DiceError('With a tolerance of 1 nothing can fail. Give one such as "1/10000".')

    def find_fault(runner: Runner) -> str:
        walk = Walk(runner)
        try:
            while not walk.is_complete() and quotients.compare(walk.unexplored, allowed) >= 0:
                walk.advance()
                is_long = walk.runs == _RUNS_BEFORE_A_SEARCH
                if is_long and (fault := _fault_in_steady_runs(runner, expected, _RARE)):
                    return fault
        except LimitError:
            fault = (
                _fault_in_walk(runner, walk, expected)
                or _fault_in_steady_runs(runner, expected)
                or _fault_in_samples(runner, expected)
            )
            if fault:
                return fault
            raise
        walk.try_to_complete()
        fault = _fault_in_walk(runner, walk, expected)
        return fault if fault or walk.is_complete() else _fault_in_steady_runs(runner, expected)

    advice = "No fault was found so far: if the roller loops, give a wider tolerance"
    if fault := _run(roller, find_fault, advice):
        name = brief(roll) if isinstance(roll, str) else "that roll"
        raise AssertionError(f"The roller does not roll like {name}.\n{fault}")


def as_generator(rng: random.Random) -> "np.random.Generator":
    """A numpy `Generator` that takes its draws from `rng`, for code that is written for numpy.

    It has `integers`, `random`, `uniform`, `binomial`, `choice`, `permutation` and `shuffle`.
    Its other methods raise `DiceError`. If `rng` is no `random.Random`, this raises `TypeError`.

    >>> assert_rolls_like(lambda rng: as_generator(rng).integers(1, 7, size=3).sum(), "3d6")
    """
    from dicemath.testing._generator import Generator  # importing numpy takes a while

    if not isinstance(rng, random.Random):
        raise TypeError(
            f"as_generator takes the `rng` that a roller is given, not {brief(rng)}. "
            "Write `lambda rng: your_function(as_generator(rng))`."
        )
    return Generator(rng)


def _run(roller: Roller, job: Callable[[Runner], T], advice: str) -> T:
    """Do the job, from the start each time that the runner asks for that."""
    try:
        with Runner(roller) as runner:
            while True:
                with suppress(StartAgain):
                    return job(runner)
    except LimitError as error:
        advice += ", and otherwise test fewer dice or use assert_samples_match."
        raise LimitError(str(error), error._limit, error._needed, advice) from None


# Three ways to show a fault. Each gives its report, or "" if it finds none.


def _fault_in_walk(runner: Runner, walk: Walk, expected: Expected) -> str:
    """Both distributions sum to 1, so if they differ, the roller makes some outcome too likely."""
    too_likely = [k for k, chance in walk.found.items() if expected.is_exceeded(k, chance)]
    if not too_likely:
        return ""

    def priority(outcome: Hashable) -> tuple[bool, bool]:
        """An impossible outcome says the most about a fault, and then one that never comes."""
        return bool(expected.chance(outcome)[0]), outcome in walk.found

    differences = _differences(walk, expected)
    shown = sorted(differences, key=priority)[:_MOST_LINES]
    lines = [line for outcome, line in differences.items() if outcome in shown]
    if len(differences) > _MOST_LINES:
        lines.append(f"  ... and {len(differences) - _MOST_LINES} more outcomes")
    if walk.is_complete() and all(
        _is_a_near_miss(walk.found[k], expected.chance(k)) for k in too_likely
    ):
        lines.append(
            "  These are all but equal. If the roller adds up floats, they round: 0.1 + 0.2 is "
            "not 0.3. Give it whole weights or Fractions."
        )
    culprit = min(Labels(too_likely).outcomes, key=priority)
    return "\n".join([*lines, _example(runner, culprit, walk.examples[culprit])])


def _is_a_near_miss(given: Quotient, right: Quotient) -> bool:
    return quotients.compare(quotients.subtract(given, right), _FLOAT_ROUNDING) < 0


def _fault_in_steady_runs(runner: Runner, expected: Expected, at_most: float = 1) -> str:
    """Dice that all show one face reach the extremes, where one run may be too likely alone.

    Only runs whose probability is `at_most` this are judged.
    """
    for option in STEADY_OPTIONS:
        player = Player(always=option)
        with suppress(LimitError, RecursionError):
            outcome = runner.run(player)
            chance = player.chance.as_integer_ratio()
            is_judged = type(outcome) is not Fork and player.chance <= at_most
            if is_judged and expected.is_exceeded(outcome, chance):
                line = _line(outcome, "at least ", chance, expected)
                return f"{line}\n{_example(runner, outcome, player)}"
    return ""


def _fault_in_samples(runner: Runner, expected: Expected) -> str:
    counts: Counter[int] = Counter()
    most_draws = runner.draws + SPARE_DRAWS
    size = 0
    for next_size in _SAMPLE_SIZES:
        draws_before = runner.draws
        for seed in range(size, next_size):
            player = Player(seed=seed)
            outcome = runner.run(player)
            code = expected.code_of(outcome)
            if code is None or (code not in counts and expected.why_impossible(code)):
                line = f"  {shortened(outcome, _CHANCE_WIDTH)}: the roller gives it, expected 0"
                return f"{line}\n{_example(runner, outcome, player)}"
            counts[code] += 1
        size = next_size
        if fault := misfit(counts, expected, _FALSE_ALARM):
            return f"  It is too large to follow. In {size:,} runs, {fault}"
        if runner.draws + 10 * (runner.draws - draws_before) > most_draws:
            break
    return ""


def _example(runner: Runner, outcome: Hashable, player: Player) -> str:
    return f"Draws that give {shortened(outcome, _CHANCE_WIDTH)}: {runner.describe(player)}"


def _differences(walk: Walk, expected: Expected) -> dict[Hashable, str]:
    """A line for each outcome whose probability is wrong, wherever the unexplored branches lead."""
    lines = {}
    is_open = not walk.is_complete()
    candidates = [*islice(expected.outcomes(), _MOST_OUTCOMES_COMPARED), *walk.found]
    for outcome in Labels(candidates).outcomes:
        least = walk.found.get(outcome, IMPOSSIBLE)
        most = quotients.add(least, walk.unexplored)
        if expected.is_exceeded(outcome, least):
            lines[outcome] = _line(outcome, "at least " * is_open, least, expected)
        elif quotients.compare(most, expected.chance(outcome)) < 0:
            lines[outcome] = _line(outcome, "at most " * is_open, most, expected)
    return lines


def _line(outcome: Hashable, bound: str, chance: Quotient, expected: Expected) -> str:
    name, given, right = (
        shortened(each, _CHANCE_WIDTH)
        for each in (outcome, value_of(chance), value_of(expected.chance(outcome)))
    )
    return f"  {name}: the roller gives {bound}{given}, expected {right}"

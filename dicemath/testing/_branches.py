"""Following every branch of a roller, the likeliest first.

A roller's draws form a tree, with a node for each draw and a leaf for each result. A running
function cannot be copied, so a node is reached by running the roller from the start on a script of
the choices that lead there. If the roller returns, that is a leaf, and the chance of the script
goes to its result. If it asks for one more draw, each option of that draw opens a longer script.

A roller that loops has an infinite tree. Taking the likeliest open branch first makes the chance
left unexplored fall quickly, and the chances found so far are always lower bounds on the true ones.
"""

import heapq
import math
import random
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import islice

from dicemath._base import Quotient, algebra
from dicemath._base.errors import DiceError, LimitError, has_symbols
from dicemath._base.limits import check
from dicemath._base.printing import brief, shortened
from dicemath._base.reading import Number, read_function, read_integer, read_rate
from dicemath._distributions.exact import Distribution, ExactDistribution, exact_law, from_weights
from dicemath._distributions.weights import value_of
from dicemath._kernels import quotients
from dicemath._notation.evaluate import Roll, read_roll
from dicemath.testing._scripted import ANY_COUNT, Fork, Script, Scripted, not_repeatable

Roller = Callable[[random.Random], int]

_NO_CHANCE: Quotient = (0, 1)
_CERTAIN: Quotient = (1, 1)

# Branches and draws are small, so they get this multiple of the limits on states and on nesting.
_BRANCHES_PER_STATE = 10
_DRAWS_PER_NESTING = 10

_FIRST_REPLAYS = 24  # a hidden coin agrees with itself so often only once in 16 million

# A roller seems to loop if it is still drawing after taking one of these options so many times.
# They are the last option and the first twenty, which cover every face of a d20.
_LOOP_OPTIONS = range(-1, 20)
_LOOP_DRAWS = 200

# How much further to go once the tolerance is met, in the hope that the branches run out.
_SPARE_DRAWS_WITH_LOOP = 10_000
_SPARE_DRAWS_WITHOUT_LOOP = 2_000_000

# What a failure reports.
_MOST_OUTCOMES_COMPARED = 10_000
_UNBOUNDED_MARGIN = 20  # outcomes compared on each side of those that the roller gave
_MOST_LINES = 12
_CHANCE_WIDTH = 60


def distribution_of(roller: Roller) -> Distribution:
    """Return the exact distribution of `roller(rng)`, by following every branch of its draws.

    >>> distribution_of(lambda rng: max(rng.randint(1, 20), rng.randint(1, 20))).mean()
    553/40
    """
    walk = _Walk(roller, advice="If the roller loops, use assert_rolls_like.")
    while not walk.is_complete():
        walk.advance()
    walk.check_global_generators()
    weights, total = quotients.common(list(walk.found.values()))
    return from_weights(dict(zip(walk.found, weights)), total)


def assert_rolls_like(roller: Roller, roll: Roll, *, tolerance: Number | float = "1/10000") -> None:
    """Fail unless `roller(rng)` has exactly the distribution of `roll`.

    A roller that loops is followed, likeliest branch first, until less than `tolerance` is left
    unexplored. It then fails only if an outcome already has more than its chance, so a right
    roller always passes, and a wrong one passes only if it is within `tolerance` of right.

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
    expected = read_roll(roll)
    allowed = read_rate(tolerance, "tolerance")
    if not exact_law(expected).is_numeric:
        raise has_symbols("Testing a roller")
    if allowed == _CERTAIN:
        raise DiceError('With a tolerance of 1 nothing can fail. Give one such as "1/10000".')

    walk = _Walk(roller, advice="If the roller loops, give a wider tolerance.")
    while not walk.is_complete() and quotients.compare(walk.unexplored, allowed) >= 0:
        walk.advance()
    walk.try_to_complete()
    walk.check_global_generators()

    # Both sets of chances sum to 1, so if they differ at all, the roller has too much somewhere.
    too_likely = [
        outcome
        for outcome, chance in walk.found.items()
        if quotients.compare(chance, algebra.quotient(expected[outcome])) > 0
    ]
    if too_likely:
        raise AssertionError(_report(walk, expected, roll, culprit=min(too_likely)))


# The walk.

# An open branch: its surprisal, its script and its chance. The surprisal is minus the logarithm of
# the chance, so that the likeliest branch sorts first. Its rounding can affect only that order.
_Branch = tuple[float, Script, Quotient]


class _Walk:
    """The branches followed so far, and those still open. `advice` goes into a refusal."""

    def __init__(self, roller: Roller, advice: str) -> None:
        self._roller = read_function(roller, "roller")
        self._advice = advice
        self._rng = Scripted()
        self._python_state = random.getstate()
        self._numpy_state = _numpy_global_state()
        self._open: list[_Branch] = [(0.0, (), _CERTAIN)]  # a heap, which starts with the root
        self._examples: dict[int, Script] = {}  # the first script that gave each outcome
        self._runs = 0
        self._draws = 0  # in all runs together, as a measure of the time taken
        self.found: dict[int, Quotient] = {}  # the chance of each outcome so far
        self.unexplored = _CERTAIN  # the chance of all the open branches

    def is_complete(self) -> bool:
        return not self._open

    def advance(self) -> None:
        """Run the likeliest open branch to its result, or to its next draw."""
        branch = heapq.heappop(self._open)
        _, script, chance = branch
        self._runs += 1
        self._draws += len(script)
        try:
            result = self._run(script)
        except DiceError:
            self.check_global_generators()  # if that is the cause, it is the more useful error
            raise
        if isinstance(result, Fork):
            self._split(branch, result)
        else:
            self._record(script, chance, result)

    def try_to_complete(self) -> None:
        """Go somewhat further than is needed, since a complete walk gives an exact verdict."""
        if self.is_complete():
            return
        spare = _SPARE_DRAWS_WITH_LOOP if self._seems_to_loop() else _SPARE_DRAWS_WITHOUT_LOOP
        most_draws = self._draws + self._draws // 4 + spare
        with suppress(LimitError):
            while not self.is_complete() and self._draws <= most_draws:
                self.advance()

    def check_global_generators(self) -> None:
        """Refuse a roller that has drawn from `random` or `numpy.random` since the walk began."""
        used_python = random.getstate() != self._python_state
        used_numpy = self._numpy_state is not None and _numpy_global_state() != self._numpy_state
        if used_python or used_numpy:
            raise DiceError(
                "The roller draws from the global generator. Draw from the `rng` that it is "
                "given: rng.randint(1, 6), not random.randint(1, 6)."
            )

    def describe_draws(self, outcome: int) -> str:
        """The draws of one run that gives `outcome`, for a person to follow."""
        self._run(self._examples[outcome], log=True)
        return ", ".join(self._rng.log or ["no draws"])

    def _run(self, script: Script, *, log: bool = False) -> int | Fork:
        self._rng.play(script, log=log)
        try:
            result = self._roller(self._rng)
        except Fork as fork:
            return fork
        if self._rng.used < len(script):
            # The roller asked for each of these draws before, unless the script is a mere probe.
            _, count = script[-1]
            if count != ANY_COUNT:
                raise not_repeatable()
        return read_integer(result, "What the roller returns")

    def _split(self, branch: _Branch, fork: Fork) -> None:
        """Open one branch for each option of the draw at which `branch` stopped."""
        surprisal, script, (numerator, denominator) = branch
        self._check_size(draws=len(script) + 1, branches=self._runs + len(self._open) + fork.count)
        weights = fork.weights or [1] * fork.count
        total = sum(weights)
        surprisal += math.log(total)
        denominator *= total
        for option, weight in enumerate(weights):
            longer = (*script, (option, fork.count))
            chance = (numerator * weight, denominator)
            heapq.heappush(self._open, (surprisal - math.log(weight), longer, chance))

    def _record(self, script: Script, chance: Quotient, outcome: int) -> None:
        """Move the chance of a finished branch to its outcome."""
        if outcome not in self.found:
            self._check_repeatable(script, outcome)
            self._examples[outcome] = script
        self.found[outcome] = quotients.add(self.found.get(outcome, _NO_CHANCE), chance)
        self.unexplored = quotients.subtract(self.unexplored, chance)

    def _check_repeatable(self, script: Script, outcome: int) -> None:
        """Replay a script, to catch a roller that has some other source of randomness."""
        is_first = not self.found
        replays = _FIRST_REPLAYS if is_first else 1
        results = {self._run(script) for _ in range(replays)}
        repeats = results == {outcome}
        if is_first or not repeats:
            self.check_global_generators()
        if not repeats:
            raise not_repeatable()

    def _check_size(self, draws: int, branches: int) -> None:
        try:
            check("nesting", draws, "draws in one call", _DRAWS_PER_NESTING)
            check("states", branches, "branches", _BRANCHES_PER_STATE)
        except LimitError as error:
            self.check_global_generators()
            raise LimitError(
                f"{error} {self._advice} Or test fewer dice, or use assert_samples_match."
            ) from None

    def _seems_to_loop(self) -> bool:
        """Whether always taking the same option keeps the roller drawing, as sixes do for `d6!`."""
        probes = (((option, ANY_COUNT),) * _LOOP_DRAWS for option in _LOOP_OPTIONS)
        try:
            return any(isinstance(self._run(probe), Fork) for probe in probes)
        except RecursionError:
            return True


def _numpy_global_state() -> tuple[object, ...] | None:
    """The state of numpy's global generator, in a form that `==` compares, if numpy is loaded."""
    numpy_random = sys.modules.get("numpy.random")
    if numpy_random is None:
        return None
    _, key, *position = numpy_random.get_state()
    return (key.tobytes(), *position)


# The report of a failure.


def _report(walk: _Walk, expected: ExactDistribution, roll: Roll, culprit: int) -> str:
    """The outcomes whose chances are surely wrong, and draws that give the outcome `culprit`."""
    lines = _differences(walk, expected)
    if len(lines) > _MOST_LINES:
        lines[_MOST_LINES:] = [f"  ... and {len(lines) - _MOST_LINES} more outcomes"]
    name = brief(roll) if isinstance(roll, str) else "that roll"
    heading = f"The roller does not roll like {name}."
    example = f"Draws that give {culprit}: {walk.describe_draws(culprit)}"
    return "\n".join([heading, *lines, example])


def _differences(walk: _Walk, expected: ExactDistribution) -> list[str]:
    """A line for each outcome whose chance is wrong, wherever the unexplored branches lead."""
    candidates: Iterable[int]
    if isinstance(expected, Distribution):
        candidates = expected
    else:
        candidates = range(min(walk.found) - _UNBOUNDED_MARGIN, max(walk.found) + _UNBOUNDED_MARGIN)
    unexplored = value_of(walk.unexplored)
    lines = []
    for outcome in sorted({*walk.found, *islice(candidates, _MOST_OUTCOMES_COMPARED)}):
        least = value_of(walk.found.get(outcome, _NO_CHANCE))
        most = least + unexplored
        right = expected[outcome]
        if least <= right <= most:
            continue
        if not unexplored:
            given = shortened(least, _CHANCE_WIDTH)
        elif least > right:
            given = f"at least {shortened(least, _CHANCE_WIDTH)}"
        else:
            given = f"at most {shortened(most, _CHANCE_WIDTH)}"
        lines.append(
            f"  {outcome}: the roller gives {given}, expected {shortened(right, _CHANCE_WIDTH)}"
        )
    return lines

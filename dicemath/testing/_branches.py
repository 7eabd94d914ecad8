"""Following every branch of a roller, the likeliest first."""

import heapq
import math
import random
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from dicemath._base import algebra
from dicemath._base.errors import DiceError, LimitError
from dicemath._base.limits import check
from dicemath._base.printing import brief, shortened
from dicemath._base.reading import Number, read_function, read_integer, read_rate
from dicemath._distributions.arithmetic import AnyDistribution
from dicemath._distributions.finite import Distribution
from dicemath._distributions.refusals import has_symbols
from dicemath._distributions.weights import value_of
from dicemath._kernels import Quotient, quotients
from dicemath._notation.evaluate import Roll, read_roll
from dicemath.testing._scripted import Fork, Scripted, not_repeatable

Roller = Callable[[random.Random], int]
Script = tuple[tuple[int, int], ...]

_BRANCHES_PER_STATE = 10
_DRAWS_PER_NESTING = 10
_REPEATS = 24  # replays that must agree; a hidden coin gets past them once in 16 million
_SPARE_DRAWS, _SPARE_DRAWS_WITHOUT_LOOP = 10_000, 2_000_000


def _global_states() -> list[Any]:
    numpy_random = sys.modules.get("numpy.random")
    state = numpy_random.get_state() if numpy_random else None
    return [random.getstate(), state and (state[1].tobytes(), *state[2:])]


class _Walk:
    """The branches followed so far, and those still open."""

    def __init__(self, roller: Roller, advice: str) -> None:
        self._advice = advice
        self._roller, self._rng = read_function(roller, "roller"), Scripted()
        self._open: list[tuple[float, Script, int, int]] = [(0.0, (), 1, 1)]
        self._globals = _global_states()
        self.found: dict[int, Quotient] = {}
        self.examples: dict[int, Script] = {}
        self.left: Quotient = (1, 1)
        self.runs = self.drawn = 0

    def _run(self, script: Script, *, log: bool = False) -> int | Fork:
        self._rng.play(script, log=log)
        try:
            result = self._roller(self._rng)
        except Fork as fork:
            return fork
        if self._rng.used < len(script) and script[-1][1]:
            raise not_repeatable()
        return read_integer(result, "What the roller returns")

    def check_source(self) -> None:
        (python, numpy), (python_now, numpy_now) = self._globals, _global_states()
        if python != python_now or numpy not in (None, numpy_now):
            raise DiceError(
                "The roller draws from the global generator. Draw from the `rng` that it is "
                "given: rng.randint(1, 6), not random.randint(1, 6)."
            )

    def follow(self) -> Iterator[None]:
        """Run the likeliest open branch to its next draw, pausing after each run."""
        while self._open:
            surprise, script, top, bottom = heapq.heappop(self._open)
            self.runs, self.drawn = self.runs + 1, self.drawn + len(script)
            try:
                result = self._run(script)
            except DiceError:
                self.check_source()
                raise
            if isinstance(result, Fork):
                self._check_size(len(script) + 1, self.runs + len(self._open) + result.count)
                shares = result.weights or [1] * result.count
                total = sum(shares)
                further, bottom = surprise + math.log(total), bottom * total
                for option, share in enumerate(shares):
                    longer = (*script, (option, result.count))
                    heapq.heappush(
                        self._open, (further - math.log(share), longer, top * share, bottom)
                    )
            else:
                if result not in self.found:
                    self._confirm(script, result)
                self.found[result] = quotients.add(self.found.get(result, (0, 1)), (top, bottom))
                self.left = quotients.subtract(self.left, (top, bottom))
            yield

    def _confirm(self, script: Script, result: int) -> None:
        repeats = [self._run(script) for _ in range(1 if self.examples else _REPEATS)]
        self.examples[result] = script
        if len(self.examples) == 1 or set(repeats) != {result}:
            self.check_source()
        if set(repeats) != {result}:
            raise not_repeatable()

    def _check_size(self, draws: int, branches: int) -> None:
        try:
            check("nesting", draws, "draws in one call", _DRAWS_PER_NESTING)
            check("states", branches, "branches", _BRANCHES_PER_STATE)
        except LimitError as error:
            self.check_source()
            raise LimitError(
                f"{error} {self._advice} Or test fewer dice, or use assert_samples_match."
            ) from None

    def seems_to_loop(self) -> bool:
        """Whether always taking the same option, one of the first or the last, goes on and on."""
        try:
            return any(
                isinstance(self._run(((option, 0),) * 200), Fork) for option in range(-1, 20)
            )
        except RecursionError:
            return True

    def draws(self, outcome: int) -> str:
        self._run(self.examples[outcome], log=True)
        return ", ".join(self._rng.log or ["no draws"])


def distribution_of(roller: Roller) -> Distribution:
    """The exact distribution of what `roller(rng)` returns, from every branch of its draws.

    >>> distribution_of(lambda rng: max(rng.randint(1, 20), rng.randint(1, 20))).mean()
    553/40
    """
    walk = _Walk(roller, "If the roller loops, use assert_rolls_like.")
    for _ in walk.follow():
        pass
    walk.check_source()
    weights, total = quotients.common(list(walk.found.values()))
    return Distribution._of_weights(dict(zip(walk.found, weights)), total)


def assert_rolls_like(roller: Roller, roll: Roll, *, tolerance: Number = "1/10000") -> None:
    """Fail unless `roller(rng)` has exactly the distribution of `roll`.

    A roller that loops is followed, likeliest branch first, until less than `tolerance` is left
    unexplored. It then fails only if an outcome already has more than its chance, so a right
    roller always passes, and a wrong one passes only if it is within `tolerance` of right.

    >>> assert_rolls_like(lambda rng: rng.randint(1, 6) + rng.randint(1, 6), "2d6")
    """
    __tracebackhide__ = True
    expected, allowed = read_roll(roll), read_rate(tolerance, "tolerance")
    if not expected._is_numeric():
        raise has_symbols("Testing a roller")
    if allowed[0] == allowed[1]:
        raise DiceError('With a tolerance of 1 nothing can fail. Give one such as "1/10000".')
    walk = _Walk(roller, "If the roller loops, give a wider tolerance.")
    runs = walk.follow()
    for _ in runs:
        if quotients.compare(walk.left, allowed) < 0:
            break
    # A roller with no loop can be followed to its end, and then the answer is exact.
    loops = not walk.left[0] or walk.seems_to_loop()
    enough = walk.drawn * 5 // 4 + (_SPARE_DRAWS if loops else _SPARE_DRAWS_WITHOUT_LOOP)
    with suppress(LimitError):
        next((None for _ in runs if walk.drawn > enough), None)
    walk.check_source()
    chances = {k: algebra.quotient(expected[k]) for k in walk.found}
    if any(quotients.compare(walk.found[k], chance) > 0 for k, chance in chances.items()):
        raise AssertionError(_report(walk, expected, roll))


def _report(walk: _Walk, expected: AnyDistribution, roll: Roll) -> str:
    left, lines, culprit = value_of(walk.left), [], None
    near = (
        expected
        if isinstance(expected, Distribution)
        else range(min(walk.found) - 20, max(walk.found) + 20)
    )
    for k in sorted({*walk.found, *islice(near, 10_000)}):
        got, want = value_of(walk.found.get(k, (0, 1))), expected[k]
        if got > want or got + left < want:
            bound = "" if not left else "at least " if got > want else "at most "
            shown = got if got > want else got + left
            lines.append(
                f"  {k}: the roller gives {bound}{shortened(shown, 60)}, "
                f"expected {shortened(want, 60)}"
            )
            culprit = k if culprit is None and got > want else culprit
    assert culprit is not None
    more = [f"  ... and {len(lines) - 12} more outcomes"] * (len(lines) > 12)
    head = f"The roller does not roll like {brief(roll) if isinstance(roll, str) else 'that roll'}."
    return "\n".join(
        [head, *lines[:12], *more, f"Draws that give {culprit}: {walk.draws(culprit)}"]
    )

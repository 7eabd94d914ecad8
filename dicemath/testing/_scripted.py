"""A `random.Random` that follows a script of choices, and stops the roller where it runs out.

Every method comes down to `_pick`, a choice among finitely many options with known weights. The
methods keep the standard library's parameter names and errors, so a roller cannot tell the two
generators apart.
"""

import random
from collections.abc import Iterable, MutableSequence, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

from dicemath._base.errors import DiceError
from dicemath._base.limits import check
from dicemath._base.printing import brief
from dicemath._base.reading import is_float, read_number
from dicemath._distributions.weights import read_weights, value_of
from dicemath._kernels.quotients import subtract

if TYPE_CHECKING:
    from _typeshed import SupportsLenAndGetItem

T = TypeVar("T")

# For each draw in turn: the option to take, counted from 0, and how many options there should be.
Script = tuple[tuple[int, int], ...]
ANY_COUNT = 0  # in a script: accept any number of options, and take the option modulo that number

_DIGITS_PER_BIT = 0.3  # log10(2)


class Fork(BaseException):
    """The script ran out at a draw with `count` options, which are fair if `weights` is None.

    This is no `Exception`, so that a roller's own `except Exception` lets it by.
    """

    def __init__(self, count: int, weights: Sequence[int] | None) -> None:
        self.count = count
        self.weights = weights


def not_repeatable() -> DiceError:
    return DiceError(
        "The roller gave two results for the same draws. It must take all its randomness from "
        "the `rng` that it is given, and keep no state between calls."
    )


class Scripted(random.Random):
    """The generator that a roller under test is given.

    >>> rng = Scripted()
    >>> rng.play(((4, 6),))
    >>> rng.randint(1, 6)
    5
    """

    def __init__(self) -> None:
        self.play(())

    def play(self, script: Script, *, log: bool = False) -> None:
        """Start again with a new script. With `log`, describe each draw in `self.log`."""
        self._script = script
        self._forced_draws = 0
        self.used = 0  # how many items of the script have been taken
        self.log: list[str] | None = [] if log else None

    def _pick(self, count: int, weights: Sequence[int] | None = None) -> int:
        """The script's next choice among `count` options."""
        if count == 1:
            # Such a draw is no branch, so only this count stops a roller that loops on it.
            self._forced_draws += 1
            check("states", self._forced_draws, "draws with only one result")
            return 0
        if self.used == len(self._script):
            raise Fork(count, weights)
        option, expected_count = self._script[self.used]
        if expected_count not in (count, ANY_COUNT):
            raise not_repeatable()
        self.used += 1
        return option % count

    def _pick_from(self, options: range) -> int:
        if not options:
            raise ValueError(f"empty range for a draw: {options}")
        count = (options[-1] - options[0]) // options.step + 1  # `len` overflows on a huge range
        return options[self._pick(count)]

    def _pick_distinct(self, items: Sequence[T], count: int) -> list[T]:
        """The first `count` items of a Fisher-Yates shuffle.

        Only the places that were swapped are stored, since `items` may be a huge range.
        """
        source: dict[int, int] = {}  # where the item now at each place came from
        for place in range(count):
            other = place + self._pick(len(items) - place)
            displaced = source.get(place, place)
            source[place] = source.get(other, other)
            source[other] = displaced
        return [items[source[place]] for place in range(count)]

    def _logged(self, result: T, method: str, *arguments: object) -> T:
        if self.log is not None:
            self.log.append(f"{method}({', '.join(map(brief, arguments))}) -> {brief(result)}")
        return result

    def randint(self, a: int, b: int) -> int:
        return self._logged(self._pick_from(range(a, b + 1)), "randint", a, b)

    def randrange(self, start: int, stop: int | None = None, step: int = 1) -> int:
        if stop is None:
            arguments = [start]
        elif step == 1:
            arguments = [start, stop]
        else:
            arguments = [start, stop, step]
        return self._logged(self._pick_from(range(*arguments)), "randrange", *arguments)

    def getrandbits(self, k: int, /) -> int:
        check("digits", k * _DIGITS_PER_BIT)
        return self._logged(self._pick(1 << k), "getrandbits", k)

    def choice(self, seq: "SupportsLenAndGetItem[T]") -> T:
        if len(seq) == 0:
            raise IndexError("Cannot choose from an empty sequence")
        return self._logged(seq[self._pick(len(seq))], "choice", seq)

    def choices(
        self,
        population: "SupportsLenAndGetItem[T]",
        weights: Iterable[Any] | None = None,
        *,
        cum_weights: Iterable[Any] | None = None,
        k: int = 1,
    ) -> list[T]:
        if weights is not None and cum_weights is not None:
            raise TypeError("Cannot specify both weights and cumulative weights")
        given = cum_weights if weights is None else weights
        if given is None:
            return [self.choice(population) for _ in range(k)]
        given = list(given)
        if len(given) != len(population):
            raise ValueError("The number of weights does not match the population")
        if any(map(is_float, given)):
            raise DiceError("The roller gives choices float weights. Use integers or Fractions.")
        if cum_weights is not None:
            sums = [read_number(total) for total in [0, *given]]
            given = [value_of(subtract(after, before)) for before, after in pairwise(sums)]

        # An item of weight 0 is left out here, so that it opens no branch.
        weight_by_place, _ = read_weights(enumerate(given), normalize=True)
        places = list(weight_by_place)
        whole_weights = list(weight_by_place.values())
        drawn = [population[places[self._pick(len(places), whole_weights)]] for _ in range(k)]
        return self._logged(drawn, "choices", population)

    def sample(
        self, population: Iterable[T], k: int, *, counts: Iterable[int] | None = None
    ) -> list[T]:
        if not isinstance(population, Sequence):
            raise TypeError("Population must be a sequence. For dicts or sets, use sorted(d).")
        if counts is not None:
            copies = zip(population, counts, strict=True)
            population = [item for item, count in copies for _ in range(count)]
        if not 0 <= k <= len(population):
            raise ValueError("Sample larger than population or is negative")
        return self._logged(self._pick_distinct(population, k), "sample", population, k)

    def shuffle(self, x: MutableSequence[T], /) -> None:
        for place, item in enumerate(self._pick_distinct(x, len(x))):
            x[place] = item
        self._logged(list(x), "shuffle")

    def random(self) -> NoReturn:
        raise DiceError(
            "The roller draws a float (random, uniform, gauss or the like), which has too many "
            "values to follow. Use rng.randrange(10) < 3 or rng.choices with integer weights, "
            "or record its rolls for assert_samples_match."
        )

    def seed(self, *args: object, **kwargs: object) -> NoReturn:
        raise DiceError("The roller seeds or saves the `rng` it is given. Do that outside it.")

    getstate = setstate = seed
    gauss_next = None  # `gauss` reads this before it calls `random`, which then refuses

"""The faces of several dice, on one scale of integer codes that keeps their ranks."""

import heapq
import numbers
from collections.abc import Hashable, Iterable, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import Any

from dicemath._base import Terms, is_numeric
from dicemath._base.errors import DiceError
from dicemath._base.printing import brief
from dicemath._distributions import arithmetic, coded
from dicemath._distributions.base import coded_of
from dicemath._distributions.coded import Coded
from dicemath._distributions.codings import Labels, Tallies
from dicemath._distributions.exact import AnyExactDistribution, require_finite


class CodedDice:
    """The `laws` of some dice in one `coding`. Faces with no order rank as the dice list them."""

    def __init__(self, dice: Iterable[AnyExactDistribution]) -> None:
        rolls = list(map(coded_of, dice))
        self.laws, self.coding = coded.unify(arithmetic, rolls)
        self._in_dispute: Sequence[Hashable] = ()
        if isinstance(self.coding, Labels) and not self.coding.is_ordered and len(rolls) > 1:
            try:
                self.coding = Labels(_ranking(self.coding.outcomes, rolls))
            except CycleError as error:
                self._in_dispute = error.args[1]
            else:
                self.laws = [coded.recoded(arithmetic, roll, self.coding) for roll in rolls]

    def check_ranked(self, question: str) -> None:
        """Refuse a question about higher and lower, if the faces have no one ranking."""
        if isinstance(self.coding, Tallies):  # they do not remember how they were listed
            self.coding.check_order(question)
        if self._in_dispute:
            first, second, *_ = map(brief, self._in_dispute)
            raise DiceError(
                f"{question} needs to rank the faces, and these dice disagree about {first} and "
                f"{second}. List the faces of every die in the same order, lowest first."
            )


def _ranking(faces: Sequence[Any], rolls: Sequence[Coded]) -> list[Hashable]:
    """An order that agrees with every die's. Where they conflict, one that was given by hand wins.

    So "K" is below "A" beside a die that lists them so, although it is later in the alphabet.
    """
    given: list[list[Any]] = []
    natural = [sorted(face for face in faces if isinstance(face, numbers.Real))]
    for roll in rolls:
        is_given = isinstance(roll.coding, Labels) and not roll.coding.is_ordered
        (given if is_given else natural).append(roll.outcomes())
    try:
        return _merged(faces, [*given, *natural])
    except CycleError:
        return _merged(faces, given)


def _merged(faces: Sequence[Hashable], orders: Iterable[Sequence[Any]]) -> list[Hashable]:
    """A topological sort. Of the faces that could come next, it takes the first in `faces`."""
    sorter: TopologicalSorter[Hashable] = TopologicalSorter(dict.fromkeys(faces, ()))
    for order in orders:
        for lower, higher in pairwise(order):
            sorter.add(higher, lower)
    sorter.prepare()
    place_of = {face: place for place, face in enumerate(faces)}
    ready: list[int] = []
    merged = []
    while sorter.is_active():
        for face in sorter.get_ready():
            heapq.heappush(ready, place_of[face])
        merged.append(faces[heapq.heappop(ready)])
        sorter.done(merged[-1])
    return merged


class Faces(CodedDice):
    """The faces of some finite dice, for a `question`. `codes` has them from the highest down."""

    def __init__(self, dice: Iterable[AnyExactDistribution], question: str) -> None:
        what = f"With an unbounded die in the pool, {question}"
        distinct = {id(die): require_finite(die, what) for die in dice}
        super().__init__(distinct.values())
        self._weights = {key: law.weights() for key, law in zip(distinct, self.laws)}
        self.codes = sorted(self.codes_of(distinct.values()), reverse=True)

    def weights(self, die: AnyExactDistribution) -> tuple[Terms, int]:
        """The weight of each of a die's codes, and their total."""
        terms, total = self._weights[id(die)]
        return terms, total

    @property
    def are_numeric(self) -> bool:
        """Whether no die has a symbol in its weights."""
        return all(is_numeric(terms) for terms, _ in self._weights.values())

    def codes_of(self, dice: Iterable[AnyExactDistribution]) -> set[int]:
        return {code for die in dice for code in self.weights(die)[0]}

    def outcomes(self) -> list[Any]:
        return list(self.coding.decode_all(self.codes))

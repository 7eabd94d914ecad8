"""The faces of several dice, on one scale of integer codes that keeps their ranks."""

from collections.abc import Container, Iterable
from typing import Any

from dicemath._base import Terms, is_numeric
from dicemath._distributions import arithmetic, coded
from dicemath._distributions.base import coded_of
from dicemath._distributions.codings import Labels
from dicemath._distributions.exact import AnyExactDistribution, require_finite


class CodedDice:
    """The `laws` of some dice in one `coding`, whose order depends only on the faces."""

    def __init__(self, dice: Iterable[AnyExactDistribution]) -> None:
        rolls = list(map(coded_of, dice))
        self.laws, self.coding = coded.unify(arithmetic, rolls)
        if isinstance(self.coding, Labels):
            self.coding = self.coding.for_hands()
            self.laws = [coded.recoded(arithmetic, roll, self.coding) for roll in rolls]


class FaceCodes(CodedDice):
    """The faces of some finite dice, for a `question`. `codes` has them from the highest down."""

    def __init__(self, dice: Iterable[AnyExactDistribution], question: str) -> None:
        what = f"With an unbounded die in the pool, {question}"
        distinct = {id(die): require_finite(die, what) for die in dice}
        super().__init__(distinct.values())
        weights: list[tuple[Terms, int]] = [law.weights() for law in self.laws]
        self._weights = dict(zip(distinct, weights))
        self.codes = sorted(self.codes_of(distinct.values()), reverse=True)

    def weights(self, die: AnyExactDistribution) -> tuple[Terms, int]:
        """The weight of each of a die's codes, and their total."""
        return self._weights[id(die)]

    @property
    def are_numeric(self) -> bool:
        """Whether no die has a symbol in its weights."""
        return all(is_numeric(terms) for terms, _ in self._weights.values())

    def codes_of(self, dice: Iterable[AnyExactDistribution]) -> set[int]:
        return {code for die in dice for code in self.weights(die)[0]}

    def codes_among(self, outcomes: Container[Any]) -> set[int]:
        return {code for code, outcome in zip(self.codes, self.outcomes()) if outcome in outcomes}

    def outcomes(self) -> list[Any]:
        return list(self.coding.decode_all(self.codes))

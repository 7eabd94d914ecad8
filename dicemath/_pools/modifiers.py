"""Modifiers, such as a reroll or a keep, and what they do to one die or to a handful.

A modifier is an action and the dice that it selects: `kh3` keeps the highest three, and `ro1`
rerolls once each die that shows 1. `modified_dice` finds the total of dice under a list of them.
"""

import math
from collections.abc import Callable, Sequence
from enum import Enum, auto
from functools import cache
from itertools import takewhile
from typing import NamedTuple, TypeAlias

from dicemath._base import costs
from dicemath._base.errors import NeverEndsError
from dicemath._base.limits import charge
from dicemath._distributions.exact import Distribution, weights_of
from dicemath._distributions.explode import geometric_series
from dicemath._kernels import roll_graphs
from dicemath._kernels.rational_functions import UNIT, RationalFunction, mixture
from dicemath._kernels.roll_graphs import Counts, Graph

# The vocabulary


class Action(Enum):
    """What a modifier does to the dice that it selects."""

    REROLL = auto()  # throw the die again until it is no longer selected
    REROLL_ONCE = auto()
    COMPOUND = auto()  # throw again and add to the same die, for as long as the throw is selected
    EXPLODE = auto()  # add a new die for each, which may explode in its turn
    PENETRATE = auto()  # explode, with each added die counting one less
    EXPLODE_ONCE = auto()
    ADD_ONE_DIE = auto()  # however many are selected
    RAISE_TO = auto()  # a die below the selector's number counts as that number
    LOWER_TO = auto()
    KEEP = auto()
    DROP = auto()
    COUNT_SUCCESSES = auto()  # the total is the number of dice selected, and not their sum
    COUNT_FAILURES = auto()  # each takes one from that number


REROLLS = {Action.REROLL, Action.REROLL_ONCE}
ENDLESS_EXPLOSIONS = {Action.COMPOUND, Action.EXPLODE, Action.PENETRATE}
EXPLOSIONS = ENDLESS_EXPLOSIONS | {Action.EXPLODE_ONCE}
CLAMPS = {Action.RAISE_TO, Action.LOWER_TO}
KEEP_OR_DROP = {Action.KEEP, Action.DROP}
COUNTS = {Action.COUNT_SUCCESSES, Action.COUNT_FAILURES}


class Criterion(Enum):
    """How a selector uses its number: as a value to compare with, or as a number of dice."""

    EQUAL = auto()
    AT_LEAST = auto()
    AT_MOST = auto()
    HIGHEST = auto()
    LOWEST = auto()
    TOP_FACE = auto()  # has no number, and becomes EQUAL once the die is known


class Selector(NamedTuple):
    """A choice of dice, either by value (those of at least 5) or by rank (the highest 3)."""

    criterion: Criterion
    number: int = 0

    @property
    def by_rank(self) -> bool:
        return self.criterion in (Criterion.HIGHEST, Criterion.LOWEST)

    def matches(self, value: int) -> bool:
        """Whether a selector by value takes a die that shows `value`."""
        if value > self.number:
            return self.criterion is Criterion.AT_LEAST
        if value < self.number:
            return self.criterion is Criterion.AT_MOST
        return True


class Modifier(NamedTuple):
    """An action on the dice that any of the selectors takes.

    >>> reroll = Modifier.of(Action.REROLL, Criterion.AT_MOST, 2)
    >>> [face for face in range(1, 7) if reroll.matches(face)]
    [1, 2]
    """

    action: Action
    selectors: tuple[Selector, ...]

    @staticmethod
    def of(action: Action, criterion: Criterion, number: int = 0) -> "Modifier":
        """The modifier with just one selector."""
        return Modifier(action, (Selector(criterion, number),))

    @property
    def by_rank(self) -> bool:
        return any(selector.by_rank for selector in self.selectors)

    @property
    def is_per_die(self) -> bool:
        """Whether it neither compares dice with each other nor adds any."""
        adds_dice = self.action in EXPLOSIONS or self.action is Action.ADD_ONE_DIE
        return not (adds_dice or self.by_rank)

    @property
    def picks_one_end(self) -> bool:
        """Whether it keeps or drops the highest so many dice, or the lowest, and no others."""
        return self.action in KEEP_OR_DROP and self.by_rank and len(self.selectors) == 1

    @property
    def penalty(self) -> int:
        """What an explosion takes from each die that it adds."""
        return 1 if self.action is Action.PENETRATE else 0

    def matches(self, value: int) -> bool:
        return any(selector.matches(value) for selector in self.selectors)

    def spares(self, value: int) -> bool:
        return not self.matches(value)

    def clamp(self, value: int) -> int:
        bound = self.selectors[0].number
        return max(value, bound) if self.action is Action.RAISE_TO else min(value, bound)


class FreshDice(NamedTuple):
    """The dice that modifiers throw: one to replace a rerolled die, and one to add to the roll."""

    rerolled: Distribution
    added: Distribution


# One die

# Given the value that a die shows, the generating function of what it finally adds to the total.
Contribution: TypeAlias = Callable[[int], RationalFunction]

ADDS_NOTHING = UNIT  # the generating function 1


def adds_exactly(value: int) -> RationalFunction:
    """The generating function `x**value`."""
    return RationalFunction.polynomial({value: 1})


def score(modifiers: Sequence[Modifier], value: int) -> int | None:
    """What a die adds after clamps, counts and keeps by value, or None if it is dropped.

    >>> drop_ones = Modifier.of(Action.DROP, Criterion.EQUAL, 1)
    >>> count_high = Modifier.of(Action.COUNT_SUCCESSES, Criterion.AT_LEAST, 3)
    >>> [score([drop_ones, count_high], face) for face in (1, 2, 3, 4)]
    [None, 0, 1, 1]
    """
    is_counted = False
    successes = 0
    for modifier in modifiers:
        if modifier.action in CLAMPS:
            value = modifier.clamp(value)
        elif modifier.action in COUNTS:
            is_counted = True
            if modifier.matches(value):
                successes += 1 if modifier.action is Action.COUNT_SUCCESSES else -1
        elif modifier.action is Action.KEEP:
            if modifier.spares(value):
                return None
        elif modifier.matches(value):
            return None
    return successes if is_counted else value


def replacement(reroll: Modifier, die: Distribution) -> Distribution:
    """What a rerolled die finally shows. Rerolling until a face is spared conditions on that.

    >>> from dicemath import d
    >>> dict(replacement(Modifier.of(Action.REROLL, Criterion.EQUAL, 1), d(3)))
    {2: 1/2, 3: 1/2}
    """
    if reroll.action is Action.REROLL_ONCE:
        return die
    if reroll.by_rank or all(map(reroll.matches, die)):
        raise NeverEndsError("Every throw is rerolled, for ever. Spare a face, or use `ro`.")
    return die.given(reroll.spares)


def average(
    die: Distribution, contribution: Contribution, only: Callable[[int], bool] | None = None
) -> RationalFunction:
    """The sum of `P(face) * contribution(face)`, over all faces or over those that `only` takes.

    >>> from dicemath import d
    >>> from dicemath._distributions.exact import from_generating_function
    >>> dict(from_generating_function(average(d(4), lambda face: adds_exactly(face // 2))))
    {0: 1/4, 1: 1/2, 2: 1/4}
    """
    weights, total = weights_of(die)
    charge(costs.average_over_faces(len(weights)))
    faces = weights if only is None else filter(only, weights)
    return mixture(((weights[face], contribution(face)) for face in faces), total)


def contribution_under(
    modifiers: Sequence[Modifier],
    fresh: FreshDice,
    final: Contribution = adds_exactly,
    dropped: RationalFunction = ADDS_NOTHING,
) -> Contribution:
    """The contribution of a die that has yet to pass these per-die modifiers.

    A die that passes them all contributes `final` of its score, and any other `dropped`.

    Nothing is left to chance until the first reroll. A value that the reroll spares goes on to
    the later modifiers. A value that it selects is forgotten, so all of those contribute the same:
    the average, over the replacement die, of the contribution under the later modifiers.

    >>> from dicemath import d
    >>> from dicemath._distributions.exact import from_generating_function
    >>> reroll_ones = Modifier.of(Action.REROLL_ONCE, Criterion.EQUAL, 1)
    >>> contribution = contribution_under([reroll_ones], FreshDice(d(2), d(2)))
    >>> [dict(from_generating_function(contribution(face))) for face in (1, 2)]
    [{1: 1/2, 2: 1/2}, {2: 1}]
    """
    before = list(takewhile(lambda modifier: modifier.action not in REROLLS, modifiers))
    if len(before) == len(modifiers):
        reroll = None
        later = final
    else:
        reroll = modifiers[len(before)]
        later = contribution_under(modifiers[len(before) + 1 :], fresh, final, dropped)

    @cache
    def thrown_again() -> RationalFunction:
        assert reroll is not None
        return average(replacement(reroll, fresh.rerolled), later)

    def contribution(value: int) -> RationalFunction:
        charge(costs.score_one_value(len(before)))
        scored = score(before, value)
        if scored is None:
            return dropped
        if reroll is not None and reroll.matches(scored):
            return thrown_again()
        return later(scored)

    return contribution


def contribution_with_explosion(
    explosion: Modifier, fresh: FreshDice, each: Contribution
) -> Contribution:
    """The contribution of a first throw together with all the dice that it brings in.

    Every one of those dice contributes `each`. The added dice are any number of throws that
    explode and then one that stops, so their generating function is `stops / (1 - explodes)`.

    A d2 that shows 2 and explodes totals 3 half of the time, 5 a quarter of the time, and so on:

    >>> from dicemath import d
    >>> from dicemath._distributions.exact import from_generating_function
    >>> on_two = Modifier.of(Action.EXPLODE, Criterion.EQUAL, 2)
    >>> contribution = contribution_with_explosion(on_two, FreshDice(d(2), d(2)), adds_exactly)
    >>> [from_generating_function(contribution(2))[total] for total in (3, 4, 5)]
    [1/2, 0, 1/4]
    """

    def of_added_die(face: int) -> RationalFunction:
        return each(face - explosion.penalty)

    @cache
    def all_added_dice() -> RationalFunction:
        if explosion.action is Action.EXPLODE_ONCE:
            return average(fresh.added, of_added_die)
        stops = average(fresh.added, of_added_die, only=explosion.spares)
        explodes = average(fresh.added, of_added_die, only=explosion.matches)
        return stops * geometric_series(explodes, can_stop=bool(stops.numerator))

    def contribution(value: int) -> RationalFunction:
        if explosion.matches(value):
            return each(value) * all_added_dice()
        return each(value)

    return contribution


# A whole handful, as a graph of its rolls


def apply_to_graph(
    modifier: Modifier, graph: Graph, faces: Sequence[int], fresh: FreshDice
) -> Graph:
    """The handful after a modifier that is not a count, and not an endless explosion.

    `faces` has every value that a die can come to show, highest first.

    >>> from dicemath import d
    >>> two_d2 = roll_graphs.thrown([({1: 1, 2: 1}, 2)], [2, 1])
    >>> reroll_lowest = Modifier.of(Action.REROLL_ONCE, Criterion.LOWEST, 1)
    >>> after = apply_to_graph(reroll_lowest, two_d2, [2, 1], FreshDice(d(2), d(2)))
    >>> from dicemath._kernels.walks import sorted_rolls
    >>> sorted(sorted_rolls(after, [[2], [1]]).items())
    [((1, 1), 1), ((1, 2), 4), ((2, 2), 3)]
    """
    if modifier.action is Action.LOWER_TO:
        return _clamped(graph, faces, modifier)
    if modifier.action is Action.RAISE_TO:
        return roll_graphs.backward(_clamped(roll_graphs.backward(graph), faces[::-1], modifier))

    def staying_and_selected(face: int, counts: Counts) -> Counts:
        # Among equal dice every selector takes the same ones first, as Avrae's engine does. So
        # where two selectors take a face, the larger of their counts stands, and not the sum.
        count, *by_rank = counts
        is_named = any(s.matches(face) for s in modifier.selectors if not s.by_rank)
        selected = count if is_named else max(by_rank, default=0)
        if modifier.action in KEEP_OR_DROP:
            return (selected if modifier.action is Action.KEEP else count - selected,)
        return count - selected if modifier.action in REROLLS else count, selected

    for criterion in (Criterion.HIGHEST, Criterion.LOWEST):
        numbers = [s.number for s in modifier.selectors if s.criterion is criterion]
        if numbers:
            is_lowest = criterion is Criterion.LOWEST
            graph = roll_graphs.marking_first(graph, faces, max(numbers), lowest=is_lowest)
    graph = roll_graphs.minimised(roll_graphs.relabelled(graph, faces, staying_and_selected))
    return (
        graph
        if modifier.action in KEEP_OR_DROP
        else _with_fresh_dice(graph, faces, modifier, fresh)
    )


def _clamped(graph: Graph, faces: Sequence[int], clamp: Modifier) -> Graph:
    """The faces start beyond the bound, and their dice are carried along until they reach it."""

    def carry(carried: int, face: int, counts: Counts) -> list[tuple[int, Counts, int]]:
        if clamp.clamp(face) != face:
            return [(carried + counts[0], (0,), 1)]
        return [(0, (carried + counts[0],), 1)]

    return roll_graphs.transduced(graph, faces, carry, 0)


def _with_fresh_dice(
    graph: Graph, faces: Sequence[int], modifier: Modifier, fresh: FreshDice
) -> Graph:
    """The dice that stay, with those thrown for the dice selected. The graph counts both.

    How many to throw depends on the whole roll. So one pass goes up, and reports that number at the
    top face. A second comes down, and places so many fresh dice on its way.
    """
    most = max(roll_graphs.sizes_of(graph, 1))
    if modifier.action is Action.ADD_ONE_DIE:
        most = min(most, 1)
    if not most:
        return roll_graphs.relabelled(graph, faces, lambda _, counts: counts[:1])
    is_reroll = modifier.action in REROLLS
    die, total = weights_of(replacement(modifier, fresh.rerolled) if is_reroll else fresh.added)

    def report(to_throw: int, face: int, counts: Counts) -> list[tuple[int, Counts, int]]:
        staying, selected = counts
        to_throw = min(to_throw + selected, most)
        return [(to_throw, (staying, to_throw if face == faces[0] else 0), 1)]

    def place(left: int, face: int, counts: Counts) -> list[tuple[int, Counts, int]]:
        staying, reported = counts
        scale = total ** (most - reported) if face == faces[0] else 1  # as if all threw `most`
        left += reported
        shown = range(left + 1 if face in die else 1)
        weight = die.get(face, 0)
        return [(left - j, (staying + j,), scale * math.comb(left, j) * weight**j) for j in shown]

    reported = roll_graphs.transduced(roll_graphs.backward(graph), faces[::-1], report, 0)
    return roll_graphs.transduced(roll_graphs.backward(reported), faces, place, 0, lambda n: n == 0)

"""Dynamic programming over faces, in place of a list of rolls.

A sweep takes the faces from the highest down. At each face, some of the dice not yet placed show
it. If `left` like dice remain, and the face has weight `w`, then `j` of them show it in
`C(left, j) * w**j` ways. A question carries what it needs to know along those moves.

The cost is a polynomial in the number of dice, of degree twice the number of kinds of die.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from dicemath._base import Terms, costs
from dicemath._base.limits import charge
from dicemath._kernels.polynomials import collect

Dice = Sequence[tuple[Terms, int]]  # the weights of each kind of die, and how many there are
Unplaced = tuple[int, ...]  # how many dice of each kind are still to be placed
Move = tuple[Unplaced, int, int]  # what is then unplaced, how many show the face, and the ways
SortedRoll = tuple[int, ...]


def faces_of(dice: Dice) -> list[int]:
    """Every face, highest first."""
    return sorted({face for terms, _ in dice for face in terms}, reverse=True)


def counts_of(dice: Dice) -> Unplaced:
    """The state before any die is placed."""
    return tuple(count for _, count in dice)


def sweep(dice: Dice, payload_cost: float) -> Iterator[tuple[int, dict[Unplaced, list[Move]]]]:
    """Each face, with the moves from every state that the faces above it can leave.

    `payload_cost` is what the caller will spend on each move. For two d2:

    >>> for face, moves in sweep([({1: 1, 2: 1}, 2)], 0):
    ...     print(face, moves[(2,)])
    2 [((2,), 0, 1), ((1,), 1, 2), ((0,), 2, 1)]
    1 [((0,), 2, 1)]
    """
    faces = faces_of(dice)
    charge(costs.sweep(dice, faces, payload_cost))
    lowest_faces = [min(terms) for terms, _ in dice]
    states = [counts_of(dice)]
    for face in faces:
        kinds = [(terms.get(face, 0), face == low) for (terms, _), low in zip(dice, lowest_faces)]
        table = {state: _moves(state, kinds) for state in states}
        yield face, table
        states = list({target: None for moves in table.values() for target, _, _ in moves})


def _moves(state: Unplaced, kinds: list[tuple[int, bool]]) -> list[Move]:
    """`kinds` has each die's weight for this face, and whether it is that die's last face."""
    moves: list[Move] = [((), 0, 1)]
    for left, (weight, is_last) in zip(state, kinds):
        fewest = left if is_last else 0
        most = left if weight else 0
        options = [(j, math.comb(left, j) * weight**j) for j in range(fewest, most + 1)]
        moves = [
            ((*target, left - j), placed + j, ways * more_ways)
            for target, placed, ways in moves
            for j, more_ways in options
        ]
    return moves


# Matching sets.


def largest_set(dice: Dice) -> Terms:
    """Weights, in proportion, by the size of the largest set of equal faces.

    >>> largest_set([(dict.fromkeys(range(1, 7), 1), 3)])
    {1: 120, 2: 90, 3: 6}
    """
    weights = list(dice[0][0].values()) if len(dice) == 1 else []
    is_fair = weights and weights.count(weights[0]) == len(weights)
    at_most = _fair_sets_at_most(len(weights), dice[0][1]) if is_fair else _sets_at_most(dice)
    return collect(enumerate(now - before for now, before in zip(at_most, [0, *at_most])))


def _fair_sets_at_most(faces: int, count: int) -> list[int]:
    """For every m, the number of rolls of like fair dice that have no set larger than m.

    Call such a roll good. One more die spoils a good roll just when it matches a face that has
    come m times, and the other dice of that roll are a good roll on one face fewer. So with
    `good(f, n)` counting the good rolls of n dice on f faces,

        good(f, n + 1) = f * (good(f, n) - C(n, m) * good(f - 1, n - m)).
    """
    charge(costs.fair_sets(faces, count))
    at_most = [0]
    for m in range(1, count + 1):
        full_sets = [math.comb(n, m) for n in range(count)]
        good = [1] + [0] * count
        # Each face fewer uses up m dice, so the recurrence never looks further back than this.
        for f in range(max(faces - count // m, 1), faces + 1):
            on_fewer_faces = good
            good = [f**n for n in range(m + 1)]
            for n in range(m, count):
                good.append(f * (good[n] - full_sets[n] * on_fewer_faces[n - m]))
        at_most.append(good[count])
    return at_most


def _sets_at_most(dice: Dice) -> list[int]:
    """The same for any dice. A state has a weight for each m, and a set of j passes if j <= m."""
    count = sum(counts_of(dice))
    vectors = {counts_of(dice): [1] * (count + 1)}
    for _, table in sweep(dice, costs.vector_payload(dice, count // 2)):
        after: dict[Unplaced, list[int]] = {}
        for state, moves in table.items():
            source = vectors[state]
            for target, j, ways in moves:
                vector = after.get(target) or after.setdefault(target, [0] * (count + 1))
                vector[j:] = [old + ways * new for old, new in zip(vector[j:], source[j:])]
        vectors = after
    (final,) = vectors.values()
    return final


# Straights.


class _Runs(NamedTuple):
    current: int  # the length of the run that ends on the face just passed
    best: int


def longest_straight(dice: Dice) -> Terms:
    """Weights by the length of the longest run of consecutive faces.

    A state carries a vector, with a weight for each pair of the current run and the best so far.
    What becomes of a pair depends only on whether the face shows at all. So the vectors are first
    summed by that, and then each is rearranged once.

    >>> longest_straight([({1: 1, 2: 1, 3: 1}, 2)])
    {1: 5, 2: 4}
    """
    longest = min(sum(counts_of(dice)), len(faces_of(dice)))
    runs = [_Runs(0, 0)]  # what each place in a vector stands for
    vectors = {counts_of(dice): [1]}
    previous_face = None
    for face, table in sweep(dice, costs.vector_payload(dice, longest**2 / 4)):
        arrived: dict[tuple[Unplaced, bool], list[int]] = {}
        for state, moves in table.items():
            source = vectors[state]
            for target, j, ways in moves:
                vector = arrived.get((target, j > 0)) or [0] * len(runs)
                arrived[target, j > 0] = [old + ways * new for old, new in zip(vector, source)]

        is_adjacent = previous_face == face + 1
        previous_face = face
        lengths = [min(run.current + 1, longest) if is_adjacent else 1 for run in runs]
        if_absent = [_Runs(0, run.best) for run in runs]
        if_shown = [_Runs(length, max(length, run.best)) for length, run in zip(lengths, runs)]
        runs = list(dict.fromkeys(if_absent + if_shown))
        place_of = {run: place for place, run in enumerate(runs)}
        places = {False: [place_of[r] for r in if_absent], True: [place_of[r] for r in if_shown]}

        vectors = {}
        for (target, shown), vector in arrived.items():
            merged = vectors.setdefault(target, [0] * len(runs))
            for place, weight in zip(places[shown], vector):
                merged[place] += weight
    (final,) = vectors.values()
    return collect((run.best, weight) for run, weight in zip(runs, final))


# Every roll, for questions that have no better way.


def sorted_rolls(dice: Dice) -> dict[SortedRoll, int]:
    """Every sorted roll, with its weight.

    >>> sorted_rolls([({1: 1, 2: 1}, 2)])
    {(2, 2): 1, (1, 1): 1, (1, 2): 2}
    """
    count = sum(counts_of(dice))
    if not count:
        return {(): 1}
    charge(costs.sorted_rolls(dice))
    finished: dict[SortedRoll, int] = {}
    unfinished: dict[Unplaced, dict[SortedRoll, int]] = {counts_of(dice): {(): 1}}
    for face, table in sweep(dice, 0):
        after: dict[Unplaced, dict[SortedRoll, int]] = {}
        for state, rolls in unfinished.items():
            charge(costs.extended_rolls(len(rolls) * len(table[state]), count))
            for target, j, ways in table[state]:
                longer_rolls = after.setdefault(target, {}) if any(target) else finished
                shown = (face,) * j
                for roll, weight in rolls.items():
                    longer = shown + roll
                    longer_rolls[longer] = longer_rolls.get(longer, 0) + weight * ways
        unfinished = after
    return finished

"""Questions about a handful that have a walk of their own along its `roll_graphs` graph.

A fold could answer each of them, but these are several times faster.
"""

import math
from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Any

from dicemath._base import Terms, costs
from dicemath._base.limits import charge, expect
from dicemath._kernels import encodings, folds, roll_graphs
from dicemath._kernels.encodings import Encoded, Encoding
from dicemath._kernels.polynomials import SPARSE
from dicemath._kernels.roll_graphs import Counts, Graph, Layer, Node, SortedRoll

# Sums.


def path_totals(graph: Graph) -> Terms:
    """The weights of the sum of the counts along a path. They may be any integers, as points are.

    A node carries one packed polynomial, measured from the least total that reaches it.

    >>> two_d2 = roll_graphs.thrown([({1: 1, 2: 1}, 2)], [2, 1])
    >>> path_totals(roll_graphs.relabelled(two_d2, [2, 1], lambda face, n: (face * n[0],)))
    {2: 1, 3: 2, 4: 1}
    """
    if not graph:
        return {0: 1}
    last = {node: [(None, n, ways) for _, n, ways in moves] for node, moves in graph[-1].items()}
    graph = [*graph[:-1], last]  # with one end, however it was split
    reach = _reach(graph)
    low, high, weight, paths = reach[-1][None]
    is_dense = costs.is_worth_packing(high - low + 1, min(paths, costs.distinct_sums(graph)))
    if not (is_dense and all(map(_has_numeric_ways, graph))):
        return folds.fold(lambda total, _, points: total + points, 0, range(len(graph)), graph)
    costs.check_answer(min(high - low + 1, paths), weight.bit_length())
    encoding = encodings.packed(weight.bit_length())
    charge(costs.path_totals(graph, reach, encoding.width))
    sums = dict.fromkeys(graph[0], 1)
    for layer, before, after in zip(graph, reach, reach[1:]):
        arrived = dict.fromkeys(after, 0)
        for node, moves in layer.items():
            for target, (points,), ways in moves:
                shift = before[node][0] + points - after[target][0]
                arrived[target] += (sums[node] * ways) << shift * encoding.width
        sums = arrived
    return {low + total: weight for total, weight in encoding.decode(sums[None]).items()}


def total_points(graph: Graph, points: Sequence[int]) -> Terms:
    """The weights of the total, where each die in the `i`th layer scores `points[i]`.

    >>> total_points(roll_graphs.thrown([({1: 1, 2: 1}, 2)], [2, 1]), points=[1, 0])
    {0: 1, 1: 2, 2: 1}
    """
    return path_totals(roll_graphs.relabelled(graph, points, lambda each, n: (each * n[0],)))


def _has_numeric_ways(layer: Layer) -> bool:
    return all(type(ways) is int for moves in layer.values() for _, _, ways in moves)


def _reach(graph: Graph) -> list[dict[Node, tuple[int, int, int, int]]]:
    """At each node: the least and greatest totals that reach it, their weight, and the paths."""
    reach = [dict.fromkeys(graph[0], (0, 0, 1, 1))]
    for layer in graph:
        charge(costs.moves(layer))
        after: dict[Node, tuple[int, int, int, int]] = {}
        for node, moves in layer.items():
            low, high, weight, paths = reach[-1][node]
            for target, counts, ways in moves:
                least = low + counts[0]
                greatest = high + counts[0]
                other = after.get(target) or (least, greatest, 0, 0)
                after[target] = (
                    least if least < other[0] else other[0],
                    greatest if greatest > other[1] else other[1],
                    other[2] + weight * ways,
                    other[3] + paths,
                )
        reach.append(after)
    return reach


def positional_sum(
    graph: Graph, faces: Sequence[int], multipliers: Callable[[int], Sequence[int]]
) -> Terms:
    """The weights of a sum in which the `i`th highest die counts `multipliers(size)[i]` times.

    Dice that show one face take the next positions. So a move needs the number of dice above it,
    and where the size varies, the number below it too.

    >>> three_d2 = roll_graphs.thrown([({1: 1, 2: 1}, 3)], [2, 1])
    >>> positional_sum(three_d2, [2, 1], lambda size: [0, 1, 0])  # the median
    {1: 4, 2: 4}
    """
    sizes = roll_graphs.sizes_of(graph)
    before = {size: [0, *accumulate(multipliers(size))] for size in sizes}
    if len(sizes) > 1:

        def count_below(below: int, face: int, counts: Counts) -> list[tuple[int, Counts, int]]:
            return [(below + counts[0], (counts[0], below), 1)]

        upward = roll_graphs.transduced(roll_graphs.backward(graph), faces[::-1], count_below, 0)
        graph = roll_graphs.backward(upward)
    largest = max(sizes)

    def score(above: int, face: int, counts: Counts) -> list[tuple[int, Counts, int]]:
        running = before[above + sum(counts) if len(sizes) > 1 else largest]
        placed = above + counts[0]
        return [(placed, (face * (running[placed] - running[above]),), 1)]

    return path_totals(list(roll_graphs.expanded(graph, faces, score, 0)))


# Two handfuls, sorted and paired from the top.


def paired_results(a: Graph, b: Graph, faces: Sequence[int]) -> dict[tuple[int, int, int], int]:
    """The weight of each number of wins, ties and losses of `a`.

    A pair is won when a's die is placed at an earlier face than b's. So at each face, only the side
    that is behind can meet dice that were already there. It moves first and scores those pairs, and
    then the side that is ahead moves. That takes the two sides' moves in turn, and not in pairs.
    Wins and losses are the two digits of an exponent, and the other pairs are ties.

    >>> one_d2 = roll_graphs.thrown([({1: 1, 2: 1}, 1)], [2, 1])
    >>> paired_results(one_d2, one_d2, [2, 1])
    {(0, 1, 0): 2, (0, 0, 1): 1, (1, 0, 0): 1}
    """
    if not faces:
        return {(0, 0, 0): 1}
    expect(costs.pairing(a, b, packed_bits=0))  # the least that it can cost
    radix = min(max(roll_graphs.sizes_of(side)) for side in (a, b)) + 1
    total = math.prod(roll_graphs.total_weight(side) for side in (a, b))
    is_packed = all(map(_has_numeric_ways, a + b))
    encoding = encodings.packed(total.bit_length()) if is_packed else SPARSE
    a_layers = list(roll_graphs.numbered(a, faces))
    b_layers = list(roll_graphs.numbered(b, faces))
    charge(costs.pairing(a_layers, b_layers, radix * radix * encoding.width))

    scores = {(next(iter(a_layers[0])), next(iter(b_layers[0]))): encoding.one}
    for a_layer, b_layer in zip(a_layers, b_layers):
        a_ahead = {(i, j): score for (i, j), score in scores.items() if i[1] >= j[1]}
        b_ahead = {(j, i): score for (i, j), score in scores.items() if i[1] < j[1]}
        scores = _both_move(a_ahead, a_layer, b_layer, radix * encoding.width)
        for (j, i), score in _both_move(b_ahead, b_layer, a_layer, encoding.width).items():
            scores[i, j] = score + scores.get((i, j), 0)
    return _read_scores(scores, encoding, radix)


def _both_move(
    scores: dict[tuple[Node, Node], Encoded], ahead: Layer, behind: Layer, shift: int
) -> dict[tuple[Node, Node], Encoded]:
    """The keys are the nodes of the side ahead and the side behind. A pair won is one `shift`."""
    halfway: dict[tuple[Node, Node], Encoded] = {}
    for (leader, trailer), score in scores.items():
        lead = leader[1] - trailer[1]
        for target, (count,), ways in behind[trailer]:
            moved = (score * ways) << min(count, lead) * shift
            halfway[leader, target] = moved + halfway.get((leader, target), 0)
    after: dict[tuple[Node, Node], Encoded] = {}
    for (leader, trailer), score in halfway.items():
        for target, _, ways in ahead[leader]:
            after[target, trailer] = score * ways + after.get((target, trailer), 0)
    return after


def _read_scores(
    scores: dict[tuple[Node, Node], Encoded], encoding: Encoding, radix: int
) -> dict[tuple[int, int, int], int]:
    results: dict[tuple[int, int, int], int] = {}
    for ((_, a_size), (_, b_size)), score in scores.items():
        for exponent, weight in encoding.decode(score).items():
            wins, losses = divmod(exponent, radix)
            result = wins, min(a_size, b_size) - wins - losses, losses
            results[result] = results.get(result, 0) + weight
    return results


# Every roll, for a function that needs to see each one whole.


def count_paths(graph: Graph) -> int:
    """At least as many as there are different rolls."""
    return sum(paths for _, _, _, paths in _reach(graph)[-1].values()) if graph else 1


def sorted_rolls(graph: Graph, tokens: Sequence[Sequence[Any]]) -> dict[SortedRoll, int]:
    """The weight of every roll. `tokens[layer][hand]` is what to list for one die of that hand.

    >>> sorted_rolls(roll_graphs.thrown([({1: 1, 2: 1}, 2)], [2, 1]), [[2], [1]])
    {(2, 2): 1, (1, 1): 1, (1, 2): 2}
    """
    finished: dict[SortedRoll, int] = {}
    unfinished: dict[Node, dict[SortedRoll, int]] = {}
    for done, (layer, names, complete) in enumerate(zip(graph, tokens, _complete_nodes(graph))):
        after: dict[Node, dict[SortedRoll, int]] = {}
        for node, rolls in (unfinished if done else {next(iter(layer)): {(): 1}}).items():
            for target, counts, ways in layer[node]:
                shown = tuple(name for name, count in zip(names, counts) for _ in range(count))
                # A roll with no dice to come need not be carried through the other faces.
                into = finished if target in complete else after.setdefault(target, {})
                ways *= complete.get(target, 1)
                charge(costs.extended_rolls(rolls, shown))
                for roll, weight in rolls.items():
                    longer = shown + roll
                    into[longer] = into.get(longer, 0) + weight * ways
        unfinished = after
    return finished if graph else {(): 1}


def _complete_nodes(graph: Graph) -> list[dict[Node, int]]:
    """After each layer, the nodes from which no more dice can come, and their weight to the end."""
    last = [move for layer in graph[-1:] for moves in layer.values() for move in moves]
    complete: list[dict[Node, int]] = [{target: 1 for target, _, _ in last}]
    for layer in reversed(graph[1:]):
        later = complete[-1]
        complete.append(
            {
                node: sum(ways * later[target] for target, _, ways in moves)
                for node, moves in layer.items()
                if all(target in later and not any(counts) for target, counts, _ in moves)
            }
        )
    return complete[::-1]

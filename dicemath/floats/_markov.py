"""The linear algebra of `_kernels/markov.py` in floats, on scipy's sparse arrays and solver."""

from itertools import chain
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from dicemath._base.errors import DiceError, LimitError
from dicemath._chains.states import TransitionGraph
from dicemath._kernels.graphs import Component
from dicemath.floats._table import Floats

SparseArray: TypeAlias = Any  # scipy has no types of its own

_CONSERVED = 1e-7  # how much chance a solve may lose or gain before it is refused
_TRICKLE = 1e-12  # a chance of leaving, too small to change which state is visited most


def transition_matrix(graph: TransitionGraph) -> SparseArray:
    """Row i holds the chances of the moves from state i, and is empty at an end."""
    from scipy.sparse import csr_array

    row_starts = np.cumsum([0, *map(len, graph.rows)])
    columns = np.fromiter(chain.from_iterable(graph.rows), np.int64)
    chances = np.fromiter(chain.from_iterable(row.values() for row in graph.rows), float)
    return csr_array((chances, columns, row_starts), shape=(len(graph.rows), len(graph.rows)))


def start_vector(graph: TransitionGraph) -> Floats:
    start = np.zeros(len(graph.rows))
    start[list(graph.start)] = list(graph.start.values())
    return start


def members(components: list[Component]) -> list[int]:
    return sorted(chain.from_iterable(components))


def row_sums(matrix: SparseArray) -> Floats:
    return np.asarray(matrix.sum(axis=1)).ravel()


def _diagonal(values: Floats) -> SparseArray:
    from scipy.sparse import dia_array

    return dia_array((values[None, :], [0]), shape=(len(values), len(values)))


def _all_but_trapped() -> DiceError:
    return DiceError(
        "Play is all but trapped somewhere, which floats cannot resolve. Use dicemath.Chain."
    )


class FundamentalMatrix:
    """`(1 - Q)**-1` on some transient states, held as an LU factorisation.

    With a `leak`, each state also loses that much chance, so a closed class will do as well.
    """

    def __init__(self, matrix: SparseArray, inside: list[int], leak: float = 0.0) -> None:
        self._factors = None
        if not inside:
            return
        moves = (matrix - _diagonal(matrix.diagonal())).tocsr()[inside]
        # The chance of leaving is summed, since 1 minus the chance of staying would cancel.
        self._factors = _factorised((_diagonal(row_sums(moves) + leak) - moves[:, inside]).T)
        if not leak:
            # Play leaves these states for certain. If rounding has eaten a pivot, it seems not to.
            is_outside = np.ones(matrix.shape[0])
            is_outside[inside] = 0
            if not abs(self.chance_of(moves @ is_outside) - 1).max() < _CONSERVED:
                raise _all_but_trapped()

    def visits(self, inflow: Floats) -> Floats:
        """The mean visits to each state, which solve `v (1 - Q) = inflow`."""
        return self._solve(inflow, "N")

    def chance_of(self, exits: Floats) -> Floats:
        """Each state's chance of leaving by these exits, which solves `(1 - Q) v = exits`."""
        return self._solve(exits, "T")

    def _solve(self, vector: Floats, transposition: str) -> Floats:
        if self._factors is None:
            return vector
        return np.asarray(np.maximum(self._factors.solve(vector, transposition), 0.0))


def _factorised(system: SparseArray) -> Any:
    from scipy.sparse import csc_array
    from scipy.sparse.linalg import splu

    columns = system.tocsc()
    indices = columns.indices.astype(np.intc), columns.indptr.astype(np.intc)  # as SuperLU needs
    try:
        return splu(csc_array((columns.data, *indices), shape=columns.shape), diag_pivot_thresh=0.0)
    except MemoryError:
        raise LimitError("These states are too tangled to solve in memory. Use fewer.") from None
    except RuntimeError:
        raise _all_but_trapped() from None


class Flow(NamedTuple):
    visits: Floats  # the mean visits to each transient state, in order
    entering: Floats  # for every state, the chance that play first enters a recurrent class there


def flow(graph: TransitionGraph, matrix: SparseArray) -> Flow:
    transient = members(graph.transient)
    entering = start_vector(graph)
    visits = FundamentalMatrix(matrix, transient).visits(entering[transient])
    if transient:
        entering += matrix[transient].T @ visits
    entering[transient] = 0
    return Flow(visits, entering / entering.sum())


def stationary(matrix: SparseArray, states: list[int]) -> Floats:
    """The stationary distribution of a recurrent class: the visits between two returns home."""
    if len(states) == 1:
        return np.ones(1)
    # Home must be a likely state, or the visits to the others overflow.
    rough_shares = FundamentalMatrix(matrix, states, _TRICKLE).visits(np.ones(len(states)))
    home = int(np.argmax(rough_shares))
    others = states[:home] + states[home + 1 :]
    leaving = matrix[[states[home]]][:, others].toarray().ravel()
    visits = FundamentalMatrix(matrix, others).visits(leaving)
    return np.asarray(np.insert(visits, home, 1.0) / (visits.sum() + 1))

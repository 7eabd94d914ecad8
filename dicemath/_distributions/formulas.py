"""Probabilities as formulas in a count, from the generating function of their sequence."""

from collections.abc import Hashable, Mapping
from typing import Any

from dicemath._base import Terms, algebra, costs, root_sums
from dicemath._base.exact import Exact
from dicemath._base.formulas import Symbol
from dicemath._base.limits import charge
from dicemath._base.reading import Number, read_integer
from dicemath._base.values import Pickled, assemble, assuming, pickled
from dicemath._distributions import weights
from dicemath._distributions.conditions import substituted
from dicemath._distributions.exact_laws import ExactLaw, cancelled
from dicemath._distributions.table import Table, table_of
from dicemath._kernels import quotients, series
from dicemath._kernels.closed_forms import closed_form
from dicemath._kernels.polynomials import ONE
from dicemath._kernels.rational_functions import UNIT, RationalFunction

_SUMS = RationalFunction(ONE, {0: 1, 1: -1}, ONE)


def probability(law: ExactLaw, n: Any, kind: str) -> Exact:
    """That of `exactly` n, `at_least` n or `at_most` n. Dividing by `1 - x` sums a series."""
    shift = root_sums.constant_term(n)  # taken out first, so that no early term is needlessly named
    function = law.generating_function().shifted(-shift).between(0, None)
    if kind == "at_least":
        function = (UNIT.times(function.mass()) - function.shifted(1)) * _SUMS
    elif kind == "at_most":
        below = quotients.subtract((1, 1), function.mass())
        function = (function + UNIT.times(below) if below[0] else function) * _SUMS
    return coefficient(function.numerator, function.denominator, n - shift)


def coefficient(numerator: Terms, denominator: Terms, n: Any) -> Exact:
    """The coefficient of `x**n` in a power series."""
    given = (*numerator.values(), *denominator.values())
    root_sums.check_count(n, (algebra.exact(w, 1) for w in given if type(w) is not int))
    if not numerator:
        return algebra.ZERO
    numerator, denominator = cancelled(numerator, denominator)
    first, parts = closed_form(numerator, denominator)
    charge(costs.expression(first + sum(len(terms) for _, each in parts for terms, _ in each)))
    early = list(map(weights.value_of, series.coefficients(numerator, denominator, first)))
    formula = root_sums.added(root_sums.sum_over_roots(*part, n) for part in parts)
    return root_sums.with_early_terms(early, formula, n)


class FormulaTable(Table[Any]):
    """A table of probabilities that are formulas in a count, and that sum to 1."""

    def subs(self, values: Mapping[Symbol, Number]) -> Table[Any]:
        conditions = substituted(self._conditions, values)
        rule = weights.replacements_of(values)
        symbols = set().union(*map(root_sums.counts_in, self.values()))
        counts = {symbol: rule.pop(symbol) for symbol in symbols.intersection(rule)}
        for symbol, count in counts.items():
            if not root_sums.is_count(count):
                charge(costs.formulas_at(len(self), read_integer(count, f"{symbol}", 0)))
        results = {key: root_sums.substituted(each, counts, rule) for key, each in self.items()}
        if any(map(root_sums.counts_in, results.values())):
            return assuming(formula_table(results), conditions)
        return assuming(
            Table({key: each for key, each in results.items() if each != 0}), conditions
        )

    @staticmethod
    def _of_sums(groups: dict[Hashable, list[Exact]]) -> Table[Any]:
        return formula_table({key: root_sums.added(values) for key, values in groups.items()})

    @staticmethod
    def _is_same_value(value: Exact, other: object) -> bool:
        return value == other

    def _check_total(self, question: str) -> None:
        pass

    def _is_rational(self, results: list[Any]) -> bool:
        return False

    def __reduce__(self) -> Pickled:
        return pickled("FormulaTable/1", dict(self))


def formula_table(values: dict[Any, Exact]) -> FormulaTable:
    return assemble(FormulaTable, _values=dict(table_of(values)))

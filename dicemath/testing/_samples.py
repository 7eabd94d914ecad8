"""Testing recorded rolls, with a false-alarm rate that is a true bound.

There are three tests, and none rests on a large-sample approximation:

- Chernoff's bound catches one count that is far from its mean.
- A Dirichlet mixture catches many counts that are each a little off.
- For an unbounded roll, a union bound catches one sample that is too far out.

Each gives a p-value, a bound on the chance that honest samples look so odd. The least of them,
times the number of tests, is a p-value for them all (Bonferroni's correction). These chances can
be far too small for a float, so they are kept as logarithms.
"""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import NamedTuple

from dicemath._base.errors import DiceError, has_symbols
from dicemath._base.printing import brief
from dicemath._base.reading import Number, read_integer, read_rate
from dicemath._distributions.exact import (
    Distribution,
    ExactDistribution,
    exact_law,
    generating_function,
)
from dicemath._notation.evaluate import Roll, read_roll

_RUNS_PER_TAIL_SAMPLE = 100  # a tail is merged from where about one run in so many reaches it
_CONCENTRATION_STEP = 4  # the ratio between the concentrations of one mixture and the next
_LEAST_PSEUDOCOUNT = 1e-300  # for a chance that underflows, since lgamma has a pole at 0


class _Finding(NamedTuple):
    """The result of one test. Findings sort with the most damning first."""

    log_p_value: float
    reason: str


class _Event(NamedTuple):
    """A set of outcomes, how often the samples fell in it, and its weight in the roll."""

    name: str
    observed: int
    weight: int


def assert_samples_match(
    samples: Iterable[int], roll: Roll, *, false_alarm: Number | float = 1e-9
) -> None:
    """Fail if independent `samples` are too unlike `roll`, or hold an impossible outcome.

    Samples that do come from `roll` fail with chance at most `false_alarm`.

    >>> assert_samples_match([1, 2, 3, 4, 5, 6] * 100, "d6")
    >>> assert_samples_match([1, 2, 3, 4, 5, 6, 6, 6] * 100, "d6")
    Traceback (most recent call last):
    AssertionError: The 800 samples do not match the roll: ...6 came 300 times, where 133.3 were ...
    """
    __tracebackhide__ = True  # pytest then shows the failure at the caller's line
    expected = read_roll(roll)
    if not exact_law(expected).is_numeric:
        raise has_symbols("Testing samples")
    numerator, denominator = read_rate(false_alarm, "false_alarm")
    if not 0 < numerator < denominator:
        raise DiceError("false_alarm must lie strictly between 0 and 1. Give one such as 1e-9.")
    counts = _count_outcomes(samples, expected)

    findings = _run_tests(counts, expected)
    worst = min(findings)
    log_p_value = worst.log_p_value + math.log(len(findings))
    if log_p_value <= _log_ratio(numerator, denominator):
        raise AssertionError(
            f"The {counts.total():,} samples do not match the roll: {worst.reason}. The chance "
            f"of so odd a sample is under 1e{math.ceil(log_p_value / math.log(10))}."
        )


def _count_outcomes(samples: Iterable[int], expected: ExactDistribution) -> Counter[int]:
    """How often each outcome came. An impossible one fails at once."""
    __tracebackhide__ = True
    if isinstance(samples, str | Mapping) or not isinstance(samples, Iterable):
        raise TypeError(f"samples is the rolls themselves, not {brief(samples)}. Give a list.")
    counts: Counter[int] = Counter()
    for index, sample in enumerate(samples):
        outcome = read_integer(sample, "A sample")
        if outcome not in counts and not expected[outcome]:
            raise AssertionError(
                f"Sample {index} is {brief(outcome)}, which is impossible for this roll."
            )
        counts[outcome] += 1
    if not counts:
        raise DiceError("There are no samples, so nothing could fail. Give at least one.")
    return counts


def _run_tests(counts: Counter[int], expected: ExactDistribution) -> list[_Finding]:
    findings = []
    if not isinstance(expected, Distribution):
        findings.append(_outlier_test(counts, expected))
        counts, expected = _merge_tails(counts, expected)
    weights = generating_function(expected).numerator
    oddest_count = _chernoff_test(counts, weights)
    # The mixture singles out no count, so it borrows the oddest one as an illustration.
    all_counts = _Finding(
        _dirichlet_mixture_test(counts, weights), f"many counts are off; {oddest_count.reason}"
    )
    return [*findings, oddest_count, all_counts]


def _outlier_test(counts: Counter[int], expected: ExactDistribution) -> _Finding:
    """Judge the highest and the lowest sample.

    Some one of n samples reaches a tail with at most n times the chance of that tail. There are
    two tails to try, which doubles the bound.
    """
    highest = max(counts)
    lowest = min(counts)
    log_tail, outlier = min(
        (_log_ratio(*exact_law(expected).upper_tail(highest)), highest),
        (_log_ratio(*exact_law(expected).lower_tail(lowest)), lowest),
    )
    return _Finding(log_tail + math.log(2 * counts.total()), f"{outlier} is too far out")


def _merge_tails(
    counts: Counter[int], expected: ExactDistribution
) -> tuple[Counter[int], ExactDistribution]:
    """Clamp the samples and the roll alike, which leaves finitely many outcomes.

    The other tests hold only for outcomes fixed before the samples are seen, so the cuts depend on
    the roll and on the number of samples, and never on their values.
    """
    tail = Fraction(1, _RUNS_PER_TAIL_SAMPLE * counts.total())
    low = expected.quantile(tail)
    high = expected.quantile(1 - tail)
    merged: Counter[int] = Counter()
    for outcome, count in counts.items():
        merged[min(max(outcome, low), high)] += count
    return merged, expected.clamp(low, high)


def _chernoff_test(counts: Counter[int], weights: Mapping[int, int]) -> _Finding:
    """Judge the oddest count of a single outcome, or of "k or less".

    If an event has chance p, then its share of n samples strays as far as q, on that side, with
    chance at most exp(-n KL(q, p)). That is Chernoff's bound, with the Kullback-Leibler divergence

        KL(q, p) = q log(q / p) + (1 - q) log((1 - q) / (1 - p)).

    Any of the events may stray to either side, so a union bound multiplies by twice their number.
    """
    size = counts.total()
    total = sum(weights.values())

    def log_bound(event: _Event) -> float:
        inside = (event.observed, event.weight)
        outside = (size - event.observed, total - event.weight)
        return -sum(
            observed * _log_ratio(observed * total, size * weight)
            for observed, weight in (inside, outside)
            if observed  # 0 log 0 is 0
        )

    events = _events(counts, weights)
    oddest = min(events, key=log_bound)
    mean = size * oddest.weight / total
    return _Finding(
        log_bound(oddest) + math.log(2 * len(events)),
        f"{oddest.name} came {oddest.observed:,} times, where {mean:,.4g} were expected",
    )


def _events(counts: Counter[int], weights: Mapping[int, int]) -> list[_Event]:
    """Each outcome, and each "k or less" but the last, which is sure. The outcomes are in order."""
    events = [_Event(str(outcome), counts[outcome], weight) for outcome, weight in weights.items()]
    count_so_far = 0
    weight_so_far = 0
    for outcome in list(weights)[:-1]:
        count_so_far += counts[outcome]
        weight_so_far += weights[outcome]
        events.append(_Event(f"{outcome} or less", count_so_far, weight_so_far))
    return events


def _dirichlet_mixture_test(counts: Counter[int], weights: Mapping[int, int]) -> float:
    """The logarithm of a p-value for all the counts at once.

    Set the roll, with chances p[k], against a rival: a loaded die whose chances are drawn from the
    Dirichlet distribution with pseudocounts a[k] = s p[k]. That is centred on the roll, and the
    concentration s says how closely. For n samples with counts c[k], the rival's likelihood is

        Gamma(s) / Gamma(s + n) * product of Gamma(a[k] + c[k]) / Gamma(a[k]),

    and the roll's is the product of p[k]**c[k]. For honest samples the ratio of the two has mean at
    most 1, so by Markov's inequality it reaches R with chance at most 1 / R.

    The size of a fault is not known, so several concentrations are tried, under a union bound.
    """
    size = counts.total()
    total = sum(weights.values())
    log_chances = {outcome: _log_ratio(weights[outcome], total) for outcome in counts}

    def log_likelihood_ratio(concentration: float) -> float:
        terms = []
        for outcome, count in counts.items():  # an outcome that never came is a factor of 1
            log_chance = log_chances[outcome]
            pseudocount = max(concentration * math.exp(log_chance), _LEAST_PSEUDOCOUNT)
            rival = math.lgamma(pseudocount + count) - math.lgamma(pseudocount)
            terms.append(rival - count * log_chance)
        return math.lgamma(concentration) - math.lgamma(concentration + size) + math.fsum(terms)

    # From half a pseudocount for each outcome, as in Jeffreys's prior, up to the number of samples.
    loosest = len(weights) / 2
    steps = max(int(math.log(size / loosest, _CONCENTRATION_STEP)), 0)
    concentrations = [loosest * _CONCENTRATION_STEP**step for step in range(steps + 1)]
    return math.log(len(concentrations)) - max(map(log_likelihood_ratio, concentrations))


def _log_ratio(numerator: int, denominator: int) -> float:
    """The logarithm of a positive quotient, whose parts may both be negative or of any length."""
    return math.log(abs(numerator)) - math.log(abs(denominator))

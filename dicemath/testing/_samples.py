"""Testing recorded rolls, with a false-alarm rate that is a true bound.

Three tests share the rate, and none rests on a large-sample approximation:

- each outcome and each cut "k or less", by Chernoff's bound `exp(-n KL)` and a union bound;
- all outcomes at once, by the likelihood of a Dirichlet mixture against the roll's. That ratio
  has mean at most 1, so Markov's inequality bounds it;
- for an unbounded roll, the highest and lowest samples, by `n` times the chance of going so far.
"""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from typing import Any

from dicemath._base.errors import DiceError
from dicemath._base.printing import brief
from dicemath._base.reading import read_integer, read_rate
from dicemath._distributions.arithmetic import AnyDistribution
from dicemath._distributions.finite import Distribution
from dicemath._distributions.refusals import has_symbols
from dicemath._notation.evaluate import Roll, read_roll

Finding = tuple[float, str]  # the logarithm of a bound on the chance of so odd a sample, and why


def assert_samples_match(samples: Iterable[int], roll: Roll, *, false_alarm: Any = 1e-9) -> None:
    """Fail if independent `samples` are too unlike `roll`, or hold an impossible outcome.

    Samples that do come from `roll` fail with chance at most `false_alarm`.

    >>> assert_samples_match([1, 2, 3, 4, 5, 6] * 100, "d6")
    """
    __tracebackhide__ = True
    expected = read_roll(roll)
    if not expected._is_numeric():
        raise has_symbols("Testing samples")
    top, bottom = read_rate(false_alarm, "false_alarm")
    if not 0 < top < bottom:
        raise DiceError("false_alarm must lie strictly between 0 and 1. Give one such as 1e-9.")
    if isinstance(samples, str | Mapping) or not isinstance(samples, Iterable):
        raise TypeError(f"samples is the rolls themselves, not {brief(samples)}. Give a list.")
    counts: Counter[int] = Counter()
    for index, sample in enumerate(samples):
        if (k := read_integer(sample, "A sample")) not in counts and not expected[k]:
            raise AssertionError(
                f"Sample {index} is {brief(k)}, which is impossible for this roll."
            )
        counts[k] += 1
    if not counts:
        raise DiceError("There are no samples, so nothing could fail. Give at least one.")
    findings = list(_findings(counts, expected))
    if (log_chance := min(findings)[0] + math.log(len(findings))) <= _log(top, bottom):
        raise AssertionError(
            f"The {counts.total():,} samples do not match the roll: {min(findings)[1]}. The chance "
            f"of so odd a sample is under 1e{math.ceil(log_chance / math.log(10))}."
        )


def _log(top: int, bottom: int) -> float:
    return math.log(abs(top)) - math.log(abs(bottom))


def _findings(counts: Counter[int], expected: AnyDistribution) -> Iterator[Finding]:
    n, low, high = counts.total(), min(counts), max(counts)
    if not isinstance(expected, Distribution):
        ends = [(_log(*expected._from(high)), high), (_log(*expected._below(low + 1)), low)]
        yield min(ends)[0] + math.log(2 * n), f"{min(ends)[1]} is too far out"
        # The cells must not depend on the samples' values, so the tails are merged by the roll.
        rare = Fraction(1, 100 * n)
        low, high = expected.quantile(rare), expected.quantile(1 - rare)
        expected, merged = expected.clamp(low, high), Counter[int]()
        for k, count in counts.items():
            merged[min(max(k, low), high)] += count
        counts = merged
    terms = expected._ratio().top
    total = sum(terms.values())
    events = [(str(k), counts[k], weight) for k, weight in terms.items()]
    seen = weight = 0
    for k in list(terms)[:-1]:
        seen, weight = seen + counts[k], weight + terms[k]
        events.append((f"{k} or less", seen, weight))

    def chernoff(count: int, weight: int) -> float:
        sides = (count, weight), (n - count, total - weight)
        return -sum(c * _log(c * total, n * w) for c, w in sides if c)

    name, count, weight = min(events, key=lambda event: chernoff(*event[1:]))
    story = f"{name} came {count:,} times, where {n * weight / total:,.4g} were expected"
    yield chernoff(count, weight) + math.log(2 * len(events)), story

    # The mixtures are centred on the roll, and range from very loose to as tight as the sample.
    strengths = [
        len(terms) / 2 * 4**i for i in range(max(int(math.log(2 * n / len(terms), 4)), 0) + 1)
    ]
    logs = {k: _log(terms[k], total) for k in counts}

    def evidence(strength: float) -> float:
        priors = {k: max(strength * math.exp(log), 1e-300) for k, log in logs.items()}
        cells = (
            math.lgamma(a + counts[k]) - math.lgamma(a) - counts[k] * logs[k]
            for k, a in priors.items()
        )
        return math.lgamma(strength) - math.lgamma(strength + n) + math.fsum(cells)

    yield math.log(len(strengths)) - max(map(evidence, strengths)), f"many counts are off; {story}"

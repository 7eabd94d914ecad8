"""Small jobs in a loop, as property tests and step functions do them. Nothing is read out."""

import timeit

import dyce
import icepool

from dicemath import Distribution, d, parse
from tests.benchmarks.answers import ice, ours, theirs
from tests.benchmarks.harness import row, table

LOADED = {face: face for face in range(1, 7)}
THREE = 3 @ d(6), 3 @ ice(6), 3 @ dyce.H(6)
KEEP_THREE = lambda: ice(6).highest(4, 3), lambda: (4 @ dyce.P(6)).at(slice(1, None))


def half(k):
    return k // 2


CASES = {
    "`3 @ d(6)`": (1, lambda: 3 @ d(6), lambda: 3 @ ice(6), lambda: 3 @ dyce.H(6)),
    "4d6, keep 3": (1, lambda: d(6).pool(4).highest(3), *KEEP_THREE),
    '`parse("4d6kh3")`': (1, lambda: parse("4d6kh3"), *KEEP_THREE),
    "`Distribution({...})` with six weights": (
        0.6,
        lambda: Distribution(LOADED),
        lambda: icepool.Die(LOADED),
        lambda: dyce.H(LOADED),
    ),
    "`map` on 3d6": (
        0.6,
        lambda: THREE[0].map(half),
        lambda: THREE[1].map(half),
        lambda: THREE[2].apply(half),
    ),
}


def report():
    missed = 0
    table("work", "dicemath", "against", "its time", "ratio", "target")
    for name, (target, work, *rivals) in CASES.items():
        assert all(ours(work()) == theirs(rival()) for rival in rivals)
        rounds = [[timeit.timeit(job, number=200) for job in (work, *rivals)] for _ in range(20)]
        mine, *others = (min(times) / 200 * 1e6 for times in zip(*rounds))
        quickest, rival = min(zip(others, ("icepool", "dyce")))
        is_missed = quickest / mine < target
        missed += is_missed
        ratio = f"{quickest / mine:.2f}×"
        row(
            name,
            f"{mine:.3g} µs",
            rival,
            f"{quickest:.3g} µs",
            ratio,
            f"{target}×" + " MISSED" * is_missed,
        )
    return missed

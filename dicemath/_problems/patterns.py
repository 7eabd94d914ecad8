"""How many throws until a run or a pattern of faces, and which pattern comes first."""

from collections import Counter
from collections.abc import Iterable, Sequence

from dicemath._base import algebra
from dicemath._base.errors import DiceError, NeverEndsError
from dicemath._base.limits import check, metered, room, spend
from dicemath._base.printing import brief
from dicemath._base.reading import Number, read_integer, read_list
from dicemath._chains.chain import Chain
from dicemath._distributions import weights
from dicemath._distributions.arithmetic import AnyDistribution, Result, build
from dicemath._distributions.table import Table
from dicemath._kernels import polynomials as poly
from dicemath._kernels.ratios import Ratio
from dicemath._notation.evaluate import Roll, read_roll
from dicemath._problems.repeats import coin

Pattern = tuple[int, ...]


def _read_pattern(pattern: Iterable[int]) -> Pattern:
    faces = tuple(read_integer(face, "A face") for face in read_list(pattern, "A pattern"))
    if not faces:
        raise DiceError("A pattern is empty. Give its faces in order, as (6, 6).")
    return faces


def _wait(die: AnyDistribution, pattern: Pattern) -> Result:
    """`P / (P + (1 - x) c)`: `P` is the pattern's chance times `x**length`, and `c` has the like
    term for what must follow each overlap of the pattern with itself (Guibas and Odlyzko)."""
    chances = {face: algebra.quotient(die[face]) for face in set(pattern)}
    if missing := [face for face, (top, _) in chances.items() if not top]:
        raise NeverEndsError(
            f"The roll never shows {brief(missing[0])}. Wait for what it can show."
        )
    bits = sum(chances[face][1].bit_length() for face in pattern)
    spend(room(len(pattern), bits) + 5 * len(pattern) ** 2)
    overlaps, top, bottom = {}, 1, 1
    for shift, face in enumerate(reversed(pattern)):
        if pattern[shift:] == pattern[: len(pattern) - shift]:
            overlaps[shift] = top, bottom
        top, bottom = top * chances[face][0], bottom * chances[face][1]
    c = {shift: weight * (bottom // scale) for shift, (weight, scale) in overlaps.items()}
    whole = {len(pattern): top}
    return build(Ratio(whole, poly.add(whole, poly.multiply(c, {0: 1, 1: -1})), poly.ONE))


@metered()
def wait_for_run(p: Number, length: int = 1) -> Result:
    """The number of throws until `length` successes in a row, each with chance `p`.

    >>> wait = wait_for_run("1/6", 3)
    >>> wait.mean(), wait.variance()
    (258, 65370)
    """
    check("outcomes", length := read_integer(length, "length", 1))
    if 1 not in (success := coin(p)):
        raise NeverEndsError("With p = 0 there is never a success. Give a chance above 0.")
    return _wait(success, (1,) * length)


@metered()
def wait_for_pattern(roll: Roll, pattern: Iterable[int]) -> Result:
    """The number of throws until these faces come one after another, in order.

    >>> wait_for_pattern("d6", (6, 6)).mean(), wait_for_pattern("d6", (6, 5)).mean()
    (42, 36)
    """
    return _wait(read_roll(roll), _read_pattern(pattern))


@metered()
def first_pattern(roll: Roll, patterns: Iterable[Iterable[int]]) -> Table:
    """For each pattern, the chance that it comes before all the others.

    >>> first_pattern("d2", [(1, 2, 2), (2, 2, 2)])
    (1, 2, 2)  7/8  0.87500
    (2, 2, 2)  1/8  0.12500
    """
    die, goals = read_roll(roll), [_read_pattern(p) for p in read_list(patterns, "patterns")]
    if not goals:
        raise DiceError("There are no patterns. Give some, as [(1, 2), (2, 2)].")
    chances = {face: die[face] for goal in goals for face in goal}
    spend(10 * len(chances) * sum(map(len, goals)) * (max(map(len, goals)) + 30) ** 2)
    starts = {goal[:n] for goal in goals for n in range(len(goal) + 1)}
    counts, other = Counter(goals), 1 - sum(chances.values())

    def step(seen: Pattern) -> Sequence[tuple[Pattern, Number]] | None:
        if any(seen[n:] in counts for n in range(len(seen))):
            return None
        ahead = [(*seen, face) for face in chances]
        longest = [next(s[n:] for n in range(len(s) + 1) if s[n:] in starts) for s in ahead]
        return [((), other), *zip(longest, chances.values())]

    firsts = dict.fromkeys(goals, algebra.ZERO)
    if not (endings := Chain((), step).endings()):
        raise NeverEndsError("The roll can show none of these patterns. Use faces that it has.")
    for seen, chance in endings.items():
        winner, *tied = (goal for goal in goals if seen[-len(goal) :] == goal)
        if tied:
            raise DiceError(
                f"{brief(winner)} and {brief(tied[0])} can be completed by the same throw, "
                "so neither is first. Leave one out."
            )
        firsts[winner] = weights.value_of(algebra.quotient(firsts[winner] + chance))
    return Table._of(firsts)

"""How each roller reads a string, as tables for the one parser."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from dicemath._pools.modifiers import ENDLESS_EXPLOSIONS, REROLLS, Action, Criterion, Selector


class Argument(Enum):
    """What is written after the name of a modifier."""

    HOW_MANY_HIGHEST = auto()  # the 3 of `kh3`
    HOW_MANY_LOWEST = auto()
    NUMBER = auto()  # the 2 of `min2`
    CONDITION = auto()  # a face, or a comparison such as `<=2`
    CONDITION_OR_RANK = auto()  # a condition, or Avrae's `h3` or `l3`


class Syntax(NamedTuple):
    """How one modifier is read. Without a default, its argument must be written."""

    action: Action
    argument: Argument
    default: Selector | None = None


@dataclass(frozen=True)
class Dialect:
    """The rules of one roller.

    Attributes:
        modifiers: The syntax for each pattern. The first pattern that matches is used.
        refused: Patterns that are tried before those, each with the message that refuses it.
            In a message, `{dice}` quotes the dice and `{rest}` the condition.
        strict: Whether `>` in a modifier leaves out its number. None refuses to guess.
        as_written: Whether modifiers apply in the order written. Otherwise rerolls come first,
            and also apply to the dice that an explosion adds.
        merged: The actions for which two modifiers in a row are one, with both selectors.
        products: The pattern of the operators that bind as tightly as `*`.
        compares: Whether totals can be compared, as in `d20+5>=15`.
        percent: The faces of `d%`.
    """

    name: str
    modifiers: dict[str, Syntax]
    refused: dict[str, str]
    strict: bool | None
    as_written: bool
    merged: frozenset[Action] = frozenset()
    products: str = r"\*|/(?!/)|x"
    functions: frozenset[str] = frozenset({"floor", "ceil", "round", "abs", "min", "max"})
    compares: bool = False
    percent: tuple[int, ...] = tuple(range(1, 101))


_ONES = Selector(Criterion.EQUAL, 1)
_TOP_FACE = Selector(Criterion.TOP_FACE)
_THE_HIGHEST = Selector(Criterion.HIGHEST, 1)
_THE_LOWEST = Selector(Criterion.LOWEST, 1)

_ATTACHED = "(?<! )"  # `2d6 d8` is a slip, not a drop
_KEEPS_AND_DROPS = {
    "kh": Syntax(Action.KEEP, Argument.HOW_MANY_HIGHEST, _THE_HIGHEST),
    "kl": Syntax(Action.KEEP, Argument.HOW_MANY_LOWEST, _THE_LOWEST),
    "dh": Syntax(Action.DROP, Argument.HOW_MANY_HIGHEST, _THE_HIGHEST),
    "dl": Syntax(Action.DROP, Argument.HOW_MANY_LOWEST, _THE_LOWEST),
}
_EXPLOSIONS = {
    "!!": Syntax(Action.COMPOUND, Argument.CONDITION, _TOP_FACE),
    "!p": Syntax(Action.PENETRATE, Argument.CONDITION, _TOP_FACE),
    # With its space, `d6 != 3` is a comparison.
    "(?:(?<! )!|!(?!=))": Syntax(Action.EXPLODE, Argument.CONDITION, _TOP_FACE),
}
_CLAMPS = {
    "min": Syntax(Action.RAISE_TO, Argument.NUMBER),
    "max": Syntax(Action.LOWER_TO, Argument.NUMBER),
}
_REROLLS_AND_EXPLOSIONS = frozenset(REROLLS | ENDLESS_EXPLOSIONS)


def _lacking(roller: str, **forms: str) -> dict[str, str]:
    """Refusals for forms that the roller has and dicemath does not, by pattern."""
    return {
        pattern: f"dicemath lacks {roller}'s {form}. Build it with Pool or map instead."
        for pattern, form in forms.items()
    }


PLAIN = Dialect(
    name="plain",
    modifiers={
        **_KEEPS_AND_DROPS,
        **_EXPLOSIONS,
        **_CLAMPS,
        "k": Syntax(Action.KEEP, Argument.HOW_MANY_HIGHEST),
        _ATTACHED + "d": Syntax(Action.DROP, Argument.HOW_MANY_LOWEST),
        "ro": Syntax(Action.REROLL_ONCE, Argument.CONDITION),
        "rr": Syntax(Action.REROLL, Argument.CONDITION),
        "cs": Syntax(Action.COUNT_SUCCESSES, Argument.CONDITION),
    },
    refused={
        "r(?![a-z])": "A bare `r` has two readings. Write `{dice}ro{rest}` to reroll once, "
        "or `{dice}rr{rest}` to reroll until it stops.",
        _ATTACHED + "!!?=": "`!=` straight after dice has two readings. Write `{dice}!{rest}` to "
        "explode on {rest}, or `({dice})!={rest}` for not equal.",
    },
    strict=None,
    as_written=False,
    merged=_REROLLS_AND_EXPLOSIONS,
    products=r"\*|//|/|x",
    functions=frozenset({"floor", "ceil", "abs", "min", "max"}),
    compares=True,
)

ROLL20 = Dialect(
    name="roll20",
    modifiers={
        **_KEEPS_AND_DROPS,
        **_EXPLOSIONS,
        "k": Syntax(Action.KEEP, Argument.HOW_MANY_HIGHEST, _THE_HIGHEST),
        _ATTACHED + "d": Syntax(Action.DROP, Argument.HOW_MANY_LOWEST),
        "ro": Syntax(Action.REROLL_ONCE, Argument.CONDITION, _ONES),
        "r": Syntax(Action.REROLL, Argument.CONDITION, _ONES),
        "(?=[<>=])": Syntax(Action.COUNT_SUCCESSES, Argument.CONDITION),
        "f": Syntax(Action.COUNT_FAILURES, Argument.CONDITION),
    },
    refused={
        **_lacking("Roll20", m="dice matching, `m` and `mt`"),
        "c[sf]": "Roll20's `cs` and `cf` only highlight dice. Leave them out; `>4` counts.",
        "s": "Roll20's sorting, `s`, `sa` and `sd`, does not change the total. Leave it out.",
    },
    strict=False,
    as_written=False,
    merged=_REROLLS_AND_EXPLOSIONS,
)

FOUNDRY = Dialect(
    name="foundry",
    modifiers={
        **_KEEPS_AND_DROPS,
        **_CLAMPS,
        "k": Syntax(Action.KEEP, Argument.HOW_MANY_HIGHEST, _THE_HIGHEST),
        _ATTACHED + "d": Syntax(Action.DROP, Argument.HOW_MANY_LOWEST, _THE_LOWEST),
        "xo": Syntax(Action.EXPLODE_ONCE, Argument.CONDITION, _TOP_FACE),
        _ATTACHED + "x": Syntax(Action.EXPLODE, Argument.CONDITION, _TOP_FACE),
        "rr": Syntax(Action.REROLL, Argument.CONDITION, _ONES),
        "r": Syntax(Action.REROLL_ONCE, Argument.CONDITION, _ONES),
        "cs": Syntax(Action.COUNT_SUCCESSES, Argument.CONDITION),
    },
    refused={
        **_lacking(
            "Foundry",
            cf="`cf`, which counts failures",
            df="`df`, which deducts failures",
            sf="`sf`, which subtracts failures",
            ms="`ms`, the margin of success",
            even="`even`",
            odd="`odd`",
        ),
        r"(?:xo?|rr?)\d+[<>=]": "dicemath lacks Foundry's cap on rerolls and explosions, as in "
        "`x2>4`. Use explode(..., limit=) or reroll(..., times=) instead.",
        "[<>=]": "Foundry does not count dice with a bare comparison. Write `cs>4`.",
    },
    strict=True,
    as_written=True,
)

AVRAE = Dialect(
    name="avrae",
    modifiers={
        "k": Syntax(Action.KEEP, Argument.CONDITION_OR_RANK),
        "p": Syntax(Action.DROP, Argument.CONDITION_OR_RANK),
        "rr": Syntax(Action.REROLL, Argument.CONDITION_OR_RANK),
        "ro": Syntax(Action.REROLL_ONCE, Argument.CONDITION_OR_RANK),
        "ra": Syntax(Action.ADD_ONE_DIE, Argument.CONDITION_OR_RANK),
        "e": Syntax(Action.EXPLODE, Argument.CONDITION_OR_RANK),
        "mi": Syntax(Action.RAISE_TO, Argument.NUMBER),
        "ma": Syntax(Action.LOWER_TO, Argument.NUMBER),
    },
    refused={"adv|dis": "dicemath lacks Avrae's `adv` and `dis`. Write `2d20kh1` or `2d20kl1`."},
    strict=True,
    as_written=True,
    merged=_REROLLS_AND_EXPLOSIONS | {Action.KEEP, Action.DROP, Action.ADD_ONE_DIE},
    products=r"\*|//|/|%|x",
    functions=frozenset(),
    compares=True,
    percent=tuple(range(0, 100, 10)),
)

DIALECTS = {None: PLAIN, "roll20": ROLL20, "foundry": FOUNDRY, "avrae": AVRAE}

"""Reading the modifiers after dice or a group, and putting them in the order that they apply."""

from typing import NamedTuple

from dicemath._base.printing import brief
from dicemath._notation.dialects import AVRAE, PLAIN, ROLL20, Argument, Dialect, Syntax
from dicemath._notation.scanner import Scanner
from dicemath._pools.modifiers import (
    COUNTS,
    EXPLOSIONS,
    KEEP_OR_DROP,
    REROLLS,
    Action,
    Criterion,
    Modifier,
    Selector,
)

# Roll20 applies modifiers in this order, however they are written.
_ROLL20_ORDER = (
    REROLLS,
    EXPLOSIONS,
    KEEP_OR_DROP,
    {Action.COUNT_SUCCESSES},
    {Action.COUNT_FAILURES},
)

# Orders on which rollers differ, refused when no dialect is named: earlier, later, and the message.
_TWO_READINGS = [
    (
        KEEP_OR_DROP,
        EXPLOSIONS,
        "A keep before an explode has two readings. Write it like `2d6!kh1` to explode first, "
        'or `2d6kh1x` with dialect="foundry" to keep first.',
    ),
    (
        KEEP_OR_DROP,
        REROLLS,
        "A keep before a reroll has two readings. Write it like `4d6ro1kh3` to reroll first, "
        'or `4d6kh3r1` with dialect="foundry" to keep first.',
    ),
    (
        EXPLOSIONS,
        REROLLS,
        "An explode before a reroll has two readings. Write it like `d6ro1!` to reroll each throw, "
        'or `d6xr1` with dialect="foundry" to reroll once all have exploded.',
    ),
    (
        KEEP_OR_DROP,
        KEEP_OR_DROP,
        'Two keeps in a row have two readings. With dialect="foundry", `kh3kl1` keeps the lowest '
        'of the best three; with dialect="avrae" it keeps both sets. Or use Pool.ranks.',
    ),
]


class _Written(NamedTuple):
    """A modifier, and its place in the text for an error to point at."""

    modifier: Modifier
    place: int


def read_modifiers(
    scanner: Scanner, dialect: Dialect, start: int, *, on_dice: bool
) -> tuple[Modifier, ...]:
    """The modifiers at the cursor, for the dice or the group whose text begins at `start`.

    >>> modifiers = read_modifiers(Scanner("kh3r1r2"), ROLL20, 0, on_dice=True)
    >>> [(modifier.action.name, len(modifier.selectors)) for modifier in modifiers]
    [('REROLL', 2), ('KEEP', 1)]
    """
    written = _read_as_written(scanner, dialect, start, on_dice=on_dice)
    if dialect is ROLL20:
        written.sort(key=_roll20_stage)
    modifiers: list[Modifier] = []
    for modifier, place in written:
        action = modifier.action
        if modifiers and modifiers[-1].action is action and action in dialect.merged:
            modifiers[-1] = Modifier(action, modifiers[-1].selectors + modifier.selectors)
            continue
        conflict = _conflict({earlier.action for earlier in modifiers}, action, dialect)
        if conflict:
            raise scanner.error(conflict, place)
        modifiers.append(modifier)
    return tuple(modifiers)


def _read_as_written(
    scanner: Scanner, dialect: Dialect, start: int, *, on_dice: bool
) -> list[_Written]:
    written: list[_Written] = []
    while True:
        place = scanner.next_place()
        syntax = _read_name(scanner, dialect, start)
        if syntax is None:
            return written
        if not on_dice and syntax.action not in KEEP_OR_DROP | COUNTS:
            raise scanner.error(
                "A group can only keep, drop or count. Put this on its dice.", place
            )
        selector = _read_selector(scanner, dialect, syntax)
        written.append(_Written(Modifier(syntax.action, (selector,)), place))


def _read_name(scanner: Scanner, dialect: Dialect, start: int) -> Syntax | None:
    """Move past the name of a modifier and return its syntax, or None if there is none here."""
    for pattern, problem in dialect.refused.items():
        if scanner.peek(pattern):
            rest = scanner.quote_ahead(r"[r!]+=? *((?:[<>]=?)? *\d+)", default="1")
            raise scanner.error(problem.format(dice=scanner.quote_since(start), rest=rest))
    for pattern, syntax in dialect.modifiers.items():
        if scanner.take(pattern) is not None:  # Roll20's count has an empty name
            return syntax
    return None


def _read_selector(scanner: Scanner, dialect: Dialect, syntax: Syntax) -> Selector:
    if syntax.argument is Argument.NUMBER:
        return Selector(Criterion.EQUAL, scanner.integer("a number", signed=dialect is not AVRAE))
    if syntax.argument is Argument.HOW_MANY_HIGHEST:
        return _read_rank(scanner, Criterion.HIGHEST, syntax.default)
    if syntax.argument is Argument.HOW_MANY_LOWEST:
        return _read_rank(scanner, Criterion.LOWEST, syntax.default)
    if syntax.argument is Argument.CONDITION_OR_RANK:
        if scanner.take("h"):
            return _read_rank(scanner, Criterion.HIGHEST)
        if scanner.take("l"):
            return _read_rank(scanner, Criterion.LOWEST)
    return _read_condition(scanner, dialect, syntax.default)


def _read_rank(scanner: Scanner, end: Criterion, default: Selector | None = None) -> Selector:
    if default and not scanner.peek(r"\d"):
        return default
    return Selector(end, scanner.integer("how many dice"))


def _read_condition(scanner: Scanner, dialect: Dialect, default: Selector | None) -> Selector:
    if default and not scanner.peek(r"[<>=\d]", attached=True):
        if scanner.peek("[<>=]"):
            raise scanner.error(
                "A comparison after a space has two readings. Close the gap to make it the "
                "modifier's condition, or put the dice in brackets to compare their total."
            )
        return default
    place = scanner.next_place()
    symbol = scanner.take("[<>]=?|==?")
    number = scanner.integer("a face, or a condition such as <=2", signed=symbol is not None)
    if symbol in (None, "=", "=="):
        return Selector(Criterion.EQUAL, number)
    criterion = Criterion.AT_LEAST if symbol in (">", ">=") else Criterion.AT_MOST
    if symbol in ("<=", ">="):
        return Selector(criterion, number)
    beyond = number + 1 if symbol == ">" else number - 1
    if dialect.strict is None:
        raise scanner.error(
            f"`{symbol}` in a modifier has two readings: rollers differ on whether it is strict. "
            f"Write `{symbol}={brief(number)}` to include {brief(number)}, "
            f"or `{symbol}={brief(beyond)}` to leave it out.",
            place,
        )
    return Selector(criterion, beyond if dialect.strict else number)


def _roll20_stage(written: _Written) -> int:
    action = written.modifier.action
    return next(stage for stage, actions in enumerate(_ROLL20_ORDER) if action in actions)


def _conflict(before: set[Action], action: Action, dialect: Dialect) -> str | None:
    """Why `action` cannot follow the actions `before` it, or None if it can."""
    if action is Action.COUNT_FAILURES:
        if before & COUNTS == {Action.COUNT_SUCCESSES}:
            return None
        return "`f` needs one count before it: `3d6>4f1`."
    if before & COUNTS:
        return "Nothing can follow a count of dice. Put the count last."
    if action in EXPLOSIONS and before & EXPLOSIONS:
        return "dicemath lacks a second explosion of the same dice. Give one, with a condition."
    if action in REROLLS and before & REROLLS and not dialect.as_written:
        return 'Rollers differ on two kinds of reroll together. Use one, or dialect="foundry".'
    if dialect is PLAIN:
        for earlier, later, problem in _TWO_READINGS:
            if before & earlier and action in later:
                return problem
    return None

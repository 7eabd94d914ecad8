"""The syntax tree, and one recursive-descent parser that reads every dialect into it.

comparison = sum {("<" | "<=" | "=" | "!=" | ">=" | ">") sum}
sum        = product {("+" | "-") product}
product    = signed {("*" | "/" | "//" | "%") signed}
signed     = {"+" | "-"} (dice | operand [dice] | "{" list "}" modifiers)
operand    = number | "(" comparison ")" | function "(" list ")"
dice       = "d" (integer | "%" | "F" | "(" comparison ")" | "{" integers "}") modifiers
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import TypeAlias

from dicemath._base.limits import check
from dicemath._base.printing import from_text
from dicemath._notation.dialects import AVRAE, PLAIN, ROLL20, Dialect
from dicemath._notation.modifiers import read_modifiers
from dicemath._notation.scanner import Scanner
from dicemath._pools.modifiers import COUNTS, ENDLESS_EXPLOSIONS, Action, Modifier


@dataclass(frozen=True)
class Dice:
    """Like dice, as in `4d6kh3`."""

    count: "Node"
    faces: "Faces"
    modifiers: tuple[Modifier, ...]


@dataclass(frozen=True)
class GroupedRolls:
    """Rolls whose totals the modifiers treat as dice, as in `{2d6,d12}kh1`."""

    items: tuple["Node", ...]
    modifiers: tuple[Modifier, ...]


@dataclass(frozen=True)
class Call:
    """A function of rolls, as in `max(d6,3)`."""

    name: str
    arguments: tuple["Node", ...]


@dataclass(frozen=True)
class Negation:
    operand: "Node"


@dataclass(frozen=True)
class Operations:
    """Operators of one precedence, applied from left to right, so that a long sum is not deep."""

    first: "Node"
    rest: tuple[tuple[str, "Node"], ...]  # each operator, with the operand on its right


Node: TypeAlias = Fraction | Dice | GroupedRolls | Call | Negation | Operations
Faces: TypeAlias = Node | tuple[int, ...]  # a number of sides, or the faces themselves

_ROUNDINGS = ("floor", "ceil", "round")
_COMPARISON = "[<>]=?|==?|!="
_ONE = Fraction(1)


class Parser:
    """Reads one string. Afterwards, `explodes` and `divides_by_dice` say what it met.

    >>> Parser("2d6+3", PLAIN).parse()
    Operations(first=Dice(count=Fraction(2, 1), faces=Fraction(6, 1), modifiers=()),
               rest=(('+', Fraction(3, 1)),))
    """

    def __init__(self, text: str, dialect: Dialect) -> None:
        self._scanner = Scanner(text)
        self._dialect = dialect
        self._depth = 0
        # A fraction may stand only where it will be rounded, and Avrae rounds every result.
        self._allows_fractions = dialect is AVRAE
        self.explodes = False
        self.divides_by_dice = False

    def parse(self) -> Node:
        scanner = self._scanner
        if scanner.peek("$"):
            raise scanner.error('The dice string is empty. Write one such as "2d6+3".')
        tree = self._comparison()
        if scanner.peek(r"\*\*|%|//"):
            raise scanner.error("dicemath lacks this operator in this dialect. Use floor(a/b).")
        if not scanner.peek("$"):
            raise scanner.error(
                "This text is left over. Join it with an operator, put a note after `#`, "
                "or name the roller with dialect=."
            )
        return tree

    # Arithmetic

    def _comparison(self) -> Node:
        scanner = self._scanner
        check("nesting", self._depth)
        self._depth += 1
        first = self._sum()
        rest: list[tuple[str, Node]] = []
        while scanner.peek(_COMPARISON):
            if not self._dialect.compares:
                raise scanner.error("This roller does not compare totals. Use at_least on the sum.")
            if rest and self._dialect is PLAIN:
                raise scanner.error("Comparisons do not chain. Put the first in brackets.")
            operator = scanner.require(_COMPARISON, "a comparison")
            rest.append((operator, self._sum()))
        self._depth -= 1
        return Operations(first, tuple(rest)) if rest else first

    def _sum(self) -> Node:
        return self._operations("[-+]", self._product)

    def _product(self) -> Node:
        return self._operations(rf"(?!\*\*)(?:{self._dialect.products})", self._signed)

    def _operations(self, operators: str, read_operand: Callable[[], Node]) -> Node:
        scanner = self._scanner
        start = scanner.next_place()
        first = read_operand()
        rest = []
        while scanner.peek(operators):
            place = scanner.next_place()
            operator = scanner.require(operators, "an operator")
            operand = read_operand()
            if operator == "/":
                self._refuse_unrounded_division(start, place)
                if not isinstance(operand, Fraction):
                    self.divides_by_dice = True
            rest.append(("*" if operator == "x" else operator, operand))
        return Operations(first, tuple(rest)) if rest else first

    def _signed(self) -> Node:
        scanner = self._scanner
        negative = False
        while sign := scanner.take("[-+]"):
            if sign == "-":
                negative = not negative
        start = scanner.next_place()
        if self._dialect is not AVRAE and scanner.take(r"\{"):
            node = self._group(start)
        else:
            node = _ONE if scanner.peek("d") else self._operand()
            if scanner.take("d"):
                node = self._dice(node, start)
        return Negation(node) if negative else node

    def _operand(self) -> Node:
        scanner = self._scanner
        if scanner.peek(r"\.?\d"):
            return self._number()
        if scanner.take(r"\("):
            return self._avrae_brackets() if self._dialect is AVRAE else self._bracketed()
        return self._call()

    def _number(self) -> Fraction:
        scanner = self._scanner
        place = scanner.next_place()
        whole, point, decimals = scanner.require(r"\d+\.?\d*|\.\d+", "a number").partition(".")
        if point and (not self._allows_fractions or scanner.peek("d")):
            problem = "This is not a whole number. Use one, or round: `floor(1.5*d6)`."
            raise scanner.error(problem, place)
        return Fraction(from_text(whole + decimals), 10 ** len(decimals))

    def _call(self) -> Call:
        scanner = self._scanner
        place = scanner.next_place()
        name = scanner.require(r"[a-z]+(?= *\()", "dice, a number or a bracket")
        if name not in self._dialect.functions:
            known = ", ".join(sorted(self._dialect.functions)) or "none"
            raise scanner.error(f"There is no function `{name}`. This dialect has: {known}.", place)
        scanner.take(r"\(")
        allowed_outside = self._allows_fractions
        self._allows_fractions = allowed_outside or name in _ROUNDINGS
        arguments = self._list(r"\)", "`)`")
        self._allows_fractions = allowed_outside
        if len(arguments) > 1 and name not in ("min", "max"):
            raise scanner.error(f"`{name}` takes one argument.", place)
        return Call(name, arguments)

    def _bracketed(self) -> Node:
        node = self._comparison()
        self._scanner.require(r"\)", "`)` to close the bracket")
        return node

    def _list(self, closing: str, shown_as: str) -> tuple[Node, ...]:
        items = [self._comparison()]
        while self._scanner.take(","):
            items.append(self._comparison())
        self._scanner.require(closing, f"a comma or {shown_as}")
        return tuple(items)

    # Dice and groups. In each method, `start` is where their text begins.

    def _dice(self, count: Node, start: int) -> Dice:
        faces = self._faces()
        if self._dialect is PLAIN:
            self._refuse_slips(count, faces, start)
        modifiers = self._modifiers(start, on_dice=True)
        self._refuse_comparison(modifiers, start, one_die=count == 1)
        return Dice(count, faces, modifiers)

    def _faces(self) -> Faces:
        scanner = self._scanner
        if scanner.take("%"):
            return self._dialect.percent
        if scanner.take("f"):
            return (-1, 0, 1)
        if scanner.take(r"\("):
            return self._bracketed()
        if scanner.take(r"\{"):
            faces = [scanner.integer("a face", signed=True)]
            while scanner.take(","):
                faces.append(scanner.integer("a face", signed=True))
            scanner.require(r"\}", "a comma or `}`")
            return tuple(faces)
        return Fraction(scanner.integer("the die's size, as in `2d6`,"))

    def _group(self, start: int) -> Node:
        """Braces make a group, but Roll20 passes the modifiers of a single item on to its dice."""
        items = self._list(r"\}", "`}`")
        place = self._scanner.next_place()
        modifiers = self._modifiers(start, on_dice=False)
        if self._dialect is ROLL20 and len(items) == 1 and modifiers:
            (item,) = items
            if not isinstance(item, Dice) or any(own.action in COUNTS for own in item.modifiers):
                raise self._scanner.error(
                    "dicemath lacks Roll20's modifier on a group of one sum, which applies to "
                    "each die inside. Use Pool, or commas to treat totals.",
                    place,
                )
            return replace(item, modifiers=item.modifiers + modifiers)
        self._refuse_comparison(modifiers, start, one_die=len(items) == 1)
        return GroupedRolls(items, modifiers)

    def _avrae_brackets(self) -> Node:
        """Round brackets make a group if they hold a comma, and otherwise pass modifiers inside."""
        scanner = self._scanner
        items = []
        has_comma = False
        while not scanner.peek(r"\)"):
            items.append(self._comparison())
            if not scanner.take(","):
                break
            has_comma = True
        scanner.require(r"\)", "a comma or `)`")
        modifiers = self._modifiers(scanner.cursor, on_dice=False)
        if items and not has_comma:
            (item,) = items
            if isinstance(item, Dice | GroupedRolls):
                return replace(item, modifiers=item.modifiers + modifiers)
            if not modifiers:
                return item
        return GroupedRolls(tuple(items), modifiers)

    def _modifiers(self, start: int, *, on_dice: bool) -> tuple[Modifier, ...]:
        modifiers = read_modifiers(self._scanner, self._dialect, start, on_dice=on_dice)
        if any(modifier.action in ENDLESS_EXPLOSIONS for modifier in modifiers):
            self.explodes = True
        return modifiers

    # Text with two readings, which is refused and never guessed at

    def _refuse_unrounded_division(self, start: int, place: int) -> None:
        if not self._allows_fractions:
            text = self._scanner.quote_since(start)
            raise self._scanner.error(
                "`/` has two readings, as rollers round differently. "
                f"Write `floor({text})` to round down, or `ceil({text})` to round up.",
                place,
            )

    def _refuse_slips(self, count: Node, faces: Faces, start: int) -> None:
        """Refuse `d10x10` and `d4d6`, which can be read but are likely meant another way."""
        scanner = self._scanner
        dice = scanner.quote_since(start)
        times = scanner.quote_ahead(r"(?<! )x(\d{1,9})(?!\d)")
        if times and int(times) == faces:
            raise scanner.error(
                f"`x{times}` on this die has two readings. Write `{dice}*{times}` to multiply, "
                f"or `{dice}!` to explode, as Foundry does."
            )
        dropped = scanner.quote_ahead(r"(?<! )d(\d{1,9})")
        if dropped and isinstance(count, Fraction) and int(dropped) > count:
            raise scanner.error(
                f"`d{dropped}` here has two readings. Write `({dice})d{dropped}` to roll that many "
                f"dice, or `{dice}dl{dropped}` to drop them all."
            )

    def _refuse_comparison(
        self, modifiers: tuple[Modifier, ...], start: int, *, one_die: bool
    ) -> None:
        """Refuse `2d6>=7`, which some rollers read as a count of dice and some as a test."""
        scanner = self._scanner
        if self._dialect is not PLAIN or _leaves_one_number(modifiers, one_die=one_die):
            return
        if scanner.peek(_COMPARISON):
            dice = scanner.quote_since(start)
            test = scanner.quote_ahead(rf"((?:{_COMPARISON}) *\d*)")
            raise scanner.error(
                "A comparison straight after several dice has two readings. "
                f"Write `{dice}cs{test}` to count the dice, or `({dice}){test}` to compare the sum."
            )


def _leaves_one_number(modifiers: tuple[Modifier, ...], *, one_die: bool) -> bool:
    """Whether the modifiers leave one die or a count, so that a comparison has only one reading."""
    one_number = one_die
    for modifier in modifiers:
        keeps_one = modifier.action is Action.KEEP and modifier.selectors[0].number == 1
        if keeps_one or modifier.action in COUNTS:
            one_number = True
        elif modifier.action in (Action.EXPLODE, Action.PENETRATE):
            one_number = False
    return one_number

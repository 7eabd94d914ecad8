"""Detecting late binding: a name that a game's rules use has been given another value.

A chain calls `step` only when a question needs it, and Python looks up a function's outer names
at each call. So chains made in a loop, as in `[Chain(0, lambda s: ... goal ...) for goal in ...]`,
would all play with the last goal.
"""

import dis
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from inspect import getattr_static
from types import CodeType, FunctionType, MethodType
from typing import Any

from dicemath._base.errors import DiceError
from dicemath._base.printing import brief
from dicemath._base.reading import check_function

Lookup = Callable[[], Any]  # of a name's present value


class Rule:
    """A user's function that will be called later, and the values that its outer names have now."""

    def __init__(self, function: Callable[..., Any], role: str) -> None:
        check_function(function, role)
        self.function = function
        self._role = role
        self._names = [(name, lookup, lookup()) for name, lookup in _outer_names(function)]

    def check_names(self) -> None:
        for name, lookup, before in self._names:
            if lookup() is not before and not _are_equal(lookup(), before):
                raise DiceError(
                    f"{self._role} uses the name `{name}`, which was {brief(before)} when "
                    f"{self._role} was given, and is now {brief(lookup())}. Ask before the name "
                    "changes, or keep its value as a default argument: "
                    f"`lambda state, {name}={name}: ...`."
                )


def _are_equal(a: object, b: object) -> bool:
    try:
        same: Any = type(a) is type(b) and a == b
        return bool(same.all() if hasattr(same, "all") else same)  # arrays compare item by item
    except ValueError:
        return False


def _outer_names(root: object) -> list[tuple[str, Lookup]]:
    """The names that a function reads from outside, with those that its helpers read.

    Its helpers are the functions that it was given, and those of its own module that it names.

    A name that they assign to themselves, such as a count of calls, is left out.
    """
    functions = list(_functions_in(root))
    found: dict[tuple[int, str], Lookup] = {}  # by the identity of the cell or the module
    assigned = set()
    for function in functions:  # the list grows as it is read
        read, written = _names_in(function.__code__)
        module = function.__globals__
        cells = dict(zip(function.__code__.co_freevars, function.__closure__ or ()))
        given = [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]
        helpers = [helper for value in given for helper in _functions_in(value)]
        for name in (*cells, *read, *written):
            place = id(cells.get(name, module)), name
            if name in cells:
                lookup: Lookup = partial(getattr, cells[name], "cell_contents")
            else:
                lookup = partial(module.__getitem__, name)
            if name in written:
                assigned.add(place)
            try:
                named = _functions_in(lookup())
            except (KeyError, ValueError):  # a builtin, or a name that has no value yet
                continue
            found[place] = lookup
            helpers += (helper for helper in named if name in cells or helper.__globals__ is module)
        functions += (helper for helper in helpers if helper not in functions)
    return [(place[1], lookup) for place, lookup in found.items() if place not in assigned]


def _functions_in(value: Any) -> Iterator[FunctionType]:
    """The plain functions that run when this value is called."""
    if isinstance(value, FunctionType):
        yield value
    if isinstance(value, partial):
        for part in (value.func, *value.args, *value.keywords.values()):
            yield from _functions_in(part)
    elif isinstance(value, MethodType):
        yield from _methods_from(value.__func__, value.__self__)
    elif callable(value) and "__wrapped__" in getattr(value, "__dict__", ()):  # as by `cache`
        yield from _functions_in(value.__wrapped__)
    elif callable(value):
        yield from _methods_from(type(value).__call__, value)


def _methods_from(first: object, owner: object) -> list[FunctionType]:
    """A method, and the functions that it may reach as attributes of the same object."""
    methods = [first] if isinstance(first, FunctionType) else []
    for method in methods:  # the list grows as it is read
        attributes = (getattr_static(owner, name, None) for name in method.__code__.co_names)
        methods += (
            each for each in attributes if type(each) is FunctionType and each not in methods
        )
    return methods


@lru_cache(maxsize=256)
def _names_in(code: CodeType) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The global names that the code reads, and the outer names that it assigns to."""
    read = []
    written = []
    for instruction in dis.get_instructions(code):
        if instruction.opname == "LOAD_GLOBAL":
            read.append(instruction.argval)
        elif instruction.opname in ("STORE_GLOBAL", "STORE_DEREF"):
            written.append(instruction.argval)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            inner_read, inner_written = _names_in(inner)
            read += inner_read
            written += inner_written
    return tuple(dict.fromkeys(read)), tuple(written)

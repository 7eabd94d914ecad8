"""A function's syntax tree, if its source still compiles to the very code that would run."""

import __future__

import ast
import inspect
import linecache
import pickle
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import chain
from types import CodeType, FunctionType, ModuleType
from typing import TypeAlias, TypeGuard

Definition: TypeAlias = ast.FunctionDef | ast.Lambda

_FUTURES = __future__.annotations.compiler_flag
_MARKED = 10**6  # from which line the lambdas of one line are numbered, to tell them apart


def tree_of(function: FunctionType) -> Definition | None:
    """A copy of the tree, which the caller may change."""
    code = function.__code__
    lines = linecache.getlines(code.co_filename, function.__globals__)
    if not lines:  # a newer interactive prompt keeps them elsewhere
        with suppress(OSError, TypeError):
            lines, _ = inspect.findsource(code)
    rewriter = function.__globals__.get("@pytest_ar")  # the module that changed its `assert`s
    file = _file("".join(lines), code.co_flags & _FUTURES, rewriter)
    return file.tree_of(code) if file else None


@lru_cache(maxsize=16)
def _file(text: str, flags: int, rewriter: ModuleType | None) -> "_File | None":
    with suppress(SyntaxError, ValueError):
        return _File(text, flags, rewriter)
    return None


class _File:
    def __init__(self, text: str, flags: int, rewriter: ModuleType | None) -> None:
        self._flags = flags | ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        tree = ast.parse(text)
        self._saved = [pickle.dumps(statement) for statement in tree.body]
        self._ends = [statement.end_lineno or 0 for statement in tree.body]
        if rewriter:
            rewriter.rewrite_asserts(tree, text.encode())
        self._tree = tree
        self._marked = self._mark_lambdas(tree)
        self._whole = self._compiled(tree.body)

    @staticmethod
    def _mark_lambdas(tree: ast.AST) -> dict[int, tuple[int, int]]:
        """Give each lambda a line of its own, and return the true position of each."""
        marked: dict[int, tuple[int, int]] = {}
        for node in ast.walk(tree):
            if isinstance(node, ast.Lambda):
                marked[line := _MARKED + len(marked)] = node.lineno, node.col_offset
                node.lineno = node.end_lineno = line
                node.end_col_offset = node.col_offset
        return marked

    def _compiled(self, body: list[ast.stmt]) -> list[CodeType]:
        code = compile(ast.Module(body, []), "", "exec", self._flags, dont_inherit=True)
        return list(_with_inner(code))

    def tree_of(self, code: CodeType) -> Definition | None:
        """A notebook compiles each statement alone, which can give other code than a file does."""
        line = code.co_firstlineno
        saved = [each for each, end in zip(self._saved, self._ends) if end >= line]
        alone = [each for each in self._tree.body if (each.end_lineno or 0) >= line][:1]
        for found in chain(self._whole, chain.from_iterable(map(self._compiled, [alone]))):
            first, column = self._marked.get(found.co_firstlineno, (found.co_firstlineno, None))
            if first == line and _essence(found) == _essence(code):
                nodes = (node for each in saved for node in ast.walk(pickle.loads(each)))
                return next((n for n in nodes if _is_at(n, code.co_name, line, column)), None)
        return None


def _is_at(node: ast.AST, name: str, line: int, column: int | None) -> TypeGuard[Definition]:
    if isinstance(node, ast.Lambda):
        return (node.lineno, node.col_offset) == (line, column)
    if not isinstance(node, ast.FunctionDef) or node.name != name:
        return False
    return min([node.lineno, *(each.lineno for each in node.decorator_list)]) == line


def _with_inner(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _with_inner(constant)


def _essence(code: object) -> object:
    """All that decides what the code does, without where it stands."""
    if isinstance(code, tuple):
        return list(map(_essence, code))
    if not isinstance(code, CodeType):
        return type(code), code
    arguments = code.co_argcount, code.co_kwonlyargcount, code.co_varnames, code.co_freevars
    handlers = getattr(code, "co_exceptiontable", None)
    return code.co_name, code.co_code, code.co_names, arguments, handlers, _essence(code.co_consts)

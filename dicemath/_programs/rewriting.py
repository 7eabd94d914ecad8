"""A function's tree, changed so that the machine sees its calls, and more of its loops."""

import ast
import builtins
import functools
import itertools
import random
from collections.abc import Callable
from types import BuiltinFunctionType, ModuleType
from typing import Any, cast

from dicemath._programs.sources import Definition
from dicemath._programs.syntax import (
    NESTED_SCOPES,
    at,
    bound_names,
    call,
    definition,
    is_followed,
    let,
    load,
    names,
    parameters,
)
from dicemath._programs.world import is_pure

# `sum(ITEM for ...)` and its like, as loops: what comes before, in and after each. `$exact` passes
# only values for which the order of the work makes no difference.
_REDUCERS = {
    ("sum", ast.GeneratorExp): "ALL = 0; ALL += ITEM; return EXACT(ALL)",
    ("max", ast.GeneratorExp): "ALL = (); ALL = (max((*ALL, EXACT(ITEM))),); return max(ALL)",
    ("min", ast.GeneratorExp): "ALL = (); ALL = (min((*ALL, EXACT(ITEM))),); return min(ALL)",
    ("sorted", ast.GeneratorExp): "ALL = []; ALL = sorted((*ALL, EXACT(ITEM))); return ALL",
    ("any", ast.GeneratorExp): "pass; if ITEM: return True; return False",
    ("all", ast.GeneratorExp): "pass; if not ITEM: return False; return True",
    ("any", ast.ListComp): "ALL = False; ALL = not not ITEM or ALL; return ALL",
    ("all", ast.ListComp): "ALL = True; ALL = not not ITEM and ALL; return ALL",
}
_TAKE_A_FUNCTION = (map, filter, functools.reduce, itertools.starmap)
_PRINTABLE = (ast.Name, ast.Constant, ast.JoinedStr, ast.FormattedValue, ast.keyword, ast.Load)


def can_be_rewritten(tree: Definition) -> bool:
    """Private names are mangled by the class around them, which a tree alone does not have."""
    words = (getattr(node, "attr", getattr(node, "id", "")) for node in ast.walk(tree))
    has_private_names = any(word.startswith("__") and not word.endswith("__") for word in words)
    return not has_private_names and not any(isinstance(n, ast.ClassDef) for n in ast.walk(tree))


def rewritten(
    tree: Definition, space: dict[str, Any], add_loop: Callable[[ast.FunctionDef], object] | None
) -> ast.FunctionDef:
    """`space` has the function's outer names, and gains what `add_loop` makes of each reducer."""
    body: list[ast.stmt]
    body = [at(tree.body, ast.Return(tree.body))] if isinstance(tree, ast.Lambda) else tree.body
    tree.args.defaults, tree.args.kw_defaults = [], [None] * len(tree.args.kwonlyargs)
    function = definition(getattr(tree, "name", "<lambda>"), tree.args, body, tree)
    _Rewriter(function, space, add_loop).generic_visit(function)
    return ast.fix_missing_locations(function)


class _Rewriter(ast.NodeTransformer):
    def __init__(
        self,
        function: ast.FunctionDef,
        space: dict[str, Any],
        add_loop: Callable[[ast.FunctionDef], object] | None,
    ) -> None:
        self._function = function
        self._space = space
        self._add_loop = add_loop
        inner = (name for part in [function.args, *function.body] for name in bound_names(part))
        self._bindings = [*names(function, ast.Store), *inner]

    def _value(self, node: ast.expr) -> Any:
        """What a name or a module's attribute stands for, where that is known now, or None."""
        if isinstance(node, ast.Attribute) and isinstance(self._value(node.value), ModuleType):
            return getattr(self._value(node.value), node.attr, None)
        is_outer = isinstance(node, ast.Name) and node.id not in self._bindings
        return self._space.get(node.id) if isinstance(node, ast.Name) and is_outer else None

    # Annotations do nothing, and may name what is not there.

    def visit_arg(self, node: ast.arg) -> ast.arg:
        node.annotation = None
        return node

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.returns = None
        return self.generic_visit(node)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> Any:
        return self.visit(
            at(node, ast.Assign([node.target], node.value) if node.value else ast.Pass())
        )

    # Statements that hide a counter.

    def visit_Expr(self, node: ast.Expr) -> ast.AST:
        """Nothing is printed, so a variable is not live just for that."""
        is_print = isinstance(node.value, ast.Call) and self._value(node.value.func) is print
        if is_print and all(isinstance(n, _PRINTABLE) for n in list(ast.walk(node.value))[1:]):
            return at(node, ast.Pass())
        return self.generic_visit(node)

    def visit_Assign(self, node: ast.Assign) -> list[ast.stmt]:
        """`a = b = 0` and `a, b = [], 0` give the constant an assignment of its own."""
        self.generic_visit(node)
        target, *others = node.targets
        value = node.value
        if isinstance(value, ast.Constant):
            return [at(node, ast.Assign([each], value)) for each in node.targets]
        if others or not (isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple)):
            return [node]
        are_names = all(isinstance(each, ast.Name) for each in target.elts)
        has_stars = any(isinstance(each, ast.Starred) for each in value.elts)
        if has_stars or not (
            are_names and len(set(names(target))) == len(target.elts) == len(value.elts)
        ):
            return [node]
        pairs = list(zip(target.elts, value.elts))
        target.elts = [name for name, each in pairs if not isinstance(each, ast.Constant)]
        value.elts = [each for _, each in pairs if not isinstance(each, ast.Constant)]
        constants = (ast.Assign([name], each) for name, each in pairs if name not in target.elts)
        return [node, *(at(node, each) for each in constants)]

    def visit_For(self, node: ast.For) -> Any:
        """`for n in count(1)` is `while True`, with a counter."""
        source, target = node.iter, node.target
        is_count = isinstance(source, ast.Call) and self._value(source.func) is itertools.count
        self.generic_visit(node)
        if not (is_count and isinstance(source, ast.Call) and isinstance(target, ast.Name)):
            return node
        first, *more = source.args or [ast.Constant(0)]
        start = first.value if isinstance(first, ast.Constant) else None
        if more or source.keywords or type(start) is not int or self._bindings.count(target.id) > 1:
            return node
        counting = at(node, ast.AugAssign(target, ast.Add(), ast.Constant(1)))
        loop = ast.While(ast.Constant(True), [counting, *node.body], [])
        return [at(node, let(target.id, ast.Constant(start - 1))), at(node, loop)]

    # Calls.

    def visit_Call(self, node: ast.Call) -> ast.AST:
        callee = self._value(node.func)
        self.generic_visit(node)
        if callee is super and not node.args:
            node.args = [load("__class__"), load(parameters(self._function.args)[0])]
        if loop := self._as_a_loop(node, callee):
            return at(node, loop)
        is_direct = isinstance(callee, BuiltinFunctionType | type) and is_pure(callee)
        draws = callee is random.Random or isinstance(getattr(callee, "__self__", 0), random.Random)
        if not is_direct or draws or callee is print:
            node.func = at(node, call("$follow", node.func))
        for keyword in node.keywords:
            if keyword.arg == "key" and callee in (sorted, min, max):
                keyword.value = at(node, call("$follow", keyword.value))
        has_a_first = node.args and not isinstance(node.args[0], ast.Starred)
        if is_direct and callee in _TAKE_A_FUNCTION and has_a_first:
            node.args[0] = at(node, call("$follow", node.args[0]))
        return node

    def _as_a_loop(self, node: ast.Call, callee: object) -> ast.Call | None:
        """A call of a new function, in whose loop the draws can be merged one at a time."""
        name = getattr(callee, "__name__", "")
        items = node.args[0] if len(node.args) == 1 else None
        if not isinstance(items, ast.GeneratorExp | ast.ListComp) or not self._add_loop:
            return None
        template = _REDUCERS.get((name, type(items))) or _REDUCERS.get((name, ast.GeneratorExp))
        if not template or callee is not getattr(builtins, name):
            return None
        if not all(name == "sorted" and each.arg == "reverse" for each in node.keywords):
            return None
        own = {name for each in items.generators for name in names(each.target)}
        loaded = set(names(items, ast.Load))
        parts = list(ast.walk(items))
        has_scopes = any(isinstance(part, (*NESTED_SCOPES, ast.NamedExpr)) for part in parts)
        hidden = (set(names(items, ast.Store)) - own) & loaded
        if has_scopes or hidden or own & set(names(items.generators[0].iter)):
            return None
        if not any(map(is_followed, parts)):
            return None

        before, inside, after = (_filled(part, items.elt, node) for part in template.split("; "))
        for each in reversed(items.generators):
            for test in reversed(each.ifs):
                inside = ast.If(test, [inside], [])
            inside = ast.For(each.target, each.iter, [inside], [])
        free = sorted(loaded.intersection(self._bindings) - own)
        function = definition(self._function.name, free, [before, inside, after], node)
        key = f"$loop{len(self._space)}"
        self._space[key] = self._add_loop(function)
        self._space[name] = callee
        loop = ast.Call(call("$follow", load(key)), list(map(load, free)), [])
        return ast.Call(node.func, [loop], node.keywords) if node.keywords else loop


def _filled(template: str, item: ast.expr, place: ast.AST) -> ast.stmt:
    class Filler(ast.NodeTransformer):
        def visit(self, node: ast.AST) -> ast.AST:
            if isinstance(node, ast.Name) and node.id == "ITEM":
                return item
            if isinstance(node, ast.Name) and node.id.isupper():
                node.id = f"${node.id.lower()}"
            return ast.copy_location(self.generic_visit(node), place)

    return cast(ast.stmt, Filler().visit(ast.parse(template).body[0]))

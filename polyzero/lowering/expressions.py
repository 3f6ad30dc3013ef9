"""The second layer of the lowering pass: containers, calls and comparisons become calls into the library."""

import ast
import functools
import inspect
import operator
from collections import Counter, defaultdict, deque
from enum import EnumMeta
from functools import partialmethod
from typing import Any, get_args

import numpy as np
from numba import types

from polyzero.lowering import arrays, classes, objects, rewrites, values
from polyzero.lowering.builtins import SPREADS
from polyzero.lowering.functions import Instance
from polyzero.lowering.kinds import DICTS, Container, admit
from polyzero.lowering.memory import emit_empty
from polyzero.lowering.names import Names
from polyzero.lowering.obstacles import ONE_TYPE
from polyzero.lowering.operations import Operation, bind, primitive
from polyzero.lowering.rewrites import Unsupported, expression, load, store, temporary
from polyzero.lowering.surroundings import MISSING, is_numbas

_MAKERS = (list, set, frozenset, dict, deque, Counter)
_NUMBERS = {int: types.int64, float: types.float64, bool: types.boolean}
_COMPARISONS: dict[type, Operation] = {
    ast.Eq: values.equal,
    ast.NotEq: values.unequal,
    ast.In: values.contains,
    ast.Is: values.identical,
}
_NEGATIONS: dict[type, type] = {ast.NotIn: ast.In, ast.IsNot: ast.Is}
_CHANGERS = {"append", "extend", "insert", "add", "update", "setdefault", "pop", "remove", "discard", "clear", "sort"}


class Expressions(Names):
    visit_ListComp = partialmethod(Names.loops, consumer="list")
    visit_SetComp = partialmethod(Names.loops, consumer="set")
    visit_DictComp = partialmethod(Names.loops, consumer="dict")
    visit_GeneratorExp = partialmethod(Names.loops, consumer="generator")

    def _container(self, flavor: str, steps: list[tuple[str, list[ast.expr]]], factory: Any = None) -> ast.expr:
        """A new container, on which each step calls a method."""
        name, made = temporary(), self.call(_maker(flavor, factory))
        calls = [ast.Call(ast.Attribute(load(name), method, ast.Load()), parts, []) for method, parts in steps]
        return self.call(values.first, ast.NamedExpr(store(name), made), *calls) if steps else made

    def _literal(self, node: ast.List | ast.Set, flavor: str, one: str, many: str) -> ast.expr:
        if len(node.elts) > 2 and all(isinstance(item, ast.Constant) for item in node.elts):
            # Python makes such a set in one piece, which bears on its order.
            return self._container(flavor, [(many, [self.constant(eval(ast.unparse(node)))])])
        steps = [(many, item.value) if isinstance(item, ast.Starred) else (one, item) for item in node.elts]
        return self._container(flavor, [(method, [self.visit(item)]) for method, item in steps])

    def visit_List(self, node: ast.List) -> ast.expr:
        if isinstance(node.ctx, ast.Store):
            return self.visit(ast.Tuple(node.elts, node.ctx))
        return self._literal(node, "list", "append", "extend")

    def visit_Set(self, node: ast.Set) -> ast.expr:
        return self._literal(node, "set", "add", "update")

    def visit_Dict(self, node: ast.Dict) -> ast.expr:
        names = tuple(getattr(key, "value", None) if isinstance(key, ast.Constant) else None for key in node.keys)
        if len(set(names)) == len(names) > 1 and all(isinstance(name, str) for name in names):
            parts = self.visit(ast.Tuple(node.values, ast.Load()))
            return self.call(
                objects.dict_of(tuple(map(str, names))), parts, self.constant(list(names)), self._container("dict", [])
            )
        pairs = zip(node.keys, node.values, strict=True)
        steps = [("__setitem__", [key, value]) if key else ("update", [value]) for key, value in pairs]
        return self._container("dict", [(method, list(map(self.visit, parts))) for method, parts in steps])

    def visit_Tuple(self, node: ast.Tuple) -> ast.expr:
        if not any(isinstance(item, ast.Starred) for item in node.elts):
            return ast.Tuple(list(map(self.visit, node.elts)), node.ctx)
        return ast.Call(self.constant(tuple), [self.visit_List(ast.List(node.elts, ast.Load()))], [])

    def visit_JoinedStr(self, node: ast.JoinedStr) -> ast.expr:
        text = self.constant("")
        for part in node.values:
            if isinstance(part, ast.FormattedValue) and (part.format_spec or part.conversion != -1):
                raise Unsupported("An f-string in the rules can hold only strings and whole numbers, with no format.")
            value = part.value if isinstance(part, ast.FormattedValue) else part
            text = ast.BinOp(text, ast.Add(), ast.Call(self.constant(str), [self.visit(value)], []))
        return text

    def visit_Call(self, node: ast.Call) -> ast.expr:
        function, arguments, method = self.static(node.func), node.args, getattr(node.func, "attr", "")
        if isinstance(node.func, ast.Attribute) and method in _CHANGERS:
            self.require_local(node.func.value)
        if not all(keyword.arg for keyword in node.keywords):
            raise Unsupported("Name the arguments in place of `**`.")
        if simpler := self._from_base(node) or self._along_axis(node, function) or self._as_lambda(node, function):
            return self.visit(simpler)
        match function, arguments, node.keywords:
            case type(), [callee, *first], [] if function is functools.partial:
                return self.call(bind, self.visit(callee), *map(self.visit, first))
            case type(), [ast.Constant(str(text))], [] if function is float and text.lstrip("+-").isalpha():
                return ast.Constant(float(text))
            case type(), [], [_, *_] if function is dict:
                keys: list[Any] = [ast.Constant(keyword.arg) for keyword in node.keywords]
                return self.visit_Dict(ast.Dict(keys, [keyword.value for keyword in node.keywords]))
            case _, [ast.GeneratorExp() as loops], [] if function in (list, set, sum, any, all):
                return self.loops(loops, function.__name__)
            case _, [ast.GeneratorExp() as loops, *rest], _ if function in (min, max, sorted, tuple):
                arguments = [ast.copy_location(ast.ListComp(loops.elt, loops.generators), loops), *rest]
            case _, [ast.Starred(items)], [] if callable(function) and function in SPREADS:
                return ast.Call(self.constant(SPREADS[function]), [self.visit(items)], [])
            case _, [ast.Starred(items)], [] if isinstance(node.func, ast.Attribute) and method in SPREADS:
                if self.around.file:  # the library spreads only tuples
                    parts = [self.visit(node.func.value), self.visit(items)]
                    return ast.Call(self.constant(SPREADS[method]), parts, [])
            case type(), [] | [_], [] if function in _MAKERS:
                steps = [("extend" if function in (list, deque) else "update", [self.visit(a)]) for a in arguments]
                return self._container(function.__name__, steps, int if function is Counter else None)
            case type(), [factory], [] if function is defaultdict:
                return self._container("defaultdict", [], self.static(factory))
            case _, [value, owners], [] if function is isinstance:
                return self.call(objects.instance_test(self._classes(owners)), self.visit(value))
            case EnumMeta(), [value], []:
                by_value = {member.value: member for member in function.__members__.values()}  # type: ignore[var-annotated]
                return ast.Subscript(self.constant(by_value), self.visit(value), ast.Load())
            case type(), [items, *start], keywords if function is enumerate:
                start += [keyword.value for keyword in keywords]
                return self.call(enumerate, self.iterable(items), *map(self.visit, start))
            case type(), _, _ if function is zip and not any(isinstance(each, ast.Starred) for each in arguments):
                return self.call(zip, *map(self.iterable, arguments))
        lowered = self._for_numba if is_numbas(function) or function is np.array or method == "astype" else self.visit
        keywords = [ast.keyword(keyword.arg, lowered(keyword.value)) for keyword in node.keywords]
        if any(isinstance(each, ast.Starred) for each in arguments):
            return ast.Call(self.visit(node.func), [self._spread(node, function)], keywords)
        return ast.Call(self.visit(node.func), list(map(lowered, arguments)), keywords)

    def _spread(self, node: ast.Call, function: Any) -> ast.expr:
        """All of a call's arguments as one tuple. A list will do where the function tells how long it must be."""
        stars = [each for each in node.args if isinstance(each, ast.Starred)]
        room = _arity(function) - len(node.args) - len(node.keywords) + 1 if len(stars) == 1 else 0

        def as_tuple(each: ast.expr) -> ast.expr:
            if not isinstance(each, ast.Starred):
                return self.visit(ast.Tuple([each], ast.Load()))
            return self.call(values.exactly(room), self.visit(each.value)) if room > 0 else self.visit(each.value)

        return ast.Starred(self.call(values.concatenated, *map(as_tuple, node.args)), ast.Load())

    def _from_base(self, node: ast.Call) -> ast.expr | None:
        """`super().method(...)`."""
        match node.func:
            case ast.Attribute(ast.Call(callee, []), name) if self.static(callee) is super:
                method, instance = self.around.inherited(name)
                if method is object.__init__:
                    return ast.Constant(None)
                return ast.Call(self.as_name(method), [load(instance), *node.args], node.keywords)
        return None

    def _along_axis(self, node: ast.Call, function: Any) -> ast.expr | None:
        """`np.any(grid, axis=0)`, and `grid.any(axis=0)`."""
        is_method = isinstance(node.func, ast.Attribute) and function is MISSING
        name = getattr(node.func, "attr", "") if is_method else getattr(function, "__name__", "")
        if name not in arrays.ALONG_AN_AXIS or all(keyword.arg != "axis" for keyword in node.keywords):
            return None
        if not (is_method or function is getattr(np, name)):
            return None
        grid = [node.func.value] if isinstance(node.func, ast.Attribute) and is_method else []
        return ast.Call(self.as_name(arrays.ALONG_AN_AXIS[name]), [*grid, *node.args], node.keywords)

    def _classes(self, node: ast.expr) -> tuple[type, ...]:
        """The second argument of `isinstance`."""
        match node:
            case ast.Tuple(parts):
                return tuple(owner for part in parts for owner in self._classes(part))
            case ast.BinOp(left, ast.BitOr(), right):
                return self._classes(left) + self._classes(right)
        owners = found if isinstance(found := self.static(node), tuple) else get_args(found) or (found,)
        if not all(classes.is_own(owner) and not issubclass(owner, int | str) for owner in owners):
            raise Unsupported(f"`isinstance` can tell only your own classes apart, and no IntEnum. {ONE_TYPE}")
        return owners

    def _as_lambda(self, node: ast.Call, function: Any) -> ast.expr | None:
        """`itemgetter` and `attrgetter` of constants, whose types can differ from one part to the next."""
        keys = [each.value for each in node.args if isinstance(each, ast.Constant)]
        if function not in (operator.itemgetter, operator.attrgetter) or not 0 < len(keys) == len(node.args):
            return None
        parts = (f"each[{key!r}]" if function is operator.itemgetter else f"each.{key!s}" for key in keys)
        return expression(f"lambda each: ({', '.join(parts)})", node)

    def visit_BinOp(self, node: ast.BinOp) -> Any:
        if isinstance(node.op, ast.Mult) and isinstance(node.left, ast.List):  # in place, so its items may yet widen
            made = ast.NamedExpr(store(name := temporary()), self.visit(node.left))
            repeat = ast.Call(ast.Attribute(load(name), "__imul__", ast.Load()), [self.visit(node.right)], [])
            return self.call(values.first, made, repeat)
        if not (isinstance(node.op, ast.Pow) and self.around.file) or isinstance(node.right, ast.Constant):
            return self.generic_visit(node)
        is_negated = isinstance(node.right, ast.UnaryOp) and isinstance(node.right.op, ast.USub)
        base = expression("1.0 * BASE", node, BASE=node.left) if is_negated else node.left
        return self.call(values.power, self.visit(base), self.visit(node.right))

    def _for_numba(self, node: ast.expr) -> ast.expr:
        """To numba's own functions, a string is the name of a type or a field, and `int` is a type."""
        if any(self.static(node) is kind for kind in _NUMBERS):
            return self.name(_NUMBERS[self.static(node)])
        return node if isinstance(node, ast.Constant) else self.visit(node)

    def iterable(self, node: ast.expr) -> ast.expr:
        is_range = isinstance(node, ast.Call) and self.static(node.func) is range
        return self.visit(node) if is_range else self.call(values.iterable, self.looked_at(node))

    def visit_Compare(self, node: ast.Compare) -> Any:
        if not any(type(test) in _COMPARISONS or type(test) in _NEGATIONS for test in node.ops):
            return self.generic_visit(node)
        left, tests = self.visit(node.left), list[ast.expr]()
        for index, (test, operand) in enumerate(zip(node.ops, node.comparators, strict=True)):
            right = self.looked_at(operand) if isinstance(test, ast.In | ast.NotIn) else self.visit(operand)
            name = temporary()
            if index + 1 < len(node.ops):
                right = ast.NamedExpr(store(name), right)
            function = _COMPARISONS.get(_NEGATIONS.get(type(test), type(test)))
            if function is None or (function is values.identical and ast.unparse(operand) == "None"):
                tests.append(ast.Compare(left, [test], [right]))
            else:
                call = self.call(function, left, right)
                tests.append(ast.UnaryOp(ast.Not(), call) if type(test) in _NEGATIONS else call)
            left = load(name)
        return ast.BoolOp(ast.And(), tests) if len(tests) > 1 else tests[0]

    def test(self, node: ast.expr) -> ast.expr:
        """Where only its truth counts, `a or b` need not have one type."""
        if isinstance(node, ast.BoolOp):
            return ast.copy_location(ast.BoolOp(node.op, list(map(self.test, node.values))), node)
        return self.visit(node)

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.expr:
        if isinstance(node.op, ast.Not):
            return ast.IfExp(self.test(node.operand), ast.Constant(False), ast.Constant(True))
        return ast.UnaryOp(node.op, self.visit(node.operand))

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.expr:
        """What `a or b` takes from `a` is never None."""
        *others, value = map(self.visit, node.values)
        if isinstance(node.op, ast.And) or not self.around.file:
            return ast.BoolOp(node.op, [*others, value])
        for other in reversed(others):
            name = temporary()
            value = ast.IfExp(ast.NamedExpr(store(name), other), self.call(values.unless_none, load(name)), value)
        return value

    def visit_IfExp(self, node: ast.IfExp) -> ast.expr:
        def branch(value: ast.expr, outcome: bool) -> ast.expr:
            narrowed = isinstance(value, ast.Name) and value.id in self.present_if(node.test, outcome)
            return self.call(values.present, self.visit(value)) if narrowed else self.visit(value)

        return ast.IfExp(self.test(node.test), branch(node.body, True), branch(node.orelse, False))

    def present_if(self, test: ast.expr, outcome: bool) -> list[str]:
        """The library says `present` for itself, as its tests of None are there to be dropped."""
        return [name for name in rewrites.known_present(test, outcome) if name in self.locals and self.around.file]


def _arity(function: Any) -> int:
    """How many arguments a function or class takes, or 0 if that may vary."""
    if not (inspect.isfunction(function) or classes.is_own(function)):
        return 0
    parameters = inspect.signature(function).parameters.values()
    return len(parameters) * all(p.default is p.empty and p.kind is p.POSITIONAL_OR_KEYWORD for p in parameters)


def _maker(flavor: str, factory: Any) -> Operation:
    """Makes an empty container at one place in the code. `factory` is the type of a dict's values, if it has one."""
    if flavor == "defaultdict" and not any(factory is kind for kind in (*_NUMBERS, list, set, dict)):
        raise Unsupported("The factory of a defaultdict may be int, float, bool, list, set or dict.")

    def container(flavor: str, depth: int) -> Container:
        item, value = (Instance.active[-1].unknown((make, depth, role)) for role in ("item", "value"))
        return Container(flavor, item, value if flavor in DICTS else None)

    @primitive
    def make() -> Any:
        kind = container(flavor, 0)
        if factory is not None:
            admit(kind.value, _NUMBERS.get(factory) or container(factory.__name__, 1))
        return kind, lambda context, builder, _: emit_empty(context, builder, kind)

    return make

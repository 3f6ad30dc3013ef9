"""Python in terms of simpler Python. Nothing here knows of types, or of numba."""

import ast
import itertools
from collections.abc import Callable, Iterator
from typing import Any

from polyzero.lowering.scopes import Comprehension, own_nodes

# What a comprehension does before its loops, with each item, and after them: by what consumes it.
_CONSUMERS = {
    "list": ("_all_ = []", "_all_.append(ITEM)", "return _all_"),
    "set": ("_all_ = {*()}", "_all_.add(ITEM)", "return _all_"),
    "dict": ("_all_ = {}", "_key_ = KEY; _all_[_key_] = ITEM", "return _all_"),
    "sum": ("_all_ = 0", "_all_ = _all_ + ITEM", "return _all_"),
    "any": ("", "if ITEM: return True", "return False"),
    "all": ("", "if not ITEM: return False", "return True"),
    "generator": ("", "yield ITEM", ""),
}
_temporaries = itertools.count()
#: Gives the value of a global name.
Static = Callable[[ast.expr], Any]


class Unsupported(Exception):
    """Its text says what to write instead."""


def temporary() -> str:
    return f"_temporary{next(_temporaries)}"


def is_temporary(name: str) -> bool:
    return name.startswith("_temporary")


def load(name: str) -> ast.Name:
    return ast.Name(name, ast.Load())


def store(name: str) -> ast.Name:
    return ast.Name(name, ast.Store())


def statements(template: str, at: ast.AST, **parts: ast.AST) -> list[Any]:
    """The template with these nodes in place of their names, all on the line of `at`."""

    class Fill(ast.NodeTransformer):
        def visit(self, node: ast.AST) -> Any:
            if isinstance(node, ast.Name) and node.id in parts:
                return parts[node.id]
            return ast.copy_location(self.generic_visit(node), at)

    return [Fill().visit(statement) for statement in ast.parse(template).body]


def expression(template: str, at: ast.AST, **parts: ast.AST) -> ast.expr:
    return statements(template, at, **parts)[0].value


def as_loops(node: Comprehension, consumer: str) -> ast.FunctionDef:
    """A comprehension as a function of its first iterable."""
    before, each, after = _CONSUMERS[consumer]
    parts = {"KEY": node.key, "ITEM": node.value} if isinstance(node, ast.DictComp) else {"ITEM": node.elt}
    body = statements(each, parts["ITEM"], **parts)
    for loop in reversed(node.generators):
        for test in reversed(loop.ifs):
            body = [ast.copy_location(ast.If(test, body, []), test)]
        items = expression("_items_", loop.iter) if loop is node.generators[0] else loop.iter
        body = [ast.copy_location(ast.For(loop.target, items, body, []), loop.iter)]
    (function,) = statements("def comprehension(_items_): pass", node)
    function.body = [*statements(before, node), *body, *statements(after, node)]
    return function


def as_definition(node: ast.Lambda) -> ast.FunctionDef:
    (function,) = statements("def anonymous(): return RESULT", node, RESULT=node.body)
    function.args = node.args
    return function


def as_branches(node: ast.Match, static: Static) -> list[ast.stmt]:
    """`match` as `if` and `elif`."""
    subject, branches = temporary(), list[ast.stmt]()
    for case in reversed(node.cases):
        tests = [*_tests(case.pattern, load(subject), static), *filter(None, [case.guard])]
        test = ast.BoolOp(ast.And(), tests) if len(tests) > 1 else tests[0] if tests else None
        branches = [ast.copy_location(ast.If(test, case.body, branches), case.pattern)] if test else case.body
    return [*statements(f"{subject} = SUBJECT", node, SUBJECT=node.subject), *branches]


def _tests(pattern: ast.pattern, subject: ast.expr, static: Static) -> Iterator[ast.expr]:
    match pattern:
        case ast.MatchValue(value):
            yield expression("SUBJECT == VALUE", pattern, SUBJECT=subject, VALUE=value)
        case ast.MatchSingleton(value):
            yield expression(f"SUBJECT is {value}", pattern, SUBJECT=subject)
        case ast.MatchOr(choices):
            yield ast.BoolOp(
                ast.Or(), [ast.BoolOp(ast.And(), [_TRUE, _TRUE, *_tests(each, subject, static)]) for each in choices]
            )
        case ast.MatchSequence(parts):
            star = next((place for place, part in enumerate(parts) if isinstance(part, ast.MatchStar)), len(parts))
            size = f"== {star}" if star == len(parts) else f">= {len(parts) - 1}"
            yield expression(f"SUBJECT is not None and _len_(SUBJECT) {size}", pattern, SUBJECT=subject)
            for place, part in enumerate(parts):
                index = _index(place, star, len(parts))
                item = f"[*SUBJECT][{index}]" if place == star else f"SUBJECT[{index}]"
                yield from _tests(part, expression(item, part, SUBJECT=subject), static)
        case ast.MatchClass(owner, parts, names, named) if len(parts) <= len(_match_args(static(owner))):
            yield expression("_isinstance_(SUBJECT, OWNER)", pattern, SUBJECT=subject, OWNER=owner)
            for name, part in zip([*_match_args(static(owner))[: len(parts)], *names], [*parts, *named], strict=True):
                yield from _tests(part, expression(f"SUBJECT.{name}", part, SUBJECT=subject), static)
        case ast.MatchStar(name):
            yield from _tests(ast.copy_location(ast.MatchAs(None, name), pattern), subject, static)
        case ast.MatchAs(inner, name):
            yield from _tests(inner, subject, static) if inner else ()
            if name:
                yield expression(f"_first_(True, {name} := SUBJECT)", pattern, SUBJECT=subject)
        case _:
            raise Unsupported("A `case` may have values, names, tuples and your own classes. Test for more with `if`.")


def _match_args(owner: Any) -> tuple[str, ...]:
    return getattr(owner, "__match_args__", ())


_TRUE = ast.Constant(True)


def known_present(test: ast.expr, outcome: bool) -> Iterator[str]:
    """The variables that cannot be None where a test has had this outcome."""
    match test:
        case ast.Compare(ast.Name(name) | ast.NamedExpr(ast.Name(name)), [comparison], [ast.Constant(None)]):
            if isinstance(comparison, ast.IsNot | ast.NotEq if outcome else ast.Is | ast.Eq):
                yield name
        case ast.BoolOp(operator, parts) if isinstance(operator, ast.And) == outcome:
            for part in parts:
                yield from known_present(part, outcome)
        case ast.UnaryOp(ast.Not(), inner):
            yield from known_present(inner, not outcome)


def collect_yields(function: ast.FunctionDef) -> None:
    """Make a generator that calls itself return a list, as its frames would otherwise have to hold each other."""

    class Collect(ast.NodeTransformer):
        def visit(self, node: ast.AST) -> Any:
            match node:
                case ast.Yield(value) | ast.YieldFrom(value) if value:
                    method = "append" if isinstance(node, ast.Yield) else "extend"
                    return expression(f"_yielded_.{method}(VALUE)", node, VALUE=value)
                case ast.Return():
                    return statements("return _yielded_", node)
            return node if isinstance(node, ast.FunctionDef) else self.generic_visit(node)

    nodes = list(own_nodes(function))
    if any(isinstance(node, ast.Yield | ast.YieldFrom) for node in nodes):
        if any(isinstance(node, ast.Name) and node.id == function.name for node in ast.walk(function)):
            Collect().generic_visit(function)
            function.body = [*statements("_yielded_ = []", function), *function.body]
            function.body += statements("return _yielded_", function)


def box_nonlocals(function: ast.FunctionDef, own: set[str]) -> None:
    """Inner functions get copies of the variables that they use. So one that they assign to becomes a dict's entry."""
    boxed = own & {name for node in ast.walk(function) if isinstance(node, ast.Nonlocal) for name in node.names}
    parameters = {node.arg for node in ast.walk(function.args) if isinstance(node, ast.arg)}
    inner = [part for node in function.body for part in ast.walk(node) if isinstance(part, ast.arg | ast.comprehension)]
    if boxed & {
        getattr(name, "arg", getattr(name, "id", ""))
        for part in inner
        for name in ast.walk(getattr(part, "target", part))
    }:
        raise Unsupported("Give a `nonlocal` variable a name that no inner parameter or comprehension has.")

    class Box(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name) -> Any:
            entry = ast.Subscript(expression(node.id, node), ast.Constant(0), node.ctx)
            return ast.copy_location(entry, node) if node.id in boxed else node

    boxes = [f"{name} = {{0: {name}}}" if name in parameters else f"{name} = {{}}" for name in sorted(boxed)]
    function.body = [*statements("\n".join(boxes), function), *map(Box().visit, function.body)]


def as_slices(at: ast.AST, targets: list[ast.expr], source: str) -> list[ast.stmt]:
    """`first, *rest = source` as an index and a slice."""
    star, items = next(place for place, target in enumerate(targets) if isinstance(target, ast.Starred)), temporary()
    found = statements(f"{items} = [*{source}]; assert _len_({items}) >= {len(targets) - 1}, 'too few values'", at)
    for place, target in enumerate(targets):
        target = target.value if isinstance(target, ast.Starred) else target
        found += statements(f"TARGET = {items}[{_index(place, star, len(targets))}]", at, TARGET=target)
    return found


def _index(place: int, star: int, count: int) -> str:
    """Of one of `count` targets, among which one has a star."""
    if place == star:
        return f"{place}:{place + 1 - count or ''}"
    return str(place if place < star else place - count)

"""Translates one Python function to JavaScript, for the runtime in `js`.

A local `x` becomes `x$`. Every other name is looked up now, and its value travels with the function.
"""

import ast
import json
import os
import sys
from collections.abc import Iterable
from itertools import count
from types import FunctionType, ModuleType
from typing import Any, Protocol

from polyzero.lowering.scopes import bound_names, own_nodes
from polyzero.lowering.surroundings import MISSING, Surroundings

_OPERATORS: dict[type, str] = {
    ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "truediv", ast.FloorDiv: "floordiv", ast.Mod: "mod",
    ast.Pow: "pow", ast.MatMult: "matmul", ast.LShift: "lshift", ast.RShift: "rshift", ast.BitAnd: "bitand",
    ast.BitOr: "bitor", ast.BitXor: "bitxor", ast.UAdd: "positive", ast.USub: "negative", ast.Invert: "invert",
    ast.Not: "!truth", ast.Eq: "eq", ast.NotEq: "ne", ast.Lt: "lt", ast.LtE: "le", ast.Gt: "gt", ast.GtE: "ge",
    ast.Is: "is", ast.IsNot: "isNot", ast.In: "isIn", ast.NotIn: "notIn",
}  # fmt: skip
_OF_THIS_MACHINE = (sys, os)  # what they hold is nobody else's business
_NAMING = (ast.ExceptHandler, ast.MatchStar)


class Linker(Protocol):
    """What a translation needs of the program that it is part of."""

    def named(self, value: Any, line: int) -> str:
        """The JavaScript for a value that this line names."""

    def mention(self, attribute: str, line: int) -> None:
        """Let every attribute of this name travel."""

    def gap(self, what: str, line: int) -> str:
        """The JavaScript for something that cannot travel. Calling it is an error."""


class Translation:
    def __init__(self, function: FunctionType, file: str, linker: Linker) -> None:
        self._function, self._file, self._linker = function, json.dumps(file), linker
        self._around = Surroundings(function, {}, lambda value: value)
        self._locals: frozenset[str] = frozenset()
        self._imported: dict[str, Any] = {}
        self._loops: list[str] = []
        self._numbers, self._line = count(), function.__code__.co_firstlineno

    def declaration(self, name: str) -> str:
        """Raises NotCompiled if the function's source cannot be found."""
        function, self._root = self._function, self._around.definition()
        given = [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]
        return self._definition(self._root, [self._linker.named(value, self._line) for value in given], name)

    # Functions

    def _definition(self, node: ast.FunctionDef, defaults: list[str], name: str = "") -> str:
        given, outer = node.args, self._locals
        positional = [each.arg for each in (*given.posonlyargs, *given.args)]
        optional = positional[len(positional) - len(given.defaults) :]
        optional += [each.arg for each, value in zip(given.kwonlyargs, given.kw_defaults, strict=True) if value]
        rest = [given.vararg.arg] if given.vararg else []
        own = _names_bound_in(node)
        self._locals |= own
        lines = [f"let {', '.join(['t', 'line', *(f'{each}$' for each in sorted(own - {*positional, *rest}))])};"]
        lines += [f"tupleOf({each}$);" for each in rest]
        if given.kwonlyargs or given.kwarg:
            lines.append("const keywords = new Dict(keywordsOf(this).entries());")
            lines += [f'if (keywords.has("{k.arg}")) {k.arg}$ = keywords.take("{k.arg}");' for k in given.kwonlyargs]
            lines += [f"{given.kwarg.arg}$ = keywords;"] if given.kwarg else []
        lines += [f"if ({a}$ === undefined) {a}$ = {value};" for a, value in zip(optional, defaults, strict=True)]
        lines.append(f"try {self._block(node.body)} catch (error) {{ throw traced(error, {self._file}, line); }}")
        self._locals = outer
        star = "*" if any(isinstance(each, ast.Yield | ast.YieldFrom) for each in own_nodes(node)) else ""
        parameters = ", ".join([*(f"{each}$" for each in positional), *(f"...{each}$" for each in rest)])
        return "\n".join([f"function{star} {name}({parameters}) {{", *lines, "return null; }"])

    def _closure(self, node: ast.FunctionDef) -> str:
        defaults = [each for each in (*node.args.defaults, *node.args.kw_defaults) if each]
        function = self._definition(node, [f"defaults[{index}]" for index in range(len(defaults))])
        return f"((...defaults) => {function})({self._listed(defaults)})"

    # Statements

    def _block(self, body: list[ast.stmt]) -> str:
        return "\n".join(["{", *filter(None, map(self._statement, body)), "}"])

    def _statement(self, node: ast.stmt) -> str:
        self._line = node.lineno
        code = self._statement_alone(node)
        return code and f"line = {node.lineno}; {code}"

    def _statement_alone(self, node: ast.stmt) -> str:
        value = self._value
        match node:
            case ast.Pass() | ast.Expr(ast.Constant()) | ast.AnnAssign(value=None):
                return ""
            case ast.Nonlocal(names) if self._locals >= set(names):
                return ""
            case ast.Expr(expression):
                return f"{value(expression)};"
            case ast.Assign([target], given) | ast.AnnAssign(target, _, ast.expr() as given):
                return self._assignment(target, value(given))
            case ast.Assign(targets, given):
                each = " ".join(self._assignment(target, "given") for target in targets)
                return f"{{ const given = {value(given)}; {each} }}"
            case ast.AugAssign(target, operator, given):
                return self._update(target, _OPERATORS[type(operator)], value(given))
            case ast.Delete([ast.Subscript(owner, key)]):
                return f'invoke({value(owner)}, "__delitem__", {value(key)});'
            case ast.Return(given):
                return f"return {value(given)};"
            case ast.If(test, body, otherwise):
                return f"if ({self._test(test)}) {self._block(body)} else {self._block(otherwise)}"
            case ast.While(test):
                return self._loop(f"while ({self._test(test)})", "", node)
            case ast.For(target, items):
                return self._loop(
                    f"for (const item of iterate({value(items)}))", self._assignment(target, "item"), node
                )
            case ast.Break():
                return f"break {self._loops[-1]};"
            case ast.Continue():
                return "continue;"
            case ast.Assert(test):
                return f"if (!{self._test(test)}) raise(AssertionError);"
            case ast.Raise(error):
                return f"raise({value(error) if error else 'error'});"
            case ast.Try():
                return self._attempt(node)
            case ast.With(items, body):
                return self._contexts(items, body)
            case ast.Match(subject, cases):
                return f"{{ const subject = {value(subject)};\n{' else '.join(map(self._case, cases))} }}"
            case ast.FunctionDef(name, decorator_list=[]):
                return f"{name}$ = {self._closure(node)};"
            case ast.Import() | ast.ImportFrom():
                self._imported |= _imports(node)
                return ""
        return f"{self._linker.gap('This kind of statement', node.lineno)}();"

    def _assignment(self, target: ast.expr, given: str) -> str:
        match target:
            case ast.Name(name) if name in self._locals:
                return f"{name}$ = {given};"
            case ast.Attribute(owner, name):
                return f'setAttribute({given}, {self._value(owner)}, "{name}");'
            case ast.Subscript(owner, key):
                return f"setItem({given}, {self._value(owner)}, {self._value(key)});"
            case ast.Starred(inner):
                return self._assignment(inner, given)
            case ast.Tuple(targets) | ast.List(targets):
                parts = f"parts{next(self._numbers)}"
                each = " ".join(self._assignment(part, f"{parts}[{index}]") for index, part in enumerate(targets))
                starred = next((index for index, part in enumerate(targets) if isinstance(part, ast.Starred)), -1)
                return f"{{ const {parts} = unpack({given}, {len(targets)}, {starred}); {each} }}"
        return f"{self._linker.gap('A change of a global variable', target.lineno)}();"

    def _update(self, target: ast.expr, operator: str, given: str) -> str:
        match target:
            case ast.Subscript(owner, key):
                change = f"setItem(inPlace({operator}, getItem(owner, key), {given}), owner, key);"
                return f"{{ const owner = {self._value(owner)}, key = {self._value(key)}; {change} }}"
            case ast.Attribute(owner, name):
                self._linker.mention(name, target.lineno)
                change = f'setAttribute(inPlace({operator}, getAttribute(owner, "{name}"), {given}), owner, "{name}");'
                return f"{{ const owner = {self._value(owner)}; {change} }}"
        return self._assignment(target, f"inPlace({operator}, {self._value(target)}, {given})")

    def _loop(self, head: str, first: str, node: ast.For | ast.While) -> str:
        self._loops.append(f"loop{next(self._numbers)}")
        body = self._block(node.body)
        return f"{self._loops.pop()}: {{ {head} {{ {first} {body} }} {self._block(node.orelse)} }}"

    def _attempt(self, node: ast.Try) -> str:
        label, handlers = f"attempt{next(self._numbers)}", ""
        for handler in node.handlers:
            named = f"{handler.name}$ = error;" if handler.name else ""
            kind = self._value(handler.type) if handler.type else "Exception"
            handlers += f"if (catches(error, {kind})) {{ {named} {self._block(handler.body)} }} else "
        attempt = f"try {self._block(node.body)} catch (error) {{ {handlers}throw error; break {label}; }}"
        return f"{label}: try {{ {attempt} {self._block(node.orelse)} }} finally {self._block(node.finalbody)}"

    def _contexts(self, items: list[ast.withitem], body: list[ast.stmt]) -> str:
        if not items:
            return self._block(body)
        context, target = f"context{next(self._numbers)}", items[0].optional_vars
        made, entered = self._value(items[0].context_expr), f"{context}.enter()"
        first = self._assignment(target, entered) if target else f"{entered};"
        return (
            f"{{ const {context} = new Context({made}); {first}"
            f" try {self._contexts(items[1:], body)} catch (error) {{ {context}.exit(error); }}"
            f" finally {{ {context}.exit(); }} }}"
        )

    def _case(self, case: ast.match_case) -> str:
        guard = self._test(case.guard) if case.guard else "true"
        return f"if ({self._fits(case.pattern, 'subject')} && {guard}) {self._block(case.body)}"

    def _fits(self, pattern: ast.pattern, subject: str) -> str:
        match pattern:
            case ast.MatchValue(given):
                return f"same({subject}, {self._value(given)})"
            case ast.MatchSingleton(constant):
                return f"{subject} === {json.dumps(constant)}"
            case ast.MatchOr(patterns):
                return f"({' || '.join(self._fits(each, subject) for each in patterns)})"
            case ast.MatchAs(inner, name):
                fits = self._fits(inner, subject) if inner else "true"
                return f"({fits} && ({name}$ = {subject}, true))" if name else fits
            case ast.MatchStar(name):
                return self._fits(ast.MatchAs(None, name), subject)
            case ast.MatchSequence(patterns):
                starred = next((index for index, each in enumerate(patterns) if isinstance(each, ast.MatchStar)), -1)
                length = f"=== {len(patterns)}" if starred < 0 else f">= {len(patterns) - 1}"
                items = f"unpack({subject}, {len(patterns)}, {starred})"
                parts = [self._fits(each, f"{items}[{index}]") for index, each in enumerate(patterns)]
                return " && ".join([f"Array.isArray({subject})", f"{subject}.length {length}", *parts])
            case ast.MatchMapping(keys, patterns, None):
                parts = [f"isInstance({subject}, dict)"]
                for key, each in zip(map(self._value, keys), patterns, strict=True):
                    parts += [f"{subject}.has({key})", self._fits(each, f"{subject}.get({key})")]
                return " && ".join(parts)
            case ast.MatchClass(kind, patterns, names, named):
                parts = [self._fits(each, f"matched({subject}, {index})") for index, each in enumerate(patterns)]
                for name, each in zip(names, named, strict=True):
                    self._linker.mention(name, pattern.lineno)
                    parts.append(self._fits(each, f'getAttribute({subject}, "{name}")'))
                return " && ".join([f"isInstance({subject}, {self._value(kind)})", *parts])
        return f"{self._linker.gap('This kind of pattern', pattern.lineno)}()"

    # Expressions. `t` holds a value that the next step needs again.

    def _test(self, node: ast.expr) -> str:
        return f"truth({self._value(node)})"

    def _listed(self, nodes: Iterable[ast.expr | None]) -> str:
        return ", ".join(map(self._value, nodes))

    def _known(self, node: ast.expr | None) -> Any:
        """The value of a global, or of an attribute of a module. Otherwise MISSING."""
        match node:
            case ast.Name(name) if name not in self._locals:
                return self._imported[name] if name in self._imported else self._around.lookup(name)
            case ast.Attribute(owner, name) if isinstance(module := self._known(owner), ModuleType):
                found = getattr(module, name, MISSING)
                return MISSING if module in _OF_THIS_MACHINE and not isinstance(found, int) else found
        return MISSING

    def _value(self, node: ast.expr | None) -> str:
        value, listed = self._value, self._listed
        if node and (known := self._known(node)) is not MISSING:
            return self._linker.named(known, node.lineno)
        match node:
            case None:
                return "null"
            case ast.Constant(constant):
                if isinstance(constant, str):  # it may be for `getattr`
                    self._linker.mention(constant, 0)
                return self._linker.named(constant, node.lineno)
            case ast.Name(name):
                return f"{name}$" if name in self._locals else self._linker.gap(name, node.lineno)
            case ast.Attribute(ast.Call(ast.Name("super"), []), name):
                self._linker.mention(name, node.lineno)
                return f'inherited({value(ast.Name("__class__", lineno=0))}, {self._root.args.args[0].arg}$, "{name}")'
            case ast.Attribute(owner, name):
                self._linker.mention(name, node.lineno)
                return f'getAttribute({value(owner)}, "{name}")'
            case ast.Subscript(owner, key):
                return f"getItem({value(owner)}, {value(key)})"
            case ast.Slice(start, stop, step):
                return f"new Slice({listed([start, stop, step])})"
            case ast.Starred(items):
                return f"...iterate({value(items)})"
            case ast.Call():
                return self._call(node)
            case ast.BinOp(left, operator, right):
                return f"{_OPERATORS[type(operator)]}({listed([left, right])})"
            case ast.UnaryOp(operator, operand):
                return f"{_OPERATORS[type(operator)]}({value(operand)})"
            case ast.BoolOp(operator, [first, *others]):
                rest = value(ast.BoolOp(operator, others) if others[1:] else others[0])
                return f"({'!' * isinstance(operator, ast.Or)}truth(t = {value(first)}) ? {rest} : t)"
            case ast.Compare(left, [operator], [right]):
                return f"{_OPERATORS[type(operator)]}({listed([left, right])})"
            case ast.Compare(left, operators, rights):
                links = zip(operators, [value(left), *["t"] * len(rights)], map(value, rights), strict=False)
                return f"({' && '.join(f'truth({_OPERATORS[type(op)]}({a}, t = {b}))' for op, a, b in links)})"
            case ast.IfExp(test, body, otherwise):
                return f"({self._test(test)} ? {value(body)} : {value(otherwise)})"
            case ast.NamedExpr(ast.Name(name), given):
                return f"({name}$ = {value(given)})"
            case ast.List(items):
                return f"[{listed(items)}]"
            case ast.Tuple(items):
                return f"tupleOf([{listed(items)}])"
            case ast.Set(items) if all(isinstance(item, ast.Constant) for item in items):  # Python orders these itself
                return f"setOf({self._linker.named(eval(ast.unparse(node)), node.lineno)})"
            case ast.Set(items):
                return f"setOf([{listed(items)}])"
            case ast.Dict(keys, values):
                return self._dict((value(key) if key else None, each) for key, each in zip(keys, values, strict=True))
            case ast.GeneratorExp(item, loops):
                return self._comprehension(item, loops)
            case ast.ListComp(item, loops):
                return f"[...{self._comprehension(item, loops)}]"
            case ast.SetComp(item, loops):
                return f"setOf({self._comprehension(item, loops)})"
            case ast.DictComp(key, item, loops):
                return f"new Dict({self._comprehension(ast.List([key, item]), loops)})"
            case ast.JoinedStr(parts):
                return f"({' + '.join(map(value, parts)) or json.dumps('')})"
            case ast.FormattedValue(given, conversion, specification):
                converted = {ord("r"): "repr", ord("s"): "str"}.get(conversion, "")
                return f"format({converted}({value(given)}), {value(specification)})"
            case ast.Lambda(parameters, body):
                returned = ast.Return(body, lineno=node.lineno)
                return self._closure(ast.FunctionDef("", parameters, [returned], []))
            case ast.Yield(given):
                return f"(yield {value(given)})"
            case ast.YieldFrom(items):
                return f"(yield* iterate({value(items)}))"
        return f"{self._linker.gap('This kind of expression', self._line)}()"

    def _call(self, node: ast.Call) -> str:
        target, given = node.func, self._listed(node.args)
        if node.keywords:
            keywords = self._dict((each.arg and json.dumps(each.arg), each.value) for each in node.keywords)
            return f"callWith({self._value(target)}, [{given}], {keywords})"
        method = self._value(target)
        if isinstance(target, ast.Attribute) and method.startswith("getAttribute("):  # this spares binding it
            return f"invoke{method.removeprefix('getAttribute')[:-1]}, {given})"
        return f"callable({method})({given})"

    def _dict(self, entries: Iterable[tuple[str | None, ast.expr]]) -> str:
        """An entry with no key is a dict to merge in."""
        parts = [f"[{key}, {self._value(v)}]" if key else f"...entriesOf({self._value(v)})" for key, v in entries]
        return f"new Dict([{', '.join(parts)}])"

    def _comprehension(self, item: ast.expr, loops: list[ast.comprehension]) -> str:
        first, outer = self._value(loops[0].iter), self._locals
        own = {name for loop in loops for name in bound_names(ast.Expr(loop.target))}
        self._locals |= own
        body = f"yield {self._value(item)};"
        for loop in reversed(loops):
            items = "first" if loop is loops[0] else self._value(loop.iter)
            tests = "".join(f"if ({self._test(test)}) " for test in loop.ifs)
            body = f"for (const item of iterate({items})) {{ {self._assignment(loop.target, 'item')} {tests}{body} }}"
        self._locals = outer
        return f"(function* (first) {{ let t{''.join(f', {name}$' for name in sorted(own))}; {body} }})({first})"


def _names_bound_in(function: ast.FunctionDef) -> set[str]:
    caught = {node.name for node in own_nodes(function) if isinstance(node, _NAMING) and node.name}
    inline = {node.target.id for node in ast.walk(function) if isinstance(node, ast.NamedExpr)}  # in comprehensions too
    return {*bound_names(function), *caught, *inline}


def _imports(node: ast.Import | ast.ImportFrom) -> dict[str, Any]:
    """Of the modules that are loaded. The export has played the game, so no other is needed."""
    if isinstance(node, ast.ImportFrom):
        module = sys.modules.get(node.module or "")
        return {each.asname or each.name: getattr(module, each.name, MISSING) for each in node.names}
    paths = {each.asname or each.name.partition(".")[0]: each.name if each.asname else None for each in node.names}
    return {name: sys.modules.get(path or name, MISSING) for name, path in paths.items()}

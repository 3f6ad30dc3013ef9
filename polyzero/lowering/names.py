"""The first layer of the lowering pass: what each name in a function stands for.

Each comprehension, lambda and inner function becomes a function of its own, which is handed the variables that it uses.
Each global name is replaced by a constant or an `Operation`.
"""

import ast
import inspect
from contextlib import suppress
from types import FunctionType, ModuleType
from typing import Any, NamedTuple, Self

from polyzero.lowering import objects, rewrites, values
from polyzero.lowering.functions import Function, Lowered
from polyzero.lowering.obstacles import Obstacle
from polyzero.lowering.operations import bind
from polyzero.lowering.rewrites import Unsupported, load, statements
from polyzero.lowering.scopes import Comprehension, bound_names, escaping_names, free_names, own_nodes, parameters_of
from polyzero.lowering.surroundings import MISSING, Surroundings, stand_in

REMEMBERS = "Compiled rules cannot change a global. Work it out afresh, or keep it in `state`."
_ESCAPES = "What `:=` binds in a comprehension cannot be used after it. Write it out as a loop."
_FOR_TEMPLATES = {"_len_": len, "_isinstance_": isinstance, "_first_": values.first}  # which no game will hide


class Inner(NamedTuple):
    function: Function
    captured: list[str]  # the variables of the functions around it that it uses, which it is handed first


class Names(ast.NodeTransformer):
    def __init__(self, around: Surroundings, inner: dict[str, Inner], captured: list[str]) -> None:
        self.around, self._inner, self._captured = around, inner, captured
        self.locals: set[str] = set()
        self._globals: dict[str, Any] = {"__name__": __name__}
        self._given: dict[str, Any] = dict(_FOR_TEMPLATES)
        self._obstacles: list[Obstacle] = []
        self._callees: list[Function] = []

    def lower(self, node: ast.FunctionDef) -> Lowered:
        names = dict.fromkeys([*self._captured, *(each.arg for each, _, _ in parameters_of(node))])
        (lowered,) = statements(f"def {node.name}({', '.join(names)}): pass", node)
        try:
            if node.args.kwarg:
                raise Unsupported("Name the parameters in place of `**`.")
            if clash := set(self._captured) & set(bound_names(node)):
                raise Unsupported(f"Rename `{min(clash)}`, which hides a variable that an inner function uses.")
            refused = [ast.Expr(self._obstacle(name, Unsupported(_ESCAPES))) for name in escaping_names(node)]
            rewrites.collect_yields(node)
            rewrites.box_nonlocals(node, set(bound_names(node)))
            self._enter(node)
            lowered.body = [*refused, *self.block(node.body)]
        except Unsupported as cause:
            lowered.body = [ast.Return(self._obstacle(node, cause))]
        tree = ast.fix_missing_locations(ast.Module([lowered], []))
        code = compile(tree, self.around.file or "<polyzero>", "exec", dont_inherit=True).co_consts[0]
        return Lowered(FunctionType(code, self._globals), self._obstacles, self._callees)

    def visit(self, node: ast.AST) -> Any:
        """An obstacle is noted and passed over, so that one pass finds all."""
        try:
            lowered = super().visit(node)
        except Unsupported as cause:
            lowered = self._obstacle(node, cause)
            if isinstance(node, ast.stmt):
                lowered = [ast.Expr(lowered), *self.block(node.body if isinstance(node, ast.Try | ast.With) else [])]
        for each in lowered if isinstance(lowered, list) else [lowered]:
            if not hasattr(each, "lineno"):
                ast.copy_location(each, node)
        return lowered

    def block(self, body: list[ast.stmt]) -> list[ast.stmt]:
        lowered = [self.visit(statement) for statement in body]
        return [each for some in lowered for each in (some if isinstance(some, list) else [some])] or [ast.Pass()]

    def name(self, value: Any) -> ast.expr:
        """A global that holds the value as it is."""
        self._globals[name := f"_global{len(self._globals)}"] = value
        self._callees += [value] if isinstance(value, Function) else []
        return load(name)

    def call(self, function: Any, *arguments: ast.expr) -> ast.expr:
        return ast.Call(self.name(function), list(arguments), [])

    def _obstacle(self, node: Any, cause: Exception) -> ast.expr:
        self._obstacles.append(Obstacle(self.around.file, getattr(node, "lineno", 0), str(cause)))
        return self.call(values.unknown)

    # Globals

    def static(self, node: ast.expr) -> Any:
        """The value of a global name, or of attributes of one. The methods of a container are left to the library."""
        if isinstance(node, ast.Name) and node.id not in self.locals and node.id not in self._inner:
            return self._given.get(node.id) or self.around.lookup(node.id)
        if isinstance(node, ast.Attribute) and (owner := self.static(node.value)) is not MISSING:
            found = getattr(owner, node.attr, MISSING)
            is_own_method = inspect.ismethod(found) and not isinstance(owner, dict)
            if isinstance(owner, ModuleType | type) or is_own_method or not callable(found):
                return found
        return MISSING

    def constant(self, value: Any) -> ast.expr:
        if inspect.ismethod(value):
            return self.call(bind, self.constant(value.__func__), self.constant(value.__self__))
        thing, is_called = stand_in(value, self.around.lowered)
        if thing is None or type(thing) in (bool, int, float):
            return ast.Constant(thing)
        return self.call(thing) if is_called else self.name(thing)

    def looked_at(self, node: ast.expr) -> Any:
        """For a value that is only read: a flat literal, or a constant's items, need not be made each time."""
        with suppress(ValueError, Unsupported):
            match node:
                case ast.Call(ast.Attribute(owner, "items" | "keys" | "values" | "split" as method), [], []):
                    value = ast.literal_eval(owner) if self.static(owner) is MISSING else self.static(owner)
                    if isinstance(value, dict | str) and value:
                        return self.constant(list(getattr(value, method)()))
                case ast.List() | ast.Dict() if value := ast.literal_eval(node):
                    if sum(isinstance(part, ast.List | ast.Dict | ast.Set) for part in ast.walk(node)) == 1:
                        return self.constant(value)
        return self.visit(node)

    def require_local(self, changed: ast.expr) -> None:
        while isinstance(changed, ast.Subscript):
            changed = changed.value
        if (value := self.static(changed)) is not MISSING and not isinstance(value, ModuleType | type):
            raise Unsupported(REMEMBERS)

    def as_name(self, value: Any) -> ast.expr:
        """A name for any value, for code that is yet to be visited."""
        self._given[name := f"_given{len(self._given)}"] = value
        return load(name)

    def visit_Constant(self, node: ast.Constant) -> ast.expr:
        return node if node.value is ... else self.constant(node.value)

    def visit_Name(self, node: ast.Name) -> ast.expr:
        if not isinstance(node.ctx, ast.Load) or node.id in self.locals or rewrites.is_temporary(node.id):
            return node
        if node.id in self._inner:
            return self._closure(self._inner[node.id])
        if (value := self.static(node)) is MISSING:
            raise Unsupported(f"`{node.id}` is not defined.")
        return self.constant(value)

    def visit_Attribute(self, node: ast.Attribute) -> ast.expr:
        if isinstance(node.ctx, ast.Load) and (value := self.static(node)) is not MISSING:
            return self.constant(value)
        if isinstance(node.ctx, ast.Load) and (special := self.around.attribute(node.attr)):
            return self.call(special[0], self.visit(node.value), self.constant(special[1]))
        return ast.Attribute(self.visit(node.value), node.attr, node.ctx)

    def visit_Subscript(self, node: ast.Subscript) -> ast.expr:
        if not isinstance(node.ctx, ast.Load):
            self.require_local(node.value)
        elif isinstance(node.slice, ast.Constant) and isinstance(node.slice.value, str):
            return self.call(objects.entry(node.slice.value), self.looked_at(node.value), self.visit(node.slice))
        return ast.Subscript(self.looked_at(node.value), self.visit(node.slice), node.ctx)

    # Inner functions

    def is_inner(self, name: str) -> bool:
        return name in self._inner

    def _enter(self, node: ast.FunctionDef) -> None:
        """Inner functions may call each other, so all get their variables before any is lowered."""
        bound, definitions = bound_names(node), {}
        for part in own_nodes(node):
            match part:
                case ast.FunctionDef(name, decorator_list=[]) if bound.count(name) == 1:
                    definitions[name] = part
                case ast.Assign([ast.Name(name)], ast.Lambda() as value) if bound.count(name) == 1:
                    definitions[name] = rewrites.as_definition(value)
        self.locals = {*self._captured, *bound} - set(definitions)
        self._inner = {name: inner for name, inner in self._inner.items() if name not in bound}
        self._inner |= {name: self._lift(part, []) for name, part in definitions.items()}
        for _ in definitions:
            for name, part in definitions.items():
                self._inner[name].captured[:] = self._variables_of(part)

    def _variables_of(self, node: ast.FunctionDef) -> list[str]:
        free = free_names(node)
        return sorted((free & self.locals).union(*(self._inner[name].captured for name in free & set(self._inner))))

    def _lift(self, node: ast.FunctionDef, captured: list[str]) -> Inner:
        own = [
            inspect.Parameter(each.arg, kind, default=self._default(value)) for each, kind, value in parameters_of(node)
        ]

        def signature() -> inspect.Signature:
            first = [inspect.Parameter(f"_captured_{name}", inspect.Parameter.POSITIONAL_ONLY) for name in captured]
            return inspect.Signature([*first, *own])

        function = Function(signature, self.around.file, lambda: self._fresh(captured).lower(node))
        self._callees.append(function)
        return Inner(function, captured)

    def _fresh(self, captured: list[str]) -> Self:
        return type(self)(self.around, self._inner, captured)

    def _default(self, node: ast.expr | None) -> Any:
        if node is None:
            return inspect.Parameter.empty
        try:
            return ast.literal_eval(node) if self.static(node) is MISSING else self.static(node)
        except ValueError:
            raise Unsupported("A default of an inner function or lambda must be a constant.") from None

    def _closure(self, inner: Inner) -> ast.expr:
        return self.call(bind, self.name(inner.function), *map(load, inner.captured))

    def loops(self, node: Comprehension, consumer: str) -> ast.expr:
        """A comprehension, as a call."""
        definition = rewrites.as_loops(node, consumer)
        inner = self._lift(definition, self._variables_of(definition))
        return self.call(inner.function, *map(load, inner.captured), self.looked_at(node.generators[0].iter))

    def visit_Lambda(self, node: ast.Lambda) -> ast.expr:
        definition = rewrites.as_definition(node)
        return self._closure(self._lift(definition, self._variables_of(definition)))

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.stmt:
        if node.name not in self._inner:
            raise Unsupported("Define it once and with no decorator, or at the top of the file.")
        return ast.Pass()


def refusing(remedy: str) -> Any:
    """A visitor for syntax that does not compile."""

    def visit(self: Names, node: ast.AST) -> None:
        raise Unsupported(remedy)

    return visit

"""The last layer of the lowering pass, which takes a function in everyday Python to one that numba can compile."""

import ast
from typing import Any

from polyzero.lowering import objects, rewrites, values
from polyzero.lowering.expressions import Expressions
from polyzero.lowering.names import REMEMBERS, refusing
from polyzero.lowering.rewrites import Unsupported, load, statements, store, temporary


class Lowering(Expressions):
    visit_Try = refusing("Test for the case with `if` instead.")
    visit_With = refusing("Rules cannot use `with`.")
    visit_Global = refusing(REMEMBERS)
    visit_ClassDef = refusing("Define it at the top of the file.")
    visit_Import = visit_ImportFrom = refusing("Import it at the top of the file.")

    def _branch(self, test: ast.expr, outcome: bool, body: list[ast.stmt]) -> list[ast.stmt]:
        names = self.present_if(test, outcome)
        return [
            *(ast.Assign([store(name)], self.call(values.present, load(name))) for name in names),
            *self.block(body),
        ]

    def visit_If(self, node: ast.If) -> ast.stmt:
        taken, passed = self._branch(node.test, True, node.body), self._branch(node.test, False, node.orelse)
        return ast.If(self.test(node.test), taken, passed)

    def visit_While(self, node: ast.While) -> ast.stmt:
        taken = self._branch(node.test, True, node.body)
        return ast.While(self.test(node.test), taken, self.block(node.orelse))

    def visit_For(self, node: ast.For) -> ast.stmt:
        body = [*self._assign(node.target, item := temporary()), *self.block(node.body)]
        return ast.For(store(item), self.iterable(node.iter), body, self.block(node.orelse))

    def visit_Match(self, node: ast.Match) -> list[ast.stmt]:
        return self.block(rewrites.as_branches(node, self.static))

    def visit_Assign(self, node: ast.Assign) -> list[ast.stmt]:
        match node.targets, node.value:
            case [ast.Name(name)], _ if self.is_inner(name):
                return [ast.Pass()]
            case [ast.Tuple(targets)], ast.Tuple(parts) if len(targets) == len(parts):
                if not any(isinstance(part, ast.Starred) for part in (*targets, *parts)):
                    return self._assign_each(targets, parts)
        value = ast.Assign([store(name := temporary())], self.visit(node.value))
        return [value, *(step for target in node.targets for step in self._assign(target, name))]

    def _assign_each(self, targets: list[ast.expr], parts: list[ast.expr]) -> list[ast.stmt]:
        names, steps = [temporary() for _ in targets], list[ast.stmt]()
        for name, part in zip(names, parts, strict=True):
            at_risk = isinstance(part, ast.Attribute) and any(isinstance(each, ast.Attribute) for each in targets)
            value = self.call(values.detached, self.visit(part)) if at_risk else self.visit(part)
            steps.append(ast.Assign([store(name)], value))
        return [*steps, *(step for pair in zip(targets, names, strict=True) for step in self._assign(*pair))]

    def _assign(self, target: ast.expr, name: str) -> list[ast.stmt]:
        match target:
            case ast.Attribute(owner, field):
                self.require_local(owner)
                found = ast.NamedExpr(store(held := temporary()), self.visit(owner))
                value = self.call(objects.fitting(field), load(name), found)
                return [ast.Assign([ast.Attribute(load(held), field, ast.Store())], value)]
            case ast.Tuple(parts) | ast.List(parts) if any(isinstance(part, ast.Starred) for part in parts):
                return self.block(rewrites.as_slices(target, parts, name))
            case ast.Tuple(parts) | ast.List(parts):
                names = [temporary() for _ in parts]
                each = ast.Tuple(list(map(store, names)), ast.Store())
                unpack = ast.Assign([each], self.call(values.iterable, load(name)))
                return [unpack, *(step for pair in zip(parts, names, strict=True) for step in self._assign(*pair))]
        return [self._unless_refused(target, lambda lowered: ast.Assign([lowered], load(name)))]

    def _unless_refused(self, target: ast.expr, statement: Any) -> ast.stmt:
        lowered = self.visit(target)
        return ast.Expr(lowered) if isinstance(lowered, ast.Call) else statement(lowered)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> list[ast.stmt]:
        return self.visit_Assign(ast.Assign([node.target], node.value)) if node.value else [ast.Pass()]

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.stmt:
        return self._unless_refused(node.target, lambda target: ast.AugAssign(target, node.op, self.visit(node.value)))

    def visit_Expr(self, node: ast.Expr) -> list[ast.stmt]:
        if isinstance(node.value, ast.YieldFrom):
            item = temporary()
            return self.block(statements(f"for {item} in ITEMS: yield {item}", node, ITEMS=node.value.value))
        return [ast.Pass() if isinstance(node.value, ast.Constant) else ast.Expr(self.visit(node.value))]

    def visit_Nonlocal(self, node: ast.Nonlocal) -> ast.stmt:
        return ast.Pass()

    def visit_Assert(self, node: ast.Assert) -> ast.stmt:
        return ast.Assert(self.test(node.test), node.msg and self._message(node.msg))

    def visit_Raise(self, node: ast.Raise) -> ast.stmt:
        error, parts = (node.exc.func, node.exc.args) if isinstance(node.exc, ast.Call) else (node.exc, [])
        if not (error and isinstance(kind := self.static(error), type)):
            raise Unsupported("Raise a new exception, such as ValueError(...).")
        return ast.Raise(self.call(kind, *map(self._message, parts)), None)

    def _message(self, node: ast.expr) -> ast.expr:
        """A message that is worked out is given as it is spelled."""
        value = node.value if isinstance(node, ast.Constant) else self.static(node)
        return ast.Constant(value if isinstance(value, str | int) else ast.unparse(node))

"""Which names a piece of code binds, and which it takes from around it."""

import ast
from collections.abc import Iterator
from inspect import Parameter
from typing import Any

Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
Scope = ast.FunctionDef | ast.Lambda | Comprehension


def own_nodes(scope: ast.AST) -> Iterator[ast.AST]:
    """The nodes of a scope, with the scopes inside it but not their contents."""
    waiting = list(ast.iter_child_nodes(scope))
    while waiting:
        yield (node := waiting.pop())
        if not isinstance(node, Scope):
            waiting += ast.iter_child_nodes(node)


def bound_names(scope: ast.AST) -> list[str]:
    """Once for each place that binds it."""
    names, outer = [], set[str]()
    for node in own_nodes(scope):
        match node:
            case ast.Name(name, ast.Store()) | ast.arg(name) | ast.FunctionDef(name) | ast.MatchAs(name=str(name)):
                names.append(name)
            case ast.MatchStar(name=str(name)):
                names.append(name)
            case ast.Nonlocal(shared) | ast.Global(shared):
                outer.update(shared)
    return [name for name in names if name not in outer]


def free_names(scope: ast.AST) -> set[str]:
    nodes = list(own_nodes(scope))
    names = {node.id for node in nodes if isinstance(node, ast.Name)}
    names = names.union(*(free_names(node) for node in nodes if isinstance(node, Scope))) - set(bound_names(scope))
    if isinstance(scope, Comprehension):  # its first iterable is worked out around it
        names |= free_names(ast.Expr(scope.generators[0].iter))
    return names


def escaping_names(scope: ast.AST) -> Iterator[ast.Name]:
    """The targets of `:=` in a scope's comprehensions, where the next mention after the comprehension reads them."""
    nodes = list(own_nodes(scope))
    for part in (node for node in nodes if isinstance(node, Comprehension)):
        end = (part.end_lineno, part.end_col_offset)
        for target in (node.target for node in ast.walk(part) if isinstance(node, ast.NamedExpr)):
            mentions = [node for node in nodes if isinstance(node, ast.Name) and node.id == target.id]
            later = [((n.lineno, n.col_offset), isinstance(n.ctx, ast.Load)) for n in mentions]
            if min((each for each in later if each[0] >= end), default=(end, False))[1]:
                yield target


def parameters_of(function: ast.FunctionDef) -> list[tuple[ast.arg, Any, ast.expr | None]]:
    """Each with its kind, as `inspect` names it, and its default."""
    given = function.args
    positional = [*given.posonlyargs, *given.args]
    defaults = [*[None] * (len(positional) - len(given.defaults)), *given.defaults]
    return [
        *((each, Parameter.POSITIONAL_OR_KEYWORD, value) for each, value in zip(positional, defaults, strict=True)),
        *([(given.vararg, Parameter.VAR_POSITIONAL, None)] if given.vararg else []),
        *(
            (each, Parameter.KEYWORD_ONLY, value)
            for each, value in zip(given.kwonlyargs, given.kw_defaults, strict=True)
        ),
    ]

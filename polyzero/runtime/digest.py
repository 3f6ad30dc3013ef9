"""A hash of the rules in a user's files, which leaves out only what cannot bear on them.

It is taken from syntax trees, so it is the same on every machine. Comments, layout, docstrings and annotations never
enter it. Of the statements at the top of each file, those count that changed a name which the rules use.
"""

import ast
import hashlib
import site
import symtable
import sys
import sysconfig
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from polyzero.files import decode

_FIRST_RULES = ("setup", "start", "legal", "play", "stuck", "timeout", "observe")
_RULES = (*_FIRST_RULES, "standing", "play_together", "Options")
_FOR_MOVES = ("heuristic", "move_name", "move_note", "move_badge", "move_warning", "move_picture", "clicks")
_FOR_PEOPLE = (*_FOR_MOVES, "draw", "diagram", "events", "ending", "rule_book")
_REFLECTION = {"globals", "eval", "exec", "vars", "getattr", "__import__", "import_module"}  # these reach any name
_DECLARATIONS = ("chance", "returns", "payoff")  # they describe the rules, and may be added to them later
_DEFINITIONS = (ast.FunctionDef, ast.ClassDef)


class Digests(NamedTuple):
    current: str
    first: str  # as release 0.1 worked it out, which missed some changes


class _Statement(NamedTuple):
    file: str  # empty for the game's own, which may be renamed
    tree: ast.stmt
    changes: set[str]


def digests_of(path: Path, sources: dict[str, bytes], changed: dict[str, list[set[str]]]) -> Digests:
    """`sources` holds the game's file at `path` and the modules from its folder. `changed` is from `Effects`."""
    statements = [
        _Statement("" if name == path.name else name, *statement)
        for name, source in sources.items()
        for tree, changes in zip(_parsed(source, *_DECLARATIONS, "seats").body, changed.get(name, ()), strict=False)
        for statement in _split(tree, changes)
    ]
    kept = _bearing_on_rules(statements, several_files=len(sources) > 1)
    trees = [statement.tree for statement in kept]
    lines = [f"{name}:{line}" for name in sorted({s.file for s in kept}) for line in _in_order(name, statements, kept)]
    return Digests(_hash([*lines, *_modules_elsewhere(trees, set()), *_data_files(path, trees)]), _first(sources))


def _split(tree: ast.stmt, changes: set[str]) -> Iterator[tuple[ast.stmt, set[str]]]:
    """A statement, bare of all that is only for its reader. An import becomes one for each name."""
    match tree:
        case ast.Import(names):
            yield from ((ast.Import([name]), {name.asname or name.name.partition(".")[0]}) for name in names)
        case ast.ImportFrom(module, names, level):
            yield from ((ast.ImportFrom(module, [name], level), {name.asname or name.name}) for name in names)
        case ast.Expr(ast.Call(function)) if not changes and getattr(function, "id", "") != "print":
            yield tree, {"*"}  # its effect is out of sight, as that of seeding a library is
        case _ if bare := _Bare().visit(tree):
            yield bare, changes


class _Bare(ast.NodeTransformer):
    def generic_visit(self, node: ast.AST) -> ast.AST:
        super().generic_visit(node)
        if getattr(node, "body", None) == []:
            vars(node)["body"] = [ast.Pass()]
        return node

    def visit_Expr(self, node: ast.Expr) -> Any:
        return None if isinstance(node.value, ast.Constant) else self.generic_visit(node)

    def visit_arg(self, node: ast.arg) -> Any:
        return ast.arg(node.arg)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> Any:
        return node.value and self.generic_visit(ast.Assign([node.target], node.value))

    def visit_FunctionDef(self, node: ast.FunctionDef) -> Any:
        node.returns = None
        return self.generic_visit(node)

    def visit_ClassDef(self, node: ast.ClassDef) -> Any:
        """A class's annotations are its fields. The values of the options are stored beside the digest."""
        fields = [part for part in node.body if isinstance(part, ast.AnnAssign)]
        node.body = [part for part in node.body if part not in fields]
        self.generic_visit(node)
        node.body += fields if node.name != "Options" else []
        return node


def _bearing_on_rules(statements: list[_Statement], *, several_files: bool) -> list[_Statement]:
    kept, used = list[_Statement](), {*_RULES, "*"}
    if not any("setup" in statement.changes for statement in statements if not statement.file):
        used.add("env")  # the file defines a PettingZoo environment
    while found := [statement for statement in statements if statement.changes & used and statement not in kept]:
        kept += found
        used.update(*(_global_names(statement.tree, several_files) for statement in found))
        if any(_reflects(statement.tree) for statement in found):
            used.update(*(statement.changes - set(_FOR_PEOPLE) for statement in statements))
    return [statement for statement in statements if statement in kept]


def _global_names(tree: ast.AST, with_attributes: bool) -> set[str]:
    """All the names in a statement but the local variables of a function. An attribute may be another module's."""
    nodes = list(ast.walk(tree))
    names = {node.id for node in nodes if isinstance(node, ast.Name)}
    if isinstance(tree, ast.FunctionDef):
        names &= set(_globals_in(symtable.symtable(ast.unparse(ast.fix_missing_locations(tree)), "", "exec")))
    names |= {part for node in nodes if isinstance(node, ast.alias) for part in node.name.split(".")}
    return names | {node.attr for node in nodes if isinstance(node, ast.Attribute) and with_attributes}


def _globals_in(scope: symtable.SymbolTable) -> Iterator[str]:
    yield from (symbol.get_name() for symbol in scope.get_symbols() if symbol.is_global())
    for inner in scope.get_children():
        yield from _globals_in(inner)


def _reflects(tree: ast.stmt) -> bool:
    """`getattr(state, name)` is the one everyday use, and reaches no module."""
    return any(
        getattr(call.func, "attr", getattr(call.func, "id", "")) in _REFLECTION
        and not (call.args and getattr(call.args[0], "id", "") in ("state", "rules", "options"))
        for call in ast.walk(tree)
        if isinstance(call, ast.Call)
    )


def _in_order(file: str, statements: list[_Statement], kept: list[_Statement]) -> list[str]:
    """An import or a definition may be moved about, if nothing else touches its name. All else happens in order."""
    touched = Counter(name for statement in statements if statement.file == file for name in statement.changes)
    free, ordered = list[str](), list[str]()
    for statement in (statement for statement in kept if statement.file == file):
        movable = isinstance(statement.tree, (*_DEFINITIONS, ast.Import, ast.ImportFrom))
        once = all(touched[name] == 1 and name != "*" for name in statement.changes)
        (free if movable and once else ordered).append(_spelled(statement.tree))
    return [*sorted(free), *ordered]


def _modules_elsewhere(trees: Iterable[ast.AST], seen: set[str]) -> Iterator[str]:
    """The user's modules that the rules import from another folder. Those that are installed count as libraries."""
    installed = [*site.getsitepackages(), site.getusersitepackages(), *map(sysconfig.get_path, ("stdlib", "purelib"))]
    imports = [node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Import | ast.ImportFrom)]
    paths = [(getattr(node, "module", None) or "", alias.name) for node in imports for alias in node.names]
    for name in sorted({name for path in paths for name in (path[0], ".".join(path).lstrip("."))} - seen):
        seen.add(name)
        file = Path(getattr(sys.modules.get(name), "__file__", None) or "")
        if file.suffix == ".py" and name.partition(".")[0] != "polyzero" and file.is_file():
            if not any(map(file.is_relative_to, installed)):
                tree = _Bare().visit(_parsed(file.read_bytes(), *_DECLARATIONS))
                yield from (_spelled(tree), *_modules_elsewhere([tree], seen))


def _data_files(path: Path, trees: Iterable[ast.AST]) -> Iterator[str]:
    """The contents of the files in the game's folder that the rules name."""
    texts = {node.value for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Constant)}
    for name in sorted(text for text in texts if isinstance(text, str) and "." in text and not text.endswith(".py")):
        with suppress(OSError, ValueError):
            if (path.parent / name).is_file():
                yield decode((path.parent / name).read_bytes())


def _first(sources: dict[str, bytes]) -> str:
    """Stored files hold this digest, so it must never change."""
    unused = [statement for source in sources.values() for statement in _parsed(source, *_DECLARATIONS).body]
    names, used = set(_FIRST_RULES), []
    while found := [node for node in unused if _defined_by(node) & (names - {"Options"})]:
        unused = [node for node in unused if node not in found]
        used += found
        names |= {getattr(part, "id", getattr(part, "attr", "")) for node in found for part in ast.walk(node)}
    for node in used:
        if isinstance(node, ast.FunctionDef) and ast.get_docstring(node):
            del node.body[0]
    return _hash(sorted(map(_spelled, used)))


def _defined_by(statement: ast.stmt) -> set[str]:
    if isinstance(statement, _DEFINITIONS):
        return {statement.name}
    stored = [part for part in ast.walk(statement) if isinstance(getattr(part, "ctx", None), ast.Store)]
    return {name.id for part in stored for name in ast.walk(part) if isinstance(name, ast.Name)}


def _parsed(source: bytes, *left_out: str) -> ast.Module:
    """A file's syntax tree, without these keywords of `Spec`."""
    tree = ast.parse(decode(source))
    for node in ast.walk(tree):
        if isinstance(node, ast.Call) and getattr(node.func, "attr", getattr(node.func, "id", "")) == "Spec":
            node.keywords = [keyword for keyword in node.keywords if keyword.arg not in left_out]
    return tree


def _spelled(node: Any) -> str:
    """A syntax tree as text. Unlike `ast.unparse` and `ast.dump`, it is meant to stay the same in later Pythons."""
    if isinstance(node, list):
        return f"[{','.join(map(_spelled, node))}]"
    if not isinstance(node, ast.AST):
        return ascii(node)
    parts = [f"{name}={_spelled(value)}" for name, value in sorted(ast.iter_fields(node)) if value not in (None, [])]
    return f"{type(node).__name__}({','.join(parts)})"


def _hash(lines: Iterable[str]) -> str:
    return hashlib.sha256("\n".join(lines).encode(errors="backslashreplace")).hexdigest()[:16]

"""Which parts of a user's Python files can run, when only some of their functions are called.

A feature file often holds the training script too. This goes by names alone: a definition counts
once its name is used, in any of the files, by code that counts.
"""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

_NEVER_TRUE = (
    "__name__ == '__main__'",
    "'__main__' == __name__",
    "TYPE_CHECKING",
    "typing.TYPE_CHECKING",
)
_PATH_MAKERS = {"Path", "join", "dirname", "abspath", "resolve", "with_name", "str"}


def reachable(trees: Mapping[Path, ast.Module], called: Iterable[str]) -> dict[Path, list[ast.AST]]:
    """Each file's nodes that can run once it is imported, and the functions `called` are called."""
    nodes: dict[Path, list[ast.AST]] = {path: [] for path in trees}
    used: set[str | None] = {None, *called}
    waiting = [(_dormant_name(s), path, s) for path, tree in trees.items() for s in tree.body]
    while ready := [(path, statement) for name, path, statement in waiting if name in used]:
        waiting = [entry for entry in waiting if entry[0] not in used]
        for path, statement in ready:
            found = list(_walk(statement))
            nodes[path] += found
            used.update(map(name_of, found))
    return nodes


def name_of(node: ast.AST) -> str:
    """The last name in `a`, `x.a`, `x.a(...)` or `from x import a`; otherwise ""."""
    if isinstance(node, ast.Call):
        return name_of(node.func)
    if isinstance(node, ast.Attribute):
        return node.attr
    if isinstance(node, ast.alias):
        return node.name
    return node.id if isinstance(node, ast.Name) else ""


def _dormant_name(statement: ast.stmt) -> str | None:
    """The name that a statement defines, if it does nothing until that name is used."""
    if isinstance(statement, ast.FunctionDef) and not statement.decorator_list:
        return statement.name
    if isinstance(statement, ast.Assign) and len(statement.targets) == 1:
        calls = {name_of(node) for node in ast.walk(statement) if isinstance(node, ast.Call)}
        if isinstance(statement.targets[0], ast.Name) and calls <= _PATH_MAKERS:
            return statement.targets[0].id
    return None


def _walk(node: ast.AST) -> Iterator[ast.AST]:
    """As `ast.walk`, but not into what runs only in a script or for a type checker."""
    nodes = [node]
    for one in nodes:  # the list grows
        yield one
        if isinstance(one, ast.If) and ast.unparse(one.test) in _NEVER_TRUE:
            nodes += one.orelse
        else:
            nodes += ast.iter_child_nodes(one)

"""The files that `vendor` writes: one module of core/, joined with all that it imports."""

from __future__ import annotations

import ast
import os
import shlex
from collections import defaultdict
from collections.abc import Iterator
from pathlib import PurePath

from .. import core
from ..errors import ModelError
from .packing import package_files

_HEADER = """\
# SPDX-License-Identifier: MIT
# Copyright (c) 2026 The purecrf authors
#
# This file was made by purecrf {version}. Do not edit it.
{how_to_remake}
"""
COMMANDS = {"decoder": "purecrf vendor", "pycrfsuite": "purecrf vendor --pycrfsuite"}
_WIDTH = 88  # black's


def joined(entry: str, path: str, version: str) -> str:
    """The source of the file to write at `path`. Each module follows those that it imports."""
    files = package_files()
    modules: dict[str, str] = {}  # -> its code, less its docstring and imports
    imports: dict[str, set[str]] = defaultdict(set)  # a standard module -> the names taken from it

    def add(module: str) -> str:
        """Returns its docstring."""
        source = files[f"core/{module}.py"].decode()
        tree, end = ast.parse(source), 0
        for node in tree.body:
            if isinstance(node, ast.Import):
                imports[""].update(alias.name for alias in node.names)
            elif not isinstance(node, ast.ImportFrom):
                continue
            elif not node.level:
                imports[str(node.module)].update(alias.name for alias in node.names)
            elif node.module not in modules:
                add(str(node.module))
            end = node.end_lineno or 0
        docstring = ast.get_docstring(tree) or ""
        heading = (
            f"{'-' * (_WIDTH - 2)}\n{'Putting it together.' if module == entry else docstring}"
        )
        comment = "".join(f"# {line}".rstrip() + "\n" for line in heading.split("\n"))
        modules[module] = comment + "".join(source.splitlines(keepends=True)[end:])
        return docstring

    docstring = add(entry)
    header = _HEADER.format(version=version, how_to_remake=_how_to_remake(entry, path))
    opening = "\n".join([f'{header}"""{docstring}\n"""\n', *_import_lines(imports)])
    return "\n\n".join([f'{opening}\n\n__version__ = "{version}"\n', *modules.values()])


def _how_to_remake(entry: str, path: str) -> str:
    """The command as it was typed, unless its path is absolute or will not fit on a line."""
    file = PurePath(path)
    choices = [] if file.anchor else [("run", path.replace(os.sep, "/"))]
    choices.append(("run this in its folder", file.name))
    for advice, output in choices:
        line = f"#     {COMMANDS[entry]} -o {shlex.quote(output)}"
        if len(line) <= _WIDTH and line.isprintable():
            return f"# To remake or upgrade it, {advice}:\n{line}"
    return f"# To remake or upgrade it, run `{COMMANDS[entry]}` with -o and its path."


def _import_lines(imports: dict[str, set[str]]) -> Iterator[str]:
    """In isort's order: constants, then classes, then functions."""
    yield "from __future__ import annotations\n"
    yield from (f"import {module}" for module in sorted(imports[""]))
    for module in sorted(imports.keys() - {"", "__future__"}):
        names = sorted(imports[module], key=lambda name: (not name.isupper(), name))
        yield f"from {module} import {', '.join(names)}"


def entry_of(source: bytes) -> str | None:
    """Which of COMMANDS wrote a file, of any release, judged by its top. None if neither did."""
    if b" The purecrf authors" not in source[:200]:
        return None
    return "pycrfsuite" if COMMANDS["pycrfsuite"].encode() in source[:400] else "decoder"


def check_runs(data: bytes) -> None:
    """Refuse a JSON model that the joined decoder would refuse."""
    try:
        core.load(data)
    except ValueError as error:
        raise ModelError(f"the one file cannot run this model: {error}") from None

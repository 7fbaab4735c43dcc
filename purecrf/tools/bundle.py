"""One file that holds the decoder and a model: it runs as a program, and imports."""

from __future__ import annotations

import ast
import json
import os
import re
import zlib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path, PurePosixPath
from typing import Any, BinaryIO

from ..errors import InputError
from ..formats import bundled
from .archives import package_files, write_zip
from .bytecode import compiled

# The user's files lie together here. It comes last on the path, as their own folder did.
_OWN = "purecrf/data/own/"
_OWN_INIT = b"import sys\n\nsys.path.extend(__path__)\n"


def write_bundle(
    file: BinaryIO,
    model: bytes | None,
    encoding: str | None,
    functions: dict[str, Any],
    is_own: bool,
    read_as: Mapping[str, str],
    included: Mapping[str, Path],
) -> None:
    """Write a zip application whose default model is `model`, or else this copy's own.

    `functions` has the "tokenizer" and "features" to tag text with. Each is None, a tokenizer's
    name, or the command line's NamedFunction.
    `is_own` says that `model` was made from this copy's own, whose other files then stay.
    `included` is what `included_files` returns.
    The same sources, model and Python give the same bytes: entries are sorted and carry no dates.
    """
    entries = {f"purecrf/{name}": data for name, data in package_files().items()}
    entries["__main__.py"] = entries["purecrf/__main__.py"].replace(b"from .", b"from purecrf.")
    if model is None:
        bundled.read_bundled()  # refuses if there is none to carry over
    else:
        entries.pop(f"purecrf/data/{bundled.INGREDIENTS}", None)
        entries = {name: data for name, data in entries.items() if is_own or not _is_model(name)}
        entries[f"purecrf/data/{bundled.CHOSEN}"] = model
        entries[f"purecrf/data/{bundled.CHOSEN_ENCODING}"] = (encoding or "utf-8").encode()
    entries.update(compiled({name: data for name, data in entries.items() if _is_ours(name)}))
    entries.update(_function_entries(functions))
    entries.update({_OWN + name: path.read_bytes() for name, path in included.items()})
    if own := [PurePosixPath(name.removeprefix(_OWN)) for name in entries if name.startswith(_OWN)]:
        entries["purecrf/data/__init__.py"] = b""
        entries[f"{_OWN}__init__.py"] = _OWN_INIT
        # In a zip, a folder with no __init__.py can be imported only if it has an entry.
        entries.update({f"{_OWN}{up}/": b"" for name in own for up in name.parents if up.name})
    if read_as:
        entries[f"purecrf/data/{bundled.CHOSEN_READINGS}"] = json.dumps(read_as).encode()
    file.write(b"#!/usr/bin/env python3\n")
    write_zip(file, entries, compress=True)


def _function_entries(functions: dict[str, Any]) -> Iterator[tuple[str, bytes]]:
    """A file's code is packed. A module is only named: it must be importable where this runs."""
    for key, function in functions.items():
        if getattr(function, "is_file", False):
            source = Path(function.place).read_bytes()
            # By content: one file with both functions runs once, and none replaces another.
            stem = re.sub(r"\W", "_", Path(function.place).stem, flags=re.ASCII)  # for tracebacks
            module = f"{stem}_{zlib.crc32(source):08x}"
            yield f"{_OWN}{module}.py", source
            function = f".data.own.{module}:{function.name}"
        if function:
            reference = getattr(function, "reference", function)
            yield f"purecrf/data/{bundled.CHOSEN_FUNCTIONS[key]}", reference.encode()


def included_files(functions: dict[str, Any], paths: Sequence[str]) -> dict[str, Path]:
    """Each file by its name in the bundle: its path from a function's folder, or its bare name."""
    named = [function for function in functions.values() if callable(function)]
    folders = [_absolute(f.place).parent if f.is_file else Path.cwd() for f in named]
    included: dict[str, Path] = {}
    for path in map(_absolute, paths):
        inside = [path.relative_to(folder) for folder in folders if folder in path.parents]
        for name in [relative.as_posix() for relative in inside] or [path.name]:
            if name == "__init__.py":
                raise InputError(f"{path} cannot be packed: its folder is no package in a bundle")
            if included.setdefault(name, path) != path:
                raise InputError(f"{included[name]} and {path} would both be packed as {name}")
    return included


def check_needs(functions: dict[str, Any], included: Mapping[str, Path]) -> list[str]:
    """Find now what would be missed only once deployed.

    A neighbour that is imported but not packed is an error. That code opens a data file is only
    a guess, so this returns advice about those.
    """
    places = [f.place for f in functions.values() if getattr(f, "is_file", False)]
    modules = {path: path.parent for path in map(_absolute, places)}  # -> where its imports start
    for name, path in included.items():
        if name.endswith(".py"):
            modules[path] = path.parents[name.count("/")]
    advice = []
    packed = set(included.values())
    for path, root in modules.items():
        source, shown = path.read_bytes(), os.path.relpath(path)
        try:
            nodes = list(ast.walk(ast.parse(source)))
        except (SyntaxError, ValueError) as error:
            raise InputError(f"{shown} is not valid Python: {error}") from None
        for name, file in _imported(nodes, path, root):
            if file not in packed and file != path:
                raise InputError(f"{shown} imports {name}; add --include {os.path.relpath(file)}")
        strings = {n.value for n in nodes if isinstance(n, ast.Constant) and type(n.value) is str}
        for name in sorted(strings):
            found = [
                _absolute(at / name) for at in (path.parent, Path()) if os.path.isfile(at / name)
            ]
            if found and not (found[0] in packed and b"get_data" in source):
                steps = (
                    "" if found[0] in packed else f"add --include {os.path.relpath(found[0])}, and "
                )
                advice.append(
                    f"{shown} names the file {name}; for the bundle to find it in any folder, "
                    f"{steps}read it with pkgutil.get_data(__name__, ...)"
                )
    return advice


def _imported(nodes: list[ast.AST], path: Path, root: Path) -> Iterator[tuple[str, Path]]:
    """The name and file of each module under `root` that the code at `path` imports."""
    for node in nodes:
        if not isinstance(node, (ast.Import, ast.ImportFrom)):
            continue
        start, names = root, [alias.name for alias in node.names]
        if isinstance(node, ast.ImportFrom):
            start = _absolute(path.joinpath(*[".."] * node.level)) if node.level else root
            names = [f"{node.module}.{name}" if node.module else name for name in names]
        for parts in (name.split(".") for name in names if name.partition(".")[0] != "purecrf"):
            for end in range(1, len(parts) + 1):
                module = start.joinpath(*parts[:end])
                for file in filter(Path.is_file, (module / "__init__.py", Path(f"{module}.py"))):
                    yield ".".join(parts[:end]), file


def _absolute(path: str | Path) -> Path:
    return Path(os.path.abspath(path))  # a link keeps its name, by which the code knows it


def _is_ours(name: str) -> bool:
    """Whether it is one of purecrf's own modules. A user's is packed with the model."""
    return name.endswith(".py") and not _is_model(name)


def _is_model(name: str) -> bool:
    return name.startswith("purecrf/data/")

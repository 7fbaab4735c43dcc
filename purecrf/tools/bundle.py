"""One file that holds the decoder and a model: it runs as a program, and imports."""

from __future__ import annotations

import ast
import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

from ..errors import InputError
from ..features.functions import NamedFunction
from ..formats import bundled
from .archives import package_files, write_zip
from .bytecode import compiled


def write_bundle(
    file: BinaryIO,
    model: bytes | None,
    encoding: str | None,
    functions: dict[str, Any],
    is_own: bool,
) -> None:
    """Write a zip application whose default model is `model`, or else this copy's own.

    `functions` has the "tokenizer" and "features" to tag text with, each of which may be None.
    `is_own` says that `model` was made from this copy's own, whose other files then stay.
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
    file.write(b"#!/usr/bin/env python3\n")
    write_zip(file, entries, compress=True)


def _function_entries(functions: dict[str, Any]) -> Iterator[tuple[str, bytes]]:
    """A file's code is packed. A module is only named: it must be importable where this runs."""
    for key, function in functions.items():
        if isinstance(function, NamedFunction) and function.is_file:
            source = Path(function.place).read_bytes()
            _check_alone(function.place, source)
            # By content: one file with both functions runs once, and none replaces another.
            stem = re.sub(r"\W", "_", Path(function.place).stem, flags=re.ASCII)  # for tracebacks
            module = f"{stem}_{zlib.crc32(source):08x}"
            yield f"purecrf/data/{module}.py", source
            yield "purecrf/data/__init__.py", b""
            function = f".data.{module}:{function.name}"
        if function:
            reference = getattr(function, "reference", function)
            yield f"purecrf/data/{bundled.CHOSEN_FUNCTIONS[key]}", reference.encode()


def _check_alone(path: str, source: bytes) -> None:
    """Refuse a file that imports one beside it, which would be missed only once deployed."""
    for node in ast.walk(ast.parse(source)):
        names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        names += [node.module or ""] if isinstance(node, ast.ImportFrom) else []
        for name in {name.partition(".")[0] for name in names} - {"purecrf", Path(path).stem}:
            beside = Path(path).parent / name
            if Path(f"{beside}.py").exists() or (beside / "__init__.py").exists():
                raise InputError(f"{path} imports {name}, but a bundle packs only that one file")


def _is_ours(name: str) -> bool:
    """Whether it is one of purecrf's own modules. A user's is packed with the model."""
    return name.endswith(".py") and not _is_model(name)


def _is_model(name: str) -> bool:
    return name.startswith("purecrf/data/")

"""A bundle: one file with the decoder and a model, which runs as a program, and imports.

A bundle starts fastest on the version of CPython that made it. Its functions apply only to the
packed model, not to one that `-m` names.
"""

from __future__ import annotations

import json
import re
import sys
import zlib
from collections.abc import Iterator, Mapping
from importlib.util import MAGIC_NUMBER, source_hash
from marshal import dumps
from pathlib import Path, PurePosixPath
from types import CodeType
from typing import Any, BinaryIO

from ..formats import WITH_TEMPLATES, bundled
from ..formats.crfsuite import CrfsuiteFile
from ..formats.files import decompressed
from ..formats.json_model import dump
from ..model import Model
from .packing import package_files, write_zip

# PEP 552's flags. Python reads the source instead if that has changed, or if its magic differs.
_CHECKED_BY_HASH = b"\3\0\0\0"
# Later versions can write bytes that depend on reference counts, but 3.14's slices need version 5.
_MARSHAL_VERSION = 5 if sys.version_info >= (3, 14) else 2


def _compiled(sources: Mapping[str, bytes]) -> Iterator[tuple[str, bytes]]:
    """A .pyc to put beside each .py, with the same bytes every time on this Python.

    Without it, Python would compile each source in a zip file on every start.
    """
    if sys.implementation.name != "cpython":  # only its bytes are known to repeat
        return
    for name, source in sources.items():
        code = compile(source, name, "exec", dont_inherit=True, optimize=0)
        if sys.version_info >= (3, 11) or not _has_set(code):  # once written in hash order
            header = MAGIC_NUMBER + _CHECKED_BY_HASH + source_hash(source)
            yield f"{name}c", header + dumps(code, _MARSHAL_VERSION)


def _has_set(constant: object) -> bool:
    if isinstance(constant, CodeType):
        return any(map(_has_set, constant.co_consts))
    return isinstance(constant, frozenset)


# The user's files lie together here. It comes last on the path, as their own folder did.
_OWN = "purecrf/data/own/"
_OWN_INIT = b"import sys\n\nsys.path.extend(__path__)\n"


def write_bundle(
    file: BinaryIO,
    data: bytes | None,
    model: Model,
    functions: dict[str, Any],
    is_own: bool,
    included: Mapping[str, Path],
) -> None:
    """Write a zip application whose default model is the file `data`, or else this copy's own.

    `model` is that model, with the options to keep.
    `functions` has the "tokenizer" and "features" to tag text with. Each is None, a tokenizer's
    name, or a NamedFunction.
    `is_own` says that it was made from this copy's own model, whose other files then stay.
    `included` is what `needs.included_files` returns.
    The same sources, model and Python give the same bytes: entries are sorted and carry no dates.
    """
    entries = {f"purecrf/{name}": content for name, content in package_files().items()}
    entries["__main__.py"] = entries["purecrf/__main__.py"].replace(b"from .", b"from purecrf.")
    if data is not None:
        entries.pop(bundled.FOLDER + bundled.INGREDIENTS, None)
        entries = {name: entries[name] for name in entries if is_own or not _is_model(name)}
        entries[bundled.FOLDER + bundled.MODEL] = data
        entries[bundled.FOLDER + bundled.ENCODING] = model.origin["encoding"].encode()
    entries.update(_compiled({name: entries[name] for name in entries if _is_ours(name)}))
    entries.update(_function_entries(functions))
    entries.update({_OWN + name: path.read_bytes() for name, path in included.items()})
    if own := [PurePosixPath(name.removeprefix(_OWN)) for name in entries if name.startswith(_OWN)]:
        entries["purecrf/data/__init__.py"] = b""
        entries[f"{_OWN}__init__.py"] = _OWN_INIT
        # In a zip, a folder with no __init__.py can be imported only if it has an entry.
        entries.update({f"{_OWN}{up}/": b"" for name in own for up in name.parents if up.name})
    if model.read_as:
        entries[bundled.FOLDER + bundled.READINGS] = json.dumps(model.read_as).encode()
    entries.pop(bundled.FOLDER + bundled.WHOLE_ROWS, None)
    if model.functions.whole_rows:
        entries[bundled.FOLDER + bundled.WHOLE_ROWS] = b""
    file.write(bundled.FIRST_LINE)
    write_zip(file, entries, compress=True)


def model_alone(model: Model, data: bytes) -> bytes:
    """A file of the model that was read from `data`, with nothing else that `data` holds.

    A pickle may hold training data too, JSON may have other keys, and gzip records a file's name.
    """
    if isinstance(model.weights, CrfsuiteFile):
        return model.weights.data
    if model.origin["format"] in WITH_TEMPLATES and "in_bundle" not in model.origin:
        return decompressed(data)
    return dump(model, compress=True)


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
            name = bundled.TOKENIZER if key == "tokenizer" else bundled.FEATURES
            yield bundled.FOLDER + name, reference.encode()


def _is_ours(name: str) -> bool:
    """Whether it is one of purecrf's own modules. A user's is packed with the model."""
    return name.endswith(".py") and not _is_model(name)


def _is_model(name: str) -> bool:
    return name.startswith("purecrf/data/")

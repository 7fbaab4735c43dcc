"""One file that holds the decoder and a model: it runs as a program, and imports."""

from __future__ import annotations

import zipfile
from collections.abc import Iterator
from importlib import resources
from typing import Any, BinaryIO

from ..formats import bundled


def write_bundle(file: BinaryIO, model: bytes | None, encoding: str | None) -> None:
    """Write a zip application whose default model is `model`, or else this copy's own.

    The same sources and model give the same bytes: entries are sorted and carry no dates.
    """
    package = resources.files(__name__.rsplit(".", 2)[0])
    entries = dict(_files(package, "purecrf"))
    entries["__main__.py"] = entries["purecrf/__main__.py"].replace(b"from .", b"from purecrf.")
    if model is None:
        bundled.read_bundled()  # refuses if there is none to carry over
    else:
        entries = {name: data for name, data in entries.items() if not _is_model(name)}
        entries[f"purecrf/data/{bundled.CHOSEN}"] = model
        entries[f"purecrf/data/{bundled.CHOSEN_ENCODING}"] = (encoding or "utf-8").encode()
    file.write(b"#!/usr/bin/env python3\n")
    with zipfile.ZipFile(file, "w") as archive:
        for name in sorted(entries):
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, entries[name], zipfile.ZIP_DEFLATED)


def _is_model(name: str) -> bool:
    return name.startswith("purecrf/data/")


def _files(folder: Any, path: str) -> Iterator[tuple[str, bytes]]:
    for child in folder.iterdir():
        name = f"{path}/{child.name}"
        if child.name.startswith((".", "__pycache__")):
            continue
        if child.is_dir():
            yield from _files(child, name)
        elif _is_model(name) or name.endswith((".py", "py.typed", "LICENSE")):
            yield name, child.read_bytes()

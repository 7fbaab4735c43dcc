"""What copies of purecrf are made of: its files, and zips with the same bytes every time."""

from __future__ import annotations

import zipfile
from collections.abc import Iterator, Mapping
from importlib import resources
from typing import Any, BinaryIO


def package_files() -> dict[str, bytes]:
    """This copy's sources and data, by their paths inside the package.

    Its own text has Unix line ends, whatever Git made of them, since users pin the hash of a copy.
    """
    return dict(_files(resources.files(__name__.rsplit(".", 2)[0]), ""))


def write_zip(file: BinaryIO, entries: Mapping[str, bytes], compress: bool) -> None:
    """Entries are sorted and carry no dates. A wheel's metadata goes last, as its format asks."""
    method = zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED
    with zipfile.ZipFile(file, "w") as archive:
        for name in sorted(entries, key=lambda name: (".dist-info/" in name, name)):
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, entries[name], method)


def _files(folder: Any, prefix: str) -> Iterator[tuple[str, bytes]]:
    for child in folder.iterdir():
        name = prefix + child.name
        if child.name.startswith((".", "__pycache__")):
            continue
        if child.is_dir():
            yield from _files(child, f"{name}/")
        elif name.startswith("data/") and name != "data/NOTICE":  # a model, or a user's file
            yield name, child.read_bytes()
        elif name.endswith((".py", "py.typed", "LICENSE", "NOTICE")):
            yield name, child.read_bytes().replace(b"\r\n", b"\n")

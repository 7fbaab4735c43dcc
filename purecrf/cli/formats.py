"""Every format that a command reads or writes, and the file names that stand for it.

A new input format is a module in read/ and a row here. A new output format is a module in write/
and a row here. Each folder's __init__.py says what its modules hold.
"""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

from ..formats import suffix_of


class Format(NamedTuple):
    suffixes: str = ""  # of the files that hold it, parted by spaces
    read: str = ""  # its module in read/, if it can be input
    write: str = ""  # its module in write/, if it can be tagged output
    answer: str = "columns"  # the output format that this input gets by default
    is_c_layout: bool = False  # a C tool's plain text, which is answered in the input's encoding
    keeps_line_ends: bool = False  # whether the reader gets them, since they can be part of a text

    @property
    def is_table(self) -> bool:
        return self.read == "csv"


# Of the formats that share a suffix, the first is chosen, unless another is the default anyway.
FORMATS = {
    # Input, and tagged output
    "text": Format(read="text"),
    "paragraphs": Format(read="paragraphs", keeps_line_ends=True),
    "csv": Format(".csv", read="csv", write="csv", answer="csv", keeps_line_ends=True),
    "tsv": Format(".tsv .tab", read="csv", write="tsv", answer="csv", keeps_line_ends=True),
    "xlsx": Format(".xlsx", write="xlsx"),
    "columns": Format(".tsv .tab", read="columns", write="columns", is_c_layout=True),
    "crfsuite": Format(
        ".tsv .tab", read="crfsuite", write="crfsuite", answer="crfsuite", is_c_layout=True
    ),
    "jsonl": Format(".jsonl .ndjson", read="jsonl", write="jsonl", answer="jsonl"),
    "json": Format(".json", read="jsonl", write="json", answer="jsonl"),
    "html": Format(".html .htm", write="html"),
    "words": Format(write="words"),
    # What the other commands write
    "JSON model": Format(".json"),
    "CRFsuite model": Format(".crfsuite"),
    "CRF++ model": Format(".crfpp"),
    "bundle": Format(".pyz .pyzw .zip"),
    "python": Format(".py"),
    "svg": Format(".svg"),
    # What no command writes
    "other table": Format(".xls .xlsm .xlsb .ods .numbers .parquet .feather .sqlite .db"),
    "other document": Format(".pdf .doc .docx .odt .rtf .xml .yaml .yml .toml"),
    "other picture": Format(".png .jpg .jpeg .gif .webp .bmp .tif .tiff .eps"),
    "other model": Format(".wapiti .pkl .pickle .joblib .npy .npz .onnx"),
    "other archive": Format(".bz2 .xz .lzma .zst .lz4 .tar .tgz .7z .whl"),
}
INPUTS = [name for name, row in FORMATS.items() if row.read]
OUTPUTS = [name for name, row in FORMATS.items() if row.write]


def chosen(path: str | None, usable: Collection[str], default: str) -> str:
    """The usable format that a file's name promises, or else the default."""
    promised = _promised_by(path or "")
    if default in promised:
        return default
    return next((name for name in promised if name in usable), default)


def broken_promise(path: str, writable: Collection[str]) -> str | None:
    """Why none of these formats may be written under this name, if so."""
    promised = _promised_by(path)
    if not promised or any(name in writable for name in promised):
        return None
    suffixes = dict.fromkeys((FORMATS[name].suffixes or ".txt").split()[0] for name in writable)
    cause = f"this command does not write {suffix_of(path)} files"
    return f"{path}: {cause}, only {', '.join(suffixes)}"


def _promised_by(path: str) -> list[str]:
    suffix = suffix_of(path)
    return [name for name, row in FORMATS.items() if suffix in row.suffixes.split()]

"""Input formats. A new one is a function that parses a Record, and a row of INPUTS, at the end.

A file is read as lines, the lines are cut into Records, and each is parsed into an Example.
"""

from __future__ import annotations

import codecs
import io
import re
import sys
from argparse import Namespace as Args
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from math import isfinite
from typing import Any, NamedTuple, Optional

from .. import limits
from ..compat.layouts import split_rows
from ..errors import InputError, brief
from ..features.columns import EVERY_CELL
from ..model import Model
from ..tagger import Tagger
from .records import Example, Record, each_block, each_line, every_line, from_text, line_error

# Lines

_BOM = "\ufeff"
# Text is decoded a block ahead, so bad bytes are marked, and refused when their line comes.
_UNDECODABLE = "\udfff"
codecs.register_error("purecrf.mark", lambda error: (_UNDECODABLE, error.end))
_UTF_16 = "utf-16 (with no byte order mark, utf-16-le or utf-16-be)"
_ZIP = "PK\x03\x04"  # how .xlsx and .ods files start
_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_SAVE_AS_CSV = "not text; in the spreadsheet program, save it as CSV (UTF-8)"


def read_lines(
    path: str, source: str, encoding: str, bom_is_token: bool = True, keep_ends: bool = False
) -> Iterator[str]:
    """`bom_is_token` keeps a BOM that stands alone at the start of a later line."""
    number, is_workbook = 1, path.lower().endswith(_WORKBOOKS)
    damage: tuple[type[Exception], ...] = ()
    if path == "-" and sys.stdin is None:
        raise InputError("standard input is closed")
    with ExitStack() as stack:
        binary: Any = sys.stdin.buffer if path == "-" else stack.enter_context(open(path, "rb"))
        if path.lower().endswith(".gz"):
            import gzip
            import zlib

            binary, damage = gzip.GzipFile(fileobj=binary), (gzip.BadGzipFile, EOFError, zlib.error)
        file = io.TextIOWrapper(binary, encoding, "purecrf.mark", newline="")
        stack.callback(file.detach)  # standard input stays open
        try:
            longest = limits.LINE_LENGTH
            for whole in _with_ends(file):
                line = whole.rstrip("\r\n")
                if line.isprintable() and len(line) <= longest:  # nothing to check
                    yield whole if keep_ends else line
                    number += 1
                    continue
                if len(line) > limits.LINE_LENGTH:
                    cause = f"the line is past the limit of {limits.LINE_LENGTH >> 20} MiB"
                    raise line_error(source, number, cause)
                if number == 1 and line.startswith(_ZIP):
                    raise InputError(f"{source}: this is a workbook or another zip, {_SAVE_AS_CSV}")
                if _UNDECODABLE in line or ("\0" in line and is_workbook):
                    raise UnicodeError
                if "\0" in line:
                    cause = f"a NUL character; if this is UTF-16 text, pass --encoding {_UTF_16}"
                    raise line_error(source, number, cause)
                if line[:1] == _BOM:  # joining files leaves one on later lines too
                    is_token = bom_is_token and number > 1 and not line[1:2].strip(" \t")
                    line, whole = (line, whole) if is_token else (line[1:], whole[1:])
                yield whole if keep_ends else line
                number += 1
        except UnicodeError:
            if is_workbook:
                raise InputError(f"{source}: this is a workbook, {_SAVE_AS_CSV}") from None
            raise line_error(
                source,
                number,
                f"this is not {codecs.lookup(encoding).name} text; "
                f"name its encoding with --encoding, such as cp1252, euc-jp or {_UTF_16}",
            ) from None
        except damage as error:
            raise line_error(source, number, f"damaged gzip data: {error}") from None


def _with_ends(file: io.TextIOWrapper) -> Iterator[str]:
    """CR CR LF is one line end: it is what CRLF becomes when written as text on Windows."""
    readline, size, ahead = file.readline, limits.LINE_LENGTH + 2, ""
    while line := ahead or readline(size):
        ahead = readline(size) if line[-1] == "\r" else ""
        if ahead == "\r\n":
            line, ahead = line + ahead, ""
        yield line


# Plain text: a sequence is a line, a paragraph or a table's cell, which the tokenizer cuts up


def _parse_text(record: Record, tagger: Tagger | None, labelled: bool) -> Example:
    if labelled:
        raise record.error("text has no reference labels; use jsonl with text and spans")
    return from_text(record, tagger, "".join(record.lines))


def _paragraphs(lines: Iterable[str], file: Record, args: Args) -> Iterator[Record]:
    # As in text, a line of any white space is blank, such as the form feed between pages.
    for block in each_block((line if line.strip() else "" for line in lines), file):
        yield file.at(block.line, ["".join(block.lines).rstrip("\r\n")])


# The input of crf_test: on each line one item's columns, parted by spaces or tabs


def _parse_columns(record: Record, tagger: Tagger | None, labelled: bool) -> Example:
    model = tagger.model if tagger else None
    features = tagger.feature_function if tagger else None
    if model is not None and not (model.templates or features):
        raise record.error("columns need a model with templates; this one takes crfsuite or jsonl")
    rows = split_rows(record.lines)
    columns_read = 1 if model is None or features else model.columns
    needed = columns_read + 1 if labelled else columns_read
    if min(map(len, rows)) < needed:
        offset = next(i for i, row in enumerate(rows) if len(row) < needed)
        why = " with the reference label" if labelled else ""
        if rows[offset] == ["\ufeff"]:
            why += "; the line holds only a byte order mark, as joining files can leave: delete it"
        raise record.error(
            f"too few columns: found {len(rows[offset])}, need {needed}{why}", offset
        )
    # The last cell of a short row is no label, unless the model takes any number of cells.
    if labelled and len(set(map(len, rows))) > 1 and not _reads_every_cell(tagger):
        offset = next(i for i, row in enumerate(rows) if len(row) != len(rows[0]))
        cause = f"{len(rows[offset])} columns, where line {record.line} has {len(rows[0])}"
        cause += "; if these are not columns, pass --input-format" if model is None else ""
        raise record.error(cause, offset)
    references = [row[-1] for row in rows] if labelled else None
    # A Wapiti model without patterns reads every cell, and must not be shown the answer.
    items: list[Any] = [row[:-1] for row in rows] if labelled else rows
    if features:
        items = features.items([tuple(row) if record.whole_rows else row[0] for row in items])
    return Example(record, items, rows, references, last_cell_is_reference=labelled)


def _reads_every_cell(tagger: Tagger | None) -> bool:
    if tagger is None or tagger.features:
        return False
    return all(template in EVERY_CELL for template in tagger.model.templates)


# The input of `crfsuite tag`: on each line a label, then attributes, parted by tabs

_ESCAPE_OR_COLON = re.compile(r"(\\[\\:]|:)")


def _parse_crfsuite(record: Record, tagger: Tagger | None, labelled: bool) -> Example:
    model = tagger.model if tagger else None
    if model is not None and model.templates:
        raise record.error("this model has templates, so it takes columns, not crfsuite input")
    items: list[list[str] | dict[str, float]] = []
    references = []
    for offset, line in enumerate(record.lines):
        try:
            label, *fields = filter(None, _without_stray_spaces(line, model).split("\t"))
            if line[0] == "\t" and model is not None and label not in model.labels:
                label, fields = "", [label, *fields]  # the tab follows an empty reference label
            elif model is None or label not in model.labels:
                if not fields and label.startswith("@weight:"):
                    continue  # the sequence's weight in training: not an item
                # With no model to ask, only a space shows that this is text and not a label.
                is_text = label.strip() not in model.labels if model else " " in label.strip()
                if is_text and "\t" not in line:
                    raise InputError(
                        "no tab; crfsuite input is a label and attributes, tab-separated. "
                        "For raw text, name the model's --tokenizer and --features"
                    )
                # A stray colon matters only in a label that will be used.
                label = label.strip(" ")
                label = _field(label)[0] if labelled else _name_and_value(label)[0]
            references.append(label or None)
            items.append(_item(fields, model) if ":" in line or "\\" in line else fields)
        except InputError as error:
            raise record.error(error, offset) from None
    return Example(record, items, [()] * len(items), references)


def _without_stray_spaces(line: str, model: Model | None) -> str:
    """A final space is part of the last attribute only if the model knows it that way."""
    if line.endswith(" ") and model is not None:
        last = line.rpartition("\t")[2]
        if _name_and_value(last)[0] not in model.weights:
            return line.rstrip(" ")
    return line


def _item(fields: list[str], model: Model | None) -> dict[str, float]:
    item: dict[str, float] = {}
    for field in fields:
        try:
            name, value = _field(field)
        except InputError:
            if model is not None and any(name in model.weights for name in _possible_names(field)):
                raise
            name, value = field, 1.0  # however it is read, it changes no score
        item[name] = item.get(name, 0) + value
    return item


def _possible_names(field: str) -> list[str]:
    """What a field with a stray colon may name: the part before a colon, or all of it."""
    name, rest = _name_and_value(field)
    whole = name + ":" + re.sub(r"\\([\\:])", r"\1", rest)
    return [name, whole.rpartition(":")[0], whole, field]


def _name_and_value(field: str) -> tuple[str, str]:
    if "\\" not in field:
        name, _, value = field.partition(":")
        return name, value
    parts = _ESCAPE_OR_COLON.split(field)
    end = parts.index(":") if ":" in parts else len(parts)
    name = "".join(part[1] if i % 2 else part for i, part in enumerate(parts[:end]))
    return name, "".join(parts[end + 1 :])


def _field(field: str) -> tuple[str, float]:
    name, text = _name_and_value(field)
    try:
        value = float(text) if text else 1.0
        if isfinite(value) and "_" not in text:
            return name, value
    except ValueError:
        pass
    raise InputError(
        f"in {brief(field)}, the value {brief(text)} is not a finite number; "
        "if the colon is part of the name, write it as \\:"
    )


# The formats. Those in modules of their own are imported on first use, to keep start-up short.


def _parse_jsonl(record: Record, tagger: Tagger | None, labelled: bool) -> Example:
    from .jsonl import parse_json

    return parse_json(record, tagger, labelled)


def _table_rows(lines: Iterator[str], file: Record, args: Args) -> Iterator[Record]:
    from .tables import records

    return records(lines, file, args)


class InputFormat(NamedTuple):
    # Cuts a file's lines into records, given a record that names the file, and the flags.
    records: Callable[[Iterator[str], Record, Args], Iterator[Record]]
    # Makes an Example of one, perhaps in another process. If the last argument is true,
    # reference labels are required; without a tagger, only they are of use.
    parse: Callable[[Record, Optional[Tagger], bool], Example]
    output: str  # the output format that it gets by default
    suffix: str = ""  # a file named so is read in this format by default
    keeps_encoding: bool = False  # a C tool's format: answered in the encoding that it came in
    has_blank_sequences: bool = False  # whether a blank line can stand for an empty sequence
    keeps_line_ends: bool = False  # whether they can be part of a text


INPUTS = {
    "text": InputFormat(each_line, _parse_text, "columns", has_blank_sequences=True),
    "paragraphs": InputFormat(_paragraphs, _parse_text, "columns", keeps_line_ends=True),
    "columns": InputFormat(each_block, _parse_columns, "columns", keeps_encoding=True),
    "crfsuite": InputFormat(each_block, _parse_crfsuite, "crfsuite", keeps_encoding=True),
    "jsonl": InputFormat(each_line, _parse_jsonl, "jsonl", suffix=".jsonl"),
    "csv": InputFormat(_table_rows, _parse_text, "csv", keeps_line_ends=True),
}


def default_format(path: str, tagger: Tagger | None, labelled: bool) -> str:
    path = path.lower().removesuffix(".gz")
    for name, row in INPUTS.items():
        if row.suffix and path.endswith(row.suffix):
            return name
    # A .tsv file may hold token columns instead, and tables have no reference labels.
    tables = (".csv", ".tsv") if tagger is not None and tagger.tokenizer else (".csv",)
    if path.endswith(tables) and not labelled:
        return "csv"
    if tagger is not None and tagger.tokenizer:
        return "jsonl" if labelled else "text"
    return "columns" if tagger is None or tagger.model.templates or tagger.features else "crfsuite"


def read_records(
    path: str, name: str, args: Args, whole_rows: bool, blank_lines: bool
) -> Iterator[Record]:
    """Each record of a file, or of standard input for "-", as soon as it is complete."""
    source = "standard input" if path == "-" else path
    row = INPUTS[name]
    records = every_line if blank_lines and row.has_blank_sequences else row.records
    lines = read_lines(
        path, source, args.encoding, bom_is_token=name == "columns", keep_ends=row.keeps_line_ends
    )
    return records(lines, Record(name, source, whole_rows=whole_rows), args)


def parse(record: Record, tagger: Tagger | None, labelled: bool = False) -> Example:
    try:
        return INPUTS[record.format].parse(record, tagger, labelled)
    except InputError as error:
        raise record.error(error) from None

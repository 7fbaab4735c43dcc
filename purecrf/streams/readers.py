"""Records parsed into sequences, for each input format."""

from __future__ import annotations

import re
from collections.abc import Sequence
from math import isfinite
from typing import Any, NamedTuple, Optional

from ..errors import InputError, brief
from ..model import Model
from .lines import Record

INPUT_FORMATS = ("text", "columns", "crfsuite", "jsonl")


class Example(NamedTuple):
    """One sequence to tag, with what the output layouts may want to repeat."""

    record: Record
    items: list[Any]
    cells: Sequence[Sequence[str]]  # per item: its token or its columns, if it has any
    references: Optional[Sequence[Optional[str]]] = None
    text: Optional[str] = None
    spans: Sequence[tuple[int, int]] = ()

    def tokens(self) -> list[str]:
        """Something to call each item by: its token, or else its first attribute."""
        from ..features.items import attributes

        def name(item: Any) -> str:
            names = (name for name, value in attributes(item) if value and name[:4] != "bias")
            return next(names, "?")

        return [cells[0] if cells else name(item) for item, cells in zip(self.items, self.cells)]


def default_format(path: str, model: Model | None, labelled: bool) -> str:
    if path.lower().removesuffix(".gz").endswith(".jsonl"):
        return "jsonl"
    if model is not None and model.tokenizer:
        return "jsonl" if labelled else "text"
    return "columns" if model is None or model.templates else "crfsuite"


def parse(record: Record, model: Model | None, labelled: bool = False) -> Example:
    """With `labelled`, reference labels are required. Without a model, only they are of use."""
    if record.format == "columns":
        return _columns(record, model, labelled)
    if record.format == "crfsuite":
        return _crfsuite(record, model)
    try:
        if record.format == "jsonl":
            from .jsonl_reader import parse_json

            return parse_json(record, model, labelled)
        if labelled:
            raise InputError("text has no reference labels; use jsonl with text and spans")
        return from_text(record, model, record.lines[0])
    except InputError as error:
        raise record.error(error) from None


def from_text(record: Record, model: Model | None, text: str) -> Example:
    from ..features import ingredients
    from ..features.text import read_text

    spans, rows = read_text(ingredients.NAME if model is None else model.tokenizer, text)
    return Example(record, rows, [(text[start:end],) for start, end in spans], None, text, spans)


def split_columns(line: str) -> list[str]:
    """Only spaces and tabs separate columns; other white space may be a token."""
    cells = line.replace("\t", " ").split(" ")
    return list(filter(None, cells)) if "" in cells else cells


def _columns(record: Record, model: Model | None, labelled: bool) -> Example:
    if model is not None and not model.templates:
        raise record.error("columns need a model with templates; this one takes crfsuite or jsonl")
    rows = list(map(split_columns, record.lines))
    needed = (1 if model is None else model.columns) + labelled
    if min(map(len, rows)) < needed:
        offset = next(i for i, row in enumerate(rows) if len(row) < needed)
        why = " with the reference label" if labelled else ""
        raise record.error(
            f"too few columns: found {len(rows[offset])}, need {needed}{why}", offset
        )
    if labelled and len(set(map(len, rows))) > 1:  # the last cell of a short row is no label
        offset = next(i for i, row in enumerate(rows) if len(row) != len(rows[0]))
        cause = f"{len(rows[offset])} columns, where line {record.line} has {len(rows[0])}"
        cause += "; if these are not columns, pass --input-format" if model is None else ""
        raise record.error(cause, offset)
    return Example(record, rows, rows, [row[-1] for row in rows] if labelled else None)


_ESCAPE_OR_COLON = re.compile(r"(\\[\\:]|:)")


def _crfsuite(record: Record, model: Model | None) -> Example:
    if model is not None and model.templates:
        raise record.error("this model has templates, so it takes columns, not crfsuite input")
    items: list[Any] = []
    references = []
    for offset, line in enumerate(record.lines):
        try:
            label, *fields = filter(None, _without_stray_spaces(line, model).split("\t"))
            if line[0] == "\t" and model is not None and label not in model.labels:
                label, fields = "", [label, *fields]  # not indented: it has no reference
            elif model is None or label not in model.labels:
                if not fields and (
                    " " in label.strip() if model is None else label.strip() not in model.labels
                ):
                    raise InputError(
                        "no tab; crfsuite input is a label and attributes, tab-separated"
                    )
                label = _field(label.strip(" "))[0]
            references.append(label or None)
            items.append(_item(fields) if ":" in line or "\\" in line else fields)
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


def _item(fields: list[str]) -> dict[str, float]:
    item: dict[str, float] = {}
    for name, value in map(_field, fields):
        item[name] = item.get(name, 0) + value
    return item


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

"""The input of `crfsuite tag`: on each line a label, then attributes, parted by tabs.

Case                              crfsuite tag                 purecrf
--------------------------------  ---------------------------  ---------------------------------
CR line ends; lines of spaces     reads data                   reads line ends; blank lines
no final newline                  hangs                        reads the file
@weight:2                         reads an empty item          skips the line
trailing spaces                   keeps them                   drops them, unless the model's
                                                               attribute has them
b:2x, or a second colon           misreads the field           an error, or an unknown attribute
the reference label B:PER         reads B                      reads it whole, if the model has it
a line with no tab or label       reads an empty item          an error
a leading tab, then no label      loses an attribute           reads an unlabelled item
an unknown reference label        prints (null), and stops     prints it, and counts it as wrong
                                  counting the sequence
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from math import isfinite

from ...errors import InputError, brief
from ...model import Model
from ...tagger import Tagger
from .records import Example, ReadOptions, Record, each_block

_ESCAPE_OR_COLON = re.compile(r"(\\[\\:]|:)")


def records(lines: Iterator[str], file: Record, options: ReadOptions) -> Iterator[Record]:
    return each_block(lines, file)


def parse(record: Record, tagger: Tagger | None, labelled: bool) -> Example:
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

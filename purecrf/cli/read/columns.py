"""The input of crf_test: on each line one item's columns, parted by spaces or tabs.

Case                              crf_test                     purecrf
--------------------------------  ---------------------------  ---------------------------------
CR line ends                      reads data                   reads line ends
an indented row                   loses it; ends the sentence  reads it
too few columns                   drops the sentence so far    an error
a line over 8,191 bytes           stops reading                tags it
a text model                      cannot read it               rounds it like the binary one
an unclosed last macro, %x[0,1    can give other answers       closes it, as training does
%x[+1,0]                          rejects the template         reads %x[1,0]
a model in another encoding       compares bytes               an error, perhaps during tagging
a bad model or flag               exits with 255, or crashes   exits with 1 or 2

Tied labellings come in crf_test's order, unless rules apply or the ties are so many that crf_test
cannot finish.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from ...compat.layouts import split_rows
from ...features.columns import EVERY_CELL
from ...tagger import Tagger
from . import tokens
from .records import Example, ReadOptions, Record, each_block

_HEADING = re.compile(r"# (?P<rank>\d+ )?[01]\.\d{6}\s*")  # from -v1, -p or -n
_CONFIDENCE = re.compile(r"/[01]\.\d{6}\s*$")
_MARGINAL = re.compile(r"/[01]\.\d{6}\t\S+$")  # what is left of -v2's


def records(lines: Iterator[str], file: Record, options: ReadOptions) -> Iterator[Record]:
    return each_block(lines, file)


def parse(record: Record, tagger: Tagger | None, labelled: bool) -> Example:
    if labelled:
        record = _without_figures(record)
        if tagger and tokens.holds_tokens(record, tagger):
            return tokens.parse(record, tagger)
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


def _without_figures(record: Record) -> Record:
    """The output of `tag -v1` is read as that of plain `tag`."""
    heading = _HEADING.fullmatch(record.lines[0])
    lines = record.lines[1:] if heading and record.lines[1:] else record.lines
    if not (heading or any(map(_CONFIDENCE.search, lines[:2]))):
        return record
    lines = [_CONFIDENCE.sub("", line) for line in lines]
    if (heading and heading["rank"]) or _MARGINAL.search(lines[0]):
        raise record.error("this is the output of tag -n or -v2; tag again without that flag")
    return record.at(record.line + len(record.lines) - len(lines), lines)


def _reads_every_cell(tagger: Tagger | None) -> bool:
    if tagger is None or tagger.features:
        return False
    return all(template in EVERY_CELL for template in tagger.model.templates)

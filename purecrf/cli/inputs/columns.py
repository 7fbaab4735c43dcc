"""The input of crf_test: on each line one item's columns, parted by spaces or tabs."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from ...errors import InputError
from ...features.tokenizers import featured, older_width
from ...layouts import split_rows
from ...tagger import Tagger
from ...template import EVERY_CELL
from .records import Example, Reading, Record, each_block


def records(lines: Iterable[str], reading: Reading) -> Iterator[Record]:
    blocks = each_block(lines, reading)
    return (block._replace(whole_rows=True) for block in blocks) if reading.whole_rows else blocks


def parse(record: Record, tagger: Tagger | None, labelled: bool) -> Example:
    model = tagger.model if tagger else None
    features = tagger.features if tagger else None
    if model is not None and not (model.templates or features):
        raise record.error("columns need a model with templates; this one takes crfsuite or jsonl")
    rows = split_rows(record.lines)
    needed = (1 if model is None or features else model.columns) + labelled
    if model is not None and not features and (width := older_width(model.tokenizer, rows)):
        needed = width + labelled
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
    inputs = [row[:-1] for row in rows] if labelled else rows
    try:
        items = inputs
        if features:
            given = [tuple(row) if record.whole_rows else row[0] for row in inputs]
            items = featured(features, given)
    except InputError as error:
        raise record.error(error) from None
    return Example(record, items, rows, references, last_cell_is_reference=labelled)


def _reads_every_cell(tagger: Tagger | None) -> bool:
    if tagger is None or tagger.features:
        return False
    return all(template in EVERY_CELL for template in tagger.model.templates)

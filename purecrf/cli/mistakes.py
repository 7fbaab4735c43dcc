"""Warnings about input that can be tagged, but is probably not what the user meant."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from ..layouts import split_columns
from ..model import parsed_templates
from ..tagger import Tagger
from . import console
from .inputs import Record

_RECORDS_CHECKED = 20
_ROWS_CHECKED = 20


def checked(records: Iterable[Record], tagger: Tagger) -> Iterator[Record]:
    """The same records. The first few of each file are checked, and no warning is repeated."""
    given = set()
    source, count = None, 0
    for record in records:
        source, count = record.source, count + 1 if record.source == source else 1
        if count <= _RECORDS_CHECKED:
            advice = (
                _table_without_column(record)
                or _sentences_as_characters(record, tagger)
                or _sentences_without_tokenizer(record, tagger)
            )
            if advice and advice not in given:
                given.add(advice)
                console.warn(f"{source}: {advice}")
        yield record


def _table_without_column(record: Record) -> str | None:
    if record.source.lower().removesuffix(".gz").endswith(".csv") and not record.fields:
        return "this looks like a table; to tag one of its columns, pass --column NAME"
    return None


def _sentences_without_tokenizer(record: Record, tagger: Tagger) -> str | None:
    """A feature function is given the first column. Real columns are as many in every row."""
    if tagger.features and record.format == "columns" and not record.whole_rows:
        widths = {len(split_columns(line)) for line in record.lines[:_ROWS_CHECKED]}
        if len(widths) > 1 or (len(record.lines) == 1 and widths.pop() > 3):
            return "only the first word of each line was read; for sentences, pass --tokenizer"
    return None


def _sentences_as_characters(record: Record, tagger: Tagger) -> str | None:
    """Rows whose first cells the model has never seen, although it knows their characters."""
    model = tagger.model
    if record.is_one_line or model.columns != 1:
        return None
    cells = [split_columns(line)[0] for line in record.lines[:_ROWS_CHECKED]]
    words = [cell for cell in cells if len(cell) > 1]
    if 2 * len(words) <= len(cells):
        return None
    templates = [t for t in parsed_templates(model) if t.is_unigram and len(t.cells) == 1]

    def is_known(token: str) -> bool:
        return any(template.pattern % token in model.weights for template in templates)

    characters = "".join(words)[:100]
    if any(map(is_known, words)) or 2 * sum(map(is_known, characters)) <= len(characters):
        return None
    return (
        "each line was read as one token, but this model seems to label single characters; "
        "for sentences, pass --tokenizer characters"
    )

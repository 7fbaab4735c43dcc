"""Plain text: each line is a sequence, which the tokenizer cuts up."""

from __future__ import annotations

from ...tagger import Tagger
from .records import Example, Record, from_text

# Plain text: a sequence is a line, a paragraph or a table's cell, which the tokenizer cuts up


def _parse_text(record: Record, tagger: Tagger | None, labelled: bool) -> Example:
    if labelled:
        raise record.error("text has no reference labels; use jsonl with text and spans")
    return from_text(record, tagger, "".join(record.lines))

"""Plain text: each line is a sequence, which the tagger's tokenizer cuts up."""

from __future__ import annotations

from ...errors import InputError
from ...features.tokenizers import read_text
from ...tagger import Tagger
from .records import Example, Record, each_line

records = each_line


def parse(record: Record, tagger: Tagger | None, labelled: bool) -> Example:
    if labelled:
        raise record.error("text has no reference labels; use jsonl with text and spans")
    return from_text(record, tagger, record.lines[0])


def from_text(record: Record, tagger: Tagger | None, text: str) -> Example:
    try:
        spans, items = tagger.tokenize(text) if tagger else read_text("ingredient-2", None, text)
    except InputError as error:
        raise record.error(error) from None
    return Example(record, items, [(text[start:end],) for start, end in spans], None, text, spans)

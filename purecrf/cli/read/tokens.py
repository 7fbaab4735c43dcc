"""Columns as `tag` prints them for raw text: on each line a token and its label."""

from __future__ import annotations

from typing import Any

from ...errors import InputError
from ...tagger import Tagger
from .records import Example, Record


def holds_tokens(record: Record, tagger: Tagger) -> bool:
    """Whether its rows are too short to be the model's own columns and a label."""
    if not tagger.tokenizer or record.whole_rows:
        return False
    # A token may have a space in it, so `tag`'s tab counts first. An editor may have replaced it.
    cells = (line.strip().split("\t" if "\t" in line.strip() else None) for line in record.lines)
    return all(len(list(filter(None, row))) <= max(2, tagger.model.columns) for row in cells)


def parse(record: Record, tagger: Tagger) -> Example:
    tokens, labels = [], []
    for offset, line in enumerate(record.lines):
        token, _, label = line.strip(" \t").replace("\t", " ").rpartition(" ")
        if not token or len(list(filter(None, line.strip().split("\t")))) > 2:
            raise record.error("expected a token and its label, as tag prints them", offset)
        tokens.append(token.rstrip(" "))
        labels.append(label)
    is_built_in = isinstance(tagger.tokenizer, str)
    items = tagger.items(tokens) if is_built_in else _tokenized_again(tokens, tagger)
    return Example(record, items, [(token,) for token in tokens], labels)


def _tokenized_again(tokens: list[str], tagger: Tagger) -> list[Any]:
    """A user's tokenizer may add columns, so it has to see a text."""
    for text in " ".join(tokens), "".join(tokens):
        spans, items = tagger.tokenize(text)
        if [text[start:end] for start, end in spans] == tokens:
            return items
    raise InputError(
        "the tokenizer does not give these tokens back; edit only the labels, "
        "or use `tag --output-format jsonl`, which keeps the text"
    )

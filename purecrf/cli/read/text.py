"""Plain text: each line is a sequence, which the tokenizer cuts up."""

from __future__ import annotations

from collections.abc import Iterator

from ...tagger import Tagger
from .records import Example, ReadOptions, Record, from_text


def records(lines: Iterator[str], file: Record, options: ReadOptions) -> Iterator[Record]:
    for number, line in enumerate(lines, 1):
        if line.strip() or options.blank_lines:
            yield file.at(number, [line])


def parse(record: Record, tagger: Tagger | None, labelled: bool) -> Example:
    if labelled:
        raise record.error("text has no reference labels; use jsonl with text and spans")
    return from_text(record, tagger, "".join(record.lines))

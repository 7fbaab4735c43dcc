"""A line for each line of input: its entities, parted by spaces. It suits word segmenters."""

from __future__ import annotations

from ...result import Result
from ..inputs.records import Example
from . import BaseWriter


class Writer(BaseWriter):
    def sequence(self, example: Example, result: Result) -> str:
        if not example.record.lines:  # a table with no rows
            return ""
        words = " ".join(example.text_of(start, end) for _, start, end in result.entity_spans)
        return words.replace("\r", " ").replace("\n", " ") + "\n"

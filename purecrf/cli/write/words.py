"""A line for each line of input: its entities, parted by spaces. It suits word segmenters."""

from __future__ import annotations

from ...result import Result
from ..read.records import Example
from .writer import BaseWriter


class Writer(BaseWriter):
    answers_blank_lines = True

    def sequence(self, example: Example, result: Result) -> str:
        texts = (example.located(a, b, self.options.trim)[0] for _, a, b in result.entity_spans)
        words = " ".join(filter(None, texts))
        return words.replace("\r", " ").replace("\n", " ") + "\n"

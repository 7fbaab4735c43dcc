"""crf_test's layout: each item's token or columns, then its label."""

from __future__ import annotations

from ...compat.layouts import crf_test_layout
from ...result import Result
from ..read.records import Example
from .writer import BaseWriter


class Writer(BaseWriter):
    def sequence(self, example: Example, result: Result) -> str:
        rows = example.cells
        if self.options.reference and example.references and not example.last_cell_is_reference:
            rows = [(*row, reference or "") for row, reference in zip(rows, example.references)]
        return crf_test_layout(rows, result, self.options.detail, self.tagger.rules)

"""The layout of `crfsuite tag`: a label on each line."""

from __future__ import annotations

from ...compat.layouts import label_cells, shown_paths
from ...result import Result
from ..read.records import Example
from .writer import BaseWriter


class Writer(BaseWriter):
    def sequence(self, example: Example, result: Result) -> str:
        detail = self.options.detail
        lines = []
        for path in shown_paths(result, detail):
            if detail.probability or detail.nbest:
                lines.append(f"@score\t{path.score:f}\t{result.log_z:f}")
                lines.append(f"@probability\t{path.probability:f}")
            cells = label_cells(result, path, detail, ":")
            if self.options.reference and example.references:
                cells = [f"{ref or ''}\t{cell}" for ref, cell in zip(example.references, cells)]
            lines += [*cells, ""]
        return "\n".join(lines) + "\n"

    no_rows = sequence  # an empty sequence

"""Output formats. A new one is a subclass of BaseWriter, and a row of OUTPUTS, at the end."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from ..compat.layouts import Detail, crf_test_layout, label_cells, shown_paths
from ..result import Result
from ..tagger import Tagger
from .records import Example
from .writer import BaseWriter


class _ColumnsWriter(BaseWriter):
    """crf_test's layout: each item's token or columns, then its label."""

    def sequence(self, example: Example, result: Result) -> str:
        rows = example.cells
        if self.detail.reference and example.references and not example.last_cell_is_reference:
            rows = [(*row, reference or "") for row, reference in zip(rows, example.references)]
        return crf_test_layout(rows, result, self.detail, self.tagger.rules)


class _CrfsuiteWriter(BaseWriter):
    """The layout of `crfsuite tag`: a label on each line."""

    def sequence(self, example: Example, result: Result) -> str:
        detail = self.detail
        lines = []
        for path in shown_paths(result, detail):
            if detail.probability or detail.nbest:
                lines.append(f"@score\t{path.score:f}\t{result.log_z:f}")
                lines.append(f"@probability\t{path.probability:f}")
            cells = label_cells(result, path, detail, ":")
            if detail.reference and example.references:
                cells = [f"{ref or ''}\t{cell}" for ref, cell in zip(example.references, cells)]
            lines += [*cells, ""]
        return "\n".join(lines) + "\n"

    no_rows = sequence  # an empty sequence


class _WordsWriter(BaseWriter):
    """A line for each line of input: its entities, parted by spaces. It suits word segmenters."""

    def sequence(self, example: Example, result: Result) -> str:
        texts = (example.located(a, b, self.detail.trim)[0] for _, a, b in result.entity_spans)
        words = " ".join(filter(None, texts))
        return words.replace("\r", " ").replace("\n", " ") + "\n"


# These are imported on first use, to keep start-up short.


def _json_writer(tagger: Tagger, detail: Detail) -> BaseWriter:
    from .jsonl import JsonWriter

    return JsonWriter(tagger, detail)


def _html_writer(tagger: Tagger, detail: Detail) -> BaseWriter:
    from .html import HtmlWriter

    return HtmlWriter(tagger, detail)


def _csv_writer(tagger: Tagger, detail: Detail) -> BaseWriter:
    from .table_output import EntityTable

    return EntityTable.csv(tagger, detail)


def _xlsx_writer(tagger: Tagger, detail: Detail) -> BaseWriter:
    from .table_output import EntityTable

    return EntityTable.xlsx(tagger, detail)


class OutputFormat(NamedTuple):
    writer: Callable[[Tagger, Detail], BaseWriter]
    is_c_layout: bool = False  # plain text as a C tool prints it, in any encoding
    answers_blank_lines: bool = False


OUTPUTS = {
    "columns": OutputFormat(_ColumnsWriter, is_c_layout=True),
    "crfsuite": OutputFormat(_CrfsuiteWriter, is_c_layout=True),
    "jsonl": OutputFormat(_json_writer),
    "html": OutputFormat(_html_writer),
    "csv": OutputFormat(_csv_writer),
    "xlsx": OutputFormat(_xlsx_writer),
    "words": OutputFormat(_WordsWriter, answers_blank_lines=True),
}

"""Output formats. A new one is a subclass of BaseWriter, and a row of OUTPUTS, at the end."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from ...compat.layouts import Detail
from ...tagger import Tagger
from .columns import _ColumnsWriter
from .crfsuite import _CrfsuiteWriter
from .words import _WordsWriter
from .writer import BaseWriter

# These are imported on first use, to keep start-up short.


def _json_writer(tagger: Tagger, detail: Detail) -> BaseWriter:
    from .jsonl import JsonWriter

    return JsonWriter(tagger, detail)


def _html_writer(tagger: Tagger, detail: Detail) -> BaseWriter:
    from .html import HtmlWriter

    return HtmlWriter(tagger, detail)


def _csv_writer(tagger: Tagger, detail: Detail) -> BaseWriter:
    from .table import EntityTable

    return EntityTable.csv(tagger, detail)


def _xlsx_writer(tagger: Tagger, detail: Detail) -> BaseWriter:
    from .table import EntityTable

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

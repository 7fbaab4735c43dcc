"""Output formats. A new one is one module with a `Writer`, and one row of OUTPUTS."""

from __future__ import annotations

from typing import Any, NamedTuple

from ...layouts import Detail
from ...result import Result
from ...tagger import Tagger
from ..inputs.records import Example


class OutputFormat(NamedTuple):
    module: str
    is_c_layout: bool = False  # plain text as a C tool prints it, in any encoding
    answers_blank_lines: bool = False


OUTPUTS = {
    "columns": OutputFormat("cli.outputs.columns", is_c_layout=True),
    "crfsuite": OutputFormat("cli.outputs.crfsuite", is_c_layout=True),
    "jsonl": OutputFormat("cli.outputs.jsonl"),
    "html": OutputFormat("cli.outputs.html"),
    "csv": OutputFormat("cli.outputs.table"),
    "words": OutputFormat("cli.outputs.words", answers_blank_lines=True),
    "text": OutputFormat("cli.outputs.columns", is_c_layout=True),
}


class BaseWriter:
    """Turns results into text. This one, which `--quiet` uses, gives none."""

    def __init__(self, tagger: Tagger, detail: Detail) -> None:
        self.tagger = tagger
        self.detail = detail

    def opening(self) -> str:
        return ""

    def sequence(self, example: Example, result: Result) -> Any:
        """One result's text, or whatever `text` needs. With `--jobs`, a worker runs this."""
        return ""

    def text(self, prepared: Any) -> str:
        """Runs in the main process, in the input's order, on what `sequence` returned."""
        return str(prepared)

    def ending(self) -> str:
        return ""

"""Output formats. A new one is one module with a `Writer`, and one row of OUTPUTS."""

from __future__ import annotations

from typing import NamedTuple

from ...layouts import Detail
from ...result import Result
from ...tagger import Tagger
from ..inputs.records import Example


class OutputFormat(NamedTuple):
    module: str
    is_c_layout: bool = False  # plain text as a C tool prints it, in any encoding


OUTPUTS = {
    "columns": OutputFormat("cli.outputs.columns", is_c_layout=True),
    "crfsuite": OutputFormat("cli.outputs.crfsuite", is_c_layout=True),
    "jsonl": OutputFormat("cli.outputs.jsonl"),
    "html": OutputFormat("cli.outputs.html"),
    "text": OutputFormat("cli.outputs.columns", is_c_layout=True),
}


class BaseWriter:
    """Turns results into text. This one, which `--quiet` uses, gives none."""

    def __init__(self, tagger: Tagger, detail: Detail) -> None:
        self.tagger = tagger
        self.detail = detail

    def opening(self) -> str:
        return ""

    def sequence(self, example: Example, result: Result) -> str:
        """With `--jobs`, this runs in another process."""
        return ""

    def ending(self) -> str:
        return ""

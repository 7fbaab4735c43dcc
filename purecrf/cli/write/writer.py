"""What every output format's writer does."""

from __future__ import annotations

from contextlib import AbstractContextManager, nullcontext
from typing import IO, Any

from ...compat.layouts import Detail
from ...result import Result
from ...tagger import Tagger
from ..read.records import Example


class Number(str):
    """A number of ours in a table. A workbook stores every other cell as text."""


class BaseWriter:
    """Turns results into text. This one, which `--quiet` uses, gives none."""

    def __init__(self, tagger: Tagger, detail: Detail) -> None:
        self.tagger = tagger
        self.detail = detail

    def container(self, file: IO[bytes]) -> AbstractContextManager[IO[bytes]]:
        """Where the text goes: the file itself, unless the format is an archive."""
        return nullcontext(file)

    def opening(self) -> str:
        return ""

    def sequence(self, example: Example, result: Result) -> object:
        """One result's text, or whatever `text` needs. With `--jobs`, a worker runs this."""
        return ""

    def no_rows(self, example: Example, result: Result) -> object:
        """Called instead of `sequence` for a table with no rows. `example.fields` is its header."""
        return ""

    def text(self, prepared: Any) -> str:
        """Runs in the main process, in the input's order, on what `sequence` returned."""
        return str(prepared)

    def ending(self) -> str:
        return ""

"""What every output format's writer does."""

from __future__ import annotations

from contextlib import AbstractContextManager, nullcontext
from typing import IO, Any, NamedTuple

from ...compat.layouts import Detail
from ...result import Result
from ...tagger import Tagger
from ..read.records import Example
from .summary import EntitySummary, Summary


class WriteOptions(NamedTuple):
    detail: Detail = Detail()  # the figures to show beside the labels
    reference: bool = False  # whether to show the reference labels
    source: bool = False  # whether to name each sequence's file
    raw_cells: bool = False  # in CSV: even those that a spreadsheet would run as formulas
    trim: bool = False  # separators from the ends of entities


class BaseWriter:
    """Turns results into text. This one, which `--quiet` uses, gives none."""

    answers_blank_lines = False  # of text, which are otherwise skipped

    def __init__(
        self, tagger: Tagger, options: WriteOptions, summary: Summary | None = None
    ) -> None:
        self.tagger = tagger
        self.options = options
        self.summary = summary or EntitySummary(
            tagger, options.detail, options.reference, options.trim
        )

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

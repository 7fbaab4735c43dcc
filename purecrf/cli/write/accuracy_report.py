"""The report that `crfsuite tag -t` ends with."""

from __future__ import annotations

import time
from collections.abc import Sequence

from ...result import Result
from ...tools.evaluate import Evaluation, References, Tally
from ..read.records import Example
from .writer import BaseWriter

REPORT_HEADING = "Performance by label (#match, #model, #ref) (precision, recall, F1):"
ELAPSED = "Elapsed time: "


class WithReport(BaseWriter):
    """Another writer's output, and then the report."""

    def __init__(self, writer: BaseWriter) -> None:
        super().__init__(writer.tagger, writer.options)
        self._writer = writer
        self.answers_blank_lines = writer.answers_blank_lines
        self._evaluation = Evaluation(self.tagger.labels)
        self._started = time.perf_counter()

    def sequence(self, example: Example, result: Result) -> tuple[object, References, list[str]]:
        return self._writer.sequence(example, result), example.references or [], result.labels

    def text(self, prepared: tuple[object, References, list[str]]) -> str:
        own, references, labels = prepared
        self._evaluation.add(references, labels)
        return self._writer.text(own)

    def ending(self) -> str:
        seconds = time.perf_counter() - self._started
        rate = self._evaluation.sentences / (seconds or 1)
        elapsed = f"{ELAPSED}{seconds:f} [sec] ({rate:.1f} [instance/sec])"
        lines = [REPORT_HEADING, *report_figures(self._evaluation, self.tagger.labels), elapsed]
        return "\n".join(lines) + "\n"


def report_figures(total: Evaluation, labels: Sequence[str]) -> list[str]:
    """The lines between the heading and the time. CRFsuite's arithmetic gives its last digits."""
    tallies, lines, sums = total.labels, [], [0.0] * 3
    for label in dict.fromkeys([*labels, *tallies]):
        tally = tallies.get(label, Tally(0, 0, 0))
        precision, recall = tally.precision, tally.recall
        rates = precision, recall, precision * recall * 2 / (precision + recall or 1)
        sums = [so_far + rate for so_far, rate in zip(sums, rates)]
        shown = ", ".join(f"{rate:.4f}" if tally.expected else "******" for rate in rates)
        lines.append(f"    {label}: ({', '.join(map(str, tally))}) ({shown})")
    averages = ", ".join(f"{rate / len(labels):f}" for rate in sums)
    return [
        *lines,
        f"Macro-average precision, recall, F1: ({averages})",
        f"Item accuracy: {total.correct_tokens} / {total.tokens} ({total.token_accuracy:.4f})",
        f"Instance accuracy: {total.correct_sentences} / {total.sentences} "
        f"({total.sentence_accuracy:.4f})",
    ]

"""The report that `crfsuite tag -t` ends with."""

# mypy: disable-error-code="import"
from __future__ import annotations

import time
from collections.abc import Sequence
from typing import Any

from ..result import Result
from ..tools.evaluate import Evaluation, Tally
from .inputs import Example
from .outputs import BaseWriter


class WithReport(BaseWriter):
    """Another writer's output, and then the report."""

    def __init__(self, writer: BaseWriter) -> None:
        super().__init__(writer.tagger, writer.detail)
        self._writer = writer
        self._evaluation = Evaluation(self.tagger.labels)
        self._started = time.perf_counter()

    def sequence(self, example: Example, result: Result) -> Any:
        return self._writer.sequence(example, result), example.references or [], result.labels

    def text(self, prepared: Any) -> str:
        own, references, labels = prepared
        self._evaluation.add(references, labels)
        return self._writer.text(own)

    def ending(self) -> str:
        return _report(self._evaluation, self.tagger.labels, time.perf_counter() - self._started)


def _report(evaluation: Evaluation, labels: Sequence[str], seconds: float) -> str:
    tallies = evaluation.labels
    lines = ["Performance by label (#match, #model, #ref) (precision, recall, F1):"]
    for label in dict.fromkeys([*labels, *tallies]):
        tally = tallies.get(label, Tally(0, 0, 0))
        rates = [f"{rate:.4f}" for rate in (tally.precision, tally.recall, tally.f1)]
        shown = ", ".join(rates if tally.expected else ["******"] * 3)
        lines.append(f"    {label}: ({', '.join(map(str, tally))}) ({shown})")
    averages = ", ".join(
        f"{sum(getattr(tally, rate) for tally in tallies.values()) / len(labels):f}"
        for rate in ("precision", "recall", "f1")
    )
    total = evaluation
    lines += [
        f"Macro-average precision, recall, F1: ({averages})",
        f"Item accuracy: {total.correct_tokens} / {total.tokens} ({total.token_accuracy:.4f})",
        f"Instance accuracy: {total.correct_sentences} / {total.sentences} "
        f"({total.sentence_accuracy:.4f})",
        f"Elapsed time: {seconds:f} [sec] ({total.sentences / (seconds or 1):.1f} [instance/sec])",
    ]
    return "\n".join(lines) + "\n"

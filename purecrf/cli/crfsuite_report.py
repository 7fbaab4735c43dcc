"""The report that `crfsuite tag -t` ends with."""

from __future__ import annotations

from collections.abc import Sequence

from ..tools.evaluate import Evaluation, Tally


def crfsuite_report(evaluation: Evaluation, labels: Sequence[str], seconds: float) -> str:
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

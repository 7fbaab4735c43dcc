"""Results as text: crf_test's layout, `crfsuite tag`'s, and JSON lines."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from ..result import Labelling, Result
    from ..tools.evaluate import Evaluation
    from .readers import Example

OUTPUT_FORMATS = ("columns", "crfsuite", "jsonl", "html")


class Detail(NamedTuple):
    """What to show beside the labels. Both tools' flags come down to these."""

    probability: bool = False
    confidences: bool = False
    marginals: bool = False
    nbest: int = 0
    reference: bool = False
    source: bool = False


def shown_paths(result: Result, detail: Detail) -> Sequence[Result | Labelling]:
    return result.nbest(detail.nbest) if detail.nbest else [result]


def _label_cells(result: Result, path: Result | Labelling, detail: Detail, mark: str) -> list[str]:
    cells = path.labels
    if detail.confidences:
        cells = [f"{label}{mark}{p:f}" for label, p in zip(cells, path.confidences)]
    if detail.marginals:
        cells = [
            "\t".join([cell, *(f"{label}{mark}{p:f}" for label, p in marginals.items())])
            for cell, marginals in zip(cells, result.marginals)
        ]
    return cells


def crf_test_layout(rows: Sequence[Sequence[str]], result: Result, detail: Detail) -> str:
    if not rows:
        return ""
    paths: Sequence[Result | Labelling] = [result]
    if detail.nbest:
        from .tie_order import nbest_as_crfpp

        paths = nbest_as_crfpp(result, detail.nbest)
    lines = []
    for rank, path in enumerate(paths):
        if detail.nbest:
            lines.append(f"# {rank} {path.probability:f}")
        elif detail.probability:
            lines.append(f"# {path.probability:f}")
        cells = _label_cells(result, path, detail, "/")
        lines += ["\t".join((*row, cell)) for row, cell in zip(rows, cells)]
        lines.append("")
    return "\n".join(lines) + "\n"


def columns(example: Example, result: Result, detail: Detail) -> str:
    rows = example.cells
    if detail.reference and example.references and example.record.format != "columns":
        rows = [(*row, reference or "") for row, reference in zip(rows, example.references)]
    return crf_test_layout(rows, result, detail)


def crfsuite(example: Example, result: Result, detail: Detail) -> str:
    lines = []
    for path in shown_paths(result, detail):
        if detail.probability or detail.nbest:
            lines.append(f"@score\t{path.score:f}\t{result.log_z:f}")
            lines.append(f"@probability\t{path.probability:f}")
        cells = _label_cells(result, path, detail, ":")
        if detail.reference and example.references:
            cells = [f"{ref or ''}\t{cell}" for ref, cell in zip(example.references, cells)]
        lines += [*cells, ""]
    return "\n".join(lines) + "\n"


def jsonl(example: Example, result: Result, detail: Detail) -> str:
    import json

    data: dict[str, Any] = {"file": example.record.source} if detail.source else {}
    data.update(line=example.record.line, labels=result.labels)
    if example.text is not None:
        data.update(tokens=example.tokens(), offsets=example.spans, fields=[])
        for label, run in groupby(zip(result.labels, example.spans), key=lambda pair: pair[0]):
            spans = [span for _, span in run]
            start, end = spans[0][0], spans[-1][1]
            field = {"label": label, "text": example.text[start:end], "start": start, "end": end}
            data["fields"].append(field)
    if detail.reference:
        data["reference"] = example.references
    for key in ("probability", "confidences", "marginals"):
        if getattr(detail, key):
            data[key] = getattr(result, key)
    if detail.nbest:
        data["nbest"] = [
            {"labels": path.labels, "score": path.score, "probability": path.probability}
            for path in result.nbest(detail.nbest)
        ]
    return json.dumps(data, ensure_ascii=False) + "\n"


def crfsuite_report(evaluation: Evaluation, labels: Sequence[str], seconds: float) -> str:
    """What `crfsuite tag -t` ends with."""
    from ..tools.evaluate import Tally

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

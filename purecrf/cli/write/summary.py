"""What a JSON object, or a row of a table, says of one result. `ingredients` has its own."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby
from typing import Protocol

from ...compat.layouts import Detail
from ...result import Entity, Result
from ...tagger import Tagger
from ..read.records import Example


class Number(str):
    """A number of ours in a table. A workbook stores every other cell as text."""


class Summary(Protocol):
    column_names: Sequence[str]
    reserved_keys: Sequence[str]  # which the input's own keys may not take, even where unused

    def cells(self, example: Example, result: Result) -> list[str]: ...

    def data(self, example: Example, result: Result) -> dict[str, object]: ...


class EntitySummary:
    """A table has a column for each kind of entity, and the probability that the row is right."""

    reserved_keys: Sequence[str] = """labels tokens offsets fields entities reference
        probability confidences marginals nbest""".split()

    def __init__(self, tagger: Tagger, detail: Detail, reference: bool, trim: bool) -> None:
        self._kinds = tagger.entity_labels
        self._detail = detail
        self._reference = reference
        self._trim = trim
        self.column_names: Sequence[str] = [
            *(kind or "entity" for kind in self._kinds),
            "confidence",
        ]

    def cells(self, example: Example, result: Result) -> list[str]:
        texts: dict[str, list[str]] = {}
        for kind, start, end in result.entity_spans:
            if text := example.located(start, end, trim=True)[0]:
                texts.setdefault(kind, []).append(text)
        confidence = Number(f"{result.probability:.4f}") if result.labels else ""
        return [*("; ".join(texts.get(kind, ())) for kind in self._kinds), confidence]

    def data(self, example: Example, result: Result) -> dict[str, object]:
        data = {**_input(example), "labels": result.labels}
        if example.text is not None:
            fields = _fields(example, result.labels)
            data.update(tokens=example.tokens(), offsets=example.spans, fields=fields)
        entities = (_entity(example, entity, self._trim) for entity in result.entities)
        data["entities"] = [e for e in entities if not (self._trim and e.get("text") == "")]
        if self._reference:
            data["reference"] = example.references
        for key in ("probability", "confidences", "marginals"):
            if getattr(self._detail, key):
                data[key] = getattr(result, key)
        if self._detail.nbest:
            data["nbest"] = [
                {"labels": path.labels, "score": path.score, "probability": path.probability}
                for path in result.nbest(self._detail.nbest)
            ]
        return data


def _input(example: Example) -> dict[str, object]:
    """What was tagged, so that the line can be read back as a labelled example."""
    if example.text is not None:  # a table's own column may already hold it
        return {} if ("text", example.text) in example.fields else {"text": example.text}
    return {"items": example.items}


def _entity(example: Example, entity: Entity, trim: bool) -> dict[str, object]:
    label, start, end, probability, _ = entity
    data: dict[str, object] = {"label": label}
    has_text = bool(example.cells[start])
    text, start, end = example.located(start, end, trim)
    if has_text:
        data["text"] = text
    return {**data, "start": start, "end": end, "probability": probability}


def _fields(example: Example, labels: list[str]) -> list[dict[str, object]]:
    """The runs of one label."""
    fields = []
    for label, run in groupby(zip(labels, example.spans), key=lambda pair: pair[0]):
        spans = [span for _, span in run]
        start, end = spans[0][0], spans[-1][1]
        text = (example.text or "")[start:end]
        fields.append({"label": label, "text": text, "start": start, "end": end})
    return fields

"""JSON lines: an object for each sequence."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterable
from itertools import groupby
from typing import Any

from ...core import as_text
from ...result import Entity, Result
from ..read.records import Example
from .writer import BaseWriter

# Output

_OUR_KEYS = """labels tokens offsets fields entities reference
    probability confidences marginals nbest""".split()


class JsonWriter(BaseWriter):
    def sequence(self, example: Example, result: Result) -> str:
        detail = self.detail
        data = {**_input(example), "labels": result.labels}
        if example.text is not None:
            fields = _fields(example, result.labels)
            data.update(tokens=example.tokens(), offsets=example.spans, fields=fields)
        entities = (_entity(example, entity, detail.trim) for entity in result.entities)
        data["entities"] = [e for e in entities if not (detail.trim and e.get("text") == "")]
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
        return json_line(example, data, {*_OUR_KEYS, *data}, detail.source)


def _input(example: Example) -> dict[str, object]:
    """What was tagged, so that the line can be read back as a labelled example."""
    if example.text is not None:  # a table's own column may already hold it
        return {} if ("text", example.text) in example.fields else {"text": example.text}
    return {"items": example.items}


def json_line(
    example: Example, results: dict[str, object], reserved: Collection[str], name_the_file: bool
) -> str:
    """Where the input was, its own keys, then the results. A key that clashes gets `input_`."""
    record = example.record
    data: dict[str, object] = {"file": record.source} if name_the_file else {}
    data["line"] = record.line
    names = {name for name, _ in example.fields}
    for name, value in example.fields:
        key = name
        while key in data or key in reserved or (key != name and key in names):
            key = f"input_{key}"
        if name or value != "":  # a spreadsheet may end each row with unnamed, empty cells
            data[key] = value
    return json.dumps({**data, **results}, ensure_ascii=False, default=_plain) + "\n"


def _plain(value: Any) -> object:
    """What JSON can hold of the other values that a feature function may return."""
    if isinstance(value, bytes):
        return as_text(value)
    return sorted(map(as_text, value)) if isinstance(value, Iterable) else float(value)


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

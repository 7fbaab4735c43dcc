"""JSON lines: an object for each sequence."""

from __future__ import annotations

import json
from collections.abc import Collection
from itertools import groupby
from typing import Any

from ...result import Entity, Result
from ..inputs.records import Example
from . import BaseWriter

_OUR_KEYS = """labels tokens offsets fields entities reference
    probability confidences marginals nbest""".split()


class Writer(BaseWriter):
    def sequence(self, example: Example, result: Result) -> str:
        detail = self.detail
        data: dict[str, Any] = {"labels": result.labels}
        if example.text is not None:
            fields = _fields(example, result.labels)
            data.update(tokens=example.tokens(), offsets=example.spans, fields=fields)
        data["entities"] = [_entity(example, entity, detail.trim) for entity in result.entities]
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
        return json_line(example, data, _OUR_KEYS, detail.source)


def json_line(
    example: Example, results: dict[str, Any], reserved: Collection[str], name_the_file: bool
) -> str:
    """Where the input was, its own keys, then the results. A key that clashes gets `input_`."""
    record = example.record
    if not record.lines:  # a table with no rows
        return ""
    data: dict[str, Any] = {"file": record.source} if name_the_file else {}
    data["line"] = record.line
    names = {name for name, _ in example.fields}
    for name, value in example.fields:
        key = name
        while key in data or key in reserved or (key != name and key in names):
            key = f"input_{key}"
        if name or value != "":  # a spreadsheet may end each row with unnamed, empty cells
            data[key] = value
    return json.dumps({**data, **results}, ensure_ascii=False) + "\n"


def _entity(example: Example, entity: Entity, trim: bool) -> dict[str, Any]:
    label, start, end, probability, _ = entity
    data: dict[str, Any] = {"label": label}
    has_text = bool(example.cells[start])
    text, start, end = example.located(start, end, trim)
    if has_text:
        data["text"] = text
    return {**data, "start": start, "end": end, "probability": probability}


def _fields(example: Example, labels: list[str]) -> list[dict[str, Any]]:
    """The runs of one label."""
    fields = []
    for label, run in groupby(zip(labels, example.spans), key=lambda pair: pair[0]):
        spans = [span for _, span in run]
        start, end = spans[0][0], spans[-1][1]
        text = (example.text or "")[start:end]
        fields.append({"label": label, "text": text, "start": start, "end": end})
    return fields

"""JSON lines: an object for each sequence."""

from __future__ import annotations

import json
from itertools import groupby
from typing import Any

from ...result import Result
from ..inputs.records import Example
from . import BaseWriter


class Writer(BaseWriter):
    def sequence(self, example: Example, result: Result) -> str:
        detail = self.detail
        data: dict[str, Any] = {"file": example.record.source} if detail.source else {}
        data.update(line=example.record.line, labels=result.labels)
        if example.text is not None:
            data.update(tokens=example.tokens(), offsets=example.spans, fields=[])
            for label, run in groupby(zip(result.labels, example.spans), key=lambda pair: pair[0]):
                spans = [span for _, span in run]
                start, end = spans[0][0], spans[-1][1]
                field = {
                    "label": label,
                    "text": example.text[start:end],
                    "start": start,
                    "end": end,
                }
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

"""JSON lines, in and out.

A line of input is a list of items, or an object with `items` or `text`. A line of output is an
object for each sequence.
"""

from __future__ import annotations

import json
from collections.abc import Collection, Iterable, Sequence
from itertools import groupby
from typing import Any

from ..core import as_text
from ..decoding.entities import OUTSIDE, Part, scheme_of
from ..errors import InputError, brief
from ..model import Model
from ..result import Entity, Result
from ..tagger import Tagger
from .records import Example, Record, from_text
from .writer import BaseWriter


def parse_json(record: Record, tagger: Tagger | None, labelled: bool) -> Example:
    model = tagger.model if tagger else None
    if labelled and not record.lines[0].lstrip().startswith(("{", "[")):
        raise InputError(
            'plain text has no reference labels; give JSON lines with "text" and "spans" or '
            '"labels", or pass --input-format for another labelled format'
        )
    try:
        data = json.loads(record.lines[0])
    except json.JSONDecodeError as error:
        raise InputError(f"malformed JSON at column {error.colno}: {error.msg}") from None
    except (ValueError, RecursionError):
        raise InputError("the JSON nests too deeply, or holds a number too long to read") from None
    if isinstance(data, list):
        data = {"items": data}
    if not isinstance(data, dict) or not data.keys() & {"items", "text"}:
        raise InputError('expected a list of items, or an object with "items" or "text"')
    takes_text = "spans" in data if tagger is None else tagger.tokenizer
    if "text" in data and (takes_text or "items" not in data):
        example = from_text(record, tagger, data["text"])
    else:
        example = _from_items(record, model, data)
    # Whatever is not read here is the user's own, and the output carries it along.
    read = ["items", "tokens"] if example.text is None else ["text"]
    read += ["labels", "spans"] if labelled else []
    example = example._replace(fields=[pair for pair in data.items() if pair[0] not in read])
    if not labelled:
        return example
    # With "offsets" it is our own output, in which "spans" was only carried along.
    if example.text is not None and "spans" in data and "offsets" not in data:
        references = _span_labels(example.text, example.spans, data["spans"], tagger)
        return example._replace(references=references)
    if "labels" not in data:
        raise InputError('no reference labels: give "labels", or "spans" with "text"')
    return example._replace(references=_one_string_each(data, "labels", len(example.items)))


def _from_items(record: Record, model: Model | None, data: dict[str, object]) -> Example:
    items = data["items"]
    if not isinstance(items, list):
        raise InputError(f'"items" must be a list, not {brief(items)}')
    for position, item in enumerate(items):
        if not isinstance(item, (list, dict)):
            raise InputError(f"item {position} must be a list or an object, not {brief(item)}")
    cells: list[Sequence[str]] = [()] * len(items)
    if "tokens" in data:
        cells = [(token,) for token in _one_string_each(data, "tokens", len(items))]
    elif model is not None and model.templates:
        cells = [list(map(str, row)) for row in items]
    return Example(record, items, cells)


def _one_string_each(data: dict[str, object], key: str, count: int) -> list[str]:
    values = data[key]
    if not isinstance(values, list) or not all(isinstance(value, str) for value in values):
        raise InputError(f'"{key}" must be a list of strings, not {brief(values)}')
    if len(values) != count:
        raise InputError(f'"{key}" has {len(values)} entries, but there are {count} items')
    return values


# Reference labels for tokens, from spans of characters: [start, end, label]

Span = tuple[int, int, str]


def _span_labels(
    text: str, tokens: Sequence[tuple[int, int]], spans: list[Span], tagger: Tagger | None
) -> list[str | None]:
    """Each token takes the span over its first character. With none, it has no reference."""
    covering = _covering(text, tokens, spans)
    labels = tagger.labels if tagger else ()
    read_as = tagger.read_as if tagger else {}
    scheme = scheme_of(labels, tuple(read_as.items()))
    spellings = dict(zip(scheme.parts, labels))
    outsiders = [y for y in labels if scheme.part(y) is OUTSIDE]
    outside = next((y for y in outsiders if read_as.get(y, y) in ("O", "o")), None)  # not [PAD]
    has_entities = scheme.is_grobid or (outside and any(part.is_chunk for part in spellings))
    # GROBID's <date> is both a label and an entity, so only I-<date> shows that spans are tokens.
    token_labels = set(labels) - set(scheme.kinds() if scheme.is_grobid else ())
    if not has_entities or any(label in token_labels for _, _, label in spans):
        return [span[2] if span else None for span in covering]

    # The spans are whole entities, such as PER, and the model's labels are such as B-PER and O.
    references: list[str | None] = []
    for span, run in groupby(covering):
        count = len(list(run))
        references += _chunk_labels(span[2], count, spellings) if span else [outside] * count
    return references


def _chunk_labels(kind: str, count: int, spellings: dict[Part, str]) -> list[str]:
    """One entity's labels. Each takes the first of its possible roles that the model has."""
    choices = ["SBEI"] if count == 1 else ["BI", *["I"] * (count - 2), "EI"]
    labels = []
    for roles in choices:
        known = (spellings.get(Part(role, kind, True)) for role in roles)
        labels.append(next(filter(None, known), f"{'B' if 'B' in roles else 'I'}-{kind}"))
    return labels


def _covering(text: str, tokens: Sequence[tuple[int, int]], spans: object) -> list[Span | None]:
    if not isinstance(spans, list):
        raise InputError(f'"spans" must be a list, not {brief(spans)}')
    for span in spans:
        well_formed = isinstance(span, list) and list(map(type, span)) == [int, int, str]
        if not well_formed or not 0 <= span[0] < span[1] <= len(text):
            raise InputError(f"a span is [start, end, label] within the text, not {brief(span)}")
    by_character: list[Span | None] = []
    for span in sorted(spans):
        start, end, _ = span
        if start < len(by_character):
            raise InputError(f"the span {brief(span)} overlaps another")
        by_character += [None] * (start - len(by_character)) + [span] * (end - start)
    return [by_character[start] if start < len(by_character) else None for start, _ in tokens]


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

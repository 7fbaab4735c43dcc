"""JSON lines: each is a list of items, or an object with `items`, `text` or `tokens`."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence

from ...errors import InputError, brief
from ...model import Model
from ...tagger import Tagger
from .records import Example, ReadOptions, Record, each_line, from_text
from .spans import span_labels


def records(lines: Iterator[str], file: Record, options: ReadOptions) -> Iterator[Record]:
    return each_line(lines, file)


def parse(record: Record, tagger: Tagger | None, labelled: bool) -> Example:
    model = tagger.model if tagger else None
    try:
        data = json.loads(record.lines[0])
    except json.JSONDecodeError as error:
        cause = f"malformed JSON at column {error.colno}: {error.msg}"
        raise InputError(f"{cause}; give JSON lines, with a whole sequence on each line") from None
    except (ValueError, RecursionError):
        raise InputError("the JSON nests too deeply, or holds a number too long to read") from None
    if isinstance(data, list):
        data = {"items": data}
    takes_tokens = tagger is not None and (tagger.tokenizer or tagger.features)
    known = {"items", "text", "tokens"} if takes_tokens else {"items", "text"}
    if not isinstance(data, dict) or not data.keys() & known:
        raise InputError('expected a list of items, or an object with "items" or "text"')
    takes_text = "spans" in data if tagger is None else tagger.tokenizer
    if "text" in data and (takes_text or "items" not in data):
        example = from_text(record, tagger, data["text"])
    elif tagger is not None and "items" not in data:
        tokens = _strings(data, "tokens")
        example = Example(record, tagger.items(tokens), [(token,) for token in tokens])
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
        references = span_labels(example.text, example.spans, data["spans"], tagger)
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


def _strings(data: dict[str, object], key: str) -> list[str]:
    values = data[key]
    if not isinstance(values, list) or not all(isinstance(value, str) for value in values):
        raise InputError(f'"{key}" must be a list of strings, not {brief(values)}')
    return values


def _one_string_each(data: dict[str, object], key: str, count: int) -> list[str]:
    values = _strings(data, key)
    if len(values) != count:
        raise InputError(f'"{key}" has {len(values)} entries, but there are {count} items')
    return values

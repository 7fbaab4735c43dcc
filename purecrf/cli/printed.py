"""Reading back what crf_test, `crfsuite tag` or `purecrf tag` printed."""

# mypy: disable-error-code="import"
from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from itertools import chain, dropwhile
from typing import NamedTuple

from ..errors import brief
from ..tools.compare import Answer
from .inputs.lines import read_lines
from .inputs.records import Reading, Record, each_block, each_line

_NUMBER = r"-?(?:\d+\.\d+|nan|inf)"
_WITH_PROBABILITY = re.compile(rf"(.+)[/:]({_NUMBER})")
_HEADING = re.compile(rf"# (?:\d+ )?{_NUMBER}|@(?:score|probability)(?:\t{_NUMBER})+")
_RUNNER_UP = re.compile(rf"# [1-9]\d* {_NUMBER}")
# Comparing only the labels there would let damaged output pass.
_UNEVEN = "some labels have a confidence and others have none; is the output cut short?"
_UNEVEN_MARGINALS = "some rows have all marginals and others do not; is the output cut short?"


class Printed(NamedTuple):
    record: Record
    answer: Answer
    echoed: Sequence[Sequence[str]]  # for each item, the columns before its label
    has_marginals: bool = False


def read_printed(path: str, encoding: str, labels: Sequence[str]) -> Iterator[Printed]:
    """The best labelling of each sequence that is not empty."""
    first = None
    for printed in _sequences(path, encoding, labels):
        first = first or printed
        if (printed.answer.confidences is None) != (first.answer.confidences is None):
            raise printed.record.error(_UNEVEN)
        if printed.has_marginals != first.has_marginals:
            raise printed.record.error(_UNEVEN_MARGINALS)
        for label in printed.answer.labels:
            if label not in labels:
                cause = "is the output cut short, or from another model?"
                raise printed.record.error(f"the model has no label {brief(label)}; {cause}")
        yield printed


def _sequences(path: str, encoding: str, labels: Sequence[str]) -> Iterator[Printed]:
    reading = Reading("", "standard input" if path == "-" else path)
    lines = read_lines(path, reading.source, encoding)
    head = []
    for line in lines:
        head.append(line)
        if line.strip():
            break
    if head and head[-1].startswith('{"') and "\t" not in head[-1]:
        found = map(_from_json, each_line(chain(head, lines), reading))
        yield from (printed for printed in found if printed.answer.labels)
        return
    for record in each_block(chain(head, lines), reading):
        if record.lines[0].startswith("Performance by label ("):  # from `crfsuite tag -t`
            continue
        rows = list(dropwhile(_HEADING.fullmatch, (line.rstrip(" \t") for line in record.lines)))
        if rows and not _RUNNER_UP.fullmatch(record.lines[0].rstrip()):
            yield _from_rows(record, [row.split("\t") for row in rows], labels)


def _from_rows(record: Record, rows: list[list[str]], labels: Sequence[str]) -> Printed:
    found, confidences, echoed = [], [], []
    has_marginals = set()
    for cells in rows:
        marginals = dict(_label_and_probability(cell, labels) for cell in cells[-len(labels) :])
        if len(cells) > len(labels) and None not in map(marginals.get, labels):  # -v2, or -l
            cells = cells[: -len(labels)]
        else:
            marginals = {}
        label, confidence = _label_and_probability(cells[-1], labels)
        if len(cells) == 1 and " " in label and label not in labels:
            raise record.error(f"{brief(label)} is not a label; columns must be parted by tabs")
        found.append(label)
        confidences.append(marginals.get(label) if confidence is None else confidence)
        echoed.append(cells[:-1])
        has_marginals.add(bool(marginals))
    known = [confidence for confidence in confidences if confidence is not None]
    if 0 < len(known) < len(found):
        raise record.error(_UNEVEN)
    if len(has_marginals) > 1:
        raise record.error(_UNEVEN_MARGINALS)
    return Printed(record, Answer(found, known or None), echoed, has_marginals.pop())


def _label_and_probability(cell: str, labels: Sequence[str]) -> tuple[str, float | None]:
    match = cell not in labels and _WITH_PROBABILITY.fullmatch(cell)
    return (match[1], float(match[2])) if match else (cell, None)


def _from_json(record: Record) -> Printed:
    try:
        data = json.loads(record.lines[0])
        labels, confidences = data["labels"], data.get("confidences")
        if isinstance(labels, list) and all(isinstance(label, str) for label in labels):
            if confidences is not None:
                confidences = [float(confidences[t]) for t in range(len(labels))]
            echoed = [[token] for token in data.get("tokens", ())]
            return Printed(record, Answer(labels, confidences), echoed)
    except (ValueError, LookupError, TypeError, OverflowError, RecursionError):
        pass
    raise record.error('expected a JSON object with "labels", as `purecrf tag` writes')

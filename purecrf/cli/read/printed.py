"""Reading back what crf_test, `crfsuite tag` or `purecrf tag` printed."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import Any, NamedTuple, Optional

from ...errors import brief
from ...tools.compare import Answer
from ..write.accuracy_report import REPORT_HEADING
from .lines import Lines, first_filled
from .records import Record, each_block, each_line

_NUMBER = r"-?(?:\d+\.\d+|nan|inf)"
_WITH_PROBABILITY = re.compile(rf"(.+)[/:]({_NUMBER})")
_HEADING = re.compile(rf"# (?:\d+ )?{_NUMBER}|@(?:score|probability)(?:\t{_NUMBER})+")
_RUNNER_UP = re.compile(rf"# [1-9]\d{{0,8}} {_NUMBER}")
# Comparing only the labels there would let damaged output pass.
_UNEVEN = "some labels have a kind of figure and others have none; is the output cut short?"


class Printed(NamedTuple):
    """One labelling, with every figure that was printed for it."""

    record: Record
    answer: Answer
    totals: dict[str, float]  # any of "probability", "score" and "log_z"
    echoed: Sequence[Sequence[str]] = ()  # for each item, the columns before its label
    marginals: Sequence[dict[str, float]] = ()
    ranked: tuple[tuple[int, Printed], ...] = ()  # from -n, each with its rank from 0
    data: Optional[dict[str, Any]] = None  # the whole line, if it is JSON

    @property
    def kinds_of_figure(self) -> tuple[bool, bool, set[str]]:
        return self.answer.confidences is not None, bool(self.marginals), set(self.totals)


def read_printed(path: str, encoding: str, labels: Sequence[str]) -> Iterator[Printed | Record]:
    """The best labelling of each sequence that is not empty, and any -t report as a Record."""
    first = None
    for printed in _sequences(path, encoding, labels):
        if isinstance(printed, Record):
            yield printed
            continue
        first = first or printed
        if printed.kinds_of_figure != first.kinds_of_figure:
            raise printed.record.error(_UNEVEN)
        cause = "is the output cut short, or from another model?"
        for path_shown in (printed, *(other for _, other in printed.ranked)):
            for label in path_shown.answer.labels:
                if label not in labels:
                    raise path_shown.record.error(f"the model has no label {brief(label)}; {cause}")
        if any(row.keys() != set(labels) for row in printed.marginals):
            raise printed.record.error(f"the marginals are not for the model's labels; {cause}")
        yield printed


def _sequences(path: str, encoding: str, labels: Sequence[str]) -> Iterator[Printed | Record]:
    opened = Lines(path, encoding)
    file, (first, lines) = Record("", opened.source), first_filled(iter(opened))
    if first.startswith('{"') and "\t" not in first:
        found = map(_from_json, each_line(lines, file))
        yield from (printed for printed in found if printed.answer.labels)
        return
    best = None  # held back until its runners-up have been read
    for record in each_block(lines, file):
        if record.lines[0].rstrip() == REPORT_HEADING:
            if best:
                yield best
            best = None
            yield record
            continue
        rows = [line.rstrip(" \t") for line in record.lines]
        headings = list(takewhile(_HEADING.fullmatch, rows))
        is_runner_up = _RUNNER_UP.fullmatch(rows[0])
        if len(headings) == len(rows) and not is_runner_up:  # an empty sequence
            continue
        cells = [row.split("\t") for row in rows[len(headings) :]]
        printed = _from_rows(record, _totals(headings), cells, labels)
        if not is_runner_up:
            if best:
                yield best
            best = printed
            continue
        rank = int(rows[0].split()[1])
        if not best or rank != len(best.ranked) + 1:
            raise record.error("the labelling that ranks before this one is missing")
        best = best._replace(ranked=(*best.ranked, (rank, printed)))
    if best:
        yield best


def _totals(headings: list[str]) -> dict[str, float]:
    totals: dict[str, float] = {}
    for name, *numbers in map(str.split, headings):
        if name == "@score":
            totals.update(zip(("score", "log_z"), map(float, numbers)))
        else:
            totals["probability"] = float(numbers[-1])
    return totals


def _from_rows(
    record: Record, totals: dict[str, float], rows: list[list[str]], labels: Sequence[str]
) -> Printed:
    found, confidences, echoed, all_marginals = [], [], [], []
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
        if marginals:
            all_marginals.append({name: p for name, p in marginals.items() if p is not None})
    known = [confidence for confidence in confidences if confidence is not None]
    if 0 < len(known) < len(found) or 0 < len(all_marginals) < len(found):
        raise record.error(_UNEVEN)
    return Printed(record, Answer(found, known or None), totals, echoed, all_marginals)


def _label_and_probability(cell: str, labels: Sequence[str]) -> tuple[str, float | None]:
    match = cell not in labels and _WITH_PROBABILITY.fullmatch(cell)
    return (match[1], float(match[2])) if match else (cell, None)


def _from_json(record: Record) -> Printed:
    try:
        data = json.loads(record.lines[0])
        ranked = enumerate(
            _from_object(record, path, ("probability", "score")) for path in data.get("nbest", ())
        )
        for entity in data.get("entities", ()):
            if "probability" in entity:
                entity["probability"] = float(entity["probability"])
        best = _from_object(record, data, ("probability",))  # a "score" here is the user's own
        return best._replace(ranked=tuple(ranked), data=data)
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError):
        raise record.error(
            'expected a JSON object with "labels", and any figures as `purecrf tag` writes them'
        ) from None


def _from_object(record: Record, data: dict[str, Any], keys: Sequence[str]) -> Printed:
    labels, confidences, rows = data["labels"], data.get("confidences"), data.get("marginals")
    if not isinstance(labels, list) or not all(isinstance(label, str) for label in labels):
        raise TypeError
    if any(each is not None and len(each) != len(labels) for each in (confidences, rows)):
        raise ValueError
    answer = Answer(labels, None if confidences is None else list(map(float, confidences)))
    totals = {key: float(data[key]) for key in keys if data.get(key) is not None}
    marginals = [{label: float(p) for label, p in row.items()} for row in rows or ()]
    return Printed(record, answer, totals, marginals=marginals)

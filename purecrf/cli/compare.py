"""`purecrf compare`."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from itertools import chain, takewhile
from typing import Any, NamedTuple, Optional

from ..compat.layouts import Detail
from ..errors import InputError, brief
from ..result import Labelling, Result
from ..tagger import Tagger
from ..tools.compare import MAX_GAP, Answer, Comparison, Figure, answer_of, item_names
from ..tools.evaluate import Evaluation, References
from . import console, loading, options
from .inputs import INPUTS, parse, read_lines
from .jsonl import JsonWriter
from .records import Example, Record, each_block, each_line
from .report import ELAPSED, REPORT_HEADING, report_figures


def configure_compare(parser: options.Parser) -> None:
    parser.epilog = """examples:
  purecrf compare -m model.crfsuite --against small.json.gz items.txt --max-gap 0.01
  crf_test -v1 -m crfpp.model rows.txt | purecrf compare -m crfpp.model --against-output - rows.txt

exit status: 0 if they agree, 3 if they differ, 1 for bad data, 2 for a bad call"""
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="input, as for tag; -: standard input")
    options.add_tagger(parser)
    options.add_column(parser)
    options.add_result_flags(parser)
    add(
        "--against",
        action=options.Once,
        metavar="MODEL",
        help="another model, which gets the same flags",
    )
    printed = "what crf_test, `crfsuite tag` or `purecrf tag` printed for this input"
    add("--against-output", metavar="FILE", help=printed)
    differing = "sequences in which a label may differ (default: 0)"
    add("--max-differing", type=options.COUNT, default=0, metavar="N", help=differing)
    gap = "by which two confidences may differ; for scores it is relative (default: %(default)g)"
    add("--max-gap", type=options.AMOUNT, default=MAX_GAP, metavar="GAP", help=gap)
    add("--show", type=options.COUNT, default=5, metavar="N", help="differences (default: 5)")
    add("--json", action="store_true", help="write JSON instead of text")
    options.add_output(parser)


def run_compare(args: options.Args) -> int:
    if (args.against is None) == (args.against_output is None):
        args.bad_call("give either --against or --against-output")
    if args.against_output == "-" and "-" in args.files:
        args.bad_call("the input and --against-output cannot both be standard input")
    tagger = loading.load_tagger(args)
    records = loading.records(args, args.files, tagger)
    examples = (example for record in records if (example := parse(record, tagger)).items)
    comparison = Comparison(args.max_differing, args.max_gap, args.show)
    if args.against is None:
        pairs = _from_output(args, tagger, examples, comparison)
    else:
        pairs = _from_model(args, tagger, examples)
    with console.output(args.output) as file:
        with console.Progress("compare") as progress:
            for example, result, theirs, figures in pairs:
                tokens = example.tokens() if example.cells[0] else item_names(tagger, example.items)
                comparison.add(answer_of(result), theirs, example.record.place, tokens, figures)
                progress.count(comparison.sequences)
        if not (comparison.sequences or comparison.report_lines):
            raise InputError(f"{', '.join(args.files)}: no sequences to compare")
        if args.json:
            console.show([json.dumps(comparison.as_dict(), ensure_ascii=False)], file)
        else:
            console.show(map(console.printable, str(comparison).split("\n")), file)
    return console.CHECK_FAILED if comparison.failures else 0


def _from_model(
    args: options.Args, tagger: Tagger, examples: Iterator[Example]
) -> Iterator[tuple[Example, Result, Answer, list[Figure]]]:
    other = loading.load_tagger(options.Args(**{**vars(args), "model": args.against}))
    for example in examples:
        theirs = loading.decode(other, parse(example.record, other), args.given_rules)
        yield example, loading.decode(tagger, example, args.given_rules), answer_of(theirs), []


def _from_output(
    args: options.Args, tagger: Tagger, examples: Iterator[Example], comparison: Comparison
) -> Iterator[tuple[Example, Result, Answer, list[Figure]]]:
    """Output that does not line up with the input is bad data, whatever the thresholds."""
    reading = INPUTS[loading.input_format(args, args.files[0], tagger, False)]
    encoding = loading.answer_encoding(args, reading)
    writer = JsonWriter(tagger, Detail(trim=args.trim))
    accuracy = _Accuracy(tagger)
    most = 0  # labellings that any sequence has had
    for printed in _read_printed(args.against_output, encoding, tagger.labels):
        if isinstance(printed, Record):
            if not most:  # with -q there is only the report, which our labels must bear out
                for unprinted in examples:
                    accuracy.add(unprinted, loading.decode(tagger, unprinted).labels)
            comparison.add_report(accuracy.beside(printed))
            accuracy = _Accuracy(tagger)
            continue
        example = next(examples, None)
        if example is None:
            raise printed.record.error("the output goes on after the input has ended")
        for path in (printed, *(other for _, other in printed.ranked)):
            _check_rows(path, example, tagger)
        result = loading.decode(tagger, example, args.given_rules)
        count = printed.ranked[-1][0] + 1 if printed.ranked else 1
        if count < most and len(result.nbest(count + 1)) > count:
            raise printed.record.error(f"{count} labellings, not {most}; is the output cut short?")
        most = max(most, count)
        figures = list(_figures(printed, result))
        if printed.data:
            figures += _checked_json(printed, printed.data, example, result, writer)
        accuracy.add(example, printed.answer.labels)
        yield example, result, printed.answer, figures
    if extra := next(examples, None):
        raise extra.record.error(f"{args.against_output} ends before this sequence")


class _Accuracy:
    """What a `tag -t` report should say, as purecrf counts and as CRFsuite does."""

    def __init__(self, tagger: Tagger) -> None:
        self._tagger = tagger
        self._purecrf, self._crfsuite = Evaluation(tagger.labels), Evaluation(tagger.labels)

    def add(self, example: Example, labels: Sequence[str]) -> None:
        references = self._references(example)
        if not references:
            return
        self._purecrf.add(references, labels)
        known = [ref for ref in takewhile(self._tagger.labels.__contains__, references) if ref]
        if len(known) == len(references):
            self._crfsuite.add(references, labels)
        else:  # it counts the items before an unknown reference, but not their sequence
            self._crfsuite.pairs.update(zip(known, labels))

    def _references(self, example: Example) -> References | None:
        try:
            return example.references or parse(example.record, self._tagger, True).references
        except InputError:  # input needs none, unless a report follows
            return None

    def beside(self, report: Record) -> list[tuple[str, str, str]]:
        """(where, ours, theirs) for each line of figures, by the nearer way of counting."""
        if not self._purecrf.tokens:
            raise report.error("the input has no reference labels to check this report against")
        ways = (report_figures(way, self._tagger.labels) for way in (self._purecrf, self._crfsuite))
        paired = (_paired(lines, report) for lines in ways)
        return min(paired, key=lambda lines: sum(ours != theirs for _, ours, theirs in lines))


def _paired(expected: list[str], report: Record) -> list[tuple[str, str, str]]:
    """Match lines by what stands before their figures. One that is missing is "nothing"."""
    ours = {line.strip().rpartition(": ")[0]: line.strip() for line in expected}
    pairs = [
        (report.at(number, ()).place, ours.pop(line.rpartition(": ")[0], "nothing"), line)
        for number, line in enumerate(map(str.strip, report.lines[1:]), report.line + 1)
        if not line.startswith(ELAPSED)
    ]
    return pairs + [(report.place, line, "nothing") for line in ours.values()]


def _other_input(printed: Printed, example: Example, theirs: Any, ours: Any) -> InputError:
    cause = f"{brief(theirs)} is not {brief(ours)} at {example.record.place}"
    return printed.record.error(f"{cause}; was the output made from other input?")


def _check_rows(printed: Printed, example: Example, tagger: Tagger) -> None:
    if len(printed.answer.labels) != len(example.items):
        counts = f"{len(printed.answer.labels)} labels for the {len(example.items)} items"
        raise printed.record.error(f"{counts} at {example.record.place}")
    rows = list(zip(printed.echoed, example.cells))
    # `crfsuite tag -r` puts a reference label in every row; one row's "O" may be a token.
    are_references = all(
        len(echoed) == 1 and (not cells or echoed[0] in ("", *cells[1:][-1:], *tagger.labels))
        for echoed, cells in rows
    )
    if are_references:
        for (theirs,), ours in zip(printed.echoed, example.references or ()):
            if theirs != ours and theirs in tagger.labels and ours in tagger.labels:
                raise _other_input(printed, example, theirs, ours)
        return
    for echoed, cells in rows:
        for theirs, ours in zip(echoed, cells):
            if theirs != ours:
                raise _other_input(printed, example, theirs, ours)


def _checked_json(
    printed: Printed, data: dict[str, Any], example: Example, result: Result, writer: JsonWriter
) -> list[Figure]:
    """The line must be what we would write for its labels. Gives the entities' probabilities."""
    path: Any = result.labelling(printed.answer.labels)
    expected = json.loads(writer.sequence(example, path))
    if example.cells[0]:
        expected["tokens"] = example.tokens()
    if example.references and set(example.references) <= set(writer.tagger.labels):
        expected["reference"] = list(example.references)
    figures = []
    starts = (start for _, start, _ in path.entity_spans)
    for theirs, ours, start in zip(data.get("entities", ()), expected["entities"], starts):
        if "probability" not in theirs:
            continue
        name = f"probability of the entity {brief(ours.get('text', ours['label']))}"
        figures.append(Figure(name, ours["probability"], theirs["probability"], start))
        ours["probability"] = theirs["probability"]
    for key in "file", "line":  # the input may have been moved
        expected.pop(key, None)
    if found := _first_mismatch(data, expected):
        raise _other_input(printed, example, *found)
    return figures


def _first_mismatch(theirs: Any, ours: Any) -> tuple[Any, Any] | None:
    """The smallest parts that differ, so that a message can show them."""
    if isinstance(theirs, dict) and isinstance(ours, dict):
        parts = [(theirs[key], ours[key]) for key in ours if key in theirs]
    elif isinstance(theirs, list) and isinstance(ours, list) and len(theirs) == len(ours):
        parts = list(zip(theirs, ours))
    else:
        return None if theirs == ours or repr(theirs) == repr(ours) else (theirs, ours)  # NaN
    return next(filter(None, (_first_mismatch(*pair) for pair in parts)), None)


def _figures(printed: Printed, result: Result) -> Iterator[Figure]:
    """All that was printed but the best labels' confidences, beside ours for the same labels."""
    yield from _of_labelling(printed, result.labelling(printed.answer.labels), result, "")
    if not printed.ranked:
        return
    try:
        best = result.nbest(printed.ranked[-1][0] + 1)
    except InputError as error:
        raise printed.record.error(error) from None
    seen = set() if printed.data else {tuple(printed.answer.labels)}
    for rank, other in printed.ranked:
        if rank >= len(best) or tuple(other.answer.labels) in seen:
            raise other.record.error(f"labelling {rank + 1} is a repeat, or one too many")
        seen.add(tuple(other.answer.labels))
        path, suffix = result.labelling(other.answer.labels), f" in labelling {rank + 1}"
        # By score and not by labels, since ties may come in either order.
        yield Figure(f"score of the labels{suffix}", best[rank].score, path.score, is_score=True)
        yield from _of_labelling(other, path, result, suffix)
        for t, confidence in enumerate(other.answer.confidences or ()):
            yield Figure(f"confidence{suffix}", path.confidences[t], confidence, t)


def _of_labelling(
    printed: Printed, path: Labelling, result: Result, suffix: str
) -> Iterator[Figure]:
    for key, theirs in printed.totals.items():
        ours = getattr(result if key == "log_z" else path, key)
        yield Figure(key + suffix, ours, theirs, is_score=key != "probability")
    for t, row in enumerate(printed.marginals):
        for label, theirs in row.items():
            yield Figure(f"marginal of {label}{suffix}", result.marginals[t][label], theirs, t)


# Reading back what crf_test, `crfsuite tag` or `purecrf tag` printed

_NUMBER = r"-?(?:\d+\.\d+|nan|inf)"
_WITH_PROBABILITY = re.compile(rf"(.+)[/:]({_NUMBER})")
_HEADING = re.compile(rf"# (?:\d+ )?{_NUMBER}|@(?:score|probability)(?:\t{_NUMBER})+")
_RUNNER_UP = re.compile(rf"# [1-9]\d* {_NUMBER}")
# Comparing only the labels there would let damaged output pass.
_UNEVEN = "some labels have a confidence and others have none; is the output cut short?"
_UNEVEN_MARGINALS = "some rows have all marginals and others do not; is the output cut short?"
_UNEVEN_TOTALS = "some sequences have a probability or a score and others do not"


class Printed(NamedTuple):
    """One labelling, with every figure that was printed for it."""

    record: Record
    answer: Answer
    totals: dict[str, float]  # any of "probability", "score" and "log_z"
    echoed: Sequence[Sequence[str]] = ()  # for each item, the columns before its label
    marginals: Sequence[dict[str, float]] = ()
    ranked: tuple[tuple[int, Printed], ...] = ()  # from -n, each with its rank from 0
    data: Optional[dict[str, Any]] = None  # the whole line, if it is JSON


def _read_printed(path: str, encoding: str, labels: Sequence[str]) -> Iterator[Printed | Record]:
    """The best labelling of each sequence that is not empty, and any -t report as a Record."""
    first = None
    for printed in _sequences(path, encoding, labels):
        if isinstance(printed, Record):
            yield printed
            continue
        first = first or printed
        if (printed.answer.confidences is None) != (first.answer.confidences is None):
            raise printed.record.error(_UNEVEN)
        if bool(printed.marginals) != bool(first.marginals):
            raise printed.record.error(_UNEVEN_MARGINALS)
        if printed.totals.keys() != first.totals.keys():
            raise printed.record.error(_UNEVEN_TOTALS)
        cause = "is the output cut short, or from another model?"
        for path_shown in (printed, *(other for _, other in printed.ranked)):
            for label in path_shown.answer.labels:
                if label not in labels:
                    raise path_shown.record.error(f"the model has no label {brief(label)}; {cause}")
        if any(row.keys() != set(labels) for row in printed.marginals):
            raise printed.record.error(f"the marginals are not for the model's labels; {cause}")
        yield printed


def _sequences(path: str, encoding: str, labels: Sequence[str]) -> Iterator[Printed | Record]:
    file = Record("", "standard input" if path == "-" else path)
    lines = read_lines(path, file.source, encoding)
    head = []
    for line in lines:
        head.append(line)
        if line.strip():
            break
    if head and head[-1].startswith('{"') and "\t" not in head[-1]:
        found = map(_from_json, each_line(chain(head, lines), file))
        yield from (printed for printed in found if printed.answer.labels)
        return
    best = None  # held back until its runners-up have been read
    for record in each_block(chain(head, lines), file):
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
        elif best and rows[0].split()[1] == str(rank := len(best.ranked) + 1):
            best = best._replace(ranked=(*best.ranked, (rank, printed)))
        else:
            raise record.error("the labelling that ranks before this one is missing")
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
    if 0 < len(known) < len(found):
        raise record.error(_UNEVEN)
    if 0 < len(all_marginals) < len(found):
        raise record.error(_UNEVEN_MARGINALS)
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

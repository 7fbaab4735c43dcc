"""`purecrf compare`."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import Any

from ...errors import InputError, brief
from ...result import Labelling, Result
from ...tagger import Tagger
from ...tools.compare import MAX_GAP, Answer, Comparison, Figure, answer_of
from ...tools.evaluate import Evaluation, References
from .. import console, loading, options
from ..parser import Args, Parser
from ..read import parse
from ..read.printed import Printed, read_printed
from ..read.records import Example, Record
from ..write import jsonl
from ..write.accuracy_report import ELAPSED, report_figures
from ..write.writer import WriteOptions


def configure(parser: Parser) -> None:
    parser.epilog = """examples:
  purecrf compare -m model.crfsuite --against small.json.gz items.txt --max-gap 0.01
  crf_test -v1 -m crfpp.model rows.txt | purecrf compare -m crfpp.model --against-output - rows.txt

exit status: 0 if they agree, 3 if they differ, 1 for bad data, 2 for a bad call"""
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="input, as for tag; -: standard input")
    options.add_tagger(parser)
    options.add_column(parser)
    options.add_result_flags(parser)
    add("--against", metavar="MODEL", help="another model, which gets the same flags")
    printed = "what crf_test, `crfsuite tag` or `purecrf tag` printed for this input"
    add("--against-output", metavar="FILE", help=printed)
    differing = "sequences in which a label may differ (default: 0)"
    add("--max-differing", type=options.COUNT, default=0, metavar="N", help=differing)
    gap = "by which two confidences may differ; for scores it is relative (default: %(default)g)"
    add("--max-gap", type=options.AMOUNT, default=MAX_GAP, metavar="GAP", help=gap)
    add("--show", type=options.COUNT, default=5, metavar="N", help="differences (default: 5)")
    options.add_report_output(parser)


def run(args: Args) -> int:
    if (args.against is None) == (args.against_output is None):
        args.bad_call("give either --against or --against-output")
    if args.against_output == "-" and "-" in args.files:
        args.bad_call("the input and --against-output cannot both be standard input")
    tagger = loading.load_tagger(args)
    inputs = loading.inputs(args, args.files, tagger)
    examples = (example for example in inputs.examples() if example.items)
    comparison = Comparison(args.max_differing, args.max_gap, args.show)
    if args.against is None:
        pairs = _from_output(args, tagger, examples, inputs.answer_encoding, comparison)
    else:
        comparison.names = _names(args.model, args.against)
        pairs = _from_model(args, tagger, examples)
    with console.output(args.output) as file:
        with console.Progress("compare") as progress:
            for example, result, theirs, figures in pairs:
                ours, place = answer_of(result), example.record.place
                comparison.add(ours, theirs, place, example.tokens(), figures)
                progress.count(comparison.sequences)
        if not (comparison.sequences or comparison.report_lines):
            raise InputError(f"{', '.join(args.files)}: no sequences to compare")
        if options.wants_json(args):
            console.show([json.dumps(comparison.as_dict(), ensure_ascii=False)], file)
        else:
            console.show(map(console.printable, str(comparison).split("\n")), file)
    return console.CHECK_FAILED if comparison.failures else 0


def _names(model: str | None, other: str) -> tuple[str, str]:
    """Their files' names, with their folders only if that tells them apart."""
    model = model or "the bundled model"
    names = os.path.basename(model), os.path.basename(other)
    return (model, other) if names[0] == names[1] else names


def _from_model(
    args: Args, tagger: Tagger, examples: Iterator[Example]
) -> Iterator[tuple[Example, Result, Answer, list[Figure]]]:
    other = loading.load_tagger(Args(**{**vars(args), "model": args.against}))
    for example in examples:
        theirs = parse(example.record, other).decoded(other, args.given_rules)
        yield example, example.decoded(tagger, args.given_rules), answer_of(theirs), []


def _from_output(
    args: Args,
    tagger: Tagger,
    examples: Iterator[Example],
    encoding: str,
    comparison: Comparison,
) -> Iterator[tuple[Example, Result, Answer, list[Figure]]]:
    """Output that does not line up with the input is bad data, whatever the thresholds."""
    writer = jsonl.Writer(tagger, WriteOptions(trim=args.trim))
    accuracy = _Accuracy(tagger)
    most = 0  # labellings that any sequence has had
    for printed in read_printed(args.against_output, encoding, tagger.labels):
        if isinstance(printed, Record):
            if not most:  # with -q there is only the report, which our labels must bear out
                for unprinted in examples:
                    accuracy.add(unprinted, unprinted.decoded(tagger).labels)
            comparison.add_report(accuracy.beside(printed))
            accuracy = _Accuracy(tagger)
            continue
        example = next(examples, None)
        if example is None:
            raise printed.record.error("the output goes on after the input has ended")
        for path in (printed, *(other for _, other in printed.ranked)):
            _check_rows(path, example, tagger)
        result = example.decoded(tagger, args.given_rules)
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


def _other_input(printed: Printed, example: Example, theirs: object, ours: object) -> InputError:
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
    printed: Printed, data: dict[str, Any], example: Example, result: Result, writer: jsonl.Writer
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


def _first_mismatch(theirs: object, ours: object) -> tuple[object, object] | None:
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

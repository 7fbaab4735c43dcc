"""`purecrf compare`."""

# mypy: disable-error-code="import"
from __future__ import annotations

import json
from collections.abc import Iterator
from copy import copy

from ..errors import InputError, brief
from ..tagger import Tagger
from ..tools.compare import MAX_GAP, Answer, Comparison, answer_of
from . import console, loading, options
from .inputs import INPUTS, parse
from .inputs.records import Example
from .printed import read_printed

EXAMPLES = """examples:
  purecrf compare -m model.crfsuite --against small.json.gz items.txt --max-gap 0.01
  crf_test -v1 -m crfpp.model rows.txt | purecrf compare -m crfpp.model --against-output - rows.txt

exit status: 0 if they agree, 3 if they differ, 1 for bad data, 2 for a bad call"""


def configure(parser: options.Parser) -> None:
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="input, as for tag; -: standard input")
    options.add_tagger(parser)
    options.add_column(parser)
    add("--against", metavar="MODEL", help="another model, which gets the same flags")
    printed = "what crf_test, `crfsuite tag` or `purecrf tag` printed for this input"
    add("--against-output", metavar="FILE", help=printed)
    differing = "sequences in which a label may differ (default: 0)"
    add("--max-differing", type=options.COUNT, default=0, metavar="N", help=differing)
    gap = "by which two confidences may differ (default: %(default)g)"
    add("--max-gap", type=options.AMOUNT, default=MAX_GAP, metavar="GAP", help=gap)
    add("--show", type=options.COUNT, default=5, metavar="N", help="differences (default: 5)")
    add("--json", action="store_true", help="write JSON instead of text")
    options.add_output(parser)


def run(args: options.Args) -> int:
    if (args.against is None) == (args.against_output is None):
        args.bad_call("give either --against or --against-output")
    if args.against_output == "-" and "-" in args.files:
        args.bad_call("the input and --against-output cannot both be standard input")
    tagger = loading.make_tagger(args, loading.load_model(args))
    records = loading.records(args, args.files, tagger)
    examples = (example for record in records if (example := parse(record, tagger)).items)
    pairs = _from_output if args.against is None else _from_model
    comparison = Comparison(args.max_differing, args.max_gap, args.show)
    with console.output(args.output) as file:
        with console.Progress("compare") as progress:
            for example, theirs in pairs(args, tagger, examples):
                ours = answer_of(loading.decode(tagger, example))
                tokens = example.tokens() if example.cells[0] else ()
                comparison.add(ours, theirs, example.record.place, tokens)
                progress.count(comparison.sequences)
        if not comparison.sequences:
            raise InputError(f"{', '.join(args.files)}: no sequences to compare")
        if args.json:
            console.show([json.dumps(comparison.as_dict(), ensure_ascii=False)], file)
        else:
            console.show(map(console.printable, str(comparison).split("\n")), file)
    return console.CHECK_FAILED if comparison.failures else 0


def _from_model(
    args: options.Args, tagger: Tagger, examples: Iterator[Example]
) -> Iterator[tuple[Example, Answer]]:
    args = copy(args)
    args.model = args.against
    other = loading.make_tagger(args, loading.load_model(args))
    for example in examples:
        yield example, answer_of(loading.decode(other, parse(example.record, other)))


def _from_output(
    args: options.Args, tagger: Tagger, examples: Iterator[Example]
) -> Iterator[tuple[Example, Answer]]:
    """Output that does not line up with the input is bad data, whatever the thresholds."""
    reading = INPUTS[loading.input_format(args, args.files[0], tagger, False)]
    encoding = loading.answer_encoding(args, reading)
    outputs = read_printed(args.against_output, encoding, tagger.labels)
    for example in examples:
        printed = next(outputs, None)
        if printed is None:
            raise example.record.error(f"{args.against_output} ends before this sequence")
        place = example.record.place
        if len(printed.answer.labels) != len(example.items):
            counts = f"{len(printed.answer.labels)} labels for the {len(example.items)} items"
            raise printed.record.error(f"{counts} at {place}")
        for echoed, cells in zip(printed.echoed, example.cells):
            if len(echoed) == 1 and echoed[0] in (*cells[-1:], *tagger.labels):
                continue  # a reference label, as `crfsuite tag -r` prints it
            for theirs, ours in zip(echoed, cells):
                if theirs != ours:
                    raise printed.record.error(f"{brief(theirs)} is not {brief(ours)} at {place}")
        yield example, printed.answer
    if extra := next(outputs, None):
        raise extra.record.error("the output goes on after the input has ended")

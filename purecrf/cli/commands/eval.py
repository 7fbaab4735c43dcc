"""`purecrf eval`."""

from __future__ import annotations

import json
import sys
from argparse import ArgumentTypeError
from collections.abc import Iterator, Mapping

from ...errors import InputError
from ...tools.evaluate import Evaluation, Tally
from .. import console, loading, options
from ..parser import Args, Parser
from ..read.screening import refuse_function_for_rows

_CONFUSIONS_SHOWN = 10
_MINIMUMS = ("token accuracy", "sentence accuracy", "chunk F1")


def _percentage(text: str) -> float:
    number = options.bounded(float, 0, 100, "a percentage, such as 95")(text.removesuffix("%"))
    if 0 < number <= 1 and not text.endswith(
        "%"
    ):  # surely a fraction, which would let any model pass
        raise ArgumentTypeError(f"{text} would mean {text}%; did you mean {100 * number:g}?")
    return number


def configure(parser: Parser) -> None:
    parser.epilog = """examples:
  purecrf eval labelled.jsonl               lines of {"text": ..., "spans": [[start, end, label]]}
  purecrf eval -m crfpp.model test.txt      columns, the last being the reference label
  purecrf eval -m model.crfsuite --constraints bio --json items.txt
  purecrf eval -m small.json.gz test.txt --min-chunk-f1 93.5      exits with 3 below that"""
    parser.add_argument("files", nargs="+", metavar="FILE", help="labelled data; -: standard input")
    options.add_tagger(parser)
    options.add_report_output(parser)
    strict = "count no chunk that is ill formed in the references' scheme, such as IOB2 or IOB1"
    parser.add_argument("--strict", action="store_true", help=strict)
    for name in _MINIMUMS:
        flag, about = f"--min-{name.lower().replace(' ', '-')}", f"fail below this {name}"
        parser.add_argument(flag, dest=name, type=_percentage, metavar="PERCENT", help=about)


def run(args: Args) -> int:
    tagger = loading.load_tagger(args)
    evaluation = Evaluation(tagger.labels, read_as=tagger.read_as, strict=args.strict)
    with console.output(args.output) as file:
        with console.Progress("eval") as progress:
            for example in loading.inputs(
                args, args.files, tagger, labelled=True
            ).labelled_examples():
                predicted = example.decoded(tagger).labels
                try:
                    evaluation.add(example.references or [], predicted)
                except InputError as error:
                    raise example.record.error(error) from None
                progress.count(evaluation.sentences)
        refuse_function_for_rows(tagger)
        shortfalls = list(_shortfalls(evaluation, args))
        if options.wants_json(args):
            console.show([json.dumps(evaluation.as_dict(), ensure_ascii=False)], file)
        else:
            console.show(_eval_report(evaluation, tagger.labels), file)
    for shortfall in shortfalls:
        print(f"purecrf: {shortfall}", file=sys.stderr)
    return console.CHECK_FAILED if shortfalls else 0


def _shortfalls(total: Evaluation, args: Args) -> Iterator[str]:
    scores = total.token_accuracy, total.sentence_accuracy, total.chunk_f1
    for name, score in zip(_MINIMUMS, scores):
        least = getattr(args, name)
        if least is None:
            continue
        if score is None:
            raise InputError(f"there is no {name}, since no label marks a chunk")
        if 100 * score < least - 1e-10:  # an equal score can compute to a hair below
            yield f"{name} is {score:.2%}, below the minimum of {least:g}%"


def _eval_report(total: Evaluation, model_labels: tuple[str, ...]) -> Iterator[str]:
    rows = [
        ("Token accuracy", total.token_accuracy, total.correct_tokens, total.tokens),
        ("Sentence accuracy", total.sentence_accuracy, total.correct_sentences, total.sentences),
    ]
    yield from console.table(
        [(name, f"{share:.2%}", f"{right:,} of {count:,}") for name, share, right, count in rows],
        "<><",
    )
    if total.unscored_tokens:
        yield f"Tokens not scored, for want of a reference label: {total.unscored_tokens:,}"
    yield from _tallies("label", total.labels)
    if total.chunks:
        by_type = {kind or "(untyped)": tally for kind, tally in total.chunk_types.items()}
        yield from _tallies("chunk", {**by_type, "all chunks": total.chunks})
    if total.confusions:
        commonest = total.confusions[:_CONFUSIONS_SHOWN]
        yield ""
        yield from console.table([("reference", "mistaken for", "tokens"), *commonest], "<<>")
    strangers = [console.printable(label) for label in total.labels if label not in model_labels]
    if strangers:
        yield f"\nReference labels that the model lacks: {', '.join(strangers)}"


def _tallies(title: str, tallies: Mapping[str, Tally]) -> list[str]:
    rows = [
        (name, f"{t.precision:.2%}", f"{t.recall:.2%}", f"{t.f1:.2%}", f"{t.expected:,}")
        for name, t in tallies.items()
    ]
    return ["", *console.table([(title, "precision", "recall", "F1", "support"), *rows], "<>>>>")]

"""The commands that study a model on data: `eval`, `explain` and `rules`."""

from __future__ import annotations

import json
import os
import sys
from argparse import ArgumentTypeError
from collections.abc import Iterable, Iterator, Mapping

from ..core import MAX_LABELS
from ..errors import Error, InputError, unknown
from ..rules.language import VERSION
from ..tagger import Tagger
from ..tools.derive import MIN_EVIDENCE, derive_rules
from ..tools.evaluate import Evaluation, References, Tally
from ..tools.explain import Contribution, Decision, Explanation, explain
from . import console, loading, options
from .inputs import parse
from .records import Record
from .screening import screened

# purecrf eval

_CONFUSIONS_SHOWN = 10
_MINIMUMS = ("token accuracy", "sentence accuracy", "chunk F1")


def _percentage(text: str) -> float:
    number = options.bounded(float, 0, 100, "a percentage, such as 95")(text)
    if 0 < number <= 1:  # surely a fraction, which would let any model pass
        raise ArgumentTypeError(f"{text} would mean {text}%; did you mean {100 * number:g}?")
    return number


def configure_eval(parser: options.Parser) -> None:
    parser.epilog = """examples:
  purecrf eval labelled.jsonl               lines of {"text": ..., "spans": [[start, end, label]]}
  purecrf eval -m crfpp.model test.txt      columns, the last being the reference label
  purecrf eval -m model.crfsuite --constraints bio --json items.txt
  purecrf eval -m small.json.gz test.txt --min-chunk-f1 93.5      exits with 3 below that"""
    parser.add_argument("files", nargs="+", metavar="FILE", help="labelled data; -: standard input")
    options.add_tagger(parser)
    options.add_output(parser)
    parser.add_argument("--json", action="store_true", help="write JSON instead of tables")
    strict = "count no chunk that is ill formed in the references' scheme, such as IOB2 or IOB1"
    parser.add_argument("--strict", action="store_true", help=strict)
    for name in _MINIMUMS:
        flag, about = f"--min-{name.lower().replace(' ', '-')}", f"fail below this {name}"
        parser.add_argument(flag, dest=name, type=_percentage, metavar="PERCENT", help=about)


def run_eval(args: options.Args) -> int:
    tagger = loading.load_tagger(args)
    evaluation = Evaluation(tagger.labels, read_as=tagger.read_as, strict=args.strict)
    with console.output(args.output) as file:
        with console.Progress("eval") as progress:
            for example in loading.labelled_examples(args, tagger):
                predicted = loading.decode(tagger, example).labels
                try:
                    evaluation.add(example.references or [], predicted)
                except InputError as error:
                    raise example.record.error(error) from None
                progress.count(evaluation.sentences)
        shortfalls = list(_shortfalls(evaluation, args))
        if args.json:
            console.show([json.dumps(evaluation.as_dict(), ensure_ascii=False)], file)
        else:
            console.show(_eval_report(evaluation, tagger.labels), file)
    for shortfall in shortfalls:
        print(f"purecrf: {shortfall}", file=sys.stderr)
    return console.CHECK_FAILED if shortfalls else 0


def _shortfalls(total: Evaluation, args: options.Args) -> Iterator[str]:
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


# purecrf explain

# A subject that ends so is a file even if it is missing. Any other, such as "1tsp.salt", is text.
_SUFFIXES = (".txt", ".json", ".jsonl", ".csv", ".tsv", ".conll", ".data", ".gz")


def configure_explain(parser: options.Parser) -> None:
    parser.epilog = """examples:
  purecrf explain "2 cloves garlic, crushed"
  purecrf explain -m crfpp.model --top 3 columns.txt"""
    add = parser.add_argument
    add("subject", metavar="TEXT-or-FILE", help="a line of text, a file, or - for standard input")
    options.add_tagger(parser)
    options.add_column(parser)
    top = "weights to show for each token; 0 for all (default: 5)"
    add("--top", type=options.COUNT, default=5, metavar="N", help=top)
    add("--json", action="store_true", help="write a line of JSON per sequence, with all weights")


def run_explain(args: options.Args) -> None:
    tagger = loading.load_tagger(args)
    for record in _records(args, tagger):
        if not record.lines:  # a table with no rows
            continue
        example = parse(record, tagger)
        try:
            explanation = explain(tagger, example.items)
        except Error as error:
            raise record.error(error) from None
        if args.json:
            data = {"line": record.line, **_as_json(explanation, example.tokens())}
            console.show([json.dumps(data, ensure_ascii=False)])
        else:
            console.show(_explain_report(explanation, example.tokens(), args.top))


def _records(args: options.Args, tagger: Tagger) -> Iterable[Record]:
    subject = args.subject
    exists = os.path.exists(subject) and not os.path.isdir(subject)
    is_file = subject == "-" or exists or subject.lower().endswith(_SUFFIXES)
    if is_file or args.column or args.header_line or args.whole_rows or not tagger.tokenizer:
        return loading.records(args, [subject], tagger)
    return screened(iter([Record("text", "the text", 1, [subject])]), tagger, args, False, True)


def _as_json(explanation: Explanation, tokens: list[str]) -> dict[str, object]:
    decisions = [
        {
            "token": token,
            **decision._asdict(),
            "contributions": [part._asdict() for part in decision.contributions],
        }
        for token, decision in zip(tokens, explanation.decisions)
    ]
    return {**explanation._asdict(), "decisions": decisions}


def _explain_report(explanation: Explanation, tokens: list[str], top: int) -> Iterator[str]:
    yield console.printable(" ".join(tokens))
    yield f"score {explanation.score:.3f}, probability {explanation.probability:.4f}"
    if explanation.rules:
        yield console.printable(f"Rules changed the answer: {', '.join(explanation.rules)}")
    for token, decision in zip(tokens, explanation.decisions):
        heading = f"{token}: {decision.label} ({decision.confidence:.1%})"
        if decision.runner_up is not None:
            heading += f", runner-up {decision.runner_up} ({decision.runner_up_confidence:.1%})"
        if decision.without_rules != decision.label:
            heading += f"; without rules it would be {decision.without_rules}"
        yield f"\n{console.printable(heading)}"
        yield from (f"  {line}" for line in _weights(decision, top))
    yield ""


def _weights(decision: Decision, top: int) -> list[str]:
    def summed(name: str, parts: list[Contribution]) -> Contribution:
        chosen, rival = sum(p.chosen for p in parts), sum(p.runner_up for p in parts)
        return Contribution("attribute", name, chosen, rival)

    parts = decision.contributions
    if top and len(parts) > top + 1:
        parts = [*parts[:top], summed(f"{len(parts) - top} others", parts[top:])]
    rows = [
        (
            *(f"{weight:+.3f}" for weight in (part.chosen, part.runner_up, part.difference)),
            part.name if part.kind == "attribute" else f"transition {part.kind} {part.name}",
        )
        for part in [*parts, summed("total", parts)]
    ]
    return console.table([(decision.label, decision.runner_up or "", "lead", ""), *rows], ">>><")


# purecrf rules


def configure_rules(parser: options.Parser) -> None:
    parser.epilog = """examples:
  purecrf rules train.txt -o rules.json                 columns, the last being the label
  purecrf rules --input-format crfsuite --min-evidence 20 train.txt
  purecrf tag -m crfpp.model --constraints rules.json test.txt"""
    parser.add_argument("files", nargs="+", metavar="FILE", help="labelled data, as for eval")
    options.add_model(parser, "none; one sets the input format and the known labels")
    options.add_input(parser)
    options.add_output(parser)
    parser.add_argument(
        "--min-evidence",
        type=options.AMOUNT,
        default=MIN_EVIDENCE,
        metavar="N",
        help="forbid only what chance would have shown N times; 0 forbids all that is unseen "
        "(default: %(default)g)",
    )


def run_rules(args: options.Args) -> None:
    options.refuse_gz(args, "--constraints reads plain JSON")
    tagger = Tagger(loading.load_model(args), "none") if args.model else None
    with console.output(args.output) as file:
        rules = derive_rules(_references(args, tagger), args.min_evidence)
        console.show(
            [json.dumps({"version": VERSION, **rules}, ensure_ascii=False, indent=2)], file
        )


def _references(args: options.Args, tagger: Tagger | None) -> Iterator[References]:
    seen: set[str] = set()
    for example in loading.labelled_examples(args, tagger):
        record, references = example.record, example.references or []
        assumed = example.last_cell_is_reference and not (args.input_format or tagger)
        for label in sorted(set(filter(None, references)) - seen):
            offset = references.index(label) if len(record.lines) > 1 else 0
            if tagger is not None and label not in tagger.labels:
                raise record.error(unknown("label", label, tagger.labels), offset)
            if (assumed and ("=" in label or ":" in label)) or len(seen) >= MAX_LABELS:
                cause = "does not look like a label; say what the file is with --input-format"
                raise record.error(f"{label[:80]!r} {cause}", offset)
            seen.add(label)
        yield references

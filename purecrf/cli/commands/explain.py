"""`purecrf explain`."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Iterator

from ...errors import Error
from ...tagger import Tagger
from ...tools.explain import Contribution, Decision, Explanation, explain
from .. import console, loading, options
from ..parser import Args, Parser
from ..read import parse
from ..read.records import Example, Record
from ..read.screening import screened

# A subject that ends so is a file even if it is missing. Any other, such as "1tsp.salt", is text.
_SUFFIXES = (".txt", ".json", ".jsonl", ".csv", ".tsv", ".conll", ".data", ".gz")


def configure(parser: Parser) -> None:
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


def run(args: Args) -> None:
    tagger = loading.load_tagger(args)
    for example in _examples(args, tagger):
        record = example.record
        if not record.lines:  # a table with no rows
            continue
        try:
            explanation = explain(tagger, example.items)
        except Error as error:
            raise record.error(error) from None
        if args.json:
            data = {"line": record.line, **_as_json(explanation, example.tokens())}
            console.show([json.dumps(data, ensure_ascii=False)])
        else:
            console.show(_explain_report(explanation, example.tokens(), args.top))


def _examples(args: Args, tagger: Tagger) -> Iterable[Example]:
    subject = args.subject
    exists = os.path.exists(subject) and not os.path.isdir(subject)
    is_file = subject == "-" or exists or subject.lower().endswith(_SUFFIXES)
    if is_file or args.column or args.header_line or args.whole_rows or not tagger.tokenizer:
        return loading.inputs(args, [subject], tagger).examples()
    records = iter([Record("text", "the text", 1, [subject])])
    return screened(records, lambda text: parse(text, tagger), tagger, is_named=True, can_wait=True)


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

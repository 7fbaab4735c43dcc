"""`purecrf rules`."""

from __future__ import annotations

import json
from collections.abc import Iterator

from .. import limits
from ..constraints.rules import VERSION, unknown
from ..model import Model
from ..tools.derive import MIN_EVIDENCE, derive_rules
from ..tools.evaluate import References
from . import console, options

EXAMPLES = """examples:
  purecrf rules train.txt -o rules.json                 columns, the last being the label
  purecrf rules --input-format crfsuite --min-evidence 20 train.txt
  purecrf tag -m crfpp.model --constraints rules.json test.txt"""


def configure(parser: options.Parser) -> None:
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


def run(args: options.Args) -> None:
    model = options.load_model(args) if args.model else None
    with console.output(args.output) as file:
        rules = derive_rules(_references(args, model), args.min_evidence)
        console.show(
            [json.dumps({"version": VERSION, **rules}, ensure_ascii=False, indent=2)], file
        )


def _references(args: options.Args, model: Model | None) -> Iterator[References]:
    seen: set[str] = set()
    for example in options.labelled_examples(args, model):
        record, references = example.record, example.references or []
        assumed = record.format == "columns" and not (args.input_format or model)
        for label in sorted(set(filter(None, references)) - seen):
            offset = 0 if record.format == "jsonl" else references.index(label)
            if model is not None and label not in model.labels:
                raise record.error(unknown("label", label, model.labels), offset)
            if (assumed and ("=" in label or ":" in label)) or len(seen) >= limits.LABELS:
                cause = "does not look like a label; say what the file is with --input-format"
                raise record.error(f"{label[:80]!r} {cause}", offset)
            seen.add(label)
        yield references

"""`purecrf rules`."""

from __future__ import annotations

import json
from collections.abc import Iterator

from ...core.basics import MAX_LABELS
from ...errors import unknown
from ...rules.language import VERSION
from ...tagger import Tagger
from ...tools.derive import MIN_EVIDENCE, derive_rules
from ...tools.evaluate import References
from .. import console, loading, options
from ..parser import Args, Parser


def configure(parser: Parser) -> None:
    parser.epilog = """examples:
  purecrf rules train.txt -o rules.json                 columns, the last being the label
  purecrf rules --input-format crfsuite --min-evidence 20 train.txt
  purecrf tag -m crfpp.model --constraints rules.json test.txt"""
    parser.add_argument("files", nargs="+", metavar="FILE", help="labelled data, as for eval")
    options.add_model(parser, "none; one sets the input format and the known labels")
    options.add_input(parser)
    options.add_output(parser, ["json"])
    parser.add_argument(
        "--min-evidence",
        type=options.AMOUNT,
        default=MIN_EVIDENCE,
        metavar="N",
        help="forbid only what chance would have shown N times; 0 forbids all that is unseen "
        "(default: %(default)g)",
    )


def run(args: Args) -> None:
    options.refuse_gz(args, "--constraints reads plain JSON")
    tagger = Tagger(loading.load_model(args), "none") if args.model else None
    with console.output(args.output) as file:
        rules = derive_rules(_references(args, tagger), args.min_evidence)
        console.show(
            [json.dumps({"version": VERSION, **rules}, ensure_ascii=False, indent=2)], file
        )


def _references(args: Args, tagger: Tagger | None) -> Iterator[References]:
    seen: set[str] = set()
    inputs = loading.inputs(args, args.files, tagger, labelled=True)
    for example in inputs.labelled_examples(screen=False):  # only the labels are read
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

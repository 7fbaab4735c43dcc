"""`purecrf convert`."""

# mypy: disable-error-code="import"
from __future__ import annotations

import os

from ..features.tokenizers import TOKENIZERS
from ..formats.json_model import dump
from ..model import Model
from ..rules import RuleSet
from ..tools.shrink import FEWEST_BITS, MOST_BITS, shrink
from . import console, loading, options

EXAMPLES = """examples:
  purecrf convert model.crfsuite model.json.gz
  purecrf convert crfpp.model small.json.gz --prune 0.05 --quantize 8 --constraints bio"""

BITS = options.bounded(
    int, FEWEST_BITS, MOST_BITS, f"a bit width from {FEWEST_BITS} to {MOST_BITS}"
)


def configure(parser: options.Parser) -> None:
    add = parser.add_argument
    add("model", metavar="MODEL", help="a model in any format")
    add("output", metavar="OUT", help="the JSON file to write; gzipped if it ends in .gz")
    add_flags(parser)


def add_flags(parser: options.Parser) -> None:
    """The flags that `vendor` takes too."""
    add = parser.add_argument
    add("--prune", type=options.AMOUNT, metavar="MIN", help="first drop weights smaller than MIN")
    add("--quantize", type=BITS, metavar="BITS", help="store whole numbers of 2 to 32 bits")
    options.add_constraints(parser, "rules to store, which taggers then search exactly")
    options.add_read_as(parser)
    add("--tokenizer", choices=TOKENIZERS, help="store its name, so that the model tags raw text")
    options.add_encodings(parser)
    separators = "between attribute and label in keys; pipe is for ingredient-parser 2.7.0"
    add("--separator", choices=("unit", "pipe"), default="unit", help=separators)


def run(args: options.Args) -> None:
    with console.output(args.output) as file, console.Progress("convert") as progress:
        progress.stage("reading")
        model = loading.load_model(args)
        progress.stage("shrinking")
        model = converted(model, args)
        progress.stage("writing")
        file.write(as_json(model, args, compress=False))  # `output` gzips a .gz
    named_as_json = args.output.lower().endswith((".json", ".json.gz"))
    if not named_as_json and os.path.isfile(args.output):  # not a pipe or a device
        console.warn(
            f"{args.output} holds JSON, which CRFsuite, CRF++ and Wapiti cannot read; "
            "convert writes no other format, so end the name in .json or .json.gz"
        )


def converted(model: Model, args: options.Args) -> Model:
    if args.constraints:
        rules = RuleSet.of(model, args.constraints, None, loading.read_as(args)).rules
        model = model.replace(rules=rules or None)
    elif args.read_as:
        args.bad_call("--read-as is not stored in a model; here it only guides --constraints")
    if args.tokenizer:
        model = model.replace(tokenizer=args.tokenizer)
    shrunk: Model = shrink(model, args.prune, args.quantize)
    return shrunk


def as_json(model: Model, args: options.Args, compress: bool) -> bytes:
    return dump(model, "|" if args.separator == "pipe" else "\x1f", compress=compress)

"""`purecrf convert`."""

from __future__ import annotations

from ...features.tokenizers import TOKENIZERS
from ...formats import SAVED_KINDS, dump_for, format_for
from ...model import Model
from ...tools.shrink import FEWEST_BITS, MOST_BITS, shrink
from .. import console, loading, options
from ..parser import Args, Parser

BITS = options.bounded(
    int, FEWEST_BITS, MOST_BITS, f"a bit width from {FEWEST_BITS} to {MOST_BITS}"
)


def configure(parser: Parser) -> None:
    parser.epilog = """examples:
  purecrf convert model.crfsuite model.json.gz
  purecrf convert model.txt model.crfpp
  purecrf convert crfpp.model small.json.gz --prune 0.05 --quantize 8 --constraints bio"""
    add = parser.add_argument
    add("model", metavar="MODEL", help="a model in any format")
    names = "NAME.json, NAME.json.gz, NAME.crfsuite or NAME.crfpp"
    add("output", writes=SAVED_KINDS, metavar="OUT", help=names)
    add_convert_flags(parser)
    add("--tokenizer", choices=TOKENIZERS, help="store its name, so that the model tags raw text")
    separators = "between attribute and label in keys; pipe is for ingredient-parser 2.7.0"
    add("--separator", choices=("unit", "pipe"), default="unit", help=separators)


def add_convert_flags(parser: Parser) -> None:
    """The flags that `vendor` takes too."""
    add = parser.add_argument
    add("--prune", type=options.AMOUNT, metavar="MIN", help="first drop weights smaller than MIN")
    add("--quantize", type=BITS, metavar="BITS", help="store whole numbers of 2 to 32 bits")
    options.add_constraints(parser, "rules to store")
    options.add_read_as(parser)
    options.add_model_encoding(parser)


def run(args: Args) -> None:
    format_for(args.output)
    with (
        console.output(args.output, may_gzip=False) as file,
        console.Progress("convert") as progress,
    ):
        progress.stage("reading")
        model = loading.load_model(args)
        progress.stage("shrinking")
        model = converted(model, args)
        model.tokenizer = args.tokenizer or model.tokenizer
        progress.stage("writing")
        separator = "|" if args.separator == "pipe" else "\x1f"
        file.write(dump_for(args.output, model, separator))


def converted(model: Model, args: Args) -> Model:
    return shrink(loading.with_options(args, model), args.prune, args.quantize)

"""`purecrf ingredients`."""

from __future__ import annotations

from collections.abc import Sequence

from ...formats import load
from ...ingredients.record import TEXT_LABELS, Ingredient, ingredient_tagger
from ...result import Result
from .. import loading, options
from ..formats import FORMATS, INPUTS
from ..parser import Args, Parser
from ..pipeline import Pipeline
from ..read.records import Example
from ..write import writer_class
from ..write.summary import Number
from ..write.writer import WriteOptions

_OUTPUTS = ("jsonl", "json", "csv", "tsv", "xlsx")


def configure(parser: Parser) -> None:
    parser.epilog = """examples:
  echo "1 (14 oz) can chopped tomatoes, drained" | purecrf ingredients
  purecrf ingredients --column ingredient recipes.csv -o parsed.xlsx"""
    add = parser.add_argument
    texts = [name for name in INPUTS if not FORMATS[name].is_c_layout]
    add(
        "files",
        nargs="*",
        default=["-"],
        metavar="FILE",
        help="an ingredient on each line; default: standard input",
    )
    add("--input-format", choices=texts, help="default: by the file's name")
    taught = "one that `teach` made from the bundled model (default: the bundled model)"
    add("-m", "--model", reads=options.model_files, help=taught)
    options.add_column(parser)
    options.add_input_encoding(parser)
    options.add_tagged_output(parser, _OUTPUTS, "csv with --column, or else jsonl")
    parser.set_defaults(whole_rows=False)


def run(args: Args) -> None:
    tagger = ingredient_tagger(load(args.model) if args.model else None)
    name = options.output_format(args, _OUTPUTS, "csv" if args.column else "jsonl")
    write_options = WriteOptions(source=len(args.files) > 1, raw_cells=args.raw_cells)
    writer = writer_class(name)(tagger, write_options, _IngredientSummary())
    Pipeline(loading.inputs(args, args.files, tagger), writer).run(args.output, args.jobs)


def _ingredient(example: Example, result: Result) -> Ingredient:
    if example.text is None:
        raise example.record.error('expected an object with "text"')
    return Ingredient(example.text, example.spans, result)


class _IngredientSummary:
    """In a table the first amount has columns of its own, and the others share one."""

    column_names: Sequence[str] = (
        "name",
        *("quantity", "quantity_max", "unit", "other_amounts"),
        *TEXT_LABELS,
        "confidence",
        *("relation", "other_relations", "names_relation"),
    )
    reserved_keys: Sequence[str] = ()

    def data(self, example: Example, result: Result) -> dict[str, object]:
        data = _ingredient(example, result).as_dict()
        if ("text", example.text) in example.fields:  # a table's column already holds it
            del data["text"]
        return data

    def cells(self, example: Example, result: Result) -> list[str]:
        record = _ingredient(example, result)
        low = high = unit = None
        if record.amounts:
            first = record.amounts[0]
            low, high, unit = first.quantity, first.quantity_max, first.unit
        relations = [amount.relation or "" for amount in record.amounts]
        return [
            "; ".join(record.names),
            # Decimals, because a spreadsheet would read 1/2 as a date.
            *("" if number is None else Number(f"{float(number):.10g}") for number in (low, high)),
            unit or "",
            "; ".join(amount.text for amount in record.amounts[1:]),
            *(getattr(record, field) or "" for field in TEXT_LABELS),
            Number(f"{record.confidence:.4f}") if result.labels else "",
            relations[0] if relations else "",
            "; ".join(relations[1:]),
            record.names_relation or "",
        ]

"""Flags that several commands share."""

from __future__ import annotations

import argparse
import codecs
import sys
from collections.abc import Callable, Sequence
from typing import TypeVar

from ..formats.bundled import own_model_files
from ..rules.language import PRESETS
from .formats import INPUTS, chosen
from .parser import Args, Parser

_IntOrFloat = TypeVar("_IntOrFloat", int, float)


def bounded(
    kind: type[_IntOrFloat], low: float, high: float, what: str
) -> Callable[[str], _IntOrFloat]:
    """An argparse type for a number from `low` to `high`."""

    def convert(text: str) -> _IntOrFloat:
        try:
            if low <= (number := kind(text)) <= high:
                return number
        except ValueError:
            pass
        raise argparse.ArgumentTypeError(f"{text!r} is not {what}")

    return convert


COUNT = bounded(int, 0, 2**31, "a whole number, 0 or more")
AMOUNT = bounded(float, 0, 1e300, "a number, 0 or more")


def _encoding(name: str) -> str:
    try:
        b"a".decode(name, "replace")
        return codecs.lookup(name).name
    except (LookupError, ValueError):
        raise argparse.ArgumentTypeError(f"unknown encoding {name!r}") from None


def rules_files(name: str | None) -> list[str]:
    return [] if name in (None, "stored", *PRESETS) else [str(name)]


def is_function(name: str) -> bool:
    """As opposed to a built-in tokenizer."""
    return ":" in name or name.endswith(".py")


def _function_file(name: str | None) -> list[str]:
    if not (name and is_function(name)):
        return []
    from ..features.functions import NamedFunction

    function = NamedFunction(name)
    return [function.place if function.is_file else function.file or ""]


def model_files(path: str | None) -> list[str]:
    return own_model_files() if path is None else [path]


def add_model(parser: Parser, default: str | None = None) -> None:
    """`default` says what a command does with no model, unless it takes the bundled one."""
    about = f"a model in any format, or a bundle (default: {default or 'the bundled model'})"
    parser.add_argument("-m", "--model", reads=None if default else model_files, help=about)


def add_input_encoding(parser: Parser) -> None:
    parser.add_argument(
        "--encoding", type=_encoding, default="utf-8", help="of the input (default: UTF-8)"
    )


def add_model_encoding(parser: Parser) -> None:
    parser.add_argument(
        "--model-encoding",
        type=_encoding,
        metavar="ENCODING",
        help="of a CRF++, Wapiti or CRFsuite model's names (default: UTF-8)",
    )


def add_input(parser: Parser) -> None:
    parser.add_argument(
        "--input-format", choices=INPUTS, help="default: by the file's name and the model"
    )
    parser.set_defaults(column=None, header_line=None, whole_rows=False)
    add_input_encoding(parser)
    add_model_encoding(parser)


def add_constraints(parser: Parser, purpose: str = "rules to obey") -> None:
    parser.add_argument(
        "--constraints",
        action="append",
        reads=rules_files,
        metavar="RULES",
        help=f"{purpose}: a rules file, or none, stored, bio, bioes, contiguous, "
        "ingredient-2.7, ingredient-2.8 or ingredient-2.10; may repeat "
        "(default: stored, the model's own)",
    )
    parser.add_argument(
        "--search",
        choices=("exact", "greedy"),
        help="how they are searched (default: as stored; greedy for the ingredient presets)",
    )


def _reading(text: str) -> tuple[str, str]:
    label, _, reading = text.rpartition("=")  # a label may have an = of its own
    if not (label and reading):
        raise argparse.ArgumentTypeError(f"{text!r} is not LABEL=READING, as in head=B-WORD")
    return label, reading


def add_read_as(parser: Parser) -> None:
    parser.add_argument(
        "--read-as",
        action="append",
        type=_reading,
        metavar="LABEL=READING",
        help="read one of the model's labels as, say, B-PER, I-PER or O; may repeat",
    )


def add_text_functions(parser: Parser) -> None:
    parser.add_argument(
        "--tokenizer",
        reads=_function_file,
        metavar="NAME",
        help="for raw text: characters, whitespace, words, treebank, or a function "
        "(default: the model's)",
    )
    parser.add_argument(
        "--features",
        reads=_function_file,
        metavar="FUNCTION",
        help="makes items of a list of tokens; a function is module:name or file.py:name",
    )
    parser.add_argument(
        "--whole-rows",
        action="store_true",
        help="the input is columns, and --features gets each whole row, not its first cell",
    )


def add_column(parser: Parser) -> None:
    parser.add_argument(
        "--column",
        type=str,
        action="append",
        metavar="NAME",
        help="the input is a table, and this column holds the text; repeat it to join several",
    )
    parser.add_argument(
        "--header-line",
        type=bounded(int, 1, 2**30, "a line number, 1 or more"),
        metavar="N",
        help="which line of a table is its header (default: the first row that has the columns)",
    )


def add_tagged_output(parser: Parser, formats: Sequence[str], default: str) -> None:
    add_output(parser, formats)
    about = f"default: by the name after -o; failing that, {default}"
    parser.add_argument("--output-format", choices=formats, help=about)
    parser.add_argument(
        "--raw-cells",
        action="store_true",
        help="in CSV output, put no ' before a cell that a spreadsheet would run as a formula",
    )
    parser.add_argument(
        "--jobs",
        type=bounded(int, 1, 256, "a whole number from 1 to 256"),
        default=1,
        metavar="N",
        help="processes to tag with (default: 1)",
    )


def output_format(args: Args, formats: Sequence[str], default: str) -> str:
    name: str = args.output_format or chosen(args.output, formats, default)
    if name == "xlsx" and args.output in (None, "-") and sys.stdout.isatty():
        args.bad_call("a terminal cannot show a workbook; add -o NAME.xlsx")
    return name


def add_result_flags(parser: Parser) -> None:
    trim = "drop white space, commas and semicolons from both ends of each entity, as tables do"
    parser.add_argument("--trim", action="store_true", help=trim)
    given = "give every probability over the labellings that obey the rules, not over all"
    parser.add_argument("--given-rules", action="store_true", help=given)


def add_tagger(parser: Parser) -> None:
    add_model(parser)
    add_input(parser)
    add_text_functions(parser)
    add_constraints(parser)
    add_read_as(parser)


def add_output(parser: Parser, formats: Sequence[str]) -> None:
    parser.add_argument(
        "-o", "--output", writes=formats, metavar="FILE", help="write here, whole or not at all"
    )


def add_report_output(parser: Parser) -> None:
    add_output(parser, ["text", "json", "jsonl"])
    about = "write JSON instead of text, as a name such as -o report.json does too"
    parser.add_argument("--json", action="store_true", help=about)


def wants_json(args: Args) -> bool:
    return bool(args.json) or chosen(args.output, ["json", "jsonl"], "text") != "text"


def refuse_gz(args: Args, reason: str) -> None:
    if (args.output or "").lower().endswith(".gz"):
        args.bad_call(f"{reason}, so the name after -o may not end in .gz")

"""Flags that several commands share, and what they lead to."""

from __future__ import annotations

import argparse
import codecs
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from ..errors import Error, InputError
from ..formats import keeps_ascii, load
from ..model import Model
from ..result import Result
from ..streams.lines import Record, read_records
from ..streams.readers import INPUT_FORMATS, Example, default_format, parse
from ..tagger import Tagger

Parser = argparse.ArgumentParser
Args = argparse.Namespace


def bounded(kind: Callable[[str], Any], low: float, high: float, what: str) -> Callable[[str], Any]:
    """An argparse type for a number from `low` to `high`."""

    def convert(text: str) -> Any:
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


def add_model(parser: Parser, default: str = "the bundled ingredient model") -> None:
    parser.add_argument("-m", "--model", help=f"a model in any format (default: {default})")


def add_encodings(parser: Parser) -> None:
    parser.add_argument(
        "--encoding", type=_encoding, default="utf-8", help="of the input (default: UTF-8)"
    )
    parser.add_argument(
        "--model-encoding",
        type=_encoding,
        metavar="ENCODING",
        help="of a binary model's names (default: --encoding for CRF++, UTF-8 for CRFsuite)",
    )


def add_input(parser: Parser) -> None:
    parser.add_argument(
        "--input-format", choices=INPUT_FORMATS, help="default: by the file's name and the model"
    )
    add_encodings(parser)


def add_constraints(parser: Parser, purpose: str = "rules to obey") -> None:
    parser.add_argument(
        "--constraints",
        action="append",
        metavar="RULES",
        help=f"{purpose}: a rules file, or none, stored, bio, bioes, contiguous, "
        "ingredient-2.7, ingredient-2.8 or ingredient-2.10; may repeat "
        "(default: stored, the model's own)",
    )


def add_tagger(parser: Parser) -> None:
    add_model(parser)
    add_input(parser)
    add_constraints(parser)
    parser.add_argument(
        "--search",
        choices=("exact", "greedy"),
        help="how rules are searched (default: exact; greedy for the ingredient presets)",
    )


def add_output(parser: Parser) -> None:
    parser.add_argument("-o", "--output", metavar="FILE", help="write here, whole or not at all")


def load_model(args: Args, data: bytes | None = None) -> Model:
    """The model that the flags name. `data` is that file's content, if it has been read."""
    source = args.model if data is None else data
    if source is None or args.model_encoding:
        return load(source, encoding=args.model_encoding)
    if args.encoding == "utf-8" or not keeps_ascii(args.encoding):
        return load(source)
    model = load(source, encoding=args.encoding)
    if not model.origin["format"].startswith("CRFsuite"):
        return model
    from ..formats.crfsuite import read

    # python-crfsuite writes UTF-8, whatever its training data was read from.
    return read(model.weights.data, "utf-8")  # type: ignore[attr-defined]


def make_tagger(args: Args, model: Model) -> Tagger:
    return Tagger(model, args.constraints, args.search)


def input_format(args: Args, path: str, model: Model | None, labelled: bool) -> str:
    return args.input_format or default_format(path, model, labelled)


def records(
    args: Args, paths: Sequence[str], model: Model | None, labelled: bool = False
) -> Iterator[Record]:
    for path in paths:
        yield from read_records(path, input_format(args, path, model, labelled), args.encoding)


def labelled_examples(args: Args, model: Model | None) -> Iterator[Example]:
    found = False
    for record in records(args, args.files, model, labelled=True):
        example = parse(record, model, labelled=True)
        found = found or any(example.references or ())
        yield example
    if not found:
        raise InputError(f"{', '.join(args.files)}: no labelled sequences")


def decode(tagger: Tagger, example: Example) -> Result:
    try:
        return tagger.decode(example.items)
    except Error as error:
        raise example.record.error(error) from None

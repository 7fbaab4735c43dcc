"""The model, the tagger and the input that a command's flags name."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from typing import Any

from ..errors import Error, InputError
from ..formats import WITH_TEMPLATES, load
from ..formats.bundled import own_model
from ..model import Model
from ..result import Result
from ..rules import RuleSet
from ..tagger import Tagger, quickly_opened
from ..weights import keeps_ascii
from .options import Args
from .read import InputFormat, default_format, parse, read_records
from .read.records import Example, Record
from .screening import screened


def load_model(args: Args, data: bytes | None = None) -> Model:
    """The model that the flags name. `data` is that file's content, if it has been read."""
    model = load(args.model if data is None else data, encoding=args.model_encoding)
    encoding = getattr(args, "encoding", "utf-8")
    is_known = args.model is None or args.model_encoding or "in_bundle" in model.origin
    if model.origin["format"] in WITH_TEMPLATES and not (is_known or encoding.startswith("utf-8")):
        raise InputError(
            f"{args.model}: the input is {encoding}, and the model does not record its own "
            "encoding; give that of its training data with --model-encoding"
        )
    return model


def model_to_tag_with(args: Args) -> Model:
    """The same, for a command that only looks rows up, and may need few of them."""
    return own_model(quickly_opened) if args.model is None else load_model(args)


def make_tagger(args: Args, model: Model) -> Tagger:
    functions = text_functions(args)
    return Tagger(model, args.constraints, args.search, read_as=read_as(args, model), **functions)


def load_tagger(args: Args) -> Tagger:
    return make_tagger(args, load_model(args))


def read_as(args: Args, model: Model) -> dict[str, str]:
    """The model's own readings, and over them those of --read-as."""
    return {**model.read_as, **(args.read_as or {})}


def with_options(args: Args, model: Model) -> Model:
    """The model, storing the rules, the search and the readings that the flags give a tagger."""
    rules = RuleSet.of(model, args.constraints, args.search, read_as(args, model))
    return model.replace(
        rules=(rules.rules or None) if args.constraints else model.rules,
        search=rules.search if rules.rules else None,
        read_as=dict(rules.read_as),
    )


def text_functions(args: Args) -> dict[str, Any]:
    """Tagger's `tokenizer` and `features` arguments."""
    functions = {"tokenizer": args.tokenizer, "features": args.features}
    for key, name in functions.items():
        if name and (key == "features" or ":" in name or name.endswith(".py")):
            from ..features.functions import NamedFunction

            functions[key] = NamedFunction(name)
    return functions


def check_whole_rows(args: Args, tagger: Tagger | None) -> None:
    if args.whole_rows and not (tagger and tagger.features):
        args.bad_call("--whole-rows is for a feature function; name one with --features")


def wants_whole_rows(args: Args, tagger: Tagger) -> bool:
    """A bundle's --whole-rows goes with its own feature function."""
    packed = tagger.model.functions
    return bool(args.whole_rows) or (packed.whole_rows and tagger.features is packed.features)


def input_format(args: Args, path: str, tagger: Tagger | None, labelled: bool) -> str:
    if args.whole_rows:
        is_table = args.column is not None or args.header_line
        if is_table or args.input_format not in (None, "columns"):
            args.bad_call("--whole-rows is for --input-format columns; a tokenizer can return rows")
        check_whole_rows(args, tagger)
        return "columns"
    if args.column is None:
        if args.header_line:
            args.bad_call("--header-line is for tables; name the text's column with --column")
        return args.input_format or default_format(path, tagger, labelled)
    if args.input_format not in (None, "csv"):
        args.bad_call(f"--column is for tables, not for --input-format {args.input_format}")
    return "csv"


def answer_encoding(args: Args, reading: InputFormat) -> str:
    """The C tools answer in the encoding that they were given. All other output is UTF-8."""
    in_kind = reading.keeps_encoding and keeps_ascii(args.encoding)
    return str(args.encoding).removesuffix("-sig") if in_kind else "utf-8"


def records(
    args: Args,
    paths: Sequence[str],
    tagger: Tagger | None,
    labelled: bool = False,
    blank_lines: bool = False,
) -> Iterator[Record]:
    whole_rows = tagger is not None and wants_whole_rows(args, tagger)

    def read() -> Iterator[Record]:
        for path in paths:
            name = input_format(args, path, tagger, labelled)
            yield from read_records(path, name, args, whole_rows, blank_lines)

    if tagger is None or args.command == "rules":  # only the labels are read
        return read()
    return screened(read(), tagger, args, labelled, can_wait=all(map(os.path.isfile, paths)))


def labelled_examples(args: Args, tagger: Tagger | None) -> Iterator[Example]:
    found = False
    for record in records(args, args.files, tagger, labelled=True):
        example = parse(record, tagger, labelled=True)
        found = found or any(example.references or ())
        yield example
    if not found:
        raise InputError(f"{', '.join(args.files)}: no labelled sequences")


def decode(tagger: Tagger, example: Example, given_rules: bool = False) -> Result:
    try:
        result = tagger.decode(example.items)
        return result.given_rules() if given_rules else result
    except Error as error:
        raise example.record.error(error) from None

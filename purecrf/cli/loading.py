"""The model, the tagger and the input that a command's flags name."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ..errors import InputError
from ..formats import WITH_TEMPLATES, load
from ..formats.bundled import own_model
from ..model import Model
from ..rules import RuleSet
from ..tagger import Tagger
from .formats import FORMATS
from .options import is_function
from .parser import Args
from .read import Inputs
from .read.records import ReadOptions


def load_model(args: Args, data: bytes | None = None) -> Model:
    """The model that the flags name. `data` is that file's content, if it has been read."""
    model = load(args.model if data is None else data, encoding=args.model_encoding)
    encoding = getattr(args, "encoding", "utf-8")
    is_known = args.model is None or args.model_encoding or "in_bundle" in model.origin
    is_utf_8 = encoding.startswith(("utf-8", "ascii"))
    if model.origin["format"] in WITH_TEMPLATES and not (is_known or is_utf_8):
        raise InputError(
            f"{args.model}: the input is {encoding}, and the model does not record its own "
            "encoding; give that of its training data with --model-encoding"
        )
    return model


def model_to_tag_with(args: Args) -> Model:
    """The same, for a command that only looks rows up, and may need few of them."""
    if args.model is not None:
        return load_model(args)
    from ..ingredients.model_file import quickly_opened

    return own_model(quickly_opened)


def make_tagger(args: Args, model: Model) -> Tagger:
    functions = text_functions(args)
    return Tagger(model, args.constraints, args.search, read_as=read_as(args, model), **functions)


def load_tagger(args: Args) -> Tagger:
    return make_tagger(args, load_model(args))


def read_as(args: Args, model: Model) -> dict[str, str]:
    """The model's own readings, and over them those of --read-as."""
    return {**model.read_as, **dict(args.read_as or ())}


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
        if name and (key == "features" or is_function(name)):
            from ..features.functions import NamedFunction

            functions[key] = NamedFunction(name)
    return functions


def check_whole_rows(args: Args, tagger: Tagger | None) -> None:
    if args.whole_rows and not (tagger and tagger.features):
        args.bad_call("--whole-rows is for a feature function; name one with --features")


def inputs(
    args: Args, paths: Sequence[str], tagger: Tagger | None, labelled: bool = False
) -> Inputs:
    """Those files, to be read as the flags say."""
    options = ReadOptions(
        format=_input_format(args, tagger),
        encoding=args.encoding,
        labelled=labelled,
        whole_rows=tagger is not None and _wants_whole_rows(args, tagger),
        columns=tuple(args.column or ()),
        header_line=args.header_line,
    )
    return Inputs(paths, tagger, options)


def _wants_whole_rows(args: Args, tagger: Tagger) -> bool:
    """A bundle's --whole-rows goes with its own feature function."""
    packed = tagger.model.functions
    return bool(args.whole_rows) or (packed.whole_rows and tagger.features is packed.features)


def _input_format(args: Args, tagger: Tagger | None) -> str | None:
    """The format that the flags name or imply, if any."""
    asked: str | None = args.input_format
    if args.whole_rows:
        if args.column or args.header_line or asked not in (None, "columns"):
            args.bad_call("--whole-rows is for --input-format columns; a tokenizer can return rows")
        check_whole_rows(args, tagger)
        return "columns"
    if args.column:
        if asked and not FORMATS[asked].is_table:
            args.bad_call(f"--column is for tables, not for --input-format {asked}")
        return "csv"
    if args.header_line:
        args.bad_call("--header-line is for tables; name the text's column with --column")
    return asked

"""The model, the tagger and the input that a command's flags name."""

# mypy: disable-error-code="import"
from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from ..errors import Error, InputError, ModelError
from ..formats import load, load_default
from ..formats.bundled import readings
from ..layouts import split_columns
from ..model import Model, parsed_templates
from ..result import Result
from ..tagger import Tagger, quickly_opened
from ..weights import keeps_ascii
from . import console
from .inputs import Example, InputFormat, Record, default_format, parse, read_records
from .options import Args

_NAMES_SAMPLED = 200
_WEIGHTS_LISTED = 200_000  # a larger CRF++ model is only sampled, as opening it does


def load_model(args: Args, data: bytes | None = None) -> Model:
    """The model that the flags name. `data` is that file's content, if it has been read."""
    source = args.model if data is None else data
    if source is None or args.model_encoding:
        return load(source, encoding=args.model_encoding)
    if args.encoding in ("utf-8", "utf-8-sig") or not keeps_ascii(args.encoding):
        return load(source)
    model = load(source, encoding=args.encoding)
    if _has_utf_8_names(model, source, args.encoding):
        console.warn(
            f"the model's names look like UTF-8, but --encoding has them read as {args.encoding}, "
            "which can change labels; add --model-encoding utf-8"
        )
    if not model.origin["format"].startswith("CRFsuite"):
        return model
    from ..formats.crfsuite import read

    # python-crfsuite writes UTF-8, whatever its training data was read from.
    reread: Model = read(model.weights.data, "utf-8")  # type: ignore[attr-defined]
    return reread


def _has_utf_8_names(model: Model, source: str | bytes, encoding: str) -> bool:
    """Whether a CRF++ or Wapiti model has names beyond ASCII, and they are valid UTF-8."""
    if model.origin["format"] == "Wapiti":
        names = chain(model.labels, model.templates, model.weights, model.bigrams)
        sample = list(islice((name for name in names if not name.isascii()), _NAMES_SAMPLED))
        raw = [name.encode(encoding, "surrogateescape") for name in sample]
        # Not all need be valid, since a pattern can cut a character in two.
        return 2 * sum("\ufffd" not in name.decode("utf-8", "replace") for name in raw) > len(raw)
    can_reopen = isinstance(source, bytes) or os.path.isfile(source)  # a pipe is read only once
    if can_reopen and model.origin["format"].startswith("CRF++"):
        return not _opens_as("ascii", source) and _opens_as("utf-8", source)
    return False


def _opens_as(encoding: str, source: str | bytes) -> bool:
    try:
        model = load(source, encoding=encoding)
        if model.origin["maxid"] <= _WEIGHTS_LISTED:
            len(model.weights)  # decodes every name
    except ModelError:
        return False
    return True


def model_to_tag_with(args: Args) -> Model:
    """The same, for a command that only looks rows up, and may need few of them."""
    return load_default(quickly_opened) if args.model is None else load_model(args)


def make_tagger(args: Args, model: Model) -> Tagger:
    functions = text_functions(args)
    return Tagger(model, args.constraints, args.search, read_as=read_as(args), **functions)


def read_as(args: Args) -> dict[str, str]:
    """The readings that a bundle keeps for its model, and over them those of --read-as."""
    return {**(readings() if args.model is None else {}), **(args.read_as or {})}


def text_functions(args: Args) -> dict[str, Any]:
    """Tagger's `tokenizer` and `features` arguments."""
    functions = {"tokenizer": args.tokenizer, "features": args.features}
    for key, name in functions.items():
        if name and (key == "features" or ":" in name or name.endswith(".py")):
            from .functions import NamedFunction

            functions[key] = NamedFunction(name)
    return functions


def input_format(args: Args, path: str, tagger: Tagger | None, labelled: bool) -> str:
    if args.whole_rows:
        if (
            args.column is not None
            or args.header_line
            or args.input_format not in (None, "columns")
        ):
            args.bad_call("--whole-rows is for --input-format columns; a tokenizer can return rows")
        if not (tagger and tagger.features):
            args.bad_call("--whole-rows is for a feature function; name one with --features")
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
    def read() -> Iterator[Record]:
        for path in paths:
            name = input_format(args, path, tagger, labelled)
            yield from read_records(path, name, args, blank_lines)

    return _checked(read(), tagger) if tagger else read()


def labelled_examples(args: Args, tagger: Tagger | None) -> Iterator[Example]:
    found = False
    for record in records(args, args.files, tagger, labelled=True):
        example = parse(record, tagger, labelled=True)
        found = found or any(example.references or ())
        yield example
    if not found:
        raise InputError(f"{', '.join(args.files)}: no labelled sequences")


def decode(tagger: Tagger, example: Example) -> Result:
    try:
        return tagger.decode(example.items)
    except Error as error:
        raise example.record.error(error) from None


# Warnings about input that can be tagged, but is probably not what the user meant


_RECORDS_CHECKED = 20
_ROWS_CHECKED = 20


def _checked(records: Iterable[Record], tagger: Tagger) -> Iterator[Record]:
    """The same records. The first few of each file are checked, and no warning is repeated."""
    given = set()
    source, count = None, 0
    for record in records:
        source, count = record.source, count + 1 if record.source == source else 1
        if count <= _RECORDS_CHECKED:
            advice = (
                _table_without_column(record)
                or _sentences_as_characters(record, tagger)
                or _sentences_without_tokenizer(record, tagger)
            )
            if advice and advice not in given:
                given.add(advice)
                console.warn(f"{source}: {advice}")
        yield record


def _table_without_column(record: Record) -> str | None:
    if record.source.lower().removesuffix(".gz").endswith(".csv") and not record.fields:
        return "this looks like a table; to tag one of its columns, pass --column NAME"
    return None


def _sentences_without_tokenizer(record: Record, tagger: Tagger) -> str | None:
    """A feature function is given the first column. Real columns are as many in every row."""
    if tagger.features and record.format == "columns" and not record.whole_rows:
        widths = {len(split_columns(line)) for line in record.lines[:_ROWS_CHECKED]}
        if len(widths) > 1 or (len(record.lines) == 1 and widths.pop() > 3):
            return "only the first word of each line was read; for sentences, pass --tokenizer"
    return None


def _sentences_as_characters(record: Record, tagger: Tagger) -> str | None:
    """Rows whose first cells the model has never seen, although it knows their characters."""
    model = tagger.model
    if record.is_one_line or model.columns != 1:
        return None
    cells = [split_columns(line)[0] for line in record.lines[:_ROWS_CHECKED]]
    words = [cell for cell in cells if len(cell) > 1]
    if 2 * len(words) <= len(cells):
        return None
    templates = [t for t in parsed_templates(model) if t.is_unigram and len(t.cells) == 1]

    def is_known(token: str) -> bool:
        return any(template.pattern % token in model.weights for template in templates)

    characters = "".join(words)[:100]
    if any(map(is_known, words)) or 2 * sum(map(is_known, characters)) <= len(characters):
        return None
    return (
        "each line was read as one token, but this model seems to label single characters; "
        "for sentences, pass --tokenizer characters"
    )

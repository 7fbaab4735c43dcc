"""`purecrf bundle`."""

from __future__ import annotations

import io
import os
from contextlib import suppress
from pathlib import Path

from ...errors import InputError
from ...features.functions import UserCodeError, WantsRowsError
from ...formats.json_model import dump
from ...tagger import Tagger
from ...tools.bundle import model_alone, write_bundle
from ...tools.needs import check_needs, included_files
from .. import console, loading, options
from ..parser import Args, Parser

_NEVER_THE_WORDS = InputError, ImportError, NameError, TypeError  # that cause these errors
_MADE_UP = "a kettle boils"  # one letter has no second column for a function for rows to read


def configure(parser: Parser) -> None:
    parser.epilog = """examples:
  purecrf bundle -m model.crfsuite -o tagger.pyz
  purecrf bundle -m ner.pkl --tokenizer words --features mine.py:features -o tagger.pyz
  python tagger.pyz tag input.txt
  PYTHONPATH=tagger.pyz python -c "import purecrf; print(purecrf.load().labels)" """
    options.add_model(parser)
    parser.add_argument("-o", "--output", required=True, writes=["bundle"], metavar="OUT.pyz")
    options.add_constraints(parser, "rules to store")
    options.add_read_as(parser)
    options.add_text_functions(parser)
    parser.add_argument(
        "--include",
        action="append",
        default=[],
        metavar="FILE",
        help="pack a module or data file that a function needs; may repeat. "
        "Read a data file with pkgutil.get_data(__name__, NAME)",
    )
    options.add_model_encoding(parser)


def run(args: Args) -> None:
    options.refuse_gz(args, "Python cannot run a gzipped bundle")
    data = Path(args.model).read_bytes() if args.model else None
    original = loading.load_model(args, data)
    model = loading.with_options(args, original)
    functions = loading.text_functions(args)
    if original.origin.get("had_functions") and not (args.features or args.tokenizer):
        raise InputError(
            f"{args.model} has functions, which only running it can use; "
            "name them again with --tokenizer and --features"
        )
    if args.whole_rows or args.features:
        model.functions = model.functions._replace(whole_rows=args.whole_rows)
    tagger = Tagger(model, **functions)
    loading.check_whole_rows(args, tagger)
    _try_out(tagger)
    if args.include and not (tagger.features or callable(tagger.tokenizer)):
        args.bad_call(
            "--include is for a function's files; name one with --features or --tokenizer"
        )
    included = included_files(functions, args.include)
    for advice in check_needs(functions, included):
        console.warn(advice)
    if (model.rules, model.search) != (original.rules, original.search):  # only JSON stores them
        data = dump(model, compress=True)
    elif data is not None:
        data = model_alone(model, data)
    archive = io.BytesIO()  # zipfile writes other bytes to a stream that cannot seek
    write_bundle(archive, data, model, functions, not args.model, included)
    with console.output(args.output) as file:
        file.write(archive.getbuffer())
    if os.path.isfile(args.output):
        mode = os.stat(args.output).st_mode
        with suppress(OSError):  # some drives keep no modes
            os.chmod(args.output, mode | (mode & 0o444) >> 2)  # whoever may read it may run it


def _try_out(tagger: Tagger) -> None:
    """Fail now, and not once deployed, if the model, tokenizer and features do not fit together.

    A function may well fail on made-up words and be right for real ones, so it is not refused.
    """
    try:
        if tagger.tokenizer:
            tagger.tokenize(_MADE_UP)
        elif tagger.features and not tagger.model.functions.whole_rows:
            tagger.items(_MADE_UP.split())
    except WantsRowsError:
        raise
    except SystemExit:
        pass
    except InputError as error:
        if not (tagger.features or isinstance(error, UserCodeError)):
            raise  # it is the model that cannot read the tokenizer's rows
        cause = error.__cause__ or error
        if isinstance(cause, _NEVER_THE_WORDS) or "to unpack" in str(cause):
            console.warn(f"the bundle fails on {_MADE_UP!r}: {cause}")

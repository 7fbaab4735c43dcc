"""`purecrf bundle`."""

# mypy: disable-error-code="import"
from __future__ import annotations

import io
import os
from pathlib import Path

from ..formats.json_model import dump
from ..rules import RuleSet
from ..tagger import Tagger
from ..tools.packing import check_needs, included_files, write_bundle
from . import console, loading, options

EXAMPLES = """examples:
  purecrf bundle -m model.crfsuite -o tagger.pyz
  purecrf bundle -m ner.pkl --tokenizer words --features mine.py:features -o tagger.pyz
  python tagger.pyz tag input.txt
  PYTHONPATH=tagger.pyz python -c "import purecrf; print(purecrf.load().labels)" """


def configure(parser: options.Parser) -> None:
    options.add_model(parser)
    parser.add_argument("-o", "--output", required=True, metavar="OUT.pyz")
    options.add_constraints(parser, "rules to store, which taggers then search exactly")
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
    options.add_encodings(parser)


def run(args: options.Args) -> None:
    data = Path(args.model).read_bytes() if args.model else None
    model = loading.load_model(args, data)
    functions = loading.text_functions(args)
    read_as = loading.read_as(args)
    # It fails here, not once deployed.
    tagger = Tagger(model, args.constraints, read_as=read_as, **functions)
    if isinstance(tagger.tokenizer, str):
        # And so does an unknown tokenizer, or one that needs a feature function and has none.
        tagger.tokenize("" if tagger.features else "a")
    if args.include and not (tagger.features or callable(tagger.tokenizer)):
        args.bad_call(
            "--include is for a function's files; name one with --features or --tokenizer"
        )
    included = included_files(functions, args.include)
    for advice in check_needs(functions, included):
        console.warn(advice)
    if args.constraints:  # only JSON can store rules
        rules = RuleSet.of(model, args.constraints, None, read_as).rules
        data = dump(model.replace(rules=rules or None), compress=True)
    archive = io.BytesIO()  # zipfile writes other bytes to a stream that cannot seek
    encoding, is_own = model.origin.get("encoding"), not args.model
    write_bundle(archive, data, encoding, functions, is_own, read_as, included)
    with console.output(args.output, may_gzip=False) as file:
        file.write(archive.getbuffer())
    if os.path.isfile(args.output):
        mode = os.stat(args.output).st_mode
        os.chmod(args.output, mode | (mode & 0o444) >> 2)  # whoever may read it may run it

"""`purecrf bundle`."""

# mypy: disable-error-code="import"
from __future__ import annotations

import io
import os
from pathlib import Path

from ..formats.json_model import dump
from ..rules import RuleSet
from ..tagger import Tagger
from ..tools.bundle import write_bundle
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
    options.add_text_functions(parser)
    options.add_encodings(parser)


def run(args: options.Args) -> None:
    data = Path(args.model).read_bytes() if args.model else None
    model = loading.load_model(args, data)
    functions = loading.text_functions(args)
    tagger = Tagger(model, args.constraints, **functions)  # fails here, not once deployed
    if isinstance(tagger.tokenizer, str):
        # And so does an unknown tokenizer, or one that needs a feature function and has none.
        tagger.tokenize("" if tagger.features else "a")
    if args.constraints:  # only JSON can store rules
        rules = RuleSet.of(model, args.constraints).rules
        data = dump(model.replace(rules=rules or None), compress=True)
    archive = io.BytesIO()  # zipfile writes other bytes to a stream that cannot seek
    write_bundle(archive, data, model.origin.get("encoding"), functions, is_own=not args.model)
    with console.output(args.output, may_gzip=False) as file:
        file.write(archive.getbuffer())
    if os.path.isfile(args.output):
        mode = os.stat(args.output).st_mode
        os.chmod(args.output, mode | (mode & 0o444) >> 2)  # whoever may read it may run it

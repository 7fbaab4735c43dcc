"""The commands that write a copy of purecrf to deploy: `vendor`, `bundle` and `standin`."""

# mypy: disable-error-code="import"
from __future__ import annotations

import io
import os
import re
import sys
from collections.abc import Iterator
from itertools import takewhile
from keyword import iskeyword
from pathlib import Path

from .. import __version__
from ..errors import InputError
from ..formats.json_model import dump
from ..model import Model
from ..rules import RuleSet
from ..tagger import Tagger
from ..tools.packing import (
    check_needs,
    check_runs,
    included_files,
    is_copy,
    package_files,
    standin_wheel,
    write_bundle,
)
from . import console, loading, options
from .converting import add_convert_flags, as_json, converted

# purecrf vendor


def configure_vendor(parser: options.Parser) -> None:
    parser.epilog = """examples:
  purecrf vendor -m usaddr.crfsuite -o myapp/_crf.py
  purecrf vendor -m crfpp.model -o myapp/_crf.py --quantize 8 --constraints bio"""
    options.add_model(parser)
    where = "the module to write; the model goes beside it, as NAME.json.gz"
    parser.add_argument("-o", "--output", required=True, metavar="NAME.py", help=where)
    add_convert_flags(parser)


def run_vendor(args: options.Args) -> None:
    module = Path(args.output)
    if module.suffix != ".py" or not _is_name(module.stem) or module.stem == "__init__":
        args.bad_call(f"-o needs a module's file name, such as myapp/_crf.py, not {args.output!r}")
    beside = module.with_suffix(".json.gz")
    with console.Progress("vendor") as progress:
        progress.stage("reading")
        original = loading.load_model(args)
        progress.stage("converting")
        model = converted(original, args)
        data = as_json(model, args, compress=True)
        progress.stage("checking")
        check_runs(data, model.rules or {})
    _check_replaceable(module, beside, data)
    source = package_files()["core.py"]

    # Neither file takes its place until both are written out.
    with console.output(str(module)) as code, console.output(str(beside), may_gzip=False) as file:
        code.write(source)
        code.flush()
        file.write(data)
    search = RuleSet.of(original, args.constraints, None, loading.read_as(args)).search
    console.show(map(console.printable, _usage(module, beside, model, search)))


def _check_replaceable(module: Path, beside: Path, data: bytes) -> None:
    """Only what an earlier run wrote may be replaced."""
    advice = "move it, or give -o another name"
    if module.exists():
        if not is_copy(module.read_bytes()):
            raise InputError(f"{module} exists and is not a copy of the decoder; {advice}")
    elif beside.exists() and beside.read_bytes() != data:
        raise InputError(f"{beside} exists, with no copy of the decoder beside it; {advice}")


def _usage(module: Path, beside: Path, model: Model, search: str) -> Iterator[str]:
    """Python that uses the copy."""
    yield f"# Wrote {module} and {beside}."
    yield f"# If you build a wheel, list {beside.name} as package data."
    packages = takewhile(_is_package, module.resolve().parents)
    package = ".".join(reversed([folder.name for folder in packages]))
    yield f"from {package} import {module.stem}" if package else f"import {module.stem}"
    argument = 'search="greedy"' if search == "greedy" else ""
    yield f"decoder = {module.stem}.load({argument})"
    if model.templates:
        strings = "1 string" if model.columns == 1 else f"{model.columns} strings"
        yield f"labels = decoder.tag(rows)  # for each token, a list of {strings}"
    else:
        yield "labels = decoder.tag(items)  # for each token, a feature dict or attribute list"
    if model.tokenizer:
        yield f"# The tokenizer {model.tokenizer!r} stays behind: raw text needs the package."


def _is_package(folder: Path) -> bool:
    return _is_name(folder.name) and (folder / "__init__.py").exists()


def _is_name(text: str) -> bool:
    return text.isidentifier() and not iskeyword(text)


# purecrf bundle


def configure_bundle(parser: options.Parser) -> None:
    parser.epilog = """examples:
  purecrf bundle -m model.crfsuite -o tagger.pyz
  purecrf bundle -m ner.pkl --tokenizer words --features mine.py:features -o tagger.pyz
  python tagger.pyz tag input.txt
  PYTHONPATH=tagger.pyz python -c "import purecrf; print(purecrf.load().labels)" """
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


def run_bundle(args: options.Args) -> None:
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


# purecrf standin


def configure_standin(parser: options.Parser) -> None:
    parser.epilog = """examples:
  (echo; purecrf standin -o wheels) >> requirements.txt
  purecrf standin -o wheels --rules-for usaddr.crfsuite contiguous

It prints the wheel's path. The wheel is for your own installs: never upload it to an index."""
    parser.add_argument("-o", "--output", required=True, metavar="FOLDER", help="made if missing")
    parser.add_argument(
        "--rules-for",
        nargs=2,
        action="append",
        default=[],
        metavar=("MODEL", "RULES"),
        help="a model file's name or path, and a preset or rules file for it alone; may repeat",
    )


def run_standin(args: options.Args) -> None:
    if args.output in ("", "-"):
        args.bad_call("-o must name a folder, because installers read the wheel's file name")
    rules_for: dict[str, list[str]] = {}
    for model, rules in args.rules_for:
        if not model:
            args.bad_call("--rules-for needs the name of a model file")
        rules_for.setdefault(model, []).append(rules)
    name, data = standin_wheel(__version__, rules_for)
    os.makedirs(args.output, exist_ok=True)
    path = os.path.join(args.output, name)
    with console.output(path) as file:
        file.write(data)
    sys.stdout.buffer.write(os.fsencode(_requirement(path)) + b"\n")


def _requirement(path: str) -> str:
    """The line that names this file in a requirements file."""
    if re.search(r";|\s[-#]", path):  # these would start a marker, an option or a comment
        return Path(path).resolve().as_uri()
    # Without ./ an installer may take the folder for a package's name.
    is_explicit = os.path.isabs(path) or path.startswith(("./", "../"))
    return path if is_explicit else f"./{path}"

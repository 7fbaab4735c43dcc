"""The commands that write a copy of purecrf to deploy: `vendor`, `bundle` and `standin`."""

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
from ..tagger import Tagger
from ..tools.packing import (
    check_needs,
    check_runs,
    included_files,
    is_copy,
    model_alone,
    package_files,
    standin_wheel,
    write_bundle,
)
from . import console, loading, options
from .converting import add_convert_flags, converted

# purecrf vendor


def configure_vendor(parser: options.Parser) -> None:
    parser.epilog = """examples:
  purecrf vendor -o myapp/_crf.py        only the decoder, which opens CRFsuite files as they are
  purecrf vendor -m crfpp.model -o myapp/_crf.py --quantize 8 --constraints bio"""
    options.add_model(parser, "none, so only the decoder is written")
    where = "the module to write; the model goes beside it, as NAME.json.gz"
    parser.add_argument("-o", "--output", required=True, metavar="NAME.py", help=where)
    add_convert_flags(parser)


def run_vendor(args: options.Args) -> None:
    module = Path(args.output)
    if module.suffix != ".py" or not _is_name(module.stem) or module.stem == "__init__":
        args.bad_call(f"-o needs a module's file name, such as myapp/_crf.py, not {args.output!r}")
    beside = module.with_suffix(".json.gz")
    advice = "move it, or give -o another name"
    if module.exists() and not is_copy(module.read_bytes()):
        raise InputError(f"{module} exists and is not a copy of the decoder; {advice}")
    source = package_files()["core.py"]
    if args.model is None:
        for flag in "prune", "quantize", "constraints", "search", "read_as", "model_encoding":
            if getattr(args, flag) is not None:
                args.bad_call(f"--{flag.replace('_', '-')} is for a model; name one with -m")
        with console.output(str(module)) as code:
            code.write(source)
        console.show(map(console.printable, _usage(module, beside, None)))
        return

    with console.Progress("vendor") as progress:
        progress.stage("converting")
        model = converted(loading.load_model(args), args)
        data = dump(model, compress=True)
        progress.stage("checking")
        check_runs(data)
    if not module.exists() and beside.exists() and beside.read_bytes() != data:
        raise InputError(f"{beside} exists, with no copy of the decoder beside it; {advice}")
    # Neither file takes its place until both are written out.
    with console.output(str(module)) as code, console.output(str(beside), may_gzip=False) as file:
        code.write(source)
        code.flush()
        file.write(data)
    console.show(map(console.printable, _usage(module, beside, model)))


def _usage(module: Path, beside: Path, model: Model | None) -> Iterator[str]:
    """Python that uses the copy."""
    yield f"# Wrote {module} and {beside}." if model else f"# Wrote {module}."
    if model:
        yield f"# If you build a wheel, list {beside.name} as package data."
    packages = takewhile(_is_package, module.resolve().parents)
    package = ".".join(reversed([folder.name for folder in packages]))
    yield f"from {package} import {module.stem}" if package else f"import {module.stem}"
    source = "" if beside.exists() else '"model.crfsuite"'
    yield f"decoder = {module.stem}.load({source})"
    if model and model.templates:
        strings = "1 string" if model.columns == 1 else f"{model.columns} strings"
        yield f"labels = decoder.tag(rows)  # for each token, a list of {strings}"
    else:
        yield "labels = decoder.tag(items)  # for each token, a feature dict or attribute list"
    if model and model.tokenizer:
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


def run_bundle(args: options.Args) -> None:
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
        os.chmod(args.output, mode | (mode & 0o444) >> 2)  # whoever may read it may run it


def _try_out(tagger: Tagger) -> None:
    """Fail now, and not once deployed, if the model, tokenizer and features do not fit together."""
    if tagger.feature_function and not tagger.tokenizer and not tagger.model.functions.whole_rows:
        tagger.feature_function.check_takes_words()
    elif tagger.tokenizer:
        tagger.tokenize("The kettle boils")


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
    path = path.replace(os.sep, "/")  # pip takes / on every system, and \ only on Windows
    # Without ./ an installer may take the folder for a package's name.
    is_explicit = os.path.isabs(path) or path.startswith(("./", "../"))
    return path if is_explicit else f"./{path}"

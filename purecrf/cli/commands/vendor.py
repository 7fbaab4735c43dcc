"""`purecrf vendor`."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import takewhile
from keyword import iskeyword
from pathlib import Path

from ... import __version__
from ...errors import InputError
from ...formats.json_model import dump
from ...model import Model
from ...tools.vendor import COMMANDS, check_runs, entry_of, joined
from .. import console, loading, options, overwriting
from ..parser import Args, Parser
from .convert import add_convert_flags, converted

_ADVICE = "move it, or give -o another name"


def configure(parser: Parser) -> None:
    parser.epilog = """examples:
  purecrf vendor --pycrfsuite -o myapp/_crf.py      then: from . import _crf as pycrfsuite
  purecrf vendor -o myapp/_crf.py                   the decoder, with JSON, templates and rules
  purecrf vendor -m crfpp.model -o myapp/_crf.py --quantize 8 --constraints bio"""
    options.add_model(parser, "none, so only the decoder is written")
    where = "the module to write; the model goes beside it, as NAME.json.gz"
    parser.add_argument(
        "-o", "--output", required=True, writes=["python"], metavar="NAME.py", help=where
    )
    small = "write only python-crfsuite's Tagger, which opens CRFsuite files as they are"
    parser.add_argument("--pycrfsuite", action="store_true", help=small)
    add_convert_flags(parser)


def run(args: Args) -> None:
    module = Path(args.output)
    if module.suffix != ".py" or not _is_name(module.stem) or module.stem == "__init__":
        args.bad_call(f"-o needs a module's file name, such as myapp/_crf.py, not {args.output!r}")
    if args.pycrfsuite and args.model:
        args.bad_call("--pycrfsuite opens a library's own model files, so it takes no -m")
    entry = "pycrfsuite" if args.pycrfsuite else "decoder"
    _check_replaces_its_like(module, entry)
    source = joined(entry, args.output, __version__).encode()
    beside = module.with_suffix(".json.gz")
    if args.model is None:
        for flag in "prune", "quantize", "constraints", "search", "read_as", "model_encoding":
            if getattr(args, flag) is not None:
                args.bad_call(f"--{flag.replace('_', '-')} is for a model; name one with -m")
        with console.output(str(module)) as code:
            code.write(source)
        usage = _tagger_usage(module) if args.pycrfsuite else _usage(module, beside, None)
        console.show(map(console.printable, usage))
        return

    overwriting.check_output(str(beside), ["JSON model"], args)
    with console.Progress("vendor") as progress:
        progress.stage("converting")
        model = converted(loading.load_model(args), args)
        data = dump(model, compress=True)
        progress.stage("checking")
        check_runs(data)
    if not module.exists() and beside.exists() and beside.read_bytes() != data:
        raise InputError(f"{beside} exists, with no copy of the decoder beside it; {_ADVICE}")
    # Neither file takes its place until both are written out.
    with console.output(str(module)) as code, console.output(str(beside), may_gzip=False) as file:
        code.write(source)
        code.flush()
        file.write(data)
    console.show(map(console.printable, _usage(module, beside, model)))


def _check_replaces_its_like(module: Path, entry: str) -> None:
    found = entry_of(module.read_bytes()) if module.exists() else entry
    if found is None:
        raise InputError(f"{module} exists and is not a copy of the decoder; {_ADVICE}")
    if found != entry:
        raise InputError(
            f"`{COMMANDS[found]}` wrote {module}, and code that imports it would break; "
            "run that command to upgrade it, or delete it first to change its kind"
        )


def _tagger_usage(module: Path) -> Iterator[str]:
    yield f"# Wrote {module}. In place of `import pycrfsuite`, write:"
    yield f"{_import_of(module)} as pycrfsuite"


def _usage(module: Path, beside: Path, model: Model | None) -> Iterator[str]:
    """Python that uses the copy."""
    yield f"# Wrote {module} and {beside}." if model else f"# Wrote {module}."
    if model:
        yield f"# If you build a wheel, list {beside.name} as package data."
    yield _import_of(module)
    source = "" if beside.exists() else '"model.crfsuite"'
    yield f"decoder = {module.stem}.load({source})"
    if model and model.templates:
        strings = "1 string" if model.columns == 1 else f"{model.columns} strings"
        yield f"labels = decoder.tag(rows)  # for each token, a list of {strings}"
    else:
        yield "labels = decoder.tag(items)  # for each token, a feature dict or attribute list"
    if model and model.tokenizer:
        yield f"# The tokenizer {model.tokenizer!r} stays behind: raw text needs the package."


def _import_of(module: Path) -> str:
    packages = takewhile(_is_package, module.resolve().parents)
    package = ".".join(reversed([folder.name for folder in packages]))
    return f"from {package} import {module.stem}" if package else f"import {module.stem}"


def _is_package(folder: Path) -> bool:
    return _is_name(folder.name) and (folder / "__init__.py").exists()


def _is_name(text: str) -> bool:
    return text.isidentifier() and not iskeyword(text)

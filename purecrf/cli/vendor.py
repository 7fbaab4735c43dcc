"""`purecrf vendor`."""

# mypy: disable-error-code="import"
from __future__ import annotations

from collections.abc import Iterator
from itertools import takewhile
from keyword import iskeyword
from pathlib import Path

from ..errors import InputError
from ..model import Model
from ..rules import RuleSet
from ..tools.packing import check_runs, is_copy, package_files
from . import console, convert, loading, options

EXAMPLES = """examples:
  purecrf vendor -m usaddr.crfsuite -o myapp/_crf.py
  purecrf vendor -m crfpp.model -o myapp/_crf.py --quantize 8 --constraints bio"""


def configure(parser: options.Parser) -> None:
    options.add_model(parser)
    where = "the module to write; the model goes beside it, as NAME.json.gz"
    parser.add_argument("-o", "--output", required=True, metavar="NAME.py", help=where)
    convert.add_flags(parser)


def run(args: options.Args) -> None:
    module = Path(args.output)
    if module.suffix != ".py" or not _is_name(module.stem) or module.stem == "__init__":
        args.bad_call(f"-o needs a module's file name, such as myapp/_crf.py, not {args.output!r}")
    beside = module.with_suffix(".json.gz")
    with console.Progress("vendor") as progress:
        progress.stage("reading")
        original = loading.load_model(args)
        progress.stage("converting")
        model = convert.converted(original, args)
        data = convert.as_json(model, args, compress=True)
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

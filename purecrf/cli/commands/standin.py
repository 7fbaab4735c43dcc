"""`purecrf standin`."""

from __future__ import annotations

import os
import re
import sys
from pathlib import Path

from ... import __version__
from ...tools.standin import (
    standin_wheel,
)
from .. import console, options
from ..parser import Args, Parser


def configure(parser: Parser) -> None:
    parser.epilog = """examples:
  (echo; purecrf standin -o wheels) >> requirements.txt
  purecrf standin -o wheels --rules-for usaddr.crfsuite contiguous

It prints the wheel's path. The wheel is for your own installs: never upload it to an index."""
    parser.add_argument(
        "-o", "--output", required=True, type=str, metavar="FOLDER", help="made if missing"
    )
    parser.add_argument(
        "--rules-for",
        nargs=2,
        reads=lambda pair: options.rules_files(pair[1]),
        action="append",
        default=[],
        metavar=("MODEL", "RULES"),
        help="a model file's name or path, and a preset or rules file for it alone; may repeat",
    )


def run(args: Args) -> None:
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

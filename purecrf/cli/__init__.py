"""The command line: it finds the command, runs it, and turns its errors into an exit status.

A new command goes in commands/, an input format in read/, and an output format in write/.
"""

from __future__ import annotations

import atexit
import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from ..errors import Error
from . import overwriting
from .commands import COMMANDS
from .formats import broken_promise
from .parser import Args, Parser

_EXAMPLES = """
examples:
  echo "2 cups plain flour, sifted" | purecrf tag
  purecrf tag -m model.crfsuite items.txt
  purecrf convert model.crfsuite small.json.gz --prune 0.01 --quantize 8

`purecrf COMMAND --help` has the flags of a command."""


def main(argv: Sequence[str] | None = None) -> int:
    """Returns 0, 1 for bad data, or 3 for a failed check. A bad call exits with 2."""
    if sys.stdout is None:
        print("purecrf: standard output is closed", file=sys.stderr)
        return 1
    if argv is None and sys.implementation.name == "cpython":
        # We are the whole program, so we may tune the garbage collector. The model and its tables
        # live to the end, and searching them for garbage would take a tenth of a short run.
        gc.set_threshold(50_000)
        atexit.register(gc.freeze)
    try:
        status = _run(list(sys.argv[1:] if argv is None else argv))
        sys.stdout.flush()
    except KeyboardInterrupt:
        return 130
    except MemoryError:
        pass  # reported below, once the traceback has let go of what filled the memory
    except OSError as error:
        if _is_closed_pipe(error):
            _finish_output()
            return 141
        named = error.filename is not None
        return _fail(f"{error.filename}: {error.strerror}" if named else str(error))
    except Error as error:
        return _fail(str(error), getattr(error, "has_traceback", False))
    else:
        return status
    return _fail("out of memory")


def _run(argv: list[str]) -> int:
    if _means_tag(argv):
        argv.insert(0, "tag")
    if not argv or argv[0] not in COMMANDS:
        listing = "\n".join(f"  {name:12} {about}" for name, about in COMMANDS.items())
        parser = Parser("purecrf", "Run trained CRF models.", f"commands:\n{listing}\n{_EXAMPLES}")
        parser.add_argument("command", choices=COMMANDS, metavar="COMMAND")
        parser.parse_args(argv[:1])
    name = argv[0]
    command = import_module(f".commands.{name}", __package__)  # only one, to keep start-up short
    summary = COMMANDS[name]
    parser = Parser(f"purecrf {name}", f"{summary[0].upper()}{summary[1:]}.")
    command.configure(parser)
    parser.set_defaults(bad_call=parser.error, flags=parser.flags)
    # The intermixed parser takes files on both sides of a flag, but it mishandles "--".
    parse = parser.parse_args if "--" in argv else parser.parse_intermixed_args
    args = parse(argv[1:])
    _check_outputs(args)
    return command.run(args) or 0


def _check_outputs(args: Args) -> None:
    overwriting.check_standard_output(args)
    for flag in args.flags:
        if flag.writes and (path := getattr(args, flag.dest)) not in (None, "-"):
            overwriting.check_output(path, flag.writes, args)
            if cause := broken_promise(path, flag.writes):
                args.bad_call(cause)


def _means_tag(argv: list[str]) -> bool:
    """Flags with no command mean `tag`, so `purecrf` can stand where `crf_test` stood."""
    if not argv or argv[0] in (*COMMANDS, "-h", "--help", "--version"):
        return False
    first = argv[0]
    if first.startswith("-"):
        return True
    # A file may come before the flags. A bare word that names none is a mistyped command.
    is_file = os.path.isfile(first) or any(mark in first for mark in (".", "/", os.sep))
    return is_file and any(word.startswith("-") for word in argv)


def _is_closed_pipe(error: OSError) -> bool:
    # Windows gives EINVAL, as it does for a bad file name, but then it names the file.
    on_windows = sys.platform == "win32" and error.errno == 22 and error.filename is None
    return on_windows or isinstance(error, BrokenPipeError)


def _fail(message: str, keep_lines: bool = False) -> int:
    _finish_output()
    print("purecrf:", message if keep_lines else " ".join(message.splitlines()), file=sys.stderr)
    return 1


def _finish_output() -> None:
    try:
        sys.stdout.flush()
    except OSError:  # keep the interpreter from failing again when it flushes at exit
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), sys.stdout.fileno())

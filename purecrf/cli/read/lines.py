"""A file's lines of text."""

from __future__ import annotations

import codecs
import io
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any

from ... import limits
from ...errors import InputError
from .records import line_error

_BOM = "\ufeff"
# Text is decoded a block ahead, so bad bytes are marked, and refused when their line comes.
_UNDECODABLE = "\udfff"
codecs.register_error("purecrf.mark", lambda error: (_UNDECODABLE, error.end))
_UTF_16 = "utf-16 (with no byte order mark, utf-16-le or utf-16-be)"
_ZIP = "PK\x03\x04"  # how .xlsx and .ods files start
_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_SAVE_AS_CSV = "not text; in the spreadsheet program, save it as CSV (UTF-8)"


def read_lines(
    path: str, source: str, encoding: str, bom_is_token: bool = True, keep_ends: bool = False
) -> Iterator[str]:
    """`bom_is_token` keeps a BOM that stands alone at the start of a later line."""
    number, is_workbook = 1, path.lower().endswith(_WORKBOOKS)
    damage: tuple[type[Exception], ...] = ()
    if path == "-" and sys.stdin is None:
        raise InputError("standard input is closed")
    with ExitStack() as stack:
        binary: Any = sys.stdin.buffer if path == "-" else stack.enter_context(open(path, "rb"))
        if path.lower().endswith(".gz"):
            import gzip
            import zlib

            binary, damage = gzip.GzipFile(fileobj=binary), (gzip.BadGzipFile, EOFError, zlib.error)
        file = io.TextIOWrapper(binary, encoding, "purecrf.mark", newline="")
        stack.callback(file.detach)  # standard input stays open
        try:
            longest = limits.LINE_LENGTH
            for whole in _with_ends(file):
                line = whole.rstrip("\r\n")
                if line.isprintable() and len(line) <= longest:  # nothing to check
                    yield whole if keep_ends else line
                    number += 1
                    continue
                if len(line) > limits.LINE_LENGTH:
                    cause = f"the line is past the limit of {limits.LINE_LENGTH >> 20} MiB"
                    raise line_error(source, number, cause)
                if number == 1 and line.startswith(_ZIP):
                    raise InputError(f"{source}: this is a workbook or another zip, {_SAVE_AS_CSV}")
                if _UNDECODABLE in line or ("\0" in line and is_workbook):
                    raise UnicodeError
                if "\0" in line:
                    cause = f"a NUL character; if this is UTF-16 text, pass --encoding {_UTF_16}"
                    raise line_error(source, number, cause)
                if line[:1] == _BOM:  # joining files leaves one on later lines too
                    is_token = bom_is_token and number > 1 and not line[1:2].strip(" \t")
                    line, whole = (line, whole) if is_token else (line[1:], whole[1:])
                yield whole if keep_ends else line
                number += 1
        except UnicodeError:
            if is_workbook:
                raise InputError(f"{source}: this is a workbook, {_SAVE_AS_CSV}") from None
            raise line_error(
                source,
                number,
                f"this is not {codecs.lookup(encoding).name} text; "
                f"name its encoding with --encoding, such as cp1252, euc-jp or {_UTF_16}",
            ) from None
        except damage as error:
            raise line_error(source, number, f"damaged gzip data: {error}") from None


def _with_ends(file: io.TextIOWrapper) -> Iterator[str]:
    """CR CR LF is one line end: it is what CRLF becomes when written as text on Windows."""
    readline, size, ahead = file.readline, limits.LINE_LENGTH + 2, ""
    while line := ahead or readline(size):
        ahead = readline(size) if line[-1] == "\r" else ""
        if ahead == "\r\n":
            line, ahead = line + ahead, ""
        yield line

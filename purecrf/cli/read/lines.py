"""A file's lines of text."""

from __future__ import annotations

import codecs
import io
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import chain
from typing import Any

from ... import limits
from ...errors import InputError
from .records import line_error

_BOM = "\ufeff"
_BOMS = codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE
# Text is decoded a block ahead, so bad bytes are marked, and refused when their line comes.
_UNDECODABLE = "\udfff"
codecs.register_error("purecrf.mark", lambda error: (_UNDECODABLE, error.end))
_UTF_16 = "utf-16 (with no byte order mark, utf-16-le or utf-16-be)"
_ZIP = "PK\x03\x04"  # how .xlsx and .ods files start
_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_SAVE_AS_CSV = "not text; in the spreadsheet program, save it as CSV (UTF-8)"


class Lines:
    """The lines of a file, or of standard input for "-". They can be read once.

    `bom_is_token` keeps a BOM that stands alone at the start of a later line.
    """

    def __init__(
        self, path: str, encoding: str, bom_is_token: bool = True, keep_ends: bool = False
    ) -> None:
        self.source = "standard input" if path == "-" else path
        self.has_bom = False  # known once a line has been read
        self._path = path
        self._encoding = encoding
        self._bom_is_token = bom_is_token
        self._keep_ends = keep_ends
        self._is_workbook = path.lower().endswith(_WORKBOOKS)

    def __iter__(self) -> Iterator[str]:
        path, number = self._path, 1
        damage: tuple[type[Exception], ...] = ()
        if path == "-" and sys.stdin is None:
            raise InputError("standard input is closed")
        with ExitStack() as stack:
            binary: Any = sys.stdin.buffer if path == "-" else stack.enter_context(open(path, "rb"))
            if path.lower().endswith(".gz"):
                import gzip
                import zlib

                binary = gzip.GzipFile(fileobj=binary)
                damage = gzip.BadGzipFile, EOFError, zlib.error
            file = io.TextIOWrapper(binary, self._encoding, "purecrf.mark", newline="")
            stack.callback(file.detach)  # standard input stays open
            try:
                self.has_bom = binary.peek(3).startswith(_BOMS)
                longest, keep_ends = limits.LINE_LENGTH, self._keep_ends
                for whole in _with_ends(file):
                    line = whole.rstrip("\r\n")
                    if len(line) > longest or not line.isprintable():
                        self._check(line, number)
                        if self._starts_with_stray_bom(line, number):
                            line, whole = line[1:], whole[1:]
                    yield whole if keep_ends else line
                    number += 1
            except UnicodeError:
                raise self._undecodable(number) from None
            except damage as error:
                raise line_error(self.source, number, f"damaged gzip data: {error}") from None

    def _check(self, line: str, number: int) -> None:
        if len(line) > limits.LINE_LENGTH:
            cause = f"the line is past the limit of {limits.LINE_LENGTH >> 20} MiB"
            raise line_error(self.source, number, cause)
        if number == 1 and line.startswith(_ZIP):
            raise InputError(f"{self.source}: this is a workbook or another zip, {_SAVE_AS_CSV}")
        if _UNDECODABLE in line or ("\0" in line and self._is_workbook):
            raise self._undecodable(number)
        if "\0" in line:
            cause = f"a NUL character; if this is UTF-16 text, pass --encoding {_UTF_16}"
            raise line_error(self.source, number, cause)

    def _starts_with_stray_bom(self, line: str, number: int) -> bool:
        """Joining files leaves one on later lines too."""
        is_token = self._bom_is_token and number > 1 and not line[1:2].strip(" \t")
        return line[:1] == _BOM and not is_token

    def _undecodable(self, number: int) -> InputError:
        if self._is_workbook:
            return InputError(f"{self.source}: this is a workbook, {_SAVE_AS_CSV}")
        cause = f"this is not {codecs.lookup(self._encoding).name} text"
        advice = f"name its encoding with --encoding, such as utf-8, cp1252, euc-jp or {_UTF_16}"
        return line_error(self.source, number, f"{cause}; {advice}")


def _with_ends(file: io.TextIOWrapper) -> Iterator[str]:
    """CR CR LF is one line end: it is what CRLF becomes when written as text on Windows."""
    readline, size, ahead = file.readline, limits.LINE_LENGTH + 2, ""
    while line := ahead or readline(size):
        ahead = readline(size) if line[-1] == "\r" else ""
        if ahead == "\r\n":
            line, ahead = line + ahead, ""
        yield line


def first_filled(lines: Iterator[str]) -> tuple[str, Iterator[str]]:
    """The first line that is not blank, stripped; and all the lines, to be read from the start."""
    head = []
    for line in lines:
        head.append(line)
        if line.strip():
            break
    return "".join(head[-1:]).strip(), chain(head, lines)

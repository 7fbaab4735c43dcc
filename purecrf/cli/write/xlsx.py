"""A table as an Excel workbook of one sheet (ECMA-376), written row by row."""

from __future__ import annotations

import re
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from types import SimpleNamespace
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile

from ...errors import InputError
from .summary import Number
from .table import TableWriter

MOST_ROWS = 1_048_576
MOST_COLUMNS = 16_384
LONGEST_CELL = 32_767  # in UTF-16 units
MOST_BYTES = 2_000_000_000  # of XML: more needs Zip64, which some spreadsheets cannot open

_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN = f"{_SCHEMAS}/spreadsheetml/2006/main"
_RELATIONS = f"{_SCHEMAS}/officeDocument/2006/relationships"
_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml"
_DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_TEXT, _HEADING = 1, 2  # places in cellXfs. Number format 49 keeps a cell text when it is edited.

_FIXED_PARTS = {
    "[Content_Types].xml": f"""<Types xmlns="{_SCHEMAS}/package/2006/content-types">
<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
<Default Extension="xml" ContentType="application/xml"/>
<Override PartName="/xl/workbook.xml" ContentType="{_TYPE}.sheet.main+xml"/>
<Override PartName="/xl/styles.xml" ContentType="{_TYPE}.styles+xml"/>
<Override PartName="/xl/worksheets/sheet1.xml" ContentType="{_TYPE}.worksheet+xml"/>
</Types>""",
    "_rels/.rels": f"""<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">
<Relationship Id="rId1" Type="{_RELATIONS}/officeDocument" Target="xl/workbook.xml"/>
</Relationships>""",
    "xl/_rels/workbook.xml.rels": f"""<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">
<Relationship Id="rId1" Type="{_RELATIONS}/worksheet" Target="worksheets/sheet1.xml"/>
<Relationship Id="rId2" Type="{_RELATIONS}/styles" Target="styles.xml"/>
</Relationships>""",
    "xl/styles.xml": f"""<styleSheet xmlns="{_MAIN}">
<fonts count="2">
<font><sz val="11"/><name val="Calibri"/></font>
<font><b/><sz val="11"/><name val="Calibri"/></font>
</fonts>
<fills count="2">
<fill><patternFill patternType="none"/></fill>
<fill><patternFill patternType="gray125"/></fill>
</fills>
<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>
<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>
<cellXfs count="3">
<xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/>
<xf numFmtId="49" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>
<xf numFmtId="49" fontId="1" fillId="0" borderId="0" xfId="0" applyNumberFormat="1" applyFont="1"/>
</cellXfs>
<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>
</styleSheet>""",
}
_VIEW = """<sheetViews><sheetView workbookViewId="0">
<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/>
</sheetView></sheetViews>
<sheetFormatPr defaultColWidth="18" defaultRowHeight="15"/>"""

_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;"}  # XML reads a bare CR as LF
_SPECIAL = re.compile(r"[&<>\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")
_INSIDE_LOOKALIKE = re.compile(r"(?<=_)(?=x[0-9A-Fa-f])")


class Writer(TableWriter):
    """Spells rows as XML, of which the first is the header, and packs that into a workbook."""

    _rows = _columns = _bytes = 0

    @contextmanager
    def container(self, file: IO[bytes]) -> Iterator[IO[bytes]]:
        # A sheet states its size before its rows, so they wait in a file until that is known.
        with tempfile.TemporaryFile() as rows:
            yield rows
            rows.seek(0)
            _pack(file, rows, self._columns, self._rows)

    def row(self, cells: Sequence[str]) -> str:
        self._rows += 1
        self._columns = max(self._columns, len(cells))
        _check(self._rows, MOST_ROWS, "rows in a sheet")
        _check(len(cells), MOST_COLUMNS, "columns")
        style = _HEADING if self._rows == 1 else _TEXT
        filled = (
            _cell(f"{_letters(column)}{self._rows}", cell, style)
            for column, cell in enumerate(cells)
            if cell
        )
        xml = f'<row r="{self._rows}">{"".join(filled)}</row>'
        self._bytes += len(xml.encode())
        _check(self._bytes, MOST_BYTES, "bytes before compression")
        return xml


def _pack(file: IO[bytes], rows: IO[bytes], width: int, height: int) -> None:
    last_column = _letters(max(width - 1, 0))
    area = f"A1:{last_column}{max(height, 1)}"
    # Spreadsheets look for a filter's area under this name too.
    filter_name = (
        '<definedNames><definedName name="_xlnm._FilterDatabase" localSheetId="0" hidden="1">'
        f"Results!$A$1:${last_column}${height}</definedName></definedNames>"
    )
    workbook = f"""<workbook xmlns="{_MAIN}" xmlns:r="{_RELATIONS}">
<bookViews><workbookView/></bookViews>
<sheets><sheet name="Results" sheetId="1" r:id="rId1"/></sheets>
{filter_name if height else ""}
</workbook>"""
    start = f'<worksheet xmlns="{_MAIN}"><dimension ref="{area}"/>{_VIEW}<sheetData>'
    auto_filter = f'<autoFilter ref="{area}"/>' if height else ""
    # zipfile seeks back if it can, which fails under gzip and spoils a file opened by >>.
    forward_only: Any = SimpleNamespace(write=file.write, flush=file.flush)
    with ZipFile(forward_only, "w", ZIP_DEFLATED) as archive:
        for name, xml in {**_FIXED_PARTS, "xl/workbook.xml": workbook}.items():
            with archive.open(name, "w") as part:  # unlike `writestr`, this stores no time
                part.write((_DECLARATION + xml).encode())
        with archive.open("xl/worksheets/sheet1.xml", "w") as sheet:
            sheet.write((_DECLARATION + start).encode())
            shutil.copyfileobj(rows, sheet)
            sheet.write(f"</sheetData>{auto_filter}</worksheet>".encode())


def _check(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise InputError(f"a workbook holds at most {limit:,} {what}; write .csv or .jsonl instead")


@cache
def _letters(column: int) -> str:
    """A for column 0, Z for 25, AA for 26."""
    before, last = divmod(column, 26)
    return (_letters(before - 1) if before else "") + chr(ord("A") + last)


def _cell(place: str, value: str, style: int) -> str:
    if isinstance(value, Number):
        return f'<c r="{place}"><v>{value}</v></c>'
    _check(
        len(value.encode("utf-16-le", "surrogatepass")) // 2, LONGEST_CELL, "characters in a cell"
    )
    # Text that looks like an escape is cut into runs, so that no reader sees one. Escaping its
    # underscore would do for Excel, but openpyxl, and so pandas, would not undo that.
    runs = [
        f'<t xml:space="preserve">{_SPECIAL.sub(_escaped, run)}</t>'
        for run in _INSIDE_LOOKALIKE.split(value)
    ]
    text = runs[0] if len(runs) == 1 else "".join(f"<r>{run}</r>" for run in runs)
    return f'<c r="{place}" s="{style}" t="inlineStr"><is>{text}</is></c>'


def _escaped(match: re.Match[str]) -> str:
    """A workbook spells a character that XML forbids as _xHHHH_."""
    return _ENTITIES.get(match[0]) or f"_x{ord(match[0]):04X}_"

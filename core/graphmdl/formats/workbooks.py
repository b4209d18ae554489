"""Excel workbooks, through calamine. Each visible sheet is read as if it were saved as CSV."""

import csv
import io
import re
import zipfile
import zlib
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from graphmdl.formats.files import File, Reading, excess, listed, quoted
from graphmdl.formats.tables.delimited import split
from graphmdl.formats.tables.table import Table
from graphmdl.spelling import option

_CELL = re.compile(rb"""<(?:\w+:)?c\s(?:[^<>]*?\s)?r\s*=\s*["']([A-Za-z]+)([0-9]+)""")
_SHARED_TEXT = re.compile(rb"(?s)<(?:\w+:)?si[\s>]")
_BYTES_A_CELL = 32


def workbook_tables(file: File, reading: Reading) -> list[Table]:
    try:
        _check_size(file, reading)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(file.content))
        sheets = {
            name: _rows(workbook.get_sheet_by_name(name, load_merged_cells=True))
            for name in _chosen(workbook, file, reading)
        }
    except (
        CalamineError,
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        NotImplementedError,
        RuntimeError,
    ) as error:
        raise file.error(None, f"not an .xlsx workbook, or a damaged or encrypted one: {error}") from None
    tables = []
    for name, rows in sheets.items():
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows(rows)
        sheet = File(file.path, text.getvalue().encode(), sheet=name, unit="row")
        tables.append(split(sheet, reading, delimiter=","))
    is_wide = [any(sum(map(bool, row)) > 1 for row in table.head) for table in tables]
    notes = [
        t for t, wide in zip(tables, is_wide, strict=True) if any(is_wide) and not wide and not _has_ids(t)
    ]
    for table in (table for table in notes if table.head):
        reading.note(f"{table.file.place(None)}: not read, since it has only one column")
    return [table for table in tables if not any(table is each for each in notes)]


def _has_ids(table: Table) -> bool:
    return bool(table.head) and "".join(table.head[0]).lower().lstrip(":~") == "id"


def _chosen(workbook: Any, file: File, reading: Reading) -> list[str]:
    sheets = {each.name: each for each in workbook.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet}
    if given := reading.options.sheets:
        names = [given] if given in sheets else [name.strip() for name in given.split(",")]
        for name in (name for name in names if name not in sheets):
            raise file.error(None, f"it has no sheet {quoted(name)}; there are: {listed(list(sheets))}")
        return names
    if hidden := [name for name, each in sheets.items() if each.visible != SheetVisibleEnum.Visible]:
        reading.note(
            f"{file.path}: hidden sheets were not read: {listed(hidden)} "
            f"({option('sheets')} names those to read)"
        )
    return [name for name in sheets if name not in hidden]


def _rows(sheet: Any) -> list[list[str]]:
    """The cells as text. Cells that are merged downwards each get the value."""
    rows = [list(map(_text, row)) for row in sheet.to_python(skip_empty_area=False)]
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    return rows


def _text(value: Any) -> str:
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _check_size(file: File, reading: Reading) -> None:
    """Calamine unpacks each sheet, copies shared texts into their cells, and lays out blank cells too."""
    archive = zipfile.ZipFile(io.BytesIO(file.content))
    reading.unpack(file, sum(entry.file_size for entry in archive.infolist()))
    parts = [archive.read(entry) for entry in archive.infolist()]
    shared = [text for part in parts if b"sst" in part[:500] for text in _SHARED_TEXT.split(part)[1:]]
    long_texts = {b"%d" % number: size for number, text in enumerate(shared) if (size := excess(text))}
    for part in parts:
        if cells := _CELL.findall(part):
            letters = max({column.upper() for column, _ in cells}, key=lambda name: (len(name), name))
            width = sum((letter - ord("@")) * 26**power for power, letter in enumerate(letters[::-1][:9]))
            height = max(int(row[:12]) for _, row in cells)
            reading.swell(file, _BYTES_A_CELL * max(0, width * height - 4 * len(cells)), "blank cells")
        if long_texts:
            uses = re.findall(rb"""t=["']s["'][^<>]*>\s*<(?:\w+:)?v>\s*0*([0-9]+)""", part)
            reading.swell(file, sum(long_texts.get(number, 0) for number in uses), "repeated texts")

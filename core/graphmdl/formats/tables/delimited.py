"""Delimited text as a table. Arrow splits it into cells."""

import csv
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import Any

import numpy as np
import pyarrow
import pyarrow.csv
from pyarrow import compute

from graphmdl.arrays import Coded
from graphmdl.formats.files import File, Reading, line_at, quoted
from graphmdl.formats.tables.table import HEAD_ROWS, Table

_DELIMITERS = "\t;|,"  # Those that text is least likely to hold come first.
_LONGEST_ROW = 1 << 26
_THREADS = 2  # For a large table: one for each end.
_MOST_COLUMNS = 1 << 14
# Blank lines, comments, and Excel's line that names the delimiter.
_PREAMBLE = re.compile(r'(?:[ \t,;]*\n|[#%](?P<said> [^\n]*|[^\n\t,;|]*)\n|"?sep=(?P<sep>.)"?[,;\t]*\n)*+')
_KONECT = re.compile(r"% (sym|asym|bip)\s")
_IN_QUOTES = r'"[^"]*+(?:""[^"]*+)*+"'


def split(file: File, reading: Reading, header: File | None = None, delimiter: str | None = None) -> Table:
    """The rows that are not blank, without spaces around cells. `header` is a file that goes above them."""
    above = header.text().strip("\n") + "\n" if header else ""
    text = above + file.text().rstrip("\n") + "\n"
    preamble = _PREAMBLE.match(text)
    assert preamble
    text, first_line = text[preamble.end() :], preamble[0].count("\n") + 1 - bool(header)
    if preamble["said"] is not None and '"' not in text:  # Such a file may have comments further down.
        text = re.sub(r"\n[#%] .*", "\n", text)
    head = above.splitlines() or [line[0] for line in islice(re.finditer(".+", text), HEAD_ROWS)]
    delimiter = delimiter or reading.options.delimiter or preamble["sep"] or _delimiter(head, file)
    text, has_quotes = _tidied(text, delimiter, file, first_line)
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_ROW))
    lines = (line[0] for line in re.finditer(".*\n", text))
    rows = csv.reader(lines, delimiter=delimiter, quotechar='"' if has_quotes else None)
    try:
        width = max(map(len, islice(rows, HEAD_ROWS)), default=0)
        if width > _MOST_COLUMNS:
            raise file.error(None, f"it has over {_MOST_COLUMNS:,} columns")
        table = _table(file, reading, text or "\n", delimiter, has_quotes, width or 1, first_line)
    except (csv.Error, pyarrow.ArrowInvalid):
        raise file.error(None, f"a row is over the limit of {_LONGEST_ROW:,} bytes") from None
    if preamble["said"] is not None:
        reading.note(f"{file.place(None)}: the lines before line {first_line} were taken for comments")
        table.comment = preamble["said"].strip().split(None if delimiter == " " else delimiter)
        table.is_undirected = bool(re.search("(?im)^# undirected graph", preamble[0]))
    if konect := _KONECT.match(preamble[0]):
        table.comment = ["source", "target", "weight", "time"][: len(table.cells)]
        table.is_undirected = konect[1] != "asym"
        for at, side in enumerate(("left", "right")[: len(table.cells)] if konect[1] == "bip" else ()):
            ids = table.cells[at]  # Each side is numbered from 1.
            table.cells[at] = Coded([id and f"{side}:{id}" for id in ids.values], ids.codes)
    return table


def _delimiter(head: Sequence[str], file: File) -> str:
    """The one that most of the first lines hold. `csv.Sniffer` gives up on titles and on short rows."""
    bare = [re.sub(rf"{_IN_QUOTES}|\{{[^{{}}]*\}}", "", line) for line in head]
    uses = {each: sum(each in line for line in bare) for each in _DELIMITERS}
    best = max(uses, key=uses.__getitem__)
    is_used = 2 * uses[best] >= len(head) or (best == "\t" and uses[best])
    return best if is_used or file.plain_path.suffix.lower() == ".csv" else " "


def _tidied(text: str, delimiter: str, file: File, first_line: int) -> tuple[str, bool]:
    """The text without the spaces that Arrow would misread, and whether its quotes enclose cells."""
    end = re.escape(delimiter)
    if delimiter == " " and any(gap in f"\n{text}" for gap in ("  ", " \n", "\n ", "\t")):
        text = re.sub(rf"(?m)({_IN_QUOTES})|^[ \t]+|[ \t]++$|( )[ \t]+", r"\1\2", text.replace("\t", " "))
    if delimiter == " " and " {" in text:  # NetworkX ends a line with the edge's attributes, as one cell.
        text = re.sub(r"(?m)^(\S+ \S+ )(\{.*\})$", lambda m: m[1] + '"' + m[2].replace('"', '""') + '"', text)
    if '"' not in text:
        return text, False
    if f"{delimiter}NA" in text and re.match(rf'("[^"\n]*"{end})+"[^"\n]*"\n.*"', text):
        text = re.sub(rf"({_IN_QUOTES})|(?<={end})NA(?=[{end}\n])", r"\1", text)  # R quotes all but a blank.
    cell = rf'{_IN_QUOTES}|(?!")[^{end}\n]*+'
    padding = "" if delimiter == " " else " *+"
    start, stop = text.rfind("\n", 0, text.find('"')) + 1, text.find("\n", text.rfind('"')) + 1
    sound = re.compile(rf"(?:{padding}(?:{cell}){padding}[{end}\n])*+").match(text, start, stop)
    assert sound
    if sound.end() < stop:
        if delimiter == "\t":  # Such files are often written with no quoting at all.
            return text, False
        line = first_line - 1 + line_at(text, sound.end())
        raise file.error(line, "a quote is not closed, or stands inside a cell")
    if padding and re.compile(rf' "(?<![^{end}\n ] ")').search(text, start, stop):
        text = re.sub(rf" *+({cell})( *+[{end}\n])", r"\1\2", text)
    return text, True


def _table(
    file: File, reading: Reading, text: str, delimiter: str, has_quotes: bool, width: int, first_line: int
) -> Table:
    """Rows may leave out blank cells at their end, or have more of them."""
    uneven: dict[int, str] = {}
    too_long: dict[int, str] = {}

    def set_aside(row: Any) -> str:
        bare = row.text.rstrip(f"{delimiter} ")
        missing = width - row.actual_columns + row.text.count(delimiter, len(bare))
        uneven[row.number - 1] = bare + delimiter * missing if missing >= 0 else ""
        if missing < 0:
            too_long[row.number - 1] = f"{quoted(bare)} has more cells than the table has columns"
        return "skip"

    names = list(map(str, range(width)))
    options = (
        pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=_LONGEST_ROW),
        pyarrow.csv.ParseOptions(
            delimiter=delimiter,
            quote_char=has_quotes and '"',
            newlines_in_values=has_quotes,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pyarrow.large_string())),
    )
    reading.swell(file, 8 * width * text.count("\n") - 8 * len(text), "blank cells")
    columns = pyarrow.csv.read_csv(pyarrow.py_buffer(text.encode()), *options)
    order: Any = slice(None)
    if uneven:
        evened = "".join(f"{row}\n" for row in uneven.values()).encode()
        columns = pyarrow.concat_tables([columns, pyarrow.csv.read_csv(pyarrow.py_buffer(evened), *options)])
        late = np.fromiter(uneven, np.int64)
        order = np.concatenate((np.delete(np.arange(len(columns)), late), late)).argsort(kind="stable")
    with ThreadPoolExecutor(_THREADS) as pool:
        cells = [
            column.take(order)
            for column in (pool.map if len(text) > _LONGEST_ROW else map)(coded, columns.columns)
        ]
    heights = np.ones(len(columns), np.int64)
    for column in cells if text.count("\n") > len(columns) else ():
        heights += np.array([value.count("\n") for value in column.values])[column.codes]
    table = Table(file, first_line + np.cumsum(heights) - heights, list(map(_stripped, cells)))
    for row, cause in too_long.items():
        reading.reject(table.place(row), cause)
    return table.without_blank_rows()


def coded(column: Any) -> Coded[Any]:
    """One of Arrow's columns, over sorted values: a graph sorts its ids, and Arrow does that faster."""
    encoded = column.dictionary_encode(null_encoding="encode").combine_chunks()
    order = compute.array_sort_indices(encoded.dictionary)
    rank = np.empty(len(order), np.int32)
    # Arrow's `to_numpy` would import pandas.
    places, codes = (np.from_dlpack(each).astype(np.int32, copy=False) for each in (order, encoded.indices))
    rank[places] = np.arange(len(order))
    return Coded(encoded.dictionary.take(order).to_pylist(), rank[codes])


def _stripped(column: Coded[str]) -> Coded[str]:
    values = list(map(str.strip, column.values))
    return column if values == column.values else Coded.of(values).take(column.codes)

"""Telling a table's titles and its header from its data."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from graphmdl.formats.files import Reading, quoted
from graphmdl.formats.options import COLUMN_OPTIONS
from graphmdl.formats.tables import conventions
from graphmdl.formats.tables.headers import declared_layout
from graphmdl.formats.tables.table import Table
from graphmdl.spelling import option

_MOST_TITLES = 10
_LIKE_A_FOOTER = re.compile(r"(?i)(grand |sub)?(totals?|sum):?|(source|note)s?:( .*)?")


def headed(table: Table, reading: Reading, may_be_nodes: bool) -> Table:
    """The table without its titles, and with its header if that is a known one or the user says so."""
    if table.names is not None:
        return table
    options, rows = reading.options, table.head[:_MOST_TITLES]
    given = (getattr(options, name) for name in (*COLUMN_OPTIONS, "edge_label", "smiles_column"))
    wanted = {name.lower() for name in given if name and not name.isdecimal()}

    def is_clear(row: Sequence[str]) -> bool:
        return any(conventions.named_ends(row).values()) or bool(
            table.holds != "triples" and declared_layout(row)
        )

    def is_header(row: Sequence[str]) -> bool:
        if is_clear(row) or wanted & {*map(str.lower, row)} or conventions.smiles_column(row) is not None:
            return True
        is_likely = conventions.named_ends(row) or (may_be_nodes and conventions.id_column(row) is not None)
        return bool(is_likely) and not _recurring(table, row)

    widths = [sum(map(bool, row)) for row in rows]
    start = next((at for at, width in enumerate(widths) if width > 1), 0)
    has_header = table.holds == "nodes" if options.header is None else options.header
    for at, row in enumerate(rows if options.header is not False else ()):
        if max(widths[:at], default=0) < widths[at] and is_header(row):
            start, has_header = at, True
            break
        if is_clear(row):
            advice = f"remove the rows above it, or give {option('header', False)} if it is data"
            raise table.file.error(int(table.lines[at]), f"the header must be the first row: {advice}")
    else:
        if len(below := widths[start + 1 :]) > 1 and widths[start] < min(below) and rows[start][0]:
            advice = "remove it if it is a title, or else fill it in"
            raise table.file.error(
                int(table.lines[start]), f"the first row has fewer cells than the others: {advice}"
            )
    if start:
        reading.note(f"{table.place(start)}: the rows above were taken for a title")
    names = rows[start] if has_header else None
    if not has_header and options.header is None and len(table.comment) == len(table.cells):
        names = table.comment if is_header(table.comment) else None
    start += has_header
    # Markdown and SQL clients underline the header.
    start += any(
        re.fullmatch("[-: ]*---[-: ]*", " ".join(row)) for row in table.head[start : start + has_header]
    )
    return _checked(table.take(slice(start, None), names), reading)


def starts_with_data(table: Table) -> bool:
    """Whether the first row is like the others: it is written like the next, or its cells recur."""
    first, rest = table.head[0], table.head[1:2]
    if conventions.named_ends(first) or conventions.id_column(first) == 0:
        return False
    # `Q42` is written like `Q7`, and `/m/ab` like `/m/cd`.
    patterns = [[re.sub(r"(?<=\w[/:]).+|\d+", "0", cell) for cell in row] for row in (first, *rest)]
    if not rest or (patterns[0] == patterns[1] and first != rest[0]):
        return True
    has_numbers_for_names = first == list(map(str, range(len(first))))  # As pandas writes them.
    if has_numbers_for_names or not first[0] or has_word_above_numbers(table):
        return False
    # One word of a header may well be in the data too. But a relation that recurs is no header.
    has_relation = len(first) > 2 and bool(first[1]) and table.holding(1, first[1]).sum() > 1
    has_weight = any(conventions.are_scores([cell]) for cell in first[2:])
    has_code = patterns[0][0] == patterns[1][0] and first != rest[0] and bool(re.search(r"\w[/:]", first[0]))
    are_letters = max(map(len, first)) == 1
    return has_relation or has_weight or has_code or _recurring(table, first) >= (1 if are_letters else 2)


def has_word_above_numbers(table: Table) -> bool:
    return any(
        conventions.are_measures(value for value in column.values if value != cell)
        for cell, column in zip(table.head[0], table.cells, strict=True)
        if not conventions.are_measures([cell]) and {*column.values[:3]} - {"", cell}
    )


def _recurring(table: Table, row: Sequence[str]) -> int:
    """How many of a row's first three cells stand in those columns of a different row."""
    is_other, cells = ~table.equal_to(row), row[:3]
    places = range(len(cells))
    return sum(any((table.holding(at, cell) & is_other).any() for at in places) for cell in cells if cell)


def _checked(table: Table, reading: Reading) -> Table:
    """Without rows that reach past the others, or that repeat the header, as in files joined end to end."""
    if not table.head:
        return table
    if table.names and not table.names[-1] and any(table.cells[-1].values) and table.counts_rows(0):
        # R gives its row numbers no place in the header. Bare numbers may as well be a path with weights.
        is_from_r = table.file.content.startswith(b'"') or not conventions.are_measures(table.cells[1].values)
        table.names = ["", *table.names[:-1]] if is_from_r else table.names
    rows = [table.names] if table.names else table.head
    widths = Counter(max(at for at, cell in enumerate(row, 1) if cell) for row in rows)
    width = max(widths, key=lambda each: (widths[each], each))
    faults: dict[int, str] = {}
    for place in range(width, len(table.cells)):
        cause = f"the row has more cells than the table's {width} column{'s' * (width > 1)}"
        faults |= dict.fromkeys(np.flatnonzero(~table.holding(place, "")).tolist(), cause)
    repeats = np.flatnonzero(table.equal_to(table.names)).tolist() if table.names else []
    if repeats and not _recurring(table, rows[0]):
        faults |= dict.fromkeys(repeats, "the row repeats the header; if it is data, rename the columns")
    for row in sorted(faults):
        reading.reject(table.place(row), faults[row])
    if _LIKE_A_FOOTER.fullmatch(word := table.cells[0][-1]):  # It may as well be a name, so it stays.
        advice = "was read as data: if the row is a sum or a footnote, remove it"
        reading.note(f"{table.place(-1)}: {quoted(word)} {advice}")
    return table.take(~np.isin(np.arange(len(table.lines)), list(faults))) if faults else table

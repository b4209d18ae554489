"""Reading all that comes as tables: delimited text, workbooks, Parquet, data frames and JSON records."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, combinations, permutations
from os import PathLike
from pathlib import Path
from typing import Any

from graphmdl.errors import InputError
from graphmdl.formats.apoc_json import add_apoc_json
from graphmdl.formats.attributes import label_edges, label_vertices
from graphmdl.formats.doubts import AmbiguousTable, Choice
from graphmdl.formats.files import File, Reading, listed, quoted
from graphmdl.formats.frames import frame_table, kgx_tables, parquet_table
from graphmdl.formats.options import COLUMN_OPTIONS
from graphmdl.formats.recognizing import format_of_name
from graphmdl.formats.records import Records
from graphmdl.formats.side_tables import with_side_tables, with_types_from
from graphmdl.formats.tables import conventions
from graphmdl.formats.tables.delimited import split
from graphmdl.formats.tables.first_rows import headed
from graphmdl.formats.tables.headers import declared_layout
from graphmdl.formats.tables.joining import Sheet, join
from graphmdl.formats.tables.roles import column_of, layout_of
from graphmdl.formats.tables.table import Table
from graphmdl.model.graph import NO_LABEL, Graph
from graphmdl.spelling import option

_LONGEST_HEADER_FILE = 1 << 20
_LONGEST_NAME = 1000
_MOST_COMPARED = 10  # So many tables are compared with each other.
_LIKE_BLANKS = {"NA", "N/A", "#N/A", "NaN", "nan", "NULL", "null", "None", "\\N"}


def tables_of(file: File, format: str, reading: Reading, header: File | None = None) -> list[Table]:
    if format == "xlsx":
        from graphmdl.formats.workbooks import workbook_tables

        return workbook_tables(file, reading)
    if format == "parquet":
        return [parquet_table(file, reading)]
    if format == "kgx":
        return kgx_tables(file, reading)
    return [replace(split(file, reading, header), holds="triples" if format == "triples" else "")]


def open_tables(files: Sequence[tuple[File, str]], frames: Sequence[Any], reading: Reading) -> list[Table]:
    """The tables of these files, of these data frames and of the option `nodes`, with their headers."""
    headers = {
        file: _name_parts(file) for file, format in files if format == "csv" and _is_header(file, reading)
    }
    tables = [
        table
        for file, format in files
        for table in tables_of(file, format, reading, _header_for(file, headers, reading))
    ]
    tables += [frame_table(frame, f"table {number}", reading) for number, frame in enumerate(frames, 1)]
    if (nodes := reading.options.nodes) is not None:
        tables += [
            replace(table, holds="nodes") for table in side_tables(nodes, "the table of nodes", reading)
        ]
    tables = [table for table in tables if table.head or table.names]
    tables = [headed(table, reading, may_be_nodes=len(files) > 1 or len(tables) > 1) for table in tables]
    for table in tables:
        if max(map(len, table.names or [""])) > _LONGEST_NAME:
            raise table.file.error(None, f"a column's name is over the limit of {_LONGEST_NAME:,} characters")
    return [table for table in tables if table.head or declared_layout(table.names or [])]


def side_tables(source: Any, name: str, reading: Reading) -> list[Table]:
    """What an option gives: a path or a data frame."""
    if not isinstance(source, str | PathLike):
        return [frame_table(source, name, reading)]
    file = reading.open(Path(source))
    return tables_of(file, format_of_name(file.path) or "csv", reading)


def molecule_columns(tables: Sequence[Table], reading: Reading) -> list[int | None]:
    """Each table's column of SMILES, if it is a table of molecules. Beside edges, SMILES are a property."""
    if named := reading.options.smiles_column:
        places = [column_of(table, "smiles_column", reading) for table in tables]
        for table in (table for table, place in zip(tables, places, strict=True) if place is None):
            raise table.file.error(
                None, f"no column {quoted(named)}; there are: {listed(table.first_rows()[0])}"
            )
        for table in (table for table in tables if table.names is None and reading.options.header is None):
            choices = [
                Choice(f"take it for {what}", {"smiles_column": named, "header": is_header})
                for what, is_header in (("names", True), ("a molecule", False))
            ]
            raise table.ask("the first row may be column names or a molecule", choices)
        return places
    headers = [table.names or [] for table in tables]
    if reading.options.source_column or any(declared_layout(n) or conventions.named_ends(n) for n in headers):
        return [None] * len(tables)
    return list(map(conventions.smiles_column, headers))


def molecules_of(table: Table, column: int, reading: Reading) -> Graph:
    from graphmdl.formats.molecules import read_smiles_table

    roles = ["SMILES" if place == column else "value" for place in range(len(table.cells))]
    reading.show_table(table.file, table.names, table.head, roles)
    reading.note(f"{table.file.place(None)}: SMILES = {_called(table, column)}")
    return read_smiles_table(table, column, reading)


def _called(table: Table, column: int) -> str:
    return quoted(table.names[column]) if table.names and table.names[column] else f"column {column + 1}"


def graph_of(tables: Sequence[Table], apoc_files: Sequence[File], reading: Reading) -> Graph:
    """One graph, since ids are shared among all the tables."""
    records, options = Records(reading), reading.options
    if bool(options.source_column) != bool(options.target_column):
        raise InputError(f"{option('source_column')} and {option('target_column')} go together")
    for file in apoc_files:
        add_apoc_json(file, records)
    _relabel_records(records, has_tables=bool(tables))
    is_alone = len(tables) + len(apoc_files) == 1
    sheets = [_sheet(table, tables, is_alone, reading) for table in tables]
    _check_companions(sheets, reading)
    _check_for_hidden_nodes(sheets)
    _check_for_shared_ids(sheets, reading)
    _tell_roles(sheets, reading)
    join(sheets, records)
    graph = records.builder.build(records.finish(True))
    relation = None if "vertex_label" in reading.used else options.vertex_label
    if relation and relation in graph.edge_labels.values:
        reading.used.add("vertex_label")
        graph = with_types_from(graph, relation)
    _refuse_unused_options(tables, reading)
    _tell_of_twins(graph, reading)
    for word in sorted(
        _LIKE_BLANKS.intersection(chain(graph.ids, graph.label_names, graph.edge_labels.values))
    ):
        reading.note(
            f"{quoted(word)} was read as an id or a label: if it stands for a blank, empty its cells"
        )
    types, names = (
        [] if source is None else side_tables(source, f"the table of {name}", reading)
        for source, name in ((options.type_table, "types"), (options.name_table, "names"))
    )
    return with_side_tables(graph, types, names, reading)


def _sheet(table: Table, tables: Sequence[Table], is_alone: bool, reading: Reading) -> Sheet:
    """The table with its roles. A question about it offers only what also suits the other tables."""
    try:
        return Sheet(table, layout_of(table, reading, is_alone))
    except AmbiguousTable as doubt:
        headed_files = [other.file for other in tables if other.names and other is not table]
        if headed_files:
            doubt.choices[:] = [each for each in doubt.choices if each.options.get("header") is not False]
        if table.names is None and (sheets := [file.sheet for file in headed_files if file.sheet]):
            doubt.choices.insert(
                0, Choice("read only the sheets with known headers", {"sheets": ",".join(sheets)})
            )
        raise


def _refuse_unused_options(tables: Sequence[Table], reading: Reading) -> None:
    for keyword in *COLUMN_OPTIONS, "vertex_label", "edge_label":
        if (given := getattr(reading.options, keyword)) and keyword not in reading.used:
            there = list(dict.fromkeys(name for table in tables for name in table.names or () if name))
            kind = "nodes" if keyword in ("vertex_label", "id_column") else "plain edges"
            cause = f"no table of {kind} has the column {quoted(given)}; there are: {listed(there)}"
            raise InputError(f"{option(keyword)}: {cause}")
    if reading.options.ids_by_label and "ids_by_label" not in reading.used:
        raise InputError(
            f"{option('ids_by_label')} goes with {option('source_label')} and {option('target_label')}"
        )


def _tell_of_twins(graph: Graph, reading: Reading) -> None:
    """Point out ids that differ only in Unicode form, and labels that differ only in that or in case."""
    ids = () if all(map(str.isascii, graph.ids)) else graph.ids
    for noun, texts in ("ids", ids), ("labels", graph.label_names), ("labels", graph.edge_labels.values):
        first: dict[str, str] = {}
        for text in texts:
            look = unicodedata.normalize("NFKC", text if noun == "ids" else text.casefold())
            if (twin := first.setdefault(look, text)) != text:
                reading.note(
                    f"the {noun} {twin[:60]!a} and {text[:60]!a} look alike, but differ and stay apart"
                )
                break


def _relabel_records(records: Records, has_tables: bool) -> None:
    """Let the options choose labels among the properties of JSON records."""
    builder, reading = records.builder, records.reading
    if not has_tables:
        records.join_edges()
    if builder.labels and reading.options.vertex_label is not None:
        builder.labels = [()] * len(builder.labels)
        label_vertices(builder, reading)
        reading.used.add("vertex_label")
    if builder.sources and reading.options.edge_label is not None:
        builder.edge_labels = [NO_LABEL] * len(builder.edge_labels)
        label_edges(builder, reading)
        reading.used.add("edge_label")


def _check_companions(sheets: Sequence[Sheet], reading: Reading) -> None:
    """Beside triples, two columns with no known names are more likely types or names than further edges."""
    plain = [sheet for sheet in sheets if sheet.layout.style == "plain" and sheet.layout.has_edges]
    if reading.options.source_column or not any(sheet.layout.places("edge label") for sheet in plain):
        return
    for table, layout in plain:
        if not (layout.places("edge label") or conventions.named_ends(table.names or [])):
            choices = [
                Choice("take the vertices' labels from it", {"type_table": str(table.file.path)}),
                Choice("take names from it", {"name_table": str(table.file.path)}),
            ]
            raise table.ask(
                "its two columns may be types or names; as edges, they need the header source,target",
                choices,
            )


def _check_for_hidden_nodes(sheets: Sequence[Sheet]) -> None:
    """A table of nodes may have columns that are called like ends. Other edges then refer to its ids."""
    if any(sheet.layout.has_nodes for sheet in sheets):
        return
    for (table, layout), other in permutations(sheets[:_MOST_COMPARED], 2):
        if (id := conventions.id_column(table.names or [])) is None or not (theirs := other.column("source")):
            continue
        ends = [*layout.places("source"), *layout.places("target")]
        if set(table.cells[id].values).difference(*(table.cells[at].values for at in ends)) >= set(
            theirs.values
        ):
            names = listed([table.title(at) for at in ends])
            advice = f"if it lists nodes, rename {names}; if it lists edges, rename {quoted(table.title(id))}"
            raise table.file.error(None, f"other edges refer to this table's ids: {advice}")


def _check_for_shared_ids(sheets: Sequence[Sheet], reading: Reading) -> None:
    """Tables from a database each number their rows from 1. Skipping the repeats would lose whole kinds."""
    plain = [sheet for sheet in sheets if sheet.layout.style == "plain" and sheet.layout.has_nodes]
    for one, other in combinations(() if reading.options.skip_invalid else plain[:_MOST_COMPARED], 2):
        ids, others = ({*each.table.cells[each.layout.places("id")[0]].values} for each in (one, other))
        if one.name != other.name and (shared := ids & others - {""}):
            advice = (
                "make the ids distinct, or use neo4j-admin's headers, such as :ID(Film) and :END_ID(Film)"
            )
            cause = f"the id {quoted(min(shared))} is also in {one.table.file.place(None)}"
            raise other.table.file.error(None, f"{cause}: {advice}")


def _tell_roles(sheets: Sequence[Sheet], reading: Reading) -> None:
    """Note which column was taken for what, in one line for all the tables that are alike."""
    alike: defaultdict[str, list[str]] = defaultdict(list)
    for table, layout in sheets:
        roles = [column.role for column in layout.columns]
        reading.show_table(table.file, table.names, table.head, roles)
        said = [
            f"{role} = {_called(table, place)}"
            for place, role in enumerate(roles)
            if role not in ("value", "ignored")
        ]
        if layout.style == "plain" and "value" in roles:
            role, keyword = ("edge label", "edge_label") if layout.has_edges else ("labels", "vertex_label")
            said += [f"no {role} ({option(keyword)} names a column)"] * (role not in roles)
        line = ", ".join(said) + ("" if table.names else "; no header")
        alike[re.sub(r"(?i)(:(start_|end_)?id)\([^)]*\)", r"\1", line)].append(table.file.place(None))
    for line, places in alike.items():
        reading.note(f"{places[0]}{f' and {len(places) - 1} more' * (len(places) > 1)}: {line}")


def _is_header(file: File, reading: Reading) -> bool:
    """Whether a file holds a declared header and nothing else."""
    if len(file.content) > _LONGEST_HEADER_FILE or len(file.content.strip().splitlines()) != 1:
        return False
    return any(map(declared_layout, split(file, reading).head))


def _name_parts(file: File) -> list[str]:
    stem = re.sub(r"headers?|part|data", " ", file.plain_path.stem.lower())
    return re.findall(r"[^\W\d_]+|\d+", stem)


def _header_for(file: File, headers: dict[File, list[str]], reading: Reading) -> File | None:
    """`Film-header.csv` serves `Film.csv` and `Film-part2.csv`, and `n1-header.csv` serves `n1.csv`."""
    parts = _name_parts(file)
    fitting = [
        header
        for header, own in headers.items()
        if parts[: len(own)] == own and all(map(str.isdecimal, parts[len(own) :]))
    ]
    if not fitting or _is_header(replace(file, content=file.content.lstrip().partition(b"\n")[0]), reading):
        return None
    return max(fitting, key=lambda header: (len(headers[header]), header.path.parent == file.path.parent))

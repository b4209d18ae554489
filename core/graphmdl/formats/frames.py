"""Tables whose columns have names and types of their own: Parquet, data frames, and KGX's JSON."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import orjson
import pyarrow
from pyarrow import compute

from graphmdl.arrays import Coded
from graphmdl.errors import InputError
from graphmdl.formats.files import USUAL_LENGTH, File, Reading, excess
from graphmdl.formats.markup import json_objects, parse_json
from graphmdl.formats.tables.delimited import coded
from graphmdl.formats.tables.table import Table
from graphmdl.model.values import storable

_BYTES_A_CELL = 8


def frame_table(frame: Any, name: str, reading: Reading) -> Table:
    """From pandas, Polars, Arrow, or whatever else offers Arrow's stream interface."""
    file = File(Path(name), b"", unit="row")
    if hasattr(frame, "reset_index"):  # In pandas, an index that has a name or holds text is a column.
        if any(frame.index.names) or frame.index.dtype.kind == "O":
            frame = frame.reset_index(
                names=[each or "id" for each in frame.index.names], allow_duplicates=True
            )
        return _table(file, list(map(str, frame.columns)), [_of_series(each) for _, each in frame.items()])
    if not hasattr(frame, "__arrow_c_stream__"):
        raise InputError(
            f"{name} is a {type(frame).__name__}: give a path, or a pandas, Polars or Arrow table"
        )
    table = pyarrow.RecordBatchReader.from_stream(frame).read_all()
    return _table(file, table.column_names, list(map(_of_arrow, table.columns)))


def parquet_table(file: File, reading: Reading) -> Table:
    from pyarrow import parquet

    file = File(file.path, file.content, unit="row")
    try:
        about = parquet.read_metadata(pyarrow.BufferReader(file.content))
        groups = [about.row_group(number) for number in range(about.num_row_groups)]
        chunks = [group.column(place) for group in groups for place in range(about.num_columns)]
        size = sum(chunk.total_uncompressed_size + _BYTES_A_CELL * chunk.num_values for chunk in chunks)
        reading.unpack(file, size)
        # As dictionaries, long texts that many rows repeat are held once.
        paths = list({chunk.path_in_schema for chunk in chunks})
        table = parquet.ParquetFile(pyarrow.BufferReader(file.content), read_dictionary=paths).read(
            use_threads=False
        )
        for column in table.columns:
            reading.swell(file, sum(map(_repeated_bytes, column.chunks)), "repeated texts")
        return _table(file, table.column_names, list(map(_of_arrow, table.columns)))
    except (pyarrow.ArrowException, OSError, OverflowError, UnicodeError) as error:
        raise file.error(None, f"not a Parquet file, or a damaged one: {str(error)[:200]}") from None


def kgx_tables(file: File, reading: Reading) -> list[Table]:
    """From JSON lines of nodes or of edges, or from one object that lists both."""
    if file.plain_path.suffix.lower() == ".json":
        document = parse_json(file)
        json_objects(file, document)
        lists = [document.get("nodes"), document.get("edges")] if isinstance(document, dict) else [document]
        file = File(file.path, file.content, unit="record")
        return [
            _of_records(file, list(enumerate(each, 1)), reading) for each in lists if isinstance(each, list)
        ]
    records = []
    for line, text in file.lines():
        try:
            records.append((line, orjson.loads(text)))
        except orjson.JSONDecodeError as error:
            reading.reject(file.place(line), f"not one whole JSON object: {error.msg}")
    json_objects(file, [record for _, record in records])
    return [_of_records(file, records, reading)]


def _of_records(file: File, records: Sequence[tuple[int, Any]], reading: Reading) -> Table:
    for line in (line for line, record in records if not isinstance(record, dict)):
        reading.reject(file.place(line), "not a JSON object")
    objects = {line: record for line, record in records if isinstance(record, dict)}
    names = list(dict.fromkeys(name for record in objects.values() for name in record))
    reading.swell(file, 8 * len(names) * len(objects), "blank cells")
    columns = [_of_values([record.get(name) for record in objects.values()]) for name in names]
    return _table(file, names, columns, list(objects))


def _table(
    file: File, names: Sequence[str], columns: Sequence[Coded[Any]], lines: Sequence[int] = ()
) -> Table:
    both = list(map(_texts_and_values, columns))
    cells, typed = [texts for texts, _ in both], [values for _, values in both]
    numbers = np.array(lines, np.int64) if lines else np.arange(1, 1 + len(cells[0]) if cells else 1)
    return Table(file, numbers, cells, list(names), typed).without_blank_rows()


def _texts_and_values(column: Coded[Any]) -> tuple[Coded[str], Coded[Any]]:
    kinds = set(map(type, column.values))
    if kinds == {str}:
        texts, values = column.values, [text or None for text in column.values]
    else:
        values = [None if value == "" else value for value in map(storable, column.values)]
        texts = list(map(str if kinds == {int} else _text, values))
    are_distinct = len(set(texts)) == len(texts)
    return Coded(texts, column.codes) if are_distinct else Coded.of(texts).take(column.codes), Coded(
        values, column.codes
    )


def _of_series(series: Any) -> Coded[Any]:
    try:
        return _of_arrow(pyarrow.chunked_array(pyarrow.array(series)))
    except (pyarrow.ArrowException, OverflowError):  # Its values are of several types.
        return _of_values(series.astype(object).where(series.notna(), None).tolist())


def _of_arrow(column: Any) -> Coded[Any]:
    if pyarrow.types.is_nested(column.type) or pyarrow.types.is_null(column.type) or not len(column):
        return _of_values(column.to_pylist())
    if pyarrow.types.is_dictionary(column.type):
        column = column.unify_dictionaries().combine_chunks()
        values, used = column.dictionary.to_pylist(), coded(pyarrow.chunked_array([column.indices]))
        return Coded([None if code is None else values[code] for code in used.values], used.codes)
    return coded(column.cast(pyarrow.large_string()) if pyarrow.types.is_string_view(column.type) else column)


def _of_values(values: list[Any]) -> Coded[Any]:
    return Coded(values, np.arange(len(values), dtype=np.int32))


def _repeated_bytes(chunk: Any) -> int:
    """What the long texts of a column take, if each row has its own copy."""
    if pyarrow.types.is_list(chunk.type) or pyarrow.types.is_large_list(chunk.type):
        return _repeated_bytes(chunk.values)
    if pyarrow.types.is_struct(chunk.type):
        return sum(map(_repeated_bytes, chunk.flatten()))
    if not pyarrow.types.is_dictionary(chunk.type) or not len(chunk):
        return 0
    if (compute.max(compute.binary_length(chunk.dictionary)).as_py() or 0) <= USUAL_LENGTH:
        return 0
    texts = _of_arrow(pyarrow.chunked_array([chunk]))
    return int(np.dot([excess(text or "") for text in texts.values], texts.counts()))


def _text(value: Any) -> str:
    """A value as an id or a label. Data frames hold 3 as 3.0 in a column with blanks."""
    if type(value) is str:
        return value
    if isinstance(value, list):
        return "|".join(map(_text, value))
    return (
        "" if value is None else str(int(value) if isinstance(value, float) and value.is_integer() else value)
    )

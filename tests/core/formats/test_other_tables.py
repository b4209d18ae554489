"""Workbooks, Parquet and data frames follow the rule of text tables."""

import io

import openpyxl
import pandas
import polars
import pyarrow
import pytest
from pyarrow import parquet

from core.formats.samples import INPUTS, edges, labels, properties, workbook
from graphmdl.errors import InputError
from graphmdl.formats.doubts import AmbiguousTable
from graphmdl.formats.reading import read

EDGES = {"target": [2, 3], "source": [1.0, 2.0], "type": ["r", None], "weight": [0.5, float("nan")]}
NODES = {"id": [1, 2, 3], "labels": [["A", "B"], [], ["A"]], "age": [30, None, None]}


def parquet_of(columns):
    parquet.write_table(pyarrow.table(columns), stream := io.BytesIO())
    return stream.getvalue()


@pytest.mark.parametrize("frame", [pandas.DataFrame, polars.DataFrame, pyarrow.table, None])
def test_edges_and_nodes_from_typed_tables(frame, read_text):
    if frame:
        graph = read(frame(EDGES), nodes=frame(NODES))
        assert labels(read([frame(NODES), frame(EDGES)])) == labels(graph)
    else:
        graph = read_text("e.parquet", parquet_of(EDGES), "n.parquet", parquet_of(NODES))
    assert edges(graph) == [("1", "r", "2"), ("2", "", "3")] and graph.edge_properties == [
        {"weight": 0.5},
        {},
    ]
    assert labels(graph) == {"1": ("A", "B"), "2": (), "3": ("A",)} and properties(graph) == {
        "1": {"age": 30}
    }


def test_what_is_particular_to_data_frames():
    nodes = pandas.DataFrame({"type": pandas.Categorical(["A", "B"])}, index=["a", "7"])
    graph = read(pandas.DataFrame({"who": ["a", 7], "whom": [7, "a"]}), nodes=nodes)
    assert labels(graph) == {"7": ("B",), "a": ("A",)} and graph.edge_count == 2
    frame = polars.DataFrame(
        {"source": ["a"], "target": ["b"], "type": ["r"]}, schema_overrides={"type": polars.Categorical}
    )
    assert edges(read(frame)) == [("a", "r", "b")]
    with pytest.raises(AmbiguousTable, match="source_column='a', target_column='b'"):
        read(pandas.DataFrame({name: [name * 2] for name in "abcd"}))
    with pytest.raises(InputError, match="row 2: an edge with a blank end"):
        read(pyarrow.table({"source": [1, None], "target": [2, 3]}))


def test_a_workbook_has_a_table_on_each_visible_sheet(read_text):
    book = openpyxl.load_workbook(
        io.BytesIO(
            workbook(
                About=[["Made by hand"]],
                Edges=[[None, "Links"], [], [None, "Source", "Target"], [None, 1, 2.0], [None, None, 3]],
                Nodes=[["id", "type"], [1, "A"], [2, "B, C"], [3]],
                Old=[["Source", "Target"], [3, 1]],
            )
        )
    )
    book["Edges"].merge_cells("B4:B5")
    book["Old"].sheet_state = "hidden"
    book.save(saved := io.BytesIO())
    graph = read_text("a.xlsx", saved.getvalue())
    assert labels(graph) == {"1": ("A",), "2": ("B, C",), "3": ()}
    assert edges(graph) == [("1", "", "2"), ("1", "", "3")]
    assert edges(read_text("a.xlsx", saved.getvalue(), sheets="Old")) == [("3", "", "1")]


def test_molecules_come_in_any_kind_of_table(read_text):
    assert read_text("a.xlsx", workbook(S=[["smiles", "class"], ["CC", 1], ["CO", 0]])).member_count == 2
    assert read(pandas.DataFrame({"SMILES": ["CC", "CO", "N"]})).member_count == 3


def test_kgx_json(read_text):
    graph = read_text(*INPUTS["kgx"])
    assert labels(graph) == {"a": ("biolink:Entity", "biolink:Gene"), "b": ()}
    assert edges(graph) == [("a", "biolink:causes", "b")]


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet"])
def test_a_cut_file_is_named_as_damaged(name, read_text):
    content = workbook(S=[["source", "target"], [1, 2]]) if name == "a.xlsx" else parquet_of(EDGES)
    with pytest.raises(InputError, match="damaged"):
        read_text(name, content[:-30])

import json
import subprocess
import sys

import pytest

import graphmdl


def test_the_command_compiles_nothing(examples):
    code = (
        "import atexit, sys; from graphmdl_service.cli import main;"
        "atexit.register(lambda: print('numba' in sys.modules)); main()"
    )
    command = [sys.executable, "-c", code, "schema", str(examples / "festival.ttl")]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert printed.startswith("26 vertices of 4 kinds")
    assert printed.endswith("\nFalse\n")


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("s.json", "{"),
        ("s.ttl", "@prefix sh:"),
        ("s.cypher", "// 26 vertices"),
        ("s.mmd", "erDiagram"),
        ("s.txt", "26 "),
    ],
)
def test_the_ending_chooses_the_format(command_line, examples, tmp_path, name, start):
    command_line(f"schema {examples}/festival.ttl --out {tmp_path / name}")
    assert (tmp_path / name).read_text().startswith(start)


def test_a_summary_gives_the_schema_of_its_input_even_if_it_stored_none(command_line, examples, tmp_path):
    path = tmp_path / "summary.json"
    graphmdl.mine(examples / "festival.ttl").save(path)
    wanted = json.loads(command_line(f"schema {examples}/festival.ttl --format json"))
    assert json.loads(command_line(f"schema {path} --json")) == wanted
    path.write_text(
        json.dumps({key: part for key, part in json.loads(path.read_text()).items() if key != "schema"})
    )
    assert json.loads(command_line(f"schema {path} --json"))["links"] == wanted["links"]
    assert "of no other" in command_line(f"schema {path} --labels Band", status=2)


def test_the_input_has_a_format_option_of_its_own(command_line, tmp_path):
    (tmp_path / "graph.xyz").write_text("[] a <http://example.org/Band> .")  # Its start tells no format.
    assert "--input-format" in command_line(f"schema {tmp_path}/graph.xyz", status=2)
    assert "Band 1" in command_line(f"schema {tmp_path}/graph.xyz --input-format turtle")


def test_a_users_file_is_not_replaced(command_line, examples, tmp_path):
    (tmp_path / "data.ttl").write_text("mine")
    assert "--force" in command_line(f"schema {examples}/festival.ttl --out {tmp_path}/data.ttl", status=2)
    assert (tmp_path / "data.ttl").read_text() == "mine"


def test_a_loaded_graph_has_the_schema_of_its_file_on_every_interface(command_line, examples, client, api):
    client.load("festival", examples / "festival.ttl")
    for format in "text", "shacl":
        wanted = command_line(f"schema {examples}/festival.ttl --format {format}")
        assert command_line(f"schema --graph festival --format {format}") == wanted
        assert api.get("/api/graphs/festival/schema", params={"format": format}).text == wanted
    assert api.get("/api/graphs/festival/schema").json()["edges"] == 24
    assert api.get("/api/graphs/nowhere/schema").status_code == 404


def test_a_database_is_read_at_its_address(command_line, client):
    client.database.write("UNWIND range(1, 3) AS n CREATE (:A {n: n, v: [0.5]})-[:R {on: date()}]->(:B)")
    text = command_line(f"schema {client.database.uri}")
    assert "n INTEGER unique, v LIST" in text
    assert "with on DATE" in text

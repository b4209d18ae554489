import json
from pathlib import Path

import pytest

import graphmdl
from graphmdl.model.cover import singleton_cover
from graphmdl.summary import Summary
from graphmdl_service.cli import main
from shops import ERRORS, Shop
from summaries import hostile


def write(shop, name):
    records = [
        {"type": "node", "id": id, "labels": labels, "properties": held}
        for id, (labels, held) in shop.vertices.items()
    ] + [
        {"type": "relationship", "label": type, "start": {"id": a}, "end": {"id": b}, "properties": held}
        for a, type, b, held in shop.edges
    ]
    Path(name).write_text("\n".join(map(json.dumps, records)))


@pytest.fixture
def shop(monkeypatch, tmp_path):
    """A shop that lacks a link and a price, beside the files of the clean one and of itself."""
    monkeypatch.chdir(tmp_path)
    shop = Shop()
    write(shop, "clean.jsonl")
    Path("schema.json").write_text(json.dumps(graphmdl.schema_of(shop.graph()).as_json()))
    for error in "missing link", "missing property":
        ERRORS[error][0](shop)
    write(shop, "faulty.jsonl")
    return shop


@pytest.fixture
def run(capsys, monkeypatch):
    """Like `command_line`, but it returns the output also where the status tells of violations."""

    def run_check(line, status):
        monkeypatch.setattr("sys.argv", ["graphmdl", *line.split()])
        with pytest.raises(SystemExit) as stop:
            main()
        assert stop.value.code == status
        return capsys.readouterr().out

    return run_check


def test_the_status_and_the_output_tell_of_violations(shop, run):
    assert run("check clean.jsonl --against schema.json", 0).startswith("Nothing stands out")
    printed = run("check faulty.jsonl", 3)
    assert '1. Product "Product no. 1" has no PART_OF edge to a Category; 59 of 60 have one.' in printed
    first, _ = json.loads(run("check faulty.jsonl --against schema.json --json --name-by productId", 3))[
        "violations"
    ]
    assert (first["count"], first["ids"], first["cases"][0]["text"]) == (1, ["product1"], 'Product "1"')
    assert first["cypher"] == "MATCH (n:Product)\nWHERE NOT EXISTS { (n)-[:PART_OF]->(m:Category) }\nRETURN n"


def test_a_job_fails_only_on_what_was_not_accepted(shop, run):
    run("check faulty.jsonl --against schema.json --accept known.json", 0)
    assert '["product1"]' in Path("known.json").read_text()
    job = "check faulty.jsonl --against schema.json --accepted known.json"
    assert "Passed over: 2 accepted violations" in run(job, 0)
    shop.cut("product2", "PART_OF")
    write(shop, "faulty.jsonl")
    assert [each["ids"] for each in json.loads(run(f"{job} --json", 3))["violations"]] == [["product2"]]
    assert len(graphmdl.check("faulty.jsonl", "schema.json", accepted="known.json").violations) == 1
    run("check faulty.jsonl --against schema.json --accept known.json", 0)
    run(job, 0)


def test_a_summary_file_keeps_the_violations_of_properties_and_serves_as_a_schema(shop, run):
    graph = shop.graph()
    Summary.of_blocks(graph, singleton_cover(graph)).save("summary.json")
    assert 'Product "Product no. 6" has no price' in run("exceptions summary.json", 0)
    assert "were not checked" in run("check summary.json --against schema.json", 3)
    run("check faulty.jsonl --against summary.json", 0)


def test_a_label_cannot_steer_the_terminal(shop, run):
    hostile().save("hostile.json")
    assert not {"\x1b", "\x07", "\x00"} & set(run("check hostile.json --against schema.json --top 99", 3))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("check", "give either files or --graph"),
        ("check clean.jsonl --against absent.json", "absent.json"),
        ("check clean.jsonl --against faulty.jsonl", "faulty.jsonl: not JSON"),
        ("check clean.jsonl --accepted schema.json", "schema.json: it is not a list of accepted"),
        ("check clean.jsonl --accept schema.json", "--force"),
        ("check clean.jsonl --key id", "--key goes with"),
    ],
)
def test_bad_usage_gets_a_message(shop, command_line, line, message):
    assert message in command_line(line, 2)

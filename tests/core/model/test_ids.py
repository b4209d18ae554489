"""The ids of a large gSpan file are packed. Here a small one's are, and all must come out as with a list."""

import random

import orjson
import pytest
from typer.testing import CliRunner

import graphmdl
from graphmdl.formats import gspan, words
from graphmdl.model.ids import NumberedIds
from graphmdl.summary_file import summary_document
from graphmdl_service.cli import app


def gspan_text(members):
    chance, lines = random.Random(0), []
    for member in range(members):
        ids = [0, 1, 10, 100, 19, 2, 99_999_999, *chance.sample(range(200, 10**7), 120 // members)]
        lines += [f"t # {member}", *(f"v {id} {'AB'[place % 2]}" for place, id in enumerate(ids))]
        lines += [f"e {ids[place]} {ids[place + 1]} x" for place in range(0, len(ids) - 1, 2)]
    return "\n".join(lines)


@pytest.mark.parametrize("members", [1, 12])
def test_packed_ids_read_in_pieces_give_the_same_graph_and_file(members, tmp_path, monkeypatch):
    (path := tmp_path / "graph.gspan").write_text(gspan_text(members))
    plain = graphmdl.mine(path, directed=True)
    monkeypatch.setattr(gspan, "PACKED_FROM", 0)
    monkeypatch.setattr(words, "_PIECE", 40)
    monkeypatch.setattr(graphmdl.threads, "_SLICE", 16)
    packed = graphmdl.mine(path, directed=True)
    assert isinstance(packed.graph.ids, NumberedIds)
    assert list(packed.graph.ids) == plain.graph.ids == packed.graph.ids
    assert packed.graph.ids[-1] == plain.graph.ids[-1]
    for summary in plain, packed:
        summary.save(tmp_path / "summary.json")
        assert (tmp_path / "summary.json").read_bytes() == orjson.dumps(summary_document(plain)) + b"\n"


def test_commands_give_the_same_with_packed_ids(tmp_path, monkeypatch):
    def outputs(folder):
        folder.mkdir()
        monkeypatch.chdir(folder)
        (folder / "g.gspan").write_text(gspan_text(1))
        printed = []
        for command in (
            "info g.gspan",
            "mine g.gspan --directed --out s.json --report r.html",
            "mine g.gspan --directed --from s.json --out t.json",
            "diff s.json t.json",
            "check g.gspan --directed",
            "export s.json --out g.graphml",
        ):
            result = CliRunner().invoke(app, command.split(), catch_exceptions=False)
            assert result.exit_code == (3 if command.startswith("check") else 0), result.output
            printed.append(result.stdout)
        return printed, [(folder / name).read_bytes() for name in ("s.json", "t.json", "g.graphml")]

    plain = outputs(tmp_path / "plain")
    monkeypatch.setattr(gspan, "PACKED_FROM", 0)
    assert outputs(tmp_path / "packed") == plain

"""An error names an option as its reader would type it."""

import pytest

import graphmdl
from graphmdl import InputError
from graphmdl.spelling import for_reader, option, using_interface


@pytest.mark.parametrize(
    ("interface", "expected"),
    [
        ("python", "`min_support`, `directed=False`, `header=False`, `skip_invalid=True`"),
        ("http", "`min_support`, `directed=false`, `header=false`, `skip_invalid=true`"),
        ("shell", "--min-support, --undirected, --no-header, --skip-invalid"),
    ],
)
def test_a_stored_message_reads_like_a_fresh_one(interface, expected):
    def message():
        settings = [("min_support", None), ("directed", False), ("header", False), ("skip_invalid", True)]
        return ", ".join(option(*setting) for setting in settings)

    with using_interface("worker"):
        stored = message()
    with using_interface(interface):
        assert message() == for_reader(stored) == expected


def test_the_users_own_text_stays_as_it_is(tmp_path, command_line):
    path = tmp_path / "--skip-invalid`jobs`.gspan"
    path.write_text("t # 0\nv 0 a\ne 0 7 x\n")
    with pytest.raises(InputError) as raised:
        graphmdl.read(path)
    assert str(path) in str(raised.value) and "(`skip_invalid=True` leaves" in str(raised.value)
    printed = command_line(f"info {path}", status=2)
    assert str(path) in printed and "(--skip-invalid leaves" in printed


def test_each_reader_of_a_workers_error_gets_their_own_spelling(client, api, command_line, examples):
    client.load("few", examples / "festival.ttl")
    with pytest.raises(InputError, match="raise `min_support`, lower `max_vertices`"):
        client.mine("few", min_support=1, max_candidates=1, matcher="memory")
    assert "raise --min-support, lower --max-vertices" in command_line("runs --graph few --json")
    assert "raise `min_support`" in api.get("/api/graphs/few/runs").json()[0]["error"]
    refused = api.post("/api/graphs/few/runs", json={"options": {"min_support": 2}, "starts": 2})
    assert refused.json()["detail"].startswith("`starts` is for growing")

import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import graphmdl

EXAMPLE = Path(__file__).parents[2] / "examples" / "library.gspan"
COMMAND = [sys.executable, "-c", "from graphmdl_service.cli import main; main()"]


def mine(*arguments):
    return subprocess.run([*COMMAND, "mine", *map(str, arguments)], capture_output=True, text=True)


def test_mining_a_file_prints_shapes_and_writes_what_python_finds(tmp_path):
    done = mine(EXAMPLE, "--directed", "--out", tmp_path / "out.json", "--report", tmp_path / "out.html")
    assert done.returncode == 0
    assert "COPY_OF" in done.stdout
    assert "<title>library" in (tmp_path / "out.html").read_text()
    assert graphmdl.read_summary(tmp_path / "out.json").bits == graphmdl.mine(EXAMPLE, directed=True).bits


def test_output_is_utf8_in_any_locale(tmp_path, monkeypatch):
    (tmp_path / "a.gspan").write_text("v 0 Köln\n", encoding="utf-8")
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    assert "Köln".encode() in subprocess.check_output([*COMMAND, "info", tmp_path / "a.gspan"])


def test_the_view_is_stored_with_the_summary(tmp_path):
    mine(EXAMPLE, "--types", "WROTE", "--out", tmp_path / "out.json")
    assert json.loads((tmp_path / "out.json").read_text())["run"]["view"]["types"] == ["WROTE"]
    assert graphmdl.mine(EXAMPLE, types=["WROTE"]).run["view"]["types"] == ("WROTE",)


def test_ctrl_c_writes_the_best_result_so_far(tmp_path):
    command = [*COMMAND, "mine", EXAMPLE, "--improve-for", "3600", "--out", tmp_path / "out.json"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if "ratio" in line)
        process.send_signal(signal.SIGINT)
        assert "best result so far" in process.stderr.read()
    assert process.returncode == 0
    assert graphmdl.read_summary(tmp_path / "out.json").run["stopped_early"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "either files or --graph"),
        (["missing.gspan"], "missing.gspan"),
        ([EXAMPLE, "--out", EXAMPLE], "library.gspan"),
        ([EXAMPLE, "--out", "no/such/folder/out.json"], "cannot write"),
        ([EXAMPLE, "--jobs", "0"], "at least 1"),
        ([EXAMPLE, "--time-limit", "nan"], "--time-limit must be"),
        (["--graph", "g", "--undirected"], "go with files"),
        ([EXAMPLE, "--key", "name"], "--key goes with"),
        (["neo4j://no..host"], "expected an address"),
        ([EXAMPLE, "--from", "old.json", "--report", "old.json"], "already an input"),
        ([EXAMPLE, "--starts", "2"], "with --graph"),
    ],
)
def test_bad_usage_gets_one_line(arguments, message):
    done = mine(*arguments)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert message in done.stderr


def test_help_imports_no_heavy_library():
    check = "import sys, graphmdl_service.cli; print(*{name.partition('.')[0] for name in sys.modules})"
    imported = subprocess.run([sys.executable, "-c", check], capture_output=True, text=True).stdout.split()
    assert "typer" in imported
    assert not {"numpy", "numba", "neo4j", "celery", "fastapi", "pydantic", "networkx"} & set(imported)

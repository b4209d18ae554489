"""The public names, their docstrings, and the Python examples of the manual."""

import doctest
import inspect
import re
import runpy
from dataclasses import fields, is_dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import get_type_hints

import pytest

import graphmdl
import graphmdl_service
from graphmdl import MiningOptions, View
from graphmdl.formats.options import ReadOptions
from graphmdl_cypher.records import RunRequest
from graphmdl_service import Client

ROOT = Path(__file__).parents[1]
reference = SimpleNamespace(**runpy.run_path(str(ROOT / "scripts" / "reference.py")))
IN_NEO4J = "Keep graphs in Neo4j"
IN_PROCESS = [section for section in reference.SECTIONS if section != IN_NEO4J]

PAGES = {path.name: path.read_text("utf-8") for path in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))}
EXAMPLES = {
    name: blocks
    for name, text in PAGES.items()
    if (blocks := re.findall(r"^```python\n(.*?)^```", text, re.M | re.S))
}
WITH_STACK = ("stack.md", "neo4j.md", "cypher-matcher.md")
WITH_OWN_TEST = ("paper.md", "querying.md")  # In core/test_ports.py and cypher/test_recipes.py.


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    """An empty folder for what examples write, with the example graphs at hand."""
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)


def run_docstrings(sections):
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    names = {"graphmdl": graphmdl, "graphmdl_service": graphmdl_service}
    for section in sections:
        for title, subject in reference.entries(section):
            examples = doctest.DocTestParser().get_doctest(subject.__doc__, names, title, None, 0)
            runner.run(examples, clear_globs=False)
            names = examples.globs
    assert runner.tries and not runner.failures
    return names


def run_page(name):
    names = {}
    for block in EXAMPLES[name]:
        exec(compile(block, name, "exec"), names)


def keywords_of(function):
    """The type and the default of each, by name."""
    hints = get_type_hints(function)
    parameters = inspect.signature(function).parameters.values()
    return {
        each.name: (hints[each.name], each.default) for each in parameters if each.kind == each.KEYWORD_ONLY
    }


def fields_of(*records):
    return {each.name: (each.type, each.default) for record in records for each in fields(record)}


def test_the_keywords_are_the_fields_of_the_records():
    local, remote, reading = map(keywords_of, (graphmdl.mine, Client.mine, graphmdl.read))
    assert reading == fields_of(ReadOptions)
    assert local.items() >= fields_of(MiningOptions, ReadOptions).items()
    assert local.keys() == {*fields_of(MiningOptions, ReadOptions, View), "candidates", "previous", "watch"}
    assert remote.keys() == {*fields_of(MiningOptions, View, RunRequest), "watch"} - {"options", "view"}
    for name in (local.keys() & remote.keys()) - {"previous"}:  # A worker has the earlier result at hand.
        assert local[name] == remote[name]
    for name, (_, default) in fields_of(RunRequest).items():
        assert name in ("options", "view") or remote[name][1] == default
    for name, (_, default) in fields_of(View).items():
        assert local[name] == keywords_of(graphmdl.check)[name] == keywords_of(graphmdl.schema_of)[name]
        assert local[name][1] == default


def test_the_reference_is_up_to_date():
    assert PAGES["reference.md"] == reference.page(), "Run `python scripts/reference.py`."


def test_each_public_name_explains_its_parameters_and_has_an_example():
    listed = " ".join(reference.SECTIONS.values()).split()
    assert sorted(listed) == sorted([*dir(graphmdl), *dir(graphmdl_service)])
    methods = [f"Summary.{name}" for name in ("exceptions", "matches", "diff", "report", "to_frame")]
    entries = dict(entry for section in reference.SECTIONS for entry in reference.entries(section))
    for title in *(reference.qualified(name)[0] for name in listed), *methods, "Client.mine":
        subject = entries[title]
        assert ">>>" in subject.__doc__, title
        is_made_by_users = subject in (MiningOptions, View, graphmdl.Watch) or not is_dataclass(subject)
        if is_made_by_users and not title.endswith("Error"):
            function = subject.__init__ if inspect.isclass(subject) else subject
            for name in {*inspect.signature(function).parameters} - {"self"}:
                assert re.search(rf"`{name}`|\b{name}(,| : )", subject.__doc__), (title, name)


def test_the_manual_imports_only_top_level_names():
    for name, text in PAGES.items():
        if name not in ("architecture.md", "reference.md"):
            text = re.sub(r"celery --app graphmdl_workers\.app|graphmdl\.env", "", text)
            assert not re.findall(r"graphmdl_(?:cypher|workers)\.\w+|from graphmdl\w*\.\w+", text), name
            for package, used in re.findall(r"(?<![\w/.])(graphmdl|graphmdl_service)\.([A-Za-z]\w*)", text):
                assert used in dir(graphmdl if package == "graphmdl" else graphmdl_service), (name, used)


def test_the_docstrings_examples_run(checkout):
    run_docstrings(IN_PROCESS)


@pytest.mark.parametrize("name", [name for name in EXAMPLES if name not in (*WITH_STACK, *WITH_OWN_TEST)])
def test_a_pages_examples_run(name, checkout):
    run_page(name)


def test_the_examples_that_need_the_stack_run(checkout, client):
    run_docstrings([IN_NEO4J])["client"].close()
    for name in WITH_STACK:
        run_page(name)

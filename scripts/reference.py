"""Write docs/reference.md from the docstrings of the public names: `python scripts/reference.py`."""

import ast
import inspect
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import graphmdl
import graphmdl_service

PAGE = Path(__file__).parents[1] / "docs" / "reference.md"

# Every public name, by task. An example may use what earlier ones defined.
SECTIONS = {
    "Understand a graph": "mine Summary read_summary schema_of GraphSchema read_schema check",
    "Compare classes": "contrast holders novelty read_classes GraphMDLClassifier PatternCounts",
    "Read and write graphs": "read write_graph to_networkx patterns_graph",
    "Convert for py2neo": "patterns_to_py2neo rewritten_to_py2neo",
    "Records and errors": "Graph Pattern View MiningOptions Watch GraphMDLError InputError",
    "Write Cypher": "format_schema pattern_query with_queries",
    "Keep graphs in Neo4j": "Stack Settings Client",
}
_WITH_METHODS = ("Summary", "GraphSchema", "Stack", "Client")
_INTRODUCTION = """# Python reference

This page is made from the docstrings by `python scripts/reference.py`.
Its examples run in order, in a checkout, after `import graphmdl, graphmdl_service`.
"""


def qualified(name: str) -> tuple[str, Any]:
    package = graphmdl if name in dir(graphmdl) else graphmdl_service
    return f"{package.__name__}.{name}", getattr(package, name)


def entries(section: str) -> Iterator[tuple[str, Any]]:
    """The names of a section with their objects, each class followed by its documented methods."""
    for name in SECTIONS[section].split():
        title, subject = qualified(name)
        yield title, subject
        for key, member in vars(subject).items() if name in _WITH_METHODS else ():
            if inspect.isfunction(member) and member.__doc__ and not key.startswith("_"):
                yield f"{name}.{key}", member


def signature_of(subject: Any) -> str | None:
    """As the source spells it, which unlike `inspect.signature` is the same in every version of Python."""
    function = vars(subject).get("__init__") if inspect.isclass(subject) else subject
    if function is None or function.__code__.co_filename.startswith("<"):  # A dataclass has no such source.
        return None
    definition = ast.parse(textwrap.dedent(inspect.getsource(function))).body[0]
    assert isinstance(definition, ast.FunctionDef)
    definition.args.args = [each for each in definition.args.args if each.arg != "self"]
    text = f"{subject.__name__}({ast.unparse(definition.args)})"
    if definition.returns and function is subject:
        text += f" -> {ast.unparse(definition.returns)}"
    unbroken = re.sub(r"(?<!,) ", "\0", text)  # Lines break only after a comma.
    return textwrap.fill(unbroken, 110, subsequent_indent="    ", break_long_words=False).replace("\0", " ")


def markdown_of(paragraph: str) -> str:
    """A paragraph of a docstring in NumPy's style."""
    heading, _, body = paragraph.partition("\n")
    if body.startswith("---"):
        paragraph = body.partition("\n")[2]
    if paragraph.startswith(">>>"):
        return f"```pycon\n{paragraph}\n```"
    if not body.startswith("---"):
        return paragraph
    rows = [f"| {heading.lower()} | |", "|---|---|"]
    for item in re.split(r"\n(?! )", paragraph):
        names, _, meaning = " ".join(item.split()).partition(" : ")
        rows.append(f"| {', '.join(f'`{name}`' for name in names.split(', '))} | {meaning} |")
    return "\n".join(rows)


def page() -> str:
    contents, blocks = [], []
    for section, names in SECTIONS.items():
        titles = (qualified(name)[0] for name in names.split())
        links = (f"[`{title.partition('.')[2]}`](#{title.replace('.', '').lower()})" for title in titles)
        contents.append(f"- {section}: {', '.join(links)}")
        blocks.append(f"## {section}")
        for title, subject in entries(section):
            blocks.append(f"{'###' if title.startswith('graphmdl') else '####'} `{title}`")
            if signature := signature_of(subject):
                blocks.append(f"```text\n{signature}\n```")
            blocks += map(markdown_of, inspect.cleandoc(subject.__doc__).split("\n\n"))
    return "\n\n".join([_INTRODUCTION + "\n" + "\n".join(contents), *blocks]) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")

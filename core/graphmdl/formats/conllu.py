"""CoNLL-U: a graph for each sentence, with a vertex for each word and an edge from its head."""

import re
from collections.abc import Sequence

from graphmdl.errors import InputError
from graphmdl.formats.files import File, Reading, listed, quoted
from graphmdl.formats.member_names import with_member_names
from graphmdl.formats.records import EdgeRecord, Records
from graphmdl.model.graph import NO_LABEL, Graph

_COLUMNS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
_NO_PROPERTIES = ("id", "feats", "head", "deprel", "deps", "misc")
_NO_WORD = re.compile(r"\d+[-.]\d+")  # A range of words, or an empty node.
_BLANK = "_"
_DECLARED_COLUMNS = re.compile(r"#\s*global\.columns\s*=(.*)")
_SENTENCE_ID = re.compile(r"#\s*sent_id\s*=(.*)")


def read_conllu(file: File, reading: Reading) -> Graph:
    """A sentence is named by its `sent_id`."""
    lines = list(file.lines())
    columns = _columns(file, *lines[0]) if lines else _COLUMNS
    vertex_column = _column(reading.options.vertex_label, "upos", columns)
    edge_column = _column(reading.options.edge_label, "deprel", columns)
    kept = [
        name for name in columns if name not in _NO_PROPERTIES and (name != vertex_column or name == "form")
    ]
    records, names, next_name = Records(reading), dict[str, str](), ""
    last_id, last_line = 0, 0
    for line, text in lines:
        follows_blank, last_line = line > last_line + 1, line
        cells = [cell.strip() for cell in text.rstrip().split("\t")]
        word = {name: cell for name, cell in zip(columns, cells, strict=False) if cell not in ("", _BLANK)}
        id = word.get("id", "")
        last_id *= not follows_blank or id == str(last_id + 1)
        if text.startswith("#") and (len(cells) != len(columns) or columns[0] == "id"):
            next_name = named[1] if (named := _SENTENCE_ID.match(text)) else next_name
        elif _NO_WORD.fullmatch(id):
            continue
        elif len(cells) != len(columns):
            cause = f"a word has {len(columns)} columns separated by tabs, not {len(cells)}"
            reading.reject(file.place(line), cause)
        elif not re.fullmatch("[0-9]{1,9}", id):
            reading.reject(file.place(line), f"a word's id is a number, not {quoted(id)}")
        else:
            if not last_id or id == "1":
                records.start_member(str(len(names)))
                names[records.member], next_name = next_name, ""
            last_id, labels = int(id), [word[vertex_column]] if vertex_column in word else []
            records.add_vertex(file, line, id, labels, _properties(word, kept))
            if word.get("head", "0") != "0":
                records.add_edge(EdgeRecord(file, line, word["head"], id, word.get(edge_column, NO_LABEL)))
    return with_member_names(records.builder.build(records.finish(True)), names)


def _columns(file: File, line: int, first_line: str) -> Sequence[str]:
    """CoNLL-U Plus declares its own in its first line."""
    if not (declared := _DECLARED_COLUMNS.match(first_line)):
        return _COLUMNS
    columns = declared[1].lower().split()
    for needed in "id", "head":
        if needed not in columns:
            raise file.error(line, f"global.columns has no {needed.upper()}, so the words form no tree")
    return columns


def _column(named: str | None, by_default: str, columns: Sequence[str]) -> str:
    if named and named.lower() not in columns:
        raise InputError(f"CoNLL-U has no column {quoted(named)}; there are: {listed(columns)}")
    return by_default if named is None else named.lower()


def _properties(word: dict[str, str], columns: Sequence[str]) -> dict[str, str]:
    """These columns of the word, and each of its features."""
    features = (feature.partition("=") for feature in word.get("feats", "").split("|"))
    own = {name: word[name] for name in columns if name in word}
    return {name: value for name, _, value in features if name and value} | own

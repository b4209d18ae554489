"""Which files to read, and in which format."""

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator, Sequence
from os import PathLike
from pathlib import Path

from graphmdl.errors import InputError
from graphmdl.formats.files import File, Reading, listed, without_gz
from graphmdl.formats.options import FORMATS, format_named, format_of_ending
from graphmdl.spelling import option

TU_PARTS = ("A", "graph_indicator", "graph_labels", "node_labels", "edge_labels")
TU_NAME = re.compile(rf"(.+)_({'|'.join(TU_PARTS)}|(?:node|edge|graph)_attributes)\.txt")
_HEAD = 1 << 16
_JUDGED_LINES = 100
# A header that makes a file of SMILES a table. Under `SMILES Name` it is none, since names may hold spaces.
_SMILES_HEADER = re.compile(
    rb"(?i)(?:\xef\xbb\xbf)?\s*+(?!smiles +name *[\r\n])[^\r\n]*(\b|_|canonical|isomeric)smiles\b"
)
# For endings that several formats use: how each of them starts. The first that fits is taken.
_STARTS = {
    ".json": {
        "jsonld": r'(?s)(?!.*?"multigraph").*?"@(context|id|graph)"\s*:',
        "subdue-json": r'\s*\[\s*\{\s*"(vertex|edge)"',
        "apoc": r'(?s)(?=.*?"(labels|properties|start|rels)"\s*:)(?!.*?"multigraph")'
        r'.*?"type"\s*:\s*"(node|relationship)"',
        "kgx": r'(?s)(?=.*?"(subject|category)"\s*:).*?"biolink:',
        "node-link": r'(?s)(?!.*?"elements"\s*:\s*\{\s*"nodes")\s*\{.*?"(nodes|links|edges)"\s*:\s*\[',
    },
    ".jsonl": {"kgx": r'\s*\{(?!.*"type"\s*:\s*"(node|relationship)").*"(subject|category)"\s*:'},
    ".xml": {"graphml": r"(?s).*?<graphml\b", "gexf": r"(?s).*?<gexf\b", "rdfxml": r"(?s).*?<(\w+:)?RDF\b"},
    # With a header, as Hetionet has it, SIF is a table.
    ".sif": {"csv": r"(?i)(source|node1|participant_a)\s\S+\s(target|node2|participant_b)\n"},
    ".owl": {"turtle": r"(?i)(\s|#.*\n)*+@?(prefix|base)\s"},
}
_TEXT_STARTS = {
    "gspan": r"(?i)(\s|#.*\n)*+(t\s+#|t\s*\nv\s|v +\S+.*\nv )",
    "pajek": r"(?i)(\s|%.*\n)*+\*(network|vertices)\b",
    "gml": r"(\s|(#|Creator|Version).*\n)*+graph\s*\[",
    "turtle": r"(\s|#.*\n)*+(@prefix\s|<\w+:\S*>\s+<\w+:\S*>\s.*\.\s*\n)",
    "conllu": r"(\s|#.*\n)*+1(-\d+)?(\t[^\t\n]+){5}\t(\d+|_)(\t[^\t\n]+){3}\n",
    "csv": r"(\s|[#%].*\n)*+[^\t\n]+\t[^\t\n]+\t",
}
# For what is not read: how it is named, and what to do with it.
_ADVICE = {
    (".cypher", ".cql"): "a Cypher script is a program: run it in Neo4j, then use `graphmdl attach`",
    (
        ".zip",
        ".bz2",
        ".xz",
        ".zst",
        ".tar",
        ".tgz",
        ".7z",
    ): "only gzip is read directly: unpack this file first",
    (".xls", ".xlsb", ".ods", ".numbers"): "of workbooks, only .xlsx is read: save it as that, or as CSV",
    (".mtx", ".adjlist", ".adj", ".dot", ".gv", ".dl", ".gdf", ".tgf", ".cyjs", ".xgmml", ".cx", ".obo"): (
        "this format is not read: save the graph as GraphML, or as a table with a row for each edge"
    ),
}


def files_of(paths: Sequence[Path], reading: Reading) -> Iterator[tuple[File, str]]:
    """Each file with its format. A file that is named twice is read once."""
    given = reading.options.format and format_named(reading.options.format)
    options, seen = reading.options, set()
    sides = (options.nodes, options.type_table, options.name_table)
    side_files = {Path(side).resolve() for side in sides if isinstance(side, str | PathLike)}
    for path in (file for each in paths for file in _expanded(each, given, reading)):
        if len(paths) > 1 and path.name.lower() in ("readme", "readme.txt", "readme.md"):
            reading.note(f"{path}: not read")
            continue
        if side_files and path.resolve() in side_files:
            continue
        file = reading.open(path)
        if (place := path.resolve()) in seen:
            reading.note(f"{path} was given twice, and read once")
            continue
        seen.add(place)
        format = given or _format_of(file)
        if format == "smiles" and (options.smiles_column or _SMILES_HEADER.match(file.content[:_HEAD])):
            format = "csv"
        yield file, format


def format_of_name(path: Path) -> str | None:
    path = without_gz(path)
    return "tudataset" if TU_NAME.fullmatch(path.name) else format_of_ending(path.suffix)


def _expanded(path: Path, given: str | None, reading: Reading) -> list[Path]:
    """The files that a path stands for."""
    try:
        if not path.is_dir():
            return [path]
        files = sorted(file for file in path.iterdir() if file.is_file() and not file.name.startswith("."))
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', error)}") from None
    parts = {file: match[2] for file in files if (match := TU_NAME.fullmatch(without_gz(file).name))}
    if "A" in parts.values():
        return list(parts)
    for inner in path / "raw", path / path.name:  # As PyTorch Geometric, or unzipping, leaves a TUDataset.
        if any(inner.glob("*_A.txt*")):
            return _expanded(inner, given, reading)
    named = {file: format_of_ending(without_gz(file).suffix) for file in files}
    chosen = [file for file, format in named.items() if format and given in (None, format)]
    # Beside other files, a workbook or a Parquet file is most likely a copy of them.
    chosen = [file for file in chosen if named[file] not in ("xlsx", "parquet")] or chosen
    chosen = chosen or (files if given else [])
    if not chosen:
        raise InputError(
            f"{path}: the folder has no file whose name tells a format: "
            f"name files, or give {option('format')}"
        )
    if others := [file.name for file in files if file not in chosen]:
        reading.note(f"{path}: not read: {listed(others)}")
    return chosen


def _format_of(file: File) -> str:
    ending, by_name = file.plain_path.suffix.lower(), format_of_name(file.path)
    head = file.content[:_HEAD].decode("utf-8-sig", "replace").replace("\r", "\n")
    ending = ".mtx" if re.match("%%?MatrixMarket", head) else ending
    for endings in (endings for endings in _ADVICE if ending in endings):
        raise file.error(None, _ADVICE[endings])
    starts = _STARTS.get(ending, {} if by_name else _TEXT_STARTS)
    if format := next((name for name, start in starts.items() if re.match(start, head)), by_name):
        return format
    if file.content.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        raise file.error(None, "this is UTF-16 text: save the file as UTF-8")
    if not head.strip():
        raise file.error(None, "the file is empty")
    if re.match(r'\s*\{\s*"format"', head):
        raise file.error(None, "this is a summary: `graphmdl show` reads it, and `graphmdl decode` its graph")
    if _is_plain_table(head):
        return "csv"
    if re.match(r"\s*[\[{]", head):
        advice = (
            "of JSON, only JSON-LD, node-link and that of APOC, KGX and SUBDUE are read: save it as a table"
        )
        raise file.error(None, f"its start does not tell its format; {advice}, or give {option('format')}")
    advice = f"give {option('format')} if it is one of {', '.join(FORMATS)}"
    raise file.error(None, f"neither its name nor its start tells its format: {advice}")


def _is_plain_table(head: str) -> bool:
    """Whether the first lines, past any comments, all have as many delimiters, or as few words."""
    whole = head.split("\n")[: -1 if len(head) > _HEAD // 4 else None]
    lines = [line for line in whole[:_JUDGED_LINES] if line.strip() and line[0] not in "#%"]
    if not lines or head.lstrip().startswith(("<", "{", "[")):
        return False
    if lines[2:] and len(lines[0].split()) < len(lines[1].split()):  # A title, or a header as R writes it.
        del lines[0]
    widths = [{len(line.split(delimiter)) for line in lines} for delimiter in ("\t", ",", ";", "|")]
    return any(len(each) == 1 and each != {1} for each in widths) or {
        len(line.split()) for line in lines
    } in ({2}, {3}, {4})

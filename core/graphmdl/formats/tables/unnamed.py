"""Tables that do not name the ends of their edges: what can be read without asking, and what is asked."""

import re
from collections.abc import Sequence

from graphmdl.formats.doubts import AmbiguousTable, Choice, Options
from graphmdl.formats.files import listed, quoted
from graphmdl.formats.tables import conventions
from graphmdl.formats.tables.first_rows import has_word_above_numbers
from graphmdl.formats.tables.table import Table

Shape = tuple[int, int, int | None]  # The columns of the source, the target and the edge label.

_JUDGED_LENGTH = 300
_ATOM = r"\[[^]]+\]|Br|Cl|[BCNOPSFIcnos]"
# With two carbons, or a branch or double bond, so that ids such as C12 do not count.
_SMILES = re.compile(rf"(?=.*[Cc].*[Cc]|.*[=(])(?![^[]*\d{{4}})({_ATOM})({_ATOM}|[-=#()/\\.%\d])*+(\[.*)?")
_PRINTED_NODE = re.compile(r'(?s)\(:\w.*|\[:\w.*|\{\s*"?\w+"?:.*')


def ends_of(table: Table, places: Sequence[int], is_open: bool, is_alone: bool) -> Shape:
    """Of these columns, two are a source and a target, and three may be triples. All else is a question.

    `is_open` says that the first row may be a header or data.
    """
    _refuse_other_kinds(table, places)
    names = (table.head[0] if is_open else table.names) or []
    body = table.take(slice(1, None)) if is_open and len(table.lines) > 1 else table
    named = conventions.named_ends(names)
    times = {at for pair in named if conventions.are_times(body.cells[pair[0]].values) for at in pair}
    unexplained = set(conventions.may_be_ends(names) if names else places) - times
    likely = [place for place in places if place in unexplained]
    shapes = _shapes(body, places if len(places) <= 3 and len(likely) != 2 and not times else likely)
    has_id = conventions.id_column(names) is not None
    if has_id and (len(likely) < 2 or conventions.called(names, "name|title")):
        advice = "give the table of edges too, or --source-column and --target-column"
        raise table.file.error(None, f"this is a table of nodes: {advice}")
    is_plain = len(places) <= 3 and not (is_open or named or has_id)
    if is_plain and len(shapes) == 1 and set(likely) <= set(shapes[0]):
        return shapes[0]
    if named:
        others = [at for at in likely if not any(at in pair for pair in named)]
        pairs = [*(pair for pair in named if pair[0] not in times), others[:2] if others[1:] else likely[:2]]
        shapes = [(pair[0], pair[1], None) for pair in pairs if len(pair) == 2]
    is_header = len(likely) < len(places) or has_word_above_numbers(table)
    headers = [None] if not is_open else [True] if is_header else [True, False]
    doubt = question(table, list(dict.fromkeys(shapes)), headers)
    if not is_alone and names and len(body.cells[places[0]].values) == len(body.lines):
        doubt.choices.append(Choice("read it as a table of nodes", {"id_column": names[places[0]]}))
    if not doubt.choices:
        cause = f"no two of the columns {listed(table.first_rows()[0])} look like the ends of an edge"
        raise table.file.error(None, f"{cause}: give --source-column and --target-column, or --delimiter")
    raise doubt


def question(table: Table, shapes: Sequence[Shape], headers: Sequence[bool | None]) -> AmbiguousTable:
    """Offer each shape, with each way to take the first row. None stands for the way that is settled."""
    choices = [_choice(table, shape, header) for shape in shapes for header in headers]
    if len(shapes) == 1 and len(headers) == 2:
        return table.ask("the first row may be column names or an edge", choices)
    return table.ask("cannot tell which columns are the ends of an edge", choices)


def _choice(table: Table, shape: Shape, header: bool | None) -> Choice:
    names = (table.head[0] if header else table.names) or []
    options: dict[str, str | bool] = {}
    for option, place in zip(("source_column", "target_column", "edge_label"), shape, strict=True):
        if place is not None:
            has_name = names and names.count(names[place]) == 1 and re.match(r"[^\W\d]", names[place])
            options[option] = names[place] if has_name else str(place + 1)
    row = table.head[: 2 if header else 1][-1]
    label = "" if shape[2] is None else f", labelled {quoted(row[shape[2]])}"
    meaning = f"read the first edge as {quoted(row[shape[0]])} to {quoted(row[shape[1]])}{label}"
    return Choice(meaning, options if header is None else options | {"header": header})


def _shapes(table: Table, places: Sequence[int]) -> list[Shape]:
    """The plausible readings of these columns."""
    places = [place for place in places if not conventions.are_scores(table.cells[place].values)]
    if len(places) < 3:
        return [(places[0], places[1], None)] if len(places) == 2 else []
    first, second, third = places[:3]
    heads, middles, tails = (set(table.cells[place].values) - {""} for place in places[:3])
    # Triples show two of three signs: heads are also tails, relations are few, and relations are no ends.
    are_linked = 2 * len(heads & tails) >= min(len(heads), len(tails))
    are_few = len(middles) <= min(len(heads), len(tails))
    has_words = not conventions.are_measures(tails)
    are_apart = has_words and 2 * len((middles & heads) | (middles & tails)) < len(middles)
    triples: list[Shape] = [(first, third, second)] if are_linked or are_few or has_words else []
    if not are_linked and len(heads) > 2 and table.counts_rows(first):
        return _shapes(table, places[1:]) + triples * (len(places) == 3 and are_few)
    could_be_chance = not has_words and conventions.are_measures(middles)  # As among numbers alone.
    if len(places) == 3 and are_linked + are_few + are_apart >= 2 and not could_be_chance:
        return triples
    return [(first, second, third if has_words and 1 < len(tails) < len(table.lines) else None), *triples]


def _refuse_other_kinds(table: Table, places: Sequence[int]) -> None:
    """Stop at what is no list of edges, though two of its columns could be read as one."""
    for place in places:
        are_smiles = [bool(_SMILES.fullmatch(row[place][:_JUDGED_LENGTH])) for row in table.head]
        if 2 * sum(are_smiles) > len(are_smiles) > 1:
            has_header = table.names is not None or not are_smiles[0]
            name = table.first_rows()[0][place] if has_header else ""
            options: Options = (
                {"smiles_column": name} if name else {"smiles_column": str(place + 1), "header": has_header}
            )
            raise table.ask("a column looks like SMILES", [Choice("read molecules", options)])
    if len(places) > 2 and _is_matrix(table, places):
        raise table.file.error(None, "this is an adjacency matrix: save it with a row for each edge")
    if any(_PRINTED_NODE.fullmatch(table.head[-1][at][:_JUDGED_LENGTH]) for at in places[:2]):
        advice = "return ids and labels as columns, export with APOC, or use `graphmdl attach`"
        raise table.file.error(None, f"its cells are whole nodes, as Neo4j Browser prints them: {advice}")


def _is_matrix(table: Table, places: Sequence[int]) -> bool:
    """Whether the first row repeats the first column, or the other columns hold only zeros and ones."""
    top, side = table.first_rows()[0], [row[0] for row in table.head[table.names is None :]]
    are_marks = (cell in ("0", "1", "", top[at]) for at in places[1:] for cell in table.cells[at].values)
    is_mirrored = len(side) > 1 + bool(top[0]) and top[1 : len(side) + 1] == side
    return is_mirrored or (len(side) > 1 and all(are_marks))

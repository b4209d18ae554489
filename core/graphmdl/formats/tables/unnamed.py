"""Tables that do not name the ends of their edges: what can be read without asking, and what is asked."""

import re
from collections.abc import Sequence
from itertools import combinations

from graphmdl.formats.doubts import AmbiguousTable, Choice, Options
from graphmdl.formats.files import listed, quoted
from graphmdl.formats.tables import conventions
from graphmdl.formats.tables.first_rows import has_word_above_numbers
from graphmdl.formats.tables.table import Table
from graphmdl.spelling import option

Shape = tuple[int, int, int | None]  # The columns of the source, the target and the edge label.

_JUDGED_LENGTH, _JUDGED_COLUMNS = 300, 4
_ATOM = r"\[[^]]+\]|Br|Cl|[BCNOPSFIcnos]"
# With two carbons, or a branch or double bond, so that ids such as C12 do not count.
_SMILES = re.compile(rf"(?=.*[Cc].*[Cc]|.*[=(])(?![^[]*\d{{4}})({_ATOM})({_ATOM}|[-=#()/\\.%\d])*+(\[.*)?")
_PRINTED_NODE = re.compile(r'(?s)\(:\w.*|\[:\w.*|\{\s*"?\w+"?:.*')


def ends_of(table: Table, places: Sequence[int], is_open: bool, is_alone: bool) -> Shape:
    """Of these columns, two are a source and a target, and three may be triples. All else is a question.

    `is_open` says that the first row may be a header or data.
    """
    names = (table.head[0] if is_open else table.names) or []
    _refuse_other_kinds(table, places, names)
    body = table.take(slice(1, None)) if is_open and len(table.lines) > 1 else table
    named = [*conventions.named_ends(names)]
    times = {at for pair in named if conventions.are_times(body.cells[pair[0]].values) for at in pair}
    likely = [at for at in places if at not in times and (not names or at in conventions.may_be_ends(names))]
    has_id = conventions.id_column(names) is not None
    if has_id and (len(likely) < 2 or conventions.called(names, "name|title")):
        advice = f"give the table of edges too, or {option('source_column')} and {option('target_column')}"
        raise table.file.error(None, f"this is a table of nodes: {advice}")
    if not (is_open or named or has_id) and (shape := _plain_shape(table, places, likely)):
        return shape
    twins = [(a, b) for a, b in conventions.twins(names) if {a, b} <= {*likely} and _may_be_ids(body, a)]
    twins = [pair for pair in twins if not conventions.are_dates(body.cells[pair[0]].values)]
    if named:
        others = [at for at in likely if not any(at in pair for pair in named)]
        shapes: list[Shape] = [(*pair, None) for pair in named if pair[0] not in times]
        shapes += _shapes(body, others if others[1:] else likely, (), may_label=False)[:1]
    else:
        shapes = _shapes(body, likely, twins[:2], may_label=not names or len(likely) == len(places) <= 3)
    is_header = len(likely) < len(places) or (twins and places[2:]) or has_word_above_numbers(table)
    headers = [None] if not is_open else [True] if is_header else [True, False]
    doubt = question(table, list(dict.fromkeys(shapes)), headers)
    if not (is_alone or twins) and names and len(body.cells[places[0]].values) == len(body.lines):
        doubt.choices.insert(0, Choice("read it as a table of nodes", {"id_column": names[places[0]]}))
    if not doubt.choices:
        cause = f"no two of the columns {listed(table.first_rows()[0])} look like the ends of an edge"
        raise table.file.error(
            None,
            f"{cause}: give {option('source_column')} and {option('target_column')}, "
            f"or {option('delimiter')}",
        )
    raise doubt


def question(table: Table, shapes: Sequence[Shape], headers: Sequence[bool | None]) -> AmbiguousTable:
    """Offer each shape, with each way to take the first row. None stands for the way that is settled."""
    choices = [_choice(table, shape, header) for shape in shapes for header in headers]
    cause = "cannot tell which columns are the ends of an edge"
    if len(headers) == 2:
        cause = "the first row may be column names or an edge" if len(shapes) == 1 else cause
        cause += " (if the first row is a title, remove it first)"
    return table.ask(cause, choices)


def _choice(table: Table, shape: Shape, header: bool | None) -> Choice:
    names = (table.head[0] if header else table.names) or []
    options: dict[str, str | bool] = {}
    for keyword, place in zip(("source_column", "target_column", "edge_label"), shape, strict=True):
        if place is not None:
            has_name = names and names.count(names[place]) == 1 and re.match(r"[^\W\d]", names[place])
            options[keyword] = names[place] if has_name else str(place + 1)
    row = table.head[: 2 if header else 1][-1]
    label = "" if shape[2] is None else f", labelled {quoted(row[shape[2]])}"
    meaning = f"read the first edge as {quoted(row[shape[0]])} to {quoted(row[shape[1]])}{label}"
    return Choice(meaning, options if header is None else options | {"header": header})


def _may_be_ids(table: Table, place: int) -> bool:
    values = table.cells[place].values
    are_maps = all(value.startswith("{") and value.endswith("}") for value in values)  # Of attributes.
    return not (are_maps or conventions.are_scores(values))


def _has_words(table: Table, place: int) -> bool:
    return not conventions.are_measures(table.cells[place].values)


def _is_index(table: Table, place: int, word_columns: int = 0) -> bool:
    """Whether a column numbers the rows, or dates them beside two columns of words."""
    are_times = word_columns > 1 and conventions.are_times(table.cells[place].values)
    return are_times or (len(table.lines) > 2 and table.counts_rows(place))


def _are_linked(table: Table, first: int, second: int) -> bool:
    """Whether half the values of one column stand in the other."""
    ones, others = ({*table.cells[place].values} - {""} for place in (first, second))
    return 2 * len(ones & others) >= min(len(ones), len(others))


def _plain_shape(table: Table, places: Sequence[int], likely: Sequence[int]) -> Shape | None:
    """The reading of a list of pairs, of pairs with weights, or of triples, if it is clearly one of these."""
    ends = likely if len(likely) == 2 else places
    if not (2 <= len(places) <= 3 and all(_may_be_ids(table, at) for at in ends[:2])):
        return None
    if len(ends) == 2:
        return ends[0], ends[1], None
    is_counted = _has_words(table, ends[0]) and not _has_words(table, ends[2])
    if (is_counted or not _may_be_ids(table, ends[2])) and _are_linked(table, ends[0], ends[1]):
        return ends[0], ends[1], None
    return (ends[0], ends[2], ends[1]) if _may_be_ids(table, ends[2]) and _are_triples(table, *ends) else None


def _are_triples(table: Table, head: int, middle: int, tail: int) -> bool:
    """Triples show two of three signs: heads are also tails, relations are few, and relations are no ends."""
    heads, middles, tails = ({*table.cells[place].values} - {""} for place in (head, middle, tail))
    if not (_has_words(table, tail) or (_has_words(table, middle) and heads & tails)):
        return False
    are_few = len(middles) <= min(len(heads), len(tails))
    are_apart = 2 * len(middles & (heads | tails)) < len(middles)
    if _are_linked(table, head, tail):
        return are_few or are_apart
    # In `person,city,verb` a verb comes with any city, while a tail keeps to its relation.
    pairs = zip(table.cells[middle], table.cells[tail], strict=True)
    return (
        are_few
        and are_apart
        and not _is_index(table, head)
        and bool(heads & tails or 2 * len({*pairs}) < 3 * len(tails))
    )


def _shapes(
    table: Table, places: Sequence[int], pairs: Sequence[conventions.Pair], may_label: bool
) -> list[Shape]:
    """The plausible readings: these pairs, or else columns that share their words, or else the first ones."""
    places = [place for place in places if _may_be_ids(table, place)][:_JUDGED_COLUMNS]
    words = [at for at in places if _has_words(table, at)]
    pairs = pairs or [pair for pair in combinations(words, 2) if _are_linked(table, *pair)][:2]
    if not pairs and len(places) > 2 and _is_index(table, places[0], len(words)):
        return _shapes(table, places[1:], (), may_label)
    labels = [at for at in words if may_label and len(table.cells[at].values) < len(table.lines)]
    if pairs:
        labels = words if may_label and len(places) == 3 else labels
        return [(*pair, next((at for at in labels if at not in pair), None)) for pair in pairs]
    label = next((at for at in labels if at not in places[:2] and table.cells[at].values[1:]), None)
    shapes: list[Shape] = [(places[0], places[1], label)] if places[1:] else []
    if places[2:]:
        heads, middles, tails = (len(table.cells[at].values) for at in places[:3])
        if middles <= min(heads, tails) or places[2] in words or _are_linked(table, places[0], places[2]):
            shapes.append((places[0], places[2], places[1]))
    return shapes


def _refuse_other_kinds(table: Table, places: Sequence[int], names: Sequence[str]) -> None:
    """Stop at what is no list of edges, though two of its columns could be read as one."""
    for place in () if conventions.twins(names) else places:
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
    if conventions.called(names, "sharedinteraction") and not conventions.named_ends(names):
        raise table.file.error(None, "Cytoscape's edge table lacks the ends: export the network as GraphML")
    if any(_PRINTED_NODE.fullmatch(table.head[-1][at][:_JUDGED_LENGTH]) for at in places[:2]):
        advice = "return ids and labels as columns, export with APOC, or use `graphmdl attach`"
        raise table.file.error(None, f"its cells are whole nodes, as Neo4j Browser prints them: {advice}")


def _is_matrix(table: Table, places: Sequence[int]) -> bool:
    """Whether the first row repeats the first column, or the other columns hold only zeros and ones."""
    top, side = table.first_rows()[0], [row[0] for row in table.head[table.names is None :]]
    are_marks = (cell in ("0", "1", "", top[at]) for at in places[1:] for cell in table.cells[at].values)
    is_mirrored = len(side) > 1 + bool(top[0]) and top[1 : len(side) + 1] == side
    has_numbers = conventions.are_measures(row[-1] for row in table.head[1:])
    return (is_mirrored and (has_numbers or not top[1].isdecimal())) or (len(side) > 1 and all(are_marks))

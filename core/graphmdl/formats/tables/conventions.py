"""What plain tables, and those of Gephi and KGX, call their columns, and what their cells look like."""

import re
from collections.abc import Iterable, Sequence
from itertools import combinations

from graphmdl.arrays import Coded

Pair = tuple[int, int]

_CLEAR_ENDS = (
    *(("source", "target"), ("subject", "object"), ("head", "tail"), ("source", "destination")),
    *(("src", "dst"), ("src", "dest"), ("src", "tgt"), ("subj", "obj")),
)
# These words also stand for other things, such as times, or are ids themselves.
_LOOSE_ENDS = (
    *(("from", "to"), ("start", "end"), ("origin", "destination"), ("origin", "dest"), ("parent", "child")),
    *(("node1", "node2"), ("nodea", "nodeb"), ("s", "o"), ("h", "t"), ("e1", "e2")),
)
# What tells the two columns apart in `protein1` and `protein2`, or in `x_id` and `y_id`.
_SIDES = {("1", "2"), ("a", "b"), ("x", "y"), ("n", "m"), *_CLEAR_ENDS, *_LOOSE_ENDS}
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_MOST_TWINS = 50  # So many columns are compared with each other.
_END = re.compile(r"(.+?)(?:node)?(id|name|index|)")
_ENDINGS = (("id", "id"), ("", ""), ("id", ""), ("", "id"), ("name", "name"))
# The names of a column of labels. An earlier pattern goes before a later one.
EDGE_LABELS = (
    "predicate",
    "(relation(ship)?|rel|pred(icate)?|property|interaction|(meta)?edge)(type|label|name)?|[pr]|(relation|predicate)id",
    "label|typer?",  # Cypher calls a column `type(r)`.
    "kind|role|category|class",
)
NODE_LABELS = (
    *("(node)?labels", "(node)?(type|kind|category|class)", "(node)?label"),
    *("group|role|community", "modularityclass"),
)
_ID = re.compile("(node)?id|node")
_NO_END = re.compile(
    "|".join([*EDGE_LABELS, r"(edge|row)?(id|key)|weight|score|index|unnamed\d+|indexlevel\d"])
)
_YEAR = re.compile(r"(.*[a-z,.] )?(1[5-9]|20)\d\d(\.0)?|present|now|NA")
_DATE = re.compile(r"\d{4}-\d\d.*|\d\d?[-/.]\d\d?[-/.]\d{2,4}( .*)?|\d\d?:\d\d(:\d\d)?")
_MEASURE = re.compile(r"[-+]?\d[-+\d.,:/eETZ ]*|\.\d+|NaN|NA|")
_DECIMAL = re.compile(r"[-+]?\d*[.,]\d*[1-9]\d*([eE][-+]?\d+)?")
_SMILES_NAME = re.compile(r"(?i)(.*[ _-]|canonical|isomeric)?smiles")


def spelled(names: Sequence[str]) -> list[str]:
    """Case and punctuation do not count."""
    return [re.sub("entity|vertex", "node", re.sub(r"[\W_]", "", name.lower())) for name in names]


def called(names: Sequence[str], pattern: str | re.Pattern[str]) -> list[int]:
    return [place for place, name in enumerate(spelled(names)) if re.fullmatch(pattern, name)]


def may_be_ends(names: Sequence[str]) -> list[int]:
    """The columns whose names do not say that they are something else."""
    return [place for place, name in enumerate(spelled(names)) if name and not _NO_END.fullmatch(name)]


def id_column(names: Sequence[str]) -> int | None:
    return next(iter(called(names, _ID)), None)


def smiles_column(names: Sequence[str]) -> int | None:
    fitting = (place for place, name in enumerate(names) if _SMILES_NAME.fullmatch(name))
    return next(iter(called(names, "smiles")), next(fitting, None))


def end_word(name: str) -> tuple[str, str]:
    """`source` and `id` of `Source Node ID`."""
    match = _END.fullmatch(re.sub("^node(?=...)(?!.(id|name))", "", spelled([name])[0]))
    return (match[1], match[2]) if match else ("", "")


def named_ends(names: Sequence[str]) -> dict[Pair, bool]:
    """The pairs of columns that are called like the ends of an edge, and whether their words are clear."""
    place = {end_word(name): at for at, name in reversed(list(enumerate(names)))}
    has_relation = any(called(names, pattern) for pattern in EDGE_LABELS)
    pairs = {}
    for first, second in (*_CLEAR_ENDS, *_LOOSE_ENDS):
        # Ids go before names, which two vertices may share.
        ends = [
            (place[first, ending], place[second, other])
            for ending, other in _ENDINGS
            if (first, ending) in place and (second, other) in place
        ]
        if ends and (len(first) > 2 or has_relation):
            pairs[ends[0]] = (first, second) in _CLEAR_ENDS
    return pairs


def twins(names: Sequence[str]) -> list[Pair]:
    """The pairs of columns whose names differ in one word, which tells their side."""
    words = [spelled(_WORD.findall(name)) for name in names[:_MOST_TWINS]]
    return [
        (first, second)
        for first, second in combinations(range(len(words)), 2)
        if len(words[first]) == len(words[second]) > 1
        and len(odd := {(a, b) for a, b in zip(words[first], words[second], strict=True) if a != b}) == 1
        and odd <= _SIDES
        and not called(words[first], "|".join(NODE_LABELS))
    ]


def convincing_ends(names: Sequence[str], cells: Sequence[Coded[str]]) -> list[Pair]:
    """Those of the named pairs that no other columns could be meant in place of."""
    words, others, pairs = [end_word(name)[0] for name in names], may_be_ends(names), []
    for pair, is_clear in named_ends(names).items():
        source, target = pair
        if (words[source], words[target]) == ("subject", "object") and called(names, "predicate"):
            return [pair]
        stems = words[source], words[target]
        rivals = [at for at in others if not words[at].startswith(stems) and not are_dates(cells[at].values)]
        if is_clear:
            is_doubtful = sum(at < source for at in rivals) > (source < target)
        else:
            # Numbers may bound a range: of two things that are named, or of one thing on each row.
            things = sum(not are_measures(cells[at].values) for at in rivals)
            could_be_range = things > 0 and are_measures(cells[source].values)
            if could_be_range and things == 1:
                could_be_range = len({*cells[source].values, *cells[target].values}) == 2 * len(cells[source])
            is_doubtful = (
                any(at < source for at in rivals) or could_be_range or are_times(cells[source].values)
            )
        if not is_doubtful:
            pairs.append(pair)
    return pairs


def are_dates(values: Iterable[str]) -> bool:
    return all(map(_DATE.fullmatch, filter(None, values)))


def are_times(values: Iterable[str]) -> bool:
    """Whether all are dates, or could be years."""
    return are_dates(value for value in values if not _YEAR.fullmatch(value))


def are_measures(values: Iterable[str]) -> bool:
    """Whether all are numbers or dates."""
    return all(map(_MEASURE.fullmatch, values))


def are_scores(values: Sequence[str]) -> bool:
    """Whether all are numbers, and some have decimals. Such a column holds neither ids nor labels."""
    return are_measures(values) and any(map(_DECIMAL.fullmatch, values))

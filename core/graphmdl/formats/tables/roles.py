"""The one rule: a column has its role from a known layout or from an option, or else the user is asked."""

import re
from collections import Counter
from collections.abc import Sequence

from graphmdl.formats.doubts import Choice
from graphmdl.formats.files import Reading, listed, quoted
from graphmdl.formats.tables import conventions, unnamed
from graphmdl.formats.tables.first_rows import starts_with_data
from graphmdl.formats.tables.headers import Column, Layout, declared_layout
from graphmdl.formats.tables.table import Table

# A column called `label` holds names if it has this many values, and if nearly all differ.
_FEWEST_VERTEX_NAMES, _FEWEST_EDGE_NAMES, _NAME_SHARE = 4, 20, 0.8


def column_of(table: Table, option: str, reading: Reading) -> int | None:
    """The column that an option gives by its number from 1, or by its name."""
    if not (given := getattr(reading.options, option)):
        return None
    names = list(enumerate(table.names or ()))
    places = [at for at in range(len(table.cells)) if given == str(at + 1)]
    places += [at for at, name in names if name == given]
    places += [at for at, name in names if given.lower() in (name.lower(), name.lower().partition(":")[0])]
    if places:
        reading.used.add(option)
    return next(iter(places), None)


def layout_of(table: Table, reading: Reading, is_alone: bool) -> Layout:
    """What each column of a table is, once `headed` has seen it."""
    layout = _Roles(table, reading, is_alone).layout
    for role in ("source", "target") * layout.has_edges + ("id",) * layout.has_nodes:
        if (count := len(layout.places(role))) != 1:
            raise table.file.error(None, f"the table needs one {role} column, and has {count}")
    keys = Counter(column.name for column in layout.columns if column.role == "value")
    for key in (key for key, count in keys.items() if count > 1 and layout.style != "apoc"):
        raise table.file.error(None, f"two columns are called {quoted(key)}")
    return layout


class _Roles:
    """Works out a table's `layout`."""

    def __init__(self, table: Table, reading: Reading, is_alone: bool) -> None:
        self.table, self.reading, self.options, self.is_alone = table, reading, reading.options, is_alone
        self.names = table.names or [""] * len(table.cells)
        declared = None if table.holds == "triples" else declared_layout(self.names)
        plain = [Column("value" if name else "ignored", name) for name in self.names]
        self.layout = declared or Layout("plain", plain)
        self.known_ends = conventions.convincing_ends(self.names, table.cells)
        if declared is None and (id := self._id()) is not None:
            self._give("id", id)
            is_kgx = any("biolink:" in cell for cell in table.head[0])
            self._label("labels", "vertex_label", ("category",) if is_kgx else conventions.NODE_LABELS)
        elif declared is None:
            self._give_edge_roles()
        else:
            for role, option, applies in (
                ("labels", "vertex_label", declared.has_nodes),
                ("edge label", "edge_label", declared.has_edges),
            ):
                if applies and getattr(self.options, option) is not None:
                    declared.columns = [Column("ignored") if c.role == role else c for c in declared.columns]
                    self._give(role, self._column(option))

    def _column(self, option: str) -> int | None:
        return column_of(self.table, option, self.reading)

    def _is_free(self, place: int) -> bool:
        return self.layout.columns[place].role in ("value", "ignored")

    def _give(self, role: str, place: int | None) -> None:
        if place is not None:
            if not self._is_free(place):
                cause = f"the column {quoted(self.table.title(place))} cannot have two roles"
                raise self.table.file.error(None, cause)
            self.layout.columns[place] = Column(role)

    def _id(self) -> int | None:
        """None, unless it is a table of nodes."""
        source = (self.options.source_column or "").lower()
        has_ends = self.known_ends or source in filter(None, map(str.lower, self.names))
        if self.table.holds != "nodes" and (self.table.holds or has_ends or not self.table.names):
            return None
        given, named = self._column("id_column"), conventions.id_column(self.names)
        if given is not None or (self.is_alone and not self.table.holds):
            return given
        if named is not None and (indexes := conventions.called(self.names, "nodeindex")):
            names = [self.names[at] for at in (indexes[0], named)]
            choices = [Choice(f"let edges refer to {quoted(name)}", {"id_column": name}) for name in names]
            raise self.table.ask(f"{listed(names)} could each hold the ids", choices)
        return 0 if named is None and self.table.holds else named

    def _give_edge_roles(self) -> None:
        source, target, label = self._ends()
        self._give("source", source)
        self._give("target", target)
        for place in filter(self._is_free, conventions.called(self.names, "type")):
            words = {word.lower() for word in self.table.cells[place].values if word}
            if words and words <= {"directed", "undirected"}:  # As Gephi writes it.
                self._give("direction", place)
        self._give("edge label", self._column("edge_label"))
        for role, end in ("source", source), ("target", target):
            stem = re.escape(conventions.end_word(self.names[end])[0])
            patterns = [f"{stem}(node)?(type|category|kind|class|labels)", f"{stem}(node)?label"]
            if stem in ("subject", "object"):  # In KGX, `subject_label` is a name.
                patterns.pop()
            are_wanted = stem and self.options.vertex_label is None
            self._label(f"{role} labels", f"{role}_label", patterns if are_wanted else (), end)
        if self.options.edge_label is None:
            if label is not None and self._is_free(label):
                self._give("edge label", label)
            else:
                self._label("edge label", "edge_label", conventions.EDGE_LABELS)

    def _label(self, role: str, option: str, patterns: Sequence[str], end: int | None = None) -> None:
        """Give the role to the option's column, or else to the one whose name fits the earliest pattern."""
        if getattr(self.options, option) is not None:
            self._give(role, self._column(option))
            return
        holders = len(self.table.lines if end is None else self.table.cells[end].values)
        most = max(
            _FEWEST_EDGE_NAMES if role == "edge label" else _FEWEST_VERTEX_NAMES, _NAME_SHARE * holders
        )

        def holds_labels(place: int) -> bool:
            values = self.table.cells[place].values
            are_names = self.names[place].lower().endswith("label") and len(values) >= most
            return self._is_free(place) and any(values) and not (are_names or conventions.are_scores(values))

        fitting = (list(filter(holds_labels, conventions.called(self.names, each))) for each in patterns)
        places = next(filter(None, fitting), [])
        if len(places) > 1:
            examples = {self.names[at]: quoted(max(self.table.cells[at].values[:2])) for at in places}
            choices = [
                Choice(f"take labels such as {text}", {option: name}) for name, text in examples.items()
            ]
            raise self.table.ask(f"{listed(list(examples))} could each hold the labels", choices)
        self._give(role, next(iter(places), None))

    def _ends(self) -> unnamed.Shape:
        table, options = self.table, self.options
        is_open = table.names is None and options.header is None and not starts_with_data(table)
        source, target = self._column("source_column"), self._column("target_column")
        filled = [place for place, column in enumerate(table.cells) if any(column.values)]
        if source is not None and target is not None:
            shape = source, target, self._column("edge_label")
        elif options.source_column and (self.is_alone or not self.known_ends):
            missing = quoted(options.source_column if source is None else options.target_column)
            raise table.file.error(
                None, f"it has no column {missing}; it starts {listed(table.first_rows()[0])}"
            )
        elif len(self.known_ends) == 1:
            source, target = self.known_ends[0]
            middle = source + 1
            is_triple = filled == [source, middle, target] and middle in conventions.may_be_ends(self.names)
            has_words = is_triple and not conventions.are_measures(table.cells[middle].values)
            return source, target, middle if has_words else None
        elif table.holds == "triples" and len(filled) == 3:
            shape = filled[0], filled[2], filled[1]
        else:
            labels = {self._column(option) for option in ("edge_label", "source_label", "target_label")}
            return unnamed.ends_of(table, [at for at in filled if at not in labels], is_open, self.is_alone)
        if is_open:
            raise unnamed.question(table, [shape], [True, False])
        return shape

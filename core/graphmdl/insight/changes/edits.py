"""What was edited in the data: vertices by kind, edges by link, and the members of a collection."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from graphmdl.arrays import Coded, Flags, Int64s, groups
from graphmdl.insight.changes.identity import pair_vertices
from graphmdl.insight.changes.versions import NONE, Versions
from graphmdl.insight.wording import arrow, name_of_labels
from graphmdl.model.graph import Graph, edge_keys
from graphmdl.model.naming import vertex_in_words

_FEWEST_LISTED, _MOST_LISTED = 3, 1000  # Of one kind or link, added or removed.
_LISTED_IN_ALL = 4000  # Shared out among the kinds, or the links, that changed.


class Edits:
    """The differences between two graphs. Names are given by vertex number, for each graph."""

    def __init__(
        self, old: Graph, new: Graph, old_names: Mapping[int, str], new_names: Mapping[int, str]
    ) -> None:
        self.versions = versions = Versions(old, new)
        self._names = {
            **old_names,
            **{vertex + versions.first_new: name for vertex, name in new_names.items()},
        }
        self._member_partners = pair_vertices(versions, self._names)
        self._is_lone = versions.lone_edges()
        self.is_removed, self.is_added = np.split(self._is_lone, [old.edge_count])
        # Labels that a view made from properties would split each kind many ways.
        own_labels = (tuple(name for name in labels if name[:1] != ".") for labels in versions.labels.values)
        self._kinds = Coded.of(map(name_of_labels, own_labels)).take(versions.labels.codes)
        _, paired = versions.sides(versions.partners != NONE)
        labels = versions.labels.codes
        self._relabelled = paired[labels[paired] != labels[versions.partners[paired]]]

    def vertex_counts(self) -> dict[str, int]:
        versions = self.versions
        removed, added = versions.sides(versions.partners == NONE)
        return {
            "old": versions.old.vertex_count,
            "new": versions.new.vertex_count,
            "added": len(added),
            "removed": len(removed),
            "relabelled": len(self._relabelled),
        }

    def edge_counts(self) -> dict[str, int]:
        added, removed = int(self.is_added.sum()), int(self.is_removed.sum())
        return {"old": len(self.is_removed), "new": len(self.is_added), "added": added, "removed": removed}

    def as_json(self) -> dict[str, Any]:
        versions, kinds, types = self.versions, self._kinds, self.versions.types
        ends = np.stack((kinds.codes[versions.sources], kinds.codes[versions.targets]))
        if not versions.directed:
            ends.sort(axis=0)
        link_keys = edge_keys(ends[0], ends[1], types.codes, len(kinds.values), len(types.values))

        def kind(code: int) -> dict[str, Any]:
            return {"name": kinds.values[code]}

        def link(key: int) -> dict[str, Any]:
            pair, code = divmod(key, len(types.values))
            source, target = (kinds.values[each] for each in divmod(pair, len(kinds.values)))
            text = f"{source} {arrow(types.values[code], versions.directed)} {target}"
            return {"from": source, "type": types.values[code], "to": target, "name": text}

        is_lone = versions.partners == NONE
        return {
            "kinds": _tallied(kinds.codes, is_lone, versions.first_new, kind, "vertices", self._vertex),
            "links": _tallied(link_keys, self._is_lone, versions.old.edge_count, link, "edges", self._edge),
            "relabelled": [
                self._vertex(v)
                | {"old": list(versions.labels[versions.partners[v]]), "new": list(versions.labels[v])}
                for v in self._relabelled[:_MOST_LISTED].tolist()
            ],
            "members": self._members(),
        }

    def _vertex(self, vertex: int) -> dict[str, Any]:
        versions = self.versions
        graph, own = (
            (versions.old, vertex)
            if vertex < versions.first_new
            else (versions.new, vertex - versions.first_new)
        )
        name = self._names.get(vertex) or self._names.get(int(versions.partners[vertex]))
        return {"id": graph.ids[own], "text": vertex_in_words(graph, own, name)}

    def _edge(self, edge: int) -> dict[str, Any]:
        versions = self.versions
        source, target = (self._vertex(int(ends[edge])) for ends in (versions.sources, versions.targets))
        text = f"{source['text']} {arrow(versions.types[edge], versions.directed)} {target['text']}"
        return {"from": source["id"], "to": target["id"], "text": text}

    def _members(self) -> dict[str, Any] | None:
        """By name. A member that merely has another row number is not told of."""
        versions, partners = self.versions, self._member_partners
        old, new = versions.old.members, versions.new.members
        if old is None or new is None or not (versions.old.is_collection or versions.new.is_collection):
            return None
        is_touched = versions.partners == NONE
        is_touched[np.r_[versions.sources[self._is_lone], self._relabelled]] = True
        olds, news = versions.sides(is_touched)
        touched_old, touched_new = (
            set(old.codes[olds].tolist()),
            set(new.codes[news - versions.first_new].tolist()),
        )
        pairs = [(old.values[was], new.values[now]) for now, was in sorted(partners.items())]
        lists = {
            "added": [new.values[member] for member in sorted(touched_new - partners.keys())],
            "removed": [old.values[member] for member in sorted(touched_old - set(partners.values()))],
            "changed": [
                new.values[now]
                for now, was in sorted(partners.items())
                if now in touched_new or was in touched_old
            ],
            "renamed": [
                f"{was} to {now}"
                for was, now in pairs
                if was != now and not (was.isdecimal() or now.isdecimal())
            ],
        }
        return {
            "old": len(old.values),
            "new": len(new.values),
            **{change: len(names) for change, names in lists.items()},
            **{f"{change}_names": names[:_MOST_LISTED] for change, names in lists.items()},
        }


def _tallied(
    keys: Any,
    is_lone: Flags,
    first_new: int,
    heading: Callable[[int], dict[str, Any]],
    noun: str,
    describe: Callable[[int], dict[str, Any]],
) -> list[dict[str, Any]]:
    """A record for each key that has lone rows, with its counts and the first of them. The largest leads."""
    lone: Int64s = np.flatnonzero(is_lone)
    if not len(lone):
        return []
    changed = [(key, lone[rows]) for key, rows in groups(keys[lone])]
    most = min(max(_LISTED_IN_ALL // len(changed), _FEWEST_LISTED), _MOST_LISTED)
    sides = {"old": np.sort(keys[:first_new]), "new": np.sort(keys[first_new:])}
    records = []
    for key, rows in sorted(changed, key=lambda pair: -len(pair[1])):
        added, removed = rows[rows >= first_new], rows[rows < first_new]
        sizes = {
            name: int(side.searchsorted(key, "right") - side.searchsorted(key))
            for name, side in sides.items()
        }
        records.append(
            {
                **heading(key),
                **sizes,
                "added": len(added),
                "removed": len(removed),
                f"added_{noun}": list(map(describe, added[:most].tolist())),
                f"removed_{noun}": list(map(describe, removed[:most].tolist())),
            }
        )
    return records

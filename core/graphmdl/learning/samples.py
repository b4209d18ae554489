"""Between lists of graphs, as scikit-learn has them, and collections, as the searches do."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphmdl.arrays import Coded, Flags, Int64s, groups
from graphmdl.errors import InputError
from graphmdl.formats.combining import collection_of, ids_within_members
from graphmdl.formats.files import Reading
from graphmdl.formats.member_names import member_names, written_order
from graphmdl.formats.options import ReadOptions
from graphmdl.formats.reading import read
from graphmdl.model.graph import Graph, Properties


def members_where(graph: Graph, keep: Flags) -> Graph:
    return graph.part(keep[graph.member_codes])


def sample_of(graph: Graph, most: int, seed: int) -> Graph:
    """At most so many members, drawn at random."""
    if graph.member_count <= most:
        return graph
    return members_where(
        graph, np.random.default_rng(seed % (1 << 63)).permutation(graph.member_count) < most
    )


def only_member(graph: Graph, name: str) -> Graph:
    """By its name, or else by its place in the input, counting from 0."""
    names = member_names(graph)
    if name not in names and name in map(str, range(len(graph.member_order))):
        name = graph.member_order[int(name)]
    if name not in names:
        raise InputError(f"there is no member {name!r}: members have names such as {names[0]!r}")
    return members_where(graph, np.array(names) == name)


def with_classes(graph: Graph, without: str | None = None) -> tuple[Graph, NDArray[np.str_]]:
    """The members that have a class, but for one, and the class of each."""
    keep = np.array([name in graph.classes and name != without for name in member_names(graph)])
    if not keep.any():
        raise InputError("there is no graph with a class to learn from")
    kept = graph if keep.all() else members_where(graph, keep)
    return kept, np.array([graph.classes[name] for name in member_names(kept)])


def collection_of_classes(graphs: Mapping[str, Graph]) -> Graph:
    """From a collection for each class. Member `3` of the class `active` is named `active:3`."""
    parts = []
    for of, graph in graphs.items():
        own = [member_names(graph)[member] for member in written_order(graph)]
        names = [f"{of}:{name}" for name in member_names(graph)]
        members = Coded(names, graph.member_codes)
        ids = [f"{member}:{id}" for member, id in zip(members, ids_within_members(graph), strict=True)]
        order, classes = [f"{of}:{name}" for name in own], dict.fromkeys(names, of)
        parts.append(replace(graph, ids=ids, members=members, classes=classes, member_order=order))
    return collection_of(parts)


def labelled_collection(source: Any, y: Any, reading: Mapping[str, Any]) -> Graph:
    """From a collection for each class, from samples and their classes, or from one that holds classes."""
    if isinstance(source, Mapping):
        return collection_of_classes({str(of): read_samples(own, **reading) for of, own in source.items()})
    graph = read_samples(source, **reading)
    if y is None:
        return graph
    classes = in_member_order(graph, np.asarray(y)).tolist()
    return replace(graph, classes=dict(zip(member_names(graph), map(str, classes), strict=True)))


def in_member_order(graph: Graph, y: NDArray[Any]) -> NDArray[Any]:
    """A value for each member, from one for each sample."""
    if len(y) != graph.member_count:
        raise InputError(f"X has {graph.member_count:,} graphs, and y has {len(y):,} values")
    in_order: NDArray[Any] = y[written_order(graph).argsort()]
    return in_order


def read_samples(given: Any, **options: Any) -> Graph:
    """What `graphmdl.read` takes, but in a list each item is one graph, and a text is a SMILES.

    `written_order` gives the members in the order of the list.
    """
    if not _is_list(given):
        return read(given, **options)
    samples = _listed(given)
    if not samples:
        raise InputError("there are no graphs")
    if all(map(_is_molecule, samples)):
        from graphmdl.formats.molecules import read_molecules

        return read_molecules(samples, Reading(ReadOptions(**options)))
    for index, sample in enumerate(samples):
        if _is_molecule(sample):
            continue
        if not isinstance(sample, Graph) and not hasattr(sample, "is_directed"):
            kind = "None" if sample is None else f"a {type(sample).__name__}"
            raise InputError(f"sample {index} is {kind}: give NetworkX graphs, Graphs, molecules or SMILES")
        if not (sample.vertex_count if isinstance(sample, Graph) else len(sample)):
            raise InputError(f"sample {index} is a graph with no vertices")
        if isinstance(sample, Graph) and sample.is_collection:
            raise InputError(
                f"sample {index} holds {sample.member_count:,} graphs: give a collection as it is, in no list"
            )
    if any(map(_is_molecule, samples)):
        raise InputError("some samples are molecules and some are graphs: give all in one way")
    if not any(isinstance(sample, Graph) for sample in samples):
        return read(samples, **options)
    graphs = [sample if isinstance(sample, Graph) else read(sample, **options) for sample in samples]
    return collection_of([replace(graph, members=None, member_order=()) for graph in graphs])


def read_classes(source: Any, **options: Any) -> tuple[list[Graph], NDArray[np.str_]]:
    """`X` and `y` for scikit-learn: the members of a collection that have a class, and their classes.

    Parameters
    ----------
    source : whatever `read` reads.
    options : the keywords of `read`.

    Examples
    --------
    >>> X, y = graphmdl.read_classes("examples/molecules.csv")
    >>> len(X), sorted(set(y.tolist()))
    (20, ['acid', 'nitro'])
    """
    collection = read(source, **options)
    names, graphs = member_names(collection), _split(collection)
    members = [member for member in written_order(collection).tolist() if names[member] in collection.classes]
    if not members:
        raise InputError("the input holds no classes")
    return [graphs[m] for m in members], np.array([collection.classes[names[m]] for m in members])


def _split(graph: Graph) -> list[Graph]:
    """In one pass, where `Graph.part` would take one for each member."""
    members = graph.member_codes
    edges_of, parts = dict(groups(members[graph.sources])), []

    def taken(column: Sequence[Any] | None, rows: Int64s) -> Any:
        return column and [column[row] for row in rows.tolist()]

    for member, vertices in groups(members):
        edges, first = edges_of.get(member, vertices[:0]), int(vertices[0])
        part = Graph(
            directed=graph.directed,
            ids=taken(graph.ids, vertices),
            labels=graph.labels.take(vertices).compact(),
            sources=graph.sources[edges] - first,
            targets=graph.targets[edges] - first,
            edge_labels=graph.edge_labels.take(edges).compact(),
            properties=taken(graph.properties, vertices),
            edge_properties=taken(graph.edge_properties, edges),
        )
        parts.append(part)
    return parts


@dataclass(frozen=True)
class Reader:
    """Reads the `X` of an estimator, with the labels in these attributes of NetworkX graphs."""

    vertex_label: str | None
    edge_label: str | None

    def read(self, given: Any) -> Graph:
        if isinstance(given, Graph):
            return given
        return read_samples(given, vertex_label=self.vertex_label, edge_label=self.edge_label)

    def settled_on(self, given: Any) -> "Reader":
        """With the attributes that are picked for these graphs named, so that later ones are read alike."""
        listed = _listed(given) if _is_list(given) else [given]
        graphs = [graph for graph in listed if hasattr(graph, "is_directed") and len(graph)]
        if not graphs or None not in (self.vertex_label, self.edge_label):
            return self
        bare, labelled = Reader("", "").read(graphs), self.read(graphs)
        return Reader(
            self.vertex_label or _attribute_taken(bare.properties, labelled.properties),
            self.edge_label or _attribute_taken(bare.edge_properties, labelled.edge_properties),
        )


def _is_list(given: Any) -> bool:
    return (
        isinstance(given, Iterable) and not isinstance(given, str | PathLike) and not hasattr(given, "edges")
    )


def _listed(given: Any) -> list[Any]:
    """A table of one column, as scikit-learn's pipelines pass it on, stands for that column."""
    is_column = len(getattr(given, "shape", ())) == 2 and given.shape[1] == 1
    return list(np.asarray(given, object)[:, 0] if is_column else given)


def _is_molecule(sample: Any) -> bool:
    return isinstance(sample, str) or hasattr(sample, "GetNumAtoms")


def _attribute_taken(before: Sequence[Properties] | None, after: Sequence[Properties] | None) -> str | None:
    """None for `label` and `labels`, which always are the labels."""
    taken = {key for held in before or () for key in held} - {key for held in after or () for key in held}
    return None if taken & {"label", "labels"} else min(taken, default="")

"""The user's handle on a result."""

from collections.abc import Iterator
from dataclasses import fields
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self, TypeAlias, get_args, overload

from graphmdl.display import data_frame
from graphmdl.drawing.notebook import summary_html
from graphmdl.errors import InputError
from graphmdl.formats.writing import write_text
from graphmdl.insight.code_table import code_table
from graphmdl.insight.diff import diff
from graphmdl.insight.documents import exceptions_document, shape_documents
from graphmdl.insight.holders import Holders, holders_in
from graphmdl.insight.matches import matches_in
from graphmdl.insight.shapes import Shape, shapes_of
from graphmdl.model.attributes import to_networkx
from graphmdl.model.description import Description
from graphmdl.model.pattern import Pattern as Pattern  # Users get it from here, so that it can be drawn.
from graphmdl.model.rewriting import rewritten_graph
from graphmdl.options import require_choice
from graphmdl.schema.handle import GraphSchema
from graphmdl.schema.results import result_schema
from graphmdl.summary_file import description_of_document, read_description, write_summary

if TYPE_CHECKING:
    import networkx
    import pandas

ExceptionKind = Literal["violations", "edges", "vertices", "members"]
Table = Literal["shapes", "patterns", "embeddings"]
SummaryOrFile: TypeAlias = "Summary | str | PathLike[str]"


class Summary(Description):
    """What `mine` returns: a code table and a cover, with the ways to read and save them.

    In a notebook, a summary, a shape and a pattern each show as a picture.

    Attributes
    ----------
    ratio : the description's length, as a fraction of the length of a plain list of edges and labels.
    bits : the description's length: `total`, `model`, `data` and `baseline`.
    shapes : the patterns, folded into families, by edges covered. A shape has `key`, `description`, `share`,
        `usage`, `pattern`, and its patterns as `rows`.
    patterns : the code table, by edges covered. A row has `key`, `vertices`, `edges`, `usage`, `code_bits`,
        `ports`, and `embeddings` as your own ids.
    graph : the `Graph` that was mined.
    run : how it was made: the `options`, the `view`, and `stopped_early`.

    Examples
    --------
    >>> summary = graphmdl.mine("examples/railway.ttl")
    >>> summary.ratio < 1
    True
    >>> sum(row.usage * len(row.edges) for row in summary.patterns) == summary.graph.edge_count
    True
    """

    @classmethod
    def of_description(cls, found: Description) -> Self:
        return cls(**{field.name: getattr(found, field.name) for field in fields(found)})

    @property
    def shapes(self) -> tuple[Shape, ...]:
        """The patterns, folded into families. Those that cover the most edges come first."""
        return shapes_of(self)

    def schema(self) -> GraphSchema:
        """The kinds, links and rules of the graph that was mined.

        >>> summary.schema().kind["Station"].count
        83
        """
        return GraphSchema.of(result_schema(self))

    def exceptions(self, kind: ExceptionKind | None = None, limit: int = 10) -> dict[str, Any]:
        """What does not fit, worst first, as lists of plain records by kind.

        These are the records of `graphmdl exceptions --json`, without their Cypher.

        Parameters
        ----------
        kind : "violations" of what is nearly always true, or the unusual "edges", "vertices" or "members"
            that cost most bits. By default, all four.
        limit : the most records of each kind.

        Examples
        --------
        >>> summary.exceptions()["violations"][0]["text"]
        'Service "Service 141" has no runBy edge to an Operator; 119 of 120 have one.'
        """
        require_choice("kind", kind, (None, *get_args(ExceptionKind)))
        if limit < 0:
            raise InputError(f"`limit` must be 0 or more, not {limit}")
        return exceptions_document(self, limit, kind)

    def matches(self, pattern: Any, limit: int | None = None) -> list[list[str]]:
        """Every place where a pattern occurs in the graph, whether or not the cover uses it there.

        A match is a list of ids, in the order of the pattern's vertices. Its vertices may have more labels
        and edges than the pattern. Matches that differ only by a symmetry of the pattern count once.

        Parameters
        ----------
        pattern : one of `shapes` or `patterns`, its key, a `Pattern`, a NetworkX graph, or a SMILES. Where a
            shape and a pattern share a key, the key means the pattern.
        limit : the most matches. Without it, more than a million are an error.

        Examples
        --------
        >>> row = summary.patterns[0]
        >>> len(summary.matches(row)) >= row.usage
        True
        >>> len(summary.matches(summary.shapes[0], limit=2))
        2
        """
        return matches_in(self, pattern, limit)

    def holders(self, pattern: Any) -> Holders:
        """The members of a collection that contain a pattern, with their `names`, `classes` and `matches()`.

        Parameters
        ----------
        pattern : as for `matches`.

        Examples
        --------
        >>> graphmdl.mine("examples/molecules.csv").holders("C(=O)O").classes
        {'acid': 10}
        """
        return holders_in(self, pattern)

    def diff(self, since: SummaryOrFile) -> dict[str, Any]:
        """What changed in the data, the schema and the shapes, as `graphmdl diff --json` gives it.

        Parameters
        ----------
        since : the older summary, or its file. This summary is the newer one.

        Examples
        --------
        >>> older = graphmdl.mine("examples/railway.ttl", types=["from", "to"])
        >>> summary.diff(since=older)["edges"]
        {'old': 240, 'new': 555, 'added': 315, 'removed': 0}
        """
        return diff(as_summary(since), self)

    @overload
    def report(self, path: None = None, *, since: "SummaryOrFile | None" = None, title: str = ...) -> str: ...

    @overload
    def report(
        self, path: str | PathLike[str], *, since: "SummaryOrFile | None" = None, title: str = ...
    ) -> None: ...

    def report(
        self,
        path: str | PathLike[str] | None = None,
        *,
        since: "SummaryOrFile | None" = None,
        title: str = "Graph summary",
    ) -> str | None:
        """The report: one page of HTML that needs no network.

        Parameters
        ----------
        path : the file to write. Without it, the HTML is returned.
        since : an older summary or its file, to show what has changed too.
        title : the page's heading.

        Examples
        --------
        >>> summary.report("railway.html", title="Railway")
        """
        from importlib.metadata import entry_points

        # The report holds Cypher, so it is made above the core. pyproject.toml names the function.
        render = entry_points(group="graphmdl.renderers")["report"].load()
        html: str = render(self, diff=None if since is None else self.diff(since), title=title)
        if path is None:
            return html
        write_text(Path(path), html)
        return None

    def to_frame(self, table: Table = "shapes") -> "pandas.DataFrame":
        """A table of the result, for pandas.

        Parameters
        ----------
        table : "shapes" has a row for each shape, with the `profiles` of its vertices. "patterns" is the code
            table. "embeddings" is the cover: a row for each vertex of each embedding, with your `id` for it.

        Examples
        --------
        >>> list(summary.to_frame().columns[:4])
        ['key', 'description', 'share', 'usage']
        >>> list(summary.to_frame("embeddings").columns)
        ['shape', 'pattern', 'embedding', 'position', 'id']
        """
        require_choice("table", table, get_args(Table))
        if table == "embeddings":
            return data_frame(self._covered(), ["shape", "pattern", "embedding", "position", "id"])
        if table == "patterns":
            return data_frame(code_table(self))
        leading = dict.fromkeys(("key", "description", "share", "usage"))
        return data_frame(leading | document for document in shape_documents(self))

    def _covered(self) -> Iterator[tuple[str, str, int, int, str]]:
        for shape in self.shapes:
            for row in shape.rows:
                for number, ids in enumerate(row.embeddings):
                    yield from ((shape.key, row.key, number, *each) for each in enumerate(ids))

    def decode(self) -> "networkx.MultiGraph":
        """The graph, rebuilt from the cover, as one NetworkX multigraph.

        Ids are strings. The vertex `v` of a list's third graph is `"2:v"`.

        >>> summary.decode().number_of_edges() == summary.graph.edge_count
        True
        """
        return to_networkx(self.decoded_graph())

    def rewritten(self) -> "networkx.MultiGraph":
        """The rewritten graph, for NetworkX: a vertex for each embedding, and one for each port vertex.

        >>> len(summary.rewritten()) >= sum(row.usage for row in summary.patterns)
        True
        """
        return to_networkx(rewritten_graph(self))

    def save(self, path: str | PathLike[str]) -> None:
        """Write the summary file to `path`, gzipped if the name ends in `.gz`.

        >>> summary.save("railway.json")
        """
        write_summary(self, path)

    def _repr_html_(self) -> str:
        return summary_html(self)


def read_summary(path: str | PathLike[str]) -> Summary:
    """Open the summary file at `path`, and verify that its cover gives the bits that it states.

    >>> summary.save("railway.json.gz")
    >>> graphmdl.read_summary("railway.json.gz").ratio == summary.ratio
    True
    """
    return Summary.of_description(read_description(path))


def as_summary(given: SummaryOrFile) -> Summary:
    return given if isinstance(given, Summary) else read_summary(given)


def summary_of_document(document: dict[str, Any]) -> Summary:
    """The summary that the JSON of a summary file holds."""
    return Summary.of_description(description_of_document(document))

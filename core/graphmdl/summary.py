"""The user's handle on a result."""

from dataclasses import fields
from os import PathLike
from typing import TYPE_CHECKING, Any, Self

from graphmdl.drawing.notebook import summary_html
from graphmdl.insight.holders import Holders, holders_in
from graphmdl.insight.shapes import Shape, shapes_of
from graphmdl.model.attributes import to_networkx
from graphmdl.model.description import Description
from graphmdl.model.pattern import Pattern as Pattern  # Users get it from here, so that it can be drawn.
from graphmdl.model.rewriting import rewritten_graph
from graphmdl.schema.handle import GraphSchema
from graphmdl.schema.results import result_schema
from graphmdl.summary_file import description_of_document, read_description, write_summary

if TYPE_CHECKING:
    import networkx


class Summary(Description):
    """What `mine` returns: a code table and a cover, with the ways to read and save them.

    `patterns` holds the rows of the code table, `bits` the description length, and `ratio` that length as a
    fraction of the length of a plain list of edges and labels.
    """

    @classmethod
    def of_description(cls, found: Description) -> Self:
        return cls(**{field.name: getattr(found, field.name) for field in fields(found)})

    @property
    def shapes(self) -> tuple[Shape, ...]:
        """The patterns, folded into families. Those that cover the most edges come first."""
        return shapes_of(self)

    def schema(self) -> GraphSchema:
        """The kinds, links and rules of the graph that was mined."""
        return GraphSchema.of(result_schema(self))

    def holders(self, pattern: Any) -> Holders:
        """The members that contain a pattern, row or shape, its key, or a fragment as SMILES or a graph."""
        return holders_in(self, pattern)

    def decode(self) -> "networkx.MultiGraph":
        """The graph, rebuilt from the cover, for NetworkX."""
        return to_networkx(self.decoded_graph())

    def rewritten(self) -> "networkx.MultiGraph":
        """The rewritten graph, for NetworkX: embeddings, joined at port vertices."""
        return to_networkx(rewritten_graph(self))

    def save(self, path: str | PathLike[str]) -> None:
        """Write the summary file, gzipped if the name ends in `.gz`."""
        write_summary(self, path)

    def _repr_html_(self) -> str:
        return summary_html(self)


def read_summary(path: str | PathLike[str]) -> Summary:
    """Open a summary file, and verify that its cover gives the bits that it states."""
    return Summary.of_description(read_description(path))


def summary_of_document(document: dict[str, Any]) -> Summary:
    """The summary that the JSON of a summary file holds."""
    return Summary.of_description(description_of_document(document))

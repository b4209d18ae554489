"""The servers that hold graphs' nodes: our own Neo4j, and the read-only ones that the operator names."""

from graphmdl.errors import InputError
from graphmdl.model.view import View
from graphmdl_cypher.database import Database
from graphmdl_cypher.graphs.reading import Snapshot, read_graph
from graphmdl_cypher.records import StoredGraph
from graphmdl_workers.settings import Settings


class Sources:
    """Only a server's name is ever stored or taken from a client. Its address is in the environment."""

    def __init__(self, settings: Settings, own: Database) -> None:
        self._own = own
        self._named = {name: access.connect(read_only=True) for name, access in settings.sources().items()}

    @property
    def names(self) -> list[str]:
        return list(self._named)

    def database(self, server: str | None) -> Database:
        """The server of that name, or our own Neo4j for None."""
        if server is None:
            return self._own
        if server not in self._named:
            known = f"there are {', '.join(self.names)}" if self._named else "there is none"
            raise InputError(
                f"no source server is called {server!r} ({known}): "
                "the operator names one with GRAPHMDL_SOURCE_<NAME>_URI"
            )
        return self._named[server]

    def read(self, graph: StoredGraph, view: View, *, values: bool = True) -> Snapshot:
        """A copy of the graph, from wherever its nodes are."""
        return read_graph(self.database(graph.server), graph, view, values=values)

    def close(self) -> None:
        for database in self._named.values():
            database.close()

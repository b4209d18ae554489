"""Giving a name to the data that is already in a database."""

from graphmdl.model.view import View
from graphmdl_cypher.database import Database
from graphmdl_cypher.graphs.catalog import check_name, put_graph
from graphmdl_cypher.graphs.checking import check_view
from graphmdl_cypher.matching import Scope


def attach_graph(
    database: Database, name: str, view: View, key: str | None, server: str | None, source: Database
) -> None:
    """Write one MdlGraph node into `database`. The user's nodes, which lie in `source`, are not touched."""
    check_name(name)
    check_view(source, Scope(attached=True, view=view), key)
    database.ensure_schema()
    database.writing(lambda tx: put_graph(tx, name, True, view, directed=True, key=key, server=server))

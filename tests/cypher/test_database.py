import logging
from contextlib import closing
from dataclasses import replace

import pytest

from graphmdl import GraphMDLError


def begun(caplog, work):
    """What the driver asked of the server as it began each transaction."""
    caplog.clear()
    with caplog.at_level(logging.DEBUG, "neo4j.io"):
        work()
    return [message for message in caplog.messages if "C: BEGIN" in message]


def test_with_no_name_the_server_chooses_the_accounts_home_database(stack, caplog):
    with closing(replace(stack.settings.neo4j(), database=None).connect()) as database:
        (request,) = begun(caplog, lambda: database.read("RETURN 1"))
        assert "'db'" not in request
        assert database.name == "neo4j"


@pytest.mark.parametrize("read_only", [False, True])
def test_reads_go_to_the_leader_unless_the_connection_only_reads(stack, caplog, read_only):
    access = stack.settings.neo4j()
    routed = replace(access, uri=access.uri.replace("bolt", "neo4j"))
    with closing(routed.connect(read_only=read_only)) as database:
        (request,) = begun(caplog, lambda: database.read("RETURN 1"))
        assert ("'mode': 'r'" in request) == read_only
        if read_only:
            for attempt in database.read, database.write:
                with pytest.raises(GraphMDLError, match=r"(?i)read"):
                    attempt("CREATE (:Stray)")

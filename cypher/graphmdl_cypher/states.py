"""What readers are told about a result, as Cypher expressions over its `table` and its `graph`.

A code table of the first release has neither `version` nor `stoppedEarly`. Its links to the loaded nodes and
its document tell the same.
"""

IS_OUTDATED = """CASE
    WHEN table IS NULL OR graph.attached THEN false
    WHEN table.version IS NOT NULL THEN table.version <> graph.version
    ELSE NOT graph.version IN COLLECT {
        MATCH (table)-[:MDL_HAS_PATTERN]->()<-[:MDL_INSTANCE_OF]-()-[:MDL_COVERS]->(covered)
        RETURN covered._mdl_version LIMIT 1 } END"""
STOPPED_EARLY = """CASE
    WHEN table.stoppedEarly IS NOT NULL THEN table.stoppedEarly
    ELSE coalesce(table.document CONTAINS '"stopped_early":true', false) END"""

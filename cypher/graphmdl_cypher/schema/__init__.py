"""A schema in Cypher: queries that test its statements, and the nodes that store it."""

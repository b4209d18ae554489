"""The Cypher that goes with a check."""

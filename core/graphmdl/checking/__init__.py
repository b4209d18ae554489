"""Holding a graph to a schema. It needs no mining and no compiling."""

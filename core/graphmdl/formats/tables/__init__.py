"""Tables of edges, of nodes and of molecules."""

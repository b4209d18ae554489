"""Mining a large graph in parts, on threads or on workers."""

"""Errors whose message is written for the user."""


class GraphMDLError(Exception):
    """A failure that one line explains. The command line prints it and exits with 1.

    >>> issubclass(graphmdl.InputError, graphmdl.GraphMDLError)
    True
    """


class InputError(GraphMDLError, ValueError):
    """Bad input or usage, which is also a `ValueError`. The command line prints it and exits with 2.

    >>> graphmdl.mine("examples/railway.ttl", labels=["Staton"])
    Traceback (most recent call last):
    graphmdl.errors.InputError: the graph has no label 'Staton'; it has ...
    """


class TooLargeError(InputError):
    """Input over a size limit."""


class ConflictError(InputError):
    """A request that is sound in itself, but clashes with what is stored."""


class LossyCoverError(GraphMDLError):
    """A cover that does not rebuild its graph."""

"""Find the few patterns that describe a labelled graph best, and rewrite it losslessly with them.

Names are imported on first use, so that the command line starts without NumPy and Numba.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from graphmdl.errors import GraphMDLError as GraphMDLError
from graphmdl.errors import InputError as InputError

if TYPE_CHECKING:
    from graphmdl.formats.py2neo_objects import patterns_to_py2neo as patterns_to_py2neo
    from graphmdl.formats.py2neo_objects import rewritten_to_py2neo as rewritten_to_py2neo
    from graphmdl.formats.reading import read as read
    from graphmdl.formats.writing import patterns_graph as patterns_graph
    from graphmdl.formats.writing import write_graph as write_graph
    from graphmdl.inspecting import check as check
    from graphmdl.learning.contrast.findings import contrast as contrast
    from graphmdl.learning.estimators import GraphMDLClassifier as GraphMDLClassifier
    from graphmdl.learning.estimators import PatternCounts as PatternCounts
    from graphmdl.learning.novelty import novelty as novelty
    from graphmdl.learning.samples import read_classes as read_classes
    from graphmdl.learning.searching import holders as holders
    from graphmdl.mining import mine as mine
    from graphmdl.model.attributes import to_networkx as to_networkx
    from graphmdl.model.graph import Graph as Graph
    from graphmdl.model.pattern import Pattern as Pattern
    from graphmdl.model.view import View as View
    from graphmdl.options import MiningOptions as MiningOptions
    from graphmdl.options import Watch as Watch
    from graphmdl.schema.handle import GraphSchema as GraphSchema
    from graphmdl.summary import Summary as Summary
    from graphmdl.summary import read_summary as read_summary
    from graphmdl.surveying import read_schema as read_schema
    from graphmdl.surveying import schema_of as schema_of

_MODULE_OF = {
    "Graph": "model.graph",
    "GraphSchema": "schema.handle",
    "MiningOptions": "options",
    "Pattern": "summary",
    "Summary": "summary",
    "View": "model.view",
    "Watch": "options",
    "check": "inspecting",
    "contrast": "learning.contrast.findings",
    "holders": "learning.searching",
    "mine": "mining",
    "novelty": "learning.novelty",
    "patterns_graph": "formats.writing",
    "patterns_to_py2neo": "formats.py2neo_objects",
    "read": "formats.reading",
    "read_classes": "learning.samples",
    "read_schema": "surveying",
    "read_summary": "summary",
    "rewritten_to_py2neo": "formats.py2neo_objects",
    "schema_of": "surveying",
    "to_networkx": "model.attributes",
    "write_graph": "formats.writing",
}
__all__ = ["GraphMDLError", "InputError", *_MODULE_OF]
# These need an extra, so `import *` leaves them out.
_MODULE_OF |= dict.fromkeys(("GraphMDLClassifier", "PatternCounts"), "learning.estimators")


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'graphmdl' has no attribute {name!r}")
    return getattr(import_module(f"graphmdl.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*__all__, *_MODULE_OF})

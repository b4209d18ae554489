"""Writing to the terminal: results to standard output, everything else to standard error."""

import json
import sys
from collections.abc import Iterable, Sequence

from graphmdl.text import plain


def tell(message: str) -> None:
    print(plain(message), file=sys.stderr, flush=True)


def print_json(value: object) -> None:
    """Indented only for a person: that is many times slower."""
    print(json.dumps(value, indent=2 if sys.stdout.isatty() else None))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print aligned columns. The last one is not padded, so it may be long."""
    lines = [list(header), *([plain(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print("  ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)).rstrip())

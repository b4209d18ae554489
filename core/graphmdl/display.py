"""How objects of the lower floors show in a notebook and in pandas, without importing either."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import singledispatch
from typing import TYPE_CHECKING, Any, ClassVar

from graphmdl.errors import InputError

if TYPE_CHECKING:
    import pandas


@singledispatch
def svg_of(subject: object) -> str | None:
    """A picture of the subject. `drawing/patterns.py` registers a way to draw each `Drawable`."""
    return None


class Drawable:
    """An object that Jupyter shows as a picture."""

    def _repr_svg_(self) -> str | None:
        return svg_of(self)


class TableRow(Mapping[str, Any]):
    """An object whose attributes in `COLUMNS` are also its items, so that a list of them makes a data frame.

    A subclass must not be a dataclass: pandas would copy all that its fields refer to, such as a whole graph.
    """

    COLUMNS: ClassVar[tuple[str, ...]]

    def __getitem__(self, column: str) -> Any:
        if column not in self.COLUMNS:
            raise KeyError(column)
        return getattr(self, column)

    def __iter__(self) -> Iterator[str]:
        return iter(self.COLUMNS)

    def __len__(self) -> int:
        return len(self.COLUMNS)

    # Unlike other mappings, each is equal only to itself, and can be the key of a dictionary.
    __eq__ = object.__eq__
    __hash__ = object.__hash__


def data_frame(rows: Iterable[Any], columns: Sequence[str] | None = None) -> "pandas.DataFrame":
    try:
        import pandas
    except ImportError:
        raise InputError("a data frame needs pandas: run `pip install pandas`") from None
    return pandas.DataFrame(rows, columns=columns)
